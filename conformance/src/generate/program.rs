//! The outline of a random program: its passes, their sizes and what they store.
//!
//! Most programs are tiny, so that many can run. The costly traits each come now and then.

use matbake_ir::{Size, Type, Verified};

use super::Random;
use super::inputs;
use super::kernel::{MOSTLY_SLOW, MOSTLY_TEXELS, Writer};
use super::pool::{KnownPlane, Pool, Rate};
use crate::raw_builder::RawBuilder;

/// Keeps a long kernel from meeting a large image, in instructions times texels.
const MAX_WORK: u32 = 400_000;

pub(super) fn generate(random: &mut Random, has_inputs: bool) -> Verified {
    let builder = RawBuilder::default();
    let passes = random.weighted(&[(66, 1), (24, 2), (8, 3), (2, 5)]);
    let mut size = random_size(random);
    let mut planes = if has_inputs { declare_inputs(random, &builder, size) } else { Vec::new() };
    for pass in 0..passes {
        builder.begin_pass(size);
        let written = write_pass(random, &builder, &planes, pass, pass + 1 == passes);
        planes.extend(written);
        if random.percent(30) {
            size = random_size(random);
        }
    }
    let program = builder.finish();
    // The others keep their selects and their dead code, which a backend must also cope with.
    if random.percent(35) {
        return program.with_branches().expect("forming branches keeps a program well formed");
    }
    program
}

/// Most have the first pass's size, so that it can tap them.
fn declare_inputs(random: &mut Random, builder: &RawBuilder, first_pass: Size) -> Vec<KnownPlane> {
    let count = random.int(1..=3) as usize;
    let declare = |number| {
        let size = if random.percent(70) { first_pass } else { random_size(random) };
        let ty = random.pick(&[Type::F32, Type::F32, Type::U32]);
        builder.input(size, ty);
        KnownPlane { size, samples: std::array::from_fn(|x| inputs::texel(number, ty, x as u32, 0)) }
    };
    (0..count).map(declare).collect()
}

/// Sizes around the widths of vectors, strips and tiles, and the heights of bands.
pub(super) fn random_size(random: &mut Random) -> Size {
    let (widths, heights) = random.weighted(&[
        (30, (1..=3, 1..=12)),
        (580, (4..=20, 2..=12)),
        (120, (30..=68, 1..=6)),
        (20, (126..=130, 2..=4)),
        (60, (255..=290, 2..=4)),
        (15, (510..=580, 2..=3)),
        (160, (1..=11, 31..=70)),
        (12, (257..=270, 33..=36)),
        (3, (1..=5, 1023..=1090)),
    ]);
    Size::new(random.int(widths), random.int(heights))
}

/// Returns the planes that the pass stores.
fn write_pass(
    random: &mut Random,
    builder: &RawBuilder,
    planes: &[KnownPlane],
    pass: u32,
    is_last: bool,
) -> Vec<KnownPlane> {
    let size = builder.pass().size;
    let edge_percent = random.weighted(&[(4, 0), (4, 12), (3, 60)]);
    let rate_weights = if size.height > 5 && random.percent(35) { MOSTLY_SLOW } else { MOSTLY_TEXELS };
    let pool = Pool::new(builder, planes, random);
    let mut writer = Writer { random, builder, planes, pool, edge_percent, rate_weights, open: Vec::new() };
    // A short program would often leave its inputs unread.
    if pass == 0 && !planes.is_empty() {
        writer.read_plane(Rate::TEXEL);
    }
    write_body(&mut writer, MAX_WORK / size.texels() as u32);

    let mut results: Vec<_> = (0..writer.random.int(1..=3)).map(|_| writer.result()).collect();
    // Otherwise they stay as dead code, which a backend must also cope with.
    if writer.random.percent(90) {
        results.extend(writer.leftovers());
    }
    let mut written = Vec::new();
    for (number, value) in results.into_iter().enumerate() {
        let is_plane = builder.ty(value) != Type::Mask && writer.random.percent(if is_last { 3 } else { 85 });
        if is_plane {
            builder.plane(value);
            written.push(KnownPlane { size, samples: writer.pool.known(value).samples });
        }
        if is_last || !is_plane || writer.random.percent(35) {
            builder.output(format!("out{pass}.{number}"), value);
        }
    }
    written
}

fn write_body(writer: &mut Writer<'_>, max_ops: u32) {
    let lengths = writer.random.weighted(&[(200, 4..=20), (700, 21..=80), (90, 81..=250), (10, 251..=1500)]);
    let ops = writer.random.int(lengths).min(max_ops);
    let loops = writer.random.weighted(&[(58, 0), (31, 1), (11, 2)]);
    let stretch = ops / (2 * loops + 1) + 1;
    let loops_and_code = |writer: &mut Writer<'_>| {
        for _ in 0..loops {
            let body = writer.random.int(0..=stretch.min(120));
            writer.control_flow(body);
            writer.statements(stretch);
        }
    };
    writer.statements(stretch);
    if max_ops > 400 && writer.random.percent(8) {
        let count = writer.random.int(14..=48);
        writer.pressure(count, loops_and_code);
    } else {
        loops_and_code(writer);
    }
}

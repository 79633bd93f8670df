//! Which hashes of cells come from tables.

use matbake_ir::build::{Float, Int, PassBuilder};
use matbake_ir::{Backend, Parallelism, Program, Size, Target, Verified};
use matbake_jit::{Cranelift, Isa, Listing, Wide};

fn hash([column, row]: [Float<'_>; 2]) -> Int<'_> {
    (0..40).fold(column.to_int() + row.to_int() * 57, |hash, _| (hash ^ (hash >> 13)) * 0x9e37_79b9)
}

/// Stores what `write` makes of a turned coordinate.
fn turned(side: u32, write: impl Fn([Float<'_>; 2]) -> Int<'_>) -> Verified {
    let pass = PassBuilder::new(Size::new(side, side));
    let [u, v] = pass.uv();
    pass.store(Target::Output("out".into()), write([u + v, u - v]).value());
    let mut program = Program::default();
    pass.finish(&mut program);
    program.verify().expect("a valid program")
}

/// Starved, the backend makes tables even for a small image. By default it makes none for one.
fn is_tabulated_exactly(write: impl Fn([Float<'_>; 2]) -> Int<'_>) {
    let asm = Wide::new(Isa::Avx512).explain(&turned(1024, &write), Listing::Asm).expect("it compiles");
    assert_eq!(asm.matches("vpmulld").count(), 0);
    let small = turned(80, &write);
    let [read, computed] =
        [Cranelift::starved(), Cranelift::default()].map(|backend| backend.evaluate(&small, Parallelism::Inline));
    assert!(read.expect("it runs") == computed.expect("it runs"));
}

#[test]
fn a_cell_that_is_moved_by_a_choice_has_a_table() {
    is_tabulated_exactly(|point| {
        hash(point.map(|along| (along * 8.0).floor() + (along * 8.0).fract().lt(0.3).select(-1.0, 1.0)))
    });
}

#[test]
fn a_far_cell_that_is_wrapped_has_a_table() {
    is_tabulated_exactly(|point| {
        hash(point.map(|along| along * 5000.0).map(|far| (far - (far / 12.0).floor() * 12.0).floor()))
    });
}

/// Each of the 300 would be worth a table of its own, but they would not all fit.
#[test]
fn one_noise_at_many_coordinates_has_one_table() {
    let program = turned(4096, |point| {
        let moved = (1..=300).map(|by| hash(point.map(|along| ((along + by as f32 / 301.0).fract() * 100.0).floor())));
        moved.enumerate().map(|(at, hash)| hash ^ (point[0].builder().x() + at as u32)).reduce(|a, b| a ^ b).unwrap()
    });
    let plan = Wide::new(Isa::Avx2).explain(&program, Listing::Plan).unwrap();
    let ops = plan.lines().find_map(|line| line.strip_prefix("  per texel:  ")?.strip_suffix(" ops")).unwrap();
    assert!(ops.parse::<u32>().unwrap() < 300 * 20, "{ops}");
}

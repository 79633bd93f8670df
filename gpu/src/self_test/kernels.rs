//! Probes shaped like real passes, where a compiler has more to work with.

use matbake_ir::build::{Float, Int, PassBuilder};
use matbake_ir::{Alu, Op, Pass, PlaneId, Size, Target};

use super::{Expectation, Suite, evaluate};
use crate::Limits;

const SIZE: Size = Size::new(509, 1);

pub(super) fn add(suite: &mut Suite) {
    let plane = add_material(suite);
    add_loop(suite, &plane);
}

/// A pass of noise and shading, which also writes plane 0. Gives that plane's texels.
fn add_material(suite: &mut Suite) -> Vec<u32> {
    let builder = PassBuilder::new(SIZE);
    builder.store(Target::Plane(PlaneId(0)), material(builder.x()).value());
    let mut program = matbake_ir::Program::default();
    builder.finish(&mut program);
    let mut pass = program.passes.remove(0);

    let result = pass.stores[0].value;
    let texel = |x: u32| {
        let mut values = Vec::with_capacity(pass.insts.len());
        pass.insts.iter().for_each(|inst| values.push(evaluate(inst.op(), inst.args(), &values, x)));
        values[result.index()]
    };
    let texels: Vec<u32> = (0..SIZE.width).map(texel).collect();
    suite.expect(
        &mut pass,
        result,
        Expectation { probe: "a whole material", texels: texels.clone(), operands: Vec::new() },
    );
    suite.program.passes.push(pass);
    texels
}

/// Octaves of gradient noise, each warped by those before, through the transcendental functions.
/// It gives the bits of every stage together, since a later one may round an error away.
fn material(x: Int<'_>) -> Int<'_> {
    let u = (x.to_float() + 0.5) / SIZE.width as f32;
    let (mut height, mut digest) = (u, x);
    for octave in 1..6 {
        height = height + noise((u + height * 0.1) * 0.7 * (3 << octave) as f32) * (1.0 / octave as f32);
        digest = digest * 31 + height.to_bits();
    }
    digest * 31 + (height.sin().atan2(u - 0.4).abs().pow(u + 0.7) * 0.15).srgb().to_bits()
}

fn noise(at: Float<'_>) -> Float<'_> {
    let (cell, within) = (at.floor().to_int(), at.fract());
    let [left, right] = [cell, cell + 1].map(|corner| {
        let mixed = corner * 0x9e37_79b1;
        ((mixed ^ (mixed >> 15)) * 0x85eb_ca6b).to_float_signed() * (0.5 / (1 << 30) as f32)
    });
    let fade = within * within * within * (within * (within * 6.0 - 15.0) + 10.0);
    // Real noise snaps its weights like this, to spare the flushes after them.
    let fade = fade + 1.0 - 1.0;
    left * within + (right * (within - 1.0) - left * within) * fade
}

/// The longest loop that a shader is ever given, starting from a read of plane 0.
fn add_loop(suite: &mut Suite, plane: &[u32]) {
    const ROUNDS: u32 = Limits::PORTABLE.invocation_rounds;
    const FACTOR: u32 = 0x2c1b_3c6d;
    const OFFSET: u32 = SIZE.width - 3;
    let mut pass = Pass::new(Size::new(8, 1));
    let x = pass.push(Op::X, &[]);
    let [zero, offset, factor] = [0, OFFSET, FACTOR].map(|constant| pass.push(Op::int(constant), &[]));
    let column = pass.push(Op::Alu(Alu::IAdd), &[x, offset]);
    let first = pass.push(Op::Load(PlaneId(0)), &[column, zero]);
    let round = pass.push(Op::Loop(ROUNDS), &[]);
    let carry = pass.push(Op::Carry, &[round, first]);
    let product = pass.push(Op::Alu(Alu::IMul), &[carry, factor]);
    let updated = pass.push(Op::Alu(Alu::IAdd), &[product, round]);
    let last = pass.push(Op::Next, &[carry, updated]);

    let texel = |x: u32| {
        let first = plane[(x + OFFSET).min(SIZE.width - 1) as usize];
        (0..ROUNDS).fold(first, |carry, round| carry.wrapping_mul(FACTOR).wrapping_add(round))
    };
    let texels = (0..pass.size.width).map(texel).collect();
    suite.expect(&mut pass, last, Expectation { probe: "planes and long loops", texels, operands: Vec::new() });
    suite.program.passes.push(pass);
}

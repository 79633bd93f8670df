//! Probes of loops within loops, of neighbouring texels that leave them in different rounds, and of branches.

use matbake_ir::build::{PassBuilder, Scalar};
use matbake_ir::{Program, Size};

use super::{Expectation, Suite};

const SIZE: Size = Size::new(67, 1);
const FACTOR: u32 = 0x2c1b_3c6d;

/// The rounds of an outer and an inner loop: a nest that just fits a shader, and one that the host has to count and poll.
const NESTS: [[u32; 2]; 2] = [[96, 96], [8192, 256]];

pub(super) fn add(suite: &mut Suite) {
    for rounds in NESTS {
        let (builder, mut program) = (PassBuilder::new(SIZE), Program::default());
        builder.store(suite.next_target(), nest(&builder, rounds).value());
        builder.finish(&mut program);
        suite.program.passes.extend(program.passes);
        let texels = (0..SIZE.width).map(|x| on_the_host(x, rounds)).collect();
        suite.expectations.push(Expectation { probe: "nested loops and branches", texels, operands: Vec::new() });
    }
}

/// What [`nest`] gives at column `x`.
fn on_the_host(x: u32, [outer_rounds, inner_rounds]: [u32; 2]) -> u32 {
    let mut sum = x;
    for outer in 0..outer_rounds.min(2 * x) {
        for inner in 0..inner_rounds.min((x ^ outer) + 1) {
            sum = sum.wrapping_mul(FACTOR).wrapping_add(inner);
        }
        if sum < 1 << 30 {
            sum ^= outer;
        }
    }
    sum
}

fn nest(builder: &PassBuilder, [outer_rounds, inner_rounds]: [u32; 2]) -> Scalar<'_> {
    let (x, always) = (builder.x(), builder.mask(true));
    let int = |scalars: &[Scalar<'_>]| match builder.scalar(scalars[0].value()) {
        Scalar::Int(int) => int,
        _ => unreachable!("every carry is an integer"),
    };
    let outer = builder.open_loop(outer_rounds, Some(builder.int(0).lt(x)), &[Scalar::Int(x)]);
    let round = outer.counter();

    let inner = builder.open_loop(inner_rounds, Some(outer.active()), &outer.carries());
    let (sum, goes_on) = (int(&inner.carries()) * FACTOR + inner.counter(), inner.counter().lt(x ^ round));
    let (sums, _) = inner.close(goes_on, &[Scalar::Int(sum)]);

    let branch = builder.open_loop(1, Some(int(&sums).lt(1 << 30)), &sums);
    let flipped = int(&branch.carries()) ^ round;
    let (sums, _) = branch.close(always, &[Scalar::Int(flipped)]);
    outer.close((round + 1).lt(x * 2), &sums).0[0]
}

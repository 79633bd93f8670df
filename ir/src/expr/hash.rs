//! The lattice hash of material graphs.

use crate::build::{Float, Int};
use crate::domain::power_of_two;

const AXES: [u32; 3] = [374_761_393, 668_265_263, 3_266_489_917];
const SEED: u32 = 2_654_435_761;

pub(super) fn lattice<'b>(point: &[Float<'b>], periods: &[Float<'b>; 3], seed: u32) -> Float<'b> {
    let start = periods[0].builder.int(seed.wrapping_mul(SEED));
    // The last axis goes first, so that the seed joins what is computed once per row.
    let axes = point.iter().zip(periods).zip(AXES).rev();
    let sum = axes
        .fold(start, |sum, ((at, period), factor)| sum + at.floor().wrap(period.floor().max(0.0)).to_int() * factor);
    avalanche(sum).to_float() * power_of_two(-32)
}

pub(super) fn avalanche(sum: Int<'_>) -> Int<'_> {
    let mixed = (sum ^ (sum >> 13)) * 1_274_126_177;
    mixed ^ (mixed >> 16)
}

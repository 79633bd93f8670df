//! The operands on which a device is most likely to be wrong.

use fastrand::Rng;
use matbake_ir::domain::{self, FLUSH_BELOW, GREATEST_I32, LARGEST};

/// The distance from 1 to the next float.
const ULP: f32 = f32::EPSILON;

/// 1 + 2⁻¹², whose square is a tie.
pub(super) const ROOT_OF_TIE: f32 = 1.0 + 1.0 / 4096.0;

/// How many random cases a probe has.
const RANDOM: usize = 512;

/// The bits of each case's operands.
pub(super) type Cases = Vec<Vec<u32>>;

/// Each pair with every choice of signs, in both orders.
pub(super) fn mirrored(pairs: &[[f32; 2]]) -> Cases {
    let signs = pairs.iter().flat_map(|&[a, b]| [[a, b], [-a, b], [a, -b], [-a, -b]]);
    signs.flat_map(|[a, b]| [vec![a.to_bits(), b.to_bits()], vec![b.to_bits(), a.to_bits()]]).collect()
}

/// Sums that show rounding up, ties away from zero, truncation and a lost sticky bit.
pub(super) fn close_sums() -> Cases {
    let sticky = 1.0 + ULP;
    mirrored(&[[1.0, ULP / 2.0], [1.0 + ULP, ULP / 2.0], [1.0, ULP / 2.0 * sticky], [1.0, ULP / 4.0 * sticky]])
}

/// Products that show ties away from zero, and truncation.
pub(super) fn close_products() -> Cases {
    mirrored(&[[ROOT_OF_TIE, ROOT_OF_TIE], [1.5, 1.0 + ULP], [1.5, 1.0 + 3.0 * ULP]])
}

/// Every pair of the domain's edges. Among their products are subnormals, and flushed and clamped values.
pub(super) fn edges() -> Cases {
    let least = FLUSH_BELOW.next_up() - FLUSH_BELOW;
    let tiny = [0.0, least, FLUSH_BELOW, FLUSH_BELOW.next_up(), FLUSH_BELOW.sqrt(), 1e-9];
    let rest = [1f32.next_down(), 1.0, 2.5, 8_388_607.5, GREATEST_I32, -domain::LEAST_I32, LARGEST];
    let signed: Vec<u32> = tiny.into_iter().chain(rest).flat_map(|x| [x, -x]).map(f32::to_bits).collect();
    signed.iter().flat_map(|&a| signed.iter().map(move |&b| vec![a, b])).collect()
}

/// Floats close enough in size that their sums round.
pub(super) fn random_floats(rng: &mut Rng, operands: usize) -> Cases {
    let mut float = || rng.u32(..) & 0x807f_ffff | rng.u32(120..136) << 23;
    (0..RANDOM).map(|_| (0..operands).map(|_| float()).collect()).collect()
}

/// Integers of every length, and those whose conversion to a float is a tie or next to one.
pub(super) fn integers(rng: &mut Rng) -> Cases {
    let ties =
        [0, 1, (1 << 24) + 1, (1 << 24) + 3, (1 << 30) + 64, (1 << 30) + 65, 1 << 31, (1 << 31) + 128, 0x7f80_0001];
    let mut all: Vec<u32> = ties.into_iter().flat_map(|n: u32| [n, n.wrapping_neg()]).collect();
    all.extend((0..RANDOM).map(|_| rng.u32(..) >> rng.u32(..12)));
    all.into_iter().map(|n| vec![n, rng.u32(..)]).collect()
}

/// Pairs whose quotient is exact, or as near to a tie as a quotient can be.
pub(super) fn hard_quotients(rng: &mut Rng) -> Cases {
    const SCALE: u64 = 1 << 24;
    let mut cases = Cases::new();
    while cases.len() < RANDOM {
        // With tie · divisor = dividend · 2²⁴ ± 1, the quotient misses the tie by the least amount.
        let divisor = rng.u64(SCALE / 2..SCALE) | 1;
        let inverse = (0..4).fold(divisor, |x, _| x.wrapping_mul(2u64.wrapping_sub(divisor.wrapping_mul(x)))) % SCALE;
        for tie in [SCALE + inverse, 2 * SCALE - inverse] {
            let dividend = (tie * divisor + 1) / SCALE;
            cases.push(vec![(dividend as f32).to_bits(), (divisor as f32).to_bits()]);
        }
        let [quotient, divisor] = [rng.u32(1..4096) as f32, rng.u32(1..4096) as f32];
        cases.push(vec![(quotient * divisor).to_bits(), divisor.to_bits()]);
    }
    cases
}

/// Squares, and the floats nearest to the squares of ties.
pub(super) fn hard_roots(rng: &mut Rng) -> Cases {
    let squares = (0..RANDOM / 2).flat_map(|_| {
        let (tie, whole) = (f64::from(rng.u32(1 << 23..1 << 24)) + 0.5, rng.u32(1..4096) as f32);
        [(tie * tie) as f32, whole * whole]
    });
    let beside_powers = [1f32, 2.0, 4.0].into_iter().flat_map(|x| [x.next_down(), x.next_up()]);
    squares.chain(beside_powers).map(|x| vec![x.to_bits()]).collect()
}

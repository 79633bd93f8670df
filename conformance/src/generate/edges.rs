//! The values at which an op is most likely to go wrong.

use matbake_ir::Type;
use matbake_ir::domain::{FLUSH_BELOW, GREATEST_I32, LARGEST};

/// How many there are of each type.
pub(crate) const COUNT: usize = 64;

pub(crate) const fn two_to(exponent: i32) -> f32 {
    f32::from_bits(((exponent + 127) as u32) << 23)
}

const MAGNITUDES: [f32; COUNT / 2] = [
    0.0,
    // What only cancellation leaves, and both sides of the flush.
    two_to(-123),
    3.0 * two_to(-123),
    FLUSH_BELOW - two_to(-123),
    FLUSH_BELOW,
    FLUSH_BELOW.next_up(),
    // Either side of what absorbs a missing flush, and the factors of products at the flush.
    two_to(-76),
    two_to(-75),
    two_to(-50).next_down(),
    two_to(-50),
    // Ties and near ties, in sums with 1 and in products.
    two_to(-24),
    two_to(-24).next_up(),
    1f32.next_down(),
    1.0,
    1f32.next_up(),
    1.0 + two_to(-12),
    1.5,
    // Inexact quotients, and the edges of floor and truncation.
    0.1,
    0.5f32.next_down(),
    0.5,
    2.5,
    3.0,
    65536.5,
    two_to(23) - 0.5,
    two_to(23),
    two_to(24) + 2.0,
    GREATEST_I32,
    two_to(31),
    two_to(32),
    // The clamp.
    two_to(30).next_up(),
    LARGEST.next_down(),
    LARGEST,
];

const LOW_INTS: [u32; COUNT / 2] = [
    0,
    1,
    2,
    3,
    31,
    32,
    255,
    256,
    0x7fff,
    0x8000,
    0xffff,
    0x1_0000,
    // Ties and near ties in conversions to float.
    0xff_ffff,
    0x100_0000,
    0x100_0001,
    0x100_0003,
    0x200_0002,
    0x200_0003,
    0x4000_0040,
    0x7fff_ffbf,
    0x7fff_ffc0,
    0x80,
    0x81,
    // As floats: a subnormal, the flush, 1, the clamp, infinity and a NaN.
    0x7f_ffff,
    FLUSH_BELOW.to_bits() - 1,
    FLUSH_BELOW.to_bits(),
    1f32.to_bits(),
    LARGEST.to_bits(),
    LARGEST.to_bits() + 1,
    f32::INFINITY.to_bits(),
    0x7fff_ff80,
    0x7fff_ffff,
];

/// Each magnitude with both signs, −0 included.
pub(crate) fn floats() -> [f32; COUNT] {
    std::array::from_fn(|at| if at % 2 == 0 { MAGNITUDES[at / 2] } else { -MAGNITUDES[at / 2] })
}

/// Each integer with its top bit clear and set.
pub(crate) fn ints() -> [u32; COUNT] {
    std::array::from_fn(|at| LOW_INTS[at / 2] | (at as u32 % 2) << 31)
}

/// The bits of the edge values of a type, from least to greatest. A few neighbours make a narrow
/// range that ends on an edge, which is where range analysis has something to decide.
pub(crate) fn ascending(ty: Type) -> [u32; COUNT] {
    let (mut floats, mut ints) = (floats(), ints());
    floats.sort_unstable_by(f32::total_cmp);
    ints.sort_unstable();
    if ty == Type::F32 { floats.map(f32::to_bits) } else { ints }
}

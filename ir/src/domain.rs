//! The number domain: the floats on which every backend can agree.
//!
//! A member is an `f32` of magnitude at most [`LARGEST`] that is a whole multiple of 2⁻¹²³, and
//! +0 and −0 are one member. There is no NaN, infinity or subnormal, which are where processors
//! and GPU drivers differ. Every op maps members to members.

/// The greatest magnitude, 2⁶⁰. The product of two members cannot overflow.
pub const LARGEST: f32 = power_of_two(60);

/// A product or quotient below this magnitude, 2⁻¹⁰⁰, becomes 0.
pub const FLUSH_BELOW: f32 = power_of_two(-100);

/// The least float that converts to an `i32`, −2³¹.
pub const LEAST_I32: f32 = -power_of_two(31);

/// The greatest float that converts to an `i32`, 2³¹ − 128.
pub const GREATEST_I32: f32 = power_of_two(31) - 128.0;

/// Every member is a multiple of two to this power.
pub(crate) const QUANTUM: i32 = -123;

const SIGN: u32 = 0x8000_0000;

/// Whether `x` is a member.
pub fn contains(x: f32) -> bool {
    x.abs() <= LARGEST && (x == 0.0 || quantum_of(x) >= QUANTUM)
}

/// Whether all these bits are those of members.
pub(crate) fn contains_all(floats: &[u32]) -> bool {
    // The first test vectorises, and settles all but the tiny values that cancellation leaves.
    let plain = |chunk: &[u32]| chunk.iter().fold(true, |all, &bits| all & (admit_bits(bits) == bits));
    floats.chunks(256).all(|chunk| plain(chunk) || chunk.iter().all(|&bits| contains(f32::from_bits(bits))))
}

/// Brings any float from the host into the domain. NaN becomes 0.
pub fn admit(x: f32) -> f32 {
    if x.is_nan() { 0.0 } else { clamp(flush(x)) }
}

/// The bits of a member as they are stored, where −0 is 0.
#[inline(always)]
pub fn stored_bits(x: f32) -> u32 {
    (x + 0.0).to_bits()
}

pub(crate) const fn power_of_two(exponent: i32) -> f32 {
    f32::from_bits(((exponent + 127) as u32) << 23)
}

/// ⌊log₂|x|⌋ of a normal float.
pub(crate) fn exponent_of(x: f32) -> i32 {
    ((x.to_bits() & !SIGN) >> 23) as i32 - 127
}

/// The greatest q for which the nonzero `x` is a multiple of 2^q.
pub(crate) fn quantum_of(x: f32) -> i32 {
    exponent_of(x) - 23 + (x.to_bits() | 1 << 23).trailing_zeros() as i32
}

#[inline(always)]
pub(crate) fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(crate) fn max(a: f32, b: f32) -> f32 {
    if b < a { a } else { b }
}

#[inline(always)]
pub(crate) fn flush(x: f32) -> f32 {
    if x.abs() >= FLUSH_BELOW { x } else { 0.0 }
}

#[inline(always)]
pub(crate) fn clamp(x: f32) -> f32 {
    max(min(x, LARGEST), -LARGEST)
}

/// Flushes and clamps any bit pattern, NaN's included, without computing on it as a float.
#[inline(always)]
pub(crate) fn admit_bits(bits: u32) -> u32 {
    let magnitude = (bits & !SIGN).min(LARGEST.to_bits());
    if magnitude < FLUSH_BELOW.to_bits() { 0 } else { magnitude | (bits & SIGN) }
}

/// `x as i32` for `x` in range. The cast itself saturates, which keeps it from vectorising.
#[inline(always)]
pub(crate) fn truncate(x: f32) -> u32 {
    // A small whole number added to this lands in the low bits of the significand.
    const PIVOT: f32 = 1.5 * power_of_two(23);
    let integer = |small: f32| (small + PIVOT).to_bits().wrapping_sub(PIVOT.to_bits());
    let whole = x.trunc();
    let high = (whole * power_of_two(-16)).trunc();
    (integer(high) << 16).wrapping_add(integer(whole - high * power_of_two(16)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn truncate_is_the_cast() {
        let sampled = (0..=u32::MAX).step_by(4099).map(f32::from_bits);
        for x in sampled.chain([LEAST_I32, GREATEST_I32, 65536.0, -65535.5, -0.0]) {
            if (LEAST_I32..=GREATEST_I32).contains(&x) {
                assert_eq!(truncate(x), x as i32 as u32, "{x}");
            }
        }
    }

    #[test]
    fn host_values_are_brought_in() {
        assert_eq!(admit(f32::NAN), 0.0);
        assert_eq!(admit(f32::NEG_INFINITY), -LARGEST);
        assert_eq!(admit(1e-35), 0.0);
        assert_eq!(admit(FLUSH_BELOW), FLUSH_BELOW);
    }

    #[test]
    fn what_cancellation_leaves_is_a_member() {
        assert!(contains(FLUSH_BELOW.next_up() - FLUSH_BELOW));
        for outside in [power_of_two(-124), 1e-40, LARGEST.next_up(), f32::NAN] {
            assert!(!contains(outside), "{outside}");
        }
    }
}

//! The transcendental functions, written in ops so that every backend rounds them alike.
//!
//! The polynomials are minimax fits. `tests/math.rs` measures the stated bounds against `f64`.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use super::Float;
use crate::domain::{FLUSH_BELOW, power_of_two};

/// From here on every float is a whole number.
const WHOLE: f32 = power_of_two(23);

impl<'b> Float<'b> {
    /// Horner's rule, with the constant term first in `coefficients`.
    fn polynomial(self, coefficients: &[f32]) -> Self {
        let terms = coefficients.iter().rev().map(|&coefficient| self.builder.float(coefficient));
        terms.reduce(|sum, coefficient| sum * self + coefficient).unwrap_or(self)
    }

    fn nearest_whole(self) -> Self {
        (self + 0.5).floor()
    }

    /// Turns brought into −½..=½.
    fn reduce_turns(self) -> Self {
        let turns = self.clamp(-WHOLE, WHOLE);
        turns - turns.nearest_whole()
    }

    /// The sine of turns in −¼..=¼.
    fn quarter_wave(self) -> Self {
        self * (self * self).polynomial(&[TAU.next_down(), -41.341_618, 81.598_65, -76.496_025, 39.133_64])
    }

    /// Radians as turns. 2π is taken off in three parts, the first two short enough to multiply exactly.
    fn radians_to_turns(self) -> Self {
        let whole = (self * (1.0 / TAU)).nearest_whole();
        (self - whole * 6.28125 - whole * 0.001_935_005_2 - whole * 3.019_916e-7) * (1.0 / TAU)
    }

    /// The sine of an angle in turns, within 2.5e-7. It is exact at every quarter turn.
    pub fn sin_turns(self) -> Self {
        let turns = self.reduce_turns();
        turns.min(0.5 - turns).max(-0.5 - turns).quarter_wave()
    }

    /// The cosine of an angle in turns, within 2.5e-7. It is exact at every quarter turn.
    pub fn cos_turns(self) -> Self {
        (0.25 - self.reduce_turns().abs()).quarter_wave()
    }

    /// The sine, within 6e-7 for up to ±10,000 radians. Beyond that it is bounded but drifts.
    pub fn sin(self) -> Self {
        self.radians_to_turns().sin_turns()
    }

    /// The cosine, within 6e-7 for up to ±10,000 radians. Beyond that it is bounded but drifts.
    pub fn cos(self) -> Self {
        self.radians_to_turns().cos_turns()
    }

    /// The angle of the point (`x`, `self`) in −π..=π, within 5e-7. The origin gives 0.
    pub fn atan2(self, x: Self) -> Self {
        const ARCTANGENT: [f32; 8] = [
            0.999_999_34,
            -0.333_298_83,
            0.199_467_61,
            -0.139_094_4,
            0.096_439_88,
            -0.055_934_057,
            0.021_876_607,
            -0.004_058_037,
        ];
        let (rise, run) = (self.abs(), x.abs());
        // The ratio never exceeds 1; saying so lets the range analysis drop the clamps below.
        let ratio = (rise.min(run) / rise.max(run)).min(1.0);
        let angle = ratio * (ratio * ratio).polynomial(&ARCTANGENT);
        let angle = run.lt(rise).select(FRAC_PI_2 - angle, angle);
        let angle = x.lt(0.0).select(PI - angle, angle);
        self.lt(0.0).select(-angle, angle)
    }

    /// Two to this power, within 1.5e-7 of its value, and exact for whole numbers. It is 0 below
    /// −100 and stops at 2⁶⁰.
    pub fn exp2(self) -> Self {
        const FRACTION: [f32; 7] =
            [1.0, std::f32::consts::LN_2, 0.240_226_48, 0.055_503_596, 0.009_618_499, 0.001_339_097, 0.000_153_293_1];
        let power = self.clamp(-101.0, 60.0);
        let whole = power.nearest_whole();
        let scale = ((whole + 127.0).to_int() << 23).as_float_bits();
        (power - whole).polynomial(&FRACTION) * scale
    }

    /// The logarithm to base two, within 2.5e-7 of its value, and exact for powers of two.
    /// Anything below 2⁻¹⁰⁰, zero and negatives included, gives −100.
    pub fn log2(self) -> Self {
        const NEAR_ONE: [f32; 9] = [
            std::f32::consts::LOG2_E,
            -0.721_347_4,
            0.480_909,
            -0.360_700_52,
            0.287_952_45,
            -0.239_016_15,
            0.215_492_11,
            -0.206_781_12,
            0.125_804_63,
        ];
        // Moving the exponent's boundary to √½ keeps the significand on both sides of 1.
        const ROOT_HALF: u32 = std::f32::consts::FRAC_1_SQRT_2.to_bits();
        let bits = self.max(FLUSH_BELOW).to_bits() + (1f32.to_bits() - ROOT_HALF);
        let exponent = (bits >> 23).to_float() - 127.0;
        let excess = ((bits & 0x7f_ffff) + ROOT_HALF).as_float_bits() - 1.0;
        excess * excess.polynomial(&NEAR_ONE) + exponent
    }

    /// This to the power `exponent`, within 2e-7 · (1 + |log₂ of the result|) of its value.
    ///
    /// Anything to the power 0 is 1. Otherwise a base of 0 gives 0, and so does a negative base
    /// unless the exponent is whole.
    pub fn pow(self, exponent: Self) -> Self {
        let magnitude = (self.abs().log2() * exponent).exp2();
        let half = exponent * 0.5;
        let signed = half.floor().equals(half).select(magnitude, -magnitude);
        let of_negative = exponent.floor().equals(exponent).select(signed, 0.0);
        let of_zero = exponent.equals(0.0).select(1.0, 0.0);
        self.equals(0.0).select(of_zero, self.lt(0.0).select(of_negative, magnitude))
    }

    /// Linear light, limited to 0..=1, in the sRGB encoding, within 6e-7. It keeps 0 and 1.
    pub fn srgb(self) -> Self {
        // The curve is smooth in the fourth root, which costs less than a logarithm and a power.
        const CURVE: [f32; 8] = [
            1.0,
            1.758_300_7,
            0.585_124_25,
            -0.075_098_34,
            -0.025_087_353,
            -0.122_953_475,
            -0.132_206_87,
            -0.073_947_59,
        ];
        let light = self.clamp(0.0, 1.0);
        light.le(0.003_130_8).select(light * 12.92, (light.sqrt().sqrt() - 1.0).polynomial(&CURVE))
    }

    /// The part above the floor, in 0..1. It is never 1, even just below a whole number.
    pub fn fract(self) -> Self {
        (self - self.floor()).min(1f32.next_down())
    }

    /// This fraction of the way to `other`.
    pub fn mix(self, other: Self, fraction: Self) -> Self {
        self + (other - self) * fraction
    }

    /// The Euclidean remainder of whole numbers. A period of 0 changes nothing.
    pub(crate) fn wrap(self, period: Self) -> Self {
        self - (self / period).floor() * period
    }

    /// The code from 0 to 255 that stands for this value: ⌊x · 255 + ½⌋ with x limited to 0..=1.
    pub fn to_unorm8(self) -> super::Int<'b> {
        (self.clamp(0.0, 1.0) * 255.0 + 0.5).to_int()
    }
}

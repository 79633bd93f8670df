//! Floats as a shader has them, with infinities and NaN, in a number domain that has neither.
//!
//! The domain's largest number stands for infinity. NaN is a mask that travels beside the value, and only where range
//! analysis cannot rule it out, so most arithmetic pays nothing for it.

use std::f32::consts::{LN_2, LOG2_E};
use std::ops;

use matbake_ir::build::{Float, Mask, PassBuilder};
use matbake_ir::domain::LARGEST;

#[derive(Clone, Copy, Debug)]
pub struct Number<'b> {
    /// It means nothing where the number is NaN.
    pub float: Float<'b>,
    nan: Option<Mask<'b>>,
}

/// A number, or a literal that stands for one.
pub trait ToNumber<'b>: Copy {
    fn to_number(self, pass: &'b PassBuilder) -> Number<'b>;
}

impl<'b> ToNumber<'b> for Number<'b> {
    fn to_number(self, _: &'b PassBuilder) -> Self {
        self
    }
}

impl<'b> ToNumber<'b> for f32 {
    fn to_number(self, pass: &'b PassBuilder) -> Number<'b> {
        pass.float(self).into()
    }
}

impl<'b> From<Float<'b>> for Number<'b> {
    fn from(float: Float<'b>) -> Self {
        Self { float, nan: None }
    }
}

/// 1 or 0.
impl<'b> From<Mask<'b>> for Number<'b> {
    fn from(mask: Mask<'b>) -> Self {
        mask.select(1.0, 0.0).into()
    }
}

/// `on` where the mask is set, else `off`.
pub fn choose<'b>(mask: Mask<'b>, on: impl ToNumber<'b>, off: impl ToNumber<'b>) -> Number<'b> {
    let (on, off) = (on.to_number(mask.builder()), off.to_number(mask.builder()));
    let sides = on.nan.map(|nan| nan & mask).into_iter().chain(off.nan.map(|nan| nan & !mask));
    sides.fold(mask.select(on.float, off.float).into(), Number::nan_where)
}

impl<'b> Number<'b> {
    pub fn pass(self) -> &'b PassBuilder {
        self.float.builder()
    }

    /// What a map holds for it, where NaN is 0.
    pub fn stored(self) -> Float<'b> {
        self.nan.map_or(self.float, |nan| nan.select(0.0, self.float))
    }

    pub fn constant(self) -> Option<f32> {
        self.float.constant().filter(|_| self.nan.is_none())
    }

    fn nan_where(self, mask: Mask<'b>) -> Self {
        let nan = self.nan.map_or(mask, |nan| nan | mask);
        Self { nan: (nan.constant() != Some(false)).then_some(nan), ..self }
    }

    /// Itself, but NaN wherever `operand` is.
    pub fn after(self, operand: Self) -> Self {
        operand.nan.map_or(self, |nan| self.nan_where(nan))
    }

    /// A function that is defined everywhere.
    pub fn map(self, function: impl FnOnce(Float<'b>) -> Float<'b>) -> Self {
        Self { float: function(self.float), ..self }
    }

    /// The same for two operands.
    pub fn zip(self, other: impl ToNumber<'b>, function: impl FnOnce(Float<'b>, Float<'b>) -> Float<'b>) -> Self {
        let other = other.to_number(self.pass());
        self.map(|float| function(float, other.float)).after(other)
    }

    fn compare(self, other: impl ToNumber<'b>, test: impl FnOnce(Float<'b>, Float<'b>) -> Mask<'b>) -> Mask<'b> {
        let other = other.to_number(self.pass());
        let holds = test(self.float, other.float);
        self.after(other).nan.map_or(holds, |nan| holds & !nan)
    }

    pub fn lt(self, other: impl ToNumber<'b>) -> Mask<'b> {
        self.compare(other, |a, b| a.lt(b))
    }

    pub fn le(self, other: impl ToNumber<'b>) -> Mask<'b> {
        self.compare(other, |a, b| a.le(b))
    }

    pub fn gt(self, other: impl ToNumber<'b>) -> Mask<'b> {
        self.compare(other, |a, b| b.lt(a))
    }

    pub fn ge(self, other: impl ToNumber<'b>) -> Mask<'b> {
        self.compare(other, |a, b| b.le(a))
    }

    pub fn equals(self, other: impl ToNumber<'b>) -> Mask<'b> {
        self.compare(other, |a, b| a.equals(b))
    }

    /// As a boolean.
    pub fn is_set(self) -> Mask<'b> {
        self.gt(0.5)
    }

    /// Of NaN and a number, the number counts.
    fn extreme(self, other: impl ToNumber<'b>, pick: impl FnOnce(Float<'b>, Float<'b>) -> Float<'b>) -> Self {
        let other = other.to_number(self.pass());
        let or = |a: Self, b: Self| a.nan.map_or(a.float, |nan| nan.select(b.float, a.float));
        Self { float: pick(or(self, other), or(other, self)), nan: self.nan.zip(other.nan).map(|(a, b)| a & b) }
    }

    pub fn min(self, other: impl ToNumber<'b>) -> Self {
        self.extreme(other, |a, b| a.min(b))
    }

    pub fn max(self, other: impl ToNumber<'b>) -> Self {
        self.extreme(other, |a, b| a.max(b))
    }

    pub fn clamp(self, low: impl ToNumber<'b>, high: impl ToNumber<'b>) -> Self {
        self.max(low).min(high)
    }

    pub fn abs(self) -> Self {
        self.map(Float::abs)
    }

    pub fn floor(self) -> Self {
        self.map(Float::floor)
    }

    pub fn ceil(self) -> Self {
        self.map(|x| -(-x).floor())
    }

    pub fn fract(self) -> Self {
        self.map(|x| x - x.floor())
    }

    /// Ties go to the even number.
    pub fn round(self) -> Self {
        self.map(|x| {
            let (below, half) = (x.floor(), x.floor() * 0.5);
            let (rest, is_odd) = (x - below, half.floor().lt(half));
            below + (!rest.le(0.5) | (rest.equals(0.5) & is_odd)).select(1.0, 0.0)
        })
    }

    pub fn sign(self) -> Self {
        choose(self.lt(0.0), -1.0, Self::from(self.gt(0.0)))
    }

    pub fn modulo(self, period: impl ToNumber<'b>) -> Self {
        let period = period.to_number(self.pass());
        match period.constant() {
            Some(1.0) => self.fract(),
            _ => self.zip(period, |x, period| x - period * (x / period).floor()).nan_where(is_zero(period.float)),
        }
    }

    pub fn sqrt(self) -> Self {
        self.map(Float::sqrt).nan_where(self.float.lt(0.0))
    }

    pub fn ln(self) -> Self {
        self.map(|x| is_zero(x).select(-LARGEST, x.log2() * LN_2)).nan_where(self.float.lt(0.0))
    }

    pub fn exp(self) -> Self {
        self.map(|x| (x * LOG2_E).exp2())
    }

    pub fn asin(self) -> Self {
        self.zip(self.other_leg(), Float::atan2)
    }

    pub fn acos(self) -> Self {
        self.other_leg().zip(self, Float::atan2)
    }

    /// √(1 − x²).
    fn other_leg(self) -> Self {
        self.map(|x| ((1.0 - x) * (x + 1.0)).sqrt()).nan_where(!self.float.abs().le(1.0))
    }

    /// It is NaN for a negative base, even with a whole exponent, and 0 for a base of 0.
    pub fn pow(self, exponent: impl ToNumber<'b>) -> Self {
        let power = self.zip(exponent, |base, exponent| {
            let base = base.max(0.0);
            let power = match exponent.constant() {
                Some(0.5) => return base.sqrt(),
                Some(1.0) => return base,
                Some(2.0) => return base * base,
                Some(3.0) => return base * base * base,
                Some(4.0) => return (base * base) * (base * base),
                _ => (base.log2() * exponent).exp2(),
            };

            // The range of a logarithm's polynomial is loose, and hides that such a power stays within 0..=1.
            let is_share = base.bounds().1 <= 1.0 && exponent.bounds().0 >= 0.0;
            is_zero(base).select(0.0, if is_share { power.clamp(0.0, 1.0) } else { power.max(0.0) })
        });
        power.nan_where(self.float.lt(0.0))
    }

    /// The power of its size, with its sign.
    pub fn signed_pow(self, exponent: Self) -> Self {
        if exponent.constant() == Some(1.0) { self } else { self.abs().pow(exponent) * self.sign() }
    }

    /// This share of the way to `other`, and exactly `other` at 1.
    pub fn mix(self, other: Self, share: Self) -> Self {
        match (self.constant(), other.constant()) {
            (Some(from), Some(to)) if from + (to - from) == to => self + (other - self) * share,
            _ => self * (1.0 - share) + other * share,
        }
    }

    /// 1 from `high` on, and otherwise 0 up to `low`.
    pub fn smoothstep(self, low: Self, high: Self) -> Self {
        let t = (self - low).zip(high - low, |rise, run| (rise / run).clamp(0.0, 1.0));
        let cubic = Self::from(t.map(|t| (t * t * (3.0 - t * 2.0)).min(1.0)).stored());
        if low.lt(high).constant() == Some(true) {
            cubic
        } else {
            choose(self.ge(high), 1.0, choose(self.le(low), 0.0, cubic))
        }
    }
}

/// Range analysis settles `<` and `≤`, but not `=`.
fn is_zero(x: Float<'_>) -> Mask<'_> {
    let (least, greatest) = x.bounds();
    if least > 0.0 || greatest < 0.0 { x.builder().mask(false) } else { x.equals(0.0) }
}

macro_rules! operators {
    ($($trait:ident $method:ident),+) => {$(
        impl<'b, R: ToNumber<'b>> ops::$trait<R> for Number<'b> {
            type Output = Self;
            fn $method(self, other: R) -> Self {
                self.zip(other, |a, b| ops::$trait::$method(a, b))
            }
        }
    )+};
}

operators!(Add add, Sub sub);

impl<'b, R: ToNumber<'b>> ops::Mul<R> for Number<'b> {
    type Output = Self;
    fn mul(self, other: R) -> Self {
        // The IR keeps a product with 1, since that flushes tiny values. Defaults make many of them.
        self.zip(other, |a, b| match (a.constant(), b.constant()) {
            (_, Some(1.0)) => a,
            (Some(1.0), _) => b,
            _ => a * b,
        })
    }
}

/// x/0 is infinite, and 0/0 is NaN.
impl<'b, R: ToNumber<'b>> ops::Div<R> for Number<'b> {
    type Output = Self;
    fn div(self, divisor: R) -> Self {
        let divisor = divisor.to_number(self.pass());
        if divisor.constant() == Some(1.0) {
            return self;
        }
        let by_zero = is_zero(divisor.float);
        let quotient = self.zip(divisor, |a, b| by_zero.select(a.lt(0.0).select(-LARGEST, LARGEST), a / b));
        quotient.nan_where(by_zero & is_zero(self.float))
    }
}

impl<'b> ops::Sub<Number<'b>> for f32 {
    type Output = Number<'b>;
    fn sub(self, other: Number<'b>) -> Number<'b> {
        other.map(|other| self - other)
    }
}

impl ops::Neg for Number<'_> {
    type Output = Self;
    fn neg(self) -> Self {
        self.map(|x| -x)
    }
}

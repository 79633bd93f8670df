//! GLSL's arithmetic, written in ops.
//!
//! Shaders feed hashes into hashes, so one other bit gives another noise. The functions that hashes are made of therefore follow
//! Mesa's software renderer bit for bit. Since they are plain ops, constants fold to the same bits.

pub(crate) mod int;
pub(crate) mod interval;

use std::f32::consts::{LN_2, LOG2_E};

use matbake_ir::build::{Float, Int, Mask};
use matbake_ir::domain::{FLUSH_BELOW, LARGEST};

/// A literal, which is never negative. Those beyond the domain are squeezed into its top end in order, since code compares with
/// them: `nearest = 1e30`, and later `nearest > 1e20`.
pub(crate) fn literal(value: f32) -> f32 {
    const KEPT: u32 = 1.1e18f32.to_bits();
    const RATIO: u32 = (f32::INFINITY.to_bits() - KEPT).div_ceil(LARGEST.to_bits() - KEPT);
    value.to_bits().checked_sub(KEPT).map_or(value, |excess| f32::from_bits(KEPT + excess.div_ceil(RATIO)))
}

/// `a / b`. A divisor of 0 counts as 2⁻¹⁰⁰, so that 0 / 0 is 0, and any dividend from 2⁻⁴⁰ up gives ±2⁶⁰.
pub fn divide<'b>(a: Float<'b>, b: Float<'b>) -> Float<'b> {
    a / if b.bounds().0 >= 0.0 { b.max(FLUSH_BELOW) } else { b.equals(0.0).select(FLUSH_BELOW, b) }
}

/// `mod(a, b)`, which is a − b·⌊a / b⌋. It is `a` where `b` is 0.
pub fn modulo<'b>(a: Float<'b>, b: Float<'b>) -> Float<'b> {
    a - b * (a / b).floor()
}

/// a − ⌊a⌋. Just below 0 that rounds to 1.
pub fn fract(a: Float<'_>) -> Float<'_> {
    a - a.floor()
}

/// a·(1 − t) + b·t.
pub fn mix<'b>(a: Float<'b>, b: Float<'b>, t: Float<'b>) -> Float<'b> {
    a * (1.0 - t) + b * t
}

/// The sine, by the single-precision method of the Cephes library.
pub fn sin(x: Float<'_>) -> Float<'_> {
    let (octant, waves) = reduce(x);
    choose_wave(octant + x.lt(0.0).select_int(4, 0), waves)
}

/// The cosine, by the same method. It shares most of its ops with the sine of the same angle.
pub fn cos(x: Float<'_>) -> Float<'_> {
    let (octant, waves) = reduce(x);
    choose_wave(octant + 2, waves)
}

/// The even number of eighths of a turn that is nearest to |x|, and the sine and the cosine of what is left.
#[allow(clippy::excessive_precision, clippy::approx_constant, reason = "these are the method's own constants")]
fn reduce(x: Float<'_>) -> (Int<'_>, [Float<'_>; 2]) {
    let angle = x.abs();
    let octant = ((angle * 1.273_239_544_735_16).to_int() + 1) & !1;
    let whole = octant.to_float_signed();
    let rest =
        angle - whole * 0.785_156_25 - whole * 2.418_756_484_985_351_562_5e-4 - whole * 3.774_894_977_445_941_08e-8;
    // Neither limit changes a bit: beyond the first both polynomials are past ±1, and below the second the square is rounded away.
    // They show the range analysis that nearly all the guards below are idle.
    let rest = rest.clamp(-256.0, 256.0);
    let magnitude = rest.abs().max(1.0 / 32768.0);
    let z = magnitude * magnitude;
    let sine = ((z * -1.951_529_589_1e-4 + 8.332_160_873_6e-3) * z - 1.666_665_461_1e-1) * z * rest + rest;
    let cosine = ((z * 2.443_315_711_809_948e-5 - 1.388_731_625_493_765e-3) * z + 4.166_664_568_298_827e-2) * z * z;
    (octant, [sine, cosine - z * 0.5 + 1.0])
}

fn choose_wave<'b>(octant: Int<'b>, [sine, cosine]: [Float<'b>; 2]) -> Float<'b> {
    let wave = (octant & 2).equals(0).select(sine, cosine).clamp(-1.0, 1.0);
    (octant & 4).equals(0).select(wave, -wave)
}

/// `pow(x, y)`. Constant exponents from 1 to 4 are multiplied out, and ½ is a square root. A base of 0 gives 0, and so does a
/// negative one unless the exponent is whole.
pub fn pow<'b>(x: Float<'b>, y: Float<'b>) -> Float<'b> {
    match y.constant() {
        Some(0.5) => x.sqrt(),
        Some(1.0) => x,
        Some(2.0) => x * x,
        Some(3.0) => x * x * x,
        Some(4.0) => (x * x) * (x * x),
        _ if y.equals(0.0).constant() == Some(false) => x.pow(y),
        _ => x.equals(0.0).select(0.0, x.pow(y)),
    }
}

/// The sum of the products, from the first to the last. There is at least one.
pub(crate) fn dot<'b>(pairs: impl IntoIterator<Item = (Float<'b>, Float<'b>)>) -> Float<'b> {
    let sum = pairs.into_iter().map(|(a, b)| a * b).reduce(|sum, product| sum + product);
    sum.unwrap_or_else(|| unreachable!("a vector has a component"))
}

pub(crate) fn exp(x: Float<'_>) -> Float<'_> {
    (x * LOG2_E).exp2()
}

pub(crate) fn log(x: Float<'_>) -> Float<'_> {
    x.log2() * LN_2
}

pub(crate) fn reciprocal(x: Float<'_>) -> Float<'_> {
    divide(x.builder().float(1.0), x)
}

pub(crate) fn sign(x: Float<'_>) -> Float<'_> {
    x.lt(0.0).select(-1.0, x.le(0.0).select(0.0, 1.0))
}

/// An odd function, from its values at |x|.
pub(crate) fn odd<'b>(x: Float<'b>, function: impl FnOnce(Float<'b>) -> Float<'b>) -> Float<'b> {
    let value = function(x.abs());
    x.lt(0.0).select(-value, value)
}

pub(crate) fn trunc(x: Float<'_>) -> Float<'_> {
    odd(x, Float::floor)
}

/// The nearest whole number, and of two the even one. Adding a number so large that it has no fraction does the rounding.
pub(crate) fn round(x: Float<'_>) -> Float<'_> {
    const WHOLE: f32 = 8_388_608.0;
    let (least, greatest) = x.bounds();
    if greatest.max(-least) <= WHOLE / 2.0 {
        x + 1.5 * WHOLE - 1.5 * WHOLE
    } else {
        odd(x, |size| size.lt(WHOLE).select(size + WHOLE - WHOLE, size))
    }
}

pub(crate) fn smoothstep<'b>(from: Float<'b>, to: Float<'b>, x: Float<'b>) -> Float<'b> {
    let t = divide(x - from, to - from).clamp(0.0, 1.0);
    t * (t * (3.0 - t * 2.0))
}

/// No op selects between masks.
pub(crate) fn select_mask<'b>(mask: Mask<'b>, on: Mask<'b>, off: Mask<'b>) -> Mask<'b> {
    match (on.constant(), off.constant()) {
        _ if on.value() == off.value() => on,
        (Some(true), _) => mask | off,
        (_, Some(true)) => !mask | on,
        _ => (mask & on) | (!mask & off),
    }
}

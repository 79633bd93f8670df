//! The integer operations that the IR has no op for.

use matbake_ir::build::{Float, Int, Mask};

use super::interval::Interval;

const SIGN: u32 = 1 << 31;

/// The quotient of floats up to this size never rounds up to a whole number.
const SMALL: f64 = (1 << 23) as f64;

fn signed_bounds(a: Int<'_>) -> Interval {
    Interval::of(a.builder(), a.value()).signed()
}

fn is_natural(a: Int<'_>) -> bool {
    a.bounds().1 < SIGN
}

fn is_negative(a: Int<'_>) -> Mask<'_> {
    a.builder().int(SIGN - 1).lt(a)
}

pub(crate) fn negate(a: Int<'_>) -> Int<'_> {
    a.builder().int(0) - a
}

pub(crate) fn abs(a: Int<'_>) -> Int<'_> {
    a.min(negate(a))
}

pub(crate) fn sign(a: Int<'_>) -> Int<'_> {
    is_negative(a).select_int(u32::MAX, a.min(1))
}

pub(crate) fn less<'b>(a: Int<'b>, b: Int<'b>, is_signed: bool) -> Mask<'b> {
    if is_signed && !(is_natural(a) && is_natural(b)) { (a + SIGN).lt(b + SIGN) } else { a.lt(b) }
}

pub(crate) fn min<'b>(a: Int<'b>, b: Int<'b>, is_signed: bool) -> Int<'b> {
    if is_signed && !(is_natural(a) && is_natural(b)) { (a + SIGN).min(b + SIGN) + SIGN } else { a.min(b) }
}

/// Subtracting from the greatest value reverses the order. Unlike a select, that keeps what is known of the ranges.
pub(crate) fn max<'b>(a: Int<'b>, b: Int<'b>, is_signed: bool) -> Int<'b> {
    let greatest = a.builder().int(if is_signed { SIGN - 1 } else { u32::MAX });
    greatest - (greatest - a).min(greatest - b)
}

/// `float(a)`. The IR has no range for an integer that may have either sign, so limits that change nothing tell it the float's.
pub(crate) fn to_float(a: Int<'_>) -> Float<'_> {
    let float = a.to_float_signed();
    match (a.signed_bounds() == (i32::MIN, i32::MAX)).then(|| signed_bounds(a)) {
        Some(bounds) if bounds.is_within(-SMALL, SMALL) => float.clamp(bounds.least as f32, bounds.greatest as f32),
        _ => float,
    }
}

/// `uint(x)`. A negative `x` wraps, as if it went through an `int`.
pub(crate) fn from_float_unsigned(x: Float<'_>) -> Int<'_> {
    x.lt(SIGN as f32).select_int(x.to_int(), (x - SIGN as f32).to_int() + SIGN)
}

/// The quotient, rounded towards 0. It is 0 where `b` is 0.
pub(crate) fn divide<'b>(a: Int<'b>, b: Int<'b>, is_signed: bool) -> Int<'b> {
    if !is_signed || (is_natural(a) && is_natural(b)) {
        return divide_unsigned(a, b);
    }
    if [a, b].into_iter().all(|operand| signed_bounds(operand).is_within(-SMALL, SMALL)) {
        return (a.to_float_signed() / b.to_float_signed()).to_int();
    }
    let quotient = divide_unsigned(abs(a), abs(b));
    is_negative(a ^ b).select_int(negate(quotient), quotient)
}

fn divide_unsigned<'b>(a: Int<'b>, b: Int<'b>) -> Int<'b> {
    if let Some(power) = b.constant().filter(|b| b.is_power_of_two()) {
        return a >> power.ilog2();
    }
    if [a, b].into_iter().all(|operand| signed_bounds(operand).is_within(0.0, SMALL)) {
        return (a.to_float_signed() / b.to_float_signed()).to_int();
    }
    // This is too small by more than four roundings can add, so no estimate is too large. The first is short by under 2¹², and the
    // second by at most 1. The first is halved so that it fits an `int`.
    let reciprocal = a.builder().float(1.0 - 1.0 / (1 << 21) as f32) / b.to_float();
    let first = (a.to_float() * (reciprocal * 0.5)).to_int() << 1;
    let rest = a - first * b;
    let second = (rest.to_float() * reciprocal).to_int();
    first + second + (b - 1).lt(rest - second * b).select_int(1, 0)
}

/// `a % b`, which has the sign of `b`, as on Vulkan. It is `a` where `b` is 0.
pub(crate) fn remainder<'b>(a: Int<'b>, b: Int<'b>, is_signed: bool) -> Int<'b> {
    if let Some(power) = b.constant().filter(|&b| b.is_power_of_two() && !(is_signed && b == SIGN)) {
        return a & (power - 1);
    }
    let rest = a - divide(a, b, is_signed) * b;
    let rest = if is_signed && !(is_natural(a) && is_natural(b)) {
        (is_negative(rest ^ b) & !rest.equals(0)).select_int(rest + b, rest)
    } else {
        rest
    };
    // This changes nothing, but tells the range analysis.
    let (least, greatest) = b.bounds();
    if least > 0 && (!is_signed || is_natural(b)) { rest.min(greatest - 1) } else { rest }
}

/// Only the low five bits of `by` count, here and in [`shift_right`].
pub(crate) fn shift_left<'b>(a: Int<'b>, by: Int<'b>) -> Int<'b> {
    match by.constant() {
        Some(by) => a << (by % 32),
        None => a * a.builder().lookup_int(&std::array::from_fn::<u32, 32, _>(|bit| 1 << bit), by & 31),
    }
}

pub(crate) fn shift_right<'b>(a: Int<'b>, by: Int<'b>, is_signed: bool) -> Int<'b> {
    if is_signed && !is_natural(a) {
        let ones = negate(a >> 31);
        return shift_right(a ^ ones, by, false) ^ ones;
    }
    match by.constant() {
        Some(by) => a >> (by % 32),
        None => [1, 2, 4, 8, 16].into_iter().fold(a, |a, step| (by & step).equals(0).select_int(a, a >> step)),
    }
}

/// The high 32 bits of the product.
pub(crate) fn multiply_high<'b>(a: Int<'b>, b: Int<'b>, is_signed: bool) -> Int<'b> {
    let [(a_low, a_high), (b_low, b_high)] = [a, b].map(|operand| (operand & 0xffff, operand >> 16));
    let middle = a_high * b_low + ((a_low * b_low) >> 16);
    let high = a_high * b_high + (middle >> 16) + ((a_low * b_high + (middle & 0xffff)) >> 16);
    if is_signed { high - (a >> 31) * b - (b >> 31) * a } else { high }
}

pub(crate) fn count_ones(a: Int<'_>) -> Int<'_> {
    let pairs = a - ((a >> 1) & 0x5555_5555);
    let nibbles = (pairs & 0x3333_3333) + ((pairs >> 2) & 0x3333_3333);
    (((nibbles + (nibbles >> 4)) & 0x0f0f_0f0f) * 0x0101_0101) >> 24
}

pub(crate) fn reverse_bits(a: Int<'_>) -> Int<'_> {
    let swaps = [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f), (8, 0x00ff_00ff), (16, 0xffff)];
    swaps.into_iter().fold(a, |a, (by, mask): (u32, u32)| ((a >> by) & mask) | ((a & mask) << by))
}

/// The position of the highest set bit, or −1.
pub(crate) fn highest_bit(a: Int<'_>) -> Int<'_> {
    count_ones([1, 2, 4, 8, 16].into_iter().fold(a, |a, by| a | (a >> by))) - 1
}

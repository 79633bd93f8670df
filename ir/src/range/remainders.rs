//! Bounds on what is left when a multiple is taken from a value, which intervals alone cannot see.

use super::Range;
use crate::domain::power_of_two;
use crate::{Alu, Inst, Op, Type, Value};

/// Bounds on `x − taken`, if that is a remainder.
pub(super) fn bounds(x: Value, taken: Value, known: &impl Fn(Value) -> (Inst, Range)) -> Option<(f32, f32)> {
    of_fraction(x, taken, known).or_else(|| of_modulo(x, taken, known))
}

/// Of `x − floor(x)` and `x − floor(x + ½)`.
fn of_fraction(x: Value, whole: Value, known: &impl Fn(Value) -> (Inst, Range)) -> Option<(f32, f32)> {
    let floor = known(whole).0;
    if floor.op() != Op::Alu(Alu::Floor) {
        return None;
    }
    if floor.args()[0] == x {
        return Some((0.0, 1.0));
    }
    let sum = known(floor.args()[0]).0;
    let is_half = |value: Value| known(value).0.op() == Op::float(0.5);
    let rounds = sum.op() == Op::Alu(Alu::Add)
        && matches!(*sum.args(), [a, b] if (a == x && is_half(b)) || (b == x && is_half(a)));
    // Not ±½: the sum itself rounds, by up to a whole number.
    rounds.then_some((-1.0, 1.0))
}

/// Of `x − floor(x ÷ m) · m`, for a constant m.
fn of_modulo(x: Value, multiple: Value, known: &impl Fn(Value) -> (Inst, Range)) -> Option<(f32, f32)> {
    let with_constant = |value: Value| {
        let inst = known(value).0;
        let (Op::Alu(alu), &[a, b]) = (inst.op(), inst.args()) else { return None };
        let Op::Const(Type::F32, bits) = known(b).0.op() else { return None };
        Some((alu, a, f32::from_bits(bits)))
    };
    let (Alu::Mul, whole, modulus) = with_constant(multiple)? else { return None };
    let floor = Some(known(whole).0).filter(|floor| floor.op() == Op::Alu(Alu::Floor))?;
    let (alu, dividend, by) = with_constant(floor.args()[0])?;
    let is_power_of_two = modulus.to_bits() << 9 == 0;
    let divides = (alu, by) == (Alu::Div, modulus) || (is_power_of_two && (alu, by) == (Alu::Mul, 1.0 / modulus));
    // With such a modulus neither the quotient nor the product is clamped by more than its rounding.
    if dividend != x || !divides || !(1.0..=power_of_two(24)).contains(&modulus) {
        return None;
    }
    // The quotient and the product are each out by at most 2⁻²⁴ of |x| + m, and are exact if m is a power of two. The
    // rest of the slack covers a flushed quotient, and the rounding of these bounds.
    let reach = modulus + if is_power_of_two { 0.0 } else { known(x).1.floats().farthest() };
    let slack = reach * power_of_two(-21);
    Some((-slack, modulus + slack))
}

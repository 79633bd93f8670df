//! Folding, and the identities that are exact in the number domain.

use super::State;
use crate::domain::{self, FLUSH_BELOW};
use crate::{Alu, Inst, Op, Type, Value};

impl State {
    /// A cheaper value with the same bits, if there is one. Constant operands come last.
    pub(super) fn simplify(&mut self, alu: Alu, args: &[Value]) -> Option<Value> {
        if let Some(bits) = self.fold(alu, args) {
            return Some(self.constant(alu.result(), bits));
        }
        match *args {
            [a] => self.simplify_unary(alu, a),
            [a, b] if a == b => self.simplify_twins(alu, a),
            [a, b] => self.simplify_binary(alu, a, b).or_else(|| self.compare_selected_constants(alu, a, b)),
            [mask, a, b] => self.simplify_select(alu, mask, a, b),
            _ => None,
        }
    }

    fn fold(&self, alu: Alu, args: &[Value]) -> Option<u32> {
        let mut operands = [0; 3];
        for (operand, &arg) in operands.iter_mut().zip(args) {
            *operand = self.bits(arg)?;
        }
        Some(alu.eval(alu.guards(), operands))
    }

    fn alu(&mut self, alu: Alu, args: &[Value]) -> Value {
        self.push(Inst::new(Op::Alu(alu), args))
    }

    /// The first operand of `value`, if `alu` made it.
    fn operand_of(&self, alu: Alu, value: Value) -> Option<Value> {
        let inst = self.known(value).0;
        (inst.op() == Op::Alu(alu)).then(|| inst.args()[0])
    }

    fn simplify_unary(&mut self, alu: Alu, a: Value) -> Option<Value> {
        let range = self.known(a).1;
        match alu {
            Alu::Floor => (range.floats().quantum >= 0).then_some(a),
            Alu::Abs => (range.floats().lo >= 0.0).then_some(a),
            Alu::Neg | Alu::Not => self.operand_of(alu, a),
            Alu::ToI32 => self.operand_of(Alu::FromI32, a).filter(|&int| self.known(int).1.ints().hi <= 1 << 24),
            Alu::FromU32 => (range.ints().hi < 1 << 31).then(|| self.alu(Alu::FromI32, &[a])),
            _ => None,
        }
    }

    fn simplify_twins(&mut self, alu: Alu, a: Value) -> Option<Value> {
        use Alu::*;
        match alu {
            Min | Max | UMin | And | Or | Both | Either => Some(a),
            Sub | ISub | Xor | Lt | ULt => Some(self.constant(alu.result(), 0)),
            Le | Eq | IEq => Some(self.constant(Type::Mask, u32::MAX)),
            _ => None,
        }
    }

    /// A zero or a mask that decides the result is left to the range analysis.
    fn simplify_binary(&mut self, alu: Alu, a: Value, b: Value) -> Option<Value> {
        use Alu::*;
        const ONE: u32 = 1f32.to_bits();
        let (left, right) = (self.known(a).1, self.known(b).1);
        match (alu, self.bits(b)) {
            (Add | Sub | IAdd | ISub | Or | Xor | Shl | Shr | Either, Some(0)) | (IMul, Some(1)) => Some(a),
            (Both, Some(u32::MAX)) => Some(a),
            // Cancellation can leave a value that even a product with 1 flushes.
            (Mul, Some(ONE)) => (left.floats().least >= FLUSH_BELOW).then_some(a),
            (Div, Some(bits)) if bits != 0 && bits << 9 == 0 => {
                let reciprocal = 1.0 / f32::from_bits(bits);
                domain::contains(reciprocal).then(|| {
                    let reciprocal = self.constant(Type::F32, reciprocal.to_bits());
                    self.alu(Mul, &[a, reciprocal])
                })
            }
            (And, Some(bits)) => (left.ints().bits_used() & !bits == 0).then_some(a),
            (Sub, _) if self.bits(a) == Some(0) => Some(self.alu(Neg, &[b])),
            (Min | Max, _) => {
                let (left, right) = (left.floats(), right.floats());
                let ordered = if left.hi <= right.lo {
                    (a, b)
                } else if right.hi <= left.lo {
                    (b, a)
                } else {
                    return None;
                };
                Some(if alu == Min { ordered.0 } else { ordered.1 })
            }
            (UMin, _) => (left.ints().hi <= right.ints().lo).then_some(a),
            _ => None,
        }
    }

    fn simplify_select(&mut self, alu: Alu, mask: Value, a: Value, b: Value) -> Option<Value> {
        match self.bits(mask) {
            Some(0) => Some(b),
            Some(_) => Some(a),
            None if a == b => Some(a),
            None => self.operand_of(Alu::Not, mask).map(|plain| self.alu(alu, &[plain, b, a])),
        }
    }

    /// The upper level writes conditions as 0 or 1. This turns a test of one back into its mask.
    fn compare_selected_constants(&mut self, alu: Alu, a: Value, b: Value) -> Option<Value> {
        if !matches!(alu, Alu::Lt | Alu::Le) {
            return None;
        }
        let select = self.known(if self.bits(a).is_some() { b } else { a }).0;
        let (Op::Alu(Alu::Select), &[mask, on, off]) = (select.op(), select.args()) else { return None };
        let outcome = |arm: Value| self.fold(alu, &if self.bits(a).is_some() { [a, arm] } else { [arm, b] });
        match (outcome(on)?, outcome(off)?) {
            (u32::MAX, 0) => Some(mask),
            (0, u32::MAX) => Some(self.alu(Alu::Not, &[mask])),
            (same, _) => Some(self.constant(Type::Mask, same)),
        }
    }
}

//! Each arithmetic op as vector instructions.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32X4, I32X4};
use cranelift_codegen::ir::{InstBuilder, Value};
use matbake_ir::domain::{FLUSH_BELOW, GREATEST_I32, LARGEST, LEAST_I32};
use matbake_ir::{Alu, Op, Step};

use super::emit::{Emitter, VECTOR_LANES};

/// Cranelift's portable form of some ops takes several x86 instructions, for cases that the
/// domain rules out.
pub(super) const X86: bool = cfg!(target_arch = "x86_64");

const SIGN: u32 = 0x8000_0000;

impl Emitter<'_> {
    pub fn alu(&mut self, alu: Alu, step: &Step, part: usize) -> Value {
        let mut operands = [self.operand(step.args()[0], part); 3];
        let mut shift = 0;
        for (operand, &arg) in operands.iter_mut().zip(step.args()).skip(1) {
            match (alu, self.plan.kernel().step(arg).op()) {
                (Alu::Shl | Alu::Shr, Op::Const(_, by)) => shift = i64::from(by),
                _ => *operand = self.operand(arg, part),
            }
        }
        if step.guards.operand {
            operands[0] = self.guard_operand(alu, operands[0]);
        }
        let mut result = self.unguarded(alu, operands, shift);
        if step.guards.operand && alu == Alu::Div {
            let zero = self.float(0.0);
            let defined = self.builder.ins().fcmp(FloatCC::NotEqual, operands[1], zero);
            result = self.keep(defined, result);
        }
        if step.guards.flush {
            let (magnitude, least) = (self.builder.ins().fabs(result), self.float(FLUSH_BELOW));
            let large = self.builder.ins().fcmp(FloatCC::LessThanOrEqual, least, magnitude);
            result = self.keep(large, result);
        }
        if step.guards.clamp {
            result = self.clamp(result, -LARGEST, LARGEST);
        }
        result
    }

    fn unguarded(&mut self, alu: Alu, [a, b, c]: [Value; 3], shift: i64) -> Value {
        let ins = self.builder.ins();
        match alu {
            Alu::Add => ins.fadd(a, b),
            Alu::Sub => ins.fsub(a, b),
            Alu::Mul => ins.fmul(a, b),
            Alu::Div => ins.fdiv(a, b),
            Alu::Sqrt => ins.sqrt(a),
            Alu::Floor => ins.floor(a),
            Alu::Abs => ins.fabs(a),
            Alu::Neg => ins.fneg(a),
            Alu::Min => self.min(a, b),
            Alu::Max => self.max(a, b),
            Alu::Lt => ins.fcmp(FloatCC::LessThan, a, b),
            Alu::Le => ins.fcmp(FloatCC::LessThanOrEqual, a, b),
            Alu::Eq => ins.fcmp(FloatCC::Equal, a, b),
            Alu::Select => {
                let [on, off] = [b, c].map(|arm| self.cast(I32X4, arm));
                let chosen = self.unguarded(Alu::ISelect, [a, on, off], 0);
                self.cast(F32X4, chosen)
            }
            Alu::ISelect if X86 => ins.blendv(a, b, c),
            Alu::ISelect => ins.bitselect(a, b, c),
            Alu::IAdd => ins.iadd(a, b),
            Alu::ISub => ins.isub(a, b),
            Alu::IMul => ins.imul(a, b),
            Alu::And | Alu::Both => ins.band(a, b),
            Alu::Or | Alu::Either => ins.bor(a, b),
            Alu::Xor => ins.bxor(a, b),
            Alu::Not => ins.bnot(a),
            Alu::Shl => ins.ishl_imm_u(a, shift),
            Alu::Shr => ins.ushr_imm_u(a, shift),
            Alu::UMin => ins.umin(a, b),
            Alu::ULt => ins.icmp(IntCC::UnsignedLessThan, a, b),
            Alu::IEq => ins.icmp(IntCC::Equal, a, b),
            Alu::ToI32 if X86 => ins.x86_cvtt2dq(I32X4, a),
            Alu::ToI32 => ins.fcvt_to_sint_sat(I32X4, a),
            Alu::FromI32 => ins.fcvt_from_sint(F32X4, a),
            Alu::FromU32 => ins.fcvt_from_uint(F32X4, a),
            Alu::Bits => self.cast(I32X4, a),
            Alu::FromBits => self.cast(F32X4, a),
        }
    }

    /// Replaces the special cases of an op's first operand.
    fn guard_operand(&mut self, alu: Alu, a: Value) -> Value {
        match alu {
            Alu::Sqrt => {
                let zero = self.float(0.0);
                self.max(a, zero)
            }
            Alu::ToI32 => self.clamp(a, LEAST_I32, GREATEST_I32),
            Alu::Bits => {
                let zero = self.float(0.0);
                self.builder.ins().fadd(a, zero)
            }
            Alu::FromBits => {
                let [sign, largest, least] =
                    [SIGN, LARGEST.to_bits(), FLUSH_BELOW.to_bits()].map(|bits| self.int(bits));
                let sign = self.builder.ins().band(a, sign);
                let magnitude = self.builder.ins().bxor(a, sign);
                let large = self.builder.ins().icmp(IntCC::SignedGreaterThanOrEqual, magnitude, least);
                let limited = self.builder.ins().umin(magnitude, largest);
                let signed = self.builder.ins().bor(limited, sign);
                self.builder.ins().band(signed, large)
            }
            _ => a,
        }
    }

    fn float(&mut self, value: f32) -> Value {
        self.constant(F32X4, [value.to_bits(); VECTOR_LANES])
    }

    /// `x` where the mask is set, else 0.
    fn keep(&mut self, mask: Value, x: Value) -> Value {
        let mask = self.cast(F32X4, mask);
        self.builder.ins().band(x, mask)
    }

    fn clamp(&mut self, x: Value, lo: f32, hi: f32) -> Value {
        let hi = self.float(hi);
        let (capped, lo) = (self.min(x, hi), self.float(lo));
        self.max(capped, lo)
    }

    fn min(&mut self, a: Value, b: Value) -> Value {
        if X86 { self.select_if_less([a, b], a, b) } else { self.builder.ins().fmin(a, b) }
    }

    fn max(&mut self, a: Value, b: Value) -> Value {
        if X86 { self.select_if_less([b, a], a, b) } else { self.builder.ins().fmax(a, b) }
    }

    /// Cranelift matches this pattern to `minps` and `maxps`.
    fn select_if_less(&mut self, [left, right]: [Value; 2], on: Value, off: Value) -> Value {
        let less = self.builder.ins().fcmp(FloatCC::LessThan, left, right);
        let less = self.cast(F32X4, less);
        self.builder.ins().bitselect(less, on, off)
    }
}

//! Each arithmetic op as vector instructions.

use matbake_ir::domain::{FLUSH_BELOW, GREATEST_I32, LARGEST, LEAST_I32};
use matbake_ir::{Alu, Range, Step, Value};

use super::Isa;
use super::lower::Lowering;
use super::opcode::Opcode;
use super::routine::{Routine, Temp};

const SIGN: u32 = 0x8000_0000;

impl Lowering<'_> {
    pub fn alu(&mut self, alu: Alu, step: &Step) -> Temp {
        let result = match (alu, step.args()) {
            _ if !step.guards.flush => self.before_result_guards(alu, step),
            (Alu::Mul | Alu::Div, &[a, b]) if let (Some(bits), false) = (self.constant(b), step.guards.operand) => {
                self.scaled(alu, a, bits)
            }
            _ => {
                let result = self.before_result_guards(alu, step);
                let large = self.code.reaches(result, step.range, FLUSH_BELOW);
                if step.guards.clamp && self.code.isa == Isa::Avx512 {
                    let largest = self.code.int(LARGEST.to_bits());
                    return self.code.compute_where(large, Opcode::LimitMagnitude, &[result, largest]);
                }
                self.code.keep(large, result)
            }
        };
        match (step.guards.clamp, self.code.isa) {
            (false, _) => result,
            (true, Isa::Avx2) => self.code.clamp(result, -LARGEST, LARGEST),
            (true, Isa::Avx512) => self.code.with_float(Opcode::LimitMagnitude, result, LARGEST),
        }
    }

    /// `a` times or over a constant, flushed. Rounding is monotonic, so there is a least magnitude of `a`
    /// whose result survives. Comparing `a` with that runs beside the op, and adds nothing to its latency.
    fn scaled(&mut self, alu: Alu, a: Value, bits: u32) -> Temp {
        let is_kept = |a: f32| f32::from_bits(alu.eval(alu.guards(), [a.to_bits(), bits, 0])) != 0.0;
        let factor = f32::from_bits(bits).abs();
        let about = if alu == Alu::Mul { FLUSH_BELOW / factor } else { FLUSH_BELOW * factor };
        // No member lies below the least normal float, and the estimate is within a step of the truth.
        let start = about.next_down().next_down().max(f32::MIN_POSITIVE);
        let least = std::iter::successors(Some(start), |a| Some(a.next_up())).take(5).find(|&a| is_kept(a));
        let operands = [self.operand(a), self.code.int(bits)];
        let large = self.code.reaches(operands[0], self.plan.kernel().step(a).range, least.unwrap_or(f32::INFINITY));
        self.code.compute_where(large, if alu == Alu::Mul { Opcode::Mul } else { Opcode::Div }, &operands)
    }

    /// The op with its operand's guard, but neither flushed nor clamped.
    fn before_result_guards(&mut self, alu: Alu, step: &Step) -> Temp {
        let args = step.args();
        let last = self.constant(args[args.len() - 1]);
        let a = self.operand(args[0]);
        match (alu, last) {
            (Alu::Shl, Some(by)) => return self.code.compute(Opcode::ShiftLeft(by as u8), &[a]),
            (Alu::Shr, Some(by)) => return self.code.compute(Opcode::ShiftRight(by as u8), &[a]),
            (Alu::Select | Alu::ISelect, Some(0)) => {
                let on = self.operand(args[1]);
                return self.code.keep(a, on);
            }
            _ => {}
        }
        let [b, c] = [1, 2].map(|at| args.get(at).map_or(a, |&arg| self.operand(arg)));
        let (code, guarded) = (&mut self.code, step.guards.operand);
        match alu {
            Alu::Add => code.compute(Opcode::Add, &[a, b]),
            Alu::Sub => code.compute(Opcode::Sub, &[a, b]),
            Alu::Mul => code.compute(Opcode::Mul, &[a, b]),
            Alu::Div if guarded => {
                let defined = code.with_float(Opcode::Unequal, b, 0.0);
                code.compute_where(defined, Opcode::Div, &[a, b])
            }
            Alu::Div => code.compute(Opcode::Div, &[a, b]),
            Alu::Sqrt => {
                let a = if guarded { code.with_float(Opcode::Max, a, 0.0) } else { a };
                code.compute(Opcode::Sqrt, &[a])
            }
            Alu::Floor => code.compute(Opcode::Floor, &[a]),
            Alu::Abs => code.with_int(Opcode::And, a, !SIGN),
            Alu::Neg => code.with_int(Opcode::Xor, a, SIGN),
            Alu::Min => code.compute(Opcode::Min, &[a, b]),
            Alu::Max => code.compute(Opcode::Max, &[a, b]),
            Alu::Lt => code.compute(Opcode::Less, &[a, b]),
            Alu::Le => code.compute(Opcode::AtMost, &[a, b]),
            Alu::Eq => code.compute(Opcode::Equal, &[a, b]),
            Alu::Select | Alu::ISelect => code.select(a, b, c),
            Alu::IAdd => code.compute(Opcode::IAdd, &[a, b]),
            Alu::ISub => code.compute(Opcode::ISub, &[a, b]),
            Alu::IMul => code.compute(Opcode::IMul, &[a, b]),
            Alu::And => code.compute(Opcode::And, &[a, b]),
            Alu::Or => code.compute(Opcode::Or, &[a, b]),
            Alu::Xor => code.compute(Opcode::Xor, &[a, b]),
            Alu::Shl | Alu::Shr => unreachable!("the verifier lets only a constant be a shift"),
            Alu::UMin => code.compute(Opcode::UMin, &[a, b]),
            Alu::ULt if code.isa == Isa::Avx512 => code.compute(Opcode::UnsignedLess, &[a, b]),
            Alu::ULt => {
                let [a, b] = [a, b].map(|unsigned| code.with_int(Opcode::Xor, unsigned, SIGN));
                code.compute(Opcode::SignedGreater, &[b, a])
            }
            Alu::IEq => code.compute(Opcode::IEqual, &[a, b]),
            Alu::Both => code.compute(Opcode::MaskAnd, &[a, b]),
            Alu::Either => code.compute(Opcode::MaskOr, &[a, b]),
            Alu::Not if code.isa == Isa::Avx512 => code.compute(Opcode::MaskNot, &[a]),
            Alu::Not => code.with_int(Opcode::Xor, a, u32::MAX),
            Alu::ToI32 => {
                let a = if guarded { code.clamp(a, LEAST_I32, GREATEST_I32) } else { a };
                code.compute(Opcode::ToInt, &[a])
            }
            Alu::FromI32 => code.compute(Opcode::FromInt, &[a]),
            Alu::FromU32 => code.float_of_unsigned(a),
            Alu::Bits if guarded => code.with_float(Opcode::Add, a, 0.0),
            Alu::FromBits if guarded => code.admit(a),
            Alu::Bits | Alu::FromBits => a,
        }
    }
}

impl Routine {
    /// Where the magnitude of `x` is at least `least`.
    fn reaches(&mut self, x: Temp, range: Range, least: f32) -> Temp {
        let never_negative = range.bounds().is_some_and(|(lo, _)| lo >= 0.0);
        let magnitude = if never_negative { x } else { self.with_int(Opcode::And, x, !SIGN) };
        self.with_float(Opcode::AtLeast, magnitude, least)
    }

    fn clamp(&mut self, x: Temp, lo: f32, hi: f32) -> Temp {
        let capped = self.with_float(Opcode::Min, x, hi);
        self.with_float(Opcode::Max, capped, lo)
    }

    fn float_of_unsigned(&mut self, a: Temp) -> Temp {
        if self.isa == Isa::Avx512 {
            return self.compute(Opcode::FromUnsigned, &[a]);
        }
        // Each half converts exactly, so the sum is the only rounding.
        let halves = [self.compute(Opcode::ShiftRight(16), &[a]), self.with_int(Opcode::And, a, 0xffff)];
        let [upper, lower] = halves.map(|half| self.compute(Opcode::FromInt, &[half]));
        let upper = self.with_float(Opcode::Mul, upper, 65536.0);
        self.compute(Opcode::Add, &[upper, lower])
    }

    /// Flushes and clamps any bits, without computing on them as a float.
    fn admit(&mut self, bits: Temp) -> Temp {
        let (sign, magnitude) = (self.with_int(Opcode::And, bits, SIGN), self.with_int(Opcode::And, bits, !SIGN));
        let large = self.with_int(Opcode::SignedGreater, magnitude, FLUSH_BELOW.to_bits() - 1);
        let limited = self.with_int(Opcode::UMin, magnitude, LARGEST.to_bits());
        self.compute_where(large, Opcode::Or, &[limited, sign])
    }
}

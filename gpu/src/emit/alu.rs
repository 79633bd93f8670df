//! Constants and arithmetic as WGSL expressions with exact results.

use std::collections::BTreeSet;

use matbake_ir::domain::{GREATEST_I32, LEAST_I32};
use matbake_ir::{Alu, Guards, Range, Type};

use super::library::{Declaration, Function};

/// A constant. Floats are in hexadecimal, which no compiler can round differently.
pub(super) fn literal(ty: Type, bits: u32) -> String {
    match ty {
        Type::F32 => hex_float(bits),
        Type::U32 if bits <= 0xffff => format!("{bits}u"),
        Type::U32 => format!("{bits:#x}u"),
        Type::Mask => (bits != 0).to_string(),
    }
}

/// The WGSL literal of the float with these bits, a member of the domain, which has no subnormals.
pub fn hex_float(bits: u32) -> String {
    let (sign, exponent) = (if bits >> 31 == 1 { "-" } else { "" }, (bits >> 23 & 0xff) as i32);
    let fraction = format!(".{:06x}", (bits & 0x7f_ffff) << 1);
    match exponent {
        0 => "0.0f".into(),
        _ => format!("{sign}0x1{}p{}f", fraction.trim_end_matches('0').trim_end_matches('.'), exponent - 127),
    }
}

/// Writes expressions, and remembers what they need declared.
#[derive(Default)]
pub(super) struct Expressions {
    pub declarations: BTreeSet<Declaration>,
}

impl Expressions {
    pub fn call(&mut self, function: Function, args: &str) -> String {
        self.declarations.insert(Declaration::Function(function));
        format!("{}({args})", function.name())
    }

    /// `alu` on `operands`, which are names or literals, before its [`result_guards`].
    /// `first` is the range of the first operand.
    pub fn alu(&mut self, alu: Alu, guards: Guards, operands: &[String], first: Range) -> String {
        let [a, b, c] = [0, 1, 2].map(|at| operands.get(at).map_or("", String::as_str));
        match alu {
            Alu::Add => behind_barrier(&format!("{a} + {b}")),
            Alu::Sub => behind_barrier(&format!("{a} - {b}")),
            Alu::Mul => behind_barrier(&format!("{a} * {b}")),
            Alu::Div => self.call(Function::Divide, &format!("{a}, {b}")),
            Alu::Sqrt => self.call(Function::SquareRoot, a),
            Alu::Floor => behind_barrier(&format!("floor({a})")),
            Alu::Abs => format!("abs({a})"),
            Alu::Neg => format!("-{a}"),
            Alu::Min | Alu::UMin => format!("min({a}, {b})"),
            Alu::Max => format!("max({a}, {b})"),
            Alu::Lt | Alu::ULt => format!("{a} < {b}"),
            Alu::Le => format!("{a} <= {b}"),
            Alu::Eq | Alu::IEq => format!("{a} == {b}"),
            Alu::Select | Alu::ISelect => format!("select({c}, {b}, {a})"),
            Alu::IAdd => format!("{a} + {b}"),
            Alu::ISub => format!("{a} - {b}"),
            Alu::IMul => format!("{a} * {b}"),
            Alu::And | Alu::Both => format!("{a} & {b}"),
            Alu::Or | Alu::Either => format!("{a} | {b}"),
            Alu::Xor => format!("{a} ^ {b}"),
            Alu::Shl => format!("{a} << {b}"),
            Alu::Shr => format!("{a} >> {b}"),
            Alu::Not => format!("!{a}"),
            Alu::ToI32 if guards.operand => {
                let [least, greatest] = [LEAST_I32, GREATEST_I32].map(|bound| hex_float(bound.to_bits()));
                format!("bitcast<u32>(i32(max(min({a}, {greatest}), {least})))")
            }
            Alu::ToI32 => format!("bitcast<u32>(i32({a}))"),
            Alu::FromI32 | Alu::FromU32 if converts_exactly(first) => behind_barrier(&format!("f32({a})")),
            Alu::FromI32 | Alu::FromU32 => {
                let sum = self.call(if alu == Alu::FromI32 { Function::FromSigned } else { Function::FromUnsigned }, a);
                behind_barrier(&sum)
            }
            Alu::Bits if guards.operand => self.call(Function::StoredBits, a),
            Alu::Bits => format!("bitcast<u32>({a})"),
            Alu::FromBits if guards.operand => self.call(Function::FromBits, a),
            Alu::FromBits => format!("bitcast<f32>({a})"),
        }
    }
}

fn behind_barrier(result: &str) -> String {
    format!("bitcast<f32>(bitcast<u32>({result}) | zero)")
}

/// The guards that have still to be put on the result of [`Expressions::alu`].
pub(super) fn result_guards(alu: Alu, guards: Guards) -> Guards {
    // A quotient is assembled from bits, with its guards as part of that.
    if alu == Alu::Div { Guards::NONE } else { Guards { operand: false, ..guards } }
}

/// The flush of the value called `name`.
pub(super) fn flushed(name: &str) -> String {
    format!("select(0.0f, {name}, abs({name}) >= FLUSH_BELOW)")
}

pub(super) fn clamped(result: &str) -> String {
    format!("max(min({result}, LARGEST), -LARGEST)")
}

/// Whether every integer in the range is a float. An integer's range is an interval, so one that
/// holds 0 and not the first inexact integer ends below it.
fn converts_exactly(range: Range) -> bool {
    range.contains(0) && !range.contains((1 << 24) + 1)
}

//! The functions on bits: casts, packing and bit fields, and those with `out` parameters.

use matbake_ir::build::{Float, Int};

use crate::compiler::Compiler;
use crate::compiler::types::Ty;
use crate::compiler::value::Val;
use crate::math::{self, int};
use crate::syntax::tree::Base;

/// How the components of a vector share a word.
#[derive(Clone, Copy)]
enum Packing {
    Unorm,
    Snorm,
    Half,
}

impl Packing {
    /// The packing and the number of components, from the end of a function's name.
    fn named(name: &str) -> Option<(Self, u32)> {
        Some(match name {
            "Unorm2x16" => (Self::Unorm, 2),
            "Snorm2x16" => (Self::Snorm, 2),
            "Unorm4x8" => (Self::Unorm, 4),
            "Snorm4x8" => (Self::Snorm, 4),
            "Half2x16" => (Self::Half, 2),
            _ => return None,
        })
    }

    fn pack(self, x: Float<'_>, bits: u32) -> Int<'_> {
        let ones = (1u32 << bits) - 1;
        match self {
            Self::Unorm => math::round(x.clamp(0.0, 1.0) * ones as f32).to_int(),
            Self::Snorm => math::round(x.clamp(-1.0, 1.0) * (ones / 2) as f32).to_int() & ones,
            Self::Half => {
                let size = x.abs().to_bits();
                let normal = ((size - 0x3800_0000 + 0xfff + ((size >> 13) & 1)) >> 13).min(0x7c00);
                // Beside ½, a float's last bit is worth what a subnormal half's is.
                let subnormal = (x.abs() + 0.5).to_bits() - 0.5f32.to_bits();
                x.abs().lt(1.0 / 16384.0).select_int(subnormal, normal) | x.lt(0.0).select_int(0x8000, 0)
            }
        }
    }

    fn unpack(self, code: Int<'_>, bits: u32) -> Float<'_> {
        let (ones, sign) = ((1u32 << bits) - 1, 1u32 << (bits - 1));
        match self {
            Self::Unorm => code.to_float() / ones as f32,
            Self::Snorm => (((code ^ sign).to_float() - sign as f32) / (ones / 2) as f32).max(-1.0),
            Self::Half => {
                let size = code & 0x7fff;
                let normal = size.lt(0x7c00).select(((size << 13) + 0x3800_0000).as_float_bits(), f32::MAX);
                let value = size.lt(0x400).select(size.to_float() / (1 << 24) as f32, normal);
                code.lt(sign).select(value, -value)
            }
        }
    }
}

/// This many ones at the low end, from 0 to 32.
fn low_ones(count: Int<'_>) -> Int<'_> {
    count.lt(32).select_int(int::shift_left(count.builder().int(1), count) - 1, u32::MAX)
}

impl<'b> Compiler<'_, 'b> {
    pub(super) fn bit_function(&self, name: &str, arguments: &[Val]) -> Option<Val> {
        if let Some((packing, count)) = name.strip_prefix("pack").and_then(Packing::named) {
            let [vector] = arguments else { return None };
            let (floats, bits) = (self.floats(vector).filter(|floats| floats.len() == count as usize)?, 32 / count);
            let codes = (0..count).zip(floats).map(|(at, x)| packing.pack(x, bits) << (at * bits));
            return Some(Val::vector(Base::Uint, [codes.reduce(|all, code| all | code)?.value()]));
        }
        if let Some((packing, count)) = name.strip_prefix("unpack").and_then(Packing::named) {
            let [Val { ty: Ty::Vector(Base::Int | Base::Uint, 1), lanes }] = arguments else { return None };
            let (word, bits) = (self.int(lanes[0]), 32 / count);
            return Some(Val::floats(
                (0..count).map(|at| packing.unpack((word >> (at * bits)) & ((1u32 << bits) - 1), bits)),
            ));
        }
        let to_bits = |result: Base| self.each(arguments, Base::Float, result, |[x]| self.float(x).to_bits().value());
        let from_bits = |base: Base| self.each(arguments, base, Base::Float, |[a]| self.int(a).as_float_bits().value());
        let count = Some(Base::Int);
        match name {
            "floatBitsToInt" => to_bits(Base::Int),
            "floatBitsToUint" => to_bits(Base::Uint),
            "intBitsToFloat" => from_bits(Base::Int),
            "uintBitsToFloat" => from_bits(Base::Uint),
            "bitCount" => self.each_int(arguments, count, |[a], _| int::count_ones(a)),
            "bitfieldReverse" => self.each_int(arguments, None, |[a], _| int::reverse_bits(a)),
            "findLSB" => self.each_int(arguments, count, |[a], _| int::highest_bit(a & int::negate(a))),
            "findMSB" => self.each_int(arguments, count, |[a], is_signed| {
                int::highest_bit(if is_signed { a ^ int::negate(a >> 31) } else { a })
            }),
            "bitfieldExtract" => self.each_int(arguments, None, |[a, offset, bits], is_signed| {
                let (ones, field) = (low_ones(bits), int::shift_right(a, offset, false) & low_ones(bits));
                let sign = ones ^ (ones >> 1);
                if is_signed { (field ^ sign) - sign } else { field }
            }),
            "bitfieldInsert" => self.each_int(arguments, None, |[a, field, offset, bits], _| {
                a ^ ((a ^ int::shift_left(field, offset)) & int::shift_left(low_ones(bits), offset))
            }),
            _ => None,
        }
    }

    /// The result, and the values of the `out` parameters.
    pub(super) fn with_outputs(&self, name: &str, inputs: &[Val]) -> Option<(Val, Vec<Val>)> {
        let on_ints = |operation: &dyn Fn(Int<'b>, Int<'b>) -> Int<'b>| {
            let base = if name.starts_with('i') { Base::Int } else { Base::Uint };
            self.each(inputs, base, base, |[a, b]| operation(self.int(a), self.int(b)).value())
        };
        Some(match name {
            "modf" => (
                self.each_float(inputs, |[x]| x - math::trunc(x))?,
                vec![self.each_float(inputs, |[x]| math::trunc(x))?],
            ),
            "frexp" => {
                let significand = |[x]: [Float<'b>; 1]| {
                    x.equals(0.0).select(0.0, ((x.to_bits() & 0x807f_ffff) | 0x3f00_0000).as_float_bits())
                };
                let exponent = |x: Float<'b>| x.equals(0.0).select_int(0, (x.abs().to_bits() >> 23) - 126);
                let exponents = self.each(inputs, Base::Float, Base::Int, |[x]| exponent(self.float(x)).value())?;
                (self.each_float(inputs, significand)?, vec![exponents])
            }
            "uaddCarry" => (on_ints(&|a, b| a + b)?, vec![on_ints(&|a, b| (a + b).lt(a).select_int(1, 0))?]),
            "usubBorrow" => (on_ints(&|a, b| a - b)?, vec![on_ints(&|a, b| a.lt(b).select_int(1, 0))?]),
            _ => {
                let high = on_ints(&|a, b| int::multiply_high(a, b, name == "imulExtended"))?;
                (Val::default(), vec![high, on_ints(&|a, b| a * b)?])
            }
        })
    }
}

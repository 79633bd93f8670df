//! Typed handles to the values of a [`PassBuilder`].

use std::ops;

use super::PassBuilder;
use crate::{Alu, Op, TableId, Type, Value};

/// A handle of type `H`, or a literal that stands for one.
pub trait Operand<'b, H>: Copy {
    /// The handle, in `builder`.
    fn resolve(self, builder: &'b PassBuilder) -> H;
}

macro_rules! handle {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name<'b> {
            pub(crate) builder: &'b PassBuilder,
            value: Value,
        }

        impl<'b> $name<'b> {
            pub(crate) fn new(builder: &'b PassBuilder, value: Value) -> Self {
                Self { builder, value }
            }

            /// Its id, for [`PassBuilder::store`].
            pub fn value(self) -> Value {
                self.value
            }

            /// The builder that it belongs to.
            pub fn builder(self) -> &'b PassBuilder {
                self.builder
            }

            fn unary(self, alu: Alu) -> Value {
                self.builder.push(Op::Alu(alu), &[self.value])
            }

            fn binary(self, alu: Alu, other: impl Operand<'b, Self>) -> Value {
                self.builder.push(Op::Alu(alu), &[self.value, other.resolve(self.builder).value])
            }
        }

        impl<'b> Operand<'b, Self> for $name<'b> {
            fn resolve(self, _: &'b PassBuilder) -> Self {
                self
            }
        }
    };
}

handle!(
    /// A float.
    Float
);
handle!(
    /// An integer.
    Int
);
handle!(
    /// The result of a comparison.
    Mask
);

/// A value of any type.
#[derive(Clone, Copy, Debug)]
pub enum Scalar<'b> {
    /// A float.
    Float(Float<'b>),
    /// An integer.
    Int(Int<'b>),
    /// The result of a comparison.
    Mask(Mask<'b>),
}

impl Scalar<'_> {
    /// Its id. Equal ids are equal values.
    pub fn value(self) -> Value {
        match self {
            Self::Float(float) => float.value,
            Self::Int(int) => int.value,
            Self::Mask(mask) => mask.value,
        }
    }

    /// Its type.
    pub fn ty(self) -> Type {
        match self {
            Self::Float(_) => Type::F32,
            Self::Int(_) => Type::U32,
            Self::Mask(_) => Type::Mask,
        }
    }
}

impl<'b> Operand<'b, Float<'b>> for f32 {
    fn resolve(self, builder: &'b PassBuilder) -> Float<'b> {
        builder.float(self)
    }
}

impl<'b> Operand<'b, Int<'b>> for u32 {
    fn resolve(self, builder: &'b PassBuilder) -> Int<'b> {
        builder.int(self)
    }
}

macro_rules! operators {
    ($handle:ident: $($trait:ident $method:ident $alu:ident),+) => {$(
        impl<'b, R: Operand<'b, Self>> ops::$trait<R> for $handle<'b> {
            type Output = Self;
            fn $method(self, other: R) -> Self {
                Self::new(self.builder, self.binary(Alu::$alu, other))
            }
        }
    )+};
}

operators!(Float: Add add Add, Sub sub Sub, Mul mul Mul, Div div Div);
operators!(Int: Add add IAdd, Sub sub ISub, Mul mul IMul, BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor);
operators!(Mask: BitAnd bitand Both, BitOr bitor Either);

impl ops::Shl<u32> for Int<'_> {
    type Output = Self;
    fn shl(self, by: u32) -> Self {
        Self::new(self.builder, self.binary(Alu::Shl, by))
    }
}

impl ops::Shr<u32> for Int<'_> {
    type Output = Self;
    fn shr(self, by: u32) -> Self {
        Self::new(self.builder, self.binary(Alu::Shr, by))
    }
}

impl<'b> ops::Sub<Float<'b>> for f32 {
    type Output = Float<'b>;
    fn sub(self, other: Float<'b>) -> Float<'b> {
        other.builder.float(self) - other
    }
}

impl ops::Neg for Float<'_> {
    type Output = Self;
    fn neg(self) -> Self {
        Self::new(self.builder, self.unary(Alu::Neg))
    }
}

impl ops::Not for Mask<'_> {
    type Output = Self;
    fn not(self) -> Self {
        Self::new(self.builder, self.unary(Alu::Not))
    }
}

macro_rules! methods {
    ($handle:ident: unary { $($unary:ident $unary_alu:ident -> $unary_result:ident),+ }
                    binary { $($binary:ident $binary_alu:ident -> $binary_result:ident),+ }) => {
        impl<'b> $handle<'b> {
            $(
                #[doc = concat!("[`Alu::", stringify!($unary_alu), "`].")]
                pub fn $unary(self) -> $unary_result<'b> {
                    $unary_result::new(self.builder, self.unary(Alu::$unary_alu))
                }
            )+
            $(
                #[doc = concat!("[`Alu::", stringify!($binary_alu), "`].")]
                pub fn $binary(self, other: impl Operand<'b, Self>) -> $binary_result<'b> {
                    $binary_result::new(self.builder, self.binary(Alu::$binary_alu, other))
                }
            )+
        }
    };
}

methods!(Float:
    unary { sqrt Sqrt -> Float, floor Floor -> Float, abs Abs -> Float, to_int ToI32 -> Int, to_bits Bits -> Int }
    binary { min Min -> Float, max Max -> Float, lt Lt -> Mask, le Le -> Mask, equals Eq -> Mask }
);
methods!(Int:
    unary { to_float FromU32 -> Float, to_float_signed FromI32 -> Float, as_float_bits FromBits -> Float }
    binary { min UMin -> Int, lt ULt -> Mask, equals IEq -> Mask }
);

impl<'b> Float<'b> {
    /// Limited to `lo..=hi`. If they cross, `hi` wins.
    pub fn clamp(self, lo: impl Operand<'b, Self>, hi: impl Operand<'b, Self>) -> Self {
        self.max(lo).min(hi)
    }

    /// Its value, if that is known to be the same at every texel.
    pub fn constant(self) -> Option<f32> {
        let (least, greatest) = self.bounds();
        (least == greatest).then_some(least)
    }

    /// The least and greatest value that it is known to lie between.
    pub fn bounds(self) -> (f32, f32) {
        let floats = self.builder.range(self.value).floats();
        (floats.lo, floats.hi)
    }
}

impl<'b> Int<'b> {
    /// Its value, if that is known to be the same at every texel.
    pub fn constant(self) -> Option<u32> {
        self.builder.range(self.value).constant()
    }

    /// The least and greatest value that it is known to lie between, read as unsigned.
    pub fn bounds(self) -> (u32, u32) {
        let ints = self.builder.range(self.value).ints();
        (ints.lo, ints.hi)
    }

    /// The same, read as signed.
    pub fn signed_bounds(self) -> (i32, i32) {
        self.builder.range(self.value).ints().as_signed()
    }

    /// The entry at this index of a table that [`PassBuilder::table`] added.
    pub(crate) fn lookup(self, table: TableId) -> Value {
        self.builder.push(Op::Lookup(table), &[self.value])
    }
}

impl<'b> Mask<'b> {
    /// Whether it is set, if that is known to be the same at every texel.
    pub fn constant(self) -> Option<bool> {
        self.builder.range(self.value).constant().map(|bits| bits != 0)
    }

    /// `on` where the mask is set, else `off`.
    pub fn select(self, on: impl Operand<'b, Float<'b>>, off: impl Operand<'b, Float<'b>>) -> Float<'b> {
        let args = [self.value, on.resolve(self.builder).value, off.resolve(self.builder).value];
        Float::new(self.builder, self.builder.push(Op::Alu(Alu::Select), &args))
    }

    /// `on` where the mask is set, else `off`.
    pub fn select_int(self, on: impl Operand<'b, Int<'b>>, off: impl Operand<'b, Int<'b>>) -> Int<'b> {
        let args = [self.value, on.resolve(self.builder).value, off.resolve(self.builder).value];
        Int::new(self.builder, self.builder.push(Op::Alu(Alu::ISelect), &args))
    }
}

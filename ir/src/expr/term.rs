//! Handles to the values of a [`Builder`], with the usual operators.

use std::ops;

use super::{Builder, Prim, Shape};
use crate::{TableId, Value};

/// A float, vec2 or vec3 in an expression. Equal terms compute the same value.
#[derive(Clone, Copy, Debug)]
pub struct Term<'b> {
    pub(super) builder: &'b Builder,
    pub(super) value: Value,
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value && std::ptr::eq(self.builder, other.builder)
    }
}

impl Eq for Term<'_> {}

impl std::hash::Hash for Term<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.value.hash(state);
    }
}

/// A term, or a literal that stands for one.
pub trait IntoTerm<'b>: Copy {
    /// The term, in `builder`.
    fn into_term(self, builder: &'b Builder) -> Term<'b>;
}

impl<'b> IntoTerm<'b> for Term<'b> {
    fn into_term(self, _: &'b Builder) -> Self {
        self
    }
}

impl<'b> IntoTerm<'b> for f32 {
    fn into_term(self, builder: &'b Builder) -> Term<'b> {
        builder.literal(&[self])
    }
}

impl<'b> IntoTerm<'b> for glam::Vec2 {
    fn into_term(self, builder: &'b Builder) -> Term<'b> {
        builder.literal(&self.to_array())
    }
}

impl<'b> IntoTerm<'b> for glam::Vec3 {
    fn into_term(self, builder: &'b Builder) -> Term<'b> {
        builder.literal(&self.to_array())
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident),+) => {$(
        impl<'b, R: IntoTerm<'b>> ops::$trait<R> for Term<'b> {
            type Output = Self;
            fn $method(self, other: R) -> Self {
                self.builder.apply(Prim::$trait, [self, other.into_term(self.builder)])
            }
        }

        impl<'b> ops::$trait<Term<'b>> for f32 {
            type Output = Term<'b>;
            fn $method(self, other: Term<'b>) -> Term<'b> {
                ops::$trait::$method(self.into_term(other.builder), other)
            }
        }
    )+};
}

operators!(Add add, Sub sub, Mul mul, Div div);

macro_rules! methods {
    ($($method:ident($($arg:ident),*) $prim:ident),+ $(,)?) => {$(
        #[doc = concat!("[`Prim::", stringify!($prim), "`], with this term as the first operand.")]
        #[must_use]
        pub fn $method(self $(, $arg: impl IntoTerm<'b>)*) -> Self {
            self.builder.apply(Prim::$prim, [self $(, $arg.into_term(self.builder))*])
        }
    )+};
}

impl<'b> Term<'b> {
    methods! {
        min(other) Min, max(other) Max, abs() Abs, floor() Floor, fract() Fract, sqrt() Sqrt,
        pow(exponent) Pow, exp2() Exp2, log2() Log2, sin() Sin, cos() Cos, sin_turns() SinTurns,
        cos_turns() CosTurns, atan2(x) Atan2, srgb() Srgb, mix(other, t) Mix, clamp(lo, hi) Clamp,
        select(on, off) Select, dot(other) Dot, length() Length, normalize() Normalize,
    }

    /// [`Prim::Step`]: 1 where this term is at least `edge`, else 0.
    #[must_use]
    pub fn at_least(self, edge: impl IntoTerm<'b>) -> Self {
        self.builder.apply(Prim::Step, [edge.into_term(self.builder), self])
    }

    /// [`Prim::Smoothstep`] of this term between two edges.
    #[must_use]
    pub fn smoothstep(self, from: impl IntoTerm<'b>, to: impl IntoTerm<'b>) -> Self {
        self.builder.apply(Prim::Smoothstep, [from.into_term(self.builder), to.into_term(self.builder), self])
    }

    /// Limited to 0..=1.
    #[must_use]
    pub fn saturate(self) -> Self {
        self.clamp(0.0, 1.0)
    }

    /// [`Prim::Lane`].
    #[must_use]
    pub fn lane(self, lane: u8) -> Self {
        self.apply(Prim::Lane(lane))
    }

    /// [`Prim::Lookup`] at this index.
    #[must_use]
    pub fn lookup(self, table: TableId) -> Self {
        self.apply(Prim::Lookup(table))
    }

    /// Any op of one operand.
    #[must_use]
    pub fn apply(self, prim: Prim) -> Self {
        self.builder.apply(prim, [self])
    }

    /// This term emitted again with `uv` wherever [`Prim::Uv`] stood. Only what depends on the
    /// coordinate is copied.
    #[must_use]
    pub fn at(self, uv: impl IntoTerm<'b>) -> Self {
        self.builder.reemit(self.value, uv.into_term(self.builder))
    }

    /// Its type.
    pub fn shape(self) -> Shape {
        self.builder.shape(self.value)
    }

    /// Its value if it is a constant. Lanes that it lacks are 0.
    pub fn constant(self) -> Option<glam::Vec3> {
        self.builder.constant_lanes(self.value).map(glam::Vec3::from_array)
    }

    /// The builder that it belongs to.
    pub fn builder(self) -> &'b Builder {
        self.builder
    }
}

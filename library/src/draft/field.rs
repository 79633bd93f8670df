//! Operators and methods that make inline nodes.

use std::ops::{Add, Div, Mul, Sub};

use matbake_graph::Input;
use matbake_graph::nodes::{
    Buffer, Channel, Clamp, Colorize, Curve, Decompose, Invert, Levels, Math, MathOp, Mix, Node, OcclusionFromHeight,
    Warp,
};

use super::Wire;

/// A node that has no name yet.
#[must_use]
pub(crate) struct Expr(Node);

/// Lets any node take operators.
pub(crate) fn expr(node: impl Into<Node>) -> Expr {
    Expr(node.into())
}

impl From<Expr> for Node {
    fn from(expr: Expr) -> Self {
        expr.0
    }
}

impl From<Expr> for Input {
    fn from(expr: Expr) -> Self {
        expr.0.into()
    }
}

macro_rules! operators {
    ($($op:ident $method:ident),+) => {$(
        operators!(@for Expr, $op $method);
        operators!(@for Wire, $op $method);
    )+};
    (@for $ty:ty, $op:ident $method:ident) => {
        impl<T: Into<Input>> $op<T> for $ty {
            type Output = Expr;
            fn $method(self, other: T) -> Expr {
                expr(Math::new(MathOp::$op, self, other))
            }
        }

        impl $op<$ty> for f32 {
            type Output = Expr;
            fn $method(self, other: $ty) -> Expr {
                expr(Math::new(MathOp::$op, self, other))
            }
        }
    };
}

operators!(Add add, Sub sub, Mul mul, Div div);

macro_rules! maths {
    (unary: $($unary:ident $unary_op:ident),+; binary: $($binary:ident $binary_op:ident),+) => {
        $(fn $unary(self) -> Expr {
            expr(Math::unary(MathOp::$unary_op, self))
        })+
        $(fn $binary(self, other: impl Into<Input>) -> Expr {
            expr(Math::new(MathOp::$binary_op, self, other))
        })+
    };
}

/// Anything that can be wired to a port. Angles are in turns.
pub(crate) trait Field: Into<Input> {
    maths! {
        unary: abs Abs, floor Floor, fract Fract, sqrt Sqrt, sin Sin, cos Cos;
        binary: min Min, max Max, pow Pow, at_least Step, atan2 Atan2
    }

    /// Limited to 0..=1.
    fn saturate(self) -> Expr {
        expr(Clamp::new(self))
    }

    /// One minus it.
    fn invert(self) -> Expr {
        expr(Invert::new(self))
    }

    /// Itself where `share` is 0, and `other` where it is 1.
    fn mix(self, other: impl Into<Input>, share: impl Into<Input>) -> Expr {
        expr(Mix::new(self, other, share))
    }

    /// 0 at `from` and 1 at `to`, which may be the lesser, and flat outside them.
    fn ramp(self, from: f32, to: f32) -> Expr {
        self.remap([from, to], [0.0, 1.0])
    }

    /// [`ramp`](Self::ramp), eased at both ends.
    fn ease(self, from: f32, to: f32) -> Expr {
        self.ramp(from, to).smooth()
    }

    /// An S-curve over 0..=1, and flat outside it.
    fn smooth(self) -> Expr {
        expr(Math::new(MathOp::Smoothstep, self, 0.0))
    }

    /// One range mapped to another, and flat outside it.
    fn remap(self, from: [f32; 2], to: [f32; 2]) -> Expr {
        expr(Levels::new(self).in_range(from[0], from[1]).out_range(to[0], to[1]))
    }

    /// 0..=1 mapped to a range.
    fn span(self, low: f32, high: f32) -> Expr {
        self.remap([0.0, 1.0], [low, high])
    }

    /// The top `amount` of a field that lies in 0..=1. It is exactly 0 at an amount of 0.
    fn contour(self, amount: impl Into<Input>, softness: impl Into<Input>) -> Expr {
        (expr(Math::new(MathOp::Sub, self, amount.invert())) / softness).saturate()
    }

    fn curve(self, points: &[[f32; 2]]) -> Expr {
        expr(Curve::new(self).points(points.iter().copied()))
    }

    fn colorize(self, stops: &[(f32, [f32; 3])]) -> Expr {
        expr(Colorize::new(self).gradient(stops.iter().copied()))
    }

    /// Read `offset` times `amount` away. This emits its whole source again.
    fn warp(self, offset: impl Into<Input>, amount: f32) -> Expr {
        expr(Warp::new(self, offset).amount(amount))
    }

    /// The occlusion of a height whose `normal_strength` is `relief`.
    fn occlusion_at(self, relief: f32, radius: f32) -> Expr {
        // The buffer is the plane under the normal map, so the height is computed once for both.
        expr(OcclusionFromHeight::new(Math::new(MathOp::Mul, Buffer::new(self), relief)).radius(radius))
    }

    /// The first lane of a vec2.
    fn u(self) -> Expr {
        expr(Decompose::new(self, Channel::R))
    }

    fn v(self) -> Expr {
        expr(Decompose::new(self, Channel::G))
    }
}

impl<T: Into<Input>> Field for T {}

impl Wire {
    /// The length of the vector that it makes with `other`.
    pub fn hypot(self, other: Wire) -> Expr {
        (self * self + other * other).sqrt()
    }
}

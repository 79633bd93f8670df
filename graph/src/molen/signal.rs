//! The value of a node, and how each kind is read as another.

use matbake_ir::expr::{Builder, Term};

use super::real::Real;

/// Channels are separate numbers, so that one which varies along a single axis stays that way.
#[derive(Clone, Copy, Debug)]
pub(super) enum Signal<'b> {
    Scalar(Real<'b>),
    Point([Real<'b>; 2]),
    Color([Real<'b>; 4]),
}

impl<'b> Signal<'b> {
    /// A float, a vec2, or a colour without its alpha.
    pub fn term(self, builder: &'b Builder) -> Term<'b> {
        let [r, g, b, _] = self.color().map(|channel| channel.term(builder));
        match self {
            Self::Scalar(_) => r,
            Self::Point(_) => builder.vec2(r, g),
            Self::Color(_) => builder.vec3(r, g, b),
        }
    }

    pub fn scalar(self) -> Real<'b> {
        match self {
            Self::Scalar(x) | Self::Point([x, _]) => x,
            Self::Color([r, g, b, _]) => {
                let mean = (r + g + b) / 3.0;
                if r == g && g == b { mean.or_per_texel(r) } else { mean }
            }
        }
    }

    pub fn point(self) -> [Real<'b>; 2] {
        match self {
            Self::Scalar(x) => [x, x],
            Self::Point([p, q]) | Self::Color([p, q, _, _]) => [p, q],
        }
    }

    pub fn color(self) -> [Real<'b>; 4] {
        match self {
            Self::Scalar(x) => [x, x, x, Real::Exact(1.0)],
            Self::Point([p, q]) => [p, q, Real::Exact(0.0), Real::Exact(1.0)],
            Self::Color(channels) => channels,
        }
    }
}

//! The generators that most graphs begin with.

use matbake_graph::Input;
use matbake_graph::nodes::{Combine2, Noise, Uv};

use super::{Expr, Field, expr};

/// The coordinate across. As a value it jumps at the seam, so it must go into something periodic.
pub(crate) fn across() -> Expr {
    Uv::new().u().fract()
}

/// The coordinate down.
pub(crate) fn down() -> Expr {
    Uv::new().v().fract()
}

pub(crate) fn vec2(u: impl Into<Input>, v: impl Into<Input>) -> Expr {
    expr(Combine2::new(u, v))
}

/// Perlin noise, which mostly lies in 0.35..0.65. Octaves take the seeds after `seed`, so two
/// noises want seeds ten apart.
pub(crate) fn perlin(period: [u32; 2], octaves: u32, persistence: f32, seed: u32) -> Expr {
    fractal(Noise::perlin(), period, octaves, persistence, seed)
}

/// Value noise, which is cheaper and fills 0..1, but shows its grid when it is coarse.
pub(crate) fn value(period: [u32; 2], octaves: u32, persistence: f32, seed: u32) -> Expr {
    fractal(Noise::value(), period, octaves, persistence, seed)
}

fn fractal(noise: Noise, [u, v]: [u32; 2], octaves: u32, persistence: f32, seed: u32) -> Expr {
    expr(noise.periods(u, v).octaves(octaves).persistence(persistence).seed(seed))
}

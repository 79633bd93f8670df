//! What asphalt and road have in common: cracks, and rain.

use crate::draft::*;

/// The distance, in cells, to a net of cracks that wander by `stray`.
pub(super) fn crack_net(period: [u32; 2], stray: Wire, seed: u32) -> Expr {
    Voronoi::new().periods(period[0], period[1]).seed(seed).output(VoronoiOutput::Edge).warp(stray, 1.0)
}

/// An offset in UV that is jagged at every scale.
pub(super) fn stray(period: u32, octaves: u32, amount: f32, seed: u32) -> Expr {
    let axis = |seed| (value([period; 2], octaves, 0.52, seed) - 0.5) * amount;
    vec2(axis(seed), axis(seed + 10))
}

/// A dry surface, and water that stands in it up to `level`.
pub(super) fn rained_on(g: &Draft, [color, roughness, height]: [Wire; 3], wet: Wire, level: f32) -> PbrOutput {
    let rain = Subgraph::new("weathering:moisture")
        .param("level", ParamValue::Float(level))
        .input("base_color", color)
        .input("roughness", roughness)
        .input("height", Buffer::new(height))
        .input("wet", wet);
    let rain = g.layer("rain", rain);
    PbrOutput::new().base_color(rain.base_color()).roughness(rain.roughness()).metallic(0.0).height(rain.height())
}

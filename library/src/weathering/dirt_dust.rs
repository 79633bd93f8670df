//! Dust that settles in hollows, and in thin drifts on open ground.

use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("weathering:dirt_dust");
    let amount = g.unit("amount", 0.75);
    let softness = g.float("softness", 0.25, 0.01..=1.0);
    let color = g.color("color", [0.20, 0.185, 0.16]);
    let dust_roughness = g.unit("dust_roughness", 0.96);
    let relief = g.float("relief", 0.01, 0.0..=0.5);
    let Substrate { height, base_color, roughness } = g.substrate();
    let bias = g.input("bias", 1.0);

    // The relief scales the filter's result, so that it can be live.
    let below_surroundings = Curvature::cavity(height).kind(CurvatureKind::Blurred).radius(0.02).strength(1.0);
    let hollow = (expr(below_surroundings) * relief * 600.0).saturate();
    let drifts = g.node("drifts", value([8, 8], 5, 0.75, 7100).ramp(0.3, 0.68));
    let grit = g.node("grit", value([128, 128], 2, 0.9, 7110));
    let settled = hollow * drifts.span(0.35, 0.7) + drifts * 0.3 + grit * 0.14;
    let mask = g.node("mask", settled.saturate().contour(amount, softness) * bias.saturate());

    g.finish(
        PbrOutput::new()
            .base_color(base_color.mix((color * grit.span(0.8, 1.2)).saturate(), mask * 0.85))
            .roughness(roughness.mix(dust_roughness, mask))
            .extra("cavity_mask", mask),
    )
}

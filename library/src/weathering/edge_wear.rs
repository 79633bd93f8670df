//! Chips on convex edges, and a few stray ones, that expose the layer below.

use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("weathering:edge_wear");
    let amount = g.unit("amount", 0.45);
    let softness = g.float("softness", 0.12, 0.01..=1.0);
    let depth = g.unit("depth", 0.1);
    let relief = g.float("relief", 0.01, 0.0..=0.5);
    let Substrate { height, base_color, roughness } = g.substrate();
    let metallic = g.input("metallic", 0.0);
    let bias = g.input("bias", 1.0);
    let substrate_color = g.color_input("substrate_color", [0.56, 0.57, 0.58]);
    let substrate_roughness = g.input("substrate_roughness", 0.35);
    let substrate_metallic = g.input("substrate_metallic", 1.0);

    // The relief scales the filter's result, so that it can be live.
    let above_surroundings = Curvature::peaks(height).kind(CurvatureKind::Blurred).radius(0.01).strength(1.0);
    let convex = (expr(above_surroundings) * relief * 1600.0).saturate();
    let knocked = g.node("knocked", value([8, 8], 2, 0.7, 7200).ramp(0.27, 0.73));
    let chips = value([64, 64], 4, 0.65, 7210).ramp(0.32, 0.76);
    let exposure = convex * knocked.span(0.15, 0.7) + chips * knocked.span(0.4, 0.68);
    let mask = g.node("mask", (exposure * bias).saturate().contour(amount, softness));

    g.finish(
        PbrOutput::new()
            .base_color(base_color.mix(substrate_color, mask))
            .roughness(roughness.mix(substrate_roughness, mask))
            .metallic(metallic.mix(substrate_metallic, mask))
            .height((height - depth * mask).max(0.0))
            .normal_strength(0.01)
            .extra("mask", mask),
    )
}

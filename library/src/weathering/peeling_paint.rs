//! Paint that has flaked off, and curls up around the bare patches.

use crate::draft::*;

const WIDEST_CURL: f32 = 0.08;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("weathering:peeling_paint");
    let lip = g.unit("lip", 0.08);
    let curl_width = g.float("curl_width", 0.012, 0.0..=WIDEST_CURL);
    let height = g.input("height", 0.5);
    let paint_color = g.color_input("paint_color", [0.030, 0.072, 0.115]);
    let paint_roughness = g.input("paint_roughness", 0.5);
    let substrate_color = g.color_input("substrate_color", [0.56, 0.57, 0.58]);
    let substrate_roughness = g.input("substrate_roughness", 0.35);
    let peel_mask = g.input("peel_mask", 1.0);

    // The ramp just below the threshold smooths the edge of a flake.
    let bare = g.node("bare", peel_mask.ramp(0.485, 0.5));
    let from_edge = expr(Distance::new(peel_mask).range(WIDEST_CURL)) * WIDEST_CURL;
    // Some stretches of an edge have let go, and others still hold.
    let loose = g.node("loose", value([32, 32], 2, 0.6, 7400).remap([0.33, 0.67], [0.2, 1.0]));
    let near = g.node("near", (from_edge / (curl_width * loose).max(1e-5)).invert().saturate());
    let curl = g.node("curl", near * near * loose * bare.invert());

    let under_lip = expr(Blur::new(bare).radius(0.006)).invert() * bare * loose;
    let shadow = (under_lip * lip.remap([0.0, 0.1], [0.6, 2.0])).min(0.7);
    let chalked = paint_color.mix(paint_color.sqrt(), curl * 0.15);

    g.finish(
        PbrOutput::new()
            .base_color(chalked.mix(substrate_color, bare))
            .roughness(paint_roughness.mix(0.9, curl * 0.5).mix(substrate_roughness, bare))
            .occlusion(shadow.invert())
            .height((height + lip * (curl - bare * 0.15)).saturate())
            .normal_strength(0.01)
            .extra("bare", bare),
    )
}

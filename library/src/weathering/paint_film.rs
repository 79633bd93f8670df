//! A coat of paint, missing where `loss_mask` says.

use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("weathering:paint_film");
    let thickness = g.float("thickness", 0.005, 0.0..=0.1);
    let paint_roughness = g.unit("paint_roughness", 0.3);
    let base_color = g.color_input("base_color", [0.52, 0.54, 0.55]);
    let roughness = g.input("roughness", 0.3);
    let metallic = g.input("metallic", 1.0);
    let height = g.input("height", 0.5);
    let paint_color = g.color_input("paint_color", [0.5, 0.025, 0.018]);
    let loss = g.node("loss", g.input("loss_mask", 0.0).saturate());
    let remaining = g.node("remaining", loss.invert());

    g.finish(
        PbrOutput::new()
            .base_color(base_color.mix(paint_color, remaining))
            .roughness(roughness.mix(paint_roughness, remaining))
            .metallic(metallic * loss)
            .height((height + thickness * remaining).min(1.0))
            .normal_strength(0.01)
            .extra("remaining", remaining),
    )
}

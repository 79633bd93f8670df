//! Painted roughcast, or an indoor skim.

use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:plaster");
    let smoothness = g.unit("smoothness", 0.0);
    // A subgraph's parameters are constants, so this blends its two extremes. They share their noises.
    let rough = render(&g, "rough", 0.0, [0.62, 0.6, 0.545]);
    let skim = render(&g, "skim", 1.0, [0.66, 0.645, 0.6]);
    let height = g.node("height", rough.height().mix(skim.height(), smoothness));

    g.finish_at(
        [2.0; 2],
        20.0,
        PbrOutput::new()
            .base_color(rough.base_color().mix(skim.base_color(), smoothness))
            .roughness(rough.roughness().mix(skim.roughness(), smoothness))
            .occlusion(height.occlusion_at(0.01, 0.008))
            .height(height),
    )
}

pub(super) fn render(g: &Draft, name: &'static str, smoothness: f32, color: [f32; 3]) -> Layer {
    let render = Subgraph::new("substances:lime-render")
        .param("smoothness", ParamValue::Float(smoothness))
        .param("color", ParamValue::Color(color));
    g.layer(name, render)
}

//! Bare rolled sheet, not quite flat, and smudged by handling.

use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:steel");
    let sheet =
        g.layer("sheet", Subgraph::new("substances:steel").param("color", ParamValue::Color([0.5, 0.51, 0.525])));

    let film = g.node("film", value([8, 8], 4, 0.65, 7900));
    let smudges = g.node("smudges", film.ease(0.48, 0.74));
    let drops = g.spots("drops", [32, 32], 7910).cones(film.remap([0.4, 0.65], [0.0, 0.4]), 0.1);
    let dull = g.node("dull", smudges.max(drops.ramp(0.0, 0.3) * 0.7));
    let height = g.node("height", sheet.height() + (perlin([4, 2], 1, 0.5, 7920) - 0.5) * 0.2);

    g.finish_at(
        [2.0; 2],
        20.0,
        PbrOutput::new()
            .base_color(sheet.base_color() * 1.0.mix([0.88, 0.865, 0.84], dull))
            .roughness(sheet.roughness() + dull * 0.12)
            .metallic(1.0)
            .occlusion(height.remap([0.4, 0.5], [0.97, 1.0]))
            .height(height),
    )
}

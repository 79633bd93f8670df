//! Honed limestone panels, hung with hairline joints.

use super::slabs::Lattice;
use crate::draft::*;

const PANELS: Lattice =
    Lattice { tile_mm: 2000.0, columns: 5, rows: 6, offset: 0.5, joint: 1.2, bevel: 2.8, irregularity: 0.08 };

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:stone-cladding");
    let panels = PANELS.lay(&g).varied(&g, g.unit("variation", 0.0));
    let id = panels.id;
    let limestone = Subgraph::new("substances:cut-limestone")
        .param("color", ParamValue::Color([0.58, 0.435, 0.315]))
        .param("pitting", ParamValue::Float(0.75));
    let stone = g.layer("stone", limestone.input("unit_id", id));

    let grain = g.node("grain", sand_grains(700));
    let quarry = id.roll(8).colorize(&[(0.0, [0.97, 0.9, 0.86]), (0.5, [1.0; 3]), (1.0, [1.02, 1.08, 1.16])]);
    // Damp from the joints darkens a rim.
    let rim = g.node("rim", (panels.inset / id.roll(9).span(10.0, 45.0)).ease(1.0, 0.0));
    let face = stone.base_color() * quarry * (1.0 + grain * 0.45 - rim * 0.07);
    let height = g.node("height", 0.5.mix(stone.height() + 0.1 + panels.lean(0.015, 0.12), panels.mask()));
    let honed = stone.roughness() - stone.extra("pores").invert() * id.roll(10).span(0.2, 0.3) + rim * 0.05;

    let output = PbrOutput::new()
        .base_color([0.13, 0.1, 0.078].mix(face, panels.mask()).saturate())
        .roughness(0.9.mix(honed, panels.mask()))
        .occlusion(height.occlusion_at(0.01, 0.006))
        .height(height);
    g.finish_at([2.0; 2], 20.0, panels.export(output).extra("margin", 0.0))
}

//! Painted, riveted panels in three sizes, with hatches, louvres and worn edges.

mod fittings;
mod panels;

use crate::draft::*;

const RELIEF: f32 = 0.006;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:hull-plating");
    let color = g.color("color", [0.56, 0.57, 0.56]);
    let wear = g.unit("wear", 0.35);
    let panels = panels::panels(&g.scoped("panel"));
    let (id, inset, [x, y]) = (panels.id, panels.inset, panels.place);
    let rivets = fittings::rivets(&g, &panels);
    let (hatch, louvres) = (fittings::hatch(&g, &panels), fittings::louvres(&g, &panels));

    // Each panel sits a little askew, and bellies between its rivets.
    let face =
        id.stray(0, 0.05) + x * id.stray(1, 0.08) + y * id.stray(2, 0.12) + inset.ease(0.03, 0.25) * id.stray(3, 0.08);
    let fitted = face + 0.56 + rivets * 0.25 + hatch.relief + louvres.relief;
    let height = g.node("height", 0.15.mix(fitted, inset.ease(0.001, 0.01)).saturate());
    let gaps = g.node("gaps", inset.ease(0.006, 0.002).max(hatch.gaps).max(louvres.gaps));

    let replaced = id.roll(4).at_least(0.8);
    let paint = color * id.span(0.8, 1.08) * 1.0.mix([0.68, 0.72, 0.76], replaced);
    let stripe = ((x + y) / 0.05).sin().ease(-0.3, 0.3);
    let warning = g.node("warning", (y + 0.1).abs().ease(0.024, 0.02) * x.abs().ease(0.092, 0.088) * panels.has_hatch);
    let marked = paint.mix([0.03; 3].mix([0.7, 0.42, 0.02], stripe), warning);

    let chips = g.layer(
        "chips",
        Subgraph::new("weathering:edge_wear")
            .param("relief", ParamValue::Float(RELIEF))
            .param("depth", ParamValue::Float(0.02))
            .input("height", height)
            .input("base_color", g.node("paint", marked.saturate()))
            .input("roughness", g.node("gloss", id.roll(5).span(0.36, 0.5)))
            .input("substrate_color", [0.52, 0.51, 0.5])
            .input("substrate_roughness", 0.4)
            .input("bias", g.node("knocks", wear.sqrt() * inset.remap([0.01, 0.08], [1.95, 1.6]))),
    );

    // Grime creeps out of the seams, and runs down from the one above.
    let runs = value([64, 4], 3, 0.75, 8420).ramp(0.45, 0.8) * y.remap([-0.25, 0.2], [1.0, 0.15]);
    let film = g.node("film", value([8, 8], 5, 0.75, 8430).ramp(0.3, 0.74));
    let grime = g.node("grime", ((runs + inset.ease(0.07, 0.0) * film + film * 0.25) * wear.sqrt()).min(0.85));
    // The dark primer shows at the rim of each chip.
    let primer = chips.extra("mask") * chips.extra("mask").invert() * 4.0;
    let soiled = chips.base_color().mix([0.09, 0.06, 0.045], primer * 0.8) * 1.0.mix([0.3, 0.26, 0.21], grime);

    g.finish_at(
        [2.0; 2],
        12.0,
        chips
            .surface()
            .base_color(soiled.mix([0.022; 3], gaps))
            .roughness(chips.roughness().mix(0.85, grime.max(gaps)))
            .metallic(chips.metallic() * gaps.invert())
            .occlusion(height.occlusion_at(RELIEF, 0.015)),
    )
}

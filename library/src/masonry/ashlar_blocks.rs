//! Chamfered blocks, each with a chiselled margin round a picked face. Lengths are in millimetres.

use super::slabs::Bond;
use crate::draft::*;

const BLOCKS: Bond = Bond { tile_mm: 2400.0, columns: 4, rows: 8, offset: 0.5, joint: 8.0, bevel: 4.0, irregularity: 0.35 };
const RELIEF: f32 = 20.0;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:ashlar-blocks");
    let blocks = BLOCKS.lay(&g).varied(&g, g.unit("variation", 0.0));
    let color = g.color("color", [0.235, 0.238, 0.23]);
    let id = blocks.id;
    let limestone = Subgraph::new("substances:cut-limestone")
        .param("color", ParamValue::Color([0.5; 3]))
        .param("mineral_amount", ParamValue::Float(0.45));
    let stone = g.layer("stone", limestone.input("unit_id", id));

    let lumps = g.node("lumps", perlin([16, 16], 3, 0.6, 720) - 0.5);
    let picks = g.node("picks", perlin([128, 128], 3, 0.75, 730) - 0.5);
    let inset = g.node("inset", blocks.inset + picks * 6.0);
    let field = g.node("field", (inset + lumps * 18.0).ease(42.0, 50.0));
    let margin = g.node("margin", field.invert() * inset.ramp(15.0, 19.0));
    // The chisel's strokes run square to the nearest edge.
    let along = blocks.x.mix(blocks.y, (blocks.x.abs() - 150.0).at_least(blocks.y.abs()));
    let strokes = g.node("strokes", (along / 14.0 + lumps * 3.0 + picks).sin() * margin);
    let dressing = g.node("dressing", picks * id.roll(9).span(4.0, 8.0) * field.span(0.25, 1.0));

    let chips = g.node("chips", ((lumps + picks * 0.3 - 0.07) * 190.0 + 14.0 - blocks.inset).ramp(0.0, 16.0));
    let chamfer = inset.remap([4.0, 18.0], [9.0, 0.0]).max(chips * (picks * 8.0 + 5.5));
    let face = (stone.height() + 0.2) * RELIEF + blocks.lean(1.0, 3.0) + field * (lumps * 7.0 + 1.2) + dressing + strokes * 0.2;
    let height = g.node("height", ((picks * 4.0 + 2.0).mix(face - chamfer, blocks.mask) / RELIEF).saturate());

    // Rain leaves each bed joint in the same places, and carries its dirt down the block below.
    let runs = g.node("runs", perlin([32, 2], 4, 0.8, 740) + lumps * 0.2 + picks * 0.12);
    let rain = g.node("rain", (runs - blocks.y * 0.0005 + id.stray(11, 0.05)).ease(0.5, 0.7));
    let dirt = (inset + lumps * 40.0).ease(24.0, 2.0) * 0.42;
    let quarry = id.roll(8).colorize(&[(0.0, [0.74, 0.76, 0.8]), (0.5, [1.0; 3]), (1.0, [1.24, 1.19, 1.08])]);
    let worked = 1.0 + dressing * 0.2 + strokes * 0.035 + margin * 0.1 + chips * 0.22 + lumps * 0.4;
    let weathered = quarry * worked * dirt.invert() * [1.0; 3].mix([0.5, 0.5, 0.46], rain);
    let lichen = g.spots("lichen", [32, 32], 750).cones(runs.remap([0.48, 0.6], [0.0, 0.3]), picks.abs() * 4.0);
    let skin = (stone.base_color() * weathered * 2.0 * color).mix([0.42, 0.44, 0.37], lichen.ramp(0.0, 0.2) * 0.6);
    let mortar = [0.075, 0.07, 0.058].mix([0.03, 0.035, 0.022], runs.ramp(0.4, 0.6)) * (picks * 2.0 + 1.0);

    let output = PbrOutput::new()
        .base_color(mortar.mix(skin, blocks.mask).saturate())
        .roughness(0.96.mix(stone.roughness().span(0.3, 1.0) + field * 0.06 - rain * 0.06, blocks.mask).min(1.0))
        .occlusion(height.occlusion_at(0.02 / 2.4, 0.012))
        .height(height);
    g.finish_at([2.4; 2], RELIEF, blocks.export(output).extra("margin", margin))
}

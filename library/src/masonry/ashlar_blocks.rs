//! Chamfered blocks, each with a chiselled margin round a picked face. Lengths are in millimetres.

use super::slabs::Lattice;
use crate::draft::*;

const BLOCKS: Lattice =
    Lattice { tile_mm: 2400.0, columns: 4, rows: 8, offset: 0.5, joint: 8.0, bevel: 4.0, irregularity: 0.35 };
const RELIEF: f32 = 20.0;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:ashlar-blocks");
    let blocks = BLOCKS.lay(&g).varied(&g, g.unit("variation", 0.0));
    let color = g.color("color", [0.235, 0.238, 0.23]);
    let id = blocks.id;
    let limestone = Subgraph::new("substances:cut-limestone")
        .param("color", ParamValue::Color([0.5; 3]))
        .param("pitting", ParamValue::Float(0.7))
        .param("mineral_amount", ParamValue::Float(0.45));
    let stone = g.layer("stone", limestone.input("unit_id", id));

    let lumps = g.node("lumps", mottling([16, 16], 2, 0.35, 720));
    let picks = g.node("picks", perlin([128, 128], 2, 0.8, 730).remap([0.0, 1.0], [-0.4, 0.4]));
    let sand = g.node("sand", sand_grains(735));
    let inset = g.node("inset", blocks.inset + picks * 3.0);
    let field = g.node("field", (inset + lumps * 18.0).ease(42.0, 50.0));
    let margin = g.node("margin", field.invert() * inset.ramp(15.0, 19.0));
    // The chisel's strokes run square to the nearest edge.
    let along = blocks.x.mix(blocks.y, (blocks.x.abs() - 150.0).at_least(blocks.y.abs()));
    let strokes = g.node("strokes", (along / 14.0 + lumps * 3.0 + picks).sin() * margin);
    let dressing = g.node("dressing", picks * field.span(0.25, 1.0) * id.roll(9).span(4.5, 8.0));

    let chips = g.node("chips", ((lumps + picks * 0.1 - 0.015) * 170.0 + 14.0 - blocks.inset).ramp(0.0, 16.0));
    let chamfer = inset.remap([4.0, 18.0], [9.0, 0.0]).max(chips * (picks * 4.0 + 5.5));
    // What `variation` leaves alone is summed first, so that a live shader reads it from one texture.
    let carved = field * (lumps * 10.0 + 1.8) + strokes * 0.2 + sand * 0.9 - chamfer;
    let face = (stone.height() + 0.14) * RELIEF + blocks.lean(1.0, 3.0) + dressing + carved;
    let height = g.node("height", ((picks * 4.0 + 2.0).mix(face, blocks.mask()) / RELIEF).saturate());

    // Rain leaves each bed joint in the same places, and carries its dirt down the block below.
    let runs = g.node("runs", mottling([16, 2], 3, 0.6, 740) + lumps * 0.35 + picks * 0.25 + 0.5);
    let rain = g.node("rain", (runs - blocks.y * 0.0005 + id.stray(11, 0.05)).ease(0.47, 0.8));
    let dirt = (inset + lumps * 40.0).ease(16.0, 0.0) * 0.4;
    let quarry = id.roll(8).colorize(&[(0.0, [0.76, 0.765, 0.77]), (0.5, [1.0; 3]), (1.0, [1.24, 1.2, 1.12])]);
    let worked = (1.0 + sand + strokes * 0.035 + margin * 0.1 + chips * 0.22 + lumps * 0.55) * dirt.invert();
    let weathered = quarry * (worked + dressing * 0.14) * [1.0; 3].mix([0.52, 0.51, 0.47], rain);
    let lichen = g.spots("lichen", [32, 32], 750).cones(runs.remap([0.48, 0.6], [0.0, 0.3]), picks.abs() * 4.0);
    let skin = (stone.base_color() * weathered * 2.0 * color).mix([0.42, 0.44, 0.37], lichen.ramp(0.0, 0.2) * 0.6);
    let mortar = runs.remap([0.4, 0.6], [1.0, 0.45]) * (picks * 1.5 + sand * 3.0 + 1.0) * [0.075, 0.071, 0.056];

    let output = PbrOutput::new()
        .base_color(mortar.mix(skin, blocks.mask()).saturate())
        .roughness(0.96.mix(stone.roughness().span(0.3, 1.0) + field * 0.06 - rain * 0.06, blocks.mask()).min(1.0))
        .occlusion(height.occlusion_at(0.02 / 2.4, 0.012))
        .height(height);
    g.finish_at([2.4; 2], RELIEF, blocks.export(output).extra("margin", margin))
}

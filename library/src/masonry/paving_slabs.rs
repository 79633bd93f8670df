//! Riven buff flagstones that have settled on their bed.

use super::slabs::Lattice;
use crate::draft::*;

const FLAGS: Lattice =
    Lattice { tile_mm: 2000.0, columns: 4, rows: 4, offset: 0.0, joint: 10.0, bevel: 5.0, irregularity: 0.7 };

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:paving-slabs");
    let growth = g.unit("moss", 0.5);
    let tint = g.color("tint", [1.0; 3]);
    let wet = g.unit("wet", 0.0);

    let flags = FLAGS.lay(&g);
    let id = flags.id;
    let limestone = Subgraph::new("substances:cut-limestone")
        .param("color", ParamValue::Color([0.4, 0.335, 0.235]))
        .param("pitting", ParamValue::Float(0.4))
        .param("mineral_amount", ParamValue::Float(0.5));
    let stone = g.layer("stone", limestone.input("unit_id", id));

    // The stone was split along its beds, and keeps the edges of a few of them as low steps.
    let ragged = g.node("ragged", mottling([16, 16], 3, 0.7, 800));
    // Waves of two noises cross in grains that are finer than the 256 cells of either.
    let wave = |seed| (perlin([256, 256], 1, 0.5, seed) * 3.5).sin();
    let grit = g.node("grit", wave(820) * wave(821) * 0.5 + 0.5);
    let cleft = g.node("cleft", id.own(perlin([4, 4], 2, 0.45, 810)) - 0.5);
    let bed = g.node("bed", (cleft + ragged * 0.2) * 7.0 + flags.x * id.stray(8, 0.005) + flags.y * id.stray(9, 0.005));
    let riser = g.node("riser", bed.fract().ease(0.0, 0.12));
    let terrace = g.node("terrace", bed.floor() + riser);

    // The odd flag has cracked across.
    let line = flags.x * id.roll(11).cos() + flags.y * id.roll(11).sin() + cleft * 170.0 + ragged * 40.0;
    let crack =
        g.node("crack", ((line + id.stray(12, 150.0)).abs() + grit * 1.2).ease(3.8, 0.8) * 0.06.at_least(id.roll(18)));
    let chips = g.node("chips", (flags.inset - ragged * 50.0 - cleft * 25.0).ease(9.0, 2.0));
    let arris = flags.inset.ease(18.0, 3.0) * 0.07;
    let face =
        stone.height() + 0.14 + flags.lean(0.04, 0.24) + (terrace - bed * 0.75) * 0.075 + ragged * 0.06 + grit * 0.008;
    let worn = face - arris - chips * 0.08 - crack * 0.16;
    let height = g.node("height", (ragged * 0.4 + grit * 0.08 + 0.28).mix(worn, flags.mask()));

    // Feet keep the middles clean.
    let damp = g.node("damp", perlin([4, 4], 2, 0.7, 830) + ragged * 0.7 + grit * 0.07 - 0.035);
    let grime = g.node("grime", (damp + flags.inset.ease(70.0, 0.0) * 0.16).ease(0.48, 0.85));
    let quarry = id.roll(13).colorize(&[(0.0, [0.82, 0.83, 0.87]), (0.5, [1.0; 3]), (1.0, [1.14, 1.06, 0.93])]);
    let layers = 1.0 + (terrace * 0.37).sin() * 0.07 - riser * riser.invert() * 0.45 + (grit - 0.5) * 0.26;
    let spots = g.spots("stain", [32, 32], 840);
    let stains = spots.cones(0.09, ragged.abs() * 3.0).ramp(0.0, 0.15) * spots.id.roll(3).span(-0.45, 0.3);
    let flag = stone.base_color() * quarry * (layers + stains) * [1.0; 3].mix([0.52, 0.54, 0.5], grime);
    let solid = g.node("solid", flags.mask() * crack.span(1.0, 0.15));
    let soil = [0.05, 0.037, 0.022].mix([0.17, 0.13, 0.08], grit * grit);

    let near_joint = g.node("near_joint", (flags.inset + ragged * 25.0).ease(34.0, 2.0).max(crack * 0.8));
    let moss = Subgraph::new("weathering:moss")
        .param("amount", ParamValue::Float(1.0))
        .param("depth", ParamValue::Float(0.2))
        .param("light_color", ParamValue::Color([0.15, 0.175, 0.03]))
        // The occlusion has this plane already, and reading it saves computing the flags again.
        .input("height", g.node("laid", Buffer::new(height)))
        .input("base_color", g.node("bare", soil.mix(flag * tint, solid).saturate()))
        .input("roughness", g.node("dry", 0.95.mix(stone.roughness() + grime * 0.1, solid).min(1.0)))
        .input("shelter", near_joint)
        .input("bias", g.node("foothold", near_joint.ramp(0.0, 0.3)))
        .input("coverage", g.node("growth", growth.curve(&[[0.0, 0.0], [0.5, 0.25], [1.0, 0.7]])));
    let moss = g.layer("moss", moss);
    let rain = Subgraph::new("weathering:moisture")
        .param("level", ParamValue::Float(0.6))
        .param("softness", ParamValue::Float(0.025))
        .input("height", moss.height())
        .input("base_color", moss.base_color())
        .input("roughness", moss.roughness())
        .input("wet", wet);
    let rain = g.layer("rain", rain);

    let output = PbrOutput::new()
        .base_color(rain.base_color())
        .roughness(rain.roughness())
        .occlusion(height.occlusion_at(0.01, 0.01))
        .height(rain.height());
    g.finish_at([2.0; 2], 20.0, flags.export(output))
}

//! One storey of board-marked concrete, under the edge of the slab above.

use super::formwork::{Ties, grey_cement};
use super::slabs::Lattice;
use crate::draft::*;

const BOARDS: Lattice =
    Lattice { tile_mm: 3800.0, columns: 2, rows: 24, offset: 0.375, joint: 1.0, bevel: 7.0, irregularity: 0.15 };
/// Where the slab ends, in UV.
const SLAB: f32 = 2.0 / 24.0;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:stained-concrete");
    let color = g.color("color", [0.024, 0.024, 0.026]);
    let soot = g.unit("streaks", 1.0);
    let grime = g.unit("grime", 0.6);

    let v = g.node("v", down());
    let wall = g.node("wall", v.at_least(SLAB));
    let boards = BOARDS.lay(&g);
    let cement = grey_cement(&g, wall.span(0.3, 0.5), 0.22);
    let ragged = g.node("ragged", mottling([32, 32], 3, 1.0, 650));
    let holes = Ties::new(&g, 4, BOARDS.tile_mm, ragged);

    let grain = g.node("grain", (boards.id.own(value([16, 256], 1, 0.5, 660)) - 0.5) * wall * boards.id.roll(4));
    let fins = g.node("fins", (boards.inset - ragged * 22.0).ramp(7.0, 1.0).max(boards.mask().invert() * 0.6) * wall);
    let from_groove = (v - SLAB).abs().min(v).min(v.invert()) + ragged * 0.004;
    let groove = g.node("groove", from_groove.ease(0.0055, 0.0015));
    let marked = boards.lean(0.07, 0.04) * wall + grain * 0.07 - fins * 0.08 - wall * 0.15;
    let height = g.node("height", (cement.height() + 0.27 + marked - groove * 0.35 - holes.depth * 0.45).max(0.0));

    // Rain keeps some strips clean, and draws lime out of the joint and the holes.
    let strips = g.node("strips", mottling([16, 1], 3, 0.7, 670) + 0.5 + ragged * 0.25);
    let leached = g.node("leached", (strips - (v - SLAB) * 0.32).ramp(0.5, 0.68) * wall);
    let lime = g.node("lime", leached.max(holes.drip * holes.id * 0.7) * ragged.remap([-0.15, 0.15], [0.5, 1.0]));
    let recesses = groove.max(holes.mask).max(fins * 0.6).max(holes.halo * 0.3).span(1.0, 0.35);
    let cast = g.node(
        "cast",
        (1.0 + boards.id.stray(3, 0.16) * wall + grain * 0.35 + ragged * 0.6 + wall.span(0.5, 0.0)) * recesses,
    );
    let washed = strips.remap([0.35, 0.65], [1.2, 1.55]);
    let concrete = (cement.base_color() * (cast * washed * 2.0) * color).mix([0.2, 0.195, 0.18], lime * 0.42);

    // Splashes carry dust up from the pavement.
    let reach = g.node("reach", v + ragged * 0.13 + (strips - 0.5) * 0.25);
    let splashes = g.spots("splash", [128, 128], 680).cones(reach.remap([0.72, 1.0], [0.0, 0.7]), 0.0).ramp(0.0, 0.3);
    let dirt = g.node("dirt", reach.ease(0.8, 1.04).max(splashes * 0.6) * groove.invert() * grime);
    let dirty = concrete.mix(cement.base_color() * cast * [0.19, 0.16, 0.122], dirt * 0.9);

    let runs = Subgraph::new("weathering:streaks")
        .param("amount", ParamValue::Float(0.8))
        .param("color", ParamValue::Color([0.007, 0.0066, 0.006]))
        .input("base_color", g.node("dirty", dirty.saturate()))
        .input("roughness", g.node("dry", (cement.roughness() + grain * 0.15).mix(0.95, dirt.max(lime))))
        .input("source", g.node("ledge", v.remap([0.0, SLAB], [0.85, 1.0]) * wall.invert()))
        .input("bias", soot);
    let runs = g.layer("soot", runs);

    g.finish_at(
        [3.8; 2],
        20.0,
        PbrOutput::new()
            .base_color(runs.base_color())
            .roughness(runs.roughness())
            .occlusion(height.occlusion_at(0.02 / 3.8, 0.008))
            .height(height)
            .extra("streaks", runs.extra("mask")),
    )
}

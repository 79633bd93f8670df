//! The skin that concrete takes from its mould.

use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("substances:cast-cement");
    let color = g.color("color", [0.22, 0.217, 0.202]);
    let casting = g.unit("casting", 1.0);
    let share = g.unit("pores", 0.2);
    let pore_depth = g.float("pore_depth", 0.07, 0.0..=0.15);
    let id = g.input("unit_id", 0.5);

    let cloud = g.node("cloud", id.own(perlin([4, 4], 2, 0.7, 300)) - 0.5);
    let mottle = g.node("mottle", mottling([16, 16], 3, 0.8, 310));
    let sand = g.node("sand", sand_grains(320) * 3.0);
    // The paste cures darker where the mould held water against it, in patches with a ragged shore.
    let damp = g.node("damp", cloud + mottle * 0.8 + sand * 0.05);
    let marbling = g.node("marbling", damp.ease(0.06, 0.11) * -0.09 + damp.ease(-0.14, -0.19) * 0.1);

    // Bleed water runs up the mould, and each lift of the pour leaves a sagging line.
    let runs = g.node("runs", (mottling([32, 2], 3, 0.7, 330) + mottle * 0.3) * cloud.remap([-0.15, 0.2], [0.3, 1.0]));
    let lift = g.node("lift", (down() * 3.0 + cloud * 0.45 + mottle * 0.12 + id.roll(1)).fract());
    let lifts = (lift.ease(0.5, 0.98) - lift.ease(0.98, 1.0)) * id.roll(2);
    let marks = g.node("marks", runs * 0.7 - lifts * 0.2);

    // Air gathers under the top of a lift.
    let air = g.node("air", damp.remap([-0.1, 0.2], [0.25, 1.0]) * lift.span(1.0, 0.45));
    let ragged = g.node("ragged", (sand + mottle + 0.5).max(0.0) * 0.42);
    let holes = g.spots("hole", [64, 64], 340).cones(air * share * 0.7, ragged);
    let pinholes = g.spots("pinhole", [128, 128], 341).cones(air * share * 1.3, ragged + 0.1);
    let pores = g.node("pores", holes.ramp(0.0, 0.3).max(pinholes.ramp(0.0, 0.4)));

    let grains = g.spots("grain", [256, 256], 342);
    let specks = grains.cones(0.6, 0.0).ramp(0.0, 0.3) * grains.id.stray(3, 0.3);
    let tone = 1.0 + id.stray(3, 0.17) - cloud * 0.42 - mottle * 0.36 + marbling + sand * 0.24 + specks;
    let warmth = [0.99, 1.0, 1.012].mix([1.012, 1.0, 0.98], damp.ramp(-0.2, 0.2));
    let skin = 0.5 + cloud * 0.04 + mottle * 0.035 + sand * 0.01;
    let height = g.node("height", skin + marks * casting * 0.04 - pores * pore_depth);

    g.finish_at(
        [2.0; 2],
        20.0,
        PbrOutput::new()
            .base_color((color * (warmth * tone) * (marks * casting + 1.0) * pores.span(1.0, 0.45)).saturate())
            .roughness((0.74 + marbling * 0.7 - damp * 0.2 + sand * 0.12).mix(0.95, pores))
            .occlusion(height.occlusion_at(0.01, 0.006))
            .height(height)
            .extra("pores", pores),
    )
}

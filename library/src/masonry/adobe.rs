//! Mud and straw, smoothed by hand over courses of mud brick. Heights are in millimetres.

use super::slabs::Lattice;
use crate::draft::*;

const COURSES: Lattice =
    Lattice { tile_mm: 2000.0, columns: 5, rows: 14, offset: 0.5, joint: 10.0, bevel: 14.0, irregularity: 1.0 };
const RELIEF: f32 = 35.0;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:adobe");
    let color = g.color("color", [0.38, 0.26, 0.148]);

    let swell = g.node("swell", perlin([4, 4], 3, 0.5, 1000) - 0.5);
    let crumb = g.node("crumb", mottling([32, 32], 3, 0.55, 1010));
    let sand = g.node("sand", sand_grains(1020) * 3.0);
    let age = g.node("age", perlin([4, 4], 2, 0.4, 1030) + crumb * 0.2);
    let eroded = g.node("eroded", age.ease(0.615, 0.635));
    let repair = g.node("repair", age.ease(0.37, 0.355));

    // Each sweep of the palm is an arc, ribbed by the fingers.
    let hands = g.cells("hand", 8, 1040);
    let [along, athwart] = hands.turned();
    let from_elbow = ((along + 0.9) * (along + 0.9) + athwart * athwart).sqrt();
    let arc = g.node("arc", from_elbow + crumb * 0.07 + swell * 0.4);
    let pressed = g.node("pressed", (hands.edge() + crumb * 0.15).ease(0.0, 0.2) * eroded.invert());
    let fingers =
        g.node("fingers", ((arc * 9.0).sin() + (arc * 23.0).sin() * 0.4) * pressed * hands.id().span(0.3, 1.0));

    let bricks = COURSES.lay(&g);
    let joints = g.node("joints", (bricks.inset + crumb * 45.0).ease(20.0, 3.0));
    let courses = bricks.lean(1.5, 8.0).mix(-4.0, joints) * eroded.span(0.07, 1.0);

    let chaff = Scratches::new().count(2304).length(0.022).width(0.0008).seed(1050);
    let exposed = (crumb + swell * 0.4 + eroded * 0.08).ramp(-0.03, 0.14);
    let straw = g.node("straw", expr(chaff) * exposed * sand.remap([-0.3, 0.2], [0.55, 1.0]));
    let stones = g.spots("stone", [64, 64], 1060);
    let pebbles = g.node("pebbles", stones.cones(eroded.span(0.06, 0.3), sand.abs()).ramp(0.0, 0.5).sqrt());
    let shrunk = (swell + repair * 0.15 + crumb * 0.4).ramp(0.0, 0.14) * eroded.invert();
    let cracks = g.node("cracks", crack_distance(16, 1070).ramp(0.0013, 0.0002) * shrunk);
    let runs = g.node("runs", (mottling([8, 2], 3, 0.6, 1100) + crumb * 0.2 - swell * 0.25).ease(0.02, 0.25));

    let coat = swell * 34.0 + repair * 2.0 - eroded * 3.5 - pressed * 2.2 + fingers * 0.6 - runs * 0.8;
    let texture = (crumb * 2.4 + sand * 0.45) * (1.0 + eroded * 1.3 + runs * 0.5 - repair * 0.4);
    let inclusions = straw * 0.6 + pebbles * 1.6 - cracks * 2.0;
    let height = g.node("height", ((coat + courses + texture + inclusions) / RELIEF + 0.6).saturate());

    let bared = eroded * (bricks.id.stray(3, 0.12) + 0.04 - joints * 0.15);
    let tone = 1.0 + swell * 0.3 + crumb * 0.4 + sand * 0.22 + fingers * 0.03 + bared - cracks * 0.55;
    let mud = tone * [1.0; 3].mix([0.9, 0.86, 0.82], repair) * [1.0; 3].mix([0.78, 0.74, 0.7], runs) * color;
    let gravel = stones.id.roll(3).colorize(&[(0.0, [0.2, 0.135, 0.08]), (1.0, [0.52, 0.41, 0.27])]);

    g.finish_at(
        [2.0; 2],
        RELIEF,
        PbrOutput::new()
            .base_color(mud.mix(gravel, pebbles * 0.8).mix([0.6, 0.46, 0.23], straw * 0.8).saturate())
            .roughness((0.94 - pressed * 0.05 - runs * 0.08 + sand * 0.06).mix(0.62, straw.max(pebbles * 0.6)))
            .occlusion(height.occlusion_at(0.0175, 0.012))
            .height(height),
    )
}

//! Mud and straw, smoothed by hand over courses of mud brick. Heights are in millimetres.

use super::slabs::Bond;
use crate::draft::*;

const COURSES: Bond = Bond { tile_mm: 2000.0, columns: 5, rows: 14, offset: 0.5, joint: 10.0, bevel: 14.0, irregularity: 1.0 };
const RELIEF: f32 = 35.0;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:adobe");
    let color = g.color("color", [0.38, 0.26, 0.148]);

    let swell = g.node("swell", perlin([4, 4], 3, 0.5, 1000) - 0.5);
    let crumb = g.node("crumb", perlin([32, 32], 4, 0.7, 1010) - 0.5);
    let sand = g.node("sand", value([256, 256], 2, 1.0, 1020) - 0.5);
    let age = g.node("age", perlin([4, 4], 3, 0.55, 1030) + crumb * 0.22);
    let eroded = g.node("eroded", age.ease(0.565, 0.61));
    let repair = g.node("repair", age.ease(0.395, 0.38));

    // Each sweep of the palm is an arc, ribbed by the fingers.
    let hands = g.cells("hand", 8, 1040);
    let [along, athwart] = hands.turned();
    let from_elbow = ((along + 0.9) * (along + 0.9) + athwart * athwart).sqrt();
    let arc = g.node("arc", from_elbow + crumb * 0.07 + swell * 0.4);
    let pressed = g.node("pressed", (hands.edge() + crumb * 0.3).ease(0.0, 0.16) * eroded.invert());
    let fingers = g.node("fingers", ((arc * 9.0).sin() + (arc * 23.0).sin() * 0.4) * pressed * hands.id());

    let bricks = COURSES.lay(&g);
    let joints = g.node("joints", (bricks.inset + crumb * 45.0).ease(20.0, 3.0));
    let courses = (bricks.lean(1.5, 8.0) - joints * 6.0) * age.remap([0.48, 0.62], [0.04, 1.0]);

    let chaff = |count, length, seed| Scratches::new().count(count).length(length).width(0.0011).seed(seed);
    let exposed = (crumb + swell * 0.4 + eroded * 0.08).ramp(-0.06, 0.06);
    let straw = g.node("straw", chaff(2304, 0.02, 1050).saturate() * exposed);
    let stones = g.spots("stone", [64, 64], 1060);
    let pebbles = g.node("pebbles", stones.cones(eroded.span(0.06, 0.3), sand.abs()).ramp(0.0, 0.5).sqrt());
    let shrunk = (swell + repair * 0.15 + crumb * 0.4).ramp(0.0, 0.14) * eroded.invert();
    let cracks = g.node("cracks", crack_distance(16, 1070).ramp(0.0013, 0.0002) * shrunk);
    let runs = g.node("runs", (perlin([16, 2], 4, 0.7, 1100) + crumb * 0.15 - swell * 0.25).ease(0.53, 0.7));

    let coat = swell * 26.0 + repair * 1.6 - eroded * 3.0 - pressed * 0.7 + fingers * 0.2 - runs * 1.0;
    let texture = (crumb * 3.0 + sand * 0.7) * (1.0 + eroded * 1.3 + runs * 0.5 - repair * 0.4);
    let inclusions = straw * 0.6 + pebbles * 1.6 - cracks * 2.0;
    let height = g.node("height", ((coat + courses + texture + inclusions) / RELIEF + 0.6).saturate());

    let bared = eroded * (bricks.id.stray(3, 0.12) + 0.04 - joints * 0.25);
    let tone = 1.0 + swell * 0.3 + crumb * 0.4 + sand * 0.22 + fingers * 0.02 + bared - cracks * 0.55;
    let mud = tone * [1.0; 3].mix([0.93, 0.86, 0.8], repair) * [1.0; 3].mix([0.74, 0.71, 0.7], runs) * color;
    let gravel = stones.id.roll(3).colorize(&[(0.0, [0.16, 0.13, 0.1]), (1.0, [0.5, 0.43, 0.33])]);

    g.finish_at(
        [2.0; 2],
        RELIEF,
        PbrOutput::new()
            .base_color(mud.mix(gravel, pebbles * 0.8).mix([0.62, 0.49, 0.24], straw * 0.8).saturate())
            .roughness((0.94 - pressed * 0.05 - runs * 0.08 + sand * 0.06).mix(0.62, straw.max(pebbles * 0.6)))
            .occlusion(height.occlusion_at(0.0175, 0.012))
            .height(height),
    )
}

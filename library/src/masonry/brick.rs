//! An old wall of hand-moulded bricks in lime mortar. Lengths are in millimetres.

mod clay;

use self::clay::Clay;
use super::bond::Laying;
use super::overgrown::Host;
use crate::draft::*;

const RELIEF: f32 = 40.0;
/// Where the bricks' faces would be at a `relief_mm` of 0.
const WALL: f32 = 14.0;

pub(super) const HOST: Host = Host {
    key: "library:brick",
    relief_mm: RELIEF,
    occlusion_radius: 0.016,
    id: "brick_id",
    faces: "brick_mask",
    lee: [0.5, 0.66],
    depth: 0.28,
};

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new(HOST.key);
    let joint = g.float("joint_mm", 32.0, 8.0..=44.0);
    let erosion = g.float("erosion_mm", 3.0, 0.0..=8.0);
    let fill = g.float("mortar_fill", 0.565, 0.1..=0.8);
    let stand = g.float("relief_mm", 12.0, 4.0..=20.0);
    let lime = g.unit("lime_residue", 0.48);
    let rake = g.float("rake_mm", 7.0, 0.0..=20.0);
    let missing = g.float("missing_bricks", 0.008, 0.0..=0.2);

    let bond = Laying { units: 8, courses: 16, stray: 0.085, headers: 0.09, slack: 1.0, corner: 10.0 }.lay(&g, 10);
    let id = bond.id;
    let clay = Clay::new(&g, bond);
    let mortar = Mortar::new(&g, &clay);

    // The joint is measured between the flats of two faces, so the rounded arrises take up part of it.
    let wobble = g.node("wobble", clay.cloud * 1.6 + clay.mottle * 3.5 + clay.grain * 1.3 - id.roll(16) * 0.4);
    let inside = g.node("inside", bond.inset - joint * 0.3 + wobble * erosion);
    let knocks = g.node("knocks", (perlin([32, 32], 1, 0.5, 4) + clay.mottle * 0.7 + clay.cloud * 0.5).ramp(0.55, 0.8));
    let chip = g.node("chip", (knocks * erosion * 8.0 - inside).max(0.0) * knocks.ramp(0.0, 0.15));
    let rounding = g.node("rounding", inside.ramp(7.0, -1.0));
    let arris = rounding * rounding * 3.5 + inside.remap([0.0, -4.0], [0.0, 30.0]);
    let laid = g.node("laid", (stand + WALL + clay.relief - arris - (chip * 0.55).min(5.5)).max(0.0));

    let shrunk = inside.ease(-7.0, 0.0) * mortar.shrinkage;
    let pointing = fill * RELIEF - 0.5 + mortar.relief - rake * mortar.decay - shrunk;
    let bed = g.node("bed", (pointing - (inside - 2.0).max(0.0) * 0.8).max(0.0));
    let gone = g.node("gone", id.roll(28).at_least(missing.invert()) * missing.at_least(1e-6));
    let hole = g.node("hole_mask", gone * (inside + mortar.relief * 2.0).ease(-3.0, 3.0));
    let whole = g.node("whole", laid.max(bed));
    let height = g.node(
        "height",
        (whole.mix(whole.min(mortar.relief * 1.5 + clay.cloud * 14.0 + 6.0), hole) / RELIEF).saturate(),
    );
    let proud = g.node("proud", laid - bed);
    let brick = g.node("brick_mask", proud.ramp(0.0, 0.6) * gone.invert());

    let broken = g.node("broken", chip.ramp(0.5, 3.0));
    let damp = g.node("damp", perlin([8, 4], 2, 0.9, 210) - 0.5);
    let near_joint = bond.inset.remap([10.0, 34.0], [0.15, 0.0]);
    let bloom = id.roll(18) * 0.2 + near_joint - damp * 0.6 + clay.cloud * 0.6 + clay.mottle * 1.3 + clay.grain * 0.9;
    let crust = g.node("lime", (bloom + 0.24).saturate().contour(lime, 0.5).smooth() * brick);
    let brick_color = clay.color.mix(clay.core, broken * 0.55).mix([0.5, 0.46, 0.38], crust * 0.8);
    // Dirt lodges where the mortar has shrunk from the brick, and where it has washed out.
    let lodged = proud.abs().remap([0.0, 3.0], [0.6, 1.0]) * (rake * mortar.decay).remap([3.0, 12.0], [1.0, 0.65]);
    // The back of a gap is broken brick and old mortar, blackest in its corners.
    let back = clay.core.mix(mortar.color, (clay.cloud + clay.mottle).ramp(-0.02, 0.04))
        * inside.remap([0.0, 30.0], [0.12, 0.3]);
    let mortar_color = (mortar.color * lodged).mix(back, hole);
    let soot = g.node("soot", (damp + clay.mottle * 0.4).remap([-0.05, 0.25], [1.02, 0.74]));

    g.finish_at(
        [2.0; 2],
        RELIEF,
        PbrOutput::new()
            .base_color((mortar_color.mix(brick_color, brick) * soot).saturate())
            .roughness(0.95.mix(clay.roughness.mix(0.94, crust.max(broken)), brick))
            .metallic(0.0)
            .occlusion(HOST.occlusion(height))
            .height(height)
            .extra("brick_id", id)
            .extra("brick_mask", brick)
            .extra("mortar_mask", brick.max(hole).invert())
            .extra("hole_mask", hole)
            .extra("brick_along", bond.along)
            .extra("joint_depth", ((stand + WALL) / RELIEF - height).saturate() * brick.invert())
            .extra("pre_fill_height", (laid * gone.invert() / RELIEF).saturate())
            .extra("lime_residue", crust)
            .extra("flaked_skin", clay.flaked * brick)
            .extra("face_colour", clay.color),
    )
}

/// Lime and coarse sand.
struct Mortar {
    color: Wire,
    relief: Wire,
    /// From 0 where it is sound to 1 where it has washed out.
    decay: Wire,
    /// How far it has sunk beside the brick.
    shrinkage: Wire,
}

impl Mortar {
    fn new(g: &Draft, &Clay { mottle, grain, .. }: &Clay) -> Self {
        let g = g.scoped("mortar");
        let patches = g.node("patches", value([32, 32], 1, 0.5, 330));
        let age = g.node("age", value([8, 8], 2, 0.7, 310) + patches * 0.12 + mottle * 0.5);
        let decay = g.node("decay", age.curve(&[[0.3, 0.0], [0.6, 0.25], [0.68, 0.7], [0.9, 1.0]]));
        let sand = g.spots("sand", [256, 256], 320);
        let grit = g.node("grit", sand.cones(0.8, grain).ramp(0.0, 0.3));
        let relief = g.node("relief", mottle * 8.5 + grain * 3.0 + grit);
        let shrinkage = g.node("shrinkage", patches.remap([0.2, 0.8], [-1.5, 2.5]));
        let paste = age.colorize(&[(0.3, [0.43, 0.385, 0.31]), (0.58, [0.36, 0.3, 0.22]), (0.85, [0.28, 0.22, 0.15])]);
        let stones = [0.07, 0.055, 0.045].mix([0.6, 0.54, 0.44], sand.id.roll(2));
        let color = g.node("color", (paste * (mottle * 1.7 + grain * 2.0 + 1.0)).mix(stones, grit * 0.85));
        Self { color, relief, decay, shrinkage }
    }
}

//! An old wall of hand-moulded bricks in lime mortar. Lengths are in millimetres.

mod clay;


use self::clay::Clay;
use super::bond::Laying;
use super::overgrown::Host;
use crate::draft::*;

const RELIEF: f32 = 40.0;
/// Where the bricks' faces would be at a `relief_mm` of 0.
const WALL: f32 = 14.0;

pub(super) const HOST: Host = Host { key: "library:brick", relief_mm: RELIEF, occlusion_radius: 0.016, id: "brick_id", faces: "brick_mask", lee: [0.52, 0.68], depth: 0.22 };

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
    let mortar = Mortar::new(&g, clay.grain);

    // The joint is measured between the flats of two faces, so the rounded arrises take up part of it.
    let wobble = g.node("wobble", clay.cloud * 3.0 + clay.mottle * 3.5 - id.roll(16) * 0.5);
    let inside = g.node("inside", bond.inset - joint * 0.3 + wobble * erosion);
    let knocks = g.node("knocks", Voronoi::new().period(32).seed(3).ramp(0.6, 0.0) * perlin([32, 32], 1, 0.5, 4).ramp(0.42, 0.7) + clay.mottle * 0.9);
    let chip = g.node("chip", (knocks * erosion * 9.0 - inside).max(0.0) * knocks.ramp(0.0, 0.15));
    let arris = inside.ramp(7.0, -2.0).pow(2.5) * 5.0 + inside.remap([0.0, -4.0], [0.0, 30.0]);
    let face = stand + WALL + clay.relief - arris - (chip * 0.45).min(7.0);
    let laid = g.node("laid", face.max(0.0));

    let pointing = fill * RELIEF + 2.0 + mortar.relief - rake * mortar.decay - inside.ramp(-9.0, 0.0).pow(2.0) * mortar.shrinkage;
    let bed = g.node("bed", (pointing - (inside - 2.0).max(0.0) * 0.8).max(0.0));
    let gone = g.node("gone", id.roll(17).at_least(missing.invert()) * missing.at_least(1e-6));
    let hole = g.node("hole_mask", gone * (inside + mortar.relief * 2.0).ease(-3.0, 3.0));
    let whole = g.node("whole", laid.max(bed));
    let height = g.node("height", (whole.mix(whole.min(mortar.relief * 1.5 + 3.0), hole) / RELIEF).saturate());
    let proud = g.node("proud", laid - bed);
    let brick = g.node("brick_mask", proud.ramp(0.0, 0.6) * gone.invert());

    let broken = g.node("broken", chip.ramp(0.5, 3.0));
    let bloom = perlin([4, 4], 3, 0.6, 200) * 1.1 + id.roll(18) * 0.14 + bond.inset.remap([10.0, 34.0], [0.16, 0.0]) + clay.cloud * 0.6 + clay.mottle * 1.1 + clay.grain * 0.5;
    let crust = g.node("lime", (bloom - 0.26).saturate().contour(lime, 0.42).pow(1.6) * brick);
    let brick_color = clay.color.mix(clay.core, broken * 0.55).mix([0.56, 0.52, 0.46], crust * 0.85);
    // Dirt lodges where the mortar has shrunk from the brick, and where it has washed out.
    let lodged = proud.abs().remap([0.0, 2.0], [0.7, 1.0]) * (rake * mortar.decay).remap([3.0, 12.0], [1.0, 0.55]);
    let mortar_color = mortar.color * lodged * hole.span(1.0, 0.3);
    let soot = g.node("soot", (perlin([8, 2], 5, 0.7, 210) + clay.mottle * 0.3).remap([0.45, 0.68], [1.04, 0.66]));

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
    fn new(g: &Draft, grain: Wire) -> Self {
        let g = g.scoped("mortar");
        let lumps = g.node("lumps", perlin([64, 64], 4, 0.75, 300) - 0.5);
        let age = g.node("age", perlin([4, 8], 4, 0.7, 310) + lumps * 0.2);
        let decay = g.node("decay", age.curve(&[[0.35, 0.1], [0.53, 0.35], [0.57, 0.75], [0.7, 1.0]]));
        let sand = Voronoi::new().period(256).seed(320);
        let kind = g.node("kind", sand.clone().output(VoronoiOutput::Cell));
        let grit = g.node("grit", ((kind * 7.0).fract() * 0.42 - sand).ramp(0.0, 0.14));
        let relief = g.node("relief", lumps * 6.0 + grain * 2.2 + grit * 0.7);
        let shrinkage = g.node("shrinkage", perlin([16, 32], 2, 0.5, 330).remap([0.4, 0.62], [-1.5, 2.0]));
        let paste = age.colorize(&[(0.35, [0.47, 0.43, 0.36]), (0.52, [0.39, 0.335, 0.255]), (0.66, [0.31, 0.25, 0.18])]);
        let stones = kind.colorize(&[(0.0, [0.06, 0.055, 0.05]), (0.4, [0.27, 0.17, 0.1]), (1.0, [0.62, 0.58, 0.5])]);
        let color = g.node("color", (paste * (lumps * 1.3 + grain * 1.6 + 1.0)).mix(stones, grit * 0.8));
        Self { color, relief, decay, shrinkage }
    }
}

//! Hand-split setts, worn smooth on top, in a bed of sand and pebbles. Lengths are in millimetres.

use super::bond::{Bond, Laying};
use super::overgrown::Host;
use crate::draft::*;

const RELIEF: f32 = 25.0;
/// The height of an average sett's middle.
const CROWN: f32 = 19.0;

pub(super) const HOST: Host = Host {
    key: "library:soi-cobblestone",
    relief_mm: RELIEF,
    occlusion_radius: 0.02,
    id: "stone_id",
    faces: "stone_mask",
    lee: [0.3, 0.72],
    depth: 0.45,
};

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new(HOST.key);
    let warping = g.float("warping", 1.0, 0.0..=2.0);
    let edge_damage = g.float("edge_damage", 1.0, 0.0..=2.0);
    let sloping = g.float("sloping", 0.4, 0.0..=0.7);
    let surface_noise = g.float("surface_noise", 1.0, 0.0..=2.0);
    let grout_height = g.float("grout_height", 0.18, 0.1..=0.75);
    let roughness = g.float("roughness", 0.645, 0.35..=0.85);
    let dirt = g.float("dirt", 1.0, 0.0..=2.0);

    let bond = Laying { units: 8, courses: 10, stray: 0.15, headers: 0.0, slack: 2.4, corner: 34.0 }.lay(&g, 400);
    let id = bond.id;
    let rock = Rock::new(&g, bond);
    let bed = Bed::new(&g, rock.grain);

    let bulge = g.node("bulge", id.own(perlin([8, 8], 3, 0.5, 410)).remap([0.3, 0.7], [-13.0, 7.0]));
    let inside = g.node("inside", (bond.inset + bulge * warping).min(bond.inset + 2.0) - 4.0 + rock.mottle * 5.0);
    let shoulder = inside.ramp(20.0, 0.0).pow(2.6) * 12.0 + inside.ramp(75.0, 0.0).pow(2.0) * 3.0;
    let base = g.node("base", id.stray(1, 1.5) + CROWN - shoulder);
    let tilt = g.node("tilt", (bond.x * id.stray(2, 0.06) + bond.y * id.stray(3, 0.075)) * sloping);
    let surface = g.node("surface", rock.relief * surface_noise);

    // A blow takes a flat flake off an edge. Each cell is one blow, with its own reach and slant.
    let blows = g.cells("blows", 32, 420);
    let [x, y] = blows.outward();
    let slant = x * blows.random(1).span(-14.0, 14.0) + y * blows.random(2).span(-14.0, 14.0);
    let reach = g.node("reach", blows.id() * blows.id() * 34.0 + slant + blows.edge().remap([0.0, 0.16], [-9.0, 4.0]) + rock.mottle * 14.0);
    let damage = g.node("damage", ((reach * edge_damage - inside).max(0.0) * edge_damage.remap([0.0, 0.5], [0.0, 0.3])).min(9.0));

    let stone = g.node("stone", (base + tilt + surface - damage) * inside.ease(-3.0, 3.0));
    let grout = g.node("grout", (grout_height * RELIEF + bed.relief).max(0.2));
    let height = g.node("height", (stone.max(grout) / RELIEF).saturate());
    let proud = g.node("proud", stone - grout);
    let mask = g.node("stone_mask", proud.ramp(0.0, 0.8));

    // Feet polish what stands high, and dust stays on what does not.
    let polish = g.node("polish", (base + tilt * 0.4 + surface * 2.0 - damage * 3.0).ease(CROWN - 4.0, CROWN + 2.5));
    let lodged = proud.remap([0.0, 9.0], [0.6, 0.0]) + rock.hollows + bed.drifts;
    let dust = g.node("dust", (lodged.saturate() * dirt).min(0.9));
    let fresh = damage.remap([0.2, 1.5], [1.0, 1.2]);
    let stone_color = (rock.color * fresh * polish.span(0.85, 1.12)).mix((rock.grain + 1.0) * [0.2, 0.165, 0.12], dust);
    let bed_color = bed.color * dirt.remap([0.0, 2.0], [1.3, 0.7]);
    let stone_roughness = (roughness + polish.span(0.1, -0.12) + rock.grain * 0.2 + id.stray(4, 0.05)).mix(0.95, dust);

    g.finish_at(
        [2.0; 2],
        RELIEF,
        PbrOutput::new()
            .base_color(bed_color.mix(stone_color, mask))
            .roughness(0.95.mix(stone_roughness.saturate(), mask))
            .metallic(0.0)
            .occlusion(HOST.occlusion(height))
            .height(height)
            .extra("base", (base / RELIEF).saturate())
            .extra("damage", damage / 9.0)
            .extra("sloping", (tilt / RELIEF + 0.5).saturate())
            .extra("surface", (surface / RELIEF + 0.5).saturate())
            .extra("grout", grout / RELIEF)
            .extra("stone_mask", mask)
            .extra("stone_id", id)
            .extra("dirt", dust * mask)
            .extra("own", rock.cloud + 0.5),
    )
}

/// The split face of a dark, fine-grained stone.
struct Rock {
    color: Wire,
    relief: Wire,
    /// How well it holds dust.
    hollows: Wire,
    /// About 0: at the scale of a hand, a fingertip and a crystal.
    cloud: Wire,
    mottle: Wire,
    grain: Wire,
}

impl Rock {
    fn new(g: &Draft, bond: Bond) -> Self {
        let (g, id) = (g.scoped("rock"), bond.id);
        let cloud = g.node("cloud", id.own(perlin([8, 16], 4, 0.55, 430)) - 0.5);
        let mottle = g.node("mottle", perlin([64, 64], 3, 0.75, 440) - 0.5);
        let grain = g.node("grain", sand_grains(450));

        // The stone parts along its beds, which dip through the face and leave low steps.
        let dip = bond.x * id.stray(5, 0.016) + bond.y * id.stray(6, 0.02);
        let strata = g.node("strata", cloud * 8.0 + mottle * 0.9 + dip);
        let within = g.node("within", strata.fract());
        let ledge = g.node("ledge", within.ease(0.0, 0.16) - within);
        let pecks = g.node("pecks", g.spots("pores", [128; 2], 460).cones(cloud * 0.8 + 0.15, grain.abs() * 2.0).ramp(0.0, 0.4));
        let relief = g.node("relief", cloud * 7.0 + ledge * 1.0 + mottle * 2.6 + grain * 0.8 - pecks * 0.9);
        let hollows = g.node("hollows", (within.ramp(0.7, 1.0) * 0.06 - mottle - cloud * 0.3).ramp(0.04, 0.4) + pecks * 0.4);

        let kind = id.colorize(&[
            (0.0, [0.062, 0.068, 0.08]),
            (0.35, [0.1, 0.11, 0.125]),
            (0.65, [0.135, 0.14, 0.145]),
            (0.85, [0.15, 0.138, 0.125]),
            (1.0, [0.2, 0.195, 0.185]),
        ]);
        let crystals = g.node("crystals", perlin([256, 256], 2, 0.9, 470));
        let shade = cloud * 1.2 + mottle * 1.2 + ledge * 0.12 + grain * 1.6 + crystals.remap([0.6, 0.72], [1.0, 1.7]);
        let iron = (cloud + mottle * 0.6 + id.roll(7) * 0.16).remap([0.15, 0.34], [0.0, 0.7]);
        let vein = (dip_across(bond) + cloud * 45.0 + mottle * 9.0).abs().ramp(2.4, 0.4) * id.roll(9).ramp(0.75, 1.0);
        let color = g.node("color", (kind * shade * [1.0; 3].mix([1.25, 0.95, 0.65], iron)).mix([0.36, 0.35, 0.33], vein * 0.5));
        Self { color, relief, hollows, cloud, mottle, grain }
    }
}

/// The signed distance to a line that crosses a sett at random.
fn dip_across(Bond { id, x, y, .. }: Bond) -> Expr {
    x * id.roll(8).cos() + y * id.roll(8).sin() + id.stray(16, 50.0)
}

/// Sand, with pebbles of two sizes trodden into it.
struct Bed {
    color: Wire,
    relief: Wire,
    /// Where sand has blown over the stones.
    drifts: Wire,
}

impl Bed {
    fn new(g: &Draft, grain: Wire) -> Self {
        let g = g.scoped("bed");
        let silt = g.node("silt", perlin([4, 4], 5, 0.7, 480));
        let mut color = silt.colorize(&[(0.38, [0.075, 0.06, 0.042]), (0.62, [0.21, 0.17, 0.115])]) * (grain * 2.5 + 1.0);
        let mut relief = silt.remap([0.35, 0.65], [-1.5, 3.0]) + grain * 2.0;
        for (name, count, size, rise) in [("gravel", 256, 0.5, 1.4), ("pebbles", 128, 0.55, 4.0)] {
            let (stones, g) = (g.cells(name, count, 490 + u32::from(count)), g.scoped(name));
            let radius = stones.random(0).remap([0.3, 1.0], [0.0, size]);
            let within = g.node("within", (radius - stones.distance()).min(stones.edge()).max(0.0));
            let kind = stones.id().colorize(&[(0.0, [0.05, 0.052, 0.058]), (0.6, [0.22, 0.17, 0.12]), (1.0, [0.42, 0.4, 0.35])]);
            color = color.mix(kind, within.ramp(0.0, 0.07));
            relief = relief + within.ramp(0.0, 0.4).sqrt() * rise;
        }
        let drifts = g.node("drifts", (silt + grain * 0.3).remap([0.42, 0.7], [-0.12, 0.22]));
        Self { color: g.node("color", color), relief: g.node("relief", relief), drifts }
    }
}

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
    lee: [0.35, 0.85],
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
    let bed = Bed::new(&g, &rock);

    let bulge = g.node("bulge", id.own(perlin([8, 8], 2, 0.5, 410)).remap([0.25, 0.75], [-14.0, 9.0]));
    let inside = g.node("inside", (bond.inset + bulge * warping).min(bond.inset + 1.0) - 2.5 + rock.mottle * 9.0);
    let (rim, dome) = (g.node("rim", inside.ramp(22.0, 0.0)), g.node("dome", inside.ramp(80.0, 0.0)));
    let shoulder = rim * rim * rim * 9.0 + dome * dome * 6.0;
    let base = g.node("base", id.stray(1, 1.5) + CROWN - shoulder);
    let tilt = g.node("tilt", (bond.x * id.stray(2, 0.06) + bond.y * id.stray(3, 0.075)) * sloping);
    let surface = g.node("surface", rock.relief * surface_noise);

    // A blow takes a flat flake off an edge. Each cell is one blow, with its own reach and slant.
    let blows = g.cells("blows", 32, 420);
    let [x, y] = blows.outward();
    let slant = x * blows.random(1).span(-14.0, 14.0) + y * blows.random(2).span(-14.0, 14.0);
    let reach = g.node(
        "reach",
        (blows.id() * 40.0 + slant + rock.mottle * 25.0).min((blows.edge() + rock.mottle * 0.3).max(0.0) * 150.0 + 8.0),
    );
    let damage = g.node(
        "damage",
        ((reach * edge_damage - inside).max(0.0) * edge_damage.remap([0.0, 0.5], [0.0, 0.34])).min(9.0),
    );

    let stone = g.node("stone", (base + tilt + surface - damage) * inside.ease(-3.0, 3.0));
    let grout = g.node("grout", (grout_height * CROWN + 1.0 + bed.relief).max(0.2));
    let height = g.node("height", (stone.max(grout) / RELIEF).saturate());
    let proud = g.node("proud", stone - grout);
    let mask = g.node("stone_mask", proud.ramp(0.0, 0.8));

    // Feet polish what stands high, and dust stays on what does not.
    let polish = g.node("polish", (base + tilt * 0.4 + surface * 2.0 - damage * 3.0).ease(CROWN - 4.0, CROWN + 2.5));
    let lodged = proud.remap([0.0, 9.0], [0.6, 0.0]) + rock.hollows + bed.drifts;
    let dust = g.node("dust", (lodged.saturate() * dirt).min(0.9));
    let fresh = damage.remap([0.2, 1.5], [1.0, 1.2]);
    let stone_color =
        (rock.color * fresh * polish.span(0.75, 1.15)).mix((rock.grain + 1.0) * [0.125, 0.102, 0.075], dust);
    let bed_color = bed.color * dirt.remap([0.0, 2.0], [1.3, 0.7]) * inside.remap([-6.0, 6.0], [1.0, 0.6]);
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
        let cloud = g.node("cloud", id.own(perlin([8, 16], 3, 0.5, 430)) - 0.5);
        let mottle = g.node("mottle", mottling([64, 64], 2, 0.5, 440) * 0.7);
        let grain = g.node("grain", sand_grains(450));

        // The stone parts along its beds, which dip through the face and leave low steps.
        let dip = bond.x * id.stray(5, 0.016) + bond.y * id.stray(6, 0.02);
        let strata = g.node("strata", cloud * 8.0 + mottle * 1.4 + grain * 0.12 + dip);
        let within = g.node("within", strata.fract());
        let ledge = g.node("ledge", within.ease(0.0, 0.16) - within);
        let pecks = g
            .node("pecks", g.spots("pores", [128; 2], 460).cones(cloud * 0.8 + 0.15, grain.abs() * 2.0).ramp(0.0, 0.4));
        let relief = g.node("relief", cloud * 10.0 + ledge * 1.1 + mottle * 3.6 + grain * 1.0 - pecks * 0.9);
        let hollows =
            g.node("hollows", (within.ramp(0.7, 1.0) * 0.06 - mottle - cloud * 0.3).ramp(0.04, 0.6) + pecks * 0.4);

        let kind = id.colorize(&[
            (0.0, [0.055, 0.059, 0.066]),
            (0.35, [0.088, 0.095, 0.104]),
            (0.65, [0.118, 0.122, 0.124]),
            (0.85, [0.13, 0.12, 0.11]),
            (1.0, [0.165, 0.16, 0.152]),
        ]);
        let crystals = (grain * 3.0 + mottle * 9.0 + cloud * 20.0).sin().remap([0.6, 1.0], [0.97, 1.22]);
        let shade = cloud * 1.2 + mottle * 1.2 + ledge * 0.12 + grain * 1.6 + crystals;
        let iron = (cloud + mottle * 0.6 + id.roll(7) * 0.16).remap([0.15, 0.34], [0.0, 0.45]);
        let vein = (dip_across(bond) + cloud * 45.0 + mottle * 16.0).abs().ramp(2.4, 0.4) * id.roll(9).ramp(0.75, 1.0);
        let color = g.node(
            "color",
            (kind * shade * [1.0; 3].mix([1.25, 0.95, 0.65], iron))
                .mix([0.36, 0.35, 0.33], vein * (mottle * 3.0 + 0.25).saturate()),
        );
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
    fn new(g: &Draft, &Rock { mottle, grain, .. }: &Rock) -> Self {
        let g = g.scoped("bed");
        let silt = g.node("silt", value([8, 8], 2, 0.8, 480) * 0.5 + mottle * 0.5 + 0.25);
        let sand = silt.colorize(&[(0.36, [0.085, 0.068, 0.048]), (0.64, [0.19, 0.155, 0.11])]) * (grain * 3.0 + 1.0);
        let gravel = g.spots("gravel", [256; 2], 490);
        let grit = g.node("grit", gravel.cones(1.0, grain - 0.1).ramp(0.0, 0.35));
        let stones = g.cells("pebbles", 128, 491);
        let radius = (stones.random(0) + silt).remap([0.8, 1.5], [0.0, 0.75]);
        let pebbles =
            g.node("pebbles", (radius - stones.distance() + mottle).min(stones.edge() - 0.03).ramp(0.0, 0.35));
        let kind = |id: Wire| {
            id.colorize(&[(0.0, [0.05, 0.052, 0.058]), (0.7, [0.19, 0.15, 0.115]), (1.0, [0.33, 0.31, 0.27])])
        };
        let color = sand.mix(kind(gravel.id), grit).mix(kind(stones.id()) * (grain + 1.0), pebbles.ramp(0.0, 0.2));
        let relief = silt.remap([0.35, 0.65], [-2.0, 1.5]) + (grain * 2.0 + grit * 1.3).max(pebbles.sqrt() * 4.5 - 0.4);
        let drifts = g.node("drifts", (silt + grain * 0.3).remap([0.42, 0.7], [-0.14, 0.12]));
        Self { color: g.node("color", color), relief: g.node("relief", relief), drifts }
    }
}

//! The face of a hand-moulded brick, before the mortar goes in.

use crate::draft::*;
use crate::masonry::bond::Bond;

pub(super) struct Clay {
    pub color: Wire,
    /// What a break shows.
    pub core: Wire,
    pub roughness: Wire,
    /// In millimetres about the plane of the wall.
    pub relief: Wire,
    /// 1 where frost has lifted the fired skin.
    pub flaked: Wire,
    /// About 0, and within 0.2 of it: at the scale of a hand, a fingertip and a grain.
    pub cloud: Wire,
    pub mottle: Wire,
    pub grain: Wire,
}

impl Clay {
    pub fn new(g: &Draft, bond: Bond) -> Self {
        let (g, id) = (g.scoped("clay"), bond.id);
        let cloud = g.node("cloud", id.own(perlin([16, 16], 2, 0.6, 50)) - 0.5);
        let folds = g.node("folds", id.own(perlin([16, 64], 1, 0.5, 60)) - 0.5);
        let mottle = g.node("mottle", mottling([64, 64], 2, 0.4, 70) * 0.7);
        let grain = g.node("grain", sand_grains(80));

        // Clay thrown into a sanded mould folds over on itself.
        let creased = (id.roll(1) * 0.2 - cloud).ramp(0.13, 0.26);
        let creases = g.node("creases", (folds + mottle * 0.35 + cloud * 0.5).abs().ramp(0.035, 0.0) * creased);
        let voids = g.spots("voids", [128, 128], 90);
        let pits = g.node("pits", voids.cones(id.roll(2).span(0.04, 0.4), mottle + grain * 2.0 + 0.1).ramp(0.0, 0.3));
        let pores = g.node("pores", (grain + mottle * 0.55 - id.roll(19) * 0.05).ramp(-0.13, -0.2));
        let frost = cloud
            + mottle * 0.7
            + grain * 0.1
            + id.roll(3).ramp(0.55, 1.0) * 0.17
            + bond.inset.remap([14.0, 40.0], [0.04, 0.0]);
        let frost = g.node("frost", frost);
        let flaked = g.node("flaked", frost.ramp(0.2, 0.215));

        let tilt = bond.x * id.stray(4, 0.014) + bond.y * id.stray(5, 0.03);
        let skin = cloud * 4.0 + folds * 1.5 + mottle * 3.6 + grain * 1.5 - pores * 0.9 - creases * 1.1 - pits * 2.0;
        let scar = flaked * (mottle * 4.0 + frost * 5.0 + 0.6);
        let relief = g.node("relief", id.stray(6, 2.0) + tilt + skin - scar);

        // The nearer the fire, the darker and bluer. Headers faced it.
        let flash = bond.x * id.stray(7, 0.0016) + bond.inset.remap([12.0, 45.0], [0.07, -0.03]);
        let firing = id.curve(&[[0.0, 0.16], [0.15, 0.38], [0.82, 0.64], [1.0, 0.86]]) + bond.header * 0.1;
        let heat = g.node("heat", firing + flash + cloud * 0.6 + folds * 0.22 + mottle * 0.8 + grain * 0.15);
        let fired = heat.colorize(&[
            (0.0, [0.37, 0.15, 0.075]),
            (0.25, [0.275, 0.08, 0.042]),
            (0.5, [0.175, 0.043, 0.029]),
            (0.72, [0.105, 0.034, 0.028]),
            (1.0, [0.045, 0.032, 0.032]),
        ]);
        let batch = [0.95, 0.9, 0.92].mix([1.05, 1.22, 1.15], id.roll(8));
        let core =
            g.node("core", [0.33, 0.115, 0.058].mix([0.2, 0.065, 0.04], id) * (mottle * 1.6 + grain * 1.6 + 1.0));
        let sanded =
            (folds * 0.4 - cloud * 0.4 + mottle + grain * 0.8 + id.roll(9) * 0.12).remap([0.05, 0.38], [0.0, 0.5]);
        let color = (fired * batch * (grain * 1.8 + 1.0)).mix([0.3, 0.2, 0.14], sanded).mix(core, flaked * 0.7);
        // A few of the voids still hold the lump of lime that made them.
        let filling = [0.035, 0.018, 0.014].mix([0.5, 0.42, 0.32], voids.id.roll(2).at_least(0.85));
        let color = g.node("color", (color * creases.max(pores).span(1.0, 0.5)).mix(filling, pits * 0.75));
        let roughness =
            g.node("roughness", (heat.remap([0.4, 1.0], [0.86, 0.66]) + grain * 0.25).mix(0.94, flaked.max(pits)));
        Self { color, core, roughness, relief, flaked, cloud, mottle, grain }
    }
}

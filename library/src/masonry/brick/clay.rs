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
        let cloud = g.node("cloud", id.own(perlin([16, 16], 3, 0.6, 50)) - 0.5);
        let folds = g.node("folds", id.own(perlin([16, 64], 2, 0.45, 60)) - 0.5);
        let mottle = g.node("mottle", perlin([64, 64], 4, 0.8, 70) - 0.5);
        let grain = g.node("grain", sand_grains(80));

        // Clay thrown into a sanded mould folds over on itself.
        let creased = (id.roll(1) * 0.16 - cloud).ramp(0.08, 0.2);
        let creases = g.node("creases", (folds + mottle * 0.12).abs().ramp(0.028, 0.0) * creased);
        let voids = Voronoi::new().periods(128, 256).seed(90);
        let pit_size = perlin([128, 128], 1, 0.5, 91) + id.roll(2) * 0.16 - cloud * 0.4;
        let pits = g.node("pits", (pit_size.remap([0.58, 0.9], [0.0, 0.6]) + grain * 0.5 - voids).ramp(0.03, 0.2));
        let frost = cloud + mottle * 0.55 + grain * 0.04 + id.roll(3).pow(3.0) * 0.19 + bond.inset.remap([14.0, 40.0], [0.03, 0.0]);
        let frost = g.node("frost", frost);
        let flaked = g.node("flaked", frost.ramp(0.2, 0.212));

        let tilt = bond.x * id.roll(4).span(-0.014, 0.014) + bond.y * id.roll(5).span(-0.025, 0.025);
        let skin = cloud * 4.0 + folds * 1.6 + mottle * 2.6 + grain * 0.9 - creases * 1.1 - pits * 1.6;
        let scar = flaked * (mottle * 4.0 + frost * 5.0 + 0.3);
        let relief = g.node("relief", id.roll(6).span(-2.0, 2.0) + tilt + skin - scar);

        // The nearer the fire, the darker and bluer. Headers faced it.
        let flash = bond.x * id.roll(7).span(-0.0016, 0.0016) + bond.inset.remap([12.0, 45.0], [0.05, -0.02]);
        let firing = id.curve(&[[0.0, 0.12], [0.2, 0.34], [0.8, 0.62], [1.0, 0.88]]) + bond.header * 0.12;
        let heat = g.node("heat", firing + flash + cloud * 0.75 + folds * 0.25 + mottle * 0.5);
        let fired = heat.colorize(&[
            (0.0, [0.40, 0.165, 0.075]),
            (0.25, [0.30, 0.088, 0.042]),
            (0.5, [0.19, 0.048, 0.030]),
            (0.72, [0.115, 0.040, 0.031]),
            (1.0, [0.050, 0.036, 0.036]),
        ]);
        let batch = [0.95, 0.88, 0.9].mix([1.05, 1.22, 1.15], id.roll(8));
        let core = g.node("core", [0.36, 0.125, 0.058].mix([0.22, 0.07, 0.042], id) * (mottle * 1.6 + grain * 1.2 + 1.0));
        let specks = g.node("specks", perlin([256, 256], 2, 0.9, 100) + mottle * 0.3);
        let sanded = (folds * 0.6 - cloud * 0.4 + mottle + grain * 0.6 + id.roll(9) * 0.12).remap([0.06, 0.36], [0.0, 0.5]);
        let color = (fired * batch * (grain * 1.5 + 1.0))
            .mix([0.33, 0.22, 0.15], sanded)
            .mix(core, flaked * 0.75)
            .mix([0.03, 0.022, 0.02], specks.remap([0.33, 0.27], [0.0, 0.8]))
            .mix([0.5, 0.42, 0.32], specks.remap([0.71, 0.75], [0.0, 0.8]));
        let color = g.node("color", color * (pits * 0.55).max(creases * 0.45).invert());
        let roughness = g.node("roughness", (heat.remap([0.4, 1.0], [0.86, 0.66]) + grain * 0.25).mix(0.94, flaked.max(pits)));
        Self { color, core, roughness, relief, flaked, cloud, mottle, grain }
    }
}

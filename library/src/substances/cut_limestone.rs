//! A sawn face of shelly limestone, with its beds lying across.

use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("substances:cut-limestone");
    let color = g.color("color", [0.53, 0.43, 0.29]);
    let pitting = g.float("pitting", 1.0, 0.0..=2.0);
    let mineral_amount = g.unit("mineral_amount", 1.0);
    let id = g.input("unit_id", 0.5);

    let cloud = g.node("cloud", id.own(perlin([4, 8], 2, 0.6, 400)) - 0.5);
    let mottle = g.node("mottle", mottling([16, 16], 3, 1.0, 410));
    let sand = g.node("sand", value([256, 256], 1, 0.5, 420) - 0.5);
    let sag = cloud * 0.035 + mottle * 0.009 + id.roll(4);
    let beds = g.node("beds", value([2, 32], 4, 0.9, 430).warp(vec2(id.roll(5), sag), 1.0) - 0.5);
    // Some stones are plain, and some are strongly banded.
    let banding = g.node("banding", beds * (id.roll(6).span(0.3, 1.3) + cloud * 2.5).max(0.1));

    // Iron stains some beds, and calcite has healed a few old fractures.
    let iron = g.node("iron", (banding + cloud * 0.7 + mottle * 0.5).ease(0.0, 0.35));
    let veins = g.node("veins", (cloud + mottle * 0.2 - 0.08).abs().ramp(0.012, 0.0) * beds.ramp(0.0, -0.2));
    let stain = [1.0; 3].mix([0.92, 0.82, 0.69], iron).mix([1.2, 1.27, 1.4], veins * 0.6);

    // Shells dissolve along the open beds, and leave flat voids.
    let open = g.node("open", (cloud * 0.5 - beds * 1.2 + id.stray(7, 0.08)).ramp(-0.05, 0.3));
    let hollows = perlin([64, 256], 1, 0.5, 440) * 0.7 + open * 0.24 + sand * 0.22 + 0.09;
    let pinholes = g.spots("pinhole", [128, 128], 450).cones(open.span(0.03, 0.4), sand.abs() + 0.1);
    let voids = g.node("voids", hollows.ramp(0.8, 0.88).max(pinholes.ramp(0.0, 0.35)));
    let pores = g.node("pores", (voids * pitting).saturate());

    let grains = g.spots("grain", [256, 256], 451);
    let grit = grains.cones(0.8, 0.0).ramp(0.0, 0.3) * grains.id.stray(3, 0.22);
    let shell = g.spots("shell", [64, 64], 452);
    let arc = (shell.distance + sand * 0.5 - shell.id.roll(3).span(0.25, 0.65)).abs().ramp(0.18, 0.05);
    let shells = g.node("shells", arc * 0.14.at_least(shell.id) * sand.ramp(-0.05, 0.1));
    let tone = 1.0 + id.stray(3, 0.1) - banding * 0.3 + cloud * 0.24 + mottle * 0.5 + sand * 0.07 + grit + shells * 0.2;
    let stone = color * tone * [1.0; 3].mix(stain, mineral_amount) * [1.0; 3].mix([0.52, 0.46, 0.38], pores);
    let height = g.node("height", 0.5 + beds * 0.015 + mottle * 0.03 + sand * 0.008 - voids * pitting * 0.06);

    g.finish_at(
        [2.0; 2],
        20.0,
        PbrOutput::new()
            .base_color(stone.saturate())
            .roughness((0.72 + open * 0.08 - mottle * 0.3 - veins.max(shells) * 0.15).mix(0.95, pores))
            .occlusion(height.occlusion_at(0.01, 0.006))
            .height(height)
            .extra("minerals", iron.max(veins) * mineral_amount)
            .extra("pores", pores),
    )
}

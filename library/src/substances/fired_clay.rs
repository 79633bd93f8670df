//! Terracotta, whose shade tells where in the kiln each piece stood.

use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("substances:fired-clay");
    let color = g.color("color", [0.50, 0.175, 0.088]);
    let variety = g.unit("variety", 0.8);
    let id = g.input("unit_id", 0.5);

    let flame = g.node("flame", id.own(perlin([16, 8], 2, 0.6, 500)) - 0.5);
    let mottle = g.node("mottle", mottling([64, 64], 2, 0.8, 510));
    let drag = g.node("drag", value([512, 32], 1, 0.5, 520) - 0.5);
    let sand = g.node("sand", sand_grains(530) * 3.0);
    let heat = g.node("heat", id.span(0.08, 0.92) + flame * 0.55 + mottle * 0.4);

    let pits = g.node("pits", g.spots("pit", [128, 128], 540).cones(0.12, sand.abs() + 0.25).ramp(0.0, 0.25));
    let specks = g.node("specks", g.spots("speck", [256, 256], 541).cones(0.07, 0.15).ramp(0.0, 0.25));
    let tone = (1.0 + id.stray(3, 0.1) * variety + (mottle * 0.35 + drag * 0.11 + sand * 0.24)) * pits.span(1.0, 0.45);
    let body = color * [1.0; 3].mix(heat.colorize(&FIRING), variety) * tone;
    let height = g.node("height", 0.5 + flame * 0.1 + mottle * 0.07 + drag * 0.015 + sand * 0.016 - pits * 0.08);

    g.finish_at(
        [2.9; 2],
        20.0,
        PbrOutput::new()
            .base_color(body.mix([0.66, 0.58, 0.46], specks * 0.7).saturate())
            // The hottest pieces have begun to vitrify.
            .roughness((heat.remap([0.0, 0.6], [0.6, 0.8]) + sand * 0.1).mix(0.95, pits.max(specks)))
            .occlusion(height.occlusion_at(0.007, 0.005))
            .height(height),
    )
}

/// Factors on the colour, from overburnt to underfired.
const FIRING: [(f32, [f32; 3]); 6] = [
    (0.0, [0.36, 0.46, 0.66]),
    (0.16, [0.66, 0.62, 0.68]),
    (0.36, [0.88, 0.8, 0.78]),
    (0.55, [1.0, 1.04, 1.0]),
    (0.8, [1.1, 1.36, 1.3]),
    (1.0, [1.18, 2.0, 2.3]),
];

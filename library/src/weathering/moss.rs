//! Colonies of moss: cushions of small shoots, with a thin dark fringe.

use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("weathering:moss");
    let amount = g.unit("amount", 0.55);
    let softness = g.float("softness", 0.1, 0.01..=0.3);
    let depth = g.float("depth", 0.04, 0.0..=0.2);
    let dark = g.color("dark_color", [0.018, 0.046, 0.003]);
    let light = g.color("light_color", [0.2, 0.3, 0.012]);
    let Substrate { height, base_color, roughness } = g.substrate();
    let metallic = g.input("metallic", 0.0);
    let bias = g.input("bias", 1.0);
    let shelter = g.input("shelter", 0.5);
    let coverage = g.input("coverage", 1.0);

    let dome = |cells, seed| Voronoi::new().period(cells).seed(seed).pow(2.0).remap([0.0, 0.6], [1.0, 0.0]);
    let ragged = g.node("ragged", perlin([32, 32], 4, 0.8, 110) - 0.5);
    let cushions = g.node("cushions", dome(64, 120) * 0.6 + perlin([16, 16], 3, 0.7, 130).ramp(0.35, 0.65) * 0.4);
    let shoot = |seed| Voronoi::new().period(256).seed(seed).ramp(0.7, 0.05);
    let leaves = g.node("leaves", (perlin([256, 256], 1, 0.5, 140) * 5.0).sin());
    let shoots = g.node("shoots", (shoot(150).max(shoot(160) * 0.85) + leaves * 0.14).saturate());

    let colonies = g.node("colonies", perlin([4, 4], 4, 0.65, 100) - 0.5);
    let vigour = g.node("vigour", colonies * 1.7 + ragged * 0.7 + cushions * 0.12 + shoots * 0.12 + 0.11);
    let habitat = g.node("habitat", ((vigour + shelter * 0.6).saturate() * bias).saturate());
    let reach = g.node("reach", amount * coverage.saturate());
    let mask = g.node("mask", habitat.contour(reach, softness));
    // A colony is a film at its rim, and thickens inwards.
    let body = g.node("body", habitat.contour(reach, softness + 0.16).sqrt());
    let pile = g.node("pile", cushions * 0.6 + shoots * 0.25 + ragged * 0.6 + 0.2);

    let fresh = perlin([8, 8], 4, 0.7, 170).remap([0.36, 0.64], [0.35, 1.0]);
    let tips = g.node("tips", shoots.span(0.15, 1.0) * cushions.span(0.35, 1.0) * fresh);
    let dried = g.node("dried", (perlin([8, 8], 5, 0.8, 180) + shoots * 0.04).remap([0.53, 0.66], [0.0, 0.85]));
    let hue = [1.0; 3].mix([1.45, 0.72, 1.3], dried);
    let green = g.node("green", (dark.mix(light, tips * body) * hue).saturate());

    g.finish(
        PbrOutput::new()
            .base_color(base_color.mix(green, mask.sqrt()))
            .roughness(roughness.mix(0.94, mask))
            .metallic(metallic * mask.invert())
            .height((height + depth * body * pile.saturate()).min(height.max(1.0)))
            .normal_strength(0.01)
            .extra("mask", mask)
            .extra("pile", pile.saturate()),
    )
}

//! Colonies of moss: cushions of small shoots, inside a dark film of algae.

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

    let clumps = g.node("clumps", perlin([16, 16], 2, 0.8, 110) - 0.5);
    let tufts = g.node("tufts", perlin([128, 128], 1, 0.5, 130) * 1.3 - 0.65);
    let mounds = g.cells("mounds", 64, 120);
    let from_crown = g.node("from_crown", mounds.distance() + tufts * 0.3);
    let cushions = g.node("cushions", (1.0 - from_crown * from_crown * 1.5).saturate());
    // From above, a shoot is a star of five leaves.
    let stems = g.cells("stems", 256, 140);
    let [x, y] = stems.outward();
    let leaves = (y.atan2(x) * 5.0 + stems.random(0)).sin() * 0.45 + 1.0;
    let star = (stems.distance() * leaves).ramp(0.85, 0.05);
    let shoots = g.node("shoots", (star * stems.id().span(0.55, 1.1) + tufts * 0.4 + 0.1).saturate());

    let colonies = g.node("colonies", perlin([4, 4], 2, 0.7, 100) - 0.5);
    let vigour = g.node("vigour", colonies * 1.15 + clumps * 0.55 + cushions * 0.12 + shoots * 0.13 + 0.07);
    let habitat = g.node("habitat", ((vigour + shelter * 0.6).saturate() * bias).saturate());
    let reach = g.node("reach", amount * coverage.saturate());
    let mask = g.node("mask", habitat.contour(reach, softness));
    let grown = g.node("grown", mask.ease(0.5, 0.95));
    // A colony thickens inwards.
    let body = g.node("body", habitat.contour(reach, softness + 0.14) * grown);
    let pile = g.node("pile", (cushions * 0.42 + shoots * 0.24 + clumps * 1.1 + 0.34).saturate());

    let health = g.node("health", value([8, 8], 3, 0.8, 170) + mounds.id() * 0.16 + tufts * 0.2);
    let tips = shoots
        * shoots.span(0.6, 1.5)
        * cushions.span(0.4, 1.0)
        * (clumps + colonies * 0.5).remap([-0.15, 0.2], [0.35, 0.95]);
    let tips = g.node("tips", tips);
    let hue = health.colorize(&[
        (0.35, [0.8, 0.8, 1.9]),
        (0.55, [1.1, 0.9, 1.9]),
        (0.7, [1.4, 0.95, 1.6]),
        (0.85, [1.25, 0.62, 2.4]),
    ]);
    let green = (dark.mix(light, (tips * body.span(0.45, 1.0)).saturate()) * hue).saturate();
    let film = base_color.mix(base_color * [0.3, 0.36, 0.17] + dark * 0.4, mask.ramp(0.0, 0.7));

    g.finish(
        PbrOutput::new()
            .base_color(film.mix(green, grown))
            .roughness(roughness.mix(0.94, grown))
            .metallic(metallic * mask.invert())
            .height((height + depth * body * pile * shelter.span(0.45, 1.0)).min(height.max(1.0)))
            .normal_strength(0.01)
            .extra("mask", mask),
    )
}

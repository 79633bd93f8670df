//! Growth rings that run across, each darkening slowly and ending sharply.

use crate::draft::*;

const RINGS: f32 = 24.0;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("patterns:wood");
    let warp = g.float("warp", 0.06, 0.0..=0.5);
    let fibre = g.float("fibre", 0.015, 0.0..=0.2);
    let sharpness = g.float("sharpness", 2.2, 0.2..=8.0);
    let early_color = g.color("early_color", [0.235, 0.140, 0.072]);
    let late_color = g.color("late_color", [0.085, 0.043, 0.022]);

    let sway = g.node("sway", perlin([2, 4], 2, 0.35, 7600) - 0.5);
    let fibres = g.node("fibres", value([16, 128], 2, 1.0, 7610));
    // Good and lean years make wide and narrow rings.
    let seasons = value([1, 8], 1, 0.5, 7620) * 0.035;
    let year = g.node("year", ((down() + seasons + sway * warp * 2.2 + fibres * fibre * 0.8) * RINGS).fract());
    let rings = g.node("rings", year.ramp(0.0, 0.82).pow(sharpness) * year.ease(1.0, 0.82));
    let streaks = value([2, 16], 4, 0.8, 7630).remap([0.25, 0.75], [0.78, 1.22]);

    g.finish(
        PbrOutput::new()
            .base_color((early_color.mix(late_color, rings) * streaks * fibres.span(0.85, 1.15)).saturate())
            .roughness(rings.span(0.68, 0.5) + fibres * 0.08)
            .height(rings.mix(fibres, 0.3).span(0.35, 0.65))
            .normal_strength(0.01)
            .extra("rings", rings),
    )
}

//! A roof of terracotta barrel tiles.

use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:clay-roof-tiles");
    let weathering = g.unit("weathering", 0.5);
    let roof = g.layer("layout", Subgraph::new("layouts:lapped-courses"));
    let (id, arch, along) = (roof.extra("unit_id"), roof.extra("arch"), roof.extra("local_v"));
    let lip = roof.extra("lip_band");
    let clay = g.layer("clay", Subgraph::new("substances:fired-clay").input("unit_id", id));

    let ragged = g.node("ragged", perlin([64, 64], 4, 0.8, 1200) - 0.5);
    let damp = g.node("damp", perlin([8, 4], 2, 0.7, 1210) - 0.5);
    let chips = g.node("chips", (along + ragged * 0.5 + id.stray(8, 0.05)).ramp(1.0, 1.03));
    let height = g.node("height", (roof.extra("profile") + (clay.height() - 0.5) * 0.2 - chips * 0.05).saturate());

    // Soot lies where the rain runs, and under each lip where it cannot reach.
    let sheltered = g.node("sheltered", arch.ease(0.6, 0.0) * 0.55 + along.ease(0.2, 0.0) * 0.5);
    let streaks = value([256, 16], 1, 0.5, 1220) - 0.5;
    let exposure = sheltered + damp * 0.7 + ragged * 1.2 + streaks * 0.2 + id.roll(9) * 0.3;
    let soot = g.node("soot", (exposure.ramp(0.0, 1.0) * weathering.sqrt() * 1.25).min(0.92));
    let bleached = clay.base_color().mix([0.6, 0.4, 0.27], (arch * arch * along * weathering * 0.35).max(chips * 0.5));
    let sooty = bleached.mix([0.035, 0.03, 0.025], soot) * roof.extra("mask").max(lip).span(0.4, 1.0);

    // Lichen grows in rosettes on the crowns of some tiles.
    let rosettes = g.cells("rosette", 64, 1230);
    let habitat = damp * 0.7 + id.roll(10) * 0.3 + rosettes.id() * 0.35 + arch * 0.25 - 0.62;
    let vigour = g.node("vigour", habitat - rosettes.distance() * 0.6 + ragged * 0.9 - sheltered * 0.3);
    let lichen = g.node("lichen", (vigour + weathering * 0.32).ramp(0.08, 0.14) * weathering.ramp(0.0, 0.2));
    let species = [0.42, 0.44, 0.35].mix([0.55, 0.38, 0.07], rosettes.random(0).at_least(0.75));

    g.finish_at(
        [2.9; 2],
        100.0,
        PbrOutput::new()
            .base_color(sooty.mix(species * (ragged * 1.5 + 0.9), lichen * 0.85))
            .roughness(clay.roughness().mix(0.95, soot.max(lichen)))
            .occlusion(height.occlusion_at(0.1 / 2.9, 0.025))
            .height(height),
    )
}

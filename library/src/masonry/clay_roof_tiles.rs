//! A roof of terracotta barrel tiles.

use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:clay-roof-tiles");
    let weathering = g.unit("weathering", 0.5);
    let roof = g.layer("layout", Subgraph::new("layouts:lapped-courses"));
    let (id, arch, along) = (roof.extra("unit_id"), roof.extra("arch"), roof.extra("local_v"));
    let lip = roof.extra("lip_band");
    let clay = g.layer("clay", Subgraph::new("substances:fired-clay").input("unit_id", id));

    let ragged = g.node("ragged", mottling([32, 32], 3, 1.0, 1200));
    let sand = g.node("sand", sand_grains(1205));
    let damp = g.node("damp", perlin([8, 4], 2, 0.7, 1210) - 0.5);
    let chips = g.node("chips", (along + ragged * 0.3 + id.stray(8, 0.05)).ramp(0.99, 1.05));
    let height = g.node("height", (roof.extra("profile") + (clay.height() - 0.5) * 0.2 - chips * 0.03).saturate());

    // Soot lies where the rain runs, and under each lip where it cannot reach.
    let sheltered = g.node("sheltered", arch.ease(0.6, 0.0) * 0.55 + along.ease(0.2, 0.0) * 0.5);
    let streaks = value([256, 16], 1, 0.5, 1220) - 0.5;
    let exposure = sheltered + damp * 0.7 + ragged + sand * 0.6 + streaks * 0.25 + id.roll(9) * id.roll(9) * 0.5;
    let soot = g.node("soot", (exposure.ramp(0.0, 1.0) * weathering.sqrt() * 1.25).min(0.92));
    let bleached = clay.base_color().mix([0.6, 0.4, 0.27], (arch * arch * along * weathering * 0.35).max(chips * 0.5));
    let sooty = bleached.mix([0.035, 0.03, 0.025], soot) * roof.extra("mask").max(lip).span(0.4, 1.0);

    // Lichen grows in rosettes on the crowns of some tiles.
    let rosettes = g.cells("rosette", 128, 1230);
    let habitat = damp * 0.7 + id.roll(10) * 0.3 + rosettes.id() * 0.35 + arch * 0.25 - 0.67;
    let vigour = g.node("vigour", habitat - rosettes.distance() * 0.6 + ragged + sand * 0.9 - sheltered * 0.3);
    let lichen = g.node("lichen", (vigour + weathering * 0.36).ramp(0.07, 0.2) * weathering.ramp(0.0, 0.2));
    let species = [0.33, 0.33, 0.25].mix([0.46, 0.32, 0.07], (id.roll(11) + rosettes.random(0) * 0.3).at_least(0.95));

    g.finish_at(
        [2.9; 2],
        100.0,
        PbrOutput::new()
            .base_color(sooty.mix(species * (sand * 2.0 + 0.9), lichen * 0.85))
            .roughness(clay.roughness().mix(0.95, soot.max(lichen)))
            .occlusion(height.occlusion_at(0.1 / 2.9, 0.025))
            .height(height),
    )
}

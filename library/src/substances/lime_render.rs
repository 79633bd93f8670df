//! Thrown lime stucco under paint.

use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("substances:lime-render");
    let skim = g.unit("smoothness", 0.0);
    let color = g.color("color", [0.5, 0.5, 0.48]);

    // Clots of mortar stand on a sandy ground, and the float has flattened the tallest.
    let throw = g.node("throw", perlin([8, 8], 2, 0.6, 200));
    let clots = g.node("clots", perlin([32, 32], 4, 0.95, 210) + (throw - 0.5) * 0.2);
    let raised = g.node("raised", clots.ease(0.455, 0.555));
    let sand = g.node("sand", sand_grains(220) * 3.0);
    let lumps = g.node("lumps", raised * 0.1 + (clots - 0.5) * 0.35 + sand * raised.span(0.035, 0.018) - 0.04);

    // Each pass of the trowel ends in a low step.
    let pass = g.node("pass", ((perlin([4, 8], 2, 0.4, 230) + clots * 0.025) * 5.0).fract());
    let trowel = g.node("trowel", (pass - pass.ease(0.88, 1.0) - 0.45) * throw.ramp(0.38, 0.58));

    let pits = g.node("pits", g.spots("pit", [128, 128], 240).cones(0.09, sand.abs()).ramp(0.0, 0.25));
    let wash = g.node("wash", mottling([4, 4], 3, 0.5, 290));
    let opening = g.node("opening", wash.ramp(0.02, -0.12));
    let cracks = g.node("cracks", crack_distance(4, 260).ramp(0.0014, 0.0002) * opening * skim.span(1.0, 0.3));
    let voids = g.node("voids", (pits * skim.span(1.0, 0.12)).max(cracks));

    let texture = (lumps + trowel * 0.05).mix(trowel * 0.022 + sand * 0.007, skim);
    let height = g.node("height", 0.5 + (throw - 0.5) * skim.span(0.3, 0.08) + texture - voids * 0.1);

    let dust = (raised - 0.6) * 0.1 + sand * 0.1;
    let tone = (1.0 + wash * skim.span(0.42, 0.24) + dust.mix(trowel * 0.06 + sand * 0.03, skim)) * (1.0 - voids * 0.4);
    let roughness = raised.span(0.93, 0.82).mix(0.66 - trowel * 0.14, skim) + sand * 0.06;

    g.finish_at(
        [2.0; 2],
        20.0,
        PbrOutput::new()
            .base_color((color * tone).saturate())
            .roughness(roughness.mix(0.96, voids))
            .occlusion(height.occlusion_at(0.01, 0.008))
            .height(height)
            .extra("cracks", cracks),
    )
}

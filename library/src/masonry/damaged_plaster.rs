//! Two coats of render, falling off the brick wall.

use super::brick::HOST;
use super::plaster::render;
use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:damaged-plaster");
    let loss = g.unit("loss", 0.45);
    let brick = g.layer("brick", Subgraph::new(HOST.key));
    let finish = render(&g, "finish", 0.75, [0.68, 0.66, 0.615]);

    // The finish is brittle and breaks off in plates. The undercoat crumbles, and keys into the joints.
    let ragged = g.node("ragged", mottling([32, 32], 3, 0.45, 900));
    let sand = g.node("sand", sand_grains(910) * 3.0);
    let damp = g.node("damp", perlin([4, 4], 2, 0.55, 921) - 0.5);
    let plates = Voronoi::new().period(16).seed(930);
    let wander = g.node("wander", mottling([32, 32], 2, 0.4, 935));
    let broken = |output| plates.clone().output(output).warp(vec2(ragged, wander), 0.04);
    let plate = g.node("plate", broken(VoronoiOutput::Cell));
    let grip = g.node("grip", (damp * 1.6 + plate * 0.13 + ragged * 0.13 + 0.46).remap([0.0, 1.0], [0.04, 0.96]));
    let keyed = damp * 1.6 + ragged * 0.35 + sand * 0.03 + brick.extra("mortar_mask") * 0.035 + 0.6;
    let key = g.node("key", keyed.min(0.98).max(grip + 0.012));
    let (sound, stuck) = (g.node("sound", grip - loss), g.node("stuck", key - loss));
    let remaining = g.node("remaining", sound.ramp(0.0, 0.008));
    let undercoat = g.node("undercoat", stuck.ramp(0.0, 0.012));

    let bed = (stuck.remap([0.0, 0.06], [0.73, 0.8]) + ragged * 0.16 + sand * 0.05).max(brick.height());
    let fissures = g.node("fissures", broken(VoronoiOutput::Edge).ramp(0.02, 0.004) * sound.ramp(0.2, 0.04));
    let top = finish.height() * 0.5 + 0.65 + sound.ramp(0.12, 0.0) * plate * 0.04 - fissures * 0.04;
    let height = g.node("height", brick.height().mix(bed, undercoat).mix(top, remaining));

    // Lime stays on the bricks that were bared last, and the damp that loosened it has stained what is left.
    let haze = g.node("haze", (stuck + ragged * 0.5 + sand * 0.15).ramp(-0.16, 0.06) * loss.ramp(1.0, 0.8) * 0.4);
    let bared = brick.base_color().mix([0.46, 0.42, 0.36], haze);
    let sandy = (1.0 + sand * 0.8 + ragged * 1.1) * [0.37, 0.315, 0.235] * sound.remap([-0.03, 0.0], [1.0, 0.72]);
    let runs = mottling([32, 2], 2, 0.7, 940);
    let tide = (damp * 1.6 + 0.52 + ragged * 0.5 + runs * 0.8 - loss).ease(0.3, -0.05);
    let stained = finish.base_color() * [1.0; 3].mix([0.76, 0.725, 0.65], tide) * fissures.span(1.0, 0.4);

    g.finish_at(
        [2.0; 2],
        HOST.relief_mm,
        PbrOutput::new()
            .base_color(bared.mix(sandy, undercoat).mix(stained, remaining))
            .roughness(brick.roughness().mix(0.96, undercoat).mix(finish.roughness(), remaining))
            .occlusion(HOST.occlusion(height))
            .height(height)
            .extra("remaining", remaining),
    )
}

//! Glazed wall tiles, set by hand.

use super::slabs::Lattice;
use crate::draft::*;

/// 250 mm from joint to joint, and all but true.
const TILES: Lattice =
    Lattice { tile_mm: 1000.0, columns: 4, rows: 4, offset: 0.0, joint: 2.0, bevel: 1.0, irregularity: 0.1 };

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:ceramic-tile");
    let color = g.color("color", [0.72, 0.715, 0.69]);
    let (glaze, grime) = (g.unit("glaze", 1.0), g.unit("grime", 0.4));

    let tiles = TILES.lay(&g);
    let id = tiles.id;
    // The glaze flowed in the kiln, so reflections waver, and each tile throws them another way.
    let flow = g.node("flow", id.own(perlin([8, 8], 2, 0.35, 1300)) - 0.5);
    let peel = g.node("peel", perlin([64, 64], 1, 0.5, 1310) - 0.5);
    let sand = g.node("sand", value([512, 512], 1, 0.5, 1320) - 0.5);
    let shoulder = g.node("shoulder", tiles.inset.ramp(10.0, 1.0));
    let face = 0.6 + tiles.lean(0.01, 0.45) + flow * 0.06 + peel * 0.0012 - shoulder * shoulder * 0.09;
    let height = g.node("height", (sand * 0.02 + peel * 0.03 + 0.47).mix(face, tiles.mask()));

    let crazed = Voronoi::new().period(32).seed(1330).output(VoronoiOutput::Edge).ramp(0.028, 0.006);
    let crazing = g.node("crazing", crazed * (flow + id.roll(8) * 0.6).ramp(0.42, 0.65));
    let pinholes = g.node("pinholes", g.spots("pinhole", [128, 128], 1340).cones(0.015, 0.3).ramp(0.0, 0.2));

    // A cloth misses the joints and the edges, and water dries to rings and runs of scale.
    let neglect = g.node("neglect", (mottling([4, 4], 2, 0.6, 1350) + peel * 0.1).ramp(-0.15, 0.17));
    let drops = g.spots("drop", [32, 32], 1360).cones(neglect * 0.5, peel.abs());
    let rings = drops.curve(&[[0.0, 0.0], [0.08, 1.0], [0.25, 0.35]]);
    let runs = value([128, 8], 1, 0.5, 1370).ramp(0.65, 0.95) * neglect;
    let scale = g.node("scale", rings.max(runs) * grime);
    let edging = (tiles.inset / neglect.span(4.0, 20.0)).ease(1.0, 0.0) * neglect.span(0.1, 0.6);
    let film = g.node("film", (edging + crazing * 0.6 + neglect * 0.05) * grime + scale * 0.08);

    let batch = id.roll(9).colorize(&[(0.0, [0.945, 0.952, 0.96]), (0.5, [1.0; 3]), (1.0, [1.025, 1.02, 1.0])]);
    let body = batch * (1.0 + flow * 0.05 + shoulder * 0.03 - pinholes * 0.4 - crazing * 0.06);
    let glazed = color * body * [1.0; 3].mix([0.6, 0.53, 0.4], film);
    let grout = [0.33, 0.32, 0.3].mix([0.07, 0.06, 0.04], grime.sqrt() * neglect.span(0.65, 1.0)) * (sand * 0.5 + 1.0);
    let gloss = (sand * 0.1 + 0.62).mix(id.roll(10) * 0.03 + 0.06, glaze) + scale * 0.3 + film * 0.4;

    g.finish_at(
        [1.0; 2],
        20.0,
        PbrOutput::new()
            .base_color(grout.mix(glazed, tiles.mask()).saturate())
            .roughness(0.92.mix(gloss.min(0.92), tiles.mask()))
            .occlusion(height.occlusion_at(0.02, 0.008))
            .height(height),
    )
}

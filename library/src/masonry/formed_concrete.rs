//! Fair-faced concrete, cast against plywood panels.

use super::formwork::{Ties, grey_cement};
use super::slabs::Lattice;
use crate::draft::*;

const PANELS: Lattice =
    Lattice { tile_mm: 2000.0, columns: 2, rows: 2, offset: 0.0, joint: 1.0, bevel: 4.0, irregularity: 0.12 };

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:formed-concrete");
    let color = g.color("color", [0.165, 0.162, 0.15]);
    let seam_strength = g.unit("seams", 1.0);
    let tie_strength = g.unit("ties", 0.55);

    let panels = PANELS.lay(&g);
    let cement = grey_cement(&g, panels.id, 0.3);
    let ragged = g.node("ragged", mottling([64, 64], 2, 0.7, 610));
    let holes = Ties::new(&g, 4, PANELS.tile_mm, ragged);

    // Where a seam leaked, it has a dark and sandy border.
    let leak = g.node("leak", value([16, 16], 1, 0.5, 620).ramp(0.35, 0.95));
    let border =
        g.node("border", ((panels.inset + ragged * 30.0) / leak.span(10.0, 55.0)).ease(1.0, 0.0) * leak.span(0.3, 1.0));
    let spalls = (panels.inset - ragged * leak * 45.0).ramp(4.0, 1.0);
    let seam = g.node("seam", panels.mask().invert().max(spalls));
    let seams = g.node("seams", seam * seam_strength);
    let shown = g.node("shown", tie_strength.ramp(0.0, 0.5));
    let ties = g.node("ties", holes.mask * shown);

    let face = cement.height() + 0.2 + panels.lean(0.025, 0.05) + panels.inset.ease(0.0, 400.0) * 0.04;
    let height = g.node("height", (face - seams * 0.1 - holes.depth * tie_strength * 0.9).max(0.0));

    let at_seams = (seam * 0.45 + border * 0.32) * seam_strength;
    let at_ties = (holes.depth * holes.depth * 0.55 + holes.mask * 0.2 + holes.halo * 0.16) * shown;
    let dripped = [1.0; 3].mix([0.72, 0.66, 0.58], holes.drip * holes.id.sqrt() * shown);
    let tone = dripped * at_seams.invert() * at_ties.invert();

    g.finish_at(
        [2.0; 2],
        20.0,
        PbrOutput::new()
            .base_color((cement.base_color() * 2.0 * color * tone).saturate())
            .roughness(
                (cement.roughness() - 0.08 + panels.id.stray(5, 0.05)).mix(0.92, (border * seam_strength).max(ties)),
            )
            .occlusion(height.occlusion_at(0.01, 0.012))
            .height(height)
            .extra("seams", seams)
            .extra("ties", ties)
            .extra("unit_id", panels.id),
    )
}

//! Dark, opaque glazing, with the arcs that a cloth left and the tracks of dried rain.

use crate::draft::*;

/// Fine arcs about scattered points, which fade before they meet the next.
fn wipes(g: &Draft, name: &'static str, seed: u32) -> Expr {
    let cells = g.cells(name, 4, seed);
    let [along, _] = cells.turned();
    let lines = (cells.distance() * 23.0 + (cells.distance() * 9.0 + cells.id()).sin() * 0.6).sin().remap([-1.0, 1.0], [0.45, 1.0]);
    lines * (cells.distance() - 0.36).abs().ease(0.2, 0.04) * along.ease(-0.05, 0.3) * cells.edge().ease(0.0, 0.14)
}

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:glass");
    let smudge = g.unit("smudge", 0.25);

    let haze = g.node("haze", perlin([4, 4], 5, 0.6, 521).ramp(0.38, 0.7));
    let tracks = perlin([64, 2], 3, 0.6, 531).ramp(0.54, 0.7) * haze;
    let spots = g.spots("spots", [64, 64], 541).cones(haze * 0.3, 0.0).ramp(0.0, 0.3);
    let marks = wipes(&g, "wipes", 551).max(wipes(&g, "more_wipes", 561)) * 0.55 + tracks * 0.5 + spots * 0.5 + haze * 0.2;
    let film = g.node("film", marks.saturate() * smudge);
    let output = PbrOutput::new()
        .base_color([0.02, 0.058, 0.066].mix([0.09, 0.12, 0.12], film * 0.6))
        .roughness(film.span(0.04, 0.5))
        .metallic(0.5);
    g.finish_at([2.0; 2], 0.0, output)
}

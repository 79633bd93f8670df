//! Dark, opaque glazing, with the arcs that a cloth left and the tracks of dried rain.

use crate::draft::*;

/// Fine arcs about scattered points, which fade before they meet the next.
fn wipes(g: &Draft, name: &'static str, seed: u32) -> Expr {
    let cells = g.cells(name, 4, seed);
    let [x, y] = cells.outward();
    let along = x * cells.id().cos() + y * cells.id().sin();
    let lines = (cells.distance() * 23.0 + (cells.distance() * 9.0 + cells.id()).sin() * 0.6)
        .sin()
        .remap([-1.0, 1.0], [0.45, 1.0]);
    lines
        * (cells.distance() - 0.36).abs().ease(0.2, 0.04)
        * (along + 0.1).ease(0.0, 0.45)
        * cells.edge().ease(0.0, 0.14)
}

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:glass");
    let smudge = g.unit("smudge", 0.25);

    let haze = g.node("haze", value([8, 8], 5, 0.6, 521).ramp(0.35, 0.75));
    let tracks = value([128, 4], 2, 0.6, 531).ramp(0.62, 0.9) * haze;
    let spots = g.spots("spots", [64, 64], 541).cones(haze * 0.3, 0.0).ramp(0.0, 0.3);
    let marks = wipes(&g, "wipes", 551).max(wipes(&g, "more_wipes", 561)) * haze.span(0.35, 0.9)
        + tracks * 0.5
        + spots * 0.5
        + haze * 0.3;
    let film = g.node("film", marks.saturate() * smudge);
    let output = PbrOutput::new()
        .base_color([0.02, 0.058, 0.066].mix([0.12, 0.16, 0.16], film))
        .roughness(film.span(0.04, 0.6))
        .metallic(0.5);
    g.finish_at([2.0; 2], 0.0, output)
}

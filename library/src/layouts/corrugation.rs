//! Corrugated sheet: waves across, and two rows of screws on alternate crests.

use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("layouts:corrugation");
    let wave = g.node("wave", 0.5 - (across() * 16.0).cos() * 0.5);

    // In millimetres from the nearest screw.
    let x = g.node("x", (((across() * 8.0).fract() - 0.25) * 150.0).abs());
    let y = g.node("y", (((down() * 2.0).fract() - 0.5) * 600.0).abs());
    let washers = g.node("washers", x.hypot(y).ease(13.0, 10.5));
    let hexagon = x.max(x * 0.5 + y * 0.866);
    let fixings = g.node("fixings", hexagon.ease(7.0, 4.5));
    let profile = wave.span(0.04, 0.78).mix(0.83, washers) + fixings * 0.14;

    let output = PbrOutput::new().extra("profile", profile).extra("fixings", fixings).extra("washers", washers);
    g.finish_at([1.2; 2], 0.0, output.extra("mask", wave))
}

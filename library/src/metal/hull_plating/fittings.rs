//! What is set into the panels. Lengths are in metres.

use super::panels::Panels;
use crate::draft::*;

pub(super) struct Fitting {
    /// What it adds to the panel's height.
    pub relief: Wire,
    /// Its openings, which are in shadow.
    pub gaps: Wire,
}

/// The signed distance to a box with round corners.
fn rounded_box(g: &Draft, name: &'static str, place: [Expr; 2], half: [f32; 2], radius: f32) -> Wire {
    let (g, [x, y]) = (g.scoped(name), place);
    let (x, y) = (g.node("past_x", x - (half[0] - radius)), g.node("past_y", y - (half[1] - radius)));
    let outside = g.node("out_x", x.max(0.0)).hypot(g.node("out_y", y.max(0.0)));
    g.node("distance", outside + x.max(y).min(0.0) - radius)
}

/// Domed heads, in a line inside each panel's edge.
pub(super) fn rivets(g: &Draft, panels: &Panels) -> Wire {
    const PITCH: f32 = 0.0625;
    let from_head = |name, place: Wire| g.node(name, ((place / PITCH).fract() - 0.5) * PITCH);
    let distance = from_head("rivet_x", panels.place[0]).hypot(from_head("rivet_y", panels.place[1]));
    let reach = g.node("rivet_reach", distance.ramp(0.0, 0.011));
    g.node("rivets", (reach * reach).invert() * PITCH.at_least(panels.inset) * panels.has_louvres.invert())
}

/// A raised door with two hinges and a sunken handle.
pub(super) fn hatch(g: &Draft, panels: &Panels) -> Fitting {
    let [x, y] = panels.place;
    let door = rounded_box(g, "door", [x.abs(), y.abs()], [0.155, 0.165], 0.05);
    let hinges = rounded_box(g, "hinges", [(x + 0.15).abs(), (y.abs() - 0.075).abs()], [0.03, 0.022], 0.006);
    let well = rounded_box(g, "well", [(x - 0.09).abs(), y.abs()], [0.028, 0.05], 0.016);
    let hinge = g.node("hinge", hinges.ease(0.003, -0.005));
    let sunk = g.node("sunk", well.ease(0.003, -0.004) * (x - 0.09).abs().ease(0.005, 0.011));
    let slit = g.node("slit", door.abs().ease(0.007, 0.002) * hinge.invert());
    let relief = (door.ease(0.0, -0.016) * 0.16).mix(0.32, hinge) - slit * 0.25 - sunk * 0.45;
    Fitting {
        relief: g.node("hatch_relief", relief * panels.has_hatch),
        gaps: g.node("hatch_gaps", (slit + sunk * 0.8) * panels.has_hatch),
    }
}

/// Slats that open downward, in a raised frame.
pub(super) fn louvres(g: &Draft, panels: &Panels) -> Fitting {
    let [x, y] = panels.place;
    let vent = rounded_box(g, "vent", [x.abs(), y.abs()], [0.2, 0.08], 0.012);
    let opening = g.node("opening", vent.ease(0.002, -0.003) * panels.has_louvres);
    let slat = g.node("slat", (y / 0.04).fract());
    let slope = slat.ramp(0.0, 0.6) * slat.ease(0.75, 0.6);
    let frame = vent.ease(0.02, 0.012) * panels.has_louvres * 0.14;
    Fitting {
        relief: g.node("louvre_relief", frame.mix(slope.span(-0.35, 0.2), opening)),
        gaps: g.node("louvre_gaps", (slat.ease(0.58, 0.7) + slat.ramp(0.25, 0.0)).min(1.0) * opening),
    }
}

//! Divides the hull into whole, half and quarter panels. Lengths are in metres.

use crate::draft::*;

pub(super) struct Panels {
    pub id: Wire,
    /// From the panel's centre.
    pub place: [Wire; 2],
    /// The distance to the nearest seam.
    pub inset: Wire,
    pub has_hatch: Wire,
    pub has_louvres: Wire,
}

pub(super) fn panels(g: &Draft) -> Panels {
    // Eight bays of 1 m by ½ m, in a half bond.
    let row = g.node("row", (down() * 4.0).floor());
    let along = g.node("along", (across() + row * 0.25).fract() * 2.0);
    let (x, y) = (g.node("bay_x", along.fract()), g.node("bay_y", (down() * 4.0).fract() * 0.5));
    // The eight plans are dealt out, not drawn one by one, so that every seed has each size and fitting.
    let bay = row * 2.0 + along.floor();
    let plan = g.node("plan", ((bay * 3.0 + (cell_ids([1, 1], 8400) * 8.0).floor()) / 8.0).fract() * 8.0);
    let is_plan = |number: f32| 0.5.at_least((plan - number).abs());

    let halved = g.node("halved", plan.at_least(2.5));
    let side = g.node("side", x.at_least(0.5) * halved);
    let chosen_side = g.node("chosen_side", (side - (plan * 0.5).fract() * 2.0).abs());
    let quartered = g.node("quartered", plan.at_least(4.5) * chosen_side);
    let tier = g.node("tier", y.at_least(0.25) * quartered);

    let (half_width, half_height) =
        (g.node("half_width", halved.span(0.5, 0.25)), g.node("half_height", quartered.span(0.25, 0.125)));
    let place = [g.node("x", x - side * 0.5 - half_width), g.node("y", y - tier * 0.25 - half_height)];
    Panels {
        id: g.node("id", unit_id(along.floor() * 2.0 + side, row * 2.0 + tier, 8410)),
        place,
        inset: g.node("inset", (half_width - place[0].abs()).min(half_height - place[1].abs())),
        has_hatch: g.node("has_hatch", (is_plan(3.0) + is_plan(4.0)) * chosen_side),
        has_louvres: g.node("has_louvres", is_plan(5.0) * quartered + is_plan(6.0) * tier),
    }
}

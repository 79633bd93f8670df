//! A ramp round the centre, which `twist` winds into a spiral. It is 0 outside its disc, so that it tiles.

use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("patterns:angular_gradient");
    let offset = g.unit("offset", 0.0);
    let twist = g.float("twist", 0.0, -4.0..=4.0);

    let (x, y) = (g.node("x", across() - 0.5), g.node("y", down() - 0.5));
    let distance = g.node("distance", x.hypot(y));
    let turns = y.atan2(x) + twist * 2.0 * distance + offset;
    let gradient = g.node("gradient", turns.fract() * 0.5.at_least(distance));

    g.finish(PbrOutput::new().base_color(gradient).extra("gradient", gradient))
}

//! A ramp outward from the centre. It is flat beyond the largest disc that fits, so that it tiles.

use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("patterns:radial_gradient");
    let inner = g.float("inner", 0.0, 0.0..=0.5);
    let radius = g.float("radius", 0.5, 0.0..=0.5);

    let distance = g.node("x", across() - 0.5).hypot(g.node("y", down() - 0.5));
    let gradient = g.node("gradient", ((distance.min(0.5) - inner) / (radius - inner)).saturate());

    g.finish(PbrOutput::new().base_color(gradient).height(gradient).normal_strength(0.01).extra("gradient", gradient))
}

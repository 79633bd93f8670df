//! Courses of boards with staggered butt joints. `edge_distance` is from the middle of the joint.

use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("layouts:board-lattice");
    let rows = g.count("rows", 8);
    let split = g.unit("split", 1.0);
    let [joint_width, bevel] = g.joint(0.0012, 0.0008);
    let irregularity = g.unit("irregularity", 0.3);

    let level = g.node("level", down() * rows);
    let row = g.node("row", level.floor());
    let course = g.node("course", unit_id(0.0, row, 601));
    // A step from course to course keeps the joints of neighbours apart.
    let run = g.node("run", (across() + row * 0.27 + course * 0.16).fract());
    let whole = course.roll(0).at_least(split);
    let cut = g.node("cut", course.roll(1).span(0.3, 0.7).max(whole));
    let second = g.node("second", run.at_least(cut));
    let length = g.node("length", cut.mix(cut.invert(), second));
    let id = g.node("unit_id", unit_id(second, row, 602));
    let local_u = g.node("local_u", ((run - cut * second) / length).saturate());
    let local_v = g.node("local_v", level.fract());

    // Boards shrink unevenly, and their ends are not sawn quite square.
    let shrunk = id.own(perlin([4, 8], 2, 0.5, 610)).remap([0.35, 0.65], [0.0, 0.002]);
    let from_side = local_v.min(local_v.invert()) / rows - shrunk * irregularity;
    let short = ((local_v - 0.5) * id.stray(10, 0.004) + id.roll(11) * 0.002).abs();
    let from_end = g.node("from_end", local_u.min(local_u.invert()) * length - short * irregularity);
    let edge_distance = g.node("edge_distance", from_side.min(from_end).max(0.0));
    let face = |distance: Wire| ((distance - joint_width * 0.5) / bevel).smooth();
    let mask = g.node("mask", face(edge_distance));

    let output = lattice_extras(id, mask, edge_distance, [local_u, local_v]);
    g.finish(output.extra("length", length).extra("end_mask", face(from_end).invert()))
}

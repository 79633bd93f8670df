//! Rectangles in a bond. `edge_distance` is from the middle of the joint.

use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("layouts:slab-lattice");
    let (columns, rows) = (g.count("columns", 4), g.count("rows", 4));
    let offset = g.unit("offset", 0.0);
    let [joint_width, bevel] = g.joint(0.004, 0.0015);
    let irregularity = g.unit("irregularity", 0.3);

    let course = g.node("course", down() * rows);
    let row = g.node("row", course.floor());
    // The shifts of all the rows add up to whole units, so the bond closes.
    let along = g.node("along", (across() + row * (offset * rows).floor() / (rows * columns)).fract() * columns);
    let id = g.node("unit_id", unit_id(along.floor(), row, 101));
    let (local_u, local_v) = (g.node("local_u", along.fract()), g.node("local_v", course.fract()));

    let x = g.node("x", (local_u - 0.5) / columns);
    let y = g.node("y", (local_v - 0.5) / rows);
    // A unit is laid a little off centre and askew, and is cut to its cell so that no joint closes.
    let skew = g.node("skew", id.stray(10, 0.003) * columns.min(rows));
    let inset = |at: Wire, slip: Expr, count: Wire| 0.5 / count - (at + slip * irregularity).abs().max(at.abs());
    let from_side = g.node("from_side", inset(x, id.stray(11, 0.002) + y * skew, columns));
    let from_bed = g.node("from_bed", inset(y, id.stray(12, 0.002) - x * skew, rows));
    let rounded = SdfCombine::new(SdfOp::Union, from_side, from_bed).smooth(0.004);
    let worn = from_side
        .min(from_bed)
        .mix(expr(rounded) - mottling([32, 32], 2, 0.5, 110).ramp(-0.1, 0.2) * 0.002, irregularity);
    let edge_distance = g.node("edge_distance", worn.max(0.0));
    let mask = g.node("mask", ((edge_distance - joint_width * 0.5) / bevel).smooth());

    g.finish(lattice_extras(id, mask, edge_distance, [local_u, local_v]))
}

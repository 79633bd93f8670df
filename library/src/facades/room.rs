//! An empty room in one-point perspective, as it is seen through its glazed side.

use super::drawing::{Pen, off_grid};
use crate::draft::*;

/// The size of the back wall against that of the opening.
pub(super) const BACK: f32 = 0.44;

/// Which face of the room is seen, and where on it.
pub(super) struct Room {
    pub ceiling: Wire,
    pub floor: Wire,
    /// The light that falls on the face, from 0 to 1.
    pub shade: Wire,
    /// The mask of the lamps in the ceiling.
    pub lamps: Wire,
    /// True metres on the face, from the line of sight.
    pub face: Pen,
    /// Metres behind the glass.
    pub depth: Wire,
    pub back_wall: Wire,
    /// The joints of the tiles on the floor and the ceiling.
    pub joints: Wire,
}

/// `eye` measures from the line of sight. The ceiling is `above` that, and the floor `below`.
pub(super) fn room(g: &Draft, eye: Pen, half_width: Wire, [above, below]: [f32; 2]) -> Room {
    let g = g.scoped("room");

    // Each face is met at the depth where things shrink by this much, and the nearest one is seen.
    let side = g.node("side", eye.x.abs() / half_width);
    let walls = g.node("walls", side.max(BACK));
    let (up, down) = (g.node("up", eye.y / -above), g.node("down", eye.y / below));
    let flats = g.node("flats", up.max(down));
    let scale = g.node("scale", walls.max(flats));
    let face = Pen { x: g.node("x", eye.x / scale), y: g.node("y", eye.y / scale), soft: eye.soft / BACK };
    let depth = g.node("depth", 4.0 / scale - 4.0);

    let ceiling = g.node("ceiling", eye.fill(up - walls));
    let floor = g.node("floor", eye.fill(down - walls));
    let back_wall = g.node("back_wall", eye.fill(BACK - side.max(flats)));
    let from_wall = g.node("from_wall", face.x + half_width + 1.0);
    let nearer = g.node("nearer", depth + 0.9);
    let lamp = g.node("lamp", (0.42 - off_grid(from_wall, 2.0)).min((0.26 - off_grid(nearer, 1.7)) * 0.4));
    let lamps = g.node("lamps", face.fill(lamp) * ceiling);
    let joints =
        g.node("joints", off_grid(from_wall, 0.5).min(off_grid(nearer, 0.85) * 0.3).ramp(face.soft * 2.5, 0.0));

    let corner = (flats - walls).abs().min((side.max(flats) - BACK).abs()).ease(-0.14, 0.14).span(0.3, 1.0);
    let pools = off_grid(nearer, 1.7).ease(1.2, 0.0).span(0.55, 0.75).mix(1.0, back_wall)
        * face.y.remap([-above * 0.6, below], [1.0, 0.45]);
    let flat = lamp.ease(-0.5, 0.1).span(0.55, 1.0);
    let shade = g.node("shade", pools.mix(flat, ceiling.max(floor)) * corner);
    Room { ceiling, floor, shade, lamps, face, depth, back_wall, joints }
}

//! What makes one brick, slab or board differ from the next.

use matbake_graph::Input;
use matbake_graph::nodes::{BrickOutput, Bricks, Math, MathOp};

use super::{Draft, Expr, Field, PbrOutput, Wire, across, down, expr, vec2};

/// The side of the grid that [`unit_id`] reads, and so the most units that it tells apart on an axis.
const GRID: u32 = 64;

/// A random number in 0..=1 for each cell of a grid.
pub(crate) fn cell_ids([columns, rows]: [u32; 2], seed: u32) -> Expr {
    expr(Bricks::new().columns(columns).rows(rows).offset(0.0).seed(seed).output(BrickOutput::Id))
}

/// A random number in 0..=1 for the unit at a whole `column` and `row`, which the caller wraps at the seam.
pub(crate) fn unit_id(column: impl Into<Input>, row: impl Into<Input>, seed: u32) -> Expr {
    let centre = |index: Input| expr(Math::new(MathOp::Add, index, 0.5)) / GRID as f32;
    cell_ids([GRID; 2], seed).warp(vec2(centre(column.into()) - across(), centre(row.into()) - down()), 1.0)
}

impl Draft {
    /// A parameter that counts units. A subgraph's caller is not held to its range, so it is clamped.
    pub fn count(&self, name: &'static str, default: i32) -> Wire {
        self.scoped("count").node(name, self.int(name, default, 1..=GRID as i16).max(1.0).min(GRID as f32))
    }

    /// A lattice's parameters `joint_width` and `bevel`, in UV.
    pub fn joint(&self, width: f32, bevel: f32) -> [Wire; 2] {
        [self.float("joint_width", width, 0.0..=0.03), self.float("bevel", bevel, 0.0002..=0.01)]
    }
}

impl Wire {
    /// The `nth` further random number in 0..1 of the unit that has this id. It keeps an id of 0.5 at 0.5.
    pub fn roll(self, nth: u8) -> Expr {
        let nth = f32::from(nth);
        (self * (61.0 + nth * (34.0 + 6.0 * nth))).fract()
    }

    /// [`roll`](Self::roll), in `-reach..reach`.
    pub fn stray(self, nth: u8, reach: f32) -> Expr {
        self.roll(nth).span(-reach, reach)
    }

    /// `texture` at a place of this unit's own, so that it does not run across joints. It is a warp,
    /// so spend it on coarse textures: nobody can follow a fine one across a joint.
    pub fn own(self, texture: impl Into<Input>) -> Expr {
        texture.warp(vec2(self.roll(20), self.roll(21)), 1.0)
    }
}

/// The six extras that every lattice has.
pub(crate) fn lattice_extras(id: Wire, mask: Wire, edge_distance: Wire, [local_u, local_v]: [Wire; 2]) -> PbrOutput {
    PbrOutput::new()
        .extra("unit_id", id)
        .extra("mask", mask)
        .extra("joint_depth", mask.invert())
        .extra("edge_distance", edge_distance)
        .extra("local_u", local_u)
        .extra("local_v", local_v)
}

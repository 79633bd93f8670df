//! `layouts:slab-lattice`, as the surfaces that are laid on it read it.

use crate::draft::*;

/// A layout. Its widths are in millimetres.
pub(super) struct Lattice {
    pub tile_mm: f32,
    pub columns: i32,
    pub rows: i32,
    pub offset: f32,
    pub joint: f32,
    pub bevel: f32,
    pub irregularity: f32,
}

pub(super) struct Slabs {
    pub id: Wire,
    layout: Layer,
    /// Millimetres from the middle of the nearest joint.
    pub inset: Wire,
    /// Millimetres right of the slab's centre.
    pub x: Wire,
    /// Millimetres below it.
    pub y: Wire,
}

impl Lattice {
    pub fn lay(&self, g: &Draft) -> Slabs {
        let lattice = Subgraph::new("layouts:slab-lattice")
            .param("columns", ParamValue::Int(self.columns))
            .param("rows", ParamValue::Int(self.rows))
            .param("offset", ParamValue::Float(self.offset))
            .param("joint_width", ParamValue::Float(self.joint / self.tile_mm))
            .param("bevel", ParamValue::Float(self.bevel / self.tile_mm))
            .param("irregularity", ParamValue::Float(self.irregularity));
        let (layout, g) = (g.layer("layout", lattice), g.scoped("slab"));
        let from_centre = |local, count: i32| (layout.extra(local) - 0.5) * (self.tile_mm / count as f32);
        Slabs {
            id: layout.extra("unit_id"),

            inset: g.node("inset", layout.extra("edge_distance") * self.tile_mm),
            x: g.node("x", from_centre("local_u", self.columns)),
            y: g.node("y", from_centre("local_v", self.rows)),
            layout,
        }
    }
}

impl Slabs {
    pub fn mask(&self) -> Wire {
        self.layout.extra("mask")
    }

    /// Other stones in the same places. No two values from 0 to 1 give the same ones.
    pub fn varied(self, g: &Draft, variation: Wire) -> Self {
        Self { id: g.node("unit_id", (self.id + variation * 0.618).fract()), ..self }
    }

    /// How far each slab is out of true: by up to `step` at its centre, and `slope` more for each metre from it.
    pub fn lean(&self, step: f32, slope: f32) -> Expr {
        let Self { id, x, y, .. } = *self;
        id.stray(14, step) + x * id.stray(15, slope / 1000.0) + y * id.stray(16, slope / 1000.0)
    }

    /// `output` with the layout's extras.
    pub fn export(&self, output: PbrOutput) -> PbrOutput {
        output.extra("unit_id", self.id).extra("mask", self.mask()).extra("joint_depth", self.mask().invert())
    }
}

//! Timber in eight courses, on a repeat of 1.3 metres.

use crate::draft::*;

pub(super) const REPEAT_MM: f32 = 1300.0;
const WIDTH_MM: f32 = REPEAT_MM / 8.0;

pub(super) struct Boards {
    pub layout: Layer,
    pub timber: Layer,
    pub id: Wire,
    /// In millimetres from the nearer end.
    pub from_end: Wire,
    /// In millimetres from the upper edge.
    pub from_top: Wire,
}

impl Boards {
    /// `colors` are those of the early wood, the late wood and the knots.
    pub fn new(g: &Draft, split: f32, joint_width: f32, colors: [[f32; 3]; 3]) -> Self {
        let lattice = Subgraph::new("layouts:board-lattice")
            .param("split", ParamValue::Float(split))
            .param("joint_width", ParamValue::Float(joint_width))
            .param("bevel", ParamValue::Float(0.0012));
        let layout = g.layer("layout", lattice);
        let mut timber = Subgraph::new("substances:timber");
        for name in ["unit_id", "local_u", "local_v", "length"] {
            timber = timber.input(name, layout.extra(name));
        }
        for (name, color) in ["early_color", "late_color", "knot_color"].into_iter().zip(colors) {
            timber = timber.param(name, ParamValue::Color(color));
        }
        let along = layout.extra("local_u");
        Self {
            id: layout.extra("unit_id"),
            from_end: g.node("from_end", along.min(along.invert()) * layout.extra("length") * REPEAT_MM),
            from_top: g.node("from_top", layout.extra("local_v") * WIDTH_MM),
            timber: g.layer("timber", timber),
            layout,
        }
    }

    /// In millimetres from the board's centre line.
    pub fn off_centre(&self) -> Expr {
        (self.from_top - WIDTH_MM / 2.0).abs()
    }
}

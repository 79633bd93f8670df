//! Flat satin ink, for lettering that is modelled.

use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:signage-ink");
    let color = g.color("color", [0.8, 0.78, 0.7]);
    g.finish_at([1.0; 2], 0.0, PbrOutput::new().base_color(color).roughness(0.52).metallic(0.0))
}

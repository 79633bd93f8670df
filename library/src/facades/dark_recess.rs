//! The matt near-black of a gap that light does not reach.

use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let output = PbrOutput::new().base_color([0.008, 0.011, 0.013]).roughness(0.96).metallic(0.0);
    Draft::new("library:dark-recess").finish_at([2.0; 2], 0.0, output)
}

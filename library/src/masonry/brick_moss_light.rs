//! The brick wall, with moss in its damper joints.

use crate::draft::MaterialGraph;

pub(super) fn graph() -> MaterialGraph {
    super::brick::HOST.overgrown("library:brick-moss-light", 0.38)
}

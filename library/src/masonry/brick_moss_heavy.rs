//! The brick wall, with moss spreading over its faces.

use crate::draft::MaterialGraph;

pub(super) fn graph() -> MaterialGraph {
    super::brick::HOST.overgrown("library:brick-moss-heavy", 0.65)
}

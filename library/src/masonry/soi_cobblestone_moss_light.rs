//! The setts, with moss along stretches of their bed.

use crate::draft::MaterialGraph;

pub(super) fn graph() -> MaterialGraph {
    super::soi_cobblestone::HOST.overgrown("library:soi-cobblestone-moss-light", 0.38)
}

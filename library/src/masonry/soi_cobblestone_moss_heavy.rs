//! The setts, half sunk in moss.

use crate::draft::MaterialGraph;

pub(super) fn graph() -> MaterialGraph {
    super::soi_cobblestone::HOST.overgrown("library:soi-cobblestone-moss-heavy", 0.65)
}

//! Boards.

mod boards;
mod painted_boards;
mod wood_floor;

pub(crate) const GRAPHS: &[crate::Author] = &[painted_boards::graph, wood_floor::graph];

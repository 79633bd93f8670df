//! Boards.

crate::folder! {}

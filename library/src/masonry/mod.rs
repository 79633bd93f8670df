//! Stone, brick, concrete and render.

crate::folder! {}

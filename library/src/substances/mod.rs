//! Surfaces with no layout.

crate::folder! {
    lime_render,
}

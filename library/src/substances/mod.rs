//! Surfaces with no layout.

crate::folder! {
    steel,
}

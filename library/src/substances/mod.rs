//! Surfaces with no layout.

crate::folder! {
    bitumen_aggregate,
}

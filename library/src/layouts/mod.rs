//! Units and their joints, with no surface.

crate::folder! {
    corrugation,
}

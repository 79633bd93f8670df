//! Units and their joints, with no surface.

crate::folder! {
    corrugation,
    lapped_courses,
    slab_lattice,
}

//! Units and their joints, with no surface.

crate::folder! {
    lapped_courses,
    slab_lattice,
}

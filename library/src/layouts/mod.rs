//! Units and their joints, with no surface.

crate::folder! {
    board_lattice,
    corrugation,
    lapped_courses,
    slab_lattice,
}

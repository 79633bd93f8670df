//! Units and their joints, with no surface.

mod board_lattice;
mod corrugation;
mod lapped_courses;
mod slab_lattice;

pub(crate) const GRAPHS: &[crate::Author] =
    &[board_lattice::graph, corrugation::graph, lapped_courses::graph, slab_lattice::graph];

//! Surfaces with no layout.

mod bitumen_aggregate;
mod cast_cement;
mod cut_limestone;
mod fired_clay;
mod lime_render;
mod steel;
mod timber;

pub(crate) const GRAPHS: &[crate::Author] = &[
    bitumen_aggregate::graph,
    cast_cement::graph,
    cut_limestone::graph,
    fired_clay::graph,
    lime_render::graph,
    steel::graph,
    timber::graph,
];

//! Graphs that change the surface wired into them.

mod dirt_dust;
mod edge_wear;
mod moisture;
mod moss;
mod paint_film;
mod peeling_paint;
mod rust;
mod streaks;

pub(crate) const GRAPHS: &[crate::Author] = &[
    dirt_dust::graph,
    edge_wear::graph,
    moisture::graph,
    moss::graph,
    paint_film::graph,
    peeling_paint::graph,
    rust::graph,
    streaks::graph,
];

//! Graphs that change the surface wired into them.

crate::folder! {
    dirt_dust,
    edge_wear,
    moisture,
    moss,
    paint_film,
    peeling_paint,
    rust,
    streaks,
}

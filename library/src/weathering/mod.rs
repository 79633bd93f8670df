//! Graphs that change the surface wired into them.

crate::folder! {
    moss,
}

//! Surfaces with no layout.

crate::folder! {
    bitumen_aggregate,
    cast_cement,
    cut_limestone,
    fired_clay,
    lime_render,
    steel,
    timber,
}

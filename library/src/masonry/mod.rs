//! Stone, brick, concrete and render.

mod formwork;
mod slabs;

crate::folder! {
    ashlar_blocks,
    ceramic_tile,
    clay_roof_tiles,
    formed_concrete,
    plaster,
    stone_cladding,
}

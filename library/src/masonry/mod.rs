//! Stone, brick, concrete and render.

mod formwork;
mod slabs;

crate::folder! {
    adobe,
    ashlar_blocks,
    ceramic_tile,
    clay_roof_tiles,
    formed_concrete,
    plaster,
    stained_concrete,
    stone_cladding,
}

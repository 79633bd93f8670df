//! Stone, brick, concrete and render.

mod formwork;
mod slabs;

crate::folder! {
    adobe,
    ashlar_blocks,
    ceramic_tile,
    clay_roof_tiles,
    damaged_plaster,
    formed_concrete,
    paving_slabs,
    plaster,
    stained_concrete,
    stone_cladding,
}

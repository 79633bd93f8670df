//! Stone, brick, concrete and render.

mod bond;
mod formwork;
mod overgrown;
mod slabs;

crate::folder! {
    adobe,
    ashlar_blocks,
    brick,
    brick_moss_heavy,
    brick_moss_light,
    ceramic_tile,
    clay_roof_tiles,
    damaged_plaster,
    formed_concrete,
    paving_slabs,
    plaster,
    soi_cobblestone,
    soi_cobblestone_moss_heavy,
    soi_cobblestone_moss_light,
    stained_concrete,
    stone_cladding,
}

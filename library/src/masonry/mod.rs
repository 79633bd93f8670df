//! Stone, brick, concrete and render.

mod bond;
mod formwork;
mod overgrown;
mod slabs;

crate::folder! {
    ashlar_blocks,
    brick,
    brick_moss_heavy,
    brick_moss_light,
    ceramic_tile,
    clay_roof_tiles,
    formed_concrete,
    plaster,
    soi_cobblestone,
    soi_cobblestone_moss_heavy,
    soi_cobblestone_moss_light,
    stone_cladding,
}

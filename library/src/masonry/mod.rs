//! Stone, brick, concrete and render.

mod adobe;
mod ashlar_blocks;
mod bond;
mod brick;
mod brick_moss_heavy;
mod brick_moss_light;
mod ceramic_tile;
mod clay_roof_tiles;
mod damaged_plaster;
mod formed_concrete;
mod formwork;
mod overgrown;
mod paving_slabs;
mod plaster;
mod slabs;
mod soi_cobblestone;
mod soi_cobblestone_moss_heavy;
mod soi_cobblestone_moss_light;
mod stained_concrete;
mod stone_cladding;

pub(crate) const GRAPHS: &[crate::Author] = &[
    adobe::graph,
    ashlar_blocks::graph,
    brick::graph,
    brick_moss_heavy::graph,
    brick_moss_light::graph,
    ceramic_tile::graph,
    clay_roof_tiles::graph,
    damaged_plaster::graph,
    formed_concrete::graph,
    paving_slabs::graph,
    plaster::graph,
    soi_cobblestone::graph,
    soi_cobblestone_moss_heavy::graph,
    soi_cobblestone_moss_light::graph,
    stained_concrete::graph,
    stone_cladding::graph,
];

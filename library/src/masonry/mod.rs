//! Stone, brick, concrete and render.

mod bond;
mod overgrown;

crate::folder! {
    brick,
    brick_moss_heavy,
    brick_moss_light,
    soi_cobblestone,
    soi_cobblestone_moss_heavy,
    soi_cobblestone_moss_light,
}

//! Roads, earth and what grows on it.

mod growth;
mod tarmac;

crate::folder! {
    asphalt,
    desert_sand,
    grass,
    moss_carpet,
    road,
    rubble,
}

//! Each node against known values, against its formula in plain Rust, and against itself at other sizes.

#![cfg(test)]

mod agreement;
mod cost;
mod driven_tiles;
mod far_coordinates;
mod flood_fill;
mod fractals;
mod generators;
mod glsl;
mod known_values;
mod lettering;
mod masonry;
mod neighbours;
mod oracle;
mod periods;
mod pointwise;
mod refusals;
mod resamplers;
mod seeds;
mod sizes;
mod strokes;
mod support;

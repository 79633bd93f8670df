//! The live materials of matbake.
//!
//! A [`partition`] splits a material into what changes while a program runs and what does not.
//! [`encode_bound`] bakes the second part to textures, and [`wgsl`] prints the first as a shader
//! that reads them.

mod bound;
pub mod partition;
mod replay;
pub mod wgsl;

pub use bound::encode_bound;

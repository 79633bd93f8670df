//! Material graphs, baked through the public API.

#![cfg(test)]

mod agreement;
mod cache;
mod clear_texels;
mod cut_outs;
mod encoding;
mod files;
mod front_end;
mod inspection;
mod iterations;
mod keys;
mod ktx2;
mod limits;
mod mips;
mod progress;
mod report;
mod requests;
mod rounding;
mod routines;
mod sharing;
mod stored_texels;
mod support;
mod variants;

//! Material Maker graphs, with small definitions of this project's own. `corpus` needs Material Maker's.
#![cfg(test)]
#![allow(clippy::print_stdout, reason = "the corpus prints a table")]

mod buffers;
mod corpus;
mod errors;
mod files;
mod limits;
mod material;
mod parameters;
mod remotes;
mod support;
mod templates;

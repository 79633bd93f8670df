//! The `molen/matgraph@1` format.

mod document;
mod json;
mod lower;
mod nodes;
mod real;
mod signal;
mod wiring;

pub(crate) use document::Document;
pub(crate) use lower::lower;

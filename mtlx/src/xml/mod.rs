//! Files to one tree of elements: decoding, parsing, includes, libraries, and the upgrade to version 1.39.

mod load;
mod parse;
mod tree;
mod upgrade;

pub use load::{Loader, SearchPath};
pub use tree::{Element, Fault, Id, Tree, quoted};

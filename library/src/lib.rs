//! The standard library: finished surfaces, and the graphs that they are built from.
//!
//! | keys | are |
//! |---|---|
//! | `library:` | finished surfaces |
//! | `substances:` | surfaces with no layout |
//! | `layouts:` | units and their joints, with no surface |
//! | `weathering:` | changes to the surface that is wired in |
//! | `patterns:` | small recipes |

mod definitions;
mod draft;
mod facades;
mod ground;
mod layouts;
mod masonry;
mod metal;
mod patterns;
mod substances;
mod weathering;
mod wood;

use matbake_graph::{MaterialGraph, MaterialGraphLibrary};

pub use self::definitions::{definition, materials};

/// Writes out one graph.
type Author = fn() -> MaterialGraph;

const FOLDERS: [&[Author]; 9] = [
    patterns::GRAPHS,
    weathering::GRAPHS,
    layouts::GRAPHS,
    substances::GRAPHS,
    masonry::GRAPHS,
    metal::GRAPHS,
    wood::GRAPHS,
    ground::GRAPHS,
    facades::GRAPHS,
];

/// Every standard graph. [`MaterialGraphLibrary::extend`] adds them to a library of your own.
pub fn graphs() -> MaterialGraphLibrary {
    let mut library = MaterialGraphLibrary::new();
    for graph in FOLDERS.into_iter().flatten() {
        library.insert(graph());
    }
    library
}

//! What a bake did.

use std::time::Duration;

use matbake_ir::Size;

/// The facts of one bake.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The name of the backend that made the texels.
    pub backend: String,
    /// The size of the maps.
    pub size: Size,
    /// The scalar ops in the program.
    pub ops: usize,
    /// The intermediate images that it needed.
    pub planes: usize,
    /// Where the time went.
    pub timings: Timings,
    /// The graph's warnings, and the reason for each backend that `Auto` had to give up.
    pub warnings: Vec<String>,
}

/// The stages of a bake, in wall-clock time.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Timings {
    /// From the graph to a verified program.
    pub lower: Duration,
    /// Starting the backend, planning, and generating code.
    pub compile: Duration,
    /// Computing texels. Threads overlap this with encoding, so each is its threads' mean.
    pub run: Duration,
    /// Encoding and writing.
    pub encode: Duration,
}

//! The bake pipeline of matbake: from a graph to textures.

mod backends;
mod baker;
mod delivery;
mod error;
mod estimate;
mod filters;
#[cfg(feature = "gpu")]
mod gpu;
mod png;
mod program;
mod report;
mod strands;

pub use backends::Backend;
pub use baker::{Bake, Baker, Resources, Texture};
pub use delivery::Progress;
pub use error::BakeError;
pub use matbake_ir::Size;
pub use program::{Options, lower};
pub use report::{Report, Timings};

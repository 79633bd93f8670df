//! The bake pipeline of matbake: from a graph to textures.
//!
//! A graph lowers to a job: the recipes of its planes, and one expression over them. The job is
//! scheduled as stages, each a program or a step on the host, and the stages run into a sink.

mod backends;
pub mod bake;
mod baker;
mod cache;
mod encode;
mod error;
mod estimate;
mod files;
mod filters;
#[cfg(feature = "gpu")]
mod gpu;
mod job;
mod key;
mod options;
mod plane;
pub mod planes;
mod prepared;
mod recipe;
mod report;
mod run;
mod schedule;
pub mod strands;
mod texture;

pub use backends::Backend;
pub use baker::{Baker, Resources};
pub use cache::BakeCache;
pub use error::BakeError;
pub use matbake_ir::Size;
pub use options::Options;
pub use prepared::{PreparedBake, seam_share};
pub use report::{Report, Spread, Timings};
pub use run::Progress;
pub use schedule::{lower, programs};
pub use texture::{Format, Texture};

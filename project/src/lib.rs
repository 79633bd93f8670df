//! matbake on disk: it reads input files, and writes texture sets, batches and their cache.
//!
//! A [`JobSpec`] says what to bake, and a [`Context`] does the work. The command line is one caller of this API, so the
//! same options give the same files.
//!
//! | to | call | with |
//! |---|---|---|
//! | bake graphs into a folder | [`Context::bake`] | [`JobSpec`] |
//! | run a manifest, baking only what has changed | [`Context::batch`], [`BatchRunner`] | [`BatchSpec`] |
//! | shrink a batch's cache | [`prune`] | |
//! | bake definitions for a game to load | [`Context::export`] | [`export::ExportSpec`] |
//! | validate graphs or definitions | [`Context::check`] | [`JobSpec`] |
//! | write a live shader and its textures | [`Context::shaders`] | [`JobSpec`], [`shaders::ShaderSpec`] |
//! | draw a lit picture | `Context::preview`, with the `preview` feature | [`JobSpec`] |
//! | write an input as RON or JSON, or give its source | [`show()`] | [`JobSpec`] |
//! | put a `.mbk` file into the standard layout | [`editing::Formatted`] | [`Input`] |
//! | check a KTX2 file | [`inspect()`] | [`Input`] |
//! | read graphs, to bake them into memory | [`JobSpec::graphs`], [`JobSpec::options`] | |
//!
//! Nothing here prints, or handles a signal. Progress and warnings come as [`Event`]s, and a [`CancelToken`] stops the work.

mod bake;
mod batch;
mod cancel;
pub mod check;
mod context;
mod digest;
#[doc(hidden)]
pub mod display;
pub mod editing;
mod error;
pub mod export;
mod input;
mod inspect;
mod job;
mod names;
mod parameters;
mod plane_cache;
#[cfg(feature = "preview")]
pub mod preview;
pub mod report;
mod sets;
pub mod shaders;
mod show;
pub mod spelling;
mod staging;

pub use batch::{BatchRunner, BatchSpec, Pruned, Shard, Tally, first_variants, prune};
pub use cancel::CancelToken;
pub use context::{Context, Event};
pub use error::{Cause, Diagnostic, Error, Location, Message, OptionKey, OptionNames, Result};
pub use input::{Input, LARGEST_TEXT, Origin, ParamSetting, graph_files};
pub use inspect::inspect;
pub use job::{JobSpec, NamePattern, PerMap, Programs};
pub use names::BOOKKEEPING;
pub use show::{Notation, show};

//! Runs a schedule.
//!
//! A [`Runtime`] has the [`threads`] and [`backends`] that outlast a bake. The [`executor`] compiles
//! a schedule's stages, checks their memory, and runs each into a [`stage_sink`], which hands every
//! band to whatever wants it: the maps, a [`plane`] on the host, or the [`report`]'s [`statistics`].
//! Images are decoded by [`loading`], before any program, and an [`iteration`] runs the programs of its body round after round.
//! With a [`cache`], [`reuse`] spares a bake what it has in common with earlier ones.

pub mod backends;
pub mod cache;
mod decoded;
pub mod estimate;
pub mod executor;
#[cfg(feature = "gpu")]
pub mod gpu;
mod iteration;
pub mod loading;
pub mod plane;
pub mod progress;
pub mod report;
pub mod resources;
pub mod reuse;
mod spot_check;
mod stage_sink;
mod statistics;
mod texel_check;
pub mod threads;
mod whole_outputs;

use matbake_graph::plan::Picture;

use self::backends::Backends;
use self::decoded::Decoded;
use self::resources::Resources;
use self::threads::Threads;
use crate::error::BakeError;

/// The [`Resources`], opened.
#[derive(Debug)]
pub(crate) struct Runtime {
    pub backends: Backends,
    pub threads: Threads,
    pub max_memory: u64,
    decoded: Decoded,
}

impl Runtime {
    pub fn new(resources: &Resources) -> Result<Self, BakeError> {
        let max_memory = resources.max_memory.unwrap_or(u64::MAX);
        Ok(Self {
            backends: Backends::new(resources),
            threads: Threads::new(resources)?,
            max_memory,
            decoded: Decoded::default(),
        })
    }

    /// Notes that a bake of these images has ended. The pixels of the latest are kept, within a limit.
    pub fn keep_decoded(&self, pictures: &[Picture]) {
        self.decoded.keep(pictures.iter(), self.max_memory);
    }

    pub fn check_memory(&self, needed: u64) -> Result<(), BakeError> {
        if needed > self.max_memory { Err(BakeError::Memory { needed, limit: self.max_memory }) } else { Ok(()) }
    }
}

//! Runs programs through wgpu.

mod adapter;
mod buffers;
mod context;
mod executable;
mod options;
mod pipelines;
mod planes;
mod poll;
mod readback;
mod recorder;
mod run;
mod tiling;

use std::fmt;
use std::sync::Arc;

use matbake_ir::parameters::compile_with_prologue;
use matbake_ir::{Backend, BackendError, Executable, Parallelism, Verified};

pub use adapter::{AdapterInfo, AdapterKind, AdapterLimits};
pub use options::{Faults, GpuOptions};

use crate::emit::Flaws;
use crate::{Limits, Probe, self_test};
use adapter::Adapter;
use context::Context;
use executable::Compiled;
use pipelines::PipelineCache;

/// The backend that runs on a graphics device, which has passed the self-test.
///
/// Any number of threads may compile and run programs on it at once. After the device is lost,
/// every call fails with the cause.
pub struct Gpu {
    info: AdapterInfo,
    context: Arc<Context>,
    pipelines: PipelineCache,
    limits: Limits,
    flaws: Flaws,
}

impl Gpu {
    /// Opens the best adapter that the options allow and that passes the self-test.
    ///
    /// # Errors
    /// [`BackendError::Unavailable`] if the options allow no adapter, or else [`BackendError::Failed`]
    /// with the cause for each that was tried.
    pub fn open(options: &GpuOptions) -> Result<Self, BackendError> {
        let adapters = adapter::enumerate();
        let infos: Vec<AdapterInfo> = adapters.iter().map(|adapter| adapter.info.clone()).collect();
        let mut causes = Vec::new();
        for index in adapter::candidates(&infos, options).map_err(BackendError::Unavailable)? {
            match Self::open_tested(&adapters[index], options) {
                Ok(gpu) => return Ok(gpu),
                Err(cause) => causes.push(format!("{}: {cause}", infos[index])),
            }
        }
        Err(BackendError::Failed(causes.join("; ")))
    }

    /// The adapter that it runs on.
    pub fn adapter(&self) -> &AdapterInfo {
        &self.info
    }

    fn open_untested(adapter: &Adapter, faults: Faults) -> Result<Self, BackendError> {
        Ok(Self {
            info: adapter.info.clone(),
            context: Arc::new(Context::open(&adapter.handle)?),
            pipelines: PipelineCache::default(),
            limits: adapter.info.planning_limits(),
            flaws: Flaws { no_barriers: faults.no_barriers, estimate_error_ulps: faults.estimate_error_ulps },
        })
    }

    fn open_tested(adapter: &Adapter, options: &GpuOptions) -> Result<Self, BackendError> {
        let mut gpu = Self::open_untested(adapter, options.faults)?;
        self_test::verdict(&self_test::run(&gpu)?)?;
        if let Some(forced) = options.limits {
            gpu.limits = gpu.info.limits.restrict(forced);
        }
        gpu.context.inject(options.faults);
        Ok(gpu)
    }
}

impl Backend for Gpu {
    fn name(&self) -> &str {
        "gpu"
    }

    fn runs_nested_loops(&self) -> bool {
        true
    }

    fn compile(&self, program: &Verified, parallelism: Parallelism) -> Result<Box<dyn Executable>, BackendError> {
        compile_with_prologue(program, |program| Ok(Box::new(Compiled::new(self, program, parallelism)?)))
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gpu").field("adapter", &self.info).finish_non_exhaustive()
    }
}

/// An adapter, and how it did in the self-test.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Device {
    /// What it is.
    pub adapter: AdapterInfo,
    /// The result of each probe, or why the test could not run.
    pub self_test: Result<Vec<Probe>, BackendError>,
}

impl Device {
    /// Whether every probe ran and passed.
    pub fn passed(&self) -> bool {
        self.self_test.as_ref().is_ok_and(|probes| probes.iter().all(Probe::passed))
    }
}

/// Runs the self-test on every adapter of this machine, in the order of their indices.
pub fn devices() -> Vec<Device> {
    let test = |adapter: &Adapter| self_test::run(&Gpu::open_untested(adapter, Faults::default())?);
    adapter::enumerate()
        .iter()
        .map(|adapter| Device { adapter: adapter.info.clone(), self_test: test(adapter) })
        .collect()
}

//! The GPU, which is opened by the first bake that wants it.

use std::sync::{Arc, OnceLock};

use matbake_gpu::{Gpu, GpuOptions};
use matbake_ir::BackendError;

use crate::{Backend, Resources};

#[derive(Debug)]
pub(crate) struct LazyGpu {
    pub options: GpuOptions,
    opened: OnceLock<Result<Arc<Gpu>, BackendError>>,
}

impl LazyGpu {
    pub fn new(resources: &Resources) -> Self {
        let mut options = GpuOptions::default();
        options.adapter = resources.adapter.clone();
        options.allow_software = resources.backend == Backend::Gpu;
        Self { options, opened: OnceLock::new() }
    }

    pub fn get(&self) -> Result<Arc<Gpu>, BackendError> {
        self.opened.get_or_init(|| Gpu::open(&self.options).map(Arc::new)).clone()
    }

    /// A machine without a GPU is no cause for a warning. One that fails its self-test is, and so
    /// is an adapter that was named and not found.
    pub fn is_present(&self) -> bool {
        self.options.adapter.is_some() || !matches!(self.get(), Err(BackendError::Unavailable(_)))
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroUsize;

    use matbake_gpu::{Faults, Limits};
    use matbake_graph::Graph;

    use super::*;
    use crate::{BakeError, Baker, Options, Report, Size};

    /// The file and the report, from a baker whose `Auto` prefers any GPU.
    fn bake(backend: Backend, inject: fn(&mut Faults)) -> Result<(Vec<u8>, Report), BakeError> {
        let mut baker = Baker::new(&Resources { backend, threads: NonZeroUsize::new(2), ..Resources::default() })?;
        baker.backends.gpu_pays = |_, _| true;
        let options = &mut baker.backends.gpu.options;
        options.allow_software = true;
        // Many short submissions, so that a device can be lost with part of the file written.
        options.limits = Some(Limits { binding_bytes: 1 << 16, submission_ops: 1 << 20, ..Limits::PORTABLE });
        inject(&mut options.faults);

        let graph = Graph::from_json(
            r#"{"format": "molen/matgraph@1", "outputs": {"ao": "n"}, "nodes": [{"id": "n", "type": "worley", "params": {}}]}"#,
        )?;
        let mut file = Vec::new();
        let mut writer = Some(&mut file);
        let bake = baker.prepare(&graph, &Options { size: Some(Size::new(200, 1000)), ..Options::default() })?;
        let report = bake.write_files(|_| Ok(writer.take().expect("there is one map")))?;
        Ok((file, report))
    }

    #[test]
    fn a_failing_gpu_is_replaced_under_auto_and_an_error_when_named() {
        if let Err(BackendError::Unavailable(cause)) = Gpu::open(&GpuOptions::default()) {
            assert!(std::env::var_os("CI").is_none(), "CI needs a GPU driver: {cause}");
            return eprintln!("skipped: {cause}");
        }
        let (expected, _) = bake(Backend::Interp, |_| {}).unwrap();
        let (file, report) = bake(Backend::Auto, |_| {}).unwrap();
        assert!(file == expected && report.backend == "gpu" && report.warnings.is_empty(), "{report:?}");

        type Failure = (fn(&mut Faults), &'static str);
        let failures: [Failure; 3] = [
            (|faults| faults.estimate_error_ulps = 200, "self-test"),
            (|faults| faults.lose_device_after = Some(40), "lost"),
            (|faults| faults.memory_bytes = Some(1000), "memory"),
        ];
        for (inject, cause) in failures {
            let (file, report) = bake(Backend::Auto, inject).unwrap();
            assert!(file == expected && report.backend != "gpu", "{cause}: {report:?}");
            assert!(matches!(&report.warnings[..], [warning] if warning.contains(cause)), "{report:?}");

            let error = bake(Backend::Gpu, inject).unwrap_err();
            assert!(matches!(&error, BakeError::Backend { cause: said, .. } if said.contains(cause)), "{error}");
        }
    }
}

//! The most memory that the stages of a bake will hold at once.

use super::host_steps::{fills, loading};
use super::{Executor, Ready, RunContext};
use crate::maps::inspection::Edges;
use crate::planning::schedule::{Output, Stage};
use crate::runtime::plane::Plane;
use crate::{regions, strands};

impl Executor<'_> {
    pub(super) fn peak_memory(&self, stages: &[Stage], ready: &[Ready<'_>]) -> u64 {
        let RunContext { runtime, workload, maps_memory, .. } = self.context;
        let resident = |ready: &Ready<'_>| match ready {
            Ready::Program(code, ..) => code.resident_memory(),
            Ready::Iteration(iteration) => iteration.resident_memory(),
            Ready::Host => 0,
        };
        let mut held =
            self.held.planes.values().map(Plane::bytes).sum::<u64>() + ready.iter().map(resident).sum::<u64>();
        let mut peak = held;
        for (stage, ready) in stages.iter().zip(ready) {
            held -= resident(ready);
            let working = match ready {
                Ready::Host if let Some(loading) = loading(workload, stage) => {
                    held += loading.pixel_bytes();
                    loading.working_memory(runtime.threads.count())
                }
                Ready::Iteration(iteration) => iteration.peak_memory(runtime.threads.count()),
                Ready::Host => {
                    let layer = &workload.plane_graph[stage.results[0]];
                    let scratch = match layer.splat() {
                        Some(splat) => strands::memory(&splat.scatter, layer.size, runtime.threads.count()),
                        None => regions::memory(&fills(workload, stage), layer.size),
                    };
                    stage.result_bytes(&workload.plane_graph) + scratch
                }
                Ready::Program(executable, program, outputs) => {
                    let kept = program.outputs().iter().zip(*outputs).filter(|&(_, &output)| self.to.keeps(output));
                    let has_signature = outputs.iter().any(|output| matches!(output, Output::Signature));
                    executable.peak_memory(runtime.threads.count())
                        + if has_signature { Edges::memory(workload.size) } else { 0 }
                        + kept.map(|(info, _)| 4 * info.size.texels() as u64).sum::<u64>()
                }
            };
            peak = peak.max(held + working);
            held += stage.result_bytes(&workload.plane_graph);
            held -= stage.releases.iter().map(|&position| workload.plane_graph[position].bytes()).sum::<u64>();
        }
        let copies = self.context.maps.map_or(0, |maps| maps.copy_memory());
        maps_memory + copies + peak + self.to.maps.map_or(0, |postprocess| postprocess.memory(runtime.threads.count()))
    }
}

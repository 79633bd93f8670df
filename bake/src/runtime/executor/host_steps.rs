//! The stages that are not one run of one program: loading images, drawing on the host, and iterating.

use matbake_graph::plan::RegionFill;
use matbake_ir::{BackendError, Executable, Verified};
use web_time::Instant;

use super::{Executor, RunContext, failure};
use crate::error::BakeError;
use crate::host::Workers;
use crate::planning::schedule::Stage;
use crate::planning::workload::Workload;
use crate::runtime::backends::Candidate;
use crate::runtime::iteration::{CompiledIteration, RoundContext, RoundError};
use crate::runtime::loading::Loading;
use crate::runtime::spot_check::SpotCheck;
use crate::runtime::whole_outputs::WholeOutputs;
use crate::{regions, strands};

/// The flood fills that a stage on the host draws. There are none if it draws strands.
pub(super) fn fills(workload: &Workload, stage: &Stage) -> Vec<RegionFill> {
    stage.results.iter().filter_map(|&position| workload.plane_graph[position].fill()).collect()
}

/// What the stage does, if it fills the planes of images.
pub(super) fn loading<'a>(workload: &'a Workload, stage: &Stage) -> Option<Loading<'a>> {
    Loading::new(stage.results.iter().filter_map(|&position| workload.plane_graph[position].texels()))
}

impl Executor<'_> {
    /// Only the first round is spot-checked.
    pub(super) fn iterate(
        &mut self,
        stage: &Stage,
        iteration: &CompiledIteration<'_>,
        backend: &Candidate,
        is_checked: bool,
    ) -> Result<(), BakeError> {
        let (meter, parallelism, start) = (self.to.meter, self.context.runtime.threads.parallelism(), Instant::now());
        let run_program =
            |code: &dyn Executable, program: &Verified, inputs: &[&[u32]], sink: &WholeOutputs<'_>, is_first| {
                if !(is_checked && is_first) {
                    return code.run(inputs, sink, parallelism);
                }
                let spot_check = SpotCheck::new(program, sink);
                code.run(inputs, &spot_check, parallelism)?;
                self.spot_check(inputs, program, &spot_check).map_err(|error| BackendError::Failed(error.to_string()))
            };
        let context = RoundContext { meter, stage: self.next, parallelism, run_program: &run_program };
        let picture = iteration.run(&self.held.planes, context).map_err(|error| match error {
            RoundError::Backend(error) => failure(backend, error),
            RoundError::Check(error) => error.into(),
        });
        self.report.timings.run += start.elapsed();
        self.hold_plane(stage.results[0], picture?);
        // It may have ended early.
        meter.advance(self.next, 0, u64::MAX);
        if meter.is_cancelled() { Err(BakeError::Cancelled) } else { Ok(()) }
    }

    pub(super) fn load(&mut self, stage: &Stage, loading: &Loading<'_>) -> Result<(), BakeError> {
        let (meter, number, start) = (self.to.meter, self.next, Instant::now());
        let loaded = loading.run(self.context.runtime.threads.parallelism(), &|| meter.should_stop(number));
        self.report.timings.run += start.elapsed();
        stage.results.iter().zip(loaded?).for_each(|(&position, texels)| self.hold(position, vec![texels]));
        meter.advance(number, 0, 1);
        if meter.is_cancelled() { Err(BakeError::Cancelled) } else { Ok(()) }
    }

    pub(super) fn draw(&mut self, stage: &Stage) -> Result<(), BakeError> {
        let (RunContext { runtime, workload, .. }, meter, number) = (self.context, self.to.meter, self.next);
        let should_stop = || meter.should_stop(number);
        let (layer, start) = (&workload.plane_graph[stage.results[0]], Instant::now());
        let splats: Vec<_> =
            stage.results.iter().filter_map(|&position| workload.plane_graph[position].splat()).collect();
        let reads: Vec<Vec<&[u32]>> = layer.reads.iter().map(|read| self.held.planes[read].bits().collect()).collect();
        let host = Workers { parallelism: runtime.threads.parallelism(), should_stop: &should_stop };
        let drawn = if splats.is_empty() {
            regions::fill(&fills(workload, stage), reads[0][0], layer.size, layer.tiling.axes(), host)
        } else {
            strands::draw(&splats, layer.size, layer.tiling, |place, lane| reads[place][lane], host)
        };
        self.report.timings.run += start.elapsed();
        stage.results.iter().zip(drawn?).for_each(|(&position, lanes)| self.hold(position, lanes));
        meter.advance(number, 0, 1);
        if meter.is_cancelled() { Err(BakeError::Cancelled) } else { Ok(()) }
    }
}

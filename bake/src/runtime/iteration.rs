//! Runs the rounds of an iterated plane.
//!
//! The body is compiled once. Each round gives its programs the previous picture as an input, and collects the next. Only
//! those two pictures outlive a round, so memory does not grow with the count.

use std::sync::Arc;

use matbake_graph::GraphError;
use matbake_ir::{BackendError, Executable, Parallelism, Size, Verified};
use rustc_hash::FxHashMap;

use super::plane::Plane;
use super::progress::ProgressMeter;
use super::reuse::kernels::Compiler;
use super::texel_check::LeastError;
use super::whole_outputs::WholeOutputs;
use crate::planning::iteration::Rounds;
use crate::planning::plane_graph::PlaneGraph;
use crate::planning::schedule::{Output, Stage, Work};

/// An iteration with its body compiled.
pub(super) struct CompiledIteration<'a> {
    plane_graph: &'a PlaneGraph,
    position: usize,
    rounds: &'a Rounds,
    body: Vec<(&'a Stage, Step<'a>)>,
}

enum Step<'a> {
    Program(Arc<dyn Executable>, &'a Verified, &'a [Output]),
    Iteration(CompiledIteration<'a>),
}

/// Runs a program on these inputs into a sink. It is told whether this is the first time.
pub(super) type RunProgram<'a> =
    &'a dyn Fn(&dyn Executable, &Verified, &[&[u32]], &WholeOutputs<'_>, bool) -> Result<(), BackendError>;

/// What all the rounds of one stage of a bake run with.
#[derive(Clone, Copy)]
pub(super) struct RoundContext<'a> {
    pub meter: &'a ProgressMeter<'a>,
    pub stage: usize,
    pub parallelism: Parallelism,
    pub run_program: RunProgram<'a>,
}

/// Why a round gave no picture.
pub(super) enum RoundError {
    Backend(BackendError),
    /// A plane of the body failed its check.
    Check(GraphError),
}

impl From<BackendError> for RoundError {
    fn from(error: BackendError) -> Self {
        Self::Backend(error)
    }
}

impl<'a> CompiledIteration<'a> {
    /// Compiles the stages of one round of the plane at this position.
    pub fn new(
        plane_graph: &'a PlaneGraph,
        position: usize,
        body: &'a [Stage],
        compiler: &mut Compiler<'_>,
    ) -> Result<Self, BackendError> {
        let misplaced = || BackendError::Failed("an iteration holds a step on the host".into());
        let mut steps = Vec::new();
        for stage in body {
            steps.push(match &stage.work {
                // A template would be run with parameters in every round, to spare one compilation.
                Work::Program(program, outputs) => Step::Program(compiler.compile_folded(program)?, program, outputs),
                Work::Iteration(inner) => Step::Iteration(Self::new(plane_graph, stage.results[0], inner, compiler)?),
                Work::Host => return Err(misplaced()),
            });
        }
        let rounds = plane_graph[position].rounds().ok_or_else(misplaced)?;
        Ok(Self { plane_graph, position, rounds, body: body.iter().zip(steps).collect() })
    }

    /// The bytes that its code holds between runs.
    pub fn resident_memory(&self) -> u64 {
        self.body.iter().map(|(_, step)| step.resident_memory()).sum()
    }

    /// The most bytes that a run holds at once, with its code and its result but not its inputs.
    pub fn peak_memory(&self, threads: usize) -> u64 {
        let bytes = |positions: &[usize]| positions.iter().map(|&at| self.plane_graph[at].bytes()).sum::<u64>();
        let mut held = self.resident_memory() + bytes(&[self.position]);
        let mut peak = held;
        for (stage, step) in &self.body {
            let working = match step {
                Step::Program(code, program, _) => {
                    let outputs = program.outputs().iter().map(|output| 4 * output.size.texels() as u64);
                    code.peak_memory(threads) + outputs.sum::<u64>()
                }
                Step::Iteration(inner) => inner.peak_memory(threads),
            };
            peak = peak.max(held + working.saturating_sub(step.resident_memory()));
            let freed = Vec::from_iter(stage.releases.iter().copied().filter(|at| self.rounds.body.contains(at)));
            held = held + bytes(&stage.results) - bytes(&freed);
        }
        peak
    }

    /// The last picture. `outside` has the planes that it reads, by position.
    pub fn run(&self, outside: &FxHashMap<usize, Plane>, context: RoundContext<'_>) -> Result<Plane, RoundError> {
        self.run_within(outside, context, None)
    }

    /// `outer` says whether an iteration around it is in its first round.
    fn run_within(
        &self,
        outside: &FxHashMap<usize, Plane>,
        context: RoundContext<'_>,
        outer: Option<bool>,
    ) -> Result<Plane, RoundError> {
        let (rounds, reads) = (self.rounds, &self.plane_graph[self.position].reads);
        let mut picture = outside[&reads[0]].clone();
        for number in rounds.numbers.clone() {
            let mut held: FxHashMap<usize, Plane> = reads.iter().map(|&read| (read, outside[&read].clone())).collect();
            held.insert(rounds.previous, picture.clone());
            let as_plane = || Plane::new(Size::new(1, 1), vec![vec![(number as f32).to_bits()]]);
            held.extend(rounds.number.map(|position| (position, as_plane())));
            self.run_round(&mut held, context, outer != Some(false) && number == *rounds.numbers.start())?;

            let before = std::mem::replace(&mut picture, held[&rounds.next].clone());
            if outer.is_none() {
                context.meter.advance(context.stage, 0, 1);
            }
            if context.meter.should_stop(context.stage) {
                return Err(BackendError::Stopped.into());
            }
            // A round that changes nothing, and does not know its number, will never change anything.
            let threshold = rounds.threshold.or(rounds.number.is_none().then_some(f32::from_bits(1)));
            if threshold.is_some_and(|threshold| !has_moved(&before, &picture, threshold, context.parallelism)) {
                break;
            }
        }
        Ok(picture)
    }

    fn run_round(
        &self,
        held: &mut FxHashMap<usize, Plane>,
        context: RoundContext<'_>,
        is_first: bool,
    ) -> Result<(), RoundError> {
        let should_stop = || context.meter.should_stop(context.stage);
        for (stage, step) in &self.body {
            match step {
                Step::Iteration(inner) => {
                    let picture = inner.run_within(held, context, Some(is_first))?;
                    held.insert(inner.position, picture);
                }
                Step::Program(code, program, outputs) => {
                    let inputs = Vec::from_iter(stage.inputs.iter().flat_map(|position| held[position].bits()));
                    let sink = WholeOutputs::new(program, &should_stop);
                    (context.run_program)(&**code, program, &inputs, &sink, is_first)?;
                    let empty = |&position: &usize| vec![Vec::new(); self.plane_graph[position].lanes];
                    let mut results = Vec::from_iter(stage.results.iter().map(empty));
                    for (&output, texels) in outputs.iter().zip(sink.finish()?) {
                        match output {
                            Output::Plane { result, lane } => results[result][lane] = texels,
                            Output::Check(Some(position)) => {
                                let error = LeastError::new();
                                error.add(&texels);
                                error.check(&self.plane_graph[position].errors).map_err(RoundError::Check)?;
                            }
                            _ => {}
                        }
                    }
                    let planes = stage.results.iter().zip(results);
                    held.extend(planes.map(|(&at, lanes)| (at, Plane::new(self.plane_graph[at].size, lanes))));
                }
            }
            for position in &stage.releases {
                held.remove(position);
            }
        }
        Ok(())
    }
}

impl Step<'_> {
    fn resident_memory(&self) -> u64 {
        match self {
            Self::Program(code, ..) => code.resident_memory(),
            Self::Iteration(inner) => inner.resident_memory(),
        }
    }
}

/// Whether any lane of any texel differs by the threshold or more.
fn has_moved(before: &Plane, after: &Plane, threshold: f32, parallelism: Parallelism) -> bool {
    const CHUNK: usize = 1024;
    let lanes = Vec::from_iter(before.lanes().into_iter().zip(after.lanes()));
    // Within a chunk nothing leaves early, so that it vectorises.
    let moved = |(a, b): (&[f32], &[f32])| a.iter().zip(b).fold(false, |is, (a, b)| is | ((a - b).abs() >= threshold));
    parallelism.map(&lanes, |(a, b)| a.chunks(CHUNK).zip(b.chunks(CHUNK)).any(moved)).contains(&true)
}

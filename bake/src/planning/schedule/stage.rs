//! One stage of a schedule, as it is written and as it is run.

use matbake_ir::{Program, Verified, flat, share};
use rustc_hash::FxHashMap;

use super::{internal, verified};
use crate::error::BakeError;
use crate::maps::postprocess::Part;
use crate::planning::iteration::Rounds;
use crate::planning::plane_graph::PlaneGraph;

/// What one output of a program is.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Output {
    /// A lane of one of the stage's results.
    Plane { result: usize, lane: usize },
    /// A lane of one of the last pass's ports.
    Port { port: usize, lane: usize },
    /// Something that the maps are assembled from.
    Part(Part),
    /// The sum of the ports by which seams are found.
    Signature,
    /// The check of the plane at this position, or else of the last pass.
    Check(Option<usize>),
    /// Nothing has a use for it any more, so it need not be computed.
    Unwanted,
}

#[derive(Clone, Debug)]
pub(crate) enum Work {
    Program(Verified, Vec<Output>),
    /// Makes the results, which are all of images, of one strand layer or of one search for regions.
    Host,
    /// Makes its one result by running these stages in each round.
    Iteration(Vec<Stage>),
}

/// The same, before its programs are finished.
#[derive(Debug, Default)]
pub(crate) enum DraftWork {
    Program(Draft),
    #[default]
    Host,
    Iteration(Vec<Stage<Self>>),
}

/// A program as it was written, before its flat planes are folded and it is verified. A bake with a
/// cache needs only the facts of the whole bake, and so never does either.
#[derive(Debug)]
pub(crate) struct Draft {
    pub program: Program,
    /// What each output is, by name.
    pub outputs: FxHashMap<String, Output>,
}

#[derive(Clone, Debug)]
pub(crate) struct Stage<W = Work> {
    /// The positions of the planes that it is given.
    pub inputs: Vec<usize>,
    pub work: W,
    /// The positions of the planes that it hands to the host.
    pub results: Vec<usize>,
    /// The planes that the host need not hold after it.
    pub releases: Vec<usize>,
    /// The ids of its program's values, if a cache has given them any.
    pub numbered: Option<share::Numbered>,
}

impl Stage {
    /// The size of the planes that it makes.
    pub fn result_bytes(&self, plane_graph: &PlaneGraph) -> u64 {
        self.results.iter().map(|&position| plane_graph[position].bytes()).sum()
    }

    pub fn program(&self) -> Option<&Verified> {
        if let Work::Program(program, _) = &self.work { Some(program) } else { None }
    }

    /// Its programs, each with the most times that it runs.
    pub fn runs(&self, plane_graph: &PlaneGraph) -> Vec<(Verified, u64)> {
        match &self.work {
            Work::Program(program, _) => vec![(program.clone(), 1)],
            Work::Host => Vec::new(),
            Work::Iteration(body) => {
                let rounds = plane_graph[self.results[0]].rounds().map_or(1, Rounds::count);
                let runs = body.iter().flat_map(|stage| stage.runs(plane_graph));
                runs.map(|(program, runs)| (program, runs * rounds)).collect()
            }
        }
    }

    /// Lets the passes of each program share their work, and says whether any do.
    pub(super) fn share_work(&mut self, will_branch: bool) -> Result<bool, BakeError> {
        match &mut self.work {
            Work::Program(program, _) => {
                let share = if will_branch { share::shared_before_branching } else { share::shared };
                let shared = share(program, share::Limits::default()).map_err(internal)?;
                Ok(shared.map(|shared| *program = shared).is_some())
            }
            Work::Host => Ok(false),
            Work::Iteration(body) => {
                body.iter_mut().try_fold(false, |any, stage| Ok(stage.share_work(will_branch)? || any))
            }
        }
    }
}

impl Stage<DraftWork> {
    pub(super) fn ops(&self) -> usize {
        match &self.work {
            DraftWork::Program(draft) => draft.program.ops(),
            DraftWork::Host => 0,
            DraftWork::Iteration(body) => body.iter().map(Self::ops).sum(),
        }
    }

    pub(super) fn finished(self) -> Result<Stage, BakeError> {
        let Self { inputs, work, results, releases, numbered } = self;
        let work = match work {
            DraftWork::Program(Draft { program, outputs }) => {
                let program = flat::folded(verified(program)?).map_err(internal)?;
                let outputs = program.outputs().iter().map(|output| outputs[&output.name]).collect();
                Work::Program(program, outputs)
            }
            DraftWork::Host => Work::Host,
            DraftWork::Iteration(body) => {
                Work::Iteration(body.into_iter().map(Self::finished).collect::<Result<_, _>>()?)
            }
        };
        Ok(Stage { inputs, work, results, releases, numbered })
    }
}

//! Weighs the work of a bake, and tells the caller how much is done.

use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use crate::planning::iteration::Rounds;
use crate::planning::plane_graph::PlaneGraph;
use crate::planning::schedule::{Stage, Work};
use crate::runtime::estimate;

/// Told the share of a bake that is done, from 0 to 1. `Break` cancels the bake.
///
/// It is called on any of the bake's threads, one call at a time, and the share never falls.
pub type Progress<'a> = &'a (dyn Fn(f64) -> ControlFlow<()> + Sync);

/// A guess at the ops that a byte of a host step's plane is worth.
const HOST_OPS_PER_BYTE: u64 = 100;

/// A pass, a host step or an iteration.
struct Task {
    units_left: u64,
    ops_per_unit: u64,
}

impl Task {
    fn ops_left(&self) -> u128 {
        u128::from(self.units_left) * u128::from(self.ops_per_unit)
    }
}

pub(super) struct ProgressMeter<'a> {
    progress: Option<Progress<'a>>,
    all_ops: u128,
    /// The ops that are done, and the tasks of each stage.
    state: Mutex<(u128, Vec<Vec<Task>>)>,
    cancelled: AtomicBool,
}

impl<'a> ProgressMeter<'a> {
    pub fn new(stages: &[Stage], plane_graph: &PlaneGraph, progress: Option<Progress<'a>>) -> Self {
        let tasks = |stage: &Stage| match &stage.work {
            Work::Host => {
                vec![Task { units_left: 1, ops_per_unit: HOST_OPS_PER_BYTE * stage.result_bytes(plane_graph) }]
            }
            Work::Iteration(_) => {
                let rounds = plane_graph[stage.results[0]].rounds().map_or(1, Rounds::count);
                let runs = stage.runs(plane_graph).into_iter();
                let ops: f64 =
                    runs.map(|(program, runs)| estimate::plain_work(&program).iter().sum::<f64>() * runs as f64).sum();
                vec![Task { units_left: rounds, ops_per_unit: (ops / rounds as f64) as u64 + 1 }]
            }
            Work::Program(program, _) => Vec::from_iter(program.kernels().iter().map(|kernel| {
                let images = kernel.outputs.len().max(1) as u64;
                let ops_per_unit = estimate::runs_per_texel(kernel).sum::<u64>().div_ceil(images);
                Task { units_left: kernel.size.texels() as u64 * images, ops_per_unit }
            })),
        };
        let tasks: Vec<Vec<Task>> = stages.iter().map(tasks).collect();
        let all_ops = tasks.iter().flatten().map(Task::ops_left).sum();
        Self { progress, all_ops, state: Mutex::new((0, tasks)), cancelled: AtomicBool::new(false) }
    }

    /// Counts texels of a pass, once for each output, or a host step or a round as 1. A pass that a second
    /// backend repeats still counts once.
    pub fn advance(&self, stage: usize, pass: usize, units: u64) {
        let Some(progress) = self.progress else { return };
        let (done, tasks) = &mut *self.state.lock();
        let task = &mut tasks[stage][pass];
        let before = task.ops_left();
        task.units_left = task.units_left.saturating_sub(units);
        *done += before - task.ops_left();
        if !self.is_cancelled() && progress(*done as f64 / self.all_ops as f64).is_break() {
            self.cancelled.store(true, Relaxed);
        }
    }

    /// Whether to give up a step on the host. Only a call of the caller's progress gives it the chance to cancel.
    pub fn should_stop(&self, stage: usize) -> bool {
        self.advance(stage, 0, 0);
        self.is_cancelled()
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }
}

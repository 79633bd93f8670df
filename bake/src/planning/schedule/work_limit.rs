//! Refuses a bake whose loops and iterations are sure to take hours.
//!
//! The limit on ops bounds the length of a program, but an op in a loop runs many times. Only work that cannot be left out is
//! counted here, so a loop or an iteration that may end early counts once.

use matbake_graph::{GraphError, OptionId};
use matbake_ir::{Alu, Op, Pass, Type};

use super::stage::{DraftWork, Stage};
use crate::planning::plane_graph::PlaneGraph;
use crate::planning::workload::Workload;

/// How often each op that the limit allows may run, for each texel of the largest pass.
const RUNS_PER_OP: f64 = 32.0;
/// A smaller bake may do as much as one of this many texels.
const LEAST_TEXELS: usize = 256 * 256;

pub(super) fn check(workload: &Workload, stages: &[Stage<DraftWork>], max_ops: usize) -> Result<(), GraphError> {
    let sizes = workload.plane_graph.all().iter().map(|plane| plane.size).chain([workload.size]);
    let texels = sizes.map(|size| size.texels()).fold(LEAST_TEXELS, usize::max) as f64;
    let (runs, limit) = (least_work(&workload.plane_graph, stages) / texels, RUNS_PER_OP * max_ops as f64);
    if runs <= limit {
        return Ok(());
    }
    let reason = format!(
        "the graph's loops run at least {runs:.0} ops for each texel, which is more than {RUNS_PER_OP} times the limit of \
         {max_ops} ops"
    );
    Err(GraphError::new(workload.layout.outputs_path, reason).about(OptionId::MaxOps))
}

/// The ops that these stages run, over all texels.
fn least_work(plane_graph: &PlaneGraph, stages: &[Stage<DraftWork>]) -> f64 {
    let of_stage = |stage: &Stage<DraftWork>| match &stage.work {
        DraftWork::Host => 0.0,
        DraftWork::Program(draft) => {
            draft.program.passes.iter().map(|pass| least_runs(pass) * pass.size.texels() as f64).sum()
        }
        DraftWork::Iteration(body) => {
            let rounds = plane_graph[stage.results[0]].rounds().filter(|rounds| rounds.threshold.is_none());
            rounds.map_or(1.0, |rounds| rounds.count() as f64) * least_work(plane_graph, body)
        }
    };
    stages.iter().map(of_stage).sum()
}

/// The ops that a pass runs for a texel that enters every loop.
fn least_runs(pass: &Pass) -> f64 {
    struct Open {
        rounds: u32,
        /// How many of its carries still lack a next.
        lacking: usize,
        runs_before: f64,
    }
    let (mut open, mut runs) = (Vec::<Open>::new(), 0.0);
    for inst in &pass.insts {
        runs += 1.0;
        match (inst.op(), open.last_mut()) {
            (Op::Loop(rounds), _) => open.push(Open { rounds, lacking: 0, runs_before: std::mem::take(&mut runs) }),
            (Op::Carry, Some(innermost)) => innermost.lacking += 1,
            (Op::Next, Some(innermost)) => {
                let updated = pass.insts.get(inst.args()[1].index()).map(|updated| updated.op());
                if matches!(updated, Some(Op::Alu(Alu::Both) | Op::Const(Type::Mask, _))) {
                    innermost.rounds = 1;
                }
                innermost.lacking = innermost.lacking.saturating_sub(1);
                if let Some(ended) = open.pop_if(|innermost| innermost.lacking == 0) {
                    runs = ended.runs_before + runs * f64::from(ended.rounds);
                }
            }
            _ => {}
        }
    }
    runs
}

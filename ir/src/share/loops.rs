//! An outermost loop as one value, so that two passes which have the same loop can share its results.

use rustc_hash::FxHashMap;

use crate::{Inst, Kernel, LoopSpan, Pass, PlaneId, Value};

/// No price of a plane is near this many plain ops, and sums of it cannot overflow.
const MOST_COST: u64 = 1 << 24;

/// A loop with all that is in it, in a form that owes nothing to the rest of its pass.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct WholeLoop {
    /// They name each other by position, and the operands by the positions after the last.
    insts: Vec<Inst>,
    /// The nodes from outside that it uses.
    pub operands: Vec<Value>,
}

impl WholeLoop {
    /// The loop of these instructions, the first of which is step number `start`. `numbers` has the node of each step before that.
    pub fn new(insts: impl ExactSizeIterator<Item = Inst>, start: usize, numbers: &[Value]) -> Self {
        let (count, mut operands, mut places) = (insts.len(), Vec::new(), FxHashMap::default());
        let mut place = |arg: Value| {
            arg.index().checked_sub(start).unwrap_or_else(|| {
                *places.entry(numbers[arg.index()]).or_insert_with_key(|&node| {
                    operands.push(node);
                    count + operands.len() - 1
                })
            })
        };
        let insts = insts.map(|inst| inst.map_args(|arg| Value(place(arg) as u32))).collect();
        Self { insts, operands }
    }

    pub fn planes(&self) -> impl Iterator<Item = PlaneId> {
        self.insts.iter().filter_map(|inst| inst.op().plane())
    }

    /// Appends it to a pass in which its operands have these values, and gives its counter.
    pub fn write(&self, pass: &mut Pass, operands: &[Value]) -> Value {
        let counter = Value(pass.insts.len() as u32);
        let moved =
            |arg: Value| arg.index().checked_sub(self.insts.len()).map_or(Value(counter.0 + arg.0), |at| operands[at]);
        pass.insts.extend(self.insts.iter().map(|inst| inst.map_args(moved)));
        counter
    }
}

/// What running a loop is likely to cost, in plain ops.
pub(super) fn cost(kernel: &Kernel, span: &LoopSpan) -> u32 {
    let of_step = |at: usize| u64::from(kernel.steps[at].cpu_cost()) * u64::from(kernel.likely_runs_per_texel(at));
    span.steps().map(of_step).sum::<u64>().min(MOST_COST) as u32
}

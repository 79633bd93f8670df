//! A second sweep of the range analysis, which bounds what loops carry.
//!
//! The first sweep meets a carry before the value that updates it, so it assumes nothing of it. The ranges that it then
//! finds for the updates hold in every round, and so bound the carry. The second starts from those bounds.

use rustc_hash::FxHashMap;

use crate::range::{of_alu, of_carry};
use crate::{Kernel, Op, Value};

/// Narrows the ranges of the carries and of all that follows from them, and clears the guards that then prove idle.
pub(super) fn narrow_carries(kernel: &mut Kernel) {
    let Some(start) = kernel.loops.first().map(|span| span.counter.index()) else { return };
    let updates = kernel.all_loops().flat_map(|span| span.nexts.clone().map(move |next| (next, span.rounds)));
    let updates: FxHashMap<Value, (Value, u32)> =
        updates.map(|(next, rounds)| (kernel.steps[next].args()[0], (kernel.steps[next].args()[1], rounds))).collect();
    for at in start..kernel.steps.len() {
        let (mut step, value) = (kernel.steps[at], Value(at as u32));
        let known = |value: Value| (kernel.step(value).inst, kernel.step(value).range);
        match (step.op(), step.inst.args()) {
            (Op::Alu(alu), args) => {
                (step.range, step.guards) = of_alu(alu, args, &known);
            }
            (Op::Carry, &[_, first]) => step.range = of_carry(value, kernel.step(first).range, updates[&value], &known),
            (Op::Next, &[_, updated]) => step.range = kernel.step(updated).range,
            _ => {}
        }
        kernel.steps[at] = step;
    }
}

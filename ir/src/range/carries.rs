//! The ranges of the values that loops carry.
//!
//! The verifier's sweep meets a carry before the value that updates it, so it assumes nothing of it. The ranges that it then
//! finds for the updates hold in every round, and so bound the carry. A second sweep starts from those bounds.

use rustc_hash::FxHashMap;

use super::{Facts, Floats, Ints, Range, of_alu};
use crate::domain::LARGEST;
use crate::{Alu, Kernel, Op, Value};

/// How many instructions of an update are looked through.
const MOST_FOLLOWED: usize = 32;

/// Narrows the ranges of the carries and of all that follows from them, and clears the guards that then prove idle.
pub(crate) fn narrow_carries(kernel: &mut Kernel) {
    let Some(start) = kernel.loops.first().map(|span| span.counter.index()) else { return };
    let updates = kernel.all_loops().flat_map(|span| span.nexts.clone().map(move |next| (next, span.rounds)));
    let updates: FxHashMap<Value, (Value, u32)> =
        updates.map(|(next, rounds)| (kernel.steps[next].args()[0], (kernel.steps[next].args()[1], rounds))).collect();
    for at in start..kernel.steps.len() {
        let (mut step, value) = (kernel.steps[at], Value(at as u32));
        match (step.op(), step.inst.args()) {
            (Op::Alu(alu), args) => {
                (step.range, step.guards) = of_alu(alu, args, &|arg| (kernel.step(arg).inst, kernel.step(arg).range));
            }
            (Op::Carry, &[_, first]) => step.range = of_carry(kernel, value, kernel.step(first).range, updates[&value]),
            (Op::Next, &[_, updated]) => step.range = kernel.step(updated).range,
            _ => {}
        }
        kernel.steps[at] = step;
    }
}

/// In each round a carry keeps its value, takes one that has a range of its own, or is moved by one.
fn of_carry(kernel: &Kernel, carry: Value, first: Range, (updated, rounds): (Value, u32)) -> Range {
    if rounds == 1 {
        return first;
    }
    let (mut taken, mut moves, mut pending) = (first, Vec::new(), vec![updated]);
    let mut followed = 0;
    while let Some(value) = pending.pop() {
        followed += 1;
        let step = kernel.step(value);
        match (step.op(), step.args()) {
            _ if value == carry => {}
            _ if followed > MOST_FOLLOWED => taken = taken.union(step.range),
            (Op::Alu(Alu::Select | Alu::ISelect), &[_, a, b]) => pending.extend([a, b]),
            (Op::Alu(Alu::Min | Alu::Max), &[a, b]) if a == carry || b == carry => pending.extend([a, b]),
            (Op::Alu(Alu::Add | Alu::IAdd), &[a, b]) if a == carry || b == carry => {
                moves.push(kernel.step(if a == carry { b } else { a }).range);
            }
            (Op::Alu(Alu::Sub), &[a, b]) if a == carry => {
                moves.push(Range(Facts::Float(kernel.step(b).range.floats().neg())));
            }
            _ => taken = taken.union(step.range),
        }
    }
    let Some(by) = moves.into_iter().reduce(Range::union) else { return taken };
    Range(match taken.0 {
        Facts::Float(floats) => Facts::Float(moved(floats, by.floats(), rounds)),
        _ => Facts::Int(taken.ints().add(Ints { lo: 0, hi: by.ints().hi }.mul(Ints { lo: 0, hi: rounds }))),
    })
}

/// A sum rounds to no farther from its exact value than its first term is. So a move is at most doubled, and never reversed.
fn moved(from: Floats, by: Floats, rounds: u32) -> Floats {
    // The spare round covers the rounding of these products, and the steps outward that of the sums.
    let reach = 2.0 * (rounds + 1) as f32;
    let lo = if by.lo < 0.0 { (from.lo + by.lo * reach).next_down() } else { from.lo };
    let hi = if by.hi > 0.0 { (from.hi + by.hi * reach).next_up() } else { from.hi };
    // Other rules take the ends for members of the domain, which whole numbers are.
    let outward = |end: f32, unmoved: f32, round: fn(f32) -> f32| if end == unmoved { end } else { round(end) };
    let (lo, hi) = (outward(lo, from.lo, f32::floor), outward(hi, from.hi, f32::ceil));
    Floats::new(lo.max(-LARGEST), hi.min(LARGEST), 0.0, from.quantum.min(by.quantum))
}

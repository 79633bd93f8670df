//! Gives a slot of the scratch buffer to each value that outlives its stage.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use matbake_ir::{Kernel, Value};
use rustc_hash::FxHashMap;

use super::{Liveness, Repeat, Stage};

/// The slots of one pass. Its outputs have the first ones.
#[derive(Debug)]
pub(crate) struct Slots {
    of_value: FxHashMap<Value, u32>,
    pub count: u32,
}

impl Slots {
    pub fn assign(kernel: &Kernel, liveness: &Liveness, stages: &[Stage], repeats: &[Repeat]) -> Self {
        let mut slots = Self { of_value: FxHashMap::default(), count: kernel.outputs.len() as u32 };
        let mut taken_until: BinaryHeap<Reverse<(usize, u32)>> = BinaryHeap::new();
        for ((first, value), last) in lifetimes(kernel, liveness, stages, repeats) {
            let slot = match taken_until.peek() {
                Some(&Reverse((until, slot))) if until < first => {
                    taken_until.pop();
                    slot
                }
                _ => {
                    slots.count += 1;
                    slots.count - 1
                }
            };
            taken_until.push(Reverse((last, slot)));
            slots.of_value.insert(value, slot);
        }
        slots
    }

    /// The value's slot, if a later stage reads it.
    pub fn get(&self, value: Value) -> Option<u32> {
        self.of_value.get(&value).copied()
    }
}

/// The last stage that needs each value which crosses stages, by the stage that first writes it.
fn lifetimes(
    kernel: &Kernel,
    liveness: &Liveness,
    stages: &[Stage],
    repeats: &[Repeat],
) -> BTreeMap<(usize, Value), usize> {
    let mut written_in = vec![usize::MAX; kernel.steps.len()];
    let mut lifetimes: BTreeMap<_, usize> = BTreeMap::new();
    for (number, stage) in stages.iter().enumerate() {
        for &item in &stage.items {
            for value in liveness.inputs(kernel, item) {
                let first = written_in[value.index()];
                if first < number {
                    // What enters a repeat from outside, a carry included, is read again in the next round.
                    let entered = Repeat::around(repeats, number).find(|repeat| first < repeat.body.start);
                    lifetimes.insert((first, value), entered.map_or(number, |repeat| repeat.stages().end - 1));
                }
            }
            for value in liveness.results(kernel, item) {
                written_in[value.index()] = written_in[value.index()].min(number);
                // A repeat's next is written again after it, and its slot must still be its own then.
                lifetimes.entry((written_in[value.index()], value)).and_modify(|last| *last = number.max(*last));
            }
        }
    }
    lifetimes
}

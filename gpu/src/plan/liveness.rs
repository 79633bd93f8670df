//! Which of a kernel's values a shader has to compute.
//!
//! Those that no store needs are left out, and so are constants, which are printed as the bits that
//! the verifier found. That holds even in a program that nobody optimised, because a shader compiler
//! would otherwise fold them in arithmetic of its own.

use std::ops::Range;

use matbake_ir::{Kernel, LoopSpan, Op, Value};

use super::{Item, loop_of};

#[derive(Debug)]
pub(crate) struct Liveness {
    live: Vec<bool>,
}

impl Liveness {
    pub fn new(kernel: &Kernel) -> Self {
        Self { live: reach(kernel) }
    }

    /// Whether a shader has to compute the value. Constants and coordinates are simply there.
    pub fn is_computed(&self, value: Value) -> bool {
        self.live[value.index()]
    }

    /// The computed values among these instructions.
    pub fn computed(&self, span: Range<usize>) -> impl Iterator<Item = Value> {
        span.map(|at| Value(at as u32)).filter(|&value| self.is_computed(value))
    }

    /// What has to be computed of these steps, where each of these loops among them is one item.
    pub fn items(&self, steps: Range<usize>, loops: &[LoopSpan]) -> impl Iterator<Item = Item> {
        let (mut at, mut loops) = (steps.start, loops.iter().peekable());
        let all = std::iter::from_fn(move || {
            let value = (at < steps.end).then_some(Value(at as u32))?;
            let opened = loops.next_if(|span| span.counter == value);
            at = opened.map_or(at + 1, |span| span.nexts.end);
            Some(self.is_computed(value).then_some(if opened.is_some() {
                Item::Loop(value)
            } else {
                Item::Step(value)
            }))
        });
        all.flatten()
    }

    /// The computed values that `item` takes from outside itself, but for loops' counters.
    pub fn inputs(&self, kernel: &Kernel, item: Item) -> Vec<Value> {
        let mut inputs = match item {
            Item::Step(value) => match kernel.step(value) {
                next if next.op() == Op::Next => vec![next.args()[1]],
                step => step.args().to_vec(),
            },
            Item::Loop(counter) => {
                let span = loop_of(kernel, counter);
                let args = self.computed(span.carries.start..span.nexts.end).flat_map(|at| kernel.step(at).args());
                args.copied().filter(|&arg| arg < span.counter).collect()
            }
            Item::SetCarry { from: value, .. } | Item::Result { carry: value, .. } => vec![value],
            Item::Plane { value, .. } | Item::Output { value, .. } => vec![value],
            Item::RaiseFlag => Vec::new(),
        };
        inputs.retain(|&value| self.is_computed(value) && !matches!(kernel.step(value).op(), Op::Loop(_)));
        inputs.sort_unstable();
        inputs.dedup();
        inputs
    }

    /// The values that `item` gives to later ones.
    pub fn results(&self, kernel: &Kernel, item: Item) -> Vec<Value> {
        match item {
            Item::Step(value) | Item::SetCarry { carry: value, .. } | Item::Result { next: value, .. } => vec![value],
            Item::Loop(counter) => self.computed(loop_of(kernel, counter).nexts.clone()).collect(),
            Item::Plane { .. } | Item::Output { .. } | Item::RaiseFlag => Vec::new(),
        }
    }
}

fn reach(kernel: &Kernel) -> Vec<bool> {
    let mut live = vec![false; kernel.steps.len()];
    let mut pending: Vec<Value> = kernel.stores.iter().map(|store| store.value).collect();
    while let Some(value) = pending.pop() {
        let (at, step) = (value.index(), kernel.step(value));
        if live[at] || step.constant.is_some() || matches!(step.op(), Op::X | Op::Y) {
            continue;
        }
        live[at] = true;
        pending.extend(step.args());
        if step.op() == Op::Carry {
            let span = loop_of(kernel, step.args()[0]);
            pending.push(Value((span.nexts.start + at - span.carries.start) as u32));
            pending.extend(span.active);
        }
    }
    live
}

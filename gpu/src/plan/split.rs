//! Fills stages with a kernel's instructions, in order, starting a new one at each limit.

use std::ops::Range;

use matbake_ir::cost::Cost;
use matbake_ir::{Kernel, LoopSpan, Op, Target, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Item, Layout, Liveness, Repeat, Source, Stage, loop_of};
use crate::Limits;

const ACCESS: u64 = Cost::GPU_ACCESS as u64;

pub(super) fn split(
    kernel: &Kernel,
    liveness: &Liveness,
    layout: &Layout,
    limits: &Limits,
) -> (Vec<Stage>, Vec<Repeat>) {
    let (stages, open, stores) = (Vec::new(), OpenStage::default(), stores_by_value(kernel));
    let mut splitter = Splitter { kernel, liveness, layout, limits, stores, stages, open };
    let repeats = splitter.add_steps(0..kernel.steps.len(), &kernel.loops);
    splitter.close_stage();
    (splitter.stages, repeats)
}

fn stores_by_value(kernel: &Kernel) -> FxHashMap<usize, Vec<Item>> {
    let mut stores: FxHashMap<usize, Vec<Item>> = FxHashMap::default();
    let mut outputs = 0;
    for store in &kernel.stores {
        let value = store.value;
        stores.entry(value.index()).or_default().push(match store.target {
            Target::Plane(plane) => Item::Plane { plane, value },
            Target::Output(_) => {
                outputs += 1;
                Item::Output { number: outputs - 1, value }
            }
        });
    }
    stores
}

/// What some items ask of a shader.
#[derive(Clone, Default)]
struct Demand {
    text: u64,
    work: u64,
    rounds: u64,
    sources: Vec<Source>,
    targets: usize,
}

impl Demand {
    fn ops(ops: u64) -> Self {
        Self { text: ops, work: ops, ..Self::default() }
    }

    fn and(mut self, other: Self) -> Self {
        self.text += other.text;
        self.work += other.work;
        self.rounds += other.rounds;
        self.targets += other.targets;
        for source in other.sources {
            if !self.sources.contains(&source) {
                self.sources.push(source);
            }
        }
        self
    }
}

#[derive(Default)]
struct OpenStage {
    items: Vec<Item>,
    demand: Demand,
    /// The values that it has without a further read of the scratch buffer.
    values: FxHashSet<Value>,
}

struct Splitter<'a> {
    kernel: &'a Kernel,
    liveness: &'a Liveness,
    layout: &'a Layout,
    limits: &'a Limits,
    /// The stores that are still to be added, by the position of their value.
    stores: FxHashMap<usize, Vec<Item>>,
    stages: Vec<Stage>,
    open: OpenStage,
}

impl Splitter<'_> {
    /// Adds these steps, among which these loops stand. Gives those of the loops that have become repeats.
    fn add_steps(&mut self, steps: Range<usize>, loops: &[LoopSpan]) -> Vec<Repeat> {
        let (mut at, mut loops, mut repeats) = (steps.start, loops.iter().peekable(), Vec::new());
        while at < steps.end {
            let value = Value(at as u32);
            let opened = loops.next_if(|span| span.counter == value);
            match opened {
                _ if !self.liveness.is_computed(value) => {}
                Some(_) if self.fits(&self.demand(Item::Loop(value))) => self.add(Item::Loop(value)),
                Some(span) => repeats.push(self.add_repeat(span)),
                None => self.add(Item::Step(value)),
            }
            // Storing a value at once spares it a slot, and a register.
            let given = opened.map_or(at..at + 1, |span| span.nexts.clone());
            at = given.end;
            for at in given {
                self.stores.remove(&at).into_iter().flatten().for_each(|store| self.add(store));
            }
        }
        repeats
    }

    fn add(&mut self, item: Item) {
        let demand = self.demand(item);
        let inputs = self.liveness.inputs(self.kernel, item);
        let added_to = |open: &OpenStage| {
            let imports = inputs.iter().filter(|value| !open.values.contains(value)).count();
            open.demand.clone().and(demand.clone()).and(Demand::ops(ACCESS * imports as u64))
        };
        if !self.fits(&added_to(&self.open)) {
            self.close_stage();
        }
        // An item that fits nowhere has a stage to itself.
        self.open.demand = added_to(&self.open);
        self.open.items.push(item);
        self.open.values.extend(inputs.into_iter().chain(self.liveness.results(self.kernel, item)));
    }

    fn add_repeat(&mut self, span: &LoopSpan) -> Repeat {
        let (kernel, liveness) = (self.kernel, self.liveness);
        for carry in liveness.computed(span.carries.clone()) {
            self.add(Item::SetCarry { carry, from: kernel.step(carry).args()[1] });
        }
        self.close_stage();
        let start = self.stages.len();
        let inner = self.add_steps(span.body.clone(), &span.inner);
        let nexts =
            Vec::from_iter(liveness.computed(span.nexts.clone()).map(|next| (next, kernel.step(next).args()[0])));
        // No carry changes until every next is known, since one may read another's carry. An active mask, which is the first,
        // changes last: once it is clear, the texel skips the stages that would set the others.
        nexts.iter().for_each(|&(next, _)| self.add(Item::Step(next)));
        nexts.iter().rev().for_each(|&(next, carry)| self.add(Item::SetCarry { carry, from: next }));
        self.close_stage();

        let (&LoopSpan { counter, active, rounds, .. }, body) = (span, start..self.stages.len());
        let rounds_per_dispatch = self.rounds_per_dispatch(body.clone()).min(rounds.into()) as u32;
        let own_stages = body.len() - inner.iter().map(|repeat| repeat.stages().len()).sum::<usize>();
        let body_dispatches = own_stages as u64 + inner.iter().map(|repeat| repeat.dispatches_from(0)).sum::<u64>();
        let mut repeat =
            Repeat { counter, active, rounds, rounds_per_dispatch, body, inner, body_dispatches, poll: None };
        if active.is_some() && repeat.dispatches_from(0) > self.limits.poll_dispatches {
            repeat.poll = Some(self.stages.len());
            self.add(Item::RaiseFlag);
            self.close_stage();
        }
        // Reading the carries here also keeps the active mask in its slot for the whole repeat.
        nexts.into_iter().for_each(|(next, carry)| self.add(Item::Result { next, carry }));
        repeat
    }

    fn rounds_per_dispatch(&self, body: Range<usize>) -> u64 {
        match &self.stages[body] {
            [only] if !only.gathers => {
                let by_rounds = u64::from(self.limits.invocation_rounds) / (1 + only.rounds);
                (self.limits.invocation_ops / only.work).min(by_rounds).max(1)
            }
            _ => 1,
        }
    }

    fn close_stage(&mut self) {
        let OpenStage { items, demand, .. } = std::mem::take(&mut self.open);
        if !items.is_empty() {
            let gathers = self.bindings(&demand) > self.limits.free_bindings();
            self.stages.push(Stage { items, gathers, work: demand.work, rounds: demand.rounds });
        }
    }

    fn bindings(&self, demand: &Demand) -> usize {
        demand.sources.iter().map(|&source| self.layout.pages(source)).sum::<usize>() + demand.targets
    }

    fn fits(&self, demand: &Demand) -> bool {
        demand.text <= self.limits.shader_ops
            && demand.work <= self.limits.invocation_ops
            && demand.rounds <= u64::from(self.limits.invocation_rounds)
            && self.bindings(demand) <= self.limits.free_bindings()
    }

    fn demand(&self, item: Item) -> Demand {
        match item {
            Item::Step(value) => self.demand_of_op(self.kernel.step(value).op()),
            Item::Loop(counter) => self.demand_of_loop(loop_of(self.kernel, counter)),
            Item::Plane { .. } => Demand { targets: 1, ..Demand::ops(ACCESS) },
            Item::SetCarry { .. } | Item::Result { .. } | Item::Output { .. } | Item::RaiseFlag => Demand::ops(ACCESS),
        }
    }

    /// It is for all the rounds, since a texel may take them all.
    fn demand_of_loop(&self, span: &LoopSpan) -> Demand {
        let round = self.liveness.items(span.counter.index()..span.nexts.end, &span.inner);
        let round = round.map(|item| self.demand(item)).fold(Demand::default(), Demand::and);
        // A single round is not printed as a loop.
        let (rounds, own) = (u64::from(span.rounds), u64::from(span.rounds > 1));
        Demand { work: round.work * rounds, rounds: (own + round.rounds) * rounds, ..round }
    }

    fn demand_of_op(&self, op: Op) -> Demand {
        let cost = u64::from(Cost::of(op).gpu);
        let Some(source) = self.layout.source_of(op) else { return Demand::ops(cost) };
        // A source of several pages is read through a branch for each.
        let pages = self.layout.pages(source).min(self.limits.free_bindings());
        Demand { sources: vec![source], ..Demand::ops(cost * pages as u64) }
    }
}

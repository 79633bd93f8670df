//! Work sharing: spares a pass the work that an earlier pass has done.
//!
//! A material's height is computed into a plane by one pass, so that a filter can read it. The last
//! pass then computes colour and roughness, which want most of the same noises. This is common
//! subexpression elimination across passes, with one difference from the usual kind: a value can cross
//! from one pass to another only in a plane, and a plane costs as much as dozens of ops, and memory
//! besides. So the question is which few values to store.
//!
//! ```text
//! before                              after
//! pass 0: n = noise(x, y)             pass 0: n = noise(x, y)
//!         plane p0 = n * n                    plane p0 = n * n
//!                                             plane p1 = n
//! pass 1: n = noise(x, y)             pass 1: n = tap p1
//!         output = n + blur(p0)               output = n + blur(p0)
//! ```
//!
//! Of two passes of one size, the earlier is the *producer* and the later the *consumer*.
//!
//! 1. `values` numbers values across passes, so that equal computations have equal numbers. A whole loop is one value.
//! 2. `costs` prices each value at what the JIT would spend on it.
//! 3. For each pair of passes with much in common, `cut` chooses what the producer stores, as a minimum
//!    cut that `flow` finds. Work that only the consumer did may move to the producer, where that
//!    takes fewer planes: one sum of ten shared noises is cheaper to store than the ten.
//! 4. `planes` checks that the new planes fit in memory. If they do not, the cut is tried again with
//!    planes at twice the price.
//!
//! A stored value is the value that would have been computed, so no bit changes. The analysis runs on
//! *fuel*, a number of steps in proportion to the program's size, and keeps what it has found when
//! that runs out. So its time is linear whatever the program.
//!
//! [`History`] and [`Split`] do the same between the programs of successive runs.

mod costs;
mod cut;
mod flow;
mod history;
mod loops;
mod planes;
mod split;
mod values;

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use self::costs::{OP, Price};
pub use self::history::{History, Numbered, Round, ValueId};
use self::planes::Planes;
pub use self::split::{Origin, Part, Split};
use self::values::{Body, Node};
use crate::build::conditional_steps;
use crate::{PlaneId, Size, Target, Value, Verified, VerifyError};

/// How many of the passes just before it a consumer is compared with.
const MOST_PRODUCERS: usize = 32;
/// The fuel for each op of the program.
const STEPS_PER_OP: usize = 48;
/// How often the price of a plane is doubled in search of a cut that fits in memory.
const MOST_DOUBLINGS: u32 = 6;

/// What sharing may spend. No bit depends on it.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The price of a plane: the [plain ops](crate::cost) at each texel that take as long as its page
    /// faults, its store and its load.
    pub plane_ops: u64,
    /// A pass of fewer texels is left alone, since it would not repay the analysis.
    pub least_texels: usize,
    /// How far the program's peak of memory may rise, counted in planes the size of its largest pass.
    pub extra_planes: u64,
    /// No plane is added that would raise the peak of all planes above this many bytes.
    pub peak_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { plane_ops: 80, least_texels: 256 * 256, extra_planes: 12, peak_bytes: 2560 << 20 }
    }
}

/// A program with the same passes, outputs and bits that computes less, if one is found.
pub fn shared(program: &Verified, limits: Limits) -> Result<Option<Verified>, VerifyError> {
    share(program, limits, false)
}

/// [`shared`], for a program that will be given [branches](Verified::with_branches). A value that every pass needs only under
/// some condition is not stored, since it would then be computed at every texel.
pub fn shared_before_branching(program: &Verified, limits: Limits) -> Result<Option<Verified>, VerifyError> {
    share(program, limits, true)
}

fn share(program: &Verified, limits: Limits, will_branch: bool) -> Result<Option<Verified>, VerifyError> {
    let mut of_size: FxHashMap<Size, usize> = FxHashMap::default();
    program.kernels().iter().for_each(|kernel| *of_size.entry(kernel.size).or_default() += 1);
    let takes_part = |size: Size| size.texels() >= limits.least_texels && of_size[&size] > 1;
    let passes = Vec::from_iter((0..program.kernels().len()).filter(|&at| takes_part(program.kernels()[at].size)));
    if passes.len() < 2 {
        return Ok(None);
    }
    let (nodes, mut bodies) = values::number(program, &passes);
    let mut sharer = Sharer {
        costs: costs::estimate(&nodes, program.tables()),
        nodes: &nodes,
        planes: Planes::new(program, &bodies, limits),
        plane_price: limits.plane_ops.min(u32::MAX.into()) * OP,
        fuel: Fuel(STEPS_PER_OP * program.program().ops()),
    };
    bodies.retain(|body| sharer.is_worth_a_cut(body.values.iter().filter(|value| nodes[value.index()].is_repeated)));
    if will_branch {
        let mut is_always_needed = vec![false; nodes.len()];
        for body in &bodies {
            let steps = body.numbers.iter().zip(conditional_steps(program, body.pass));
            for (value, _) in steps.filter(|&(&value, is_conditional)| !is_conditional && body.has(value)) {
                is_always_needed[value.index()] = true;
            }
        }
        for (price, _) in sharer.costs.iter_mut().zip(is_always_needed).filter(|(_, is_needed)| !is_needed) {
            (price.is_storable, price.is_skippable) = (false, price.each_texel > 0);
        }
    }
    bodies.sort_by_key(|body| (body.size.width, body.size.height));
    // Fuel runs out only between changes, so the bodies are sound either way.
    let _ = bodies.chunk_by_mut(|a, b| a.size == b.size).try_for_each(|bodies| sharer.share_among(bodies));

    bodies.retain(|body| body.is_changed);
    if bodies.is_empty() {
        return Ok(None);
    }
    skip_copies(&mut bodies, program.planes().len());
    let mut shared = program.program().clone();
    bodies.iter().for_each(|body| shared.passes[body.pass] = body.written(&nodes));
    shared.prune();
    shared.verify().map(Some)
}

/// Removes planes that only copy another. They arise when a pass that stored a value as a producer
/// later loads the same value as a consumer. Its own consumers then read the plane that it reads.
///
/// The first `original_planes` stay, so that no pass is left without a store.
fn skip_copies(bodies: &mut [Body], original_planes: usize) {
    let mut sources: FxHashMap<PlaneId, PlaneId> = FxHashMap::default();
    for body in bodies {
        body.loads.values_mut().for_each(|plane| *plane = *sources.get(plane).unwrap_or(plane));
        for store in &body.stores {
            if let (&Target::Plane(copy), Some(&source)) = (&store.target, body.loads.get(&store.value))
                && copy.index() >= original_planes
            {
                sources.insert(copy, source);
            }
        }
    }
}

/// The steps that the analysis has left.
struct Fuel(usize);

impl Fuel {
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.0 = self.0.checked_sub(steps)?;
        Some(())
    }
}

struct Sharer<'a> {
    nodes: &'a [Node],
    costs: Vec<Price>,
    planes: Planes,
    plane_price: u64,
    fuel: Fuel,
}

impl Sharer<'_> {
    /// The last pass goes first, so that what it moves to a producer can be shared again from there.
    fn share_among(&mut self, mut bodies: &mut [Body]) -> Option<()> {
        while let Some((consumer, earlier)) = bodies.split_last_mut() {
            let mut producers: Vec<&mut Body> = earlier.iter_mut().rev().take(MOST_PRODUCERS).collect();
            self.fuel.spend(producers.iter().map(|producer| producer.values.len()).sum())?;
            producers.sort_by_cached_key(|producer| Reverse(self.cost(producer.computed_by(consumer))));
            for producer in producers {
                if self.is_worth_a_cut(producer.computed_by(consumer)) {
                    self.share(producer, consumer)?;
                }
            }
            bodies = earlier;
        }
        Some(())
    }

    /// Applies the cheapest cut whose planes fit in memory. Like all that spends fuel, it gives `None` when that runs out.
    fn share(&mut self, producer: &mut Body, consumer: &mut Body) -> Option<()> {
        for doublings in 0..=MOST_DOUBLINGS {
            let cut = self.cut(producer, consumer, self.plane_price << doublings)?;
            if cut.is_empty() {
                break;
            }
            if self.planes.reserve(&cut, producer.pass..=consumer.pass, consumer.size, &mut self.fuel)? {
                self.hand_over(&cut, producer, consumer);
                break;
            }
        }
        Some(())
    }

    /// Has the producer compute and store the values of the `cut`, and the consumer load them.
    fn hand_over(&mut self, cut: &[Value], producer: &mut Body, consumer: &mut Body) {
        let unstored = cut.iter().copied().filter(|&value| self.planes.holding(value, consumer.pass).is_none());
        producer.adopt(unstored, consumer, self.nodes);
        let loads: Vec<_> =
            cut.iter().map(|&value| (value, self.planes.provide(value, producer, consumer.pass))).collect();
        consumer.load(loads, self.nodes);
    }

    fn cost<'v>(&self, values: impl Iterator<Item = &'v Value>) -> u64 {
        values.map(|value| self.costs[value.index()].each_texel).sum()
    }

    /// Whether so much common work is worth looking into. Half a plane's price is enough, since the
    /// value may be in a plane already.
    fn is_worth_a_cut<'v>(&self, in_common: impl Iterator<Item = &'v Value>) -> bool {
        2 * self.cost(in_common) > self.plane_price
    }
}

fn plane_bytes(size: Size) -> u64 {
    4 * size.texels() as u64
}

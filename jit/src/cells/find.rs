//! Finds the values that depend on a cell alone, and decides which are worth a table.
//!
//! One walk forwards gives each value the set of keys that determine it. Only those at the edge of such
//! a region need tables: the ones that a store, or a value that keys do not determine, reads. They are
//! grouped by their keys into grids, and a grid is kept if the ops that it saves at every texel outweigh
//! filling and reading its tables.

use std::collections::{BTreeMap, BTreeSet};

use matbake_ir::{Alu, Kernel, Op, Pass, Size, Type, Value};
use rustc_hash::FxHashSet;

use super::fill::{Key, filling_pass};

/// Up to here whole floats, and their differences, are exact.
const EXACT: f32 = (1 << 22) as f32;
/// The most words in the tables of one pass.
const MOST_WORDS: usize = 2 << 20;
/// Each loop may copy the tables that it reads, so only up to this many words is sharing them free.
const MOST_SHARED_WORDS: usize = 16 << 10;

/// What tables cost a generator, in [plain ops](matbake_ir::cost).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Prices {
    /// Reading up to four tables at one texel.
    pub read: usize,
    /// Filling and checking one entry.
    pub entry: usize,
    /// Compiling the pass that fills a grid.
    pub grid: usize,
}

/// The tables that one or two keys index.
pub(super) struct Grid {
    pub keys: Vec<Key>,
    /// The values that get a table.
    pub kept: Vec<Value>,
    /// The pass that computes them. Grids whose passes are equal share their tables.
    pub filling: Pass,
}

/// The keys that determine a value, together with constants and tables.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum KeySet {
    Empty,
    One(Value),
    Two(Value, Value),
    /// It takes more than two keys, or something that is not a key.
    Unkeyed,
}

impl KeySet {
    fn keys(self) -> impl Iterator<Item = Value> {
        let keys = match self {
            Self::One(key) => [Some(key), None],
            Self::Two(first, second) => [Some(first), Some(second)],
            Self::Empty | Self::Unkeyed => [None; 2],
        };
        keys.into_iter().flatten()
    }

    fn union(self, other: Self) -> Self {
        match (self.min(other), self.max(other)) {
            (a, b) if a == b || a == Self::Empty => b,
            (Self::One(a), Self::One(b)) => Self::Two(a, b),
            (Self::One(key), pair @ Self::Two(a, b)) if key == a || key == b => pair,
            _ => Self::Unkeyed,
        }
    }
}

/// The tables that pay in one pass.
pub(super) struct Tabulation {
    pub grids: Vec<Grid>,
    /// Which steps the pass still has, counting those that become reads of the tables.
    pub needed: Vec<bool>,
}

impl Tabulation {
    pub fn new(kernel: &Kernel, prices: Prices) -> Self {
        let sets = key_sets(kernel);
        // Grids can share much of their cones, so the steps spent on finding those are limited too.
        let (mut words_left, mut steps_left) = (MOST_WORDS, 4 * kernel.steps.len());
        let (mut grids, mut shared) = (Vec::new(), FxHashSet::default());
        let sized = |(set, kept): (KeySet, BTreeSet<Value>)| {
            let keys: Vec<Key> = set.keys().filter_map(|key| as_key(kernel, key)).collect();
            (keys.iter().map(|key| key.count as usize).product::<usize>() * kept.len(), keys, kept)
        };
        let mut candidates = Vec::from_iter(candidates(kernel, &sets).into_iter().map(sized));
        // The small ones save the most for their words.
        candidates.sort_by_key(|candidate| candidate.0);
        for (words, keys, kept) in candidates {
            if words > words_left.max(MOST_SHARED_WORDS) || steps_left == 0 {
                break;
            }
            let cone = cone(kernel, &keys, &kept);
            steps_left = steps_left.saturating_sub(cone.len());
            let runs = |value: &Value| kernel.runs_per_texel(value.index()) as usize;
            let computing: usize = cone.iter().map(|value| kernel.step(*value).cpu_cost() as usize * runs(value)).sum();
            // The last term is for working out the cell's number.
            let reading =
                (prices.read * kept.len().div_ceil(4) + prices.read / 4) * kept.iter().map(runs).max().unwrap_or(1);
            let saving = computing.saturating_sub(reading).saturating_mul(kernel.size.texels());
            if saving == 0 {
                continue;
            }
            let kept = Vec::from_iter(kept);
            let filling = filling_pass(kernel, &keys, &cone, &kept);
            if !shared.contains(&filling) {
                if words > words_left || saving <= words * prices.entry + prices.grid {
                    continue;
                }
                words_left -= words;
                shared.extend((words <= MOST_SHARED_WORDS).then(|| filling.clone()));
            }
            grids.push(Grid { keys, kept, filling });
        }
        Self { needed: needed(kernel, &sets, &grids), grids }
    }
}

/// The values that could get a table, by their keys: those that a store, a key or an unkeyed value reads.
fn candidates(kernel: &Kernel, sets: &[KeySet]) -> BTreeMap<KeySet, BTreeSet<Value>> {
    let is_computed = |at: &usize| [KeySet::Unkeyed, KeySet::One(Value(*at as u32))].contains(&sets[*at]);
    let computed = (0..sets.len()).filter(is_computed).map(|at| &kernel.steps[at]);
    let stored = kernel.stores.iter().map(|store| &store.value);
    let mut pending: Vec<Value> = computed.flat_map(|step| step.args()).chain(stored).copied().collect();
    let (mut candidates, mut seen) = (BTreeMap::<_, BTreeSet<_>>::new(), vec![false; sets.len()]);
    while let Some(value) = pending.pop() {
        let (step, set) = (kernel.step(value), sets[value.index()]);
        // If no key changes both ways, the planner's hoisting does better than a table.
        let resists_hoisting = set.keys().any(|key| kernel.step(key).dependence.changes_across_and_down());
        let is_key = set == KeySet::One(value);
        if !resists_hoisting || is_key || std::mem::replace(&mut seen[value.index()], true) {
            continue;
        }
        if step.ty == Type::Mask {
            // A table cannot hold masks, so it holds what is compared.
            pending.extend(step.args());
        } else {
            candidates.entry(set).or_default().insert(value);
        }
    }
    candidates
}

fn as_key(kernel: &Kernel, value: Value) -> Option<Key> {
    let step = kernel.step(value);
    let (least, greatest) = step.range.whole_bounds()?;
    let is_small = -EXACT <= least && greatest <= EXACT && greatest - least < Size::MAX_SIDE as f32;
    is_small.then(|| Key { value, least, count: (greatest - least) as u32 + 1 })
}

/// The keys that determine each value.
fn key_sets(kernel: &Kernel) -> Vec<KeySet> {
    let mut sets: Vec<KeySet> = Vec::with_capacity(kernel.steps.len());
    for (at, step) in kernel.steps.iter().enumerate() {
        let value = Value(at as u32);
        let inherited = step.args().iter().fold(KeySet::Empty, |all, arg| all.union(sets[arg.index()]));
        // What follows from counters alone is in the planner's records.
        let can_be_key = !step.uniform && as_key(kernel, value).is_some();
        sets.push(match step.op() {
            Op::Const(..) => KeySet::Empty,
            Op::Alu(Alu::Add | Alu::Sub) if can_be_key && moves_a_cell(kernel, inherited) => KeySet::One(value),
            Op::Alu(_) | Op::Lookup(_) if inherited != KeySet::Unkeyed => inherited,
            Op::Alu(Alu::Floor) if can_be_key => KeySet::One(value),
            Op::Alu(Alu::Select) if can_be_key && step.dependence.changes_across_and_down() => KeySet::One(value),
            _ => KeySet::Unkeyed,
        });
    }
    sets
}

/// Whether these are two keys of which one is a choice, like a cell's column and the offset of the cell with the nearest point.
/// Their sum is then a key of its own, which leaves room for the row.
fn moves_a_cell(kernel: &Kernel, set: KeySet) -> bool {
    matches!(set, KeySet::Two(..)) && set.keys().any(|key| kernel.step(key).op() == Op::Alu(Alu::Select))
}

/// The `kept` values and all that they are computed from, up to but without the keys, in order.
fn cone(kernel: &Kernel, keys: &[Key], kept: &BTreeSet<Value>) -> Vec<Value> {
    // An operand comes before its user, so the last one left has no user left.
    let (mut pending, mut cone) = (kept.clone(), Vec::new());
    while let Some(value) = pending.pop_last() {
        if keys.iter().all(|key| key.value != value) {
            cone.push(value);
            pending.extend(kernel.step(value).args());
        }
    }
    cone.reverse();
    cone
}

fn needed(kernel: &Kernel, sets: &[KeySet], grids: &[Grid]) -> Vec<bool> {
    let mut needed: Vec<bool> = sets.iter().map(|&set| set == KeySet::Unkeyed).collect();
    let mut is_read = vec![false; needed.len()];
    for grid in grids {
        grid.kept.iter().for_each(|value| is_read[value.index()] = true);
        grid.keys.iter().for_each(|key| needed[key.value.index()] = true);
    }
    kernel.stores.iter().for_each(|store| needed[store.value.index()] = true);
    for (at, step) in kernel.steps.iter().enumerate().rev() {
        if needed[at] && !is_read[at] {
            step.args().iter().for_each(|arg| needed[arg.index()] = true);
        }
    }
    needed
}

//! Finds the values that depend on a cell alone, and decides which are worth a table.

use std::collections::{BTreeMap, BTreeSet};

use matbake_ir::{Alu, Kernel, Op, Size, Step, Type, Value};

/// Up to here whole floats, and their differences, are exact.
const EXACT: f32 = (1 << 22) as f32;
/// The most words in the tables of one pass.
const MOST_WORDS: usize = 2 << 20;

/// What tables cost, in the time of one op at one texel.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Prices {
    /// Reading up to four tables at one texel.
    pub read: usize,
    /// Filling and checking one entry.
    pub entry: usize,
    /// Compiling the pass that fills a grid.
    pub grid: usize,
}

/// A floor that takes `count` values, from `least` up.
#[derive(Clone, Copy)]
pub(super) struct Key {
    pub value: Value,
    pub least: f32,
    pub count: u32,
}

/// The tables that one or two keys index.
pub(super) struct Grid {
    pub keys: Vec<Key>,
    /// The values that get a table.
    pub kept: Vec<Value>,
    /// All that those are computed from but the keys, and themselves, in order.
    pub cone: Vec<Value>,
}

/// What a value follows from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Follows {
    Constants,
    One(Value),
    Two(Value, Value),
    More,
}

impl Follows {
    fn keys(self) -> impl Iterator<Item = Value> {
        let keys = match self {
            Self::One(key) => [Some(key), None],
            Self::Two(first, second) => [Some(first), Some(second)],
            Self::Constants | Self::More => [None; 2],
        };
        keys.into_iter().flatten()
    }

    fn and(self, other: Self) -> Self {
        match (self.min(other), self.max(other)) {
            (a, b) if a == b || a == Self::Constants => b,
            (Self::One(a), Self::One(b)) => Self::Two(a, b),
            (Self::One(key), pair @ Self::Two(a, b)) if key == a || key == b => pair,
            _ => Self::More,
        }
    }
}

pub(super) struct Survey {
    pub grids: Vec<Grid>,
    /// Which steps are left, with those in the grids as reads.
    pub needed: Vec<bool>,
}

impl Survey {
    pub fn new(kernel: &Kernel, prices: Prices) -> Self {
        let (follows, restless) = classify(kernel);
        let mut wanted: BTreeMap<Follows, BTreeSet<Value>> = BTreeMap::new();
        let others = kernel.steps.iter().zip(&follows).filter(|&(_, &follows)| follows == Follows::More);
        let roots = others.flat_map(|(step, _)| step.args()).chain(kernel.stores.iter().map(|store| &store.value));
        let mut pending: Vec<Value> = roots.copied().filter(|root| follows[root.index()] != Follows::More).collect();
        let mut seen = vec![false; follows.len()];
        while let Some(value) = pending.pop() {
            let (step, follows) = (kernel.step(value), follows[value.index()]);
            // Where no key is restless the planner hoists. It computes a key itself in any case.
            let is_open = follows.keys().any(|key| restless[key.index()]) && follows != Follows::One(value);
            match (is_open && !std::mem::replace(&mut seen[value.index()], true), step.ty) {
                (true, Type::Mask) => pending.extend(step.args()),
                (true, _) => drop(wanted.entry(follows).or_default().insert(value)),
                (false, _) => {}
            }
        }

        // Grids can share much of their cones, so the steps are limited too.
        let (mut room, mut steps) = (MOST_WORDS, 4 * kernel.steps.len());
        let grids = wanted.into_iter().filter_map(|(follows, kept)| {
            let keys: Vec<Key> = follows.keys().filter_map(|key| as_key(kernel, key)).collect();
            let words = keys.iter().map(|key| key.count as usize).product::<usize>() * kept.len();
            let left = room.checked_sub(words).filter(|_| steps > 0)?;
            let grid = Grid { cone: cone(kernel, &keys, &kept), keys, kept: kept.into_iter().collect() };
            steps = steps.saturating_sub(grid.cone.len());
            let saved = grid.cone.iter().map(|&value| cost(kernel.step(value))).sum::<usize>();
            let saved = saved.saturating_sub(prices.read * grid.kept.len().div_ceil(4) + prices.read / 4);
            (saved * kernel.size.texels() > words * prices.entry + prices.grid).then(|| room = left).map(|()| grid)
        });
        let grids: Vec<Grid> = grids.collect();
        Self { needed: needed(kernel, &follows, &grids), grids }
    }
}

fn as_key(kernel: &Kernel, value: Value) -> Option<Key> {
    let step = kernel.step(value);
    let (least, greatest) = step.range.bounds().filter(|_| step.op() == Op::Alu(Alu::Floor))?;
    let is_small = -EXACT <= least && greatest <= EXACT && greatest - least < Size::MAX_SIDE as f32;
    is_small.then(|| Key { value, least, count: (greatest - least) as u32 + 1 })
}

/// What each value follows from, and whether it changes both along a row and from row to row.
fn classify(kernel: &Kernel) -> (Vec<Follows>, Vec<bool>) {
    const ACROSS: u8 = 1;
    const DOWN: u8 = 2;
    let (mut follows, mut changes) = (Vec::with_capacity(kernel.steps.len()), Vec::with_capacity(kernel.steps.len()));
    for (at, step) in kernel.steps.iter().enumerate() {
        let value = Value(at as u32);
        let inherited = step.args().iter().fold(0, |all, arg| all | changes[arg.index()]);
        changes.push(match step.op() {
            Op::X => ACROSS,
            Op::Y => DOWN,
            Op::Tap(_) | Op::Loop(_) => ACROSS | DOWN,
            // It stays the same for a band of rows.
            Op::Alu(Alu::Floor) if inherited == DOWN => 0,
            _ => inherited,
        });
        let own = match step.op() {
            Op::Const(..) => Follows::Constants,
            _ if kernel.loop_at(at).is_some() => Follows::More,
            Op::Alu(_) | Op::Lookup(_) => {
                step.args().iter().fold(Follows::Constants, |all, arg| all.and(follows[arg.index()]))
            }
            _ => Follows::More,
        };
        let is_key = own == Follows::More && kernel.loop_at(at).is_none() && as_key(kernel, value).is_some();
        follows.push(if is_key { Follows::One(value) } else { own });
    }
    (follows, changes.into_iter().map(|changes| changes == ACROSS | DOWN).collect())
}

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

/// About how many plain ops a step takes the time of.
pub(super) fn cost(step: &Step) -> usize {
    let own = match step.op() {
        Op::Const(..) => 0,
        Op::Alu(Alu::Div | Alu::Sqrt) => 16,
        Op::Alu(Alu::Floor | Alu::IMul) => 2,
        Op::Load(_) => 24,
        Op::Lookup(_) => 4,
        _ => 1,
    };
    own + usize::from(step.guards.operand) + 3 * usize::from(step.guards.flush) + usize::from(step.guards.clamp)
}

fn needed(kernel: &Kernel, follows: &[Follows], grids: &[Grid]) -> Vec<bool> {
    let mut needed: Vec<bool> = follows.iter().map(|&follows| follows == Follows::More).collect();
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

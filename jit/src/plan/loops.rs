//! Cuts stages into loops, and gives a strip to each value that outlives its loop.

use std::ops::Range;

use matbake_ir::{Kernel, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::pieces::owner;
use super::stages::Group;
use super::{Counter, Home, Loop, Stage, Task, Tuning, WIDEST_VECTOR};

pub(super) fn split(kernel: &Kernel, groups: Vec<Group>, loop_ops: usize) -> (Vec<Stage>, Vec<Loop>) {
    let (mut stages, mut loops) = (Vec::new(), Vec::new());
    for Group { changes, values } in groups {
        let height = kernel.size.height as usize;
        let runs = |y: &usize| {
            y.is_multiple_of(kernel.size.band_rows() as usize) || changes.as_ref().is_none_or(|set| set.contains(*y))
        };
        let texels = (0..height).filter(runs).count() * kernel.size.width as usize;

        let (first, costs) = (loops.len(), cut_costs(kernel, &values));
        let mut cutter =
            Cutter { kernel, values: &values, costs, loop_ops, texels, masks: Vec::new(), loops: &mut loops };
        let tasks = cutter.tasks(0..values.len());
        stages.push(Stage { changes, loops: first..loops.len(), tasks });
    }
    (stages, loops)
}

/// Cuts one stage. Its positions are places among `values`.
struct Cutter<'a> {
    kernel: &'a Kernel,
    values: &'a [Value],
    /// Nothing where there can be no cut.
    costs: Vec<Option<usize>>,
    loop_ops: usize,
    texels: usize,
    /// Those of the driven loops that are open.
    masks: Vec<Value>,
    loops: &'a mut Vec<Loop>,
}

impl Cutter<'_> {
    /// For a whole stage, or a driven loop's body and nexts.
    fn tasks(&mut self, within: Range<usize>) -> Vec<Task> {
        let (mut tasks, mut uncut, mut at) = (Vec::new(), within.start, within.start);
        while at < within.end {
            if !matches!(self.kernel.step(self.values[at]).op(), Op::Loop(_)) {
                at += 1;
                continue;
            }
            let (span, depth) = owner(self.kernel, self.values[at]);
            let end = self.values.partition_point(|value| value.index() < span.nexts.end);
            let is_driven = end - at > self.loop_ops * 5 / 4;
            self.costs[if is_driven { end - span.nexts.len() } else { at } + 1..end].fill(None);
            if is_driven {
                let start = at + 1 + span.carries.len();
                self.cut(uncut..start, &mut tasks);
                let (first, outer_masks) = (self.loops.len(), self.masks.len());
                self.masks.extend(span.active);
                let body = self.tasks(start..end);
                self.masks.truncate(outer_masks);
                let counter = Counter { depth, rounds: span.rounds };
                tasks.push(Task::Repeat { counter, loops: first..self.loops.len(), body });
                uncut = end;
            }
            at = end;
        }
        self.cut(uncut..within.end, &mut tasks);
        tasks
    }

    /// Makes loops of values among which no driven loop begins or ends a round.
    fn cut(&mut self, Range { mut start, end }: Range<usize>, tasks: &mut Vec<Task>) {
        while start < end {
            let cut = next_cut(&self.costs[..=end], start, self.loop_ops);
            tasks.push(Task::Call(self.loops.len()));
            let values = self.values[start..cut].to_vec();
            self.loops.push(Loop { values, texels: self.texels, masks: self.masks.clone() });
            start = cut;
        }
    }
}

/// For each place before, between and after `values`: how many would have to cross a cut there.
fn cut_costs(kernel: &Kernel, values: &[Value]) -> Vec<Option<usize>> {
    let mut last_use: FxHashMap<Value, usize> = FxHashMap::default();
    for (at, &value) in values.iter().enumerate() {
        last_use.extend(kernel.step(value).args().iter().map(|&arg| (arg, at)));
    }
    let mut dying = vec![0; values.len()];
    let (mut costs, mut alive) = (vec![Some(0)], 0);
    for (at, &value) in values.iter().enumerate() {
        dying[last_use.get(&value).copied().unwrap_or(at)] += 1;
        alive = alive + 1 - dying[at];
        costs.push(Some(alive));
    }
    costs
}

/// The cheapest cut about `loop_ops` after `start`.
fn next_cut(costs: &[Option<usize>], start: usize, loop_ops: usize) -> usize {
    let end = costs.len() - 1;
    let (near, far) = (start + loop_ops * 3 / 4, start + loop_ops * 5 / 4);
    if end <= far {
        return end;
    }
    let cheapest = (near..far).filter_map(|at| Some((costs[at]?, at))).min().map(|(_, at)| at);
    cheapest.or_else(|| (far..end).find(|&at| costs[at].is_some())).unwrap_or(end)
}

const ALWAYS: usize = usize::MAX;

/// For each value, the number of the last loop that needs it.
fn last_loops(kernel: &Kernel, stages: &[Stage], loops: &[Loop]) -> Vec<usize> {
    let (mut own_loop, mut last_loop) = (vec![0; kernel.steps.len()], vec![0; kernel.steps.len()]);
    let mut pending = Vec::from_iter(stages.iter().rev().flat_map(|stage| stage.tasks.iter().rev()));
    let mut repeated: Vec<&Range<usize>> = Vec::new();
    while let Some(task) = pending.pop() {
        let number = match task {
            Task::Call(number) => *number,
            Task::Repeat { loops, body, .. } => {
                repeated.push(loops);
                pending.extend(body.iter().rev());
                continue;
            }
        };
        repeated.retain(|loops| loops.contains(&number));
        for &value in &loops[number].values {
            own_loop[value.index()] = number;
            for arg in kernel.step(value).args() {
                // What comes from before a driven loop must last through all its rounds.
                let entered = repeated.iter().find(|loops| loops.start > own_loop[arg.index()]);
                let last = entered.map_or(number, |loops| loops.end - 1);
                last_loop[arg.index()] = last_loop[arg.index()].max(last);
            }
        }
    }
    kernel.stores.iter().for_each(|store| last_loop[store.value.index()] = ALWAYS);
    // A driven loop's result stays in its carry's strip.
    for (carry, next) in kernel.all_loops().flat_map(|span| span.carries.clone().zip(span.nexts.clone())) {
        if own_loop[carry] != own_loop[next] {
            last_loop[carry] = last_loop[carry].max(last_loop[next]);
        }
    }
    last_loop
}

/// Sets the homes of the values that need strips, and returns how many strips there are.
pub(super) fn assign_strips(kernel: &Kernel, stages: &[Stage], loops: &[Loop], homes: &mut [Home]) -> usize {
    let last_loop = last_loops(kernel, stages, loops);
    let (mut strips, mut free) = (0, Vec::new());
    let mut freed_after: Vec<Vec<usize>> = vec![Vec::new(); loops.len()];
    for stage in stages {
        for number in stage.loops.clone() {
            for value in loops[number].values.iter().filter(|value| last_loop[value.index()] > number) {
                let step = kernel.step(*value);
                if step.op() == Op::Next {
                    homes[value.index()] = homes[step.args()[0].index()];
                }
                if homes[value.index()] != Home::Nowhere {
                    continue;
                }
                // A value that outlives its stage must last over rows on which earlier loops run again.
                let passing = stage.loops.contains(&last_loop[value.index()]);
                let reused = if passing { free.pop() } else { None };
                let strip = reused.unwrap_or(strips);
                strips += usize::from(reused.is_none());
                homes[value.index()] = Home::Strip(strip);
                if passing {
                    freed_after[last_loop[value.index()]].push(strip);
                }
            }
            free.append(&mut freed_after[number]);
        }
    }
    strips
}

pub(super) fn tile_width(kernel: &Kernel, stages: &[Stage], loops: &[Loop], homes: &[Home], tuning: Tuning) -> usize {
    let busiest = stages.last().map_or(&[][..], |stage| &loops[stage.loops.clone()]);
    let read = busiest.iter().flat_map(|body| &body.values).flat_map(|&value| kernel.step(value).args());
    let strips = read.filter_map(|arg| match homes[arg.index()] {
        Home::Column(slot) => Some((true, slot)),
        Home::Strip(slot) => Some((false, slot)),
        _ => None,
    });
    let fits = tuning.cache_bytes / (4 * (strips.collect::<FxHashSet<_>>().len() + kernel.stores.len()).max(1));
    let most = 1 << fits.clamp(tuning.tiles[0], tuning.tiles[1]).ilog2();
    (kernel.size.width as usize).next_power_of_two().clamp(WIDEST_VECTOR, most)
}

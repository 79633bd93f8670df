//! Cuts stages into loops, and gives a strip to each value that outlives its loop.

use matbake_ir::{Kernel, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::stages::Group;
use super::{Home, Loop, Stage, Tuning, WIDEST_VECTOR};

pub(super) fn split(kernel: &Kernel, groups: Vec<Group>, loop_ops: usize) -> (Vec<Stage>, Vec<Loop>) {
    let (mut stages, mut loops) = (Vec::new(), Vec::new());
    for Group { changes, values } in groups {
        let height = kernel.size.height as usize;
        let runs = |y: &usize| {
            y.is_multiple_of(kernel.size.band_rows() as usize) || changes.as_ref().is_none_or(|set| set.contains(*y))
        };
        let texels = (0..height).filter(runs).count() * kernel.size.width as usize;

        let (first, costs) = (loops.len(), cut_costs(kernel, &values));
        let mut start = 0;
        while start < values.len() {
            let end = next_cut(&costs, start, loop_ops);
            loops.push(Loop { values: values[start..end].to_vec(), texels });
            start = end;
        }
        stages.push(Stage { changes, loops: first..loops.len() });
    }
    (stages, loops)
}

/// For each place before, between and after `values`: how many would have to cross a cut there, or
/// nothing inside one of the program's loops.
fn cut_costs(kernel: &Kernel, values: &[Value]) -> Vec<Option<usize>> {
    let mut last_use: FxHashMap<Value, usize> = FxHashMap::default();
    for (at, &value) in values.iter().enumerate() {
        last_use.extend(kernel.step(value).args().iter().map(|&arg| (arg, at)));
    }
    let mut dying = vec![0; values.len()];
    let (mut costs, mut alive, mut loop_end) = (vec![Some(0)], 0, None);
    for (at, &value) in values.iter().enumerate() {
        dying[last_use.get(&value).copied().unwrap_or(at)] += 1;
        alive = alive + 1 - dying[at];
        if let Op::Loop(_) = kernel.step(value).op() {
            loop_end = kernel.loop_at(value.index()).map(|span| span.nexts.end);
        }
        loop_end = loop_end.filter(|&end| end != value.index() + 1);
        costs.push(loop_end.is_none().then_some(alive));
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

/// Sets the homes of the values that need strips, and returns how many strips there are.
pub(super) fn assign_strips(kernel: &Kernel, stages: &[Stage], loops: &[Loop], homes: &mut [Home]) -> usize {
    const ALWAYS: usize = usize::MAX;
    let mut last_loop = vec![0; homes.len()];
    for (number, body) in loops.iter().enumerate() {
        for arg in body.values.iter().flat_map(|&value| kernel.step(value).args()) {
            last_loop[arg.index()] = number;
        }
    }
    kernel.stores.iter().for_each(|store| last_loop[store.value.index()] = ALWAYS);

    let (mut strips, mut free) = (0, Vec::new());
    let mut freed_after: Vec<Vec<usize>> = vec![Vec::new(); loops.len()];
    for stage in stages {
        for number in stage.loops.clone() {
            for value in loops[number].values.iter().filter(|value| last_loop[value.index()] > number) {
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

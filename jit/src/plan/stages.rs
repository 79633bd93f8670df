//! Groups the values that depend on both axes into stages, by the rows on which they change.
//!
//! A value changes on the rows where any of its operands does. The row table says which those are for
//! the row values, a tap changes on every row, and the rest follows by taking unions. A program loop
//! changes as a whole. What stands in it without depending on it leaves it for an earlier stage if it
//! changes less often, and otherwise stays, so that a branch still spares it.

use std::collections::BTreeMap;

use matbake_ir::{Kernel, Op, Value};

use super::axes::Hoisted;
use super::row_sets::{RowSet, RowSets, SetId};
use super::{Home, Rate};

/// A stage before it is cut into loops.
pub(super) struct Group {
    pub changes: Option<RowSet>,
    /// In the order of the pass.
    pub values: Vec<Value>,
}

pub(super) fn group(kernel: &Kernel, hoisted: &Hoisted, homes: &[Home], rows: &[u32]) -> Vec<Group> {
    let height = kernel.size.height as usize;
    let mut sets = RowSets::new(height);
    let row_changes: Vec<SetId> = changes(rows, height).into_iter().map(|set| sets.id(set)).collect();

    let mut ids: Vec<SetId> = Vec::with_capacity(kernel.steps.len());
    let mut needs_a_loop: Vec<bool> = Vec::with_capacity(kernel.steps.len());
    let mut outermost = kernel.loops.iter().peekable();
    for (at, step) in kernel.steps.iter().enumerate() {
        ids.push(match (homes[at], step.op()) {
            (Home::Row(slot), _) if hoisted.rates[at] == Rate::Row => row_changes[slot],
            _ if hoisted.rates[at] != Rate::Texel => SetId::NO_ROW,
            (_, Op::Tap(_)) => SetId::EVERY_ROW,
            _ => step.args().iter().fold(SetId::NO_ROW, |id, arg| sets.union(id, ids[arg.index()])),
        });
        needs_a_loop.push(matches!(step.op(), Op::Loop(_)) || step.args().iter().any(|arg| needs_a_loop[arg.index()]));
        if let Some(span) = outermost.next_if(|span| span.nexts.end == at + 1) {
            let members = Vec::from_iter(span.steps().filter(|&member| std::mem::take(&mut needs_a_loop[member])));
            let whole = members.iter().fold(SetId::NO_ROW, |id, &member| sets.union(id, ids[member]));
            members.into_iter().for_each(|member| ids[member] = whole);
        }
    }

    // A set has more rows than its subsets, so ordering by size puts operands first.
    let mut groups: BTreeMap<(usize, SetId), Vec<Value>> = BTreeMap::new();
    for (at, &id) in ids.iter().enumerate().filter(|&(at, _)| hoisted.rates[at] == Rate::Texel) {
        groups.entry((sets.get(id).map_or(usize::MAX, RowSet::len), id)).or_default().push(Value(at as u32));
    }
    groups.into_iter().map(|((_, id), values)| Group { changes: sets.get(id).cloned(), values }).collect()
}

/// For each slot of the row table, the rows on which it differs from the row above.
fn changes(rows: &[u32], height: usize) -> Vec<RowSet> {
    let slots = rows.len() / height;
    let mut sets = vec![RowSet::empty(height); slots];
    for y in 1..height {
        let (above, row) = rows[(y - 1) * slots..].split_at(slots);
        for ((set, above), here) in sets.iter_mut().zip(above).zip(row) {
            set.insert_if(y, above != here);
        }
    }
    sets
}

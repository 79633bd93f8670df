//! The same expression, numbered another way.

use rustc_hash::FxHashMap;

use super::{Expr, Prim};
use crate::{PlaneId, TableId, Value};

impl Expr {
    /// The plane that each of its samples reads, in order.
    pub fn sampled_planes(&self) -> impl Iterator<Item = PlaneId> {
        self.nodes.iter().filter_map(|node| if let Prim::Sample(plane, _) = node.prim { Some(plane) } else { None })
    }

    /// The same ops on other planes. `rename` is called for each sample in order.
    #[must_use]
    pub fn on_planes(&self, mut rename: impl FnMut(PlaneId) -> PlaneId) -> Self {
        let mut renamed = self.clone();
        for node in &mut renamed.nodes {
            if let Prim::Sample(plane, _) = &mut node.prim {
                *plane = rename(*plane);
            }
        }
        renamed
    }

    /// The same ops and tables, in the order that a walk from the roots finishes them. Expressions
    /// that differ only in the order in which they were built come out equal.
    #[must_use]
    pub fn canonical(&self) -> Self {
        let mut canonical = Self::default();
        let mut moved: Vec<Option<Value>> = vec![None; self.nodes.len()];
        let mut tables: FxHashMap<TableId, TableId> = FxHashMap::default();
        let mut pending: Vec<Value> = self.roots.iter().rev().copied().collect();
        while let Some(&value) = pending.last() {
            let mut node = self.nodes[value.index()];
            if let Some(&operand) = node.args().iter().find(|arg| moved[arg.index()].is_none()) {
                pending.push(operand);
                continue;
            }
            pending.pop();
            if moved[value.index()].is_some() {
                continue;
            }
            node.args[..node.prim.arity()].iter_mut().for_each(|arg| *arg = moved[arg.index()].unwrap_or(*arg));
            if let Prim::Lookup(id) | Prim::Rank(id) = &mut node.prim {
                *id = *tables.entry(*id).or_insert_with_key(|id| {
                    canonical.tables.push(self.tables[id.index()].clone());
                    TableId(canonical.tables.len() as u32 - 1)
                });
            }
            moved[value.index()] = Some(Value(canonical.nodes.len() as u32));
            canonical.nodes.push(node);
        }
        canonical.roots = self.roots.iter().filter_map(|root| moved[root.index()]).collect();
        canonical
    }
}

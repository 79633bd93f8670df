//! The same expression, numbered in a way that owes nothing to how it was built.

use rustc_hash::FxHashMap;

use super::{Expr, Prim};
use crate::{TableId, Value};

impl Expr {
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

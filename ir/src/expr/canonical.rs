//! The same expression, numbered in a way that owes nothing to how it was built.

use super::{Adopted, Expr};
use crate::Value;

impl Expr {
    /// The same ops and tables, in the order that a walk from the roots finishes them. Expressions
    /// that differ only in the order in which they were built come out equal.
    #[must_use]
    pub fn canonical(&self) -> Self {
        let mut canonical = Self::default();
        let mut moved: Vec<Option<Value>> = vec![None; self.nodes.len()];
        let mut adopted = Adopted::default();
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
            moved[value.index()] = Some(Value(canonical.nodes.len() as u32));
            canonical.adopt(node, (&self.tables, &self.routines), &mut adopted);
        }
        canonical.roots = self.roots.iter().filter_map(|root| moved[root.index()]).collect();
        canonical
    }
}

//! Errors that only computing the texels can find, such as a loop that does not end within its bound.

use matbake_ir::expr::Term;

use crate::error::GraphError;

/// In a plan that has [`errors`](super::Plan::errors), the port of its last root, which chooses among them. No channel can have
/// its name.
pub const CHECKS: &str = "plan.checks";

/// A float that must be 0 at every texel of a pass. Otherwise the bake fails.
#[derive(Clone, Debug)]
pub struct Check<'b> {
    pub(super) term: Term<'b>,
    pub(super) errors: Vec<GraphError>,
}

impl<'b> Check<'b> {
    /// Where `term` is not 0, it is the number of one of the `errors`, from 1. The bake fails with the least that any texel has.
    pub fn new(term: Term<'b>, errors: Vec<GraphError>) -> Self {
        Self { term, errors }
    }

    /// One check for both, in which this one's errors come first.
    pub(super) fn and(mut self, later: Self) -> Self {
        let renumbered = later.term.at_least(1.0).select(later.term + self.errors.len() as f32, 0.0);
        self.errors.extend(later.errors);
        Self { term: self.term.at_least(1.0).select(self.term, renumbered), errors: self.errors }
    }
}

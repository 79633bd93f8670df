//! Errors that only computing the texels can find, such as a loop that does not end within its bound.

use std::collections::BTreeMap;

use matbake_ir::RoutineId;
use matbake_ir::build::Routine;
use matbake_ir::expr::{Builder, Prim, Term};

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

    /// The first of its errors.
    pub(crate) fn first_error(&self) -> Option<&GraphError> {
        self.errors.first()
    }

    /// One check for both, in which this one's errors come first.
    pub(super) fn and(mut self, later: Self) -> Self {
        let renumbered = later.term.at_least(1.0).select(later.term + self.errors.len() as f32, 0.0);
        self.errors.extend(later.errors);
        Self { term: self.term.at_least(1.0).select(self.term, renumbered), errors: self.errors }
    }
}

/// The routines whose last result is a check: the number of that result, and its errors.
#[derive(Debug, Default)]
pub(super) struct CheckedCalls(BTreeMap<RoutineId, (u32, Vec<GraphError>)>);

impl CheckedCalls {
    pub fn add(&mut self, builder: &Builder, routine: &Routine, errors: Vec<GraphError>) {
        if !errors.is_empty() {
            self.0.entry(builder.routine(routine)).or_insert((routine.results() as u32 - 1, errors));
        }
    }

    /// One check for all the calls that these terms are computed from.
    pub fn check<'b>(&self, builder: &'b Builder, terms: &[Term<'b>]) -> Option<Check<'b>> {
        let mut greatest: BTreeMap<RoutineId, Term<'b>> = BTreeMap::new();
        for (routine, results) in if self.0.is_empty() { Vec::new() } else { builder.calls_in(terms) } {
            if let Some(&(last, _)) = self.0.get(&routine) {
                let term = results.apply(Prim::Part(last));
                greatest.entry(routine).and_modify(|known| *known = Term::max(*known, term)).or_insert(term);
            }
        }
        greatest.into_iter().map(|(routine, term)| Check::new(term, self.0[&routine].1.clone())).reduce(Check::and)
    }
}

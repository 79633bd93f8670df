//! Writes program loops and branches.
//!
//! Carried values wait in memory, so no register need agree from one round to the next, or on both ways past a branch.

use matbake_ir::{LoopSpan, Value};
use rustc_hash::FxHashSet;

use super::lower::Lowering;
use super::opcode::Opcode;
use super::routine::{Action, Class, Place, Temp};
use crate::plan::Carried;

/// A program loop whose body is being written.
pub(super) struct OpenLoop {
    /// The place of each carry that can change.
    places: Vec<Place>,
    /// The active mask of the loops around it.
    outer_mask: Option<Temp>,
}

impl Lowering<'_> {
    /// Skips the rest of the step unless some lane is active in all these masks of driven loops.
    pub fn enter(&mut self, masks: &[Value]) {
        // Where an outer mask is clear, nothing has written the inner one.
        for &mask in masks {
            self.active = Some(self.operand(mask));
            self.code.control(Action::Skip, self.active);
        }
        if !masks.is_empty() {
            self.code.control(Action::Report, None);
        }
    }

    pub fn start(&mut self, carry: Value, strip: usize, is_active_mask: bool) {
        let first = self.first(self.plan.kernel().step(carry).args()[1], is_active_mask);
        self.code.control(Action::Overwrite(Place::Strip(strip as u32)), Some(first));
    }

    pub fn advance(&mut self, span: &LoopSpan) {
        let carries = self.plan.carries(span).filter(Carried::changes);
        let places = Vec::from_iter(carries.map(|one| Place::Strip(self.plan.strip_of(one.carry) as u32)));
        self.update(span, &places);
    }

    pub fn open(&mut self, span: &LoopSpan, depth: usize) {
        let mut places = Vec::new();
        for one in self.plan.carries(span) {
            let mut carry = self.first(one.first, span.active == Some(one.carry));
            if one.changes() {
                let place = *places.push_mut(Place::Spill(self.code.carries));
                self.code.carries += 1;
                self.code.control(Action::Overwrite(place), Some(carry));
                if span.rounds > 1 {
                    carry = self.code.in_memory(self.class(one.carry), place);
                }
            }
            self.define(one.carry, carry);
        }
        self.open_loops.push(OpenLoop { places, outer_mask: self.active });
        self.code.control(Action::Begin(depth as u8), None);
        if span.rounds > 1 {
            self.code.control(Action::Repeat, None);
        }
        if let Some(active) = span.active {
            self.active = Some(self.operand(active));
            self.code.control(Action::Skip, self.active);
        }
    }

    pub fn close(&mut self, span: &LoopSpan, depth: usize) {
        let OpenLoop { places, outer_mask } = self.open_loops.pop().expect("a loop closes where it opened");
        self.update(span, &places);
        if span.rounds > 1 {
            self.code.control(Action::EndRepeat { depth: depth as u8, rounds: span.rounds }, None);
        }
        if span.active.is_some() {
            self.code.control(Action::Join, None);
        }
        self.code.forget_shared();
        self.active = outer_mask;
        let mut places = places.into_iter();
        for one in self.plan.carries(span) {
            let next = match one.changes().then(|| places.next()).flatten() {
                Some(place) => self.code.in_memory(self.class(one.next), place),
                None => self.operand(one.carry),
            };
            self.define(one.next, next);
        }
    }

    fn first(&mut self, value: Value, is_active_mask: bool) -> Temp {
        let first = self.operand(value);
        self.active
            .filter(|_| is_active_mask)
            .map_or(first, |outer| self.code.compute(Opcode::MaskAnd, &[first, outer]))
    }

    /// Puts the updated value of each carry that can change in its place.
    fn update(&mut self, span: &LoopSpan, places: &[Place]) {
        let (plan, overwritten) = (self.plan, FxHashSet::from_iter(places.iter().copied()));
        let detached = |one: Carried| {
            let temp = self.operand(one.updated);
            match self.code.temps[temp.index()] {
                (class, Some(place)) if overwritten.contains(&place) => {
                    self.code.compute(if class == Class::Mask { Opcode::MaskOr } else { Opcode::Or }, &[temp, temp])
                }
                _ => temp,
            }
        };
        let updated = Vec::from_iter(plan.carries(span).filter(Carried::changes).map(detached));
        places.iter().zip(updated).for_each(|(&place, temp)| self.code.control(Action::Overwrite(place), Some(temp)));
    }
}

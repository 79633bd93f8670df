//! Control flow that varies.
//!
//! An assignment simply replaces a variable's value. Where paths part, each has its own [`State`], and where they meet, the
//! variables that differ get a select. A `break`, `continue` or `return` sets its state aside as an [`Exit`], which is merged
//! in when its target is reached.

use std::collections::BTreeMap;

use matbake_ir::build::{Mask, PassBuilder};

use super::value::Val;
use super::{Compiler, Outcome};

#[derive(Clone)]
pub(super) struct State<'b> {
    /// Where this path is taken, of the texels that began the function, or the round of a real loop. So it does not depend on
    /// the caller, and neither do the values.
    pub mask: Mask<'b>,
    /// The function's variables, by slot. A `void` one has no value that matters.
    pub locals: Vec<Val>,
    /// The globals that have been written, by number.
    pub globals: BTreeMap<usize, Val>,
}

impl<'b> State<'b> {
    pub fn new(pass: &'b PassBuilder) -> Self {
        Self { mask: pass.mask(true), locals: Vec::new(), globals: BTreeMap::new() }
    }

    pub fn is_dead(&self) -> bool {
        self.mask.constant() == Some(false)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Jump {
    Break,
    Continue,
    Return,
}

pub(super) struct Exit<'b> {
    pub jump: Jump,
    pub state: State<'b>,
}

/// How things stood as a statement began.
#[derive(Clone, Copy)]
pub(super) struct Start<'b> {
    pub mask: Mask<'b>,
    pub exits: usize,
    pub locals: usize,
}

impl<'b> Compiler<'_, 'b> {
    pub(super) fn start(&self) -> Start<'b> {
        Start { mask: self.state.mask, exits: self.exits.len(), locals: self.state.locals.len() }
    }

    /// Where this path is taken, of all texels.
    pub(super) fn path(&self) -> Mask<'b> {
        self.outer_masks.iter().fold(self.pass.mask(true), |all, &mask| all & mask) & self.state.mask
    }

    /// A copy of the state, for the texels of `mask`.
    pub(super) fn fork(&mut self, mask: Mask<'b>) -> Outcome<State<'b>> {
        self.spend(self.state.locals.len() + self.state.globals.len())?;
        Ok(State { mask, ..self.state.clone() })
    }

    /// Jumps where `condition` is set, and goes on where it is not.
    pub(super) fn jump_if(&mut self, jump: Jump, condition: Mask<'b>) -> Outcome<()> {
        if condition.constant() != Some(false) {
            let state = self.fork(self.state.mask & condition)?;
            self.exits.push(Exit { jump, state });
            self.state.mask = self.state.mask & !condition;
        }
        Ok(())
    }

    /// Runs `arm(true)` where the condition is set and `arm(false)` where it is not, and gives their results.
    pub(super) fn branch<T>(
        &mut self,
        condition: Mask<'b>,
        mut arm: impl FnMut(&mut Self, bool) -> Outcome<T>,
    ) -> Outcome<[T; 2]> {
        let start = self.start();
        let untaken = self.fork(start.mask & !condition)?;
        self.state.mask = start.mask & condition;
        let on = arm(self, true)?;
        let taken = std::mem::replace(&mut self.state, untaken);
        let off = arm(self, false)?;
        let both_go_on = !taken.is_dead() && !self.state.is_dead();
        self.merge(condition, taken)?;
        if both_go_on {
            self.state.mask = self.remaining(start);
        }
        Ok([on, off])
    }

    /// Takes the variables of `other` where `mask` is set. The caller sets the state's mask, unless one of the two is dead.
    pub(super) fn merge(&mut self, mask: Mask<'b>, mut other: State<'b>) -> Outcome<()> {
        if other.is_dead() {
            return Ok(());
        }
        if self.state.is_dead() {
            self.state = other;
            return Ok(());
        }
        self.state.locals.resize(self.state.locals.len().max(other.locals.len()), Val::default());
        for (slot, on) in other.locals.into_iter().enumerate() {
            if on != self.state.locals[slot] && !on.lanes.is_empty() {
                self.spend(on.lanes.len())?;
                let off = &self.state.locals[slot];
                self.state.locals[slot] = if on.ty == off.ty { self.select_value(mask, &on, off) } else { on };
            }
        }
        for &number in self.state.globals.keys() {
            other.globals.entry(number).or_insert_with(|| self.globals.initial(number).clone());
        }
        for (number, on) in other.globals {
            if on != *self.global_value(number) {
                self.spend(on.lanes.len())?;
                self.state.globals.insert(number, self.select_value(mask, &on, self.global_value(number)));
            }
        }
        Ok(())
    }

    /// The texels that began a statement, without those that have jumped out of it.
    pub(super) fn remaining(&self, start: Start<'b>) -> Mask<'b> {
        self.exits[start.exits..].iter().fold(start.mask, |mask, exit| mask & !exit.state.mask)
    }

    /// The target of a jump is reached: merges in the exits of that kind since `start`.
    pub(super) fn land(&mut self, jump: Jump, start: Start<'b>) -> Outcome<()> {
        self.spend(self.exits.len() - start.exits)?;
        let exits = Vec::from_iter(self.exits.extract_if(start.exits.., |exit| exit.jump == jump));
        if exits.is_empty() {
            return Ok(());
        }
        for Exit { mut state, .. } in exits.into_iter().rev() {
            state.locals.truncate(start.locals);
            self.merge(state.mask, state)?;
        }
        if !self.state.is_dead() {
            self.state.mask = self.remaining(start);
        }
        Ok(())
    }
}

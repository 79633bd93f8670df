//! Writes a loop as a loop of the IR.

use std::collections::BTreeSet;

use matbake_ir::build::{Int, Mask, Scalar};
use matbake_ir::{Op, Value as Lane};

use super::induction::{Plan, Sequence};
use super::{Checkpoint, Nest};
use crate::compiler::flow::{Jump, Start};
use crate::compiler::places::Variable;
use crate::compiler::{Compiler, Outcome};
use crate::syntax::tree::Loop;

/// A lane of a variable, as a real loop changes it.
#[derive(Clone, Copy)]
pub(super) struct Carried {
    variable: Variable,
    lane: usize,
    /// Before the loop.
    pub first: Lane,
    /// As a round begins.
    pub current: Lane,
    /// As it ends, at the texels that go on.
    pub next: Lane,
    /// As it ends, at all the texels that took it.
    pub updated: Lane,
}

/// The instructions of a real loop.
pub(super) struct Written<'b> {
    pub counter: Lane,
    pub carried: Vec<Carried>,
    /// Where there is another round.
    pub goes_on: Mask<'b>,
    /// Where there would have been another after the last.
    cut_short: Mask<'b>,
    /// The globals that have been written by the end of a round.
    globals: Vec<usize>,
    pub inner: Nest,
    pub is_differentiated: bool,
}

impl<'b> Compiler<'_, 'b> {
    /// Writes the loop with every carry that it may need, and no bound that is right.
    pub(super) fn probe(&mut self, code: &Loop, checkpoint: &Checkpoint<'b>) -> Outcome<Written<'b>> {
        let mut variables = BTreeSet::new();
        self.spend(code.writes.len())?;
        for write in &self.tree().writes[code.writes.clone()] {
            if write.slot < self.state.locals.len()
                && write.argument_of.as_ref().map_or(Ok(true), |(name, position)| self.may_write(name, *position))?
            {
                variables.insert(Variable::Local(write.slot));
            }
        }
        // Which globals the loop writes shows only when it has been run.
        loop {
            let mut carried = Vec::new();
            for &variable in &variables {
                let lanes =
                    self.value_of(variable).into_iter().flat_map(|value| value.lanes.iter().copied().enumerate());
                carried.extend(lanes.map(|(lane, first)| Carried {
                    variable,
                    lane,
                    first,
                    current: first,
                    next: first,
                    updated: first,
                }));
            }
            let was_probing = std::mem::replace(&mut self.loops.around.is_probing, true);
            let probe = self.write_loop(code, carried, 2, None)?;
            self.loops.around.is_probing = was_probing;
            let known = variables.len();
            variables.extend(probe.globals.iter().map(|&number| Variable::Global(number)));
            if variables.len() == known {
                return Ok(probe);
            }
            self.roll_back(checkpoint);
        }
    }

    /// Writes the loop for good, unless a derivative turns out to need it unrolled.
    pub(super) fn write_real(&mut self, code: &Loop, probe: &Written<'b>, plan: &Plan) -> Outcome<bool> {
        let around: u64 = self.loops.around.rounds.iter().copied().map(u64::from).product();
        let room = u64::from(Op::MAX_NESTED_ROUNDS) / around / probe.inner.proved_rounds;
        let proved = plan.rounds.filter(|&rounds| u64::from(rounds) <= room);
        // The loops within that have no bound get equal shares of the room.
        let fits =
            |rounds: &u32| u64::from(*rounds).checked_pow(probe.inner.unproved + 1).is_some_and(|all| all <= room);
        let rounds = match (proved, plan.rounds) {
            (Some(rounds), _) => Some(rounds),
            _ if plan.has_exits => (1..=self.options.default_rounds.min(Op::MAX_ROUNDS)).take_while(fits).last(),
            (_, None) => return self.fail(format!("this loop does not end within {} rounds", Op::MAX_ROUNDS)),
            _ => None,
        };
        let Some(rounds) = rounds else {
            return self.fail(format!(
                "this loop and those around or within it have more than {} rounds in all",
                Op::MAX_NESTED_ROUNDS
            ));
        };
        let written = self.write_loop(code, probe.carried.clone(), rounds, Some(plan))?;
        self.effects.nest = self.effects.nest.beside(plan.nest(written.inner));
        if proved.is_none() {
            let place = (self.place(), rounds);
            let number = self.loops.unbounded.iter().position(|known| *known == place).unwrap_or_else(|| {
                self.loops.unbounded.push(place);
                self.loops.unbounded.len() - 1
            });
            self.effects.note_unfinished(written.cut_short.select_int(number as u32 + 1, 0));
        }
        Ok(!written.is_differentiated)
    }

    /// Writes the loop, and leaves the state as it is afterwards. With no plan it is a probe.
    fn write_loop(
        &mut self,
        code: &Loop,
        mut carried: Vec<Carried>,
        rounds: u32,
        plan: Option<&Plan>,
    ) -> Outcome<Written<'b>> {
        if self.loops.around.rounds.len() == Op::MAX_NESTING {
            return self.fail(format!("large loops may be nested at most {} deep", Op::MAX_NESTING));
        }
        self.spend(carried.len())?;
        let (pass, before) = (self.pass, self.fork(self.state.mask)?);
        let has_exits = plan.is_none_or(|plan| plan.has_exits);
        let flags = [Scalar::Mask(pass.mask(false)), Scalar::Int(pass.int(0))];
        let firsts = Vec::from_iter(carried.iter().map(|one| pass.scalar(one.first)).chain(flags));
        let open = pass.open_loop(rounds, has_exits.then(|| self.path()), &firsts);
        let (counter, carries) = (open.counter(), open.carries());
        for (at, one) in carried.iter_mut().enumerate() {
            let sequence = plan.map_or(&Sequence::Unknown, |plan| &plan.sequences[at]);
            one.current = self.term(sequence, one.first, counter, rounds).unwrap_or(carries[at].value());
            self.value_mut(one.variable).lanes[one.lane] = one.current;
        }

        let (outer_masks, outer_active) = (self.outer_masks.clone(), self.loops.around.active);
        if has_exits {
            (self.outer_masks, self.loops.around.active) = (vec![open.active()], Some(open.active()));
        } else {
            self.outer_masks.push(before.mask);
        }
        self.state.mask = pass.mask(true);
        self.loops.around.rounds.push(rounds);
        let (start, globals_before) = (self.start(), self.state.globals.clone());
        let ((), mut effects) = self.with_own_effects(|this| this.round(code))?;
        self.loops.around.rounds.pop();
        (self.outer_masks, self.loops.around.active) = (outer_masks, outer_active);

        let goes_on = self.state.mask;
        carried.iter_mut().for_each(|one| one.next = self.lane_now(one));
        let returns = self.land_all(start)?;
        carried.iter_mut().for_each(|one| one.updated = self.lane_now(one));
        let is_written = |(number, value): &(&usize, _)| {
            *value != globals_before.get(number).unwrap_or_else(|| self.globals.initial(**number))
        };
        let globals = self.state.globals.iter().filter(is_written).map(|(&number, _)| number).collect();

        let unfinished = self.int(carries[carried.len() + 1].value());
        let flags =
            [Scalar::Mask(returns), Scalar::Int(unfinished.equals(0).select_int(effects.unfinished, unfinished))];
        let updated = Vec::from_iter(carried.iter().map(|one| pass.scalar(one.updated)).chain(flags));
        let (lasts, cut_short) = open.close(goes_on, &updated);

        self.state = before;
        for (at, one) in carried.iter().enumerate() {
            let last = match plan {
                None if one.updated == one.current => one.first,
                None => lasts[at].value(),
                Some(plan) => plan.last(at).map_or(lasts[at].value(), |sequence| {
                    self.term(sequence, one.first, pass.int(rounds), rounds + 1).unwrap_or(lasts[at].value())
                }),
            };
            self.value_mut(one.variable).lanes[one.lane] = last;
        }
        if returns.constant() != Some(false) {
            self.jump_if(Jump::Return, self.mask(lasts[carried.len()].value()))?;
        }
        if effects.unfinished.constant() != Some(0) {
            effects.unfinished = self.int(lasts[carried.len() + 1].value());
        }
        let inner = std::mem::take(&mut effects.nest);
        // A probe that stands for its loop is marked by the caller, and one that is thrown away leaves no trace.
        effects.is_provisional &= plan.is_some();
        effects.needs_path = plan.is_some() && (effects.needs_path || has_exits);
        self.effects.add(&effects);
        let is_differentiated = self.loops.differentiated.contains(&counter.value());
        Ok(Written { counter: counter.value(), carried, goes_on, cut_short, globals, inner, is_differentiated })
    }

    /// Merges every exit of a round into the state, and gives where the function returned.
    fn land_all(&mut self, start: Start<'b>) -> Outcome<Mask<'b>> {
        let mut returns = self.pass.mask(false);
        for exit in &mut self.exits[start.exits..] {
            if std::mem::replace(&mut exit.jump, Jump::Break) == Jump::Return {
                returns = returns | exit.state.mask;
            }
        }
        self.land(Jump::Break, start)?;
        Ok(returns)
    }

    /// A variable that no path needs any more keeps its value.
    fn lane_now(&self, carried: &Carried) -> Lane {
        let value = match carried.variable {
            Variable::Local(slot) => self.state.locals.get(slot),
            Variable::Global(number) => Some(self.global_value(number)),
        };
        value.and_then(|value| value.lanes.get(carried.lane)).copied().unwrap_or(carried.current)
    }

    /// A sequence's term, at an index below `count`. It is not a carry, so a backend can see that it is the same at every texel.
    fn term(&self, sequence: &Sequence, first: Lane, index: Int<'b>, count: u32) -> Option<Lane> {
        match sequence {
            Sequence::Unknown => None,
            Sequence::Same => Some(first),
            Sequence::Steps(step) => Some((index * *step + self.int(first)).value()),
            Sequence::Table(terms) => Some(self.look_up(self.pass.scalar(first), &terms[..count as usize], index)),
        }
    }
}

//! Loops.
//!
//! A loop is first simply run, which unrolls it. If that grows too large, the compiler goes back and *probes* it: it writes the body
//! once, as a real loop that carries every variable which the body may write. [`induction`] then finds from those instructions
//! how many rounds there can be, and which carries are the same at every texel. With that the loop is either unrolled after all, or
//! written again as a [`real`] one. What was thrown away stays in the builder as dead code.

mod induction;
mod real;

use matbake_ir::build::{Int, Mask};
use matbake_ir::{Op, Value as Lane};
use rustc_hash::FxHashSet;

use super::flow::{Jump, State};
use super::{Compiler, Outcome};
use crate::Place;
use crate::syntax::tree::{Loop, StatementId};

/// How many instructions a loop may unroll to before it is probed.
const FIRST_TRY_OPS: usize = 1500;

/// The real loops within some code, as far as they limit a loop around it.
#[derive(Clone, Copy)]
pub(super) struct Nest {
    /// The greatest product of the proved bounds of nested loops.
    proved_rounds: u64,
    /// The most loops without a proved bound that are nested.
    unproved: u32,
}

impl Default for Nest {
    fn default() -> Self {
        Self { proved_rounds: 1, unproved: 0 }
    }
}

impl Nest {
    pub fn beside(self, other: Self) -> Self {
        Self { proved_rounds: self.proved_rounds.max(other.proved_rounds), unproved: self.unproved.max(other.unproved) }
    }
}

/// The real loops that are open.
#[derive(Default)]
pub(super) struct Around<'b> {
    /// The active mask of the innermost that has one. Every path lies within it.
    pub active: Option<Mask<'b>>,
    rounds: Vec<u32>,
    pub is_probing: bool,
}

impl Around<'_> {
    pub fn is_empty(&self) -> bool {
        self.rounds.is_empty()
    }
}

#[derive(Default)]
pub(super) struct Loops<'b> {
    pub around: Around<'b>,
    /// The loops that have no proved bound, and the bound that each got.
    pub unbounded: Vec<(Place, u32)>,
    /// [`Unfinished::which`](super::Unfinished::which) for the initialisers of globals, which run only once.
    pub unfinished_in_globals: Vec<Lane>,
    /// The counters of real loops whose carries a derivative needs. It cannot follow them, so these loops must be unrolled.
    pub differentiated: FxHashSet<Lane>,
    /// The loops that have been real before, by piece. They are probed at once.
    were_real: FxHashSet<(usize, StatementId)>,
    /// The instructions before `counted` that are neither constants nor known to be thrown away.
    size: usize,
    counted: usize,
}

impl Loops<'_> {
    pub fn new(ops: usize) -> Self {
        Self { counted: ops, ..Self::default() }
    }
}

/// A point that the compiler can go back to.
pub(super) struct Checkpoint<'b> {
    state: State<'b>,
    exits: usize,
    unfinished: Int<'b>,
}

impl<'b> Compiler<'_, 'b> {
    pub(super) fn checkpoint(&mut self) -> Outcome<Checkpoint<'b>> {
        Ok(Checkpoint {
            state: self.fork(self.state.mask)?,
            exits: self.exits.len(),
            unfinished: self.effects.unfinished,
        })
    }

    pub(super) fn roll_back(&mut self, checkpoint: &Checkpoint<'b>) {
        self.state = checkpoint.state.clone();
        self.exits.truncate(checkpoint.exits);
        self.effects.unfinished = checkpoint.unfinished;
    }

    /// An estimate of how many instructions have been written, for comparing with an earlier one.
    fn size(&mut self) -> usize {
        let new = std::mem::replace(&mut self.loops.counted, self.pass.ops())..self.pass.ops();
        self.loops.size += new.filter(|&at| self.bits(Lane(at as u32)).is_none()).count();
        self.loops.size
    }

    /// Has [`size`](Self::size) go on from this.
    fn set_size(&mut self, size: usize) {
        (self.loops.size, self.loops.counted) = (size, self.pass.ops());
    }

    pub(super) fn run_loop(&mut self, id: StatementId, code: &Loop) -> Outcome<()> {
        let start = self.start();
        if code.tests_first {
            self.test(code)?;
        }
        if !self.state.is_dead() {
            self.all_rounds((self.piece, id), code)?;
        }
        self.land(Jump::Break, start)
    }

    /// Leaves the loop where its condition fails.
    fn test(&mut self, code: &Loop) -> Outcome<()> {
        code.declaration.map_or(Ok(()), |declaration| self.statement(declaration))?;
        let Some(condition) = code.condition else { return Ok(()) };
        let holds = self.condition(condition)?;
        self.jump_if(Jump::Break, !holds)
    }

    /// The body, and then the step and the test for the next round.
    fn round(&mut self, code: &Loop) -> Outcome<()> {
        let start = self.start();
        self.statement(code.body)?;
        self.land(Jump::Continue, start)?;
        if self.state.is_dead() {
            return Ok(());
        }
        code.step.map(|step| self.expr(step)).transpose()?;
        self.test(code)
    }

    fn all_rounds(&mut self, id: (usize, StatementId), code: &Loop) -> Outcome<()> {
        let (checkpoint, size, options) = (self.checkpoint()?, self.size(), self.options);
        let (mut first_try, mut last_round) = (0, usize::MAX);
        if !self.loops.were_real.contains(&id) {
            let limit = FIRST_TRY_OPS.min(options.unrolled_ops).min(options.unrolled_ops_with_exits);
            let Some(ops) = self.unroll(code, None, limit)? else { return Ok(()) };
            (first_try, last_round) = (self.size() - size, ops);
            self.roll_back(&checkpoint);
        }

        let before_probe = self.size();
        let probe = self.probe(code, &checkpoint)?;
        let body = self.size() - before_probe;
        let plan = self.analyse(&probe)?;
        let limit = if plan.has_exits { options.unrolled_ops_with_exits } else { options.unrolled_ops };
        let is_small =
            plan.rounds.is_some_and(|rounds| (rounds as usize).saturating_mul(body.min(last_round)) <= limit);
        if !is_small && !probe.is_differentiated && self.loops.around.is_probing {
            // The loop around this one will be written again, so the probe will do.
            self.loops.were_real.insert(id);
            self.set_size(size + body);
            (self.effects.is_provisional, self.effects.needs_path) = (true, true);
            self.effects.nest = self.effects.nest.beside(plan.nest(probe.inner));
            return Ok(());
        }

        self.roll_back(&checkpoint);
        if is_small && !probe.is_differentiated {
            // The rounds of the first try are found again, so they add nothing.
            self.set_size(size + first_try);
            if self.unroll(code, plan.rounds, limit.saturating_mul(4))?.is_none() {
                return Ok(());
            }
            self.roll_back(&checkpoint);
        }
        self.set_size(size);
        if !probe.is_differentiated {
            self.loops.were_real.insert(id);
            if self.write_real(code, &probe, &plan)? {
                return Ok(());
            }
            self.roll_back(&checkpoint);
        }
        match plan.rounds {
            Some(_) => self.unroll(code, plan.rounds, usize::MAX).map(drop),
            None => {
                self.fail("this loop needs a bound that is known: a derivative in it depends on its earlier rounds")
            }
        }
    }

    /// Runs rounds until the loop has ended, or has had its proved bound. If it grows too large, this gives the size of the last round.
    fn unroll(&mut self, code: &Loop, bound: Option<u32>, max_ops: usize) -> Outcome<Option<usize>> {
        let start = self.size();
        let (mut before, mut last_round) = (start, 0);
        for rounds in 1..=Op::MAX_ROUNDS {
            self.spend(1)?;
            self.round(code)?;
            // The builder's own ranges may not show that no texel goes on.
            self.jump_if(Jump::Break, self.pass.mask(bound == Some(rounds) && !self.state.is_dead()))?;
            if self.state.is_dead() {
                return Ok(None);
            }
            last_round = self.size() - before;
            before += last_round;
            if before - start > max_ops {
                break;
            }
        }
        Ok(Some(last_round))
    }
}

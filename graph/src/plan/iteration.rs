//! Planes that are computed again and again, each time from the picture of the round before.
//!
//! An iteration has two planes that stand for what changes: the previous round's picture, and the round's number. Its *body*
//! is every plane that depends on those, and is computed in each round. Anything else that the body reads is computed once.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use matbake_ir::build::{Float, PassBuilder};

use super::PlanePlan;

/// The most rounds of an iteration, multiplied by those of each one that it lies within.
pub const MAX_ROUNDS: u32 = 1 << 16;

/// The most iterations that can be open at once.
pub const MAX_OPEN_ITERATIONS: u32 = u64::BITS;

/// How a plane is made by rounds. Each plane that it names by position has its size and lanes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Iteration {
    /// The picture before the first round.
    pub first: usize,
    /// The [`Source::Previous`](super::Source::Previous) that stands for the picture before each round.
    pub previous: usize,
    /// The picture after each round.
    pub next: usize,
    /// The numbers of the rounds.
    pub rounds: RangeInclusive<u32>,
    /// It ends early after a round in which no lane of any texel moved by this much.
    pub threshold: Option<f32>,
}

impl Iteration {
    /// How many rounds it has if it does not end early.
    pub fn count(&self) -> u64 {
        (u64::from(*self.rounds.end()) + 1).saturating_sub(u64::from(*self.rounds.start()))
    }
}

/// An iteration whose body is being written. [`PlanBuilder::open_iteration`](super::PlanBuilder::open_iteration) gives one.
#[derive(Debug)]
#[must_use = "an iteration must be closed"]
pub struct OpenIteration {
    pub(super) first: usize,
    pub(super) previous: usize,
    pub(super) round: usize,
    pub(super) rounds: RangeInclusive<u32>,
}

impl OpenIteration {
    /// The position of the plane that holds the previous round's picture.
    pub fn previous(&self) -> usize {
        self.previous
    }

    /// The position of a plane of one texel, which holds the round's number.
    pub fn round(&self) -> usize {
        self.round
    }

    /// The round's number, in a routine.
    pub fn round_number<'b>(&self, pass: &'b PassBuilder) -> Float<'b> {
        pass.load(PlanePlan::lane_id(self.round, 0), [pass.int(0); 2])
    }
}

/// The iterations in whose bodies a plane lies.
#[derive(Clone, Debug, Default)]
pub(super) struct Within {
    /// The position of each one's previous picture, by its depth.
    previous: BTreeMap<u32, usize>,
    /// The most times that any plane of an iteration is computed, each time that this plane is. It counts only
    /// iterations that lie within another, and is kept under the depth of the innermost such.
    runs: BTreeMap<u32, u64>,
}

const ESCAPED: &str = "a plane of an iteration's body is read outside it";

impl Within {
    pub fn of_previous(depth: u32, position: usize) -> Self {
        Self { previous: [(depth, position)].into(), runs: BTreeMap::new() }
    }

    /// Refuses a plane that lies in any iteration.
    pub fn check_is_outside(&self) -> Result<(), &'static str> {
        if self.previous.is_empty() { Ok(()) } else { Err(ESCAPED) }
    }

    /// Adds those of a plane that it reads.
    pub fn add(&mut self, read: &Self) -> Result<(), &'static str> {
        for (&depth, &runs) in &read.runs {
            self.runs.entry(depth).and_modify(|most| *most = runs.max(*most)).or_insert(runs);
        }
        let mut others = read.previous.iter();
        let agree = others.all(|(&depth, &position)| *self.previous.entry(depth).or_insert(position) == position);
        if agree { Ok(()) } else { Err(ESCAPED) }
    }

    /// Those of the result of an iteration at this depth, given those of the planes before it.
    pub fn after(iteration: &Iteration, depth: u32, earlier: &[Self]) -> Result<Self, &'static str> {
        let mut within = earlier[iteration.next].clone();
        if within.previous.remove(&depth).is_some_and(|position| position != iteration.previous) {
            return Err(ESCAPED);
        }
        let runs = iteration.count() * within.runs.remove(&depth).unwrap_or(1);
        if runs > u64::from(MAX_ROUNDS) {
            return Err("an iteration may have at most 65536 rounds, counting those of any within it");
        }
        within.add(&earlier[iteration.first])?;
        match within.previous.last_key_value() {
            Some((&outer, _)) if outer >= depth => return Err(ESCAPED),
            Some((&outer, _)) => {
                within.runs.entry(outer).and_modify(|most| *most = runs.max(*most)).or_insert(runs);
            }
            None => {}
        }
        Ok(within)
    }
}

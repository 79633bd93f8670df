//! Learns about a probed loop by running the part of it that does not depend on the texel.
//!
//! A carry is *uniform* if it starts as a constant, and is updated from constants and uniform carries alone. Its values in all rounds
//! can then be computed here, exactly. The conditions for going on are run alongside, on intervals where they are not uniform. The
//! first round in which one of them is certain to fail is the loop's last.

use std::collections::VecDeque;

use matbake_ir::{Alu, Inst, Op, Value as Lane};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Nest;
use super::real::{Carried, Written};
use crate::compiler::{Compiler, Outcome};
use crate::math::interval::Interval;

/// How many instructions of a condition that is not uniform are run. The rest count with the ranges that the builder knows.
const MOST_FOLLOWED: usize = 24;

/// How many operations on intervals are spent on looking for a bound.
const MOST_INTERVAL_WORK: usize = 1 << 18;

/// The values of a carry as the rounds begin, at the texels that take them.
pub(super) enum Sequence {
    Unknown,
    Same,
    /// An integer that this is added to.
    Steps(u32),
    /// The bits of each, and of one more.
    Table(Vec<u32>),
}

pub(super) struct Plan {
    /// The most rounds that any texel takes, if that is proved.
    pub rounds: Option<u32>,
    /// Whether some texels may take fewer than others.
    pub has_exits: bool,
    pub sequences: Vec<Sequence>,
    /// For each carry, whether a texel that leaves has the value that it would have gone on with.
    leaves_with_next: Vec<bool>,
}

impl Plan {
    /// The sequence whose term after the last round is a carry's value after the loop, if there is one.
    pub fn last(&self, carry: usize) -> Option<&Sequence> {
        let sequence = &self.sequences[carry];
        (self.leaves_with_next[carry] && (!self.has_exits || matches!(sequence, Sequence::Same))).then_some(sequence)
    }

    /// The loops of this one, given those within it.
    pub fn nest(&self, inner: Nest) -> Nest {
        match self.rounds {
            Some(rounds) => Nest { proved_rounds: inner.proved_rounds.saturating_mul(rounds.into()), ..inner },
            None => Nest { unproved: inner.unproved + 1, ..inner },
        }
    }
}

/// Some instructions of a round, in order, with a register for each value that they give or use.
#[derive(Default)]
struct Slice {
    registers: FxHashMap<Lane, usize>,
    values: Vec<Lane>,
    /// An op, its operands' registers and its own.
    code: Vec<(Op, [usize; 3], usize)>,
    /// A carry's position, and the registers of its current and next values.
    carries: Vec<(usize, usize, usize)>,
}

impl Slice {
    fn new(mut insts: Vec<(Lane, Inst)>, carries: impl IntoIterator<Item = usize>, carried: &[Carried]) -> Self {
        let mut slice = Self::default();
        insts.sort_unstable_by_key(|(value, _)| *value);
        for (value, inst) in insts {
            let operands = std::array::from_fn(|at| slice.register(inst.args().get(at).copied().unwrap_or(value)));
            let own = slice.register(value);
            slice.code.push((inst.op(), operands, own));
        }
        for at in carries {
            let (current, next) = (slice.register(carried[at].current), slice.register(carried[at].next));
            slice.carries.push((at, current, next));
        }
        slice
    }

    fn register(&mut self, value: Lane) -> usize {
        *self.registers.entry(value).or_insert_with(|| {
            self.values.push(value);
            self.values.len() - 1
        })
    }

    /// Moves every carry to its next value, all at once.
    fn advance<T: Copy>(&self, registers: &mut [T], spare: &mut Vec<T>) {
        spare.clear();
        spare.extend(self.carries.iter().map(|&(_, _, next)| registers[next]));
        self.carries.iter().zip(spare).for_each(|(&(_, current, _), next)| registers[current] = *next);
    }
}

/// A probe, and which of its values are uniform.
struct Body<'p> {
    counter: Lane,
    carried: &'p [Carried],
    positions: FxHashMap<Lane, usize>,
    /// For each value from the counter on.
    is_uniform: Vec<bool>,
}

impl<'b> Compiler<'_, 'b> {
    pub(super) fn analyse(&mut self, probe: &Written<'b>) -> Outcome<Plan> {
        let (carried, goes_on) = (&probe.carried[..], probe.goes_on.value());
        let body = self.find_uniform(probe)?;
        let (exact, inexact): (Vec<Lane>, Vec<Lane>) =
            self.conjuncts(goes_on).into_iter().partition(|&part| self.is_uniform(&body, part));
        let mut loose = self.slice(&body, &inexact, |value| !self.is_uniform(&body, value), MOST_FOLLOWED);
        let inexact = Vec::from_iter(inexact.into_iter().map(|part| loose.register(part)));

        let changes = |one: &&Carried| one.next != one.current && self.is_uniform(&body, one.current);
        let inputs = Vec::from_iter(
            loose.values.iter().copied().filter(|&value| value > body.counter && self.is_uniform(&body, value)),
        );
        let roots = Vec::from_iter(
            carried.iter().filter(changes).map(|one| one.current).chain(exact.iter().chain(&inputs).copied()),
        );
        let mut tight = self.slice(&body, &roots, |_| true, usize::MAX);
        let exact = Vec::from_iter(exact.into_iter().map(|part| tight.register(part)));
        let inputs = Vec::from_iter(
            inputs.iter().map(|&value| (tight.register(value), loose.registers[&value], self.pass.scalar(value).ty())),
        );

        let first = |value: Lane| body.positions.get(&value).map_or(value, |&at| carried[at].first);
        let mut bits = Vec::from_iter(tight.values.iter().map(|&value| self.bits(first(value)).unwrap_or(0)));
        let known = Vec::from_iter(loose.values.iter().map(|&value| Interval::known(self.pass, value)));
        // A carry that is not followed has any value, in any round.
        let is_followed = |value: Lane| loose.carries.iter().any(|&(at, ..)| carried[at].current == value);
        let initial = |&value: &Lane| Interval::of(self.pass, if is_followed(value) { first(value) } else { value });
        let mut intervals = Vec::from_iter(loose.values.iter().map(initial));

        let interval_rounds = if inputs.is_empty() && loose.carries.is_empty() {
            1
        } else {
            MOST_INTERVAL_WORK / loose.code.len().max(1)
        };
        let searched = if exact.is_empty() { interval_rounds } else { usize::MAX };
        let most = searched.max(self.options.default_rounds as usize).min(Op::MAX_ROUNDS as usize);
        let mut tables = Vec::from_iter(tight.carries.iter().map(|&(_, current, _)| vec![bits[current]]));
        let (mut rounds, mut spare_bits, mut spare_intervals) = (None, Vec::new(), Vec::new());
        for round in 0..most {
            self.spend((tight.code.len() + tight.carries.len()) / 4 + usize::from(round % 8 == 0))?;
            for &(op, operands, own) in &tight.code {
                bits[own] = self.pass.evaluate(op, operands.map(|operand| bits[operand])).unwrap_or(0);
            }
            let mut ends = exact.iter().any(|&part| bits[part] == 0);
            if round < interval_rounds {
                inputs.iter().for_each(|&(from, to, ty)| intervals[to] = Interval::exactly(ty, bits[from]));
                for &(op, operands, own) in &loose.code {
                    if let Op::Alu(alu) = op {
                        intervals[own] = Interval::apply(alu, operands.map(|operand| intervals[operand]), known[own]);
                    }
                }
                ends |= inexact.iter().any(|&part| intervals[part].greatest == 0.0);
                loose.advance(&mut intervals, &mut spare_intervals);
            }
            tight.advance(&mut bits, &mut spare_bits);
            tables.iter_mut().zip(&spare_bits).for_each(|(table, &next)| table.push(next));
            if ends {
                rounds = Some(round as u32 + 1);
                break;
            }
        }

        let mut sequences = Vec::from_iter(carried.iter().map(|one| self.simple_sequence(one)));
        for (&(at, ..), table) in tight.carries.iter().zip(tables) {
            if let Sequence::Unknown = sequences[at] {
                sequences[at] = Sequence::Table(table);
            }
        }
        let leaves_with_next = carried.iter().map(|one| one.updated == one.next).collect();
        Ok(Plan { rounds, has_exits: !inexact.is_empty(), sequences, leaves_with_next })
    }

    fn simple_sequence(&self, carried: &Carried) -> Sequence {
        let inst = self.pass.definition(carried.next);
        let step = match (inst.op(), inst.args()) {
            _ if carried.next == carried.current => return Sequence::Same,
            (Op::Alu(Alu::IAdd), &[from, by]) if from == carried.current => self.bits(by),
            (Op::Alu(Alu::ISub), &[from, by]) if from == carried.current => self.bits(by).map(u32::wrapping_neg),
            _ => None,
        };
        step.map_or(Sequence::Unknown, Sequence::Steps)
    }

    fn is_uniform(&self, body: &Body<'_>, value: Lane) -> bool {
        let within = value.index().checked_sub(body.counter.index()).and_then(|at| body.is_uniform.get(at));
        within.copied().unwrap_or_else(|| self.bits(value).is_some())
    }

    /// Starts by taking every carry that begins as a constant to be uniform, and strikes out those that prove not to be.
    fn find_uniform<'p>(&mut self, probe: &'p Written<'b>) -> Outcome<Body<'p>> {
        let (counter, carried) = (probe.counter, &probe.carried[..]);
        let positions = carried.iter().enumerate().map(|(at, one)| (one.current, at)).collect();
        let mut body = Body { counter, carried, positions, is_uniform: Vec::new() };
        let mut hopes = Vec::from_iter(carried.iter().map(|one| self.bits(one.first).is_some()));
        let values = (counter.0..self.pass.ops() as u32).map(Lane);
        loop {
            self.spend(values.len() / 4)?;
            body.is_uniform.clear();
            for value in values.clone() {
                let inst = self.pass.definition(value);
                let is_pure = matches!(inst.op(), Op::Const(..) | Op::Alu(_) | Op::Lookup(_));
                let is_uniform = match body.positions.get(&value) {
                    Some(&at) => hopes[at],
                    None => is_pure && inst.args().iter().all(|&arg| self.is_uniform(&body, arg)),
                };
                body.is_uniform.push(is_uniform);
            }
            let kept =
                Vec::from_iter(carried.iter().zip(&hopes).map(|(one, &hope)| hope && self.is_uniform(&body, one.next)));
            if kept == hopes {
                return Ok(body);
            }
            hopes = kept;
        }
    }

    /// The masks that must all be set for this one to be.
    fn conjuncts(&self, mask: Lane) -> Vec<Lane> {
        let (mut parts, mut pending, mut seen) = (Vec::new(), vec![mask], FxHashSet::default());
        while let Some(mask) = pending.pop() {
            match self.pass.definition(mask) {
                _ if !seen.insert(mask) => {}
                inst if inst.op() == Op::Alu(Alu::Both) => pending.extend(inst.args()),
                _ => parts.push(mask),
            }
        }
        parts
    }

    /// The instructions of the body that give the roots, in this round and later ones: for each root, the `most` nearest to it
    /// that are wanted.
    fn slice(&self, body: &Body<'_>, roots: &[Lane], is_wanted: impl Fn(Lane) -> bool, most: usize) -> Slice {
        let (mut insts, mut carries, mut taken) = (Vec::new(), Vec::new(), FxHashSet::default());
        for &root in roots {
            let (mut pending, mut room) = (VecDeque::from([root]), most);
            while let Some(value) = pending.pop_front().filter(|_| room > 0) {
                if value <= body.counter || !is_wanted(value) || !taken.insert(value) {
                    continue;
                }
                room -= 1;
                match (body.positions.get(&value), self.pass.definition(value)) {
                    (Some(&at), _) => {
                        carries.push(at);
                        pending.push_back(body.carried[at].next);
                    }
                    (_, inst) if matches!(inst.op(), Op::Alu(_) | Op::Lookup(_)) => {
                        insts.push((value, inst));
                        pending.extend(inst.args());
                    }
                    _ => {}
                }
            }
        }
        Slice::new(insts, carries, body.carried)
    }
}

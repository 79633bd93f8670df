//! Writes the control flow of a random pass: loops in loops, loops that may end early, and branches.

use matbake_ir::{Alu, Op, PlaneId, Type, Value};

use super::kernel::Writer;
use super::pool::Rate;

const TYPES: [(u32, Type); 3] = [(6, Type::F32), (3, Type::U32), (1, Type::Mask)];

/// The greatest product of the rounds of a nest, which keeps a case quick to run and to unroll.
const MOST_NESTED_ROUNDS: u32 = 40;
const DEEPEST: usize = 8;

/// Whether a loop has an [active mask](matbake_ir::LoopSpan::active).
#[derive(Clone, Copy, PartialEq)]
enum Exit {
    /// Only by chance.
    Never,
    Early,
    /// It differs from a loop that has one in a single place, so a backend must take every round.
    NearMiss,
}

/// A loop whose body is being written.
#[derive(Clone, Copy)]
pub(super) struct OpenLoop {
    counter: Value,
    rounds: u32,
    active: Option<Value>,
}

impl Writer<'_> {
    /// A loop, a branch or a choice between two arms, with about `ops` instructions in it.
    pub(super) fn control_flow(&mut self, ops: u32) {
        let rounds = self.random.weighted(&[(2, 1..=1), (12, 2..=5), (2, 6..=20)]);
        let around: u32 = self.open.iter().map(|open| open.rounds).product();
        let rounds = self.random.int(rounds).min(MOST_NESTED_ROUNDS / around);
        match self.random.int(0..=99) {
            0..28 => self.repeat(rounds, Exit::Never, ops),
            28..56 => self.repeat(rounds, Exit::Early, ops),
            56..70 => self.repeat(rounds, Exit::NearMiss, ops),
            70..86 => self.repeat(1, Exit::Early, ops),
            _ => self.choose(ops),
        }
    }

    /// About `ops` instructions, often with more control flow among them.
    fn block(&mut self, ops: u32) {
        let inner = if self.open.len() < DEEPEST { self.random.weighted(&[(58, 0), (34, 1), (8, 2)]) } else { 0 };
        let stretch = ops / (2 * inner + 1);
        if !self.open.is_empty() && self.random.percent(35) {
            self.read_by_counters();
        }
        self.statements(stretch);
        for _ in 0..inner {
            self.control_flow(stretch);
            self.statements(stretch);
        }
    }

    /// Selects between the results of two arms that nothing else reads, which is what the builder forms branches from.
    fn choose(&mut self, ops: u32) {
        let (mask, count) = (self.condition(), self.random.int(1..=3));
        let types = Vec::from_iter((0..count).map(|_| self.random.pick(&[Type::F32, Type::F32, Type::U32])));
        let [on, off] = [ops, self.random.int(0..=ops)].map(|ops| {
            let outside = self.pool.offered.len();
            self.block(ops);
            // An arm that is cheap would stay as it is.
            let root = self.builder.alu(Alu::Sqrt, &[self.operand(Type::F32, Rate::TEXEL)]);
            let costly = (0..3).fold(root, |below, _| {
                let above = self.operand(Type::F32, Rate::TEXEL);
                self.builder.alu(Alu::Add, &[self.builder.alu(Alu::Div, &[above, below]), above])
            });
            self.pool.offer(costly);
            let results = Vec::from_iter(types.iter().map(|&ty| self.accumulated(ty, outside)));
            self.pool.offered.truncate(outside);
            results
        });
        for (on, off) in on.into_iter().zip(off) {
            self.pool.offer(self.builder.select(mask, on, off));
        }
    }

    /// A value that depends on those that were offered from place `since` on and are still unread: all of them, if it is an integer.
    fn accumulated(&mut self, ty: Type, since: usize) -> Value {
        let (s, mut unread) = (self.builder, self.pool.unused());
        unread.retain(|value| (ty == Type::U32 || s.ty(*value) == ty) && self.pool.offered[since..].contains(value));
        let sum = match ty {
            Type::U32 => unread.into_iter().map(|value| s.as_int(value)).reduce(|a, b| s.alu(Alu::IAdd, &[a, b])),
            _ => unread.into_iter().rev().take(3).reduce(|a, b| s.alu(Alu::Add, &[a, b])),
        };
        match sum {
            Some(sum) => self.pool.offer(sum),
            None => self.operand(ty, Rate::TEXEL),
        }
    }

    /// A mask. A backend's vectors should often be all clear, all set, and clear but for one lane.
    fn condition(&mut self) -> Value {
        let (s, rate) = (self.builder, self.rate());
        let width = s.pass().size.width;
        let mask = match self.random.int(0..=9) {
            0 => return self.constant(Type::Mask),
            1 => return self.source(Type::Mask, Rate::ROW),
            2 => s.with_int(Alu::ULt, s.diagonal(1), self.random.int(1..=width)),
            3 | 4 => s.with_int(Alu::ULt, s.noise(self.random.bits()), 1 << self.random.int(27..=30)),
            5 | 6 => s.alu(Alu::Not, &[s.with_int(Alu::ULt, s.noise(self.random.bits()), 1 << 29)]),
            _ => return self.operand(Type::Mask, rate),
        };
        self.pool.offer(mask)
    }

    fn repeat(&mut self, rounds: u32, exit: Exit, ops: u32) {
        let mut firsts = Vec::from_iter((exit != Exit::Never).then(|| self.entry()));
        for _ in 0..self.random.int(1..=4) {
            let (ty, rate) = (self.random.weighted(&TYPES), self.rate());
            // No op selects between masks, so another mask could only stay as it is.
            let ty = if ty == Type::Mask && exit == Exit::Early && self.random.percent(80) { Type::U32 } else { ty };
            firsts.push(if self.random.percent(25) { self.constant(ty) } else { self.operand(ty, rate) });
        }
        // Without a carry for what nothing else reads, most of a body is dead code.
        let digest = self.random.percent(65).then(|| self.builder.int(0));
        firsts.extend(digest);
        let (builder, outside) = (self.builder, self.pool.offered.len());
        let results = builder.repeat(rounds, &firsts, |counter, carries| {
            for &value in [counter].iter().chain(carries) {
                self.pool.offer(value);
            }
            let open = OpenLoop { counter, rounds, active: (exit != Exit::Never).then_some(carries[0]) };
            self.open.push(open);
            self.block(ops);
            let missed = (exit == Exit::NearMiss).then(|| self.random.pick(carries));
            let update = |(&carry, &first): (&Value, &Value)| match open.active {
                _ if Some(first) == digest && missed != Some(carry) => {
                    let sum = builder.alu(Alu::IAdd, &[builder.scramble(carry), self.accumulated(Type::U32, outside)]);
                    open.active.map_or(sum, |active| builder.select(active, sum, carry))
                }
                None => self.update(carry, carries),
                Some(active) if missed == Some(carry) => self.near_miss(active, carry, first, carries),
                Some(active) if carry == active => self.still_active(open, active),
                Some(_) if builder.ty(carry) == Type::Mask || self.random.percent(4) => carry,
                Some(active) => builder.select(active, self.update(carry, carries), carry),
            };
            let updates = carries.iter().zip(&firsts).map(update).collect();
            self.open.pop();
            updates
        });
        self.pool.offered.truncate(outside);
        for result in results {
            self.pool.offer(result);
        }
    }

    /// Where a loop with a mask begins at all.
    fn entry(&mut self) -> Value {
        let outer = self.open.iter().rev().find_map(|open| open.active);
        match (self.random.int(0..=9), outer) {
            (0..2, _) => self.builder.mask(true),
            (2, Some(outer)) => outer,
            (3..6, Some(outer)) => self.builder.alu(Alu::Both, &[outer, self.condition()]),
            _ => self.condition(),
        }
    }

    /// The active mask's next value, in each of the forms that the verifier knows.
    fn still_active(&mut self, open: OpenLoop, active: Value) -> Value {
        let s = self.builder;
        let goes_on = match self.random.int(0..=19) {
            0 | 1 => return active,
            2 => return s.mask(false),
            // Every texel leaves in the same round.
            3..6 => s.with_int(Alu::ULt, open.counter, self.random.int(0..=open.rounds)),
            6..14 => {
                let rate = self.rate();
                let last = s.with_int(Alu::And, self.operand(Type::U32, rate), open.rounds.next_power_of_two() - 1);
                s.alu(Alu::ULt, &[open.counter, last])
            }
            14..17 => s.alu(Alu::Lt, &[(); 2].map(|()| self.operand(Type::F32, Rate::TEXEL))),
            _ => self.condition(),
        };
        let mut masks = [active, goes_on];
        self.random.shuffle(&mut masks);
        s.alu(Alu::Both, &masks)
    }

    /// A next value that looks like one of a loop with an active mask, but can change where that mask is clear.
    fn near_miss(&mut self, active: Value, carry: Value, first: Value, carries: &[Value]) -> Value {
        let (s, other) = (self.builder, self.condition());
        if s.ty(carry) == Type::Mask {
            return match self.random.int(0..=4) {
                0 => s.alu(Alu::Either, &[carry, other]),
                1 => s.alu(Alu::Not, &[carry]),
                2 => s.mask(carry == active),
                3 if carry != active => s.alu(Alu::Both, &[carry, active]),
                _ => s.alu(Alu::Both, &[other, self.condition()]),
            };
        }
        let updated = self.update(carry, carries);
        match self.random.int(0..=4) {
            0 => updated,
            1 => s.select(active, carry, updated),
            2 => s.select(active, updated, first),
            3 => s.select(active, updated, self.update(carry, carries)),
            _ => s.select(other, updated, carry),
        }
    }

    /// A carry's next value. Mostly it accumulates, so that every round counts.
    fn update(&mut self, carry: Value, carries: &[Value]) -> Value {
        let (ty, other) = (self.builder.ty(carry), self.random.pick(carries));
        if other != carry && self.builder.ty(other) == ty && self.random.percent(30) {
            return other;
        }
        if ty != Type::Mask && self.random.percent(35) {
            let moved = self.bounded_update(carry, 2);
            return self.pool.offer(moved);
        }
        let term = self.operand(ty, Rate::TEXEL);
        if self.random.percent(25) {
            return term;
        }
        let alu = self.random.pick(match ty {
            Type::F32 => &[Alu::Add, Alu::Sub],
            Type::U32 => &[Alu::IAdd, Alu::ISub],
            Type::Mask => &[Alu::Both, Alu::Either],
        });
        self.pool.offer(self.builder.alu(alu, &[term, carry]))
    }

    /// The shapes from which range analysis bounds a carry, and their neighbours, from which it must not.
    fn bounded_update(&mut self, carry: Value, depth: u32) -> Value {
        use Alu::*;
        let (s, ty, rate) = (self.builder, self.builder.ty(carry), self.rate());
        let term = match self.random.int(0..=9) {
            0..3 if depth > 0 => {
                let (mask, on) = (self.condition(), self.bounded_update(carry, depth - 1));
                let off = if self.random.percent(40) { carry } else { self.bounded_update(carry, depth - 1) };
                return s.select(mask, on, off);
            }
            3 if depth > 0 => self.bounded_update(carry, depth - 1),
            4..7 => self.constant(ty),
            // A new value has a range that owes nothing to a carry.
            _ => self.source(ty, rate),
        };
        let alus = if ty == Type::F32 { [Add, Add, Sub, Min, Max, Mul] } else { [IAdd, IAdd, IAdd, ISub, UMin, Or] };
        s.alu(self.random.pick(&alus), &if self.random.percent(75) { [carry, term] } else { [term, carry] })
    }

    /// A lookup or a tap at a place that follows from the counters of the open loops.
    fn read_by_counters(&mut self) {
        let s = self.builder;
        let [a, b] = [(); 2].map(|()| self.random.pick(&self.open));
        let both = s.alu(Alu::IAdd, &[s.with_int(Alu::IMul, a.counter, b.rounds), b.counter]);
        let places = [(); 2].map(|()| self.random.pick(&[a.counter, b.counter, both]));
        let tappable = self.planes.iter().rposition(|plane| plane.size == s.pass().size);
        let value = match tappable.filter(|_| self.random.percent(70)) {
            Some(plane) => s.push(Op::Tap(PlaneId(plane as u32)), &places),
            None => {
                let ty = self.random.pick(&[Type::F32, Type::F32, Type::U32]);
                s.lookup(self.table(ty, (a.rounds * b.rounds).min(40)), places[0])
            }
        };
        self.pool.offer(value);
    }
}

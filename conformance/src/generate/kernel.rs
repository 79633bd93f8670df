//! Writes the instructions of one random pass.

use matbake_ir::{Alu, Type, Value};

use super::Random;
use super::loops::OpenLoop;
use super::pool::{KnownPlane, Pool, Rate, is_lively};
use crate::raw_builder::RawBuilder;

/// How often other operands are tried for an op whose result would be dull.
const RETRIES: usize = 4;

const RATES: [Rate; 6] =
    [Rate::UNIFORM, Rate::COLUMN, Rate::ROW, Rate::SLOW_ROW, Rate::COLUMN_AND_SLOW_ROW, Rate::TEXEL];

/// Weights for [`RATES`] that give a code generator most of the work.
pub(super) const MOSTLY_TEXELS: [u32; 6] = [3, 7, 7, 3, 8, 72];

/// Weights for [`RATES`] that give a planner much to keep from row to row, as lattice noise does.
pub(super) const MOSTLY_SLOW: [u32; 6] = [1, 6, 3, 10, 55, 25];

/// The ops that round, which get more than their share.
const ROUNDING: [Alu; 6] = [Alu::Add, Alu::Add, Alu::Sub, Alu::Mul, Alu::Mul, Alu::Div];

pub(super) struct Writer<'a> {
    pub random: &'a mut Random,
    pub builder: &'a RawBuilder,
    pub planes: &'a [KnownPlane],
    pub pool: Pool<'a>,
    /// The share of literals that are edge values. At 0, range analysis removes most guards.
    pub edge_percent: u32,
    pub rate_weights: [u32; 6],
    /// The loops around the next instruction, from the outermost in.
    pub open: Vec<OpenLoop>,
}

impl Writer<'_> {
    pub fn rate(&mut self) -> Rate {
        self.random.weighted(&std::array::from_fn::<_, 6, _>(|at| (self.rate_weights[at], RATES[at])))
    }

    /// Writes statements until the pass has grown by at least `ops` instructions.
    pub fn statements(&mut self, ops: u32) {
        let end = self.builder.pass().insts.len() + ops as usize;
        while self.builder.pass().insts.len() < end {
            let rate = self.rate();
            match self.random.int(0..=99) {
                0..15 if !self.planes.is_empty() => self.read_plane(rate),
                15..19 => self.lookup(rate),
                19..31 => self.idiom(rate),
                roll => {
                    let alu = self.random.pick(if roll < 50 { &ROUNDING } else { Alu::ALL });
                    self.arithmetic(alu, rate)
                }
            };
        }
    }

    /// A value of this type that varies no faster than `rate`: mostly a recent one that has no reader yet.
    pub fn operand(&mut self, ty: Type, rate: Rate) -> Value {
        let reach = self.random.weighted(&[(5, 3), (3, 12), (1, usize::MAX)]);
        let (wants_unused, wants_same_rate) = (self.random.percent(60), self.random.percent(65));
        let fitting = self.pool.offered.iter().rev().copied().filter(|&value| {
            let known = self.pool.known(value);
            known.ty == ty && if wants_same_rate { known.rate == rate } else { known.rate.within(rate) }
        });
        let fitting: Vec<Value> = fitting.take(reach).collect();
        match fitting.iter().find(|&&value| wants_unused && !self.pool.known(value).used) {
            Some(&unused) => unused,
            None if fitting.is_empty() || self.random.percent(3 + self.edge_percent / 4) => self.source(ty, rate),
            None => self.random.pick(&fitting),
        }
    }

    fn operands(&mut self, alu: Alu, rate: Rate) -> Vec<Value> {
        if matches!(alu, Alu::Shl | Alu::Shr) {
            let by = self.builder.int(self.random.int(0..=31));
            return vec![self.operand(Type::U32, rate), self.pool.offer(by)];
        }
        let arity = alu.operands().len();
        let operand = |&ty: &Type| match arity > 1 && self.random.percent(12) {
            true => self.constant(ty),
            false => self.operand(ty, rate),
        };
        alu.operands().iter().map(operand).collect()
    }

    fn arithmetic(&mut self, alu: Alu, rate: Rate) -> Value {
        let mut args = self.operands(alu, rate);
        // Some dull results stay, because they are what the optimiser folds.
        let retries = if rate == Rate::UNIFORM || self.random.percent(10) { 0 } else { RETRIES };
        for _ in 0..retries {
            if self.pool.would_be_lively(alu, &args) {
                break;
            }
            args = self.operands(alu, rate);
        }
        self.pool.offer(self.builder.alu(alu, &args))
    }

    /// A shape that compilers look for, ours included, and that chance seldom writes.
    fn idiom(&mut self, rate: Rate) -> Value {
        use Alu::*;
        let s = self.builder;
        let [a, b, c] = [(); 3].map(|()| self.operand(Type::F32, rate));
        let (sum, compare) = (self.random.pick(&[Add, Add, Sub]), self.random.pick(&[Lt, Le]));
        let value = match self.random.int(0..=13) {
            0 => s.alu(sum, &[s.alu(Mul, &[a, b]), c]),
            1 => s.alu(sum, &[self.constant(Type::F32), s.alu(self.random.pick(&[Mul, Div]), &[a, b])]),
            2 | 3 => s.alu(sum, &[s.alu(Add, &[a, b]), c]),
            4 => {
                let pivot = self.random.pick(&[1.0, 3.0, 8_388_608.0]);
                s.with_float(Sub, s.with_float(Add, a, pivot), pivot)
            }
            5 => s.alu(Sub, &[a, s.alu(Floor, &[a])]),
            6 => s.alu(Sub, &[a, s.alu(Floor, &[s.with_float(Add, a, 0.5)])]),
            7 => s.alu(Min, &[s.alu(Max, &[a, self.constant(Type::F32)]), self.constant(Type::F32)]),
            8 => s.alu(Select, &[s.alu(compare, &[a, b]), self.random.pick(&[a, b]), self.random.pick(&[a, b, c])]),
            9 => {
                let [on, off, edge] = [(); 3].map(|()| self.constant(Type::F32));
                let mut sides = [s.alu(Select, &[s.alu(Lt, &[a, b]), on, off]), edge];
                self.random.shuffle(&mut sides);
                s.alu(compare, &sides)
            }
            10 => s.with_float(self.random.pick(&[Mul, Div]), a, self.random.pick(&[1.0, -1.0, 2.0, 0.25, 1024.0])),
            11 => s.alu(Div, &[a, s.alu(Sqrt, &[s.alu(Add, &[s.alu(Mul, &[a, a]), s.alu(Mul, &[b, b])])])]),
            12 => s.alu(FromBits, &[s.alu(Bits, &[a])]),
            _ => s.alu(ToI32, &[s.alu(FromI32, &[self.operand(Type::U32, rate)])]),
        };
        self.pool.offer(value)
    }

    /// Keeps `count` values alive at once, across whatever `between` writes.
    pub fn pressure(&mut self, count: u32, between: impl FnOnce(&mut Self)) {
        let builder = self.builder;
        let hold = |_| {
            let rate = self.rate();
            builder.with_float(Alu::Mul, self.operand(Type::F32, rate), self.random.float(-2..=1))
        };
        let mut held: Vec<Value> = (0..count).map(hold).collect();
        between(self);
        // With two sums in different orders, no schedule can free a value early.
        let mut sum = self.operand(Type::F32, Rate::TEXEL);
        for alu in [Alu::Add, Alu::Sub] {
            self.random.shuffle(&mut held);
            sum = held.iter().fold(sum, |sum, &term| builder.alu(alu, &[sum, term]));
            self.pool.offer(sum);
        }
    }

    /// A value worth storing: mostly a late and lively one.
    pub fn result(&mut self) -> Value {
        if self.random.percent(8) {
            return self.random.pick(&self.pool.offered);
        }
        let lively = self.pool.offered.iter().rev().copied().filter(|&value| {
            let known = self.pool.known(value);
            known.ty != Type::Mask && is_lively(known.ty, known.samples)
        });
        let lively: Vec<Value> = lively.take(6).collect();
        if lively.is_empty() { self.source(Type::F32, Rate::TEXEL) } else { self.random.pick(&lively) }
    }

    /// An integer that depends on every computed value that nothing else reads, if there are any.
    pub fn leftovers(&mut self) -> Option<Value> {
        let (builder, mut unused) = (self.builder, self.pool.unused());
        unused.retain(|value| !builder.pass().insts[value.index()].args().is_empty());
        let terms = unused.into_iter().map(|value| builder.as_int(value));
        let sum = terms.reduce(|sum, term| builder.alu(self.random.pick(&[Alu::IAdd, Alu::ISub]), &[sum, term]))?;
        Some(self.pool.offer(sum))
    }
}

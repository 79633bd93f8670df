//! Writes one of a plan's loops as a routine.
//!
//! A value that the loop computes becomes a temporary, and is also stored to its strip if a later loop
//! wants it. Any other operand is a temporary that is in memory from the start, at its home.

use matbake_ir::{BackendError, Op, Type, Value};
use rustc_hash::FxHashMap;

use super::Isa;
use super::opcode::Opcode;
use super::reads::Tables;
use super::rounds::OpenLoop;
use super::routine::{Action, Class, Place, Routine, Temp};
use crate::plan::{Home, Loop, LoopPlan, Piece};

/// The most words of constants for one loop. They are reached by 32-bit offsets.
const MOST_CONSTANTS: usize = 1 << 26;

pub(super) struct Lowering<'a> {
    pub plan: &'a LoopPlan,
    pub code: Routine,
    pub tables: Tables,
    temps: FxHashMap<Value, Temp>,
    pub open_loops: Vec<OpenLoop>,
    /// The innermost active mask.
    pub active: Option<Temp>,
}

pub(super) fn routine(isa: Isa, plan: &LoopPlan, body: &Loop) -> Result<Routine, BackendError> {
    let (code, tables) = (Routine::new(isa, body.values.len()), Tables::new(plan, body));
    let temps = FxHashMap::with_capacity_and_hasher(2 * body.values.len(), Default::default());
    let mut lowering = Lowering { plan, code, tables, temps, open_loops: Vec::new(), active: None };
    lowering.enter(&body.masks);
    for piece in plan.pieces(body) {
        match piece {
            Piece::Value(value) => lowering.value(value),
            Piece::Open(span, depth) => lowering.open(span, depth),
            Piece::Close(span, depth) => lowering.close(span, depth),
            Piece::Start { carry, strip, is_active_mask } => lowering.start(carry, strip, is_active_mask),
            Piece::Advance(span) => lowering.advance(span),
        }
    }
    body.masks.iter().for_each(|_| lowering.code.control(Action::Join, None));
    if lowering.code.constants.len() > MOST_CONSTANTS {
        return Err(BackendError::Failed("the pass has too many constants to compile".into()));
    }
    Ok(lowering.code)
}

impl Lowering<'_> {
    fn value(&mut self, value: Value) {
        let step = self.plan.kernel().step(value);
        let result = match step.op() {
            Op::Alu(alu) => self.alu(alu, step),
            Op::Lookup(table) => self.lookup(table, step.args()[0]),
            Op::Load(plane) => self.load(plane, step),
            Op::Tap(plane) => self.tap(plane, step),
            op => unreachable!("`{}` has a home, or belongs to a loop", op.name()),
        };
        self.define(value, result);
    }

    pub fn define(&mut self, value: Value, temp: Temp) {
        self.temps.insert(value, temp);
        if let Home::Strip(slot) = self.plan.homes[value.index()] {
            self.code.control(Action::Store(Place::Strip(slot as u32)), Some(temp));
        }
    }

    pub fn class(&self, value: Value) -> Class {
        if self.plan.kernel().step(value).ty == Type::Mask { self.code.mask_class() } else { Class::Vector }
    }

    pub fn constant(&self, value: Value) -> Option<u32> {
        if let Home::Constant(bits) = self.plan.homes[value.index()] { Some(bits) } else { None }
    }

    /// Whether this loop has computed or read the value. Only then may it use one that is not an operand.
    pub fn is_at_hand(&self, value: Value) -> bool {
        self.temps.contains_key(&value)
    }

    pub fn operand(&mut self, value: Value) -> Temp {
        if let Some(&known) = self.temps.get(&value) {
            return known;
        }
        let class = self.class(value);
        let place = match self.plan.homes[value.index()] {
            Home::Constant(bits) => return self.code.splat(class, bits),
            Home::Strip(slot) => Place::Strip(slot as u32),
            Home::Row(slot) => Place::Row(slot as u32),
            // The planner's masks are whole vectors, while those that loops store are a bit a lane.
            Home::Column(slot) if class == Class::Mask => {
                let vector = self.code.in_memory(Class::Vector, Place::Column(slot as u32));
                return self.code.compute(Opcode::MaskOfSigns, &[vector]);
            }
            Home::Column(slot) => Place::Column(slot as u32),
            Home::Counter(depth) => Place::Counter(depth as u8),
            Home::Record(slot) => Place::Record(slot),
            Home::Nowhere => unreachable!("{value} is read outside its loop, so it has a home"),
        };
        let temp = self.code.in_memory(class, place);
        self.temps.insert(value, temp);
        temp
    }
}

//! Writes program loops and branches.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self as clif, Block, BlockArg, InstBuilder, MemFlagsData};
use matbake_ir::{LoopSpan, Op, Value};

use super::emit::{Emitter, vector_type};
use crate::code::Call;
use crate::plan::{Carried, Slot};

/// A program loop whose body is being written.
pub(super) struct OpenLoop {
    depth: usize,
    round: clif::Value,
    head: Block,
    exit: Block,
    /// The active mask of the loops around it.
    outer_mask: Option<Value>,
}

fn block_args(values: impl IntoIterator<Item = clif::Value>) -> Vec<BlockArg> {
    values.into_iter().map(BlockArg::from).collect()
}

impl Emitter<'_> {
    /// Goes to `skipped` unless some lane is active in all these masks of driven loops.
    pub fn enter(&mut self, masks: &[Value], skipped: Block) {
        // Where an outer mask is clear, nothing has written the inner one.
        masks.iter().for_each(|&mask| self.leave_unless(mask, skipped, &[]));
        if !masks.is_empty() {
            let one = self.builder.ins().iconst(I32, 1);
            self.builder.ins().store(MemFlagsData::trusted(), one, self.call, offset_of!(Call, has_run) as i32);
        }
    }

    pub fn start(&mut self, carry: Value, strip: usize, is_active_mask: bool) {
        for part in 0..self.parts {
            let first = self.first(self.plan.kernel().step(carry).args()[1], part, is_active_mask);
            self.store(strip, part, first);
        }
    }

    pub fn advance(&mut self, span: &LoopSpan) {
        // Only a value that is itself a carry must be read before any is overwritten.
        let (plan, kernel) = (self.plan, self.plan.kernel());
        let (moved, computed): (Vec<_>, Vec<_>) =
            plan.carries(span).filter(Carried::changes).partition(|one| kernel.step(one.updated).op() == Op::Carry);
        for part in 0..self.parts {
            let early = Vec::from_iter(moved.iter().map(|one| self.operand(one.updated, part)));
            for one in &computed {
                self.splats.clear();
                let updated = self.operand(one.updated, part);
                self.store(plan.strip_of(one.carry), part, updated);
            }
            moved.iter().zip(early).for_each(|(one, updated)| self.store(plan.strip_of(one.carry), part, updated));
        }
    }

    pub fn open(&mut self, span: &LoopSpan, depth: usize) {
        let ([head, exit], carries) = ([(); 2].map(|()| self.builder.create_block()), self.each_part(span));
        let mut args = vec![self.builder.ins().iconst(I32, 0)];
        args.extend(carries.iter().map(|&(one, part)| self.first(one.first, part, span.active == Some(one.carry))));
        self.builder.ins().jump(head, &block_args(args));

        let round = self.builder.append_block_param(head, I32);
        self.switch_to(head);
        let mut carried = Vec::new();
        for (one, part) in carries {
            let ty = vector_type(self.plan.kernel().step(one.carry).ty);
            self.builder.append_block_param(exit, ty);
            let param = self.builder.append_block_param(head, ty);
            self.define(one.carry, part, *carried.push_mut(param));
        }
        self.open_loops.push(OpenLoop { depth, round, head, exit, outer_mask: self.active });
        if let Some(active) = span.active {
            self.leave_unless(active, exit, &block_args(carried));
        }
    }

    pub fn close(&mut self, span: &LoopSpan) {
        let carries = self.each_part(span);
        let updated = block_args(carries.iter().map(|&(one, part)| self.operand(one.updated, part)));
        let OpenLoop { round, head, exit, outer_mask, .. } =
            self.open_loops.pop().expect("a loop closes where it opened");
        if span.rounds == 1 {
            self.builder.ins().jump(exit, &updated);
        } else {
            let round = self.builder.ins().iadd_imm_u(round, 1);
            let more = self.builder.ins().icmp_imm_u(IntCC::UnsignedLessThan, round, i64::from(span.rounds));
            let again = Vec::from_iter([round.into()].into_iter().chain(updated.iter().copied()));
            self.builder.ins().brif(more, head, &again, exit, &updated);
        }
        self.switch_to(exit);
        self.active = outer_mask;
        for (at, (one, part)) in carries.into_iter().enumerate() {
            self.define(one.next, part, self.builder.block_params(exit)[at]);
        }
    }

    /// The number of the round that the loop at this depth is in.
    pub fn round(&mut self, depth: usize) -> clif::Value {
        let own = self.open_loops.iter().find(|open| open.depth == depth).map(|open| open.round);
        let offset = (offset_of!(Call, rounds) + 4 * depth) as i32;
        own.unwrap_or_else(|| self.builder.ins().load(I32, MemFlagsData::trusted(), self.call, offset))
    }

    /// A word of the current round's record.
    pub fn field(&mut self, ty: clif::Type, slot: Slot) -> clif::Value {
        let record = self.records.get(&slot.table).copied().unwrap_or_else(|| {
            let layout = &self.plan.records.layouts[slot.table as usize];
            let mut number = self.round(layout.counters[0].depth);
            for counter in &layout.counters[1..] {
                let (outer, own) =
                    (self.builder.ins().imul_imm_u(number, i64::from(counter.rounds)), self.round(counter.depth));
                number = self.builder.ins().iadd(outer, own);
            }
            let number = self.builder.ins().uextend(I64, number);
            let bytes = self.builder.ins().imul_imm_u(number, 4 * layout.fields as i64);
            let base =
                self.builder.ins().load(I64, MemFlagsData::trusted(), self.call, offset_of!(Call, records) as i32);
            self.builder.ins().iadd(base, bytes)
        });
        self.records.insert(slot.table, record);
        self.builder.ins().load(ty, MemFlagsData::trusted(), record, 4 * slot.word as i32)
    }

    fn each_part(&self, span: &LoopSpan) -> Vec<(Carried, usize)> {
        self.plan.carries(span).flat_map(|one| (0..self.parts).map(move |part| (one, part))).collect()
    }

    fn first(&mut self, value: Value, part: usize, is_active_mask: bool) -> clif::Value {
        self.splats.clear();
        let first = self.operand(value, part);
        let outer = self.active.filter(|_| is_active_mask).map(|outer| self.operand(outer, part));
        outer.map_or(first, |outer| self.builder.ins().band(first, outer))
    }

    /// Goes to `exit` unless the mask is set in some lane. It is then the active mask.
    fn leave_unless(&mut self, mask: Value, exit: Block, args: &[BlockArg]) {
        let mut lanes = self.operand(mask, 0);
        for part in 1..self.parts {
            let more = self.operand(mask, part);
            lanes = self.builder.ins().bor(lanes, more);
        }
        let (any, body) = (self.builder.ins().vany_true(lanes), self.builder.create_block());
        self.builder.ins().brif(any, body, &[], exit, args);
        self.switch_to(body);
        self.active = Some(mask);
    }

    /// Forgets what was prepared in another block, which may not have run.
    fn switch_to(&mut self, block: Block) {
        self.builder.switch_to_block(block);
        self.splats.clear();
        self.indices.clear();
        self.records.clear();
    }
}

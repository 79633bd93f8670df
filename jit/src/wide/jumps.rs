//! Encodes the scalar code of program loops and branches.
//!
//! Each loop's round is counted in the [`Call`], by its depth. So code finds a record in the same way whether the
//! loop is its own or the driver's.

use std::fmt::Write;
use std::mem::offset_of;

use iced_x86::Register::{EAX, EBP, ECX};
use iced_x86::{Code, Instruction, MemoryOperand};

use super::Isa;
use super::addresses::TapAddresses;
use super::assembler::{Assembler, RegisterGroup, SPARE_MASK};
use super::frame::{RECORD, field};
use super::routine::Place;
use crate::code::Call;

/// The state of the jumps in a function that is being assembled.
#[derive(Default)]
pub(super) struct Jumps {
    /// Where the rounds of each open loop begin.
    heads: Vec<u64>,
    /// Where each jump that has yet to land ends.
    skips: Vec<u64>,
    /// The end and the target of each jump that has landed.
    landed: Vec<[u64; 2]>,
    /// The table whose current record [`RECORD`] points at.
    record: Option<u32>,
}

impl Jumps {
    /// Writes the distance of each forward jump, which is its last four bytes.
    pub fn patch(&self, code: &mut [u8]) {
        for &[end, target] in &self.landed {
            code[end as usize - 4..end as usize].copy_from_slice(&((target - end) as u32).to_le_bytes());
        }
    }
}

pub(super) fn counter(depth: usize) -> MemoryOperand {
    field(offset_of!(Call, rounds) + 4 * depth)
}

impl Assembler<'_> {
    pub fn begin(&mut self, depth: u8) {
        self.emit(Instruction::with2(Code::Mov_rm32_imm32, counter(depth.into()), 0));
    }

    pub fn repeat(&mut self) {
        self.jumps.heads.push(self.position);
        self.forget_addresses();
    }

    pub fn end_repeat(&mut self, depth: u8, rounds: u32) {
        let head = self.jumps.heads.pop().expect("a loop ends after it begins");
        self.emit(Instruction::with2(Code::Mov_r32_rm32, ECX, counter(depth.into())));
        self.emit(Instruction::with1(Code::Inc_rm32, ECX));
        self.emit(Instruction::with2(Code::Mov_rm32_r32, counter(depth.into()), ECX));
        self.emit(Instruction::with2(Code::Cmp_rm32_imm32, ECX, rounds));
        self.emit(Instruction::with_branch(Code::Jb_rel32_64, head));
        self.forget_addresses();
    }

    /// Jumps to the matching [`Assembler::join`] if no lane of the mask is set.
    pub fn skip(&mut self, mask: RegisterGroup) {
        let parts = Vec::from_iter((0..self.shape.parts).map(|part| self.register(mask, part)));
        if self.shape.isa == Isa::Avx512 {
            let mut others = parts[parts.len() - 1];
            for &part in parts.iter().take(parts.len() - 1).skip(1) {
                self.emit(Instruction::with3(Code::VEX_Korw_kr_kr_kr, SPARE_MASK, others, part));
                others = SPARE_MASK;
            }
            self.emit(Instruction::with2(Code::VEX_Kortestw_kr_kr, parts[0], others));
        } else {
            self.emit(Instruction::with2(Code::Xor_r32_rm32, EAX, EAX));
            for part in parts {
                self.emit(Instruction::with2(Code::VEX_Vmovmskps_r32_ymm, ECX, part));
                self.emit(Instruction::with2(Code::Or_r32_rm32, EAX, ECX));
            }
        }
        // The target is not known yet, so the listing names it after the jump.
        let (mut listing, start) = (self.listing.take(), self.position);
        self.emit(Instruction::with_branch(Code::Je_rel32_64, start));
        if let Some(listing) = &mut listing {
            let _ = writeln!(listing, "  {start:5x}  je skipped_from_{:x}", self.position);
        }
        self.listing = listing;
        self.jumps.skips.push(self.position);
        self.last_tap = TapAddresses::default();
    }

    pub fn join(&mut self) {
        let end = self.jumps.skips.pop().expect("a join follows a skip");
        if let Some(listing) = &mut self.listing {
            let _ = writeln!(listing, "skipped_from_{end:x}:");
        }
        self.jumps.landed.push([end, self.position]);
        self.forget_addresses();
    }

    /// Tells the driver that a step was not skipped.
    pub fn report(&mut self) {
        self.emit(Instruction::with2(Code::Mov_rm32_imm32, field(offset_of!(Call, has_run)), 1));
    }

    /// Makes the [address](Assembler::address) of a place valid.
    pub fn reach(&mut self, place: Place) {
        let Place::Record(slot) = place else { return };
        if self.jumps.record.replace(slot.table) == Some(slot.table) {
            return;
        }
        let layout = &self.layouts[slot.table as usize];
        self.emit(Instruction::with2(Code::Mov_r32_rm32, EBP, counter(layout.counters[0].depth)));
        for inner in &layout.counters[1..] {
            self.emit(Instruction::with3(Code::Imul_r32_rm32_imm32, EBP, EBP, inner.rounds));
            self.emit(Instruction::with2(Code::Add_r32_rm32, EBP, counter(inner.depth)));
        }
        self.emit(Instruction::with3(Code::Imul_r32_rm32_imm32, EBP, EBP, 4 * layout.fields as u32));
        self.emit(Instruction::with2(Code::Add_r64_rm64, RECORD, field(offset_of!(Call, records))));
    }

    /// Other code leads here too.
    fn forget_addresses(&mut self) {
        (self.last_tap, self.jumps.record) = (TapAddresses::default(), None);
    }
}

//! Encodes what surrounds the vector code: the entry, the walk across the tile, and the exit.
//!
//! A loop is a function of one argument, a [`Call`], in the System V or the Windows calling convention.
//! The entry loads the call's addresses into the registers named below, where they stay.
//!
//! Values spill into the thread's working memory and not onto the stack. So a frame is at most 208
//! bytes however large the loop, and cannot step over a guard page.

use std::mem::offset_of;

use iced_x86::{Code, Instruction, MemoryOperand, Register};
use matbake_ir::cpu::Plane;

use super::assembler::{Assembler, words_after};
use crate::code::{Call, Convention};

const CALL: Register = Register::RBX;
pub(super) const STRIPS: Register = Register::R8;
pub(super) const COLUMNS: Register = Register::R9;
pub(super) const ROW: Register = Register::R10;
pub(super) const CONSTANTS: Register = Register::R11;
pub(super) const SPILLS: Register = Register::RSI;
pub(super) const SOURCES: Register = Register::R13;
/// The records, moved on by as many as the table that was last read has before the current round's.
pub(super) const RECORD: Register = Register::RBP;
/// The column of the step's first texel.
pub(super) const X: Register = Register::RDI;
/// The words from the start of a plane of the pass's size to the start of the texel's row.
pub(super) const ROW_START: Register = Register::R12;

/// The registers above that a function must preserve in one convention or both.
const SAVED: [Register; 6] = [CALL, RECORD, SPILLS, X, ROW_START, SOURCES];
/// On Windows it must preserve the low 128 bits of these vector registers too.
const SAVED_ON_WINDOWS: std::ops::Range<u32> = 6..16;

pub(super) fn field(offset: usize) -> MemoryOperand {
    MemoryOperand::with_base_displ(CALL, offset as i64)
}

impl Assembler<'_> {
    /// A whole function, in which `step` writes the code for one step across the tile.
    pub fn function<T>(&mut self, convention: Convention, step: impl FnOnce(&mut Self) -> T) -> T {
        let (windows, shape) = (convention == Convention::Windows, self.shape);
        let vectors = SAVED_ON_WINDOWS.map(|number| Register::XMM0 + number);
        let vectors = vectors.zip((0..).map(|at| words_after(Register::RSP, 4 * at)));
        let frame_bytes = 16 * SAVED_ON_WINDOWS.len() as u32;

        SAVED.into_iter().for_each(|register| self.emit(Instruction::with1(Code::Push_r64, register)));
        if windows {
            self.emit(Instruction::with2(Code::Sub_rm64_imm32, Register::RSP, frame_bytes));
            for (register, slot) in vectors.clone() {
                self.emit(Instruction::with2(Code::VEX_Vmovups_xmmm128_xmm, slot, register));
            }
        }
        self.emit(Instruction::with2(Code::Mov_r64_rm64, CALL, if windows { Register::RCX } else { Register::RDI }));
        for (register, offset) in [
            (STRIPS, offset_of!(Call, strips)),
            (COLUMNS, offset_of!(Call, columns)),
            (ROW, offset_of!(Call, row)),
            (CONSTANTS, offset_of!(Call, constants)),
            (SPILLS, offset_of!(Call, spills)),
            (SOURCES, offset_of!(Call, sources)),
            (X, offset_of!(Call, left)),
        ] {
            self.emit(Instruction::with2(Code::Mov_r64_rm64, register, field(offset)));
        }
        let stride = shape.size.width + Plane::PADDING as u32;
        self.emit(Instruction::with3(Code::Imul_r64_rm64_imm32, ROW_START, field(offset_of!(Call, y)), stride));

        let across = self.position;
        let result = step(self);
        for (register, by) in [(STRIPS, 4 * shape.step()), (COLUMNS, 4 * shape.step()), (X, shape.step())] {
            self.emit(Instruction::with2(Code::Add_rm64_imm32, register, by as u32));
        }
        self.emit(Instruction::with2(Code::Cmp_r64_rm64, X, field(offset_of!(Call, right))));
        self.emit(Instruction::with_branch(Code::Jb_rel32_64, across));

        self.emit(Ok(Instruction::with(Code::VEX_Vzeroupper)));
        if windows {
            for (register, slot) in vectors {
                self.emit(Instruction::with2(Code::VEX_Vmovups_xmm_xmmm128, register, slot));
            }
            self.emit(Instruction::with2(Code::Add_rm64_imm32, Register::RSP, frame_bytes));
        }
        SAVED.into_iter().rev().for_each(|register| self.emit(Instruction::with1(Code::Pop_r64, register)));
        self.emit(Ok(Instruction::with(Code::Retnq)));
        result
    }
}

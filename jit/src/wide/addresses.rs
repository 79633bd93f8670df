//! Encodes the reads whose addresses are computed, in `rax`, `rcx` and `rdx`.
//!
//! A filter's taps mostly share a row or a column with the one before, so each leaves its row's address
//! and its column in registers for the next.

use iced_x86::Register::{EAX, ECX, EDX, RAX, RCX, RDX};
use iced_x86::{Code, Instruction, MemoryOperand, Register};
use matbake_ir::cpu::Plane;

use super::Isa;
use super::assembler::{Assembler, RegisterGroup};
use super::frame::{CONSTANTS, ROW_START, SOURCES, X};
use super::routine::{Place, Shift, Source};

/// What the last tap left, for the next one to use.
#[derive(Clone, Copy, Default)]
pub(super) struct TapAddresses {
    /// The plane and the shift of the row whose address is in `rax`.
    row: Option<(u32, Shift)>,
    /// The shift of the column that is in `rdx`.
    column: Option<Shift>,
}

fn indexed(base: Register, index: Register, words: usize) -> MemoryOperand {
    MemoryOperand::with_base_index_scale_displ_size(base, index, 4, 4 * words as i64, 1)
}

impl Assembler<'_> {
    pub fn load_quads(&mut self, to: RegisterGroup, source: Source, offsets: Place, lane: u8) {
        self.last_tap = TapAddresses::default();
        let (base, start) = match source {
            Source::Constants(start) => (CONSTANTS, start as usize),
            Source::Plane(plane) => (self.plane_address(plane), 0),
        };
        let (first, insert) = match self.shape.isa {
            Isa::Avx2 => (Code::VEX_Vbroadcastf128_ymm_m128, Code::VEX_Vinsertf128_ymm_ymm_xmmm128_imm8),
            Isa::Avx512 => (Code::EVEX_Vbroadcastf32x4_zmm_k1z_m128, Code::EVEX_Vinsertf32x4_zmm_k1z_zmm_xmmm128_imm8),
        };
        for part in 0..self.shape.parts {
            let (to, words) = (self.register(to, part), indexed(base, RAX, start));
            for quad in 0..self.shape.isa.lanes() / 4 {
                let offset = self.address(offsets, part, 4 * quad + usize::from(lane));
                self.emit(Instruction::with2(Code::Mov_r32_rm32, EAX, offset));
                self.emit(match quad {
                    0 => Instruction::with2(first, to, words),
                    _ => Instruction::with4(insert, to, to, words, quad as u32),
                });
            }
        }
    }

    pub fn read_row(&mut self, to: RegisterGroup, plane: u32, offset: Place) {
        self.last_tap = TapAddresses::default();
        self.emit(Instruction::with2(Code::Mov_r32_rm32, EAX, self.address(offset, 0, 0)));
        self.row_address(plane, RAX);
        self.load_from_row(to, X);
    }

    /// `operands` has the place of each [`Shift::Operand`].
    pub fn tap(&mut self, to: RegisterGroup, plane: u32, [across, down]: [Shift; 2], operands: [Option<Place>; 2]) {
        let size = self.shape.size;
        if self.last_tap.row.replace((plane, down)) != Some((plane, down)) || down == Shift::Operand {
            let words = (size.width + Plane::PADDING as u32) * size.height;
            let row = self.wrapped(EAX, ROW_START, (down, operands[1]), words);
            self.row_address(plane, row);
        }
        let column = if across == Shift::Fixed(0) {
            X
        } else if self.last_tap.column.replace(across) == Some(across) && across != Shift::Operand {
            RDX
        } else {
            self.wrapped(EDX, X, (across, operands[0]), size.width)
        };
        self.load_from_row(to, column);
    }

    /// Puts (`from` + `shift`) mod `modulus` in `to`, and returns the register that has it. Both terms
    /// are below the modulus, so one subtraction is enough.
    fn wrapped(
        &mut self,
        to: Register,
        from: Register,
        (shift, operand): (Shift, Option<Place>),
        modulus: u32,
    ) -> Register {
        let whole = if to == EAX { RAX } else { RDX };
        match shift {
            Shift::Fixed(0) => return from,
            Shift::Fixed(by) => {
                self.emit(Instruction::with2(Code::Lea_r32_m, to, MemoryOperand::with_base_displ(from, by.into())));
            }
            Shift::Record(_) | Shift::Operand => {
                let recorded = if let Shift::Record(slot) = shift { Some(Place::Record(slot)) } else { None };
                let place = recorded.or(operand).expect("a shift that varies is in memory");
                self.reach(place);
                self.emit(Instruction::with2(Code::Mov_r32_rm32, to, self.address(place, 0, 0)));
                self.emit(Instruction::with2(Code::Add_r64_rm64, whole, from));
            }
        }
        self.emit(Instruction::with2(Code::Mov_r32_rm32, ECX, to));
        self.emit(Instruction::with2(Code::Sub_rm32_imm32, ECX, modulus));
        self.emit(Instruction::with2(Code::Cmovae_r32_rm32, to, ECX));
        whole
    }

    fn plane_address(&mut self, plane: u32) -> Register {
        let address = MemoryOperand::with_base_displ(SOURCES, 8 * i64::from(plane));
        self.emit(Instruction::with2(Code::Mov_r64_rm64, RCX, address));
        RCX
    }

    fn row_address(&mut self, plane: u32, words: Register) {
        let start = self.plane_address(plane);
        self.emit(Instruction::with2(Code::Lea_r64_m, RAX, indexed(start, words, 0)));
    }

    fn load_from_row(&mut self, to: RegisterGroup, column: Register) {
        for part in 0..self.shape.parts {
            let address = indexed(RAX, column, part * self.shape.isa.lanes());
            self.emit(Instruction::with2(self.load_code(), self.register(to, part), address));
        }
    }
}

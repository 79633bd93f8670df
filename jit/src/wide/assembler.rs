//! Encodes vector instructions, once for each part of a step.

use std::fmt::Write;

use iced_x86::{Code, Encoder, FastFormatter, IcedError, Instruction, MemoryOperand, OpKind, Register};
use matbake_ir::{BackendError, Size};

use super::Isa;
use super::addresses::TapAddresses;
use super::frame::{COLUMNS, CONSTANTS, RECORD, ROW, SPILLS, STRIPS};
use super::jumps::{Jumps, counter};
use super::opcode::Opcode;
use super::routine::{Class, Place};
use crate::plan::Layout;

/// A mask op reads an operand in memory through this. It cannot be a predicate, so no group has it.
pub(super) const SPARE_MASK: Register = Register::K0;

/// A register for each part.
#[derive(Clone, Copy)]
pub(super) struct RegisterGroup {
    pub class: Class,
    pub number: u8,
    /// Whether the first register stands for all the parts.
    pub shared: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Operand {
    Registers(RegisterGroup),
    Memory(Place),
}

/// What decides the addresses in one loop.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub isa: Isa,
    /// The vectors in one step across the tile.
    pub parts: usize,
    /// The words from one strip to the next.
    pub stride: usize,
    pub size: Size,
}

impl Shape {
    /// The texels in a step.
    pub fn step(self) -> usize {
        self.parts * self.isa.lanes()
    }
}

pub(super) struct Assembler<'a> {
    pub shape: Shape,
    encoder: Encoder,
    /// How many bytes have been written.
    pub position: u64,
    pub layouts: &'a [Layout],
    pub jumps: Jumps,
    pub last_tap: TapAddresses,
    pub listing: Option<&'a mut String>,
    error: Option<IcedError>,
}

/// The address so many words after the one in `base`.
pub(super) fn words_after(base: Register, words: usize) -> MemoryOperand {
    MemoryOperand::with_base_displ(base, 4 * words as i64)
}

impl<'a> Assembler<'a> {
    pub fn new(shape: Shape, layouts: &'a [Layout], listing: Option<&'a mut String>) -> Self {
        let (encoder, last_tap) = (Encoder::new(64), TapAddresses::default());
        Self { shape, encoder, position: 0, layouts, jumps: Jumps::default(), last_tap, listing, error: None }
    }

    pub fn finish(mut self) -> Result<Vec<u8>, BackendError> {
        match self.error {
            Some(error) => Err(BackendError::Failed(format!("an instruction could not be encoded: {error}"))),
            None => {
                let mut code = self.encoder.take_buffer();
                self.jumps.patch(&mut code);
                Ok(code)
            }
        }
    }

    pub fn emit(&mut self, instruction: Result<Instruction, IcedError>) {
        let encoded = instruction.and_then(|instruction| {
            if let Some(listing) = &mut self.listing {
                let _ = write!(listing, "  {:5x}  ", self.position);
                FastFormatter::new().format(&instruction, listing);
                listing.push('\n');
            }
            self.encoder.encode(&instruction, self.position)
        });
        match encoded {
            Ok(length) => self.position += length as u64,
            Err(error) => self.error = Some(error),
        }
    }

    pub fn pick(&self, avx2: Code, avx512: Code) -> Code {
        if self.shape.isa == Isa::Avx512 { avx512 } else { avx2 }
    }

    pub fn register(&self, group: RegisterGroup, part: usize) -> Register {
        let first = match (group.class, self.shape.isa) {
            (Class::Mask, _) => Register::K1,
            (Class::Vector, Isa::Avx2) => Register::YMM0,
            (Class::Vector, Isa::Avx512) => Register::ZMM0,
        };
        first + (usize::from(group.number) * self.shape.parts + if group.shared { 0 } else { part }) as u32
    }

    /// The address of one lane of one part.
    pub fn address(&self, place: Place, part: usize, lane: usize) -> MemoryOperand {
        let (shape, within) = (self.shape, part * self.shape.isa.lanes() + lane);
        match place {
            Place::Strip(slot) => words_after(STRIPS, slot as usize * shape.stride + within),
            Place::Column(slot) => words_after(COLUMNS, slot as usize * shape.stride + within),
            Place::Spill(slot) => words_after(SPILLS, slot as usize * shape.step() + within),
            Place::Row(slot) => words_after(ROW, slot as usize),
            Place::Record(slot) => words_after(RECORD, slot.word as usize),
            Place::Counter(depth) => counter(depth.into()),
            Place::Word(offset) => words_after(CONSTANTS, offset as usize),
            Place::Vector(offset) => words_after(CONSTANTS, offset as usize + lane),
        }
    }

    pub fn load_code(&self) -> Code {
        self.pick(Code::VEX_Vmovups_ymm_ymmm256, Code::EVEX_Vmovups_zmm_k1z_zmmm512)
    }

    pub fn copy(&mut self, to: RegisterGroup, from: Operand) {
        if let Operand::Memory(place) = from {
            self.reach(place);
        }
        for part in 0..if to.shared { 1 } else { self.shape.parts } {
            let code = match (to.class, from) {
                (Class::Mask, _) => Code::VEX_Kmovw_kr_km16,
                (_, Operand::Memory(place)) if place.is_broadcast() => {
                    self.pick(Code::VEX_Vbroadcastss_ymm_m32, Code::EVEX_Vbroadcastss_zmm_k1z_xmmm32)
                }
                _ => self.load_code(),
            };
            self.emit(match from {
                Operand::Registers(group) => {
                    Instruction::with2(code, self.register(to, part), self.register(group, part))
                }
                Operand::Memory(place) => {
                    Instruction::with2(code, self.register(to, part), self.address(place, part, 0))
                }
            });
        }
    }

    pub fn store(&mut self, place: Place, from: RegisterGroup) {
        let code = match from.class {
            Class::Mask => Code::VEX_Kmovw_m16_kr,
            Class::Vector => self.pick(Code::VEX_Vmovups_ymmm256_ymm, Code::EVEX_Vmovups_zmmm512_k1z_zmm),
        };
        for part in 0..self.shape.parts {
            self.emit(Instruction::with2(code, self.address(place, part, 0), self.register(from, part)));
        }
    }

    pub fn compute(
        &mut self,
        opcode: Opcode,
        to: RegisterGroup,
        operands: &[Option<Operand>],
        predicate: Option<Operand>,
    ) {
        for operand in operands {
            if let Some(Operand::Memory(place)) = *operand {
                self.reach(place);
            }
        }
        let encodings = opcode.encodings();
        let reads_masks = to.class == Class::Mask && matches!(opcode, Opcode::MaskAnd | Opcode::MaskOr);
        let mut instruction = Instruction::new();
        instruction.set_code(self.pick(encodings.avx2, encodings.avx512));
        if let Some(immediate) = encodings.immediate {
            instruction.set_op_kind(1 + operands.iter().flatten().count() as u32, OpKind::Immediate8);
            instruction.set_immediate8(immediate);
        }
        // The first part goes last, since its destination may be a register that all parts read.
        for part in (0..self.shape.parts).rev() {
            instruction.set_op0_register(self.register(to, part));
            for (at, &operand) in (1..).zip(operands.iter().flatten()) {
                match operand {
                    Operand::Registers(group) => instruction.set_op_register(at, self.register(group, part)),
                    Operand::Memory(place) if reads_masks => {
                        self.emit(Instruction::with2(
                            Code::VEX_Kmovw_kr_km16,
                            SPARE_MASK,
                            self.address(place, part, 0),
                        ));
                        instruction.set_op_register(at, SPARE_MASK);
                    }
                    Operand::Memory(place) => {
                        let address = self.address(place, part, 0);
                        instruction.set_op_kind(at, OpKind::Memory);
                        instruction.set_memory_base(address.base);
                        instruction.set_memory_displacement64(address.displacement as u64);
                        instruction.set_memory_displ_size(address.displ_size);
                        instruction.set_is_broadcast(place.is_broadcast());
                    }
                }
            }
            if let Some(Operand::Registers(mask)) = predicate {
                instruction.set_op_mask(self.register(mask, part));
                instruction.set_zeroing_masking(opcode != Opcode::Blend);
            }
            self.emit(Ok(instruction));
        }
    }
}

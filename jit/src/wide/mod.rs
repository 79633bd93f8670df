//! The wide generator: AVX2 or AVX-512 code for each loop of a plan, written directly.
//!
//! Cranelift's vectors are 128 bits wide, and a general compiler spends its time on work that these loops
//! do not need. A loop is optimised already, and its only control flow is nested repeats and skips, so a
//! small back end is enough:
//!
//! 1. [`lower`] writes it as a [`routine`]: vector instructions on temporaries. [`alu`] chooses the
//!    instructions for arithmetic, [`reads`] those for tables and planes, and [`rounds`] those for program loops.
//! 2. [`schedule`] drops dead instructions, and reorders the rest to hide latency.
//! 3. [`allocate`] chooses registers in one walk, and has the [`assembler`] encode each instruction as
//!    it goes. [`frame`], [`jumps`] and [`addresses`] encode the scalar code around and between them.
//!
//! | term | meaning |
//! |---|---|
//! | lane | one texel's word in a vector |
//! | step | the texels that the code computes before it moves on across the tile |
//! | part | one of the vectors of a step. Each instruction is encoded once for each part, which gives the core independent work |
//! | register group | a register for each part, which together hold one temporary |
//! | round | one iteration of a program loop |
//! | constants | the loop's read-only words: literals, and copies of tables |
//!
//! The last step of a row may run past the image's edge. Its spare lanes compute on whatever the strips
//! hold there, their indices are limited like any others, and the driver ignores their results.
//!
//! `matbake explain --emit asm --backend avx2` prints the code.

mod addresses;
mod allocate;
mod alu;
mod assembler;
mod frame;
mod jumps;
mod lower;
mod opcode;
mod reads;
mod rounds;
mod routine;
mod schedule;
#[cfg(all(test, target_arch = "x86_64"))]
mod tests;

use matbake_ir::BackendError;
use matbake_ir::cpu::{Block, LANES};

use self::assembler::{Assembler, Shape};
use crate::code::{Convention, Function, Generator};
use crate::plan::{Loop, LoopPlan, Tuning};

/// An instruction has up to three operands, which may all need registers beside its result's.
const FEWEST_GROUPS: usize = 4;
/// The mask registers that can be predicates.
const MASK_REGISTERS: usize = 7;

/// An x86-64 vector instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Isa {
    /// Eight lanes.
    Avx2,
    /// Sixteen lanes, with the F and DQ extensions.
    Avx512,
}

impl Isa {
    /// The widest that this processor runs.
    pub fn widest() -> Option<Self> {
        [Self::Avx512, Self::Avx2].into_iter().find(|isa| isa.is_supported())
    }

    /// Whether this processor runs it.
    pub fn is_supported(self) -> bool {
        #[cfg(all(target_arch = "x86_64", target_pointer_width = "64"))]
        return match self {
            Self::Avx2 => is_x86_feature_detected!("avx2"),
            Self::Avx512 => is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512dq"),
        };
        #[cfg(not(all(target_arch = "x86_64", target_pointer_width = "64")))]
        false
    }

    const fn lanes(self) -> usize {
        match self {
            Self::Avx2 => 8,
            Self::Avx512 => 16,
        }
    }

    const fn registers(self) -> usize {
        2 * self.lanes()
    }
}

/// The backend that writes AVX2 or AVX-512 code itself.
#[derive(Clone, Copy, Debug)]
pub struct Wide {
    pub(crate) isa: Isa,
    convention: Convention,
    pub(crate) tuning: Tuning,
    most_groups: usize,
}

impl Wide {
    /// The backend for an instruction set. It compiles only where that [is supported](Isa::is_supported).
    pub fn new(isa: Isa) -> Self {
        let convention = if cfg!(windows) { Convention::Windows } else { Convention::SystemV };
        Self { isa, convention, tuning: Tuning::wide(), most_groups: usize::MAX }
    }

    /// With tiny tiles, loops and tables and few registers, so that small test programs meet every boundary.
    #[must_use]
    pub fn starved(self) -> Self {
        Self {
            tuning: Tuning { guard_pages: self.tuning.guard_pages, ..Tuning::STARVED_WIDE },
            most_groups: FEWEST_GROUPS,
            ..self
        }
    }

    /// With a guard page against each end of every buffer that its code touches, so that a stray access
    /// ends the process. It is for fuzzing: each band runs twice, on copies that no memory limit counts.
    #[must_use]
    pub fn with_guard_pages(self) -> Self {
        Self { tuning: Tuning { guard_pages: true, ..self.tuning }, ..self }
    }

    /// With code that is called as on Windows if this is another system, and the other way round.
    #[must_use]
    pub fn with_foreign_convention(self) -> Self {
        Self { convention: if cfg!(windows) { Convention::SystemV } else { Convention::Windows }, ..self }
    }

    /// The machine instructions for a loop.
    pub(crate) fn asm(&self, plan: &LoopPlan, body: &Loop) -> Result<String, BackendError> {
        let mut text = String::new();
        self.assemble(plan, body, Some(&mut text)).map(|_| text)
    }

    fn assemble(&self, plan: &LoopPlan, body: &Loop, listing: Option<&mut String>) -> Result<Function, BackendError> {
        let mut routine = lower::routine(self.isa, plan, body)?;
        let parts = plan.parts(body, self.isa.lanes());
        let shape = Shape { isa: self.isa, parts, stride: plan.stride(), size: plan.kernel().size };
        let groups = [self.isa.registers(), MASK_REGISTERS].map(|registers| self.most_groups.min(registers / parts));

        schedule::schedule(&mut routine, parts, groups);
        let mut assembler = Assembler::new(shape, &plan.records.layouts, listing);
        let spills = assembler.function(self.convention, |assembler| allocate::allocate(&routine, groups, assembler));
        let mut constants = vec![Block::splat(0); routine.constants.len().div_ceil(LANES)];
        Block::lanes_mut(&mut constants)[..routine.constants.len()].copy_from_slice(&routine.constants);
        Ok(Function { bytes: assembler.finish()?, constants, spill_words: spills as usize * shape.step() })
    }
}

impl Generator for Wide {
    fn convention(&self) -> Convention {
        self.convention
    }

    fn function(&self, plan: &LoopPlan, body: &Loop) -> Result<Function, BackendError> {
        self.assemble(plan, body, None)
    }
}

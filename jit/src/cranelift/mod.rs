//! The Cranelift generator: one function for each loop of a plan.

mod alu;
mod emit;
mod memory;
mod rounds;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::print_errors::pretty_error;
use cranelift_codegen::{CompiledCode, Context};
use matbake_ir::BackendError;

use crate::code::{Convention, Function, Generator};
use crate::host;
use crate::plan::{Loop, LoopPlan, Tuning};

/// The backend that compiles with Cranelift, for x86-64 and AArch64.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cranelift {
    pub(crate) tuning: Tuning,
}

impl Cranelift {
    /// With tiny tiles, loops and tables, so that small test programs meet every boundary.
    pub fn starved() -> Self {
        Self { tuning: Tuning::STARVED }
    }

    /// With a guard page against each end of every buffer that its code touches, so that a stray access
    /// ends the process. It is for fuzzing: each band runs twice, on copies that no memory limit counts.
    #[must_use]
    pub fn with_guard_pages(self) -> Self {
        Self { tuning: Tuning { guard_pages: true, ..self.tuning } }
    }
}

pub(crate) struct Compiler {
    isa: OwnedTargetIsa,
}

impl Generator for Compiler {
    fn convention(&self) -> Convention {
        Convention::Native
    }

    fn function(&self, plan: &LoopPlan, body: &Loop) -> Result<Function, BackendError> {
        self.compile(plan, body, false, |code| Function { bytes: code.code_buffer().to_vec(), ..Function::default() })
    }
}

impl Compiler {
    pub fn new() -> Result<Self, BackendError> {
        Ok(Self { isa: host::isa()? })
    }

    /// Cranelift's IR for a loop.
    pub fn clif(&self, plan: &LoopPlan, body: &Loop) -> String {
        emit::function(&*self.isa, plan, body).to_string()
    }

    /// The machine instructions for a loop.
    pub fn asm(&self, plan: &LoopPlan, body: &Loop) -> Result<String, BackendError> {
        self.compile(plan, body, true, |code| code.vcode.clone().unwrap_or_default())
    }

    fn compile<T>(
        &self,
        plan: &LoopPlan,
        body: &Loop,
        listing: bool,
        take: fn(&CompiledCode) -> T,
    ) -> Result<T, BackendError> {
        let mut context = Context::for_function(emit::function(&*self.isa, plan, body));
        context.set_disasm(listing);
        match context.compile(&*self.isa, &mut ControlPlane::default()) {
            Ok(code) if code.buffer.relocs().is_empty() => Ok(take(code)),
            Ok(_) => Err(BackendError::Failed("Cranelift made code that calls a library".into())),
            Err(error) => Err(BackendError::Failed(pretty_error(error.func, error.inner))),
        }
    }
}

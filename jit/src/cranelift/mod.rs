//! The Cranelift generator: one function for each loop of a plan.

mod alu;
mod emit;
mod memory;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{AbiParam, Signature};
use cranelift_codegen::isa::{OwnedTargetIsa, TargetIsa};
use cranelift_codegen::print_errors::pretty_error;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{CompiledCode, Context};
use matbake_ir::BackendError;

use crate::plan::{Loop, Plan};

const SETTINGS: [(&str, &str); 6] = [
    // The IR is optimised already, and its order keeps few values alive.
    ("opt_level", "none"),
    ("regalloc_algorithm", "backtracking"),
    ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
    ("unwind_info", "false"),
    // A long loop body can spill more than a page, and must not step over the stack's guard.
    ("enable_probestack", "true"),
    ("probestack_strategy", "inline"),
];

pub(crate) struct Generator {
    isa: OwnedTargetIsa,
}

/// The signature of [`LoopFn`](crate::code::LoopFn).
pub(crate) fn signature(isa: &dyn TargetIsa) -> Signature {
    let mut signature = Signature::new(isa.default_call_conv());
    signature.params = vec![AbiParam::new(isa.pointer_type()); 7];
    signature
}

impl Generator {
    pub fn for_this_machine() -> Result<Self, BackendError> {
        let unavailable =
            |cause: &dyn std::fmt::Display| BackendError::Unavailable(format!("Cranelift cannot run here: {cause}"));
        if !cfg!(all(
            any(target_arch = "x86_64", target_arch = "aarch64"),
            target_endian = "little",
            target_pointer_width = "64"
        )) {
            return Err(unavailable(&"it needs x86-64 or AArch64"));
        }
        let mut flags = settings::builder();
        for (name, value) in SETTINGS {
            flags.set(name, value).map_err(|error| unavailable(&error))?;
        }
        let isa = cranelift_native::builder().map_err(|error| unavailable(&error))?;
        let isa = isa.finish(settings::Flags::new(flags)).map_err(|error| unavailable(&error))?;
        if !isa.has_round() {
            return Err(unavailable(&"it needs SSE4.1"));
        }
        Ok(Self { isa })
    }

    pub fn isa(&self) -> OwnedTargetIsa {
        self.isa.clone()
    }

    pub fn clif(&self, plan: &Plan, body: &Loop) -> String {
        emit::function(&*self.isa, plan, body).to_string()
    }

    pub fn asm(&self, plan: &Plan, body: &Loop) -> Result<String, BackendError> {
        self.compile(plan, body, true, |code| code.vcode.clone().unwrap_or_default())
    }

    pub fn machine_code(&self, plan: &Plan, body: &Loop) -> Result<Vec<u8>, BackendError> {
        self.compile(plan, body, false, |code| code.code_buffer().to_vec())
    }

    fn compile<T>(
        &self,
        plan: &Plan,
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

//! Executable memory.
#![allow(unsafe_code)]

use std::sync::{Mutex, PoisonError};

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, ModuleError, default_libcall_names};
use matbake_ir::BackendError;

/// Runs one of a plan's loops over columns `left..right` of row `y`.
///
/// `sources` has the address of each table, and then of each plane.
pub(crate) type LoopFn = unsafe extern "C" fn(
    strips: *mut u32,
    columns: *const u32,
    row: *const u32,
    sources: *const *const u32,
    left: usize,
    right: usize,
    y: usize,
);

/// Loaded loops. Their pages are never writable and executable at once, and are freed on drop.
pub(crate) struct Code {
    entries: Vec<LoopFn>,
    /// The lock only makes the module `Sync`: nothing touches it until the drop.
    module: Mutex<Option<JITModule>>,
}

impl Code {
    /// Loads position-independent functions that have the signature of [`LoopFn`].
    pub fn load(isa: OwnedTargetIsa, functions: &[Vec<u8>]) -> Result<Self, BackendError> {
        let signature = crate::cranelift::signature(&*isa);
        // Owning the module first means that an error below frees what was allocated.
        let mut code = Self { entries: Vec::new(), module: Mutex::new(None) };
        let slot = code.module.get_mut().unwrap_or_else(PoisonError::into_inner);
        let module = slot.insert(JITModule::new(JITBuilder::with_isa(isa, default_libcall_names())));

        let mut ids = Vec::with_capacity(functions.len());
        for bytes in functions {
            let id = module.declare_anonymous_function(&signature).map_err(refused)?;
            module.define_function_bytes(id, 64, bytes, &[]).map_err(refused)?;
            ids.push(id);
        }
        module.finalize_definitions().map_err(refused)?;
        for id in ids {
            // SAFETY: this is the address of a finalised function that was compiled with `signature`,
            // which is `LoopFn`'s in the platform's C convention.
            code.entries.push(unsafe { std::mem::transmute::<*const u8, LoopFn>(module.get_finalized_function(id)) });
        }
        Ok(code)
    }

    /// The entry points, which may be called only while `self` lives.
    pub fn entries(&self) -> &[LoopFn] {
        &self.entries
    }
}

fn refused(error: ModuleError) -> BackendError {
    let cause = match &error {
        ModuleError::Backend(inner) => inner.root_cause().to_string(),
        other => other.to_string(),
    };
    BackendError::Unavailable(format!("the system refused executable memory: {cause}"))
}

impl Drop for Code {
    fn drop(&mut self) {
        if let Some(module) = self.module.get_mut().unwrap_or_else(PoisonError::into_inner).take() {
            // SAFETY: the only pointers into the module are `entries`, whose callers borrow `self`,
            // so none is running and none can be called again.
            unsafe { module.free_memory() };
        }
    }
}

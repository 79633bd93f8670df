//! Executable memory.
#![allow(unsafe_code)]

use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, ModuleError, default_libcall_names};
use matbake_ir::cpu::Block;
use matbake_ir::{BackendError, Op};
use parking_lot::Mutex;

use crate::host;
use crate::plan::{Loop, LoopPlan};

/// The one argument of a loop, which runs over columns `left..right` of row `y`.
#[repr(C)]
pub(crate) struct Call {
    pub strips: *mut u32,
    pub spills: *mut u32,
    pub columns: *const u32,
    pub row: *const u32,
    /// The loop's own [`Function::constants`].
    pub constants: *const u32,
    /// The address of each table that the pass reads, and then of each plane.
    pub sources: *const *const u32,
    /// The words of the plan's records.
    pub records: *const u32,
    pub left: usize,
    pub right: usize,
    pub y: usize,
    /// The round of each open program loop, by depth. The driver counts those of driven loops, and code may count its own.
    pub rounds: [u32; Op::MAX_NESTING],
    /// A loop that has [masks](Loop::masks) sets this unless it skips every texel.
    pub has_run: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Convention {
    /// The platform's own for C.
    Native,
    SystemV,
    Windows,
}

/// What a generator makes of one loop.
#[derive(Default)]
pub(crate) struct Function {
    /// Position-independent code that takes the address of a [`Call`].
    pub bytes: Vec<u8>,
    pub constants: Vec<Block>,
    /// How many words it needs at [`Call::spills`].
    pub spill_words: usize,
}

/// Turns the loops of a plan into machine code.
pub(crate) trait Generator: Sync {
    fn convention(&self) -> Convention;

    fn function(&self, plan: &LoopPlan, body: &Loop) -> Result<Function, BackendError>;
}

/// Loaded loops. Their pages are never writable and executable at once, and are freed on drop.
pub(crate) struct Code {
    addresses: Vec<usize>,
    convention: Convention,
    /// The lock only makes the module `Sync`: nothing touches it until the drop.
    module: Mutex<Option<JITModule>>,
}

impl Code {
    pub fn load(functions: &[Function], convention: Convention) -> Result<Self, BackendError> {
        let isa = host::isa()?;
        let signature = host::signature(&*isa);
        // Owning the module first means that an error below frees what was allocated.
        let mut code = Self { addresses: Vec::new(), convention, module: Mutex::new(None) };
        let slot = code.module.get_mut();
        let module = slot.insert(JITModule::new(JITBuilder::with_isa(isa, default_libcall_names())));

        let mut ids = Vec::with_capacity(functions.len());
        for function in functions {
            let id = module.declare_anonymous_function(&signature).map_err(refused)?;
            module.define_function_bytes(id, 64, &function.bytes, &[]).map_err(refused)?;
            ids.push(id);
        }
        module.finalize_definitions().map_err(refused)?;
        code.addresses = ids.into_iter().map(|id| module.get_finalized_function(id).expose_provenance()).collect();
        Ok(code)
    }

    pub fn address(&self, function: usize) -> *const u8 {
        std::ptr::with_exposed_provenance(self.addresses[function])
    }

    /// # Safety
    /// The processor must have the function's instructions, and `call` must point to all the memory
    /// that it reads and writes.
    #[inline]
    pub unsafe fn call(&self, function: usize, call: &mut Call) {
        use std::mem::transmute;
        let address = self.address(function);
        // SAFETY: this is the address of a finalised function that takes a `&mut Call` in this
        // convention, and `self` keeps it loaded. The caller answers for the rest.
        unsafe {
            match self.convention {
                #[cfg(target_arch = "x86_64")]
                Convention::SystemV => transmute::<*const u8, unsafe extern "sysv64" fn(&mut Call)>(address)(call),
                #[cfg(target_arch = "x86_64")]
                Convention::Windows => transmute::<*const u8, unsafe extern "win64" fn(&mut Call)>(address)(call),
                _ => transmute::<*const u8, unsafe extern "C" fn(&mut Call)>(address)(call),
            }
        }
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
        if let Some(module) = self.module.get_mut().take() {
            // SAFETY: the only pointers into the module are `addresses`, whose callers borrow `self`,
            // so none is running and none can be called again.
            unsafe { module.free_memory() };
        }
    }
}

//! The backends themselves, for the commands that test them.

use matbake_gpu::{Gpu, GpuOptions};
use matbake_interp::PerTexel;
use matbake_ir::build::PassBuilder;
use matbake_ir::{Backend, BackendError, Parallelism, Program, Size, Target};
use matbake_jit::Cranelift;

use crate::args::{BackendName, MachineArgs};
use crate::failure::Failure;

/// Opens a backend to be compared with the interpreter, or says why it cannot run here.
pub fn open(name: BackendName, adapter: Option<String>) -> Result<Box<dyn Backend>, BackendError> {
    match name {
        // The interpreter's strips are checked against its own walk of each texel.
        BackendName::Interp => Ok(Box::new(PerTexel)),
        BackendName::Auto | BackendName::Cranelift => {
            try_out(&Cranelift::default())?;
            Ok(Box::new(Cranelift::default()))
        }
        BackendName::Gpu => {
            let mut options = GpuOptions::default();
            options.adapter = adapter;
            Ok(Box::new(Gpu::open(&options)?))
        }
    }
}

pub fn cannot_run(name: BackendName, cause: &BackendError) -> Failure {
    Failure::failed(format!("the {} backend cannot run: {cause}", matbake::Backend::from(name).name()))
}

/// Only compiling something shows whether the system allows executable memory.
fn try_out(backend: &dyn Backend) -> Result<(), BackendError> {
    let pass = PassBuilder::new(Size::new(2, 2));
    pass.store(Target::Output("sum".into()), (pass.x() + pass.y()).value());
    let mut program = Program::default();
    pass.finish(&mut program);
    let program = program.verify().map_err(|error| BackendError::Failed(error.to_string()))?;
    backend.compile(&program, Parallelism::Inline).map(drop)
}

/// Sizes the global pool, which the comparisons run on.
pub fn start_threads(machine: &MachineArgs) -> Result<(), Failure> {
    // No image has more bands than this, so more threads would have nothing to do.
    let threads = machine.threads().get().min(Size::new(1, Size::MAX_SIDE).bands() as usize);
    let started = rayon::ThreadPoolBuilder::new().num_threads(threads).build_global();
    started.map_err(|error| Failure::failed(format!("cannot start threads: {error}")))
}

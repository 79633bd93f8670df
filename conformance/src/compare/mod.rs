//! Compares a backend with the interpreter, and says where they part.

mod locate;
mod probe;
mod reference;
mod sinks;

use matbake_ir::{Backend, BackendError, Executable, Parallelism, Verified};

pub(crate) use self::locate::locate;
pub(crate) use self::probe::{is_visible, probe};
pub(crate) use self::reference::{Difference, Reference};
use crate::fault::{Fault, Mismatch, catching};

/// Runs a program on `backend`, and with every guard on the interpreter. `None` means equal bits.
///
/// No output is held whole. After a difference, parts of the program run again to find its op.
///
/// # Errors
/// If the backend fails, panics or breaks the contract of the [`Sink`](matbake_ir::Sink).
pub fn compare(
    program: &Verified,
    backend: &dyn Backend,
    parallelism: Parallelism,
) -> Result<Option<Mismatch>, BackendError> {
    match check(program, backend, parallelism) {
        Ok(()) => Ok(None),
        Err(Fault::Mismatch(mismatch)) => Ok(Some(mismatch)),
        Err(Fault::Backend(error)) => Err(error),
        Err(fault) => Err(BackendError::Failed(fault.to_string())),
    }
}

/// [`compare`], with each kind of failure kept apart.
pub(crate) fn check(program: &Verified, backend: &dyn Backend, parallelism: Parallelism) -> Result<(), Fault> {
    match first_difference(program, backend, parallelism)? {
        Some(difference) => Err(Fault::Mismatch(locate(program, difference, backend, parallelism))),
        None => Ok(()),
    }
}

/// The first texel of the first output that differs.
pub(crate) fn first_difference(
    program: &Verified,
    backend: &dyn Backend,
    parallelism: Parallelism,
) -> Result<Option<Difference>, Fault> {
    catching(|| {
        Reference::new(program, parallelism)?.difference(&*compile(program, backend, parallelism)?, parallelism)
    })
}

/// Compiles as a bake does: with inner loops unrolled for a backend that does not run them.
pub(crate) fn compile(
    program: &Verified,
    backend: &dyn Backend,
    parallelism: Parallelism,
) -> Result<Box<dyn Executable>, BackendError> {
    backend.compile(&program.for_backend(backend)?, parallelism)
}

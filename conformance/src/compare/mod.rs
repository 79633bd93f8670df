//! Compares a backend with the interpreter, and says where they part.

mod locate;
mod reference;
mod sinks;

use std::fmt;

use matbake_ir::{Backend, BackendError, Inst, Parallelism, Type, Value, Verified};

pub(crate) use self::locate::{is_visible, locate, probe};
pub(crate) use self::reference::{Difference, Reference};
use crate::Fault;
use crate::fault::catching;

/// Where a backend's bits part from the interpreter's.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// The name of the first output that differs.
    pub output: String,
    /// The number of the first pass that goes wrong.
    pub pass: usize,
    /// The value in that pass at which the difference begins. For a fault inside a loop, it is
    /// one of the loop's results.
    pub value: Value,
    /// The instruction that gives the value.
    pub inst: Inst,
    /// The type of the value.
    pub ty: Type,
    /// The column and row of the first texel at which the value differs.
    pub texel: [u32; 2],
    /// The interpreter's bits there.
    pub expected: u32,
    /// The backend's bits there.
    pub found: u32,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { output, pass, value, inst, ty, texel: [x, y], .. } = self;
        let [expected, found] = [self.expected, self.found].map(|bits| match ty {
            Type::F32 => format!("{:?} ({bits:#010x})", f32::from_bits(bits)),
            Type::U32 => format!("{bits:#010x}"),
            Type::Mask => (bits != 0).to_string(),
        });
        write!(f, "output `{output}` differs from pass {pass}, `{value} = {inst}`, texel ({x}, {y}): ")?;
        write!(f, "expected {expected}, found {found}")
    }
}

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
    catching(|| Reference::new(program, parallelism)?.difference(&*backend.compile(program, parallelism)?, parallelism))
}

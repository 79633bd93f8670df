//! The ways in which a case can fail.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use matbake_ir::{BackendError, Inst, Type, Value};

/// Why a case failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The backend's bits are not the interpreter's.
    #[error("{0}")]
    Mismatch(Mismatch),
    /// The backend gave an error for a valid program.
    #[error("the backend failed: {0}")]
    Backend(#[from] BackendError),
    /// The backend did not treat the [`Sink`](matbake_ir::Sink) as its contract says.
    #[error("the backend broke the sink's contract: {0}")]
    Contract(String),
    /// Something panicked, with this message.
    #[error("panic: {0}")]
    Panic(String),
    /// The fault is in matbake's front end, optimiser, interpreters or encoders, whatever the backend.
    #[error("matbake itself is at fault: {0}")]
    Compiler(String),
}

/// Where a backend's bits part from the interpreter's.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// The name of the first output that differs.
    pub output: String,
    /// The number of the first pass that goes wrong.
    pub pass: usize,
    /// The value in that pass at which the difference begins. If the backend takes the wrong rounds
    /// of a loop, it is one of the loop's results.
    pub value: Value,
    /// The instruction that gives the value.
    pub inst: Inst,
    /// The type of the value.
    pub ty: Type,
    /// The column and row of the first texel at which the value differs.
    pub texel: [u32; 2],
    /// The interpreter's bits there. In a loop, those of the first round that goes wrong.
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

/// Runs `work`, and turns a panic into a fault.
pub(crate) fn catching<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    // A backend that a panic has left broken can only cause more findings.
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Err(Fault::Panic(message.unwrap_or("no message").to_owned()))
    })
}

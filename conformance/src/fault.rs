//! The ways in which a case can fail.

use std::panic::{AssertUnwindSafe, catch_unwind};

use matbake_ir::BackendError;

use crate::Mismatch;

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
    /// The fault is in matbake's front end, optimiser or interpreters, whatever the backend.
    #[error("matbake itself is at fault: {0}")]
    Compiler(String),
}

/// Runs `work`, and turns a panic into a fault.
pub(crate) fn catching<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    // A backend that a panic has left broken can only cause more findings.
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Err(Fault::Panic(message.unwrap_or("no message").to_owned()))
    })
}

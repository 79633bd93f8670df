//! Checks that a matbake [`Backend`](matbake_ir::Backend) gives the interpreter's bits, with no tolerance.
//!
//! - [`run_suite`] runs the fixed cases that every backend must pass.
//! - [`run_encoder_suite`] checks that the block encoders give the same bytes in every instruction set.
//! - [`Fuzzer`] runs random programs and graphs, and shrinks those that fail.
//! - [`compare()`] and [`shrink()`] work on a program of your own.
//! - [`check_optimiser`] checks the compiler in front of the backends.
//!
//! Nothing here prints or touches the disk.
//!
//! ```
//! use matbake_conformance::Fuzzer;
//!
//! let report = Fuzzer::new(7).cases(0..20).run(&matbake_interp::PerTexel);
//! assert_eq!(report.cases, 20);
//! assert!(report.findings.is_empty(), "{}", report.findings[0]);
//! ```

mod compare;
mod fault;
mod fuzz;
mod generate;
mod optimiser;
mod raw_builder;
mod shrink;
mod suite;
mod variants;

pub use compare::compare;
pub use fault::{Fault, Mismatch};
pub use fuzz::{Event, Finding, FuzzReport, Fuzzer};
pub use generate::{
    MaterialCase, random_graph, random_material, random_open_program, random_program, random_values, with_inputs,
};
pub use optimiser::check_optimiser;
pub use shrink::shrink;
pub use suite::{CaseReport, SuiteReport, run_encoder_suite, run_suite};

//! Runs the suite on a GPU, and prints each case's hash. `MATBAKE_ADAPTER` picks the adapter.
#![allow(clippy::print_stdout, reason = "the report is its result")]

use std::process::ExitCode;

use matbake_gpu::{Gpu, GpuOptions};
use matbake_ir::BackendError;

fn main() -> Result<ExitCode, BackendError> {
    let mut options = GpuOptions::default();
    options.adapter = std::env::var("MATBAKE_ADAPTER").ok();
    let gpu = Gpu::open(&options)?;
    let report = matbake_conformance::run_suite(&gpu);
    println!("{report}{}: {}", gpu.adapter(), if report.passed() { "passed" } else { "FAILED" });
    Ok(if report.passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

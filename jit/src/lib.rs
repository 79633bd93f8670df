//! The machine-code backend of matbake.
//!
//! A planner decides what is computed how often, without knowing the target. The Cranelift
//! generator then turns each of the plan's loops into 128-bit vector code. All of matbake's
//! `unsafe` is in `code.rs` and `driver.rs`.

mod code;
mod cranelift;
mod driver;
mod plan;

use std::fmt::Write;

use matbake_ir::cpu::Runner;
use matbake_ir::{Backend, BackendError, Executable, Parallelism, Verified};

use self::cranelift::Generator;
use self::driver::CompiledPass;
pub use self::plan::Rate;
use self::plan::{Plan, Tuning};

/// The backend that compiles with Cranelift, for x86-64 and AArch64.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cranelift {
    tuning: Tuning,
}

/// What [`Cranelift::explain`] prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Listing {
    /// The rates, stages and loops.
    Plan,
    /// Cranelift's IR for each loop.
    Clif,
    /// The machine instructions for each loop.
    Asm,
}

impl Cranelift {
    /// With tiny tiles, loops and tables, so that small test programs meet every boundary.
    pub fn starved() -> Self {
        Self { tuning: Tuning::STARVED }
    }

    /// How often each value is computed, pass by pass.
    pub fn rates(&self, program: &Verified) -> Vec<Vec<Rate>> {
        self.plans(program).map(|plan| plan.rates()).collect()
    }

    /// Prints what the compiler makes of a program.
    pub fn explain(&self, program: &Verified, listing: Listing) -> Result<String, BackendError> {
        let mut text = String::new();
        for (pass, plan) in self.plans(program).enumerate() {
            if listing == Listing::Plan {
                let _ = write!(text, "pass {pass}: {plan}");
                continue;
            }
            let generator = Generator::for_this_machine()?;
            for (number, body) in plan.loops.iter().enumerate() {
                let code =
                    if listing == Listing::Clif { generator.clif(&plan, body) } else { generator.asm(&plan, body)? };
                let _ = writeln!(text, "; pass {pass}, loop {number}\n{code}");
            }
        }
        Ok(text)
    }

    fn plans(&self, program: &Verified) -> impl Iterator<Item = Plan> {
        (0..program.kernels().len()).map(|pass| Plan::new(program, pass, self.tuning))
    }
}

impl Backend for Cranelift {
    fn name(&self) -> &str {
        "cranelift"
    }

    fn compile(&self, program: &Verified, parallelism: Parallelism) -> Result<Box<dyn Executable>, BackendError> {
        let generator = Generator::for_this_machine()?;
        let compile = |pass: usize| CompiledPass::new(Plan::new(program, pass, self.tuning), &generator, parallelism);
        Ok(Box::new(Runner::new(program, compile)?))
    }
}

//! The fixed cases that every backend runs.

mod blocks;
mod control_flow;
mod graphs;
mod loops;
mod materials;
mod memory;
mod ops;
mod parameters;
mod shapes;
mod stopping;

use std::fmt;

use matbake_ir::{Backend, BackendError, Parallelism, Verified};

pub use self::blocks::run_encoder_suite;
use crate::compare::{Reference, compile, locate};
use crate::fault::catching;
use crate::{Fault, random_program};

/// Several whatever the processor, and no divisor of the usual numbers of bands.
const THREADS: usize = 3;

/// How many random programs are part of the suite.
const RANDOM_PROGRAMS: u64 = 20;

/// How one case went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CaseReport {
    /// Its name, such as `ops/edges`.
    pub name: String,
    /// A hash of its outputs, which is the same on every backend and platform, or why it failed.
    pub outcome: Result<u64, Fault>,
}

/// How the suite went. It displays as one line for each case.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[must_use]
pub struct SuiteReport {
    /// Every case, in a fixed order.
    pub cases: Vec<CaseReport>,
}

impl SuiteReport {
    /// Whether every case passed.
    pub fn passed(&self) -> bool {
        self.cases.iter().all(|case| case.outcome.is_ok())
    }
}

impl fmt::Display for SuiteReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cases.iter().try_for_each(|CaseReport { name, outcome }| match outcome {
            Ok(hash) => writeln!(f, "{hash:016x} {name}"),
            Err(fault) => writeln!(f, "FAILED {name}: {fault}"),
        })
    }
}

/// Runs every op, every node of both formats and every example graph on `backend`, against the interpreter.
///
/// Each case is compiled once and run twice: on one thread, and on a pool that the suite starts.
pub fn run_suite(backend: &dyn Backend) -> SuiteReport {
    let run = || {
        let report = |name: String, outcome| CaseReport { name, outcome };
        let programs = programs().into_iter().map(|(name, program)| report(name, run_case(&program, backend)));
        let graphs = graphs::cases()
            .into_iter()
            .chain(materials::cases())
            .map(|(name, program)| report(name, program.and_then(|program| run_case(&program, backend))));
        let stopping = report("sink/stop".into(), catching(|| stopping::run(backend)));
        let bounds = report("parameters/bounds".into(), catching(|| parameters::refuses_stray_values(backend)));
        SuiteReport { cases: programs.chain(graphs).chain([bounds, stopping]).collect() }
    };
    match rayon::ThreadPoolBuilder::new().num_threads(THREADS).build() {
        Ok(pool) => pool.install(run),
        Err(error) => {
            let outcome = Err(BackendError::Unavailable(error.to_string()).into());
            SuiteReport { cases: vec![CaseReport { name: "threads".into(), outcome }] }
        }
    }
}

/// A program and its name.
type Case = (String, Verified);

fn programs() -> Vec<Case> {
    let random = (0..RANDOM_PROGRAMS).map(|case| (format!("random/{case}"), random_program(0, case))).collect();
    [ops::cases(), memory::cases(), loops::cases(), control_flow::cases(), shapes::cases(), parameters::cases(), random]
        .concat()
}

fn run_case(program: &Verified, backend: &dyn Backend) -> Result<u64, Fault> {
    catching(|| {
        let reference = Reference::new(program, Parallelism::Pool)?;
        let executable = compile(program, backend, Parallelism::Pool)?;
        for parallelism in [Parallelism::Inline, Parallelism::Pool] {
            if let Some(difference) = reference.difference(&*executable, parallelism)? {
                return Err(Fault::Mismatch(locate(program, difference, backend, parallelism)));
            }
        }
        Ok(reference.hash())
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_optimiser_keeps_the_bits_of_every_program_in_the_suite() {
        for (name, program) in super::programs() {
            assert_eq!(crate::check_optimiser(&program), Ok(()), "{name}");
        }
    }
}

//! Backends that compute the right bits, and go wrong in other ways.

use std::panic::resume_unwind;

use matbake_conformance::{Fault, Fuzzer, compare, run_suite, shrink};
use matbake_interp::Interpreter;
use matbake_ir::{Alu, Backend, BackendError, Band, Executable, Op, Parallelism, Sink, Verified};

use crate::parse;

/// The interpreter, after a look at the program that may fail or panic.
struct Picky(fn(&Verified) -> Result<(), BackendError>);

impl Backend for Picky {
    fn name(&self) -> &str {
        "picky"
    }

    fn compile(&self, program: &Verified, parallelism: Parallelism) -> Result<Box<dyn Executable>, BackendError> {
        self.0(program)?;
        Interpreter.compile(program, parallelism)
    }
}

fn has_root(program: &Verified) -> bool {
    program.kernels().iter().flat_map(|kernel| &kernel.steps).any(|step| step.op() == Op::Alu(Alu::Sqrt))
}

#[test]
fn errors_and_panics_are_findings_and_the_run_goes_on() {
    let refuses = Picky(|program| if has_root(program) { Err(BackendError::Failed("a root".into())) } else { Ok(()) });
    // Unlike `panic!`, this prints nothing for each of the shrinker's attempts.
    let panics = Picky(|program| if has_root(program) { resume_unwind(Box::new("a root")) } else { Ok(()) });
    let faults = [Fault::Backend(BackendError::Failed("a root".into())), Fault::Panic("a root".into())];
    for (backend, fault) in [refuses, panics].iter().zip(faults) {
        let report = Fuzzer::new(1).cases(0..20).max_findings(20).run(backend);
        assert_eq!(report.cases, 20);
        assert!(report.findings.len() > 1);
        for finding in report.findings {
            assert_eq!(finding.fault, fault);
            assert_eq!(finding.program.ops(), 2, "{finding}");
        }
    }
}

#[test]
fn a_fault_in_dead_code_is_shrunk() {
    let refuses_dead_code = Picky(|program| {
        let mut pruned = program.program().clone();
        pruned.prune();
        if has_root(program) && pruned != *program.program() { Err(BackendError::Stopped) } else { Ok(()) }
    });
    let text = "matbake-ir 1\npass 9x9\na = const f32 2.0\nb = sqrt a\nc = add a b\nd = mul c c\noutput out = a";
    assert_eq!(shrink(&parse(text), &refuses_dead_code, Parallelism::Inline).unwrap().program().ops(), 2);
}

/// The interpreter, with a sink that is deaf to `should_stop` and passes bands on through a function.
#[derive(Clone, Copy)]
struct Careless(fn(Band<'_>, &dyn Sink));

struct CarelessRun(Careless, Box<dyn Executable>);

struct Relay<'a>(Careless, &'a dyn Sink);

impl Backend for Careless {
    fn name(&self) -> &str {
        "careless"
    }

    fn compile(&self, program: &Verified, parallelism: Parallelism) -> Result<Box<dyn Executable>, BackendError> {
        Ok(Box::new(CarelessRun(*self, Interpreter.compile(program, parallelism)?)))
    }
}

impl Executable for CarelessRun {
    fn run(&self, inputs: &[&[u32]], sink: &dyn Sink, parallelism: Parallelism) -> Result<(), BackendError> {
        self.1.run(inputs, &Relay(self.0, sink), parallelism)
    }

    fn peak_memory(&self, threads: usize) -> u64 {
        self.1.peak_memory(threads)
    }
}

impl Sink for Relay<'_> {
    fn accept(&self, band: Band<'_>) {
        self.0.0(band, self.1);
    }
}

#[test]
fn each_breach_of_the_sinks_contract_is_named() {
    let breaches = [
        (Careless(|_, _| {}), "band 0 of `out` never came"),
        (Careless(|band, sink| [band; 2].into_iter().for_each(|band| sink.accept(band))), "band 0 of `out` came twice"),
        (Careless(|band, sink| sink.accept(Band { texels: &band.texels[1..], ..band })), "has 95 texels, not 96"),
        (Careless(|band, sink| sink.accept(Band { index: 2, ..band })), "`out` has no band 2"),
        (Careless(|band, sink| sink.accept(Band { output: 1, ..band })), "there is no output 1"),
    ];
    let program = parse("matbake-ir 1\npass 3x40\ny = y\noutput out = y");
    for (backend, breach) in breaches {
        let error = compare(&program, &backend, Parallelism::Inline).unwrap_err();
        assert!(error.to_string().ends_with(breach), "{error}");
    }
}

#[test]
fn a_backend_that_does_not_stop_fails_the_suite() {
    let report = run_suite(&Careless(|band, sink| sink.accept(band)));
    let failed: Vec<&str> = report.cases.iter().filter(|case| case.outcome.is_err()).map(|case| &*case.name).collect();
    assert_eq!(failed, ["sink/stop"]);
}

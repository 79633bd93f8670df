//! The suite, the regressions and a short fuzz, on each backend.

use std::io::Write;
use std::sync::LazyLock;

use matbake_conformance::{Fuzzer, check_optimiser, compare, random_program, run_suite};
use matbake_gpu::{Gpu, GpuOptions, Limits};
use matbake_interp::{Interpreter, PerTexel};
use matbake_ir::{Backend, Kernel, Parallelism};
use matbake_jit::{Cranelift, Isa, Wide};

use crate::{files, parse, path};

const PINS: &str = "tests/suite-hashes.txt";

/// The hashes are pinned, so that passing on two processors proves that they agree.
fn passes_the_suite(backend: &dyn Backend) {
    let report = run_suite(backend);
    let failures: Vec<_> =
        report.to_string().lines().filter(|line| line.starts_with("FAILED")).map(String::from).collect();
    assert!(report.passed(), "{}", failures.join("\n"));

    let (found, pinned) = (report.to_string(), std::fs::read_to_string(path(PINS)).unwrap());
    let changed: Vec<&str> = found.lines().filter(|line| !pinned.lines().any(|pin| pin == *line)).collect();
    assert!(found.lines().eq(pinned.lines()), "not as in {PINS}; see `pin_the_hashes`:\n{}", changed.join("\n"));
}

#[test]
#[ignore = "rewrites the pinned hashes; run it when the suite or a node's meaning changes on purpose"]
fn pin_the_hashes() {
    let report = run_suite(&Interpreter);
    assert!(report.passed(), "{report}");
    std::fs::write(path(PINS), report.to_string()).unwrap();
}

fn replays_the_regressions(backend: &dyn Backend) {
    let regressions = files(&path("regressions"), ".ir");
    assert!(!regressions.is_empty());
    for (name, text) in regressions {
        let program = parse(&text);
        assert_eq!(check_optimiser(&program), Ok(()), "{name}");
        for parallelism in [Parallelism::Inline, Parallelism::Pool] {
            assert_eq!(compare(&program, backend, parallelism), Ok(None), "{name}");
        }
    }
}

fn survives_fuzzing(backend: &dyn Backend, seed: u64, cases: u64) {
    let report = Fuzzer::new(seed).cases(0..cases).max_findings(3).run(backend);
    let findings: String = report.findings.iter().map(ToString::to_string).collect();
    assert!(report.findings.is_empty(), "{findings}");
    assert_eq!(report.cases, cases);
}

static GPU: LazyLock<Option<Gpu>> = LazyLock::new(|| open_gpu(None));

/// `None` only if there is no adapter at all: one that fails its self-test fails these tests too.
fn open_gpu(limits: Option<Limits>) -> Option<Gpu> {
    let mut options = GpuOptions::default();
    options.limits = limits;
    let opened = Gpu::open(&options).inspect_err(|error| {
        assert!(std::env::var_os("CI").is_none() && matbake_gpu::devices().is_empty(), "{error}");
        // The test runner would hide `eprintln!` in a test that passes.
        writeln!(std::io::stderr(), "skipping GPU tests: {error}").unwrap();
    });
    opened.ok()
}

/// `None` on a processor that lacks the instructions.
fn wide(isa: Isa) -> Option<Wide> {
    if !isa.is_supported() {
        writeln!(std::io::stderr(), "skipping {isa:?} tests: this processor cannot run them").unwrap();
    }
    isa.is_supported().then(|| Wide::new(isa))
}

#[test]
fn bad_inputs_are_refused() {
    let program = parse("matbake-ir 1\ninput p0 f32 2x1\npass 2x1\nx = x\nread = load p0 x x\noutput copy = read");
    let cranelift = Cranelift::default();
    for backend in [&Interpreter as &dyn Backend, &cranelift].into_iter().chain(GPU.as_ref().map(|gpu| gpu as _)) {
        let run = |inputs: &[&[u32]]| backend.evaluate_on(&program, inputs, Parallelism::Inline);
        // The least member, which only cancellation leaves.
        assert_eq!(run(&[&[4 << 23, 0]]), Ok(vec![vec![4 << 23, 0]]));
        for (inputs, reason) in [
            (&[][..], "was given 0"),
            (&[&[0][..]], "was given 1 texels"),
            (&[&[0, f32::NAN.to_bits()]], "outside the number domain"),
            (&[&[3 << 23, 0]], "outside the number domain"),
        ] {
            assert!(run(inputs).unwrap_err().to_string().contains(reason), "{reason}");
        }
    }
}

#[test]
fn a_gpu_with_low_limits_survives_fuzzing() {
    open_gpu(Some(Limits::LOW)).iter().for_each(|gpu| survives_fuzzing(gpu, 6, 30));
}

/// Low limits make the host count and poll most loops, at every depth.
#[test]
fn a_gpu_with_low_limits_runs_generated_nests() {
    let Some(gpu) = open_gpu(Some(Limits::LOW)) else { return };
    let is_nested = |kernel: &Kernel| kernel.loops.iter().any(|span| !span.inner.is_empty());
    let programs = (0..).map(|case| random_program(13, case));
    for program in programs.filter(|program| program.kernels().iter().any(is_nested)).take(12) {
        assert_eq!(compare(&program, &gpu, Parallelism::Inline), Ok(None), "{program}");
    }
}

/// Each row: a module's name, the backend if it is at hand, a seed, a number of cases, and for machine
/// code the method that adds guard pages while it is fuzzed.
macro_rules! conform {
    ($($name:ident: $backend:expr, $seed:literal, $cases:literal $(, $guard:ident)?;)+) => {$(
        mod $name {
            use super::*;

            #[test]
            fn suite() {
                $backend.into_iter().for_each(|backend| passes_the_suite(backend));
            }

            #[test]
            fn regressions() {
                $backend.into_iter().for_each(|backend| replays_the_regressions(backend));
            }

            #[test]
            fn fuzz() {
                $backend.into_iter().for_each(|backend| {
                    $(let backend = &backend.$guard();)?
                    survives_fuzzing(backend, $seed, $cases);
                });
            }
        }
    )+};
}

conform! {
    per_texel: Some(&PerTexel), 1, 200;
    interpreter: Some(&Interpreter), 2, 200;
    cranelift: Some(&Cranelift::default()), 3, 1000, with_guard_pages;
    cranelift_starved: Some(&Cranelift::starved()), 4, 1000, with_guard_pages;
    avx2: wide(Isa::Avx2).as_ref(), 7, 500, with_guard_pages;
    avx512: wide(Isa::Avx512).as_ref(), 8, 500, with_guard_pages;
    avx2_starved_in_the_other_convention: wide(Isa::Avx2).map(|wide| wide.starved().with_foreign_convention()).as_ref(), 9, 500, with_guard_pages;
    avx512_starved_in_the_other_convention: wide(Isa::Avx512).map(|wide| wide.starved().with_foreign_convention()).as_ref(), 10, 500, with_guard_pages;
    gpu: GPU.as_ref(), 5, 100;
}

#[test]
fn the_suite_has_every_example_graph() {
    // A packaged crate has only its own copies.
    let shipped = if path("../examples").is_dir() { "../examples" } else { "graphs" };
    let examples = files(&path(shipped), ".matgraph.json");
    assert!(examples == files(&path("graphs"), ".matgraph.json"), "copy each example to conformance/graphs");

    let pinned = std::fs::read_to_string(path(PINS)).unwrap();
    let mut in_suite: Vec<&str> = pinned.lines().filter_map(|line| Some(line.split_once(" examples/")?.1)).collect();
    in_suite.sort_unstable();
    assert_eq!(in_suite, examples.iter().map(|(name, _)| name).collect::<Vec<_>>(), "list each in src/suite/graphs.rs");
}

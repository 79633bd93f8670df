//! The costs by which `Auto` chooses a backend.

use matbake_ir::cpu::LANES;
use matbake_ir::{Kernel, Verified};

use crate::runtime::backends::Backend;

/// What a backend takes, in seconds.
struct Costs {
    start: f64,
    compile_pass: f64,
    compile_op: f64,
    /// One op at one texel.
    run_op: f64,
}

/// Guesses at the seconds that waiting for a GPU takes, and that a word takes to come from it and go back.
const GPU_WAIT: f64 = 0.3e-3;
const GPU_WORD_BOTH_WAYS: f64 = 2e-9;

/// The processor's are for one thread, and rounded from the `targets` benchmark. The GPU's are
/// guesses that lean towards the processor.
fn costs(backend: Backend) -> Costs {
    let (start, compile_pass, compile_op, run_op) = match backend {
        Backend::Auto | Backend::Interp => (0.0, 5e-6, 0.05e-6, 0.18e-9),
        Backend::Cranelift => (0.2e-3, 200e-6, 8e-6, 0.07e-9),
        Backend::Avx2 => (0.4e-3, 40e-6, 0.7e-6, 0.03e-9),
        Backend::Avx512 => (0.4e-3, 40e-6, 0.7e-6, 0.02e-9),
        Backend::Gpu => (0.5, 5e-3, 100e-6, 2e-12),
    };
    Costs { start, compile_pass, compile_op, run_op }
}

/// How often each of a kernel's steps is likely to run for one texel.
pub(crate) fn runs_per_texel(kernel: &Kernel) -> impl Iterator<Item = u64> {
    (0..kernel.steps.len()).map(|at| kernel.likely_runs_per_texel(at).into())
}

/// Every op at every texel, in rows of whole blocks.
pub(super) fn plain_work(program: &Verified) -> Vec<f64> {
    let texels =
        |kernel: &Kernel| (kernel.size.width as usize).next_multiple_of(LANES) as f64 * f64::from(kernel.size.height);
    program.kernels().iter().map(|kernel| runs_per_texel(kernel).sum::<u64>() as f64 * texels(kernel)).collect()
}

/// The time to compile each program and run it so many times, where `work` gives the ops that each pass of a program runs.
fn seconds(backend: Backend, programs: &[(Verified, u64)], threads: usize, work: fn(&Verified) -> Vec<f64>) -> f64 {
    let costs = costs(backend);
    let passes = programs.iter().flat_map(|(program, runs)| {
        program.kernels().iter().zip(work(program)).map(move |(kernel, work)| (kernel, work, *runs as f64))
    });
    passes.fold(costs.start, |sum, (kernel, work, runs)| {
        // Between the rounds of an iteration, a GPU's planes come back to the host.
        let stored = (kernel.size.texels() * kernel.outputs.len()) as f64;
        let round_trip = if backend == Backend::Gpu { GPU_WAIT + stored * GPU_WORD_BOTH_WAYS } else { 0.0 };
        let workers = if backend == Backend::Gpu { 1 } else { threads.min(kernel.size.bands() as usize) };
        let running = runs * work * costs.run_op / workers as f64 + (runs - 1.0) * round_trip;
        sum + costs.compile_pass + kernel.steps.len() as f64 * costs.compile_op + running
    })
}

/// Whether a generator beats the interpreter. Where that is close, hoisting changes too little to plan for.
pub(crate) fn compiling_pays(generator: Backend, programs: &[(Verified, u64)], threads: usize) -> bool {
    seconds(generator, programs, threads, plain_work) < seconds(Backend::Interp, programs, threads, plain_work)
}

/// Whether running a template, which has parameters, is quicker than compiling and running the
/// folded program. A parameter can cost the guards and the hoisting that a constant spares.
pub(crate) fn parameters_pay(backend: Backend, template: &Verified, folded: &Verified, threads: usize) -> bool {
    let work = match backend {
        #[cfg(feature = "jit")]
        Backend::Cranelift | Backend::Avx2 | Backend::Avx512 => matbake_jit::planned_work,
        _ => plain_work,
    };
    let Costs { start, compile_pass, compile_op, .. } = costs(backend);
    let compiling = template.kernels().len() as f64 * compile_pass + template.program().ops() as f64 * compile_op;
    let total = |program: &Verified| seconds(backend, &[(program.clone(), 1)], threads, work) - start;
    total(template) - compiling < total(folded)
}

/// Whether the GPU beats `rival`, the best of the processor's backends.
pub(crate) fn gpu_pays(rival: Backend, programs: &[(Verified, u64)], threads: usize) -> bool {
    let beats = |work| seconds(Backend::Gpu, programs, 1, plain_work) < seconds(rival, programs, threads, work);
    // The first test is cheap, and spares most bakes the planning that the second needs.
    #[cfg(feature = "jit")]
    return beats(plain_work) && (rival == Backend::Interp || beats(matbake_jit::planned_work));
    #[cfg(not(feature = "jit"))]
    beats(plain_work)
}

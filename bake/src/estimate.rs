//! Rough costs, by which `Auto` chooses a backend.

use matbake_ir::{Kernel, Verified};

// All in seconds. The processor's are measured by the `targets` benchmark; the GPU's are guesses
// that lean towards the processor.
const INTERPRET_OP: f64 = 0.2e-9;
const COMPILE_OP: f64 = 5e-6;
const GPU_START: f64 = 0.5;
const GPU_COMPILE_OP: f64 = 100e-6;
const GPU_RUN_OP: f64 = 2e-12;

/// How often each of a kernel's steps runs for one texel.
pub(crate) fn runs_per_texel(kernel: &Kernel) -> impl Iterator<Item = u64> {
    (0..kernel.steps.len()).map(|at| kernel.loop_at(at).map_or(1, |span| span.rounds.into()))
}

/// Every op at every texel.
fn work(programs: &[Verified]) -> f64 {
    let kernels = programs.iter().flat_map(Verified::kernels);
    kernels.map(|kernel| runs_per_texel(kernel).sum::<u64>() as f64 * kernel.size.texels() as f64).sum()
}

fn ops(programs: &[Verified]) -> f64 {
    programs.iter().map(|program| program.program().ops() as f64).sum()
}

pub(crate) fn compiling_pays(programs: &[Verified]) -> bool {
    work(programs) * INTERPRET_OP > ops(programs) * COMPILE_OP
}

pub(crate) fn gpu_pays(programs: &[Verified], threads: usize) -> bool {
    let on_gpu = GPU_START + ops(programs) * GPU_COMPILE_OP + work(programs) * GPU_RUN_OP;
    let slower = |seconds: f64| seconds / threads as f64 > on_gpu;
    // The first test is cheap, and spares most bakes the planning that the second needs.
    slower(work(programs) * INTERPRET_OP)
        && programs.iter().map(compiled_seconds).sum::<Option<f64>>().is_none_or(slower)
}

#[cfg(feature = "jit")]
fn compiled_seconds(program: &Verified) -> Option<f64> {
    const RUN_OP: f64 = 0.07e-9;
    let passes = program.kernels().iter().zip(matbake_jit::Cranelift::default().rates(program));
    let per_texel = |kernel: &Kernel, rates: Vec<matbake_jit::Rate>| -> u64 {
        runs_per_texel(kernel)
            .zip(rates)
            .filter(|&(_, rate)| rate == matbake_jit::Rate::Texel)
            .map(|(runs, _)| runs)
            .sum()
    };
    Some(passes.map(|(kernel, rates)| per_texel(kernel, rates) as f64 * kernel.size.texels() as f64 * RUN_OP).sum())
}

#[cfg(not(feature = "jit"))]
fn compiled_seconds(_: &Verified) -> Option<f64> {
    None
}

#[cfg(all(test, feature = "jit"))]
mod tests {
    use matbake_graph::Graph;

    use crate::{Options, Size, programs};

    fn gpu_pays(rotation: u32, side: u32, threads: usize) -> bool {
        let graph = Graph::from_json(&format!(
            r#"{{"format": "molen/matgraph@1", "outputs": {{"ao": "noise"}}, "nodes": [
                {{"id": "turned", "type": "uv-transform", "params": {{"rotateDeg": {rotation}}}}},
                {{"id": "noise", "type": "noise", "input": "turned", "params": {{"octaves": 8}}}}]}}"#
        ));
        let options = Options { size: Some(Size::new(side, side)), ..Options::default() };
        super::gpu_pays(&programs(&graph.expect("a valid graph"), &options).expect("few ops"), threads)
    }

    #[test]
    fn the_gpu_is_for_what_would_keep_the_processor_long() {
        assert!(gpu_pays(30, 8192, 2));
        assert!(!gpu_pays(30, 1024, 2), "it is too small");
        assert!(!gpu_pays(0, 8192, 2), "it hoists");
        assert!(!gpu_pays(30, 8192, 64), "the processor is large");
    }
}

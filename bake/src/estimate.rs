//! Rough costs, by which `Auto` chooses a backend.

use matbake_ir::Verified;

// All in seconds. The processor's are measured by the `targets` benchmark; the GPU's are guesses
// that lean towards the processor.
const INTERPRET_OP: f64 = 0.2e-9;
const COMPILE_OP: f64 = 5e-6;
const GPU_START: f64 = 0.5;
const GPU_COMPILE_OP: f64 = 100e-6;
const GPU_RUN_OP: f64 = 2e-12;

/// Every op at every texel.
fn work(program: &Verified) -> f64 {
    program.kernels().iter().map(|kernel| kernel.steps.len() as f64 * kernel.size.texels() as f64).sum()
}

pub(crate) fn compiling_pays(program: &Verified) -> bool {
    work(program) * INTERPRET_OP > program.program().ops() as f64 * COMPILE_OP
}

pub(crate) fn gpu_pays(program: &Verified, threads: usize) -> bool {
    let on_gpu = GPU_START + program.program().ops() as f64 * GPU_COMPILE_OP + work(program) * GPU_RUN_OP;
    let slower = |seconds: f64| seconds / threads as f64 > on_gpu;
    // The first test is cheap, and spares most bakes the planning that the second needs.
    slower(work(program) * INTERPRET_OP) && compiled_seconds(program).is_none_or(slower)
}

#[cfg(feature = "jit")]
fn compiled_seconds(program: &Verified) -> Option<f64> {
    const RUN_OP: f64 = 0.07e-9;
    let passes = program.kernels().iter().zip(matbake_jit::Cranelift::default().rates(program));
    let per_texel =
        |rates: Vec<matbake_jit::Rate>| rates.into_iter().filter(|&rate| rate == matbake_jit::Rate::Texel).count();
    Some(passes.map(|(kernel, rates)| per_texel(rates) as f64 * kernel.size.texels() as f64 * RUN_OP).sum())
}

#[cfg(not(feature = "jit"))]
fn compiled_seconds(_: &Verified) -> Option<f64> {
    None
}

#[cfg(all(test, feature = "jit"))]
mod tests {
    use matbake_graph::Graph;

    use crate::{Options, Size, lower};

    fn gpu_pays(rotation: u32, side: u32, threads: usize) -> bool {
        let graph = Graph::from_json(&format!(
            r#"{{"format": "molen/matgraph@1", "outputs": {{"ao": "noise"}}, "nodes": [
                {{"id": "turned", "type": "uv-transform", "params": {{"rotateDeg": {rotation}}}}},
                {{"id": "noise", "type": "noise", "input": "turned", "params": {{"octaves": 8}}}}]}}"#
        ));
        let options = Options { size: Some(Size::new(side, side)), ..Options::default() };
        super::gpu_pays(&lower(&graph.expect("a valid graph"), &options).expect("few ops"), threads)
    }

    #[test]
    fn the_gpu_is_for_what_would_keep_the_processor_long() {
        assert!(gpu_pays(30, 8192, 2));
        assert!(!gpu_pays(30, 1024, 2), "it is too small");
        assert!(!gpu_pays(0, 8192, 2), "it hoists");
        assert!(!gpu_pays(30, 8192, 64), "the processor is large");
    }
}

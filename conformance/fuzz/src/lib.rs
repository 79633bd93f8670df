//! What the fuzz targets share.

use matbake_conformance::check_optimiser;
use matbake_ir::{Kernel, Verified};

/// In instructions run: more would starve the fuzzer of executions.
const MAX_WORK: usize = if cfg!(feature = "jit") { 2_000_000 } else { 20_000 };

/// Puts a program through the optimiser's check and the JIT, unless it is too costly.
///
/// # Panics
/// At any fault.
pub fn run_if_small(program: &Verified) {
    if program.kernels().iter().map(work).fold(0, usize::saturating_add) <= MAX_WORK {
        assert_eq!(check_optimiser(program), Ok(()), "{program}");
        #[cfg(feature = "jit")]
        compare_jits(program);
    }
}

#[cfg(feature = "jit")]
fn compare_jits(program: &Verified) {
    use matbake_ir::{Backend, Parallelism};
    use matbake_jit::{Cranelift, Isa, Wide};

    let wide = [Isa::Avx2, Isa::Avx512].into_iter().filter(|isa| isa.is_supported()).map(Wide::new);
    let wide: Vec<Wide> = wide.flat_map(|wide| [wide, wide.starved()]).map(Wide::with_guard_pages).collect();
    let portable = [Cranelift::default(), Cranelift::starved()].map(Cranelift::with_guard_pages);
    for jit in portable.iter().map(|jit| jit as &dyn Backend).chain(wide.iter().map(|jit| jit as _)) {
        assert_eq!(matbake_conformance::compare(program, jit, Parallelism::Inline), Ok(None), "{program}");
    }
}

fn work(kernel: &Kernel) -> usize {
    let runs: usize = (0..kernel.steps.len()).map(|at| kernel.runs_per_texel(at) as usize).sum();
    kernel.size.texels().saturating_mul(1 + kernel.stores.len() + runs)
}

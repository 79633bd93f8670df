//! Which backend pays for which bake.

use matbake_graph::Graph;
use matbake_ir::Verified;

use crate::runtime::estimate::{compiling_pays, gpu_pays};
use crate::{Backend, Options, Size, programs};

fn noise(rotation: u32, side: u32) -> Vec<(Verified, u64)> {
    let graph = Graph::from_json(&format!(
        r#"{{"format": "molen/matgraph@1", "outputs": {{"ao": "noise"}}, "nodes": [
            {{"id": "turned", "type": "uv-transform", "params": {{"rotateDeg": {rotation}}}}},
            {{"id": "noise", "type": "noise", "input": "turned", "params": {{"octaves": 8}}}}]}}"#
    ));
    let options = Options { size: Some(Size::new(side, side)), ..Options::default() };
    programs(&graph.expect("a valid graph"), &options)
        .expect("few ops")
        .into_iter()
        .map(|program| (program, 1))
        .collect()
}

#[test]
fn the_gpu_is_for_what_would_keep_the_processor_long() {
    let pays = |rival, rotation, side, threads| gpu_pays(rival, &noise(rotation, side), threads);
    assert!(pays(Backend::Cranelift, 30, 8192, 1));
    assert!(!pays(Backend::Cranelift, 30, 1024, 1), "it is too small");
    assert!(!pays(Backend::Cranelift, 0, 8192, 1), "it hoists");
    assert!(!pays(Backend::Cranelift, 30, 8192, 64), "the processor is large");
    assert!(!pays(Backend::Avx512, 30, 8192, 2), "its vectors are wide");
}

#[test]
fn a_quicker_compiler_pays_sooner() {
    let pays = |generator, side| compiling_pays(generator, &noise(0, side), 1);
    assert_eq!([16, 160, 512].map(|side| pays(Backend::Avx2, side)), [false, true, true]);
    assert_eq!([16, 160, 512].map(|side| pays(Backend::Cranelift, side)), [false, false, true]);
}

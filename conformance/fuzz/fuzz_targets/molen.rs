//! The molen reader, and the lowering of whatever it accepts.

#![no_main]

use matbake_bake::{Options, lower};
use matbake_graph::Graph;
use matbake_ir::Size;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(graph) = Graph::from_json(text) else { return };
    let mut options = Options::default();
    options.size = Some(Size::new(9, 5));
    if let Ok(program) = lower(&graph, &options) {
        matbake_fuzz::run_if_small(&program);
    }
});

//! The reader of Material Maker's graphs and definitions, its templates, and the lowering of whatever it accepts.

#![no_main]

use matbake_bake::{BakeError, Options, programs};
use matbake_graph::{Files, Graph};
use matbake_ir::Size;
use matbake_ptex::{Definitions, Ptex};

libfuzzer_sys::fuzz_target!(|text: &str| {
    // The text is also the definition of the type `own`, which it may name.
    let Ok(ptex) = Ptex::parse(text, &Definitions::new().with_text("own", text), &Files::default()) else { return };
    for parameter in ptex.parameters().iter().take(3) {
        drop(ptex.parse_value(&parameter.name, &parameter.label));
    }
    let graph = Graph::from(ptex);
    for node in [None].into_iter().chain(graph.nodes().iter().take(3).map(|node| Some(node.0.to_owned()))) {
        let mut options = Options::default();
        (options.size, options.max_ops, options.node) = (Some(Size::new(8, 8)), 5_000, node);
        if let Err(BakeError::Internal(fault)) = programs(&graph, &options) {
            panic!("{fault}");
        }
    }
});

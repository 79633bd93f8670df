//! MaterialX documents: reading, upgrading, resolving, describing and lowering.

#![no_main]

use matbake_graph::{Files, Graph, Request};
use matbake_ir::Size;
use matbake_mtlx::Document;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(document) = Document::read("fuzz.mtlx", bytes, &Files::default(), &[]) else { return };
    drop(document.parameters());
    for bake in document.bakes().unwrap_or_default().into_iter().take(3) {
        drop(bake.describe());
        for graph in [Graph::from(bake.by_input()), Graph::from(bake)] {
            assert_eq!(graph.declaration().check(), Ok(()));
            if let Err(error) = graph.lower(&Request::new(Size::new(6, 4), 0, 50_000).of_channels(&graph.channels())) {
                // Any other error is of a plan that the front end should not have made.
                assert!(error.place().is_some() || error.option().is_some(), "{error}");
            }
        }
    }
});

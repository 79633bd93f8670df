//! The RON and JSON readers of material graphs, and the lowering of whatever they accept.

#![no_main]

use matbake_bake::{Options, lower};
use matbake_graph::{Graph, GraphFile, Material, MaterialGraph};
use matbake_ir::Size;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for file in [GraphFile::from_ron(text), GraphFile::from_json(text)] {
        match file {
            Ok(GraphFile::Material(graph)) => graph.build().into_iter().for_each(check),
            Ok(GraphFile::Library(library)) => {
                library.graphs.keys().filter_map(|key| library.build(key).ok()).for_each(check);
            }
            _ => {}
        }
    }
});

fn check(material: Material) {
    let json = serde_json::to_string(&material).expect("a valid graph can be written");
    assert_eq!(serde_json::from_str::<MaterialGraph>(&json).ok().as_ref(), Some(material.graph()), "{json}");

    let mut options = Options::default();
    options.size = Some(Size::new(19, 16));
    options.max_ops = 20_000;
    if let Ok(program) = lower(&Graph::from(material), &options) {
        matbake_fuzz::run_if_small(&program);
    }
}

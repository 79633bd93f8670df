//! The readers of molen graphs, material graphs, libraries and definitions, and the lowering of
//! whatever they accept.

#![no_main]

use std::sync::LazyLock;

use matbake_bake::{BakeError, ExportPlan, Options, programs};
use matbake_graph::{Graph, GraphFile, Material, MaterialGraphLibrary};
use matbake_ir::Size;

/// What definitions can name.
static GRAPHS: LazyLock<MaterialGraphLibrary> = LazyLock::new(|| {
    let cobbles = GraphFile::from_ron(include_str!("../../../examples/cobbles.ron"));
    let Ok(GraphFile::Material(cobbles)) = cobbles else { panic!("the example is a material graph") };
    let mut graphs = MaterialGraphLibrary::new();
    graphs.insert(*cobbles);
    graphs
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    for file in [GraphFile::from_ron(text), GraphFile::from_json(text)].into_iter().flatten() {
        match file {
            GraphFile::Molen(graph) => lower(&graph),
            GraphFile::Material(graph) => graph.build().into_iter().for_each(check),
            GraphFile::Library(library) => library.graphs.keys().flat_map(|key| library.build(key)).for_each(check),
            GraphFile::Definitions(library) => {
                drop((library.check_with(&GRAPHS), ExportPlan::new(&GRAPHS, &library, "sets", None)));
            }
            _ => {}
        }
    }
});

fn check(material: Material) {
    let json = serde_json::to_string(material.graph()).expect("a valid graph can be written");
    let again = GraphFile::from_json(&json);
    assert!(matches!(&again, Ok(GraphFile::Material(graph)) if **graph == *material.graph()), "{json}");
    lower(&material.into());
}

fn lower(graph: &Graph) {
    let mut options = Options::default();
    options.size = Some(Size::new(32, 16));
    options.max_ops = 5_000;
    if let Err(BakeError::Internal(fault)) = programs(graph, &options) {
        panic!("{fault}");
    }
}

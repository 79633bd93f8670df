//! What the benchmarks share: their graphs, and the pieces of work that they time.

#[cfg(feature = "peers")]
pub mod peers;

use std::fs::File;
use std::hint::black_box;
use std::num::NonZeroUsize;
use std::path::Path;
use std::time::{Duration, Instant};

use matbake::nodes::{Noise, Voronoi};
use matbake::{Backend, Baker, Graph, GraphFile, Input, MaterialGraph, Options, PbrOutput, Resources, Size};
use matbake_interp::Interpreter;
use matbake_ir::{Band, Executable, Parallelism, Sink, Verified};
use matbake_jit::{Cranelift, Isa, Wide};
use serde_json::{Value, json};

/// A graph to measure.
pub struct Workload {
    /// Its name in the results.
    pub name: &'static str,
    /// Its graph, as JSON.
    pub text: String,
}

impl Workload {
    fn of_nodes(name: &'static str, nodes: Value) -> Self {
        let document =
            json!({"format": "molen/matgraph@1", "seed": 1337, "nodes": nodes, "outputs": {"baseColor": "out"}});
        Self { name, text: document.to_string() }
    }

    /// Five octaves of `simplex` or `value` noise.
    pub fn noise(kind: &'static str) -> Self {
        Self::of_nodes(kind, json!([{"id": "out", "type": "noise", "params": {"kind": kind, "octaves": 5}}]))
    }

    /// Noise whose cells are four texels wide at 1024², so that bands are four rows tall.
    pub fn fine_noise() -> Self {
        Self::of_nodes("fine simplex", json!([{"id": "out", "type": "noise", "params": {"octaves": 1, "scale": 256}}]))
    }

    /// The nearest-point distance over 16 × 16 cells.
    pub fn worley() -> Self {
        Self::of_nodes("worley", json!([{"id": "out", "type": "worley", "params": {"scale": 16}}]))
    }

    /// Five octaves at a coordinate that other noise has moved, so that none of them hoists.
    pub fn warped_noise() -> Self {
        let nodes = json!([
            {"id": "uv", "type": "uv"},
            {"id": "push", "type": "noise", "params": {"octaves": 1}},
            {"id": "moved", "type": "blend", "inputs": {"a": "uv", "b": "push"}, "params": {"factor": 0.3}},
            {"id": "out", "type": "noise", "input": "moved", "params": {"octaves": 5}},
        ]);
        Self::of_nodes("warped simplex", nodes)
    }

    /// The normals of warped noise and cells. Almost nothing in it hoists.
    pub fn heavy() -> Self {
        let nodes = json!([
            {"id": "turned", "type": "uv-transform", "params": {"rotateDeg": 23}},
            {"id": "push", "type": "noise", "input": "turned", "params": {"octaves": 4}},
            {"id": "moved", "type": "blend", "inputs": {"a": "turned", "b": "push"}, "params": {"factor": 0.3}},
            {"id": "cells", "type": "worley", "input": "moved", "params": {"scale": 12, "output": "f2-f1"}},
            {"id": "grain", "type": "noise", "input": "moved", "params": {"octaves": 6, "scale": 20}},
            {"id": "height", "type": "blend", "inputs": {"a": "cells", "b": "grain"}, "params": {}},
            {"id": "out", "type": "height-to-normal", "input": "height", "params": {"strength": 0.05}},
        ]);
        Self::of_nodes("heavy", nodes)
    }

    fn of_material(name: &'static str, graph: &MaterialGraph) -> Self {
        Self { name, text: serde_json::to_string(graph).expect("a graph is JSON") }
    }

    fn of_roughness(name: &'static str, node: impl Into<Input>) -> Self {
        Self::of_material(name, &MaterialGraph::builder(name).output(PbrOutput::new().roughness(node)).into_graph())
    }

    /// Five octaves of a material graph's Perlin noise.
    pub fn perlin() -> Self {
        Self::of_roughness("Perlin", Noise::perlin().period(4).octaves(5))
    }

    /// A material graph's nearest-point distance over 16 × 16 cells.
    pub fn voronoi() -> Self {
        Self::of_roughness("Voronoi", Voronoi::new().period(16))
    }

    /// A whole material graph: noises, warped cells, a blur, occlusion and a normal map.
    pub fn cobbles() -> Self {
        match GraphFile::from_ron(include_str!("../graphs/cobbles.ron")) {
            Ok(GraphFile::Material(graph)) => Self::of_material("cobbles", &graph),
            other => panic!("the example is one material graph, not {other:?}"),
        }
    }

    /// The example in the format's schema: noise through a ramp.
    pub fn schema_example() -> Self {
        Self { name: "schema example", text: include_str!("../graphs/seed_example.matgraph.json").into() }
    }

    /// A whole material, with four maps.
    pub fn garden_wall() -> Self {
        Self { name: "garden wall", text: include_str!("../graphs/garden_wall.matgraph.json").into() }
    }

    /// The workloads that the processor's backends are compared on.
    pub fn kernels() -> [Self; 9] {
        [
            Self::noise("simplex"),
            Self::noise("value"),
            Self::worley(),
            Self::warped_noise(),
            Self::fine_noise(),
            Self::garden_wall(),
            Self::perlin(),
            Self::voronoi(),
            Self::cobbles(),
        ]
    }

    /// Its graph.
    pub fn graph(&self) -> Graph {
        Graph::from_json(&self.text).expect("a valid graph")
    }

    /// Its program at this size.
    pub fn program(&self, side: u32) -> Verified {
        matbake_bake::lower(&self.graph(), &square(side)).expect("the graph lowers")
    }
}

/// The options of a square bake.
pub fn square(side: u32) -> Options {
    let mut options = Options::default();
    options.size = Some(Size::new(side, side));
    options
}

/// The backends that this processor runs, from the interpreter to the widest.
pub fn processor_backends() -> Vec<(Backend, Box<dyn matbake_ir::Backend>)> {
    let mut all: Vec<(Backend, Box<dyn matbake_ir::Backend>)> =
        vec![(Backend::Interp, Box::new(Interpreter)), (Backend::Cranelift, Box::new(Cranelift::default()))];
    let wide = [(Backend::Avx2, Isa::Avx2), (Backend::Avx512, Isa::Avx512)].into_iter();
    all.extend(wide.filter(|(_, isa)| isa.is_supported()).map(|(choice, isa)| (choice, Box::new(Wide::new(isa)) as _)));
    all
}

/// The generator with the widest vectors that this processor runs.
pub fn widest() -> Box<dyn matbake_ir::Backend> {
    processor_backends().pop().expect("there are backends").1
}

/// A baker with a backend and a thread count of its own.
pub fn baker(backend: Backend, threads: usize) -> Baker {
    let mut resources = Resources::default();
    resources.backend = backend;
    resources.threads = NonZeroUsize::new(threads);
    Baker::new(&resources).expect("the threads start")
}

/// Computes every texel and keeps none.
pub fn run(executable: &dyn Executable, parallelism: Parallelism) {
    struct Discard;
    impl Sink for Discard {
        fn accept(&self, band: Band<'_>) {
            black_box(band.texels);
        }
    }
    executable.run(&[], &Discard, parallelism).expect("the program runs");
}

/// Everything from a document's text to its PNG files in `folder`.
pub fn graph_to_file(baker: &Baker, text: &str, side: u32, folder: &Path) {
    write_files(baker, &Graph::from_json(text).expect("a valid graph"), side, folder);
}

/// Everything from a graph to its PNG files in `folder`.
pub fn write_files(baker: &Baker, graph: &Graph, side: u32, folder: &Path) {
    let bake = baker.prepare(graph, &square(side)).expect("the graph lowers");
    bake.write_files(|map| File::create(folder.join(format!("{map}.png")))).expect("the graph bakes");
}

/// The best time, in milliseconds, of `work` for each number below `count`. They take turns, so
/// that a busy spell slows them alike.
pub fn best_of_each(rounds: usize, count: usize, work: impl Fn(usize)) -> Vec<f64> {
    let mut best = vec![f64::MAX; count];
    for number in (0..count).cycle().take(rounds * count) {
        let start = Instant::now();
        work(number);
        best[number] = ms(start.elapsed()).min(best[number]);
    }
    best
}

/// [`best_of_each`] of these pieces of work.
pub fn best_times<const N: usize>(rounds: usize, works: [&dyn Fn(); N]) -> [f64; N] {
    let best = best_of_each(rounds, N, |number| works[number]());
    std::array::from_fn(|number| best[number])
}

/// A time in milliseconds.
pub fn ms(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

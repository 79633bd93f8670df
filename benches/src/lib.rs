//! What the benchmarks share: their graphs, and the pieces of work that they time.

use std::fs::File;
use std::hint::black_box;
use std::num::NonZeroUsize;
use std::path::Path;
use std::time::{Duration, Instant};

use matbake::{Backend, Baker, Graph, Options, Resources, Size};
use matbake_ir::{Band, Executable, Parallelism, Sink, Verified};
use serde_json::{Value, json};

/// A graph to measure.
pub struct Workload {
    /// Its name in the results.
    pub name: &'static str,
    /// Its molen document.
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

    /// The example in the format's schema: noise through a ramp.
    pub fn schema_example() -> Self {
        Self {
            name: "schema example",
            text: include_str!("../../matbake/tests/probes/seed_example.matgraph.json").into(),
        }
    }

    /// A whole material, with four maps.
    pub fn garden_wall() -> Self {
        Self { name: "garden wall", text: include_str!("../../examples/garden_wall.matgraph.json").into() }
    }

    /// The workloads that the processor's backends are compared on.
    pub fn kernels() -> [Self; 6] {
        [
            Self::noise("simplex"),
            Self::noise("value"),
            Self::worley(),
            Self::warped_noise(),
            Self::fine_noise(),
            Self::garden_wall(),
        ]
    }

    /// Its program at this size.
    pub fn program(&self, side: u32) -> Verified {
        matbake_bake::lower(&Graph::from_json(&self.text).expect("a valid graph"), &square(side))
            .expect("the graph lowers")
    }
}

fn square(side: u32) -> Options {
    let mut options = Options::default();
    options.size = Some(Size::new(side, side));
    options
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
    let graph = Graph::from_json(text).expect("a valid graph");
    let bake = baker.prepare(&graph, &square(side)).expect("the graph lowers");
    bake.write_files(|map| File::create(folder.join(format!("{map}.png")))).expect("the graph bakes");
}

/// The best time of each piece of work. They take turns, so that a busy spell slows them alike.
pub fn best_times<const N: usize>(rounds: usize, works: [&dyn Fn(); N]) -> [Duration; N] {
    let mut best = [Duration::MAX; N];
    for _ in 0..rounds {
        for (best, work) in best.iter_mut().zip(works) {
            let start = Instant::now();
            work();
            *best = start.elapsed().min(*best);
        }
    }
    best
}

/// A time in milliseconds.
pub fn ms(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

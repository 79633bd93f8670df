//! Graphs and bakers that the tests share.

use std::num::NonZeroUsize;

use matbake_bake::{Backend, Baker, Container, Options, PreparedBake, Report, Resources, Size, Texture};
use matbake_graph::nodes::*;
use matbake_graph::{Graph, Input, MaterialGraph, MaterialGraphBuilder, Param, ParamValue, PbrOutput, StrandLayer};

pub fn baker(backend: Backend, threads: usize) -> Baker {
    let mut resources = Resources::default();
    (resources.backend, resources.threads) = (backend, NonZeroUsize::new(threads));
    Baker::new(&resources).expect("threads start")
}

pub fn sized(width: u32, height: u32) -> Options {
    let mut options = Options::default();
    options.size = Some(Size::new(width, height));
    options
}

/// With mip levels.
pub fn chained(width: u32, height: u32) -> Options {
    let mut options = sized(width, height);
    options.set.all.container = Some(Container::Ktx2);
    options
}

/// A molen graph, given its nodes and its other fields.
pub fn molen(nodes: &str, rest: &str) -> Graph {
    Graph::from_json(&format!(r#"{{"format": "molen/matgraph@1", "nodes": [{nodes}], {rest}}}"#))
        .expect("a valid graph")
}

pub fn built(builder: MaterialGraphBuilder) -> Graph {
    builder.build().expect("a valid graph").into()
}

pub fn of_output(output: PbrOutput) -> Graph {
    built(MaterialGraph::builder("test:output").output(output))
}

pub fn bake(graph: &Graph, options: &Options) -> (Vec<Texture>, Report) {
    baker(Backend::Interp, 1).prepare(graph, options).and_then(PreparedBake::textures).expect("the graph bakes")
}

pub fn files(bake: PreparedBake<'_>) -> (Vec<Vec<u8>>, Report) {
    let mut files = vec![Vec::new(); bake.maps().count()];
    let mut writers = files.iter_mut();
    let report = bake.write_files(|_| Ok(writers.next().expect("a writer for each map"))).expect("the graph bakes");
    (files, report)
}

pub fn u() -> Input {
    Decompose::new(Uv, Channel::R).into()
}

pub fn v() -> Input {
    Decompose::new(Uv, Channel::G).into()
}

pub fn math(op: MathOp, a: impl Into<Input>, b: impl Into<Input>) -> Input {
    Math::new(op, a, b).into()
}

/// Every map, over six planes: two branches of a source and a filter each, the height, and a
/// buffer of its own size. `grain` is above one filter, and `gloss` is below them all.
pub fn slate() -> MaterialGraph {
    let output = PbrOutput::new()
        .base_color(Combine::new("soft", "cracks", "coarse"))
        .opacity("cracks")
        .roughness(math(MathOp::Mul, "soft", Input::param("gloss")))
        .height(math(MathOp::Sub, math(MathOp::Mul, "cracks", 3.0), 0.5))
        .normal_strength(0.05)
        .emissive(Combine::new(math(MathOp::Mul, "soft", 9.0), math(MathOp::Mul, "cracks", 1e-4), -0.5));
    MaterialGraph::builder("test:slate")
        .param(Param::float("grain", 1.0))
        .param(Param::float("gloss", 0.7))
        .node("soft", Blur::new(math(MathOp::Mul, Noise::perlin().period(4), Input::param("grain"))).radius(0.1))
        .node("cracks", Erode::new(Noise::value().period(8).seed(3)).radius(0.03))
        .node("coarse", Buffer::new(Noise::value().period(2)).resolution(16))
        .output(output)
        .into_graph()
}

pub fn slate_with(params: &[(&str, f32)]) -> Graph {
    let params = params.iter().map(|&(name, value)| (name.to_owned(), ParamValue::Float(value))).collect();
    slate().with_params(&params).and_then(|graph| graph.build()).expect("a valid graph").into()
}

/// Planes that the host draws, with a plane before them, one after, and one that lives across.
pub fn lawn() -> Graph {
    let layer = StrandLayer::default().count([8, 8]).width_metres(0.06).lean(0.8).direction([1.0, 0.3]);
    let output = PbrOutput::new()
        .base_color(StrandRelief::new("grass").output(StrandOutput::Color))
        .roughness(Blur::new(StrandRelief::new("grass")).radius(0.05))
        .metallic(Blur::new(Noise::value().period(4)).radius(0.05));
    built(MaterialGraph::builder("test:lawn").strands("grass", layer.density(Noise::value().period(2))).output(output))
}

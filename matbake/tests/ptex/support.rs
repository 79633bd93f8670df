//! Writes graphs, and bakes them.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use matbake::{Backend, BakeError, Baker, Files, Graph, GraphError, Options, ParamValue, Resources, Size};
use matbake_ptex::{Definitions, Ptex};
use serde_json::{Value, json};

/// The keys of `more` over those of `base`.
pub fn with(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

/// A shader with one output, and inputs that are each `name:type` or `name:type=default`.
pub fn shader(ty: &str, expression: &str, inputs: &[&str]) -> Value {
    model(ty, expression, inputs, json!({}))
}

/// The same, with more keys in its model.
pub fn model(ty: &str, expression: &str, inputs: &[&str], more: Value) -> Value {
    let input = |input: &&str| {
        let (name, rest) = input.split_once(':').unwrap();
        let (ty, default) = rest.split_once('=').unwrap_or((rest, "0.0"));
        json!({"name": name, "type": ty, "default": default})
    };
    let inputs = Vec::from_iter(inputs.iter().map(input));
    json!({"type": "shader", "shader_model": with(json!({"inputs": inputs, "outputs": [{ty: expression}]}), more)})
}

/// A shader with one parameter `p`, of this declaration and value.
pub fn with_parameter(ty: &str, expression: &str, declared: Value, value: Value) -> Value {
    let parameters = json!({"parameters": [with(json!({"name": "p"}), declared)]});
    with(model(ty, expression, &[], parameters), json!({"parameters": {"p": value}}))
}

pub fn built_in(kind: &str, parameters: Value) -> Value {
    json!({"type": kind, "parameters": parameters})
}

/// Wires are written as `from>to`, with `:PORT` after a name unless that is 0.
pub fn graph(nodes: &[(&str, Value)], wires: &str) -> Value {
    let wire = |wire: &str| {
        let end = |end: &str| {
            end.split_once(':').map_or((end.to_owned(), 0.0), |(name, port)| (name.into(), port.parse().unwrap()))
        };
        let (from, to) = wire.split_once('>').map(|(from, to)| (end(from), end(to))).unwrap();
        json!({"from": from.0, "from_port": from.1, "to": to.0, "to_port": to.1})
    };
    let nodes = Vec::from_iter(nodes.iter().map(|(name, node)| with(node.clone(), json!({"name": name}))));
    json!({"type": "graph", "nodes": nodes, "connections": Vec::from_iter(wires.split_whitespace().map(wire))})
}

/// A graph that also has `gen_inputs` and `gen_outputs`.
pub fn subgraph(nodes: &[(&str, Value)], wires: &str) -> Value {
    let ports = ["gen_inputs", "gen_outputs"].map(|name| (name, json!({"type": "ios", "ports": []})));
    graph(&[&ports, nodes].concat(), wires)
}

pub fn read_with(document: &Value, definitions: &Definitions) -> Result<Ptex, GraphError> {
    Ptex::parse(&serde_json::to_string_pretty(document).unwrap(), definitions, &Files::default())
}

pub fn read(document: &Value) -> Graph {
    read_with(document, &Definitions::new()).unwrap().into()
}

pub fn set(graph: &Graph, values: &[(&str, ParamValue)]) -> Result<Graph, GraphError> {
    graph.with_params(&BTreeMap::from_iter(values.iter().map(|&(key, value)| (key.to_owned(), value))))
}

pub fn baker(backend: Backend) -> Baker {
    let mut resources = Resources::default();
    (resources.backend, resources.threads) = (backend, Some(NonZeroUsize::MIN));
    Baker::new(&resources).unwrap()
}

pub fn options(node: Option<&str>, width: u32, height: u32) -> Options {
    let mut options = Options::default();
    (options.node, options.size) = (node.map(str::to_owned), Some(Size::new(width, height)));
    options
}

/// The texels of each lane of a node.
pub fn try_lanes(graph: &Graph, options: &Options) -> Result<Vec<Vec<f32>>, BakeError> {
    let planes = baker(Backend::Interp).prepare(graph, options)?.planes()?.0;
    Ok(planes["node"].lanes().into_iter().map(<[f32]>::to_vec).collect())
}

/// The first lane of the node `out`, along one row.
pub fn row(document: &Value, width: u32) -> Vec<f32> {
    try_lanes(&read(document), &options(Some("out"), width, 1)).unwrap().remove(0)
}

/// The lanes of a node at (½, ½).
pub fn centre_of(graph: &Graph, node: &str) -> Vec<f32> {
    try_lanes(graph, &options(Some(node), 1, 1)).unwrap().concat()
}

pub fn centre(document: &Value) -> Vec<f32> {
    centre_of(&read(document), "out")
}

/// A graph of this one node, named `out`.
pub fn alone(node: Value) -> Value {
    graph(&[("out", node)], "")
}

/// Why the node `out` cannot be baked.
pub fn refusal_of(graph: &Graph) -> GraphError {
    match try_lanes(graph, &options(Some("out"), 4, 4)) {
        Err(BakeError::Graph(error)) => error,
        other => panic!("expected an error in the graph, not {other:?}"),
    }
}

pub fn refusal(document: &Value) -> String {
    read_with(document, &Definitions::new()).map_or_else(|error| error, |ptex| refusal_of(&ptex.into())).to_string()
}

#[track_caller]
pub fn assert_near(found: &[f32], expected: &[f32], tolerance: f32) {
    let is_near = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= tolerance);
    assert!(is_near && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

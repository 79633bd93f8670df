//! What a compiler needs to know of single nodes while it writes a graph, before there is one to build.
//!
//! An error's path is what would follow the node's own, such as `.rows` or `.inputs[a]`.

use std::collections::BTreeMap;
use std::sync::Arc;

use matbake_ir::Size;
use matbake_ir::expr::Builder;
use rustc_hash::FxHashMap;

use super::build::{self, normalized, repeats};
use super::context::{Context, Shared};
use super::describe::Rule;
use super::kind::{Fault, Wiring};
use super::nodes::Node;
use super::{
    Input, MaterialGraph, MaterialGraphLibrary, Signal, StrandLayer, SurfaceOutput, Value, ValueType, omitted,
};
use crate::error::Errors;
use crate::{GraphError, Request};

/// What feeds each of a node's ports, in their order.
pub fn ports(node: &Node) -> Vec<&Input> {
    node.kind().ports().into_iter().map(|port| port.2).collect()
}

/// The same, to be changed.
pub fn ports_mut(node: &mut Node) -> Vec<&mut Input> {
    node.kind_mut().ports_mut().into_iter().map(|port| port.1).collect()
}

/// The same for a strand layer.
pub fn layer_ports_mut(layer: &mut StrandLayer) -> Vec<&mut Input> {
    layer.ports_mut().into_iter().map(|port| port.1).collect()
}

/// The ports that were left out when it was read, and without which it makes no sense.
pub fn missing_operands(node: &Node) -> Vec<&str> {
    omitted::missing_operands(node)
}

/// What is wrong with a node's fields.
pub fn faults(node: &Node) -> Vec<GraphError> {
    let mut faults = node.kind().check_fields();
    if faults.is_empty() {
        faults.extend(node.kind().check().err());
    }
    faults.into_iter().map(|fault| fault.at("")).collect()
}

/// The same for a strand layer.
pub fn layer_faults(layer: &StrandLayer) -> Vec<GraphError> {
    layer.check_fields().into_iter().map(|fault| fault.at("")).collect()
}

/// Why a field cannot hold these numbers, whatever the others hold.
pub fn breach(rule: Rule, numbers: Vec<f32>) -> Option<String> {
    rule.check("", &numbers).err().map(|fault| fault.at("").reason)
}

/// The errors of a graph that are seams, whatever else is wrong with it.
pub fn seams(graph: &MaterialGraph, library: &MaterialGraphLibrary) -> Vec<GraphError> {
    let Err(errors) = graph.build_in(library) else { return Vec::new() };
    let others = graph.build_for_nodes_in(library).err();
    let is_other = |error: &GraphError| {
        others
            .iter()
            .flat_map(GraphError::all)
            .any(|other| (&other.path, &other.reason) == (&error.path, &error.reason))
    };
    errors.split().filter(|error| !is_other(error)).collect()
}

/// Checks all of a graph but its nodes and its strand layers.
pub fn check_header(graph: &MaterialGraph) -> Result<(), GraphError> {
    let mut errors = Errors::default();
    build::check_header(graph, &mut errors);
    errors.finish()
}

/// What a node gives.
#[derive(Clone, Copy, Debug)]
pub struct NodeResult {
    /// Its type.
    pub value_type: ValueType,
    /// Whether it depends only on the values at its ports at the same texel.
    pub is_pointwise: bool,
}

/// What a node that has no [`faults`] gives for these types at its ports.
pub fn result(node: &Node, types: &[ValueType]) -> Result<NodeResult, GraphError> {
    let admitted = node.kind().ports().into_iter().zip(types).map(|((port, accepts, _), &value_type)| {
        accepts.admit(Signal::constant(value_type)).map_err(|reason| Fault::port(port, reason))
    });
    let inferred = admitted.collect::<Result<Vec<Signal>, Fault>>().and_then(|inputs| {
        let value_type = node.kind().infer(&inputs)?.value_type;
        Ok(NodeResult { value_type, is_pointwise: repeats::is_pointwise(node) })
    });
    inferred.map_err(|fault| fault.at(""))
}

/// Compiles the code of a node that has no [`faults`], if it holds any, and gives the work that this took in ops. Each port has
/// a type, and perhaps a known value.
pub fn try_out(node: &Node, inputs: &[(ValueType, Option<Value>)]) -> Result<usize, GraphError> {
    result(node, &Vec::from_iter(inputs.iter().map(|input| input.0)))?;
    if let Node::Glsl(glsl) = node { glsl.try_out(inputs).map_err(|fault| fault.at("")) } else { Ok(0) }
}

/// Computes pointwise nodes for constants, by the formulas that a bake lowers.
#[derive(Debug, Default)]
pub struct Folder {
    /// It keeps each constant that it has met, so it is replaced after so many uses.
    builder: Option<Builder>,
    uses: usize,
}

impl Folder {
    const USES_OF_A_BUILDER: usize = 1024;

    /// The node's value for these at its ports.
    pub fn fold(&mut self, node: &Node, inputs: &[Value]) -> Option<Value> {
        self.uses += 1;
        if self.uses.is_multiple_of(Self::USES_OF_A_BUILDER) {
            self.builder = None;
        }
        let builder = &*self.builder.get_or_insert_with(|| Builder::new(usize::MAX));
        let value_type = result(node, &inputs.iter().map(Value::value_type).collect::<Vec<_>>()).ok()?.value_type;
        let ports = node.kind().ports().into_iter().zip(inputs);
        let inputs: Vec<_> = ports.map(|((_, accepts, _), value)| accepts.convert(value.term(builder))).collect();
        let mut shared = Shared::new(builder, &Request::new(Size::new(1, 1), 0, usize::MAX), None);
        let term = node.kind().lower(&mut Context { shared: &mut shared, inputs: &inputs, usage: None }).ok()?;
        let lanes = super::kind::widen(term, value_type.shape()).constant().filter(|_| builder.check().is_ok())?;
        Some(match value_type {
            ValueType::Float => Value::Float(lanes.x),
            ValueType::Color => Value::Color(lanes.into()),
            ValueType::Vec2 => Value::Vec2([lanes.x, lanes.y]),
        })
    }
}

/// The type of each input that a `Subgraph` node can wire, by its name.
pub fn inputs(graph: &MaterialGraph) -> BTreeMap<String, ValueType> {
    // A compiler writes no inline nodes.
    let hoisted = graph.compilation().is_none().then(|| normalized(graph).ok()).flatten();
    let input = |node: &Node| {
        if let Node::GraphInput(input) = node { Some((input.name.clone(), input.value_type)) } else { None }
    };
    hoisted.as_ref().unwrap_or(graph).nodes.values().filter_map(input).collect()
}

/// The type of each of a graph's own maps, as far as it can be told without the graphs that it uses.
pub fn map_types(graph: &MaterialGraph) -> BTreeMap<String, ValueType> {
    let Some(graph) = (!graph.output.maps.is_empty()).then(|| normalized(graph).ok()).flatten() else {
        return BTreeMap::new();
    };
    // A node that is waiting for those that it reads is `None`.
    let mut types: FxHashMap<&str, Option<ValueType>> = FxHashMap::default();
    let params: FxHashMap<&str, ValueType> =
        graph.params.iter().map(|param| (&*param.name, param.value.value_type())).collect();
    let type_of = |types: &FxHashMap<&str, Option<ValueType>>, input: &Input| match input {
        Input::Const(value) => Some(value.value_type()),
        Input::Param(name) => params.get(&**name).copied(),
        Input::Node(id) => *types.get(&**id)?,
        _ => None,
    };
    let mut pending: Vec<(&Input, bool)> = graph.output.maps.values().map(|map| (&map.input, false)).collect();
    while let Some((input, is_ready)) = pending.pop() {
        let Some((id, node)) = (if let Input::Node(id) = input { graph.nodes.get_key_value(id) } else { None }) else {
            continue;
        };
        if is_ready {
            let inputs: Option<Vec<ValueType>> = ports(node).into_iter().map(|port| type_of(&types, port)).collect();
            let value_type = match node {
                // A colour goes wherever a float does.
                Node::Subgraph(subgraph) if matches!(subgraph.output, SurfaceOutput::Map(_)) => Some(ValueType::Color),
                Node::Subgraph(subgraph) => subgraph.output.value_type(),
                _ => inputs
                    .filter(|_| faults(node).is_empty())
                    .and_then(|inputs| Some(result(node, &inputs).ok()?.value_type)),
            };
            types.insert(id, value_type);
        } else if !types.contains_key(&**id) {
            types.insert(id, None);
            pending.push((input, true));
            pending.extend(ports(node).into_iter().map(|port| (port, false)));
        }
    }
    graph.output.maps.iter().filter_map(|(name, map)| Some((name.clone(), type_of(&types, &map.input)?))).collect()
}

/// The names of a node's fields that hold the path of a file.
pub fn file_fields(node: &mut Node) -> Vec<&'static str> {
    node.kind_mut().files_mut().into_iter().map(|(field, _)| field).collect()
}

/// Changes the path of each file that a graph names, and that the graphs which it carries do.
pub fn change_paths(graph: &mut MaterialGraph, change: &dyn Fn(&str) -> String) {
    graph.uses.values_mut().for_each(|carried| change_paths(Arc::make_mut(carried), change));
    let mut nodes: Vec<&mut Node> = graph.nodes.values_mut().collect();
    let mut ports = graph.output.ports_mut();
    ports.extend(graph.strands.values_mut().flat_map(StrandLayer::ports_mut));
    loop {
        nodes.extend(
            ports
                .drain(..)
                .filter_map(|(_, input)| if let Input::Inline(node) = input { Some(&mut **node) } else { None }),
        );
        let Some(node) = nodes.pop() else { return };
        node.kind_mut().files_mut().into_iter().for_each(|(_, path)| path.change(change));
        ports = node.kind_mut().ports_mut();
    }
}

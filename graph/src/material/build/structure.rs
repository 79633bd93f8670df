//! The checks that do not depend on how a graph is used.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::inline::hoisted;
use crate::GraphError;
use crate::error::{printable, suggestion};
use crate::material::kind::{Fault, Wiring};
use crate::material::nodes::Node;
use crate::material::{Input, MaterialGraph, PbrOutput, Value, is_blank, keyed};

/// A graph whose references all resolve. Nodes are known by their position among the sorted ids.
#[derive(Debug)]
pub(in crate::material) struct Structure {
    pub graph: MaterialGraph,
    pub ids: Vec<String>,
    /// For each node, what feeds each of its ports.
    pub wires: Vec<Vec<Wire>>,
    /// What feeds each of the output's ports.
    pub outputs: Vec<Wire>,
    /// For each strand layer, by name, what feeds each of its ports.
    pub layers: BTreeMap<String, Vec<Wire>>,
    /// Every node, after those that feed it.
    pub order: Vec<usize>,
    /// The position of each `GraphInput`, by its name.
    pub inputs: FxHashMap<String, usize>,
    /// The position of each bound channel and each extra among the output's ports, by its name.
    pub ports: FxHashMap<String, usize>,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::material) enum Wire {
    Literal(Value),
    Param(usize),
    Node(usize),
}

impl Wire {
    pub fn node(self) -> Option<usize> {
        if let Self::Node(position) = self { Some(position) } else { None }
    }
}

impl Structure {
    pub fn check(graph: &MaterialGraph) -> Result<Self, GraphError> {
        check_extras(&graph.output)?;
        let graph = hoisted(graph)?;
        check_header(&graph)?;
        let inputs = check_nodes(&graph)?;
        check_strands(&graph)?;

        let ids = graph.nodes.keys().cloned().collect();
        let ports = graph.output.ports().into_iter().map(|port| port.0.to_owned()).zip(0..).collect();
        let mut structure = Self {
            graph,
            ids,
            wires: Vec::new(),
            outputs: Vec::new(),
            layers: BTreeMap::new(),
            order: Vec::new(),
            inputs,
            ports,
        };
        structure.resolve()?;
        structure.order = structure.dependency_order()?;
        Ok(structure)
    }

    pub fn position(&self, id: &str) -> Option<usize> {
        self.ids.binary_search_by(|known| known.as_str().cmp(id)).ok()
    }

    pub fn node(&self, position: usize) -> &Node {
        &self.graph.nodes[&self.ids[position]]
    }

    pub fn path(&self, position: usize) -> String {
        keyed("nodes", &self.ids[position])
    }

    /// The wires of the ports that a node's formula reads.
    pub fn wires_read(&self, position: usize) -> impl Iterator<Item = Wire> {
        let kind = self.node(position).kind();
        kind.ports()
            .into_iter()
            .zip(&self.wires[position])
            .filter(|(port, _)| kind.reads(port.0))
            .map(|(_, &wire)| wire)
    }

    /// What feeds the outputs and the strand layers, which are wanted for their own sake.
    pub fn ends(&self) -> impl Iterator<Item = Wire> {
        self.outputs.iter().chain(self.layers.values().flatten()).copied()
    }

    /// For each node, whether an output or a strand layer depends on it.
    pub fn used(&self) -> Vec<bool> {
        let mut used = vec![false; self.ids.len()];
        self.ends().filter_map(Wire::node).for_each(|position| used[position] = true);
        for &position in self.order.iter().rev() {
            if used[position] {
                self.wires_read(position).filter_map(Wire::node).for_each(|source| used[source] = true);
            }
        }
        used
    }

    pub fn no_such_node(&self, id: &str) -> String {
        let ids: Vec<&str> = self.ids.iter().map(String::as_str).collect();
        format!("unknown node `{}`{}", printable(id), suggestion(id, &ids))
    }

    fn resolve(&mut self) -> Result<(), GraphError> {
        let params: FxHashMap<&str, usize> =
            self.graph.params.iter().map(|param| param.name.as_str()).zip(0..).collect();
        let wire = |input: &Input| match input {
            Input::Const(value) if value.is_finite() => Ok(Wire::Literal(*value)),
            Input::Param(name) => {
                params.get(name.as_str()).map(|&at| Wire::Param(at)).ok_or_else(|| self.graph.no_such_param(name))
            }
            Input::Node(id) => match self.position(id).ok_or_else(|| self.no_such_node(id))? {
                position if matches!(self.node(position), Node::Comment(_)) => {
                    Err(format!("`{}` is a comment, and has no value", printable(id)))
                }
                position => Ok(Wire::Node(position)),
            },
            _ => Err("a literal must be finite".to_owned()),
        };
        let wires = |owner: &dyn Wiring, collection: &str, id: &str| {
            let refuse = |port: &str, reason: String| Fault::port(port, reason).at(&keyed(collection, id));
            let ports = owner.ports().into_iter();
            ports
                .map(|(port, _, input)| wire(input).map_err(|reason| refuse(port, reason)))
                .collect::<Result<Vec<_>, _>>()
        };
        let nodes =
            self.graph.nodes.iter().map(|(id, node)| wires(node.kind(), "nodes", id)).collect::<Result<_, _>>()?;
        let outputs = self.graph.output.ports().into_iter();
        let outputs =
            outputs.map(|(port, _, input)| wire(input).map_err(|reason| GraphError::new(output_path(port), reason)));
        let outputs = outputs.collect::<Result<_, _>>()?;
        let layers = self.graph.strands.iter().map(|(name, layer)| Ok((name.clone(), wires(layer, "strands", name)?)));
        let layers = layers.collect::<Result<_, GraphError>>()?;
        (self.wires, self.outputs, self.layers) = (nodes, outputs, layers);
        Ok(())
    }

    /// Depth first, with a stack of its own, since a chain may be of any length.
    fn dependency_order(&self) -> Result<Vec<usize>, GraphError> {
        #[derive(Clone, Copy, PartialEq)]
        enum State {
            Unseen,
            Waiting,
            Done,
        }
        let mut states = vec![State::Unseen; self.ids.len()];
        let mut order = Vec::with_capacity(states.len());
        for start in 0..states.len() {
            let mut trail = Vec::from_iter((states[start] == State::Unseen).then_some((start, 0)));
            while let Some((position, port)) = trail.pop() {
                states[position] = State::Waiting;
                let Some(wire) = self.wires[position].get(port) else {
                    states[position] = State::Done;
                    order.push(position);
                    continue;
                };
                trail.push((position, port + 1));
                match wire.node().map(|source| (source, states[source])) {
                    Some((source, State::Unseen)) => trail.push((source, 0)),
                    Some((source, State::Waiting)) => return Err(self.cycle(&trail, source, position, port)),
                    _ => {}
                }
            }
        }
        Ok(order)
    }

    fn cycle(&self, trail: &[(usize, usize)], start: usize, reader: usize, port: usize) -> GraphError {
        let round = trail.iter().map(|step| step.0).skip_while(|&position| position != start).chain([start]);
        let mut names: Vec<String> = round.map(|position| printable(&self.ids[position])).collect();
        if names.len() > 20 {
            names.splice(10..names.len() - 10, ["…".to_owned()]);
        }
        let port = self.node(reader).kind().ports()[port].0;
        Fault::port(port, format!("cycle: {}", names.join(" -> "))).at(&self.path(reader))
    }
}

pub(in crate::material) fn output_path(port: &str) -> String {
    format!("output.{}", printable(port))
}

fn check_extras(output: &PbrOutput) -> Result<(), GraphError> {
    match output.extra.keys().find(|name| is_blank(name) || PbrOutput::CHANNELS.contains(&name.as_str())) {
        Some(name) => {
            Err(GraphError::new(keyed("output.extra", name), "an extra needs a name that is not blank or a channel's"))
        }
        None => Ok(()),
    }
}

fn check_header(graph: &MaterialGraph) -> Result<(), GraphError> {
    if is_blank(&graph.id) {
        return Err(GraphError::new("id", "a graph needs an id"));
    }
    if let Some(axis) = graph.tile_metres.iter().flatten().position(|&metres| !(metres.is_finite() && metres > 0.0)) {
        return Err(GraphError::new(format!("tile_metres[{axis}]"), "it must be finite and above 0"));
    }
    let mut names = FxHashSet::default();
    for param in &graph.params {
        param.check()?;
        if !names.insert(&param.name) {
            return Err(GraphError::new(keyed("params", &param.name), "two parameters have this name"));
        }
    }
    Ok(())
}

/// Checks each node's fields, and returns the graph's inputs.
fn check_nodes(graph: &MaterialGraph) -> Result<FxHashMap<String, usize>, GraphError> {
    let mut inputs = FxHashMap::default();
    for (position, (id, node)) in graph.nodes.iter().enumerate() {
        let mut check = || {
            if is_blank(id) {
                return Err(Fault::node("a node needs an id"));
            }
            node.kind().check_fields()?;
            node.kind().check()?;
            let repeats =
                matches!(node, Node::GraphInput(input) if inputs.insert(input.name.clone(), position).is_some());
            Fault::unless(!repeats, "name", "another GraphInput has this name")
        };
        check().map_err(|fault| fault.at(&keyed("nodes", id)))?;
    }
    Ok(inputs)
}

/// Checks each layer's fields, and that each `StrandRelief` names a layer.
fn check_strands(graph: &MaterialGraph) -> Result<(), GraphError> {
    for (name, layer) in &graph.strands {
        let checked = if is_blank(name) { Err(Fault::node("a layer needs a name")) } else { layer.check_fields() };
        checked.map_err(|fault| fault.at(&keyed("strands", name)))?;
    }
    for (id, node) in &graph.nodes {
        if let Node::StrandRelief(relief) = node {
            graph.check_layer(&relief.layer).map_err(|reason| Fault::field("layer", reason).at(&keyed("nodes", id)))?;
        }
    }
    Ok(())
}

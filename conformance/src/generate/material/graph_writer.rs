//! A graph that grows a node at a time, and is valid after each.

use matbake_graph::describe::{self, Accepts, FAMILIES, Form, NodeInfo, PortInfo};
use matbake_graph::nodes::Node;
use matbake_graph::{Graph, MaterialGraph, MaterialGraphLibrary, Period, Request, Signal, ValueType};
use matbake_ir::Size;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json, json};

use super::MAX_LATTICE;
use super::settings::{between, literal, param_value, settings};
use crate::generate::Random;

/// Resamplers multiply their sources, so a node that takes more than this is left unread.
const MAX_NODE_OPS: usize = 2500;

/// How often a node is drawn again before its kind is given up.
const ATTEMPTS: u32 = 40;

const TYPES: [ValueType; 3] = [ValueType::Float, ValueType::Color, ValueType::Vec2];

/// A node that bakes, and so can be wired to.
struct Source {
    id: String,
    signal: Signal,
    varies: bool,
    has_planes: bool,
    is_read: bool,
}

pub(super) struct GraphWriter<'a> {
    random: &'a mut Random,
    library: &'a MaterialGraphLibrary,
    graph: MaterialGraph,
    sources: Vec<Source>,
    /// The sources that what is being drawn reads.
    wired: Vec<usize>,
}

impl<'a> GraphWriter<'a> {
    /// A graph with parameters, and no nodes yet.
    pub fn new(random: &'a mut Random, library: &'a MaterialGraphLibrary, id: &str) -> Self {
        let mut graph = MaterialGraph::default();
        id.clone_into(&mut graph.id);
        graph.tile_metres = random.percent(20).then_some([2.0, 0.5]);
        for number in 0..random.int(0..=2) {
            let value_type = random.pick(&TYPES[..2]);
            let value = param_value(random, value_type);
            let is_number = value.get("Float").or(value.get("Int")).is_some();
            let range = (is_number && random.percent(50)).then_some([-1, 2]);
            let exposure = random.pick(&["Bake", "Live"]);
            let name = format!("p{number}");
            graph.params.push(typed(json!({ "name": name, "value": value, "range": range, "exposure": exposure })));
        }
        Self { random, library, graph, sources: Vec::new(), wired: Vec::new() }
    }

    pub fn add_input(&mut self) {
        self.add(kind_named("GraphInput"));
    }

    /// Adds a pattern or two, and then this many nodes of any kind.
    pub fn grow(&mut self, nodes: u32) {
        // The first family makes patterns from nothing.
        let patterns = weighted(FAMILIES[0].1.iter());
        let wanted = self.random.int(1..=2) as usize;
        while self.sources.iter().filter(|source| source.varies && tiles(source)).count() < wanted {
            let kind = self.random.weighted(&patterns);
            self.add(kind);
        }
        let kinds = weighted(describe::kinds().filter(|kind| !kind.is_an_image()));
        for left in (0..nodes).rev() {
            let wants_subgraph = !self.library.graphs.is_empty() && self.random.percent(100 / (left + 1));
            let kind = if wants_subgraph { kind_named("Subgraph") } else { self.random.weighted(&kinds) };
            self.add(kind);
        }
    }

    /// Wires some channels, first to the nodes that nothing reads yet.
    pub fn finish(mut self) -> MaterialGraph {
        let mut channels = ["roughness", "metallic", "occlusion", "height", "emissive", "opacity", "base_color"];
        self.random.shuffle(&mut channels);
        let is_shown = |source: &&Source| source.varies && tiles(source);
        let mut shown: Vec<&Source> = self.sources.iter().rev().filter(is_shown).collect();
        shown.sort_by_key(|source| source.is_read);
        let unread = shown.iter().filter(|source| !source.is_read).count();
        let wire = |source: &Source| match source.signal.value_type {
            ValueType::Vec2 => json!({ "Inline": { "Decompose": { "input": { "Node": source.id }, "channel": "G" } } }),
            _ => json!({ "Node": source.id }),
        };

        let mut output = json!({ "normal_strength": between(self.random, 0.0, 0.2) });
        if self.random.percent(40) {
            output["extra"] = json!({ "mask": wire(shown[0]) });
        }
        let count = unread.max(self.random.int(1..=2) as usize);
        for (channel, source) in channels.into_iter().zip(shown.into_iter().take(count)) {
            let (mut wider, before) = (output.clone(), self.graph.output.clone());
            wider[channel] = wire(source);
            self.graph.output = typed(wider.clone());
            // Two periods can have a common multiple that is too great.
            if self.graph.build_in(self.library).is_ok() { output = wider } else { self.graph.output = before }
        }
        self.graph
    }

    fn add(&mut self, kind: &NodeInfo) {
        let id = format!("{}{}", self.random.pick(&["n", "n", "height ", "é", "🧱"]), self.graph.nodes.len());
        for _ in 0..ATTEMPTS {
            self.wired.clear();
            let mut graph = self.graph.clone();
            let Some(node) = self.node(kind, &mut graph) else { return };
            graph.nodes.insert(id.clone(), node);
            if self.accept(graph, &id, kind) {
                return;
            }
        }
    }

    /// Takes `graph` as the writer, if its new node is valid and worth having.
    fn accept(&mut self, graph: MaterialGraph, id: &str, kind: &NodeInfo) -> bool {
        let Ok(material) = graph.build_in(self.library) else { return false };
        let Some(signal) = material.port(id) else {
            self.graph = graph;
            return true;
        };
        // What does not tile is only of use to a node that makes it tile again.
        let stays_free = signal.period == Period::Free && self.wired.iter().any(|&at| !tiles(&self.sources[at]));
        if stays_free || signal.lattice.iter().chain(&material.finest_lattice()).any(|&cells| cells > MAX_LATTICE) {
            return false;
        }
        self.graph = graph;

        // A node that a bake refuses stays in the graph, where it must do no harm.
        let size = Size::new(MAX_LATTICE, MAX_LATTICE);
        let request = Request::new(size, 0, MAX_NODE_OPS).of_node(id);
        if let Ok(plan) = Graph::from(material).lower(&request) {
            // A constant folds to its lanes and the op that joins them.
            let is_constant = plan.expr.ops() <= 4 && plan.planes.is_empty() && kind.name != "Uv";
            let varies = !is_constant;
            let has_planes = !plan.planes.is_empty();
            self.wired.iter().for_each(|&at| self.sources[at].is_read |= varies && signal.period != Period::Free);
            self.sources.push(Source { id: id.to_owned(), signal, varies, has_planes, is_read: false });
        }
        true
    }

    /// A node of this kind. What else it needs is added to `graph`.
    fn node(&mut self, kind: &NodeInfo, graph: &mut MaterialGraph) -> Option<Node> {
        let mut fields = settings(self.random, kind);
        self.wire_ports(kind.ports, &mut fields, |_| true);
        match kind.name {
            "Subgraph" => fields = self.subgraph()?,
            "Glsl" => {
                let (a, b) = (self.wire(Accepts::Any, 90, |_| true), self.wire(Accepts::Any, 90, |_| true));
                let a = json!({ "Inline": { "Decompose": { "input": a } } });
                fields.insert("inputs".into(), json!({ "a": a, "b": b }));
                fields.insert("code".into(), json!(self.random.pick(&super::CODE)));
            }
            "GraphInput" => {
                let value_type = self.random.pick(&TYPES);
                let (name, default) = (format!("in{}", graph.nodes.len()), literal(self.random, value_type));
                fields = typed(json!({ "name": name, "value_type": value_type, "default": default }));
            }
            "StrandRelief" => drop(fields.insert("layer".into(), json!(self.strand_layer(graph)))),
            _ => {}
        }
        Some(typed(json!({ kind.name: fields })))
    }

    fn subgraph(&mut self) -> Option<Map<String, Json>> {
        let graphs: Vec<(&String, &MaterialGraph)> = self.library.graphs.iter().collect();
        let (key, inner) = (!graphs.is_empty()).then(|| self.random.pick(&graphs))?;
        let (mut params, mut inputs) = (Map::new(), Map::new());
        for param in &inner.params {
            if self.random.percent(60) {
                params.insert(param.name.clone(), param_value(self.random, param.value.value_type()));
            }
        }
        for node in inner.nodes.values() {
            if let Node::GraphInput(input) = node
                && self.random.percent(80)
            {
                let accepts = if input.value_type == ValueType::Vec2 { Accepts::Vec2 } else { Accepts::FloatOrColor };
                inputs.insert(input.name.clone(), self.wire(accepts, 90, |_| true));
            }
        }
        let output = &inner.output;
        let channels = [
            (json!("BaseColor"), Some(&output.base_color)),
            (json!("Roughness"), Some(&output.roughness)),
            (json!("Metallic"), Some(&output.metallic)),
            (json!("Occlusion"), Some(&output.occlusion)),
            (json!("Height"), output.height.as_ref()),
            (json!("Emissive"), output.emissive.as_ref()),
            (json!("Opacity"), output.opacity.as_ref()),
            (json!({ "Extra": "mask" }), output.extra.get("mask")),
        ];
        let weight =
            |input: &matbake_graph::Input| if matches!(input, matbake_graph::Input::Const(_)) { 1 } else { 30 };
        let bound: Vec<(u32, Json)> =
            channels.into_iter().filter_map(|(name, input)| Some((weight(input?), name))).collect();
        let output = self.random.weighted(&bound);
        Some(typed(json!({ "graph": key, "params": params, "inputs": inputs, "output": output })))
    }

    /// The name of a layer: one that the graph has, or a new one.
    fn strand_layer(&mut self, graph: &mut MaterialGraph) -> String {
        if let Some(name) = graph.strands.keys().next().filter(|_| self.random.percent(50)) {
            return name.clone();
        }
        let mut fields = settings(self.random, &describe::STRAND_LAYER);
        // A filter under a layer's input is computed at 512², whatever the size of the bake.
        self.wire_ports(describe::STRAND_LAYER.ports, &mut fields, |source| !source.has_planes);
        let name = format!("layer{}", graph.strands.len());
        graph.strands.insert(name.clone(), typed(fields.into()));
        name
    }

    /// The first port is nearly always given a pattern, or the node would have nothing to work on.
    fn wire_ports(&mut self, ports: &[PortInfo], fields: &mut Map<String, Json>, allows: fn(&Source) -> bool) {
        for (position, port) in ports.iter().enumerate() {
            if position == 0 || self.random.percent(90) {
                let input = self.wire(port.accepts, if position == 0 { 97 } else { 65 }, allows);
                fields.insert(port.name.to_owned(), input);
            }
        }
    }

    /// An `Input` that a port takes, which is a node with this chance.
    fn wire(&mut self, accepts: Accepts, node_percent: u32, allows: fn(&Source) -> bool) -> Json {
        let types = match accepts {
            Accepts::Float | Accepts::Color | Accepts::FloatOrColor => &TYPES[..2],
            Accepts::Vec2 => &TYPES[2..],
            Accepts::Direction | Accepts::Any => &TYPES[..],
        };
        let weight = |at: usize, source: &Source| match (source.varies, source.is_read) {
            _ if self.wired.contains(&at) => 1,
            (true, false) => 60,
            (true, true) => 15,
            (false, _) if self.wired.is_empty() => 4,
            (false, _) => 60,
        };
        let fits = |(_, source): &(usize, &Source)| types.contains(&source.signal.value_type) && allows(source);
        let sources: Vec<(u32, usize)> =
            self.sources.iter().enumerate().filter(fits).map(|(at, source)| (weight(at, source), at)).collect();
        if !sources.is_empty() && self.random.percent(node_percent) {
            let at = self.random.weighted(&sources);
            // One signal at two ports tends to cancel out.
            if !self.wired.contains(&at) || self.random.percent(20) {
                self.wired.push(at);
                let id = &self.sources[at].id;
                return if self.random.percent(15) {
                    json!({ "Inline": self.graph.nodes[id] })
                } else {
                    json!({ "Node": id })
                };
            }
        }
        let value_type = self.random.pick(types);
        match self.graph.params.iter().find(|param| param.value.value_type() == value_type) {
            Some(param) if self.random.percent(60) => json!({ "Param": param.name }),
            _ => json!({ "Const": literal(self.random, value_type) }),
        }
    }
}

fn tiles(source: &Source) -> bool {
    source.signal.period != Period::Free
}

fn kind_named(name: &str) -> &'static NodeInfo {
    describe::kinds().find(|kind| kind.name == name).expect("the generator names only nodes that exist")
}

/// A node with many modes comes more often, so that each mode has its turn.
fn weighted(kinds: impl Iterator<Item = &'static NodeInfo>) -> Vec<(u32, &'static NodeInfo)> {
    let modes = |form| if let Form::Choice(variants) = form { variants.len() as u32 } else { 0 };
    kinds.map(|kind| (4 + kind.fields.iter().map(|field| modes(field.form)).sum::<u32>(), kind)).collect()
}

pub(crate) fn typed<T: DeserializeOwned>(json: Json) -> T {
    T::deserialize(&json).unwrap_or_else(|error| panic!("a description does not match its reader: {error} in {json}"))
}

//! Builds the network from a file, and from the definitions that it names.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use matbake_graph::{File, GraphError, GraphErrorKind, GraphWarning, keyed, printable};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::wires::{self, Wire};
use super::{Children, Control, Kind, Network, Node, NodeId, Port, TOP, Widget, undefined};
use crate::read::{Definitions, Model, Source, json};

/// The most nodes and wires, with those inside every use of a definition.
const MAX_ITEMS: usize = 200_000;
/// How deep subgraphs and definitions may nest.
const MAX_DEPTH: usize = 64;
/// The most bytes of names, values and widgets, counted in the same way.
const MAX_MIB: usize = 256;
const MAX_GENERIC_SIZE: usize = 256;

/// The keys of a node that are not parameters, in files so old that those are keys too.
const NOT_PARAMETERS: [&str; 9] =
    ["name", "type", "node_position", "nodes", "connections", "shader_model", "model_data", "widgets", "ports"];

/// What else a load has found, which no parameter can change.
#[derive(Debug, Default)]
pub(crate) struct Loaded {
    /// The definitions that were read, by type.
    pub definitions: BTreeMap<String, File>,
    pub asked_for: BTreeSet<PathBuf>,
    /// The models of the types whose globals other nodes include.
    pub included: FxHashMap<String, Arc<Model>>,
    pub warnings: Vec<GraphWarning>,
}

struct Loader<'d> {
    definitions: &'d Definitions,
    found: FxHashMap<String, Option<Arc<Source>>>,
    /// By the address of their JSON, which `found` keeps alive, and their generic size.
    models: FxHashMap<(usize, usize), Arc<Model>>,
    network: Network,
    /// Those of a subgraph come before those around it.
    wires: Vec<Wire>,
    items: usize,
    bytes: usize,
    /// The types that have no definition.
    warned: FxHashSet<Arc<str>>,
    loaded: Loaded,
}

/// A node as a file writes it.
#[derive(Clone, Copy)]
struct Written<'a> {
    source: &'a Arc<Source>,
    json: &'a Value,
    /// Its path in that file, with a dot after it unless it is the top node.
    path: &'a str,
}

pub(crate) fn load(source: &Arc<Source>, definitions: &Definitions) -> Result<(Network, Loaded), GraphError> {
    if !is_graph(&source.json) {
        let error = GraphError::new("document", "a .ptex file holds a graph, with `nodes` and `connections`");
        return Err(error.of_kind(GraphErrorKind::Form));
    }
    let (found, models, wires, items, bytes, warned, loaded) = Default::default();
    let mut loader =
        Loader { definitions, found, models, network: Network::default(), wires, items, bytes, warned, loaded };
    loader.node(Written { source, json: &source.json, path: "" }, None, 0)?;
    loader.network.push_all()?;
    wires::connect(&mut loader.network, &loader.wires)?;
    Ok((loader.network, loader.loaded))
}

fn is_graph(json: &Value) -> bool {
    json.get("connections").is_some() || json.get("nodes").is_some()
}

impl Loader<'_> {
    fn node(&mut self, written: Written<'_>, parent: Option<NodeId>, depth: usize) -> Result<NodeId, GraphError> {
        let (id, (own_seed, is_locked)) = (self.network.nodes.len(), seed_of(written.json));
        let around =
            parent.map_or((0.0, true), |graph| (self.network.nodes[graph].seed, self.network.nodes[graph].is_reseeded));
        let (inherited, is_reseeded) = if is_locked && id != TOP { (0.0, false) } else { around };
        let (name, seed) = (json::text(written.json, "name"), own_seed + inherited);
        let (defined_as, values, inputs) = Default::default();
        self.network.nodes.push(Node {
            name,
            defined_as,
            parent,
            kind: Kind::Inert,
            values,
            seed,
            is_reseeded,
            inputs,
        });
        self.count(id, 1)?;
        stacker::maybe_grow(128 << 10, 1 << 20, || self.fill(id, written, None, depth))?;
        Ok(id)
    }

    fn count(&mut self, node: NodeId, items: usize) -> Result<(), GraphError> {
        self.items += items;
        if self.bytes > MAX_MIB << 20 {
            return Err(self
                .network
                .error(node, format!("the graph's values take more than the limit of {MAX_MIB} MiB")));
        }
        if self.items <= MAX_ITEMS {
            return Ok(());
        }
        Err(self.network.error(node, format!("the graph has more than the limit of {MAX_ITEMS} nodes and wires")))
    }

    /// Gives a node its kind and its values.
    fn fill(&mut self, id: NodeId, written: Written<'_>, size: Option<usize>, depth: usize) -> Result<(), GraphError> {
        if depth > MAX_DEPTH {
            let reason = format!("subgraphs and definitions are nested deeper than the limit of {MAX_DEPTH}");
            return Err(self.network.error(id, reason));
        }
        let json = written.json;
        self.bytes += written.path.len() + json::bytes(&json["name"]) + json::bytes(&json["widgets"]);
        let size = size.or_else(|| json.get("generic_size").and_then(json::as_index));
        let renamed = renamed(json).filter(|_| !written.path.is_empty());
        let kind = if renamed.is_some() { None } else { self.kind(id, written, size.unwrap_or(1), depth)? };
        if let Some(kind) = kind {
            self.network.nodes[id].kind = kind;
        } else {
            let type_name = renamed.unwrap_or(json::string(json, "type"));
            let Some(source) = self.definition(id, type_name)? else {
                self.network.nodes[id].kind = Kind::Undefined(printable(type_name).into());
                return Ok(());
            };
            self.network.nodes[id].defined_as.get_or_insert_with(|| type_name.to_owned());
            self.fill(id, Written { source: &source, json: &source.json, path: "" }, size, depth + 1)?;
        }
        let (holder, is_old) = json.get("parameters").map_or((json, true), |parameters| (parameters, false));
        for (name, value) in holder.as_object().into_iter().flatten() {
            if !(is_old && NOT_PARAMETERS.contains(&&**name)) {
                self.bytes += name.len() + json::bytes(value);
                self.network.store(id, name, value);
            }
        }
        Ok(())
    }

    /// What a node's own content or a built-in type makes it.
    fn kind(
        &mut self,
        id: NodeId,
        written: Written<'_>,
        size: usize,
        depth: usize,
    ) -> Result<Option<Kind>, GraphError> {
        const BRUSH: &str = "a brush only paints on a mesh";
        const SDF: &str =
            "an EasySDF node's shader is made by Material Maker itself; use the `sd…` and `sdf3d_…` nodes";
        let json = written.json;
        let has = |key: &str| json.get(key).is_some();
        let is_material = json.get("shader_model").is_some_and(|model| model.get("preview_shader").is_some());
        Ok(Some(match json::string(json, "type") {
            _ if is_graph(json) && !is_material => self.graph(id, written, depth)?,
            _ if has("is_brush") && !is_material => Kind::Refused(BRUSH),
            _ if has("shader_model") => Kind::Shader(self.model(id, written, "shader_model", size)?),
            _ if has("sdf_scene") => Kind::Refused(SDF),
            _ if has("model_data") => Kind::Shader(self.model(id, written, "model_data", size)?),
            kind if has("widgets") || kind == "remote" => Kind::Remote(Widget::all(json::list(json, "widgets"))),
            "graph" => Kind::Graph(Arc::default()),
            "ios" => Kind::Ports,
            "switch" => Kind::Switch { outputs: 1 },
            "reroute" => Kind::Reroute,
            "portal" => Kind::Portal { is_exit: json::flag(json, "io") },
            "buffer" => Kind::Buffer { has_options: json::number(json, "version") == Some(2.0) },
            "iterate_buffer" => Kind::IterateBuffer,
            "image" => Kind::Image,
            "export" => Kind::Export,
            "comment" | "comment_line" | "debug" | "shader" | "material_export" => Kind::Inert,
            "text" => {
                Kind::Refused("a `text` node needs Godot's font renderer; save its picture, and use an `image` node")
            }
            "meshmap" => Kind::Refused("a `meshmap` node needs a mesh; save its picture, and use an `image` node"),
            "webcam" => Kind::Refused("a `webcam` node needs a camera"),
            "sdf" => Kind::Refused(SDF),
            kind if kind.starts_with("website:") => Kind::Refused(
                "its type is downloaded from Material Maker's website; make the node editable, and save again",
            ),
            _ => return Ok(None),
        }))
    }

    fn definition(&mut self, id: NodeId, type_name: &str) -> Result<Option<Arc<Source>>, GraphError> {
        if let Some(known) = self.found.get(type_name) {
            return Ok(known.clone());
        }
        let found = self.definitions.find(type_name, &mut self.loaded.asked_for).map_err(|mut error| {
            error.reason = format!("in the definition of `{}`: {}", printable(type_name), error.reason);
            error.path = self.network.path(id);
            error
        })?;
        if let Some(absence) = self.loaded.definitions.is_empty().then(|| self.definitions.absence()).flatten() {
            return Err(self
                .network
                .error(id, format!("the type `{}` is not built in, so {absence}", printable(type_name))));
        }
        let (file, source) = found.unzip();
        self.loaded.definitions.extend(file.map(|file| (type_name.to_owned(), file)));
        self.found.insert(type_name.to_owned(), source.clone());
        Ok(source)
    }

    fn model(&mut self, id: NodeId, written: Written<'_>, key: &str, size: usize) -> Result<Arc<Model>, GraphError> {
        if size > MAX_GENERIC_SIZE {
            return Err(self.network.error(id, format!("its `generic_size` is over the limit of {MAX_GENERIC_SIZE}")));
        }
        let json = &written.json[key];
        let identity = (std::ptr::from_ref(json).addr(), size);
        if let Some(known) = self.models.get(&identity) {
            return Ok(known.clone());
        }
        let entries: usize = ["inputs", "parameters", "outputs"].map(|key| json::list(json, key).len()).iter().sum();
        self.count(id, entries * size.saturating_sub(1))?;
        let model = Arc::new(Model::new(written.source.clone(), format!("{}{key}", written.path), json, size));
        self.models.insert(identity, model.clone());
        for type_name in &model.includes {
            if !self.loaded.included.contains_key(type_name)
                && let Some(source) = self.definition(id, type_name)?
                && let Some(json) = source.json.get("shader_model")
            {
                let included = Model::new(source.clone(), "shader_model".to_owned(), json, 1);
                self.loaded.included.insert(type_name.clone(), Arc::new(included));
            }
        }
        Ok(model)
    }

    fn graph(&mut self, id: NodeId, written: Written<'_>, depth: usize) -> Result<Kind, GraphError> {
        let mut children = Children::default();
        for json in json::list(written.json, "nodes") {
            let name = json::text(json, "name");
            let path = format!("{}{}.", written.path, keyed("nodes", &name));
            let child = self.node(Written { json, path: &path, ..written }, Some(id), depth + 1)?;
            if let Kind::Undefined(type_name) = &self.network.nodes[child].kind {
                if id == TOP && name == "Material" {
                    return Err(self.network.error(child, undefined(type_name)));
                }
                if self.warned.insert(type_name.clone()) {
                    let message = format!(
                        "there is no definition of its type, `{type_name}`, so no map that needs it can be baked"
                    );
                    self.loaded.warnings.push(GraphWarning::new(self.network.path(child), message));
                }
            }
            children.in_order.push(child);
            children.by_name.entry(name).or_insert(child);
            if let Kind::Remote(widgets) = &self.network.nodes[child].kind {
                for (at, widget) in
                    widgets.iter().enumerate().filter(|(_, widget)| matches!(widget.control, Control::Named))
                {
                    children.named_parameters.entry(widget.name.clone()).or_insert((child, at));
                }
            }
        }
        let connections = connections(written.json);
        self.count(id, connections.len())?;
        for ((from, from_port), (to, to_port)) in connections {
            let end = |name: &str, ports: &str| {
                let node = *children.by_name.get(name)?;
                if self.network.children(node).is_some() { self.network.child(node, ports) } else { Some(node) }
            };
            if let (Some(from), Some(to)) = (end(from, "gen_outputs"), end(to, "gen_inputs")) {
                self.wires.push(Wire { from: Port { node: from, index: from_port }, to, input: to_port });
            }
        }
        Ok(Kind::Graph(Arc::new(children)))
    }
}

/// The type that has taken the place of an old node's content.
fn renamed(json: &Value) -> Option<&'static str> {
    if is_graph(json) {
        return (json::string(json, "label") == "HBAO").then_some("hbao");
    }
    (json::string(json.get("shader_model")?, "name") == "Levels").then_some("height_blend_levels")
}

/// A node's own seed, and whether it is locked.
fn seed_of(json: &Value) -> (f64, bool) {
    let is_locked = json::flag(json, "seed_locked");
    match ["seed_int", "seed", "seed_value"].map(|key| json::number(json, key)) {
        [Some(whole), ..] => (whole / 4_294_967_296.0, is_locked),
        [_, Some(seed), _] => (seed, is_locked),
        [.., Some(seed)] => (seed, true),
        _ => {
            let [x, y] = json.get("node_position").and_then(json::point).unwrap_or_default().map(|at| at as i64);
            (((x.wrapping_mul(0x1f1f_1f1f) ^ y) % 65536) as f64, is_locked)
        }
    }
}

/// A node's name, and the number of one of its ports.
type End<'j> = (&'j str, usize);

fn connections(graph: &Value) -> Vec<(End<'_>, End<'_>)> {
    fn end<'j>(json: &'j Value, node: &str, port: &str) -> Option<End<'j>> {
        Some((json.get(node)?.as_str()?, json::as_index(json.get(port)?)?))
    }
    if let Some(targets) = graph.get("connections").and_then(Value::as_object) {
        let ports = targets.iter().filter_map(|(to, ports)| Some((to, ports.as_object()?)));
        let wires = ports.flat_map(|(to, ports)| ports.iter().map(move |(port, from)| (to, port, from)));
        return wires
            .filter_map(|(to, port, from)| Some((end(from, "node", "port")?, (&**to, port.parse().ok()?))))
            .collect();
    }
    let wires = json::list(graph, "connections").iter();
    wires.filter_map(|wire| Some((end(wire, "from", "from_port")?, end(wire, "to", "to_port")?))).collect()
}

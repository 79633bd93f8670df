//! A `.ptex` file as the rest of matbake sees it.

mod material;
mod parameters;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use matbake_graph::plan::{Declaration, NODE, Plan};
use matbake_graph::{File, Files, FrontEnd, Graph, GraphError, OptionId, ParamText, ParamValue, Request};
use matbake_graph::{printable, suggestion};
use serde_json::Value;

use self::material::Material;
pub use self::parameters::Parameter;
use crate::lower::{Images, Output, lower};
use crate::network::{Feed, Kind, Loaded, Network, Node, NodeId, Port, load};
use crate::read::{Definitions, Source, json};

/// The nodes of a subgraph that has a longer name are not listed, since each of their ids would repeat it.
const LONGEST_LISTED: usize = 200;

/// A Material Maker graph, with the definitions of its nodes. Cloning it is cheap.
///
/// Reading it checks only its form. What is wrong with a node, such as its GLSL or a missing image, is an error when a
/// map that needs the node is baked.
#[derive(Clone)]
pub struct Ptex(Arc<Shared>);

struct Shared {
    network: Network,
    loaded: Arc<Loaded>,
    files: Files,
    images: Images,
    material: Material,
    /// The id and kind of each node that the file itself writes, and that has an output.
    listed: Vec<(String, &'static str)>,
}

impl Ptex {
    /// Reads the text of a `.ptex` file. `files` has its images, and its folder is `%PROJECT_PATH%`.
    pub fn parse(text: &str, definitions: &Definitions, files: &Files) -> Result<Self, GraphError> {
        let (network, loaded) = load(&Arc::new(Source::parse(None, text)?), definitions)?;
        Ok(Self::new(network, Arc::new(loaded), files.clone()))
    }

    fn new(mut network: Network, loaded: Arc<Loaded>, files: Files) -> Self {
        network.follow_all();
        let nodes = || network.nodes.iter().enumerate();
        let images = nodes().filter(|(_, node)| matches!(node.kind, Kind::Image));
        let images = images.map(|(id, node)| (id, open_image(node, &files))).collect();
        let is_hidden = |node: &Node| {
            let mut around = std::iter::successors(node.parent, |&graph| network.nodes[graph].parent);
            around.any(|graph| {
                network.nodes[graph].defined_as.is_some() || network.nodes[graph].name.len() > LONGEST_LISTED
            })
        };
        let written = nodes().filter(|(_, node)| node.parent.is_some() && !is_hidden(node));
        let listed = written.filter_map(|(id, node)| Some((network.id(id), kind_of(node)?))).collect();
        Self(Arc::new(Shared { material: Material::of(&network), network, loaded, files, images, listed }))
    }

    /// Whether a text is the JSON of a Material Maker graph, and not that of another format.
    pub fn is_ptex(text: &str) -> bool {
        let is_graph = |json: &Value| {
            json.get("nodes").is_some_and(Value::is_array)
                && (json.get("connections").is_some() || json::string(json, "type") == "graph")
        };
        text.contains("\"connections\"") && Source::parse(None, text).is_ok_and(|source| is_graph(&source.json))
    }

    /// The definitions that it uses, in the order of their types' names.
    pub fn definitions(&self) -> Vec<File> {
        self.0.loaded.definitions.values().cloned().collect()
    }

    /// The files of its image nodes, as far as they exist.
    pub fn images(&self) -> Vec<File> {
        self.0.images.values().flatten().cloned().collect()
    }

    /// Every path at which a definition or an image was looked for, also in vain.
    pub fn looked_for(&self) -> Vec<PathBuf> {
        self.0.loaded.asked_for.iter().cloned().chain(self.0.files.asked_for()).collect()
    }

    /// Whether any of its nodes or expressions reads `$time`.
    pub fn uses_time(&self) -> bool {
        let reads = |text: &str| text.contains("$time") || text.contains("$(time)");
        self.0.network.nodes.iter().any(|node| {
            node.values.values().filter_map(Value::as_str).any(reads)
                || node.model().is_some_and(|model| model.templates().any(reads))
        })
    }

    /// What `--node` names: a node's id, perhaps with a colon and the number of an output.
    fn node_output(&self, id: &str) -> Result<Output, GraphError> {
        let network = &self.0.network;
        let numbered = || id.rsplit_once(':').and_then(|(id, index)| Some((network.find(id)?, index.parse().ok()?)));
        let Some((node, index)): Option<(NodeId, usize)> = network.find(id).map(|node| (node, 0)).or_else(numbered)
        else {
            let ids = Vec::from_iter(self.0.listed.iter().map(|(id, _)| &**id));
            let reason = format!("unknown node `{}`{}", printable(id), suggestion(id, &ids));
            return Err(GraphError::new("nodes", reason).about(OptionId::Node));
        };
        let is_export = matches!(network.nodes[node].kind, Kind::Export);
        let feed = if is_export { network.feed(node, index) } else { network.follow(Port { node, index }) };
        if feed == Feed::Unconnected {
            return Err(network.error(node, format!("nothing is wired to its output {index}")).about(OptionId::Node));
        }
        Ok(Output { port: NODE.to_owned(), node, feed, lanes: None, flips_green: false })
    }
}

fn open_image(node: &Node, files: &Files) -> Result<File, String> {
    let path =
        node.value("image").and_then(Value::as_str).filter(|path| !path.is_empty()).ok_or("it names no image")?;
    files.open(path.strip_prefix("%PROJECT_PATH%").map_or(path, |rest| rest.trim_start_matches(['/', '\\'])))
}

fn kind_of(node: &Node) -> Option<&'static str> {
    let built_in = match node.kind {
        Kind::Shader(_) => "shader",
        Kind::Graph(_) => "graph",
        Kind::Switch { .. } => "switch",
        Kind::Reroute => "reroute",
        Kind::Portal { .. } => "portal",
        Kind::Buffer { .. } => "buffer",
        Kind::IterateBuffer => "iterate_buffer",
        Kind::Image => "image",
        Kind::Export => "export",
        Kind::Ports | Kind::Remote(_) | Kind::Inert | Kind::Refused(_) | Kind::Undefined(_) => return None,
    };
    Some(node.defined_as.as_deref().map_or(built_in, |name| ParamText::from(name).as_str()))
}

impl FrontEnd for Ptex {
    fn declare(&self) -> Declaration {
        let mut declaration = self.0.material.declaration.clone();
        declaration.warnings.clone_from(&self.0.loaded.warnings);
        declaration
    }

    fn lower(&self, request: &Request<'_>) -> Result<Plan, GraphError> {
        let Shared { network, loaded, images, material, .. } = &*self.0;
        let outputs = match request.node {
            Some(id) => vec![self.node_output(id)?],
            None => material.outputs(request.channels)?,
        };
        lower((network, loaded, images), &outputs, request)
    }

    fn with_params(&self, values: &BTreeMap<String, ParamValue>) -> Result<Graph, GraphError> {
        let mut network = self.0.network.clone();
        parameters::set(&mut network, values)?;
        Ok(Self::new(network, self.0.loaded.clone(), self.0.files.clone()).into())
    }

    fn nodes(&self) -> Vec<(&str, &'static str)> {
        self.0.listed.iter().map(|(id, kind)| (&**id, *kind)).collect()
    }
}

impl From<Ptex> for Graph {
    fn from(ptex: Ptex) -> Self {
        Self::new(ptex)
    }
}

impl fmt::Debug for Ptex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ptex").field("nodes", &self.0.network.nodes.len()).finish_non_exhaustive()
    }
}

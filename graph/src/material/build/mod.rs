//! From a graph to a [`Material`]: its structure is checked once, and then its signals are inferred
//! once for each way in which it is used.

mod color_ids;
mod coordinates;
mod files;
mod image_use;
mod infer;
mod inline;
pub(super) mod repeats;
mod structure;
mod tiling;
mod used_graphs;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;
use serde::{Serialize, Serializer};

pub(super) use self::coordinates::UvUse;
pub(super) use self::image_use::ImageUses;
pub(super) use self::infer::{Instance, MOST_NODES_INFERRED, Seams};
pub(super) use self::structure::{Structure, Wire, check_header, normalized, output_path};
use super::nodes::Node;
use super::{MaterialGraph, MaterialGraphLibrary, Param, Period, Signal};
use crate::error::Errors;
use crate::param_value::ParamValue;
use crate::{AlphaMode, GraphError, GraphWarning, Place};

/// A graph that is valid and tiles as it says, with all the subgraphs that it uses. Cloning it is cheap.
///
/// It serialises as its graph.
#[derive(Clone, Debug)]
pub struct Material {
    pub(super) root: Arc<Instance>,
    warnings: Arc<OnceLock<Vec<GraphWarning>>>,
    /// What it takes to build it again, if it has settled parameters.
    rebuilding: Option<(Arc<MaterialGraphLibrary>, Seams)>,
}

impl Material {
    pub(super) fn build(
        graph: &MaterialGraph,
        library: &MaterialGraphLibrary,
        seams: Seams,
    ) -> Result<Self, GraphError> {
        let root = infer::infer(graph.recompiled()?.as_ref().unwrap_or(graph), library, seams)?;
        let rebuilding = (!root.settled.is_empty()).then(|| (Arc::new(library.used_by(graph)), seams));
        Ok(Self { root, warnings: Arc::default(), rebuilding })
    }

    /// The same material with other values for some parameters, checked as building checks them.
    ///
    /// It is much quicker than building again, since no type, period or lattice depends on a value. The exception is
    /// a parameter that [is settled](Self::is_settled): if one of those changes, the material is built again.
    pub fn with_params(&self, values: &BTreeMap<String, ParamValue>) -> Result<Self, GraphError> {
        let graph = self.graph().with_params(values)?;
        let has_changed = |&at: &usize| graph.params[at].value.identity() != self.params()[at].value.identity();
        if let Some((library, seams)) = self.rebuilding.as_ref().filter(|_| self.root.settled.iter().any(has_changed)) {
            let root = infer::infer(&graph, library, *seams)?;
            return Ok(Self { root, warnings: Arc::default(), rebuilding: self.rebuilding.clone() });
        }
        Errors::gather(graph.params.iter().filter_map(|param| param.check().err()))?;
        let root = Arc::new(self.root.with_structure(self.root.structure.with_graph(graph)));
        Ok(Self { root, ..self.clone() })
    }

    /// Whether the parameter of this name is [settled](Param::settled), or is handed on to a subgraph's that is.
    pub fn is_settled(&self, name: &str) -> bool {
        self.root.structure.params.get(name).is_some_and(|position| self.root.settled.contains(position))
    }

    /// Where the part at `path` is written, if its graph was compiled from a source file. That graph is the material's
    /// own, or else the subgraph with the key `graph`. [`GraphError::graph`] and [`GraphError::local_path`] give both.
    pub fn locate(&self, graph: Option<&str>, path: &str) -> Option<Place> {
        self.graph_of(graph)?.locate(path)
    }

    /// Its own graph, or the subgraph with this key.
    fn graph_of(&self, key: Option<&str>) -> Option<&MaterialGraph> {
        let Some(key) = key else { return Some(self.graph()) };
        let (mut pending, mut seen) = (vec![&*self.root], FxHashSet::default());
        while let Some(instance) = pending.pop() {
            for (&position, child) in instance.children.iter().filter(|(_, child)| seen.insert(Arc::as_ptr(child))) {
                if matches!(instance.structure.node(position), Node::Subgraph(subgraph) if subgraph.graph == key) {
                    return Some(&child.structure.graph);
                }
                pending.push(child);
            }
        }
        None
    }

    /// Gives errors that were found after building their places in the source files.
    pub(super) fn placed(&self, errors: GraphError) -> GraphError {
        errors.map(|error| match self.graph_of(error.graph()) {
            Some(graph) => graph.place(error),
            None => error,
        })
    }

    #[doc(hidden)]
    pub fn placed_warnings(&self, warnings: Vec<GraphWarning>) -> Vec<GraphWarning> {
        warnings.into_iter().map(|warning| self.graph().warning(warning.path, warning.message)).collect()
    }

    /// The graph's id.
    pub fn id(&self) -> &str {
        &self.graph().id
    }

    /// The graph, with each inline node moved out under an id of its own.
    pub fn graph(&self) -> &MaterialGraph {
        &self.root.structure.graph
    }

    /// What the base colour's alpha means.
    pub fn alpha(&self) -> AlphaMode {
        self.graph().drawn_alpha().mode()
    }

    /// Its parameters.
    pub fn params(&self) -> &[Param] {
        &self.graph().params
    }

    /// The names of the inputs that a `Subgraph` node can wire, in alphabetical order.
    pub fn inputs(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.root.structure.inputs.keys().map(String::as_str).collect();
        names.sort_unstable();
        names
    }

    /// The names of the channels that it writes, and then of its own maps and its extras. A channel at its default is
    /// not among them.
    pub fn outputs(&self) -> Vec<&str> {
        let output = &self.graph().output;
        output.ports().into_iter().map(|port| port.0).filter(|name| output.writes(name)).collect()
    }

    /// The least common multiple of the periods of its outputs and strand layers, or 1 along an axis
    /// where that is above [`MAX_PERIOD`](super::MAX_PERIOD).
    pub fn period(&self) -> Period {
        self.root.period
    }

    /// The finest lattice of any node that an output reads: the least size that it is computed at.
    pub fn finest_lattice(&self) -> [u32; 2] {
        self.root.lattice
    }

    /// Where in its source the node is that first lays as many cells as its [finest lattice](Self::finest_lattice).
    #[doc(hidden)]
    pub fn locate_finest_lattice(&self) -> Option<Place> {
        let (structure, cells) = (&self.root.structure, |[across, down]: [u32; 2]| across.max(down));
        let is_finest = |signal: Signal| cells(signal.lattice) == cells(self.root.lattice);
        let used = structure.used();
        let first = structure.order.iter().find(|&&at| used[at] && self.root.signals[at].is_some_and(is_finest))?;
        self.locate(None, &structure.path(*first))
    }

    /// The type, period and lattice of a node.
    pub fn port(&self, id: &str) -> Option<Signal> {
        self.root.structure.position(id).and_then(|position| self.root.signals[position])
    }

    /// Whether it or a subgraph reads a `Uv` or a `Glsl` node. Only then can it fail to tile in spite of its period.
    pub fn reads_uv(&self) -> bool {
        self.root.uv_use != UvUse::None
    }

    /// Whether it or a subgraph names a file, such as an image.
    pub fn reads_files(&self) -> bool {
        self.root.reads_files
    }

    /// What feeds one of its outputs, as a message names it.
    pub(super) fn source_of(&self, output: &str) -> Option<String> {
        let structure = &self.root.structure;
        Some(match structure.outputs[*structure.ports.get(output)?] {
            Wire::Literal(_) => "a constant".to_owned(),
            Wire::Param(position) => super::keyed("params", &self.params()[position].name),
            Wire::Node(position) => format!("{} ({})", structure.path(position), structure.node(position).name()),
        })
    }

    /// What is valid but probably not meant, such as a node that no output reads.
    pub fn warnings(&self) -> &[GraphWarning] {
        self.warnings.get_or_init(|| super::lints(self))
    }
}

impl Serialize for Material {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.graph().serialize(serializer)
    }
}

//! Reads a job's inputs, and builds their graphs with its parameters.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use matbake_bake::{Container, Depth, Preset};
use matbake_graph::{Graph, Material};
use matbake_mtlx::Mtlx;
use web_time::Instant;

use super::spec::JobSpec;
use crate::error::{Error, Result};
use crate::input::{Input, Libraries, Origin, ParamSetting, Purpose, Source, is_import};

/// One graph that the inputs name, or why it is no good.
pub struct Loaded {
    pub origin: Origin,
    pub graph: Result<Graph>,
    /// How long reading and validating it took.
    pub time: Duration,
}

impl JobSpec {
    /// Every graph of every input, with the job's parameters set. The error has those of all the inputs.
    pub fn graphs(&self) -> Result<Vec<(Origin, Graph)>> {
        self.graphs_of(&self.inputs, self.node.is_some())
    }

    /// Its one graph, with the job's parameters set. It is an error if there are several, or if that is no material.
    pub fn material(&self) -> Result<Material> {
        match &self.graphs()?[..] {
            [(origin, graph)] => graph.material().cloned().ok_or_else(|| origin.refusal("it is not a material graph")),
            graphs => Err(Error::invalid(format!("expected one material, and the inputs hold {}", graphs.len()))),
        }
    }

    /// The graphs of some of its inputs. Their outputs need not tile if they are `for_nodes`.
    pub(crate) fn graphs_of(&self, inputs: &[Input], for_nodes: bool) -> Result<Vec<(Origin, Graph)>> {
        let (mut graphs, mut errors) = (Vec::new(), Vec::new());
        for Loaded { origin, graph, .. } in self.load(inputs, for_nodes)? {
            match graph {
                Ok(graph) => graphs.push((origin, graph)),
                Err(error) => errors.push(error),
            }
        }
        Error::gather(errors).map(|()| graphs)
    }

    /// The same, with a result for each graph. An error of the whole is in the libraries, and not in one input.
    pub(crate) fn load(&self, inputs: &[Input], for_nodes: bool) -> Result<Vec<Loaded>> {
        Ok(self.load_with(&self.read_libraries()?, inputs, for_nodes))
    }

    pub(crate) fn read_libraries(&self) -> Result<Arc<Libraries>> {
        Libraries::read_for(&self.libraries, self.inputs.iter().all(is_import)).map(Arc::new)
    }

    /// What it makes of a MaterialX document.
    pub(crate) fn purpose(&self) -> Purpose<'_> {
        match &self.node {
            Some(path) => Purpose::Node(path),
            None if self.preset == Some(Preset::Materialx) => {
                let has_float_depth = matches!(self.depth.all, Some(Depth::Half | Depth::Float));
                Purpose::BakedDocument { has_floats: has_float_depth || self.format.all == Some(Container::Exr) }
            }
            None => Purpose::Maps,
        }
    }

    /// The same job, for work in which it plays no part how maps are packed and stored.
    pub(crate) fn without_preset(&self) -> Self {
        Self { preset: None, ..self.clone() }
    }

    /// The files that its inputs and libraries name in their turn, such as images and those that a source `use`s. One that is
    /// missing is among them, and a graph that has errors gives those that were looked for before it was refused.
    pub fn used_files(&self) -> Vec<PathBuf> {
        let Ok(libraries) = self.read_libraries() else { return Vec::new() };
        let loaded = self.without_preset().load_with(&libraries, &self.inputs, true);
        // A document looks for an image only when it is asked.
        let documents = loaded.iter().filter_map(|loaded| loaded.graph.as_ref().ok()?.downcast_ref::<Mtlx>());
        documents.for_each(|document| drop(document.images()));
        [libraries.reads.paths(), libraries.files.asked_for(), libraries.search.definitions().asked_for()].concat()
    }

    /// Its parameters, for graphs that have those which `is_known` accepts.
    ///
    /// `NAME=VALUE` was split at its last `=`, since a name may hold one. So may text, and that is put right here.
    pub(crate) fn settings(&self, is_known: impl Fn(&str) -> bool) -> Vec<(String, ParamSetting)> {
        let resolved = |(name, setting): &(String, ParamSetting)| match (name.split_once('='), setting) {
            (Some((first, more)), ParamSetting::Text(last)) if !is_known(name) => {
                (first.trim().to_owned(), format!("{more}={last}").into())
            }
            _ => (name.clone(), setting.clone()),
        };
        self.params.iter().map(resolved).collect()
    }

    fn load_with(&self, libraries: &Arc<Libraries>, inputs: &[Input], for_nodes: bool) -> Vec<Loaded> {
        let read = |input: &Input| {
            let start = Instant::now();
            let sources = Source::all_in(input, self.graph.as_deref(), libraries).and_then(|sources| {
                sources.into_iter().map(|source| Arc::new(source).split(self.purpose())).collect::<Result<Vec<_>>>()
            });
            (sources.map(|sources| sources.concat()), start.elapsed())
        };
        let read: Vec<_> = inputs.iter().map(read).collect();
        let sources = || read.iter().flat_map(|(sources, _)| sources).flatten();
        let is_known = |name: &str| sources().any(|source| source.has(name));
        let params = self.settings(is_known);
        // A parameter that no graph has goes to the first, which refuses it and suggests a name.
        let mut strays: Vec<_> = params.iter().filter(|(name, _)| !is_known(name)).collect();

        let mut loaded = Vec::new();
        for (input, (sources, mut reading)) in inputs.iter().zip(read) {
            match sources {
                Err(error) => loaded.push(Loaded { origin: Origin::of(input), graph: Err(error), time: reading }),
                Ok(sources) => loaded.extend(sources.into_iter().map(|source| {
                    let start = Instant::now();
                    let settings = params.iter().filter(|(name, _)| source.has(name)).chain(strays.drain(..));
                    let graph = source.build(settings, for_nodes);
                    let origin = source.origin.clone().built_as(graph.as_ref().ok());
                    Loaded { origin, graph, time: std::mem::take(&mut reading) + start.elapsed() }
                })),
            }
        }
        loaded
    }
}

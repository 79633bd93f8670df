//! From the command line's inputs to graphs.

mod library;
mod settings;
mod text;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use matbake::{BakeError, Graph, GraphFile, MaterialGraph, MaterialGraphLibrary};
use matbake_ir::Verified;

use self::library::Shelf;
pub use self::text::ir_file;
use crate::args::GraphArgs;
use crate::failure::Failure;
use crate::{console, names};

/// Which graph is meant.
#[derive(Clone)]
pub struct Origin {
    pub file: PathBuf,
    /// Its key, if it is one of a library's.
    pub key: Option<String>,
}

impl Origin {
    /// The name of its bake.
    pub fn name(&self) -> String {
        self.key.as_ref().map_or_else(|| names::of_file(&self.file), |key| key.replace(':', "/"))
    }

    pub fn refusal(&self, cause: impl Display) -> Failure {
        Failure::usage(format!("{self}: {cause}"))
    }

    pub fn failure(&self, error: &BakeError) -> Failure {
        let is_input = matches!(
            error,
            BakeError::Graph(_)
                | BakeError::Memory { .. }
                | BakeError::Lattice { .. }
                | BakeError::Resolution(_)
                | BakeError::Set(_)
                | BakeError::Unsupported(_)
        );
        // A path in a library's graph carries on from the graph's own.
        let joint = if self.key.is_some() && matches!(error, BakeError::Graph(_)) { "." } else { ": " };
        let message = format!("{self}{joint}{error}");
        if is_input { Failure::usage(message) } else { Failure::failed(message) }
    }
}

impl Display for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&console::shown(&self.file))?;
        self.key.iter().try_for_each(|key| write!(f, ": graphs[{}]", console::escaped(key)))
    }
}

/// One graph that the inputs name, or why it is no good.
pub struct Loaded {
    pub origin: Origin,
    pub graph: Result<Graph, Failure>,
    /// How long reading and validating it took.
    pub time: Duration,
}

/// Every graph of every input. An error here is in the options, and not in one input.
pub fn graphs(inputs: &[PathBuf], args: &GraphArgs) -> Result<Vec<Loaded>, Failure> {
    let mut loader = Loader { args, shelf: Shelf::read(&args.library)?, loaded: Vec::new(), since: Instant::now() };
    for input in inputs {
        if let Err(failure) = loader.input(input) {
            loader.push(Origin { file: input.clone(), key: None }, Err(failure));
        }
    }
    Ok(loader.loaded)
}

/// The programs of each graph of an input, or the one written in an `.ir` file.
pub fn programs(input: &Path, args: &GraphArgs) -> Result<Vec<(Origin, Vec<Verified>)>, Failure> {
    if text::has_extension(input, "ir") {
        if args.needs_a_graph() {
            return Err(Failure::bad_input(
                input,
                "--size, --only, --node, --seed, --set and --graph apply to graphs, not to IR text",
            ));
        }
        return Ok(vec![(Origin { file: input.to_owned(), key: None }, vec![ir_file(input, args.options().max_ops)?])]);
    }
    let mut programs = Vec::new();
    for Loaded { origin, graph, .. } in graphs(&[input.to_owned()], args)? {
        let stages = matbake_bake::programs(&graph?, &args.options()).map_err(|error| origin.failure(&error))?;
        programs.push((origin, stages));
    }
    Ok(programs)
}

struct Loader<'a> {
    args: &'a GraphArgs,
    shelf: Shelf,
    loaded: Vec<Loaded>,
    since: Instant,
}

impl Loader<'_> {
    fn push(&mut self, origin: Origin, graph: Result<Graph, Failure>) {
        let time = std::mem::replace(&mut self.since, Instant::now()).elapsed();
        self.loaded.push(Loaded { origin, graph, time });
    }

    fn input(&mut self, input: &Path) -> Result<(), Failure> {
        let key = input.to_str().filter(|_| !input.exists());
        if let Some((key, file)) = key.and_then(|key| Some((key, self.shelf.file_of(key)?.to_owned()))) {
            return self.library(&file, vec![key.to_owned()], &self.shelf.library.clone());
        }
        // A key looks like `game:wall`, and a path seldom does.
        if let Some(key) = key.filter(|key| key.contains(':') && !key.contains(['/', '\\', '.'])) {
            self.shelf
                .library
                .find(key)
                .map_err(|error| Failure::bad_input(input, format!("it is no file, and an {}", error.reason)))?;
        }

        let origin = Origin { file: input.to_owned(), key: None };
        let picked = self.args.graph.as_ref();
        let graph = match text::graph_file(input)? {
            GraphFile::Library(own) => {
                if let Some(key) = picked {
                    own.find(key).map_err(|error| origin.refusal(error))?;
                }
                let keys =
                    own.graphs.keys().filter(|&key| picked.is_none_or(|picked| picked == key)).cloned().collect();
                let mut shelf = self.shelf.clone();
                shelf.add_all(own, input)?;
                return self.library(input, keys, &shelf.library);
            }
            GraphFile::Material(graph) if picked.is_none_or(|key| *key == graph.id) => {
                build(&origin, &graph, self.args.set.iter(), &self.shelf.library)?
            }
            _ if picked.is_some() => {
                return Err(origin.refusal("--graph picks a graph of a library, and this is not one"));
            }
            GraphFile::Molen(graph) if self.args.set.is_empty() => graph,
            _ => return Err(origin.refusal("--set cannot apply: a molen graph has no parameters")),
        };
        self.push(origin, Ok(graph));
        Ok(())
    }

    /// A setting goes to the graphs that have its parameter, and is an error if none does.
    fn library(&mut self, file: &Path, keys: Vec<String>, library: &MaterialGraphLibrary) -> Result<(), Failure> {
        if keys.is_empty() {
            return Err(Failure::bad_input(file, "graphs: the library is empty"));
        }
        let has = |key: &String, name: &String| library.graphs[key].params.iter().any(|param| param.name == *name);
        let strays: Vec<&String> =
            self.args.set.iter().map(|(name, _)| name).filter(|name| !keys.iter().any(|key| has(key, name))).collect();
        for key in &keys {
            let origin = Origin { file: file.to_owned(), key: Some(key.clone()) };
            let settings =
                self.args.set.iter().filter(|(name, _)| has(key, name) || (strays.contains(&name) && *key == keys[0]));
            let graph = build(&origin, &library.graphs[key], settings, library);
            self.push(origin, graph);
        }
        Ok(())
    }
}

fn build<'a>(
    origin: &Origin,
    graph: &MaterialGraph,
    settings: impl Iterator<Item = &'a (String, String)>,
    library: &MaterialGraphLibrary,
) -> Result<Graph, Failure> {
    let values = settings::values(graph, settings).map_err(|cause| origin.refusal(cause))?;
    let built = graph.with_params(&values).and_then(|graph| graph.build_in(library));
    built.map(Graph::from).map_err(|error| origin.failure(&error.into()))
}

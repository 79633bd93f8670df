//! A graph that has been read, and is waiting for its parameters.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use matbake_bake::Options;
use matbake_graph::{Graph, GraphError, GraphWarning, Material, MaterialDefinition, MaterialGraph, ParamValue};

use super::definitions::Definitions;
use super::file::{self, InputFile};
use super::front_end::Contents;
use super::imported::{Import, Purpose};
use super::language;
use super::libraries::Libraries;
use super::origin::Origin;
use super::params::{self, ParamSetting};
use super::reads::Reads;
use super::text::Input;
use crate::error::{Cause, Diagnostic, Error, OptionKey, Result, message};

pub struct Source {
    pub origin: Origin,
    content: Content,
    /// Of the text of its file, unless it was named by its key.
    digest: String,
    /// The files that it uses, and that the graphs which it names use.
    reads: Reads,
    /// The first of its variants that was built. The others differ from it only in their values.
    first_built: OnceLock<Material>,
    /// The definition that named the graph, and what is odd about it.
    definition: Option<(MaterialDefinition, Vec<GraphWarning>)>,
}

enum Content {
    Built(Arc<Graph>),
    Material(Arc<MaterialGraph>, Arc<Libraries>),
    Import(Import),
}

impl Source {
    /// The graphs of an input, or the one of them that is `picked`.
    pub fn all_in(input: &Input, picked: Option<&str>, libraries: &Arc<Libraries>) -> Result<Vec<Self>> {
        let origin = Origin::of(input);
        let is_picked = |key: &str| picked.is_none_or(|picked| picked == key);
        let not_a_library =
            || input.refusal(message![OptionKey::Graph, " picks a graph of a library, and this is not one"]);
        if let Input::Graph { graph, .. } = input {
            let source = Self::new(origin, Content::Built(graph.clone()), String::new());
            return if picked.is_none() { Ok(vec![source]) } else { Err(not_a_library()) };
        }
        if let Some(key) = libraries.key_of(input) {
            libraries.find(input, key)?;
            let home = libraries.file_of(key).map_or(input, |file| &file.input);
            return if is_picked(key) {
                Ok(vec![Self::of_key(home, key, libraries, "")?])
            } else {
                Err(not_a_library())
            };
        }
        let file = InputFile::open(input)?;
        let (digest, reads) = (file.digest(), Reads::default());
        let graph = match file.read(|| libraries.all())? {
            Contents::Library(own) if own.graphs.is_empty() => {
                return Err(input.refusal("graphs: the library is empty"));
            }
            Contents::Library(own) => {
                picked.map(|key| own.find(key)).transpose().map_err(|error| origin.error(error.into()))?;
                let keys: Vec<String> = own.graphs.keys().filter(|key| is_picked(key)).cloned().collect();
                let libraries = Arc::new(libraries.with(own, &file)?);
                return keys.iter().map(|key| Self::of_key(input, key, &libraries, &digest)).collect();
            }
            Contents::Definitions(library) => {
                return Self::all_defined(
                    &Definitions { input, library, file: Some(file) },
                    picked,
                    libraries,
                    &digest,
                );
            }
            Contents::Graph(graph) if picked.is_none() => {
                return Ok(vec![Self::new(
                    Origin { file: Some(file), ..origin },
                    Content::Built(graph.into()),
                    digest,
                )]);
            }
            Contents::Graph(_) => return Err(not_a_library()),
            Contents::Import(unread) => {
                let import = Import::parse(&unread, &file, picked, libraries)?;
                let origin = Origin { file: Some(file), is_import: true, ..origin };
                return Ok(vec![Self::new(origin, Content::Import(import), digest)]);
            }
            Contents::Material(graph) => libraries.in_folder_of(input, *graph),
            Contents::Source(source) => {
                let compiled = language::compile(input, &source, libraries)?;
                reads.include(&compiled.reads);
                compiled.graph
            }
        };
        if !is_picked(&graph.id) {
            return Err(not_a_library());
        }
        libraries.add_reads(|| graph.subgraph_keys(), &reads)?;
        let origin = Origin { file: Some(file), graph: Some(graph.clone()), ..origin };
        Ok(vec![Self { reads, ..Self::new(origin, Content::Material(graph, libraries.clone()), digest) }])
    }

    /// The graph of each definition that names one, with its parameters set.
    fn all_defined(
        held: &Definitions<'_>,
        picked: Option<&str>,
        libraries: &Arc<Libraries>,
        digest: &str,
    ) -> Result<Vec<Self>> {
        let input = held.input;
        held.check_not_empty()?;
        picked.map(|key| held.library.find(key)).transpose().map_err(|error| Origin::of(input).error(error.into()))?;
        let wanted = held.library.materials.iter().filter(|(key, _)| picked.is_none_or(|picked| picked == *key));
        let defined = wanted.filter_map(|(key, definition)| Some((key, definition, definition.surface.graph()?)));
        let each = defined.map(|(key, definition, (name, params))| {
            let (graphs, reads) = (libraries.graphs_for([name.to_owned()].into())?, Reads::default());
            let mut warnings = held.check(key, definition, &graphs)?;
            // Messages about the set begin with the definition already.
            let path = matbake_graph::keyed("materials", key) + ".";
            warnings.iter_mut().for_each(|warning| warning.path = warning.path.replacen(&path, "", 1));
            libraries.add_reads(|| [name.to_owned()].into(), &reads)?;
            let origin = Origin { key: Some(key.clone()), is_definition: true, ..Origin::of(input) };
            let graph = graphs.find(name).and_then(|graph| graph.with_params(params));
            let graph = Arc::new(graph.map_err(|error| origin.error(error.into()))?);
            let origin = Origin { graph: Some(graph.clone()), ..origin };
            let source = Self::new(origin, Content::Material(graph, libraries.clone()), digest.to_owned());
            Ok(Self { reads, definition: Some((definition.clone(), warnings)), ..source })
        });
        let mut sources = Vec::new();
        Error::gather(each.filter_map(|source: Result<Self>| source.map(|source| sources.push(source)).err()))?;
        match picked {
            _ if !sources.is_empty() => Ok(sources),
            Some(key) => Err(input.refusal(format!("{}: it names no graph", matbake_graph::keyed("materials", key)))),
            None => Err(input.refusal("materials: no definition names a graph")),
        }
    }

    fn of_key(input: &Input, key: &str, libraries: &Arc<Libraries>, digest: &str) -> Result<Self> {
        let (graph, reads) = (Arc::new(libraries.find(input, key)?.clone()), Reads::default());
        libraries.add_reads(|| [key.to_owned()].into(), &reads)?;
        let (key, file) = (Some(key.to_owned()), libraries.file_of(key).cloned());
        let origin = Origin { key, file, graph: Some(graph.clone()), ..Origin::of(input) };
        Ok(Self { reads, ..Self::new(origin, Content::Material(graph, libraries.clone()), digest.to_owned()) })
    }

    fn new(origin: Origin, content: Content, digest: String) -> Self {
        Self { origin, content, digest, reads: Reads::default(), first_built: OnceLock::new(), definition: None }
    }

    /// The source of each set that it gives. Only a MaterialX document gives several, and it must be split to be built.
    pub fn split(self: &Arc<Self>, purpose: Purpose<'_>) -> Result<Vec<Arc<Self>>> {
        let Content::Import(import) = &self.content else { return Ok(vec![self.clone()]) };
        let Some(parts) = import.split(purpose, &self.origin) else { return Ok(vec![self.clone()]) };
        let source = |(part, import)| {
            Arc::new(Self::new(Origin { part, ..self.origin.clone() }, Content::Import(import), self.digest.clone()))
        };
        Ok(parts?.into_iter().map(source).collect())
    }

    /// Changes with the text of any file that it may be built from.
    pub fn fingerprint(&self) -> String {
        let libraries = match &self.content {
            Content::Material(_, libraries) => libraries.fingerprint.clone(),
            Content::Import(import) => import.fingerprint(),
            Content::Built(_) => String::new(),
        };
        format!("{} {libraries} {:?} {}", self.digest, self.origin.key, self.reads.fingerprint())
    }

    /// Whether it has a parameter of this name.
    pub fn has(&self, name: &str) -> bool {
        self.default_of(name).is_some()
    }

    /// The value that the parameter of this name has unless it is set.
    pub fn default_of(&self, name: &str) -> Option<matbake_graph::ParamValue> {
        match &self.content {
            Content::Material(graph, _) => {
                graph.params.iter().find(|param| param.name == name).map(|param| param.value)
            }
            Content::Import(import) => import.param_like(name),
            Content::Built(_) => None,
        }
    }

    /// Sets the parameters and checks the graph. If it is `for_nodes`, its outputs need not tile.
    pub fn build<'a>(
        &self,
        mut settings: impl Iterator<Item = &'a (String, ParamSetting)>,
        for_nodes: bool,
    ) -> Result<Graph> {
        let origin = &self.origin;
        let (graph, libraries) = match &self.content {
            Content::Material(graph, libraries) => (graph, libraries),
            Content::Import(import) => return import.build(origin, settings),
            Content::Built(graph) if settings.next().is_none() => return Ok(Graph::clone(graph)),
            Content::Built(_) => {
                let why = match origin.input {
                    Input::Graph { .. } => "the graph has been built already",
                    _ => "a graph of this format has no parameters",
                };
                return Err(origin.refusal(message![OptionKey::Params, " cannot apply: ", why]));
            }
        };
        let values = params::values(graph, settings).map_err(|cause| origin.refusal(cause))?;
        let material = match self.varied(graph, &values).filter(|_| !for_nodes) {
            Some(material) => Ok(material),
            None => {
                let (graph, library) =
                    (self.with_values(graph, &values)?, libraries.graphs_for(graph.subgraph_keys())?);
                // A name that no output reads may be one that cannot be built, which must not hide the others.
                let with_names = || {
                    let named = graph.keeping_names()?;
                    named.build_for_nodes_in(&*libraries.graphs_for(named.subgraph_keys()).ok()?).ok()
                };
                if for_nodes {
                    with_names().map_or_else(|| graph.build_for_nodes_in(&library), Ok)
                } else {
                    graph.build_in(&library)
                }
            }
        };
        let material = material.and_then(|material| {
            if !for_nodes {
                self.first_built.get_or_init(|| material.clone());
                matbake_bake::check_colors(&material, Options::default().max_ops)?;
            }
            Ok(material)
        });
        let set: Vec<String> = values.keys().map(|name| path_of_value(name)).collect();
        let graph = Graph::from(material.map_err(|errors| self.refusal(&errors, libraries, &set))?);
        Ok(match &self.definition {
            Some((definition, warnings)) => graph.drawn_as(definition).with_warnings(warnings),
            None => graph,
        })
    }

    /// Its graph as data with the parameters set, if it is a material. The graph has not been checked.
    pub fn data<'a>(
        &self,
        settings: impl Iterator<Item = &'a (String, ParamSetting)>,
    ) -> Result<Option<MaterialGraph>> {
        let Content::Material(graph, _) = &self.content else { return Ok(None) };
        let values = params::values(graph, settings).map_err(|cause| self.origin.refusal(cause))?;
        self.with_values(graph, &values).map(Some)
    }

    /// An error in a setting is on no line of the file, unless compiling again found it.
    fn with_values(&self, graph: &MaterialGraph, values: &BTreeMap<String, ParamValue>) -> Result<MaterialGraph> {
        graph.with_params(values).map_err(|errors| {
            let origin = Origin { file: None, graph: None, ..self.origin.clone() };
            let each =
                errors.all().map(|error| match self.setting_at(&error.path).filter(|_| error.place().is_none()) {
                    Some(setting) => {
                        Diagnostic::new(Cause::Graph(error.clone())).within(setting).within(&origin).into()
                    }
                    None => origin.error(error.clone().into()),
                });
            Error::gather(each).err().unwrap_or_else(|| origin.error(errors.clone().into()))
        })
    }

    /// How a message names the parameter whose value is at `path`, if it is of a source file, which has no paths.
    fn setting_at(&self, path: &str) -> Option<String> {
        let name = path.strip_prefix("params[")?.strip_suffix("].value")?;
        self.origin.input.has_extension("mbk").then(|| format!("parameter `{name}`"))
    }

    /// The material with these values, made from an earlier variant, which is much quicker than
    /// building it. If there is none or the values are refused, building says why.
    fn varied(&self, graph: &MaterialGraph, values: &BTreeMap<String, ParamValue>) -> Option<Material> {
        let own = graph.params.iter().map(|param| (param.name.clone(), param.value));
        self.first_built.get()?.with_params(&own.chain(values.clone()).collect()).ok()
    }

    /// Whether an error of building it is that this setting has the wrong type, or is out of its range.
    pub fn is_caused_by(&self, cause: &Cause, setting: &(String, ParamSetting)) -> bool {
        let Content::Material(graph, _) = &self.content else {
            return matches!(cause, Cause::Graph(error) if error.path == matbake_graph::keyed("params", &setting.0));
        };
        match cause {
            Cause::Graph(error) => error.path == path_of_value(&setting.0),
            _ => cause.option() == Some(OptionKey::Params) && params::values(graph, [setting].into_iter()).is_err(),
        }
    }

    /// Each error with its line, in whichever file that is. Those at the `set` paths are not the file's.
    fn refusal(&self, errors: &GraphError, libraries: &Libraries, set: &[String]) -> Error {
        let origin = &self.origin;
        let placed = errors.all().map(|error| {
            let key = error.graph().or(origin.key_in_file());
            if error.place().is_some() && set.contains(&error.path) {
                let setting = self.setting_at(&error.path).unwrap_or_else(|| error.path.clone());
                return (0, Diagnostic::new(Cause::Graph(error.clone())).within(setting).within(origin));
            }
            let diagnostic = file::diagnostic(&origin.input, key, error);
            let home = match error.graph() {
                _ if error.place().is_some() => {
                    return (error.place().map_or(0, |place| place.span.bytes.start), diagnostic);
                }
                Some(key) if origin.graph.iter().any(|graph| graph.uses.contains_key(key)) => origin.file.as_ref(),
                Some(key) => libraries.file_of(key),
                None => origin.file.as_ref().filter(|_| !set.contains(&error.path)),
            };
            match home {
                None => (0, diagnostic),
                Some(home) if home.input.is_same_as(&origin.input) => home.locate(diagnostic, error, key),
                Some(home) => home.locate(diagnostic.followed_by(format_args!("in {}", home.input)), error, key),
            }
        });
        file::in_order(&origin.input, placed.collect(), errors)
    }
}

fn path_of_value(param: &str) -> String {
    matbake_graph::keyed("params", param) + ".value"
}

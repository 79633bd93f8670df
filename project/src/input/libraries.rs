//! The graphs that keys and subgraphs can name: those of a job's libraries, and the standard ones.
//!
//! Files in the language, the standard ones among them, are compiled only when something uses them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use matbake_graph::{Files, GraphError, GraphErrorKind, MaterialGraph, MaterialGraphLibrary, suggestion};
use matbake_language::{Loaded, Source as SourceText};

use super::file::InputFile;
use super::front_end::{self, Contents};
use super::imported::SearchPath;
use super::language::{self, Compiled};
use super::reads::Reads;
use super::text::Input;
use crate::digest;
use crate::display::escaped;
use crate::error::{Error, OptionKey, Result, message};

/// Subgraphs may nest 64 deep, and refusing more takes the graphs of one level further.
const MOST_LEVELS: usize = 66;

/// The user's graphs and modules by key, and the file that each came from.
#[derive(Clone, Default)]
pub struct Libraries {
    own: BTreeMap<String, (Entry, Arc<InputFile>)>,
    /// Whether any of them is a material in the language.
    has_sources: bool,
    all: OnceLock<Arc<MaterialGraphLibrary>>,
    /// Changes with the text of any of the files.
    pub fingerprint: String,
    /// Every file that has been read for a source of the job, whether or not that then compiled.
    pub reads: Reads,
    /// The images and other files that the job's nodes name. Its graphs share them, so each is decoded once.
    pub files: Files,
    /// The same libraries, as imports see them.
    pub search: SearchPath,
}

#[derive(Clone)]
enum Entry {
    Graph(Arc<MaterialGraph>),
    Material(SourceText, OnceLock<Result<Compiled>>),
    Module(SourceText),
}

impl Entry {
    fn is_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Graph(a), Self::Graph(b)) => a == b,
            (Self::Material(a, _), Self::Material(b, _)) | (Self::Module(a), Self::Module(b)) => a.text == b.text,
            _ => false,
        }
    }
}

/// The graphs that some keys lead to.
#[derive(Default)]
struct Reached<'a> {
    graphs: BTreeMap<String, &'a MaterialGraph>,
    has_unknown_keys: bool,
}

impl Libraries {
    /// Each input is a file, or a folder of them. The error has those of every file that is at fault.
    pub fn read(inputs: &[Input]) -> Result<Self> {
        Self::read_for(inputs, false)
    }

    /// The same. For a job that has `only_imports`, the folders are just a search path, and may hold anything.
    pub fn read_for(inputs: &[Input], only_imports: bool) -> Result<Self> {
        let (mut libraries, mut errors, mut unreadable) =
            (Self { files: Files::in_folder(""), ..Self::default() }, Vec::new(), Vec::new());
        for input in inputs {
            let (in_folder, holds_nodes, files) = match input {
                Input::Path(folder) if folder.is_dir() => {
                    let files = if only_imports { Vec::new() } else { graph_files(folder)? };
                    (true, libraries.search.add_folder(folder), files.into_iter().map(Input::Path).collect())
                }
                file if libraries.search.add_file(file)? => continue,
                file => (false, false, vec![file.clone()]),
            };
            for input in files {
                // Editors and file managers leave hidden files of their own beside a graph, and Material Maker has its own.
                let may_be_foreign = holds_nodes || (in_folder && input.file_name().starts_with('.'));
                let file = match InputFile::open(&input) {
                    Ok(file) => file,
                    Err(error) => {
                        errors.extend((!may_be_foreign).then_some(error));
                        continue;
                    }
                };
                let is_other_data =
                    || !file.document.resembles_graphs() && (may_be_foreign || file.document.is_well_formed());
                match file.document.read() {
                    Ok(contents) => errors.extend(libraries.add_file(contents, &file, in_folder).err()),
                    Err(_) if in_folder && is_other_data() => {}
                    Err(error) => unreadable.push((file, error)),
                }
            }
        }
        // These wait for the other files, whose graphs they may name.
        let is_alone = unreadable.len() + errors.len() == 1;
        errors.extend(unreadable.into_iter().map(|(file, error)| {
            let names_unknown =
                |found: &GraphError| found.all().any(|error| matches!(error.kind(), GraphErrorKind::UnknownGraph(_)));
            // A graph that seems unknown may be in another file that could not be read.
            let found = file.document.check(libraries.all()).err().filter(|found| is_alone || !names_unknown(found));
            file.refusal(&found.unwrap_or(error))
        }));
        Error::gather(errors).map(|()| libraries)
    }

    fn add_file(&mut self, contents: Contents, file: &Arc<InputFile>, in_folder: bool) -> Result<()> {
        self.fingerprint = digest::of(self.fingerprint.clone() + &file.digest());
        let refuse = |why: &str| Err(file.input.refusal(message![why, " (", OptionKey::Libraries, ")"]));
        match contents {
            Contents::Material(graph) => self.add_graph(graph.id.clone(), *graph, file),
            Contents::Source(source) => {
                // A slip of syntax may hide the file's key.
                language::check_syntax(&source)?;
                let summary = source.summary();
                let entry =
                    if summary.is_module { Entry::Module(source) } else { Entry::Material(source, OnceLock::new()) };
                self.add(summary.key, entry, file)
            }
            Contents::Library(library) => self.add_all(library, file),
            _ if in_folder => Ok(()),
            Contents::Definitions(_) => refuse("it holds definitions, and a library holds graphs"),
            Contents::Graph(_) | Contents::Import(_) => refuse("only material graphs can be in a library"),
        }
    }

    fn add_all(&mut self, library: MaterialGraphLibrary, file: &Arc<InputFile>) -> Result<()> {
        library.graphs.into_iter().try_for_each(|(key, graph)| self.add_graph(key, graph, file))
    }

    fn add_graph(&mut self, key: String, graph: MaterialGraph, file: &Arc<InputFile>) -> Result<()> {
        self.add(key, Entry::Graph(self.in_folder_of(&file.input, graph)), file)
    }

    /// The graph of this input, whose paths then start at the input's folder.
    pub(super) fn in_folder_of(&self, input: &Input, graph: MaterialGraph) -> Arc<MaterialGraph> {
        graph.with_files(self.files.clone().with_folder(input.folder())).into()
    }

    /// A copy that has the graphs of an input too.
    pub(super) fn with(&self, library: MaterialGraphLibrary, file: &Arc<InputFile>) -> Result<Self> {
        let mut libraries = self.clone();
        // Its sources may use the new keys.
        for (entry, _) in libraries.own.values_mut() {
            if let Entry::Material(_, compiled) = entry {
                compiled.take();
            }
        }
        libraries.add_all(library, file).map(|()| libraries)
    }

    /// The same graph may come twice, as it does when an input lies in a library's folder.
    fn add(&mut self, key: String, entry: Entry, file: &Arc<InputFile>) -> Result<()> {
        if let Some((_, other)) = self.own.get(&key).filter(|(known, _)| !known.is_same_as(&entry)) {
            return Err(file.input.refusal(format!("{} has another graph with the key {key:?}", other.input)));
        }
        self.has_sources |= matches!(entry, Entry::Material(..));
        self.own.insert(key, (entry, file.clone()));
        self.all.take();
        Ok(())
    }

    /// The key of each graph, in order.
    pub fn keys(&self) -> BTreeSet<&str> {
        let standard = matbake_library::keys().filter(|key| !self.own.contains_key(*key));
        let own = self.own.iter().filter(|(_, (entry, _))| !matches!(entry, Entry::Module(_)));
        own.map(|(key, _)| key.as_str()).chain(standard.map(|key| -> &str { key })).collect()
    }

    /// The user's graph with this key, or else the standard one. It is an error if its source does not compile.
    pub fn graph(&self, key: &str) -> Result<Option<&MaterialGraph>> {
        match self.own.get(key) {
            None => Ok(matbake_library::graph(key)),
            Some((Entry::Graph(graph), _)) => Ok(Some(graph)),
            Some((Entry::Material(source, compiled), file)) => {
                let compiled = compiled.get_or_init(|| language::compile(&file.input, source, self));
                compiled.as_ref().map(|compiled| Some(&*compiled.graph)).map_err(Error::clone)
            }
            Some((Entry::Module(_), _)) => Ok(None),
        }
    }

    /// A library in which graphs that name these keys can be built.
    pub fn graphs_for(&self, keys: BTreeSet<String>) -> Result<Arc<MaterialGraphLibrary>> {
        let reached = self.reach(keys)?;
        // Building will refuse such a key, and needs all the others to suggest the nearest.
        if reached.has_unknown_keys {
            return Ok(self.all().clone());
        }
        let mut library = MaterialGraphLibrary::new();
        library.graphs.extend(reached.graphs.into_iter().map(|(key, graph)| (key, graph.clone())));
        Ok(library.into())
    }

    /// Adds to `reads` the files that the graph of each key uses, and those of the graphs that they name.
    pub(super) fn add_reads(&self, keys: impl FnOnce() -> BTreeSet<String>, reads: &Reads) -> Result<()> {
        if !self.has_sources {
            return Ok(());
        }
        for key in self.reach(keys())?.graphs.keys() {
            if let Some((Entry::Material(_, compiled), _)) = self.own.get(key) {
                compiled.get().into_iter().flatten().for_each(|compiled| reads.include(&compiled.reads));
            }
        }
        Ok(())
    }

    fn reach(&self, mut keys: BTreeSet<String>) -> Result<Reached<'_>> {
        let (mut reached, mut errors) = (Reached::default(), Vec::new());
        for _ in 0..MOST_LEVELS {
            for key in std::mem::take(&mut keys) {
                match self.graph(&key) {
                    Ok(Some(_)) if reached.graphs.contains_key(&key) => {}
                    Ok(Some(graph)) => {
                        keys.append(&mut graph.subgraph_keys());
                        reached.graphs.insert(key, graph);
                    }
                    Ok(None) => reached.has_unknown_keys = true,
                    Err(error) => errors.push(error),
                }
            }
        }
        Error::gather(errors).map(|()| reached)
    }

    /// Every graph that compiles. It is slow to make, and serves to word errors. Compiling must not ask for it.
    pub fn all(&self) -> &Arc<MaterialGraphLibrary> {
        self.all.get_or_init(|| {
            let mut library = MaterialGraphLibrary::new();
            let graphs = self.keys().into_iter().filter_map(|key| Some((key, self.graph(key).ok()??)));
            library.graphs.extend(graphs.map(|(key, graph)| (key.to_owned(), graph.clone())));
            library.into()
        })
    }

    /// What a `use` of this key gives the compiler.
    pub(super) fn load(&self, key: &str) -> Result<Loaded, String> {
        match self.own.get(key) {
            Some((Entry::Graph(graph), _)) => Ok(Loaded::Graph(graph.clone())),
            Some((Entry::Material(source, _) | Entry::Module(source), _)) => Ok(Loaded::Source(source.clone())),
            None => matbake_library::load(key).ok_or_else(|| self.unknown(key)),
        }
    }

    /// The text that has this key, if it is in the language.
    pub fn source(&self, key: &str) -> Option<&str> {
        match self.own.get(key) {
            Some((Entry::Material(source, _) | Entry::Module(source), _)) => Some(&source.text),
            Some((Entry::Graph(_), _)) => None,
            None => matbake_library::source(key),
        }
    }

    /// The message for a key that nothing has.
    fn unknown(&self, key: &str) -> String {
        let standard = matbake_library::keys().chain(matbake_library::module_keys());
        let keys: BTreeSet<&str> =
            self.own.keys().map(String::as_str).chain(standard.map(|key| -> &str { key })).collect();
        // A key without its namespace is not spelt much like it.
        let whole = keys.iter().find(|known| known.split_once(':').is_some_and(|(_, name)| name == key));
        let nearest = whole.map(|whole| format!("; did you mean `{}`?", escaped(whole)));
        format!("unknown graph `{}`{}", escaped(key), nearest.unwrap_or_else(|| suggestion(key, &Vec::from_iter(keys))))
    }

    /// A key looks like `game:wall`, and a path seldom does.
    pub fn looks_like_key(&self, text: &str) -> bool {
        self.own.contains_key(text) || (text.contains(':') && !text.contains(['/', '\\', '.']))
    }

    /// The key that an input is meant as, unless it names a file.
    pub fn key_of<'a>(&self, input: &'a Input) -> Option<&'a str> {
        let Input::Path(path) = input else { return None };
        path.to_str().filter(|text| self.looks_like_key(text) && !path.exists())
    }

    /// The graph of an input that is a key.
    pub fn find(&self, input: &Input, key: &str) -> Result<&MaterialGraph> {
        self.graph(key)?.ok_or_else(|| match self.source(key) {
            Some(_) => input.refusal("it is a module, which has functions for other files to `use`, and no graph"),
            None => input.refusal(format!("it is no file, and an {}", self.unknown(key))),
        })
    }

    pub(super) fn file_of(&self, key: &str) -> Option<&Arc<InputFile>> {
        self.own.get(key).map(|(_, file)| file)
    }
}

/// The files that a folder gives as a library, in order: those directly in it that have the suffix of a graph file.
pub fn graph_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = listed.map_err(|error| Error::cannot_read(folder, error))?;
    files.retain(|file| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        // A link that leads nowhere is kept, so that it is reported.
        (file.is_file() || !file.exists())
            && front_end::stem(&name).is_some_and(|stem| !stem.is_empty())
            && !front_end::is_import(&file.as_path().into())
    });
    files.sort();
    Ok(files)
}

//! Reads a document, the files that it includes, and the libraries.

use std::path::{Path, PathBuf};

use matbake_graph::{File, Files, GraphError, Place};

use super::parse::{decode, parse};
use super::tree::{Fault, Id, Source, Tree, quoted};
use super::upgrade::upgrade;

/// Of a document and all that it reads.
const MOST_MIB: u64 = 64;
const MOST_FILES: usize = 2000;
const DEEPEST_INCLUDE: usize = 32;
/// How far a library's folders are followed, and how many of their entries are looked at.
const DEEPEST_FOLDER: usize = 8;
const MOST_ENTRIES: usize = 100_000;

const OLDEST: u32 = 37;
const NEWEST: u32 = 39;

/// Where includes and images are sought.
#[derive(Clone, Debug)]
pub struct SearchPath {
    files: Files,
    /// As they were given, but absolute: folders, or single files of definitions.
    libraries: Vec<PathBuf>,
    /// The folder of each, with a slash at the end.
    folders: Vec<String>,
}

/// Why a file could not be opened.
pub struct Unopened {
    pub reason: String,
    /// Whether no folder has it, as opposed to its being a URL, say.
    pub is_missing: bool,
}

impl SearchPath {
    pub fn new(files: &Files, libraries: &[PathBuf]) -> Self {
        let absolute = |path: &PathBuf| std::path::absolute(path).unwrap_or_else(|_| path.clone());
        let libraries = Vec::from_iter(libraries.iter().map(absolute));
        let folder = |path: &PathBuf| match path.to_string_lossy() {
            text if path.is_file() => folder_of(&text),
            text => format!("{}/", text.trim_end_matches('/')),
        };
        Self { files: files.clone(), folders: libraries.iter().map(folder).collect(), libraries }
    }

    pub fn has_libraries(&self) -> bool {
        !self.libraries.is_empty()
    }

    /// The file at a path from one of the `first` folders or else from a library's, and the folder that it is in.
    pub fn open(&self, path: &str, first: [&str; 2]) -> Result<(File, String), Unopened> {
        let path = path.replace('\\', "/");
        let is_absolute = path.starts_with('/') || path.contains(':');
        let folders = first.into_iter().chain(self.folders.iter().map(String::as_str)).filter(|_| !is_absolute);
        let mut reasons = Vec::new();
        for candidate in folders.map(|folder| format!("{folder}{path}")).chain(is_absolute.then(|| path.clone())) {
            match self.files.open(&candidate) {
                Ok(file) => return Ok((file, folder_of(&candidate))),
                Err(reason) => reasons.push(reason),
            }
        }
        let is_missing = reasons.iter().all(|reason| reason.contains("no such file"));
        let telling = reasons.iter().position(|reason| !reason.contains("no such file") || reason.contains("; did"));
        let mut reason = reasons.swap_remove(telling.unwrap_or(0));
        if is_missing && telling.is_none() && !is_absolute {
            reason += if self.has_libraries() { ", and no library has it" } else { ", and no library is given" };
        }
        Err(Unopened { reason, is_missing })
    }
}

fn folder_of(path: &str) -> String {
    path.rfind(['/', '\\']).map_or("", |slash| &path[..=slash]).to_owned()
}

/// Builds a [`Tree`].
pub struct Loader<'s> {
    search: &'s SearchPath,
    pub tree: Tree,
    /// Each file that has been read, but for the document itself.
    pub files: Vec<File>,
    pub warnings: Vec<Fault>,
    /// The files whose includes are being read.
    open: Vec<File>,
    bytes: u64,
    is_in_library: bool,
}

impl<'s> Loader<'s> {
    /// Reads a document and its includes.
    pub fn new(name: &str, bytes: &[u8], search: &'s SearchPath) -> Result<Self, GraphError> {
        let (tree, files, warnings, open) = Default::default();
        let mut loader = Self { search, tree, files, warnings, open, bytes: 0, is_in_library: false };
        let refusal = |reason| GraphError::new("document", reason).at(Place::new(name, "".into(), 0..0));
        loader.count(bytes.len() as u64).map_err(refusal)?;
        loader.add(name, bytes, String::new(), None)?;
        Ok(loader)
    }

    /// Reads the files of the libraries that define anything. One that cannot be read only warns.
    pub fn read_libraries(&mut self) {
        self.is_in_library = true;
        let (mut paths, mut entries) = (Vec::new(), MOST_ENTRIES);
        self.search.libraries.iter().for_each(|library| list(library, 0, &mut entries, &mut paths));
        for path in paths {
            let path = path.to_string_lossy();
            if let Err(reason) = self.read_library(&path) {
                let reason = format!("the library's file {} is left out: {reason}", quoted(&path));
                self.warnings.push(self.tree.root().fault(reason));
            }
            if self.count(0).is_err() {
                break;
            }
        }
    }

    fn read_library(&mut self, path: &str) -> Result<(), String> {
        let file = self.search.files.open(path)?;
        if self.files.contains(&file) {
            return Ok(());
        }
        self.count(file.len())?;
        self.files.push(file.clone());
        let bytes = file.bytes()?;
        let text = decode(&bytes);
        if !["<nodedef", "nodedef=", "<unitdef", "<geompropdef"].iter().any(|mark| text.contains(mark)) {
            return Ok(());
        }
        self.open = vec![file.clone()];
        self.add(file.name(), &bytes, folder_of(path), None).map_err(|error| match error.place() {
            Some(place) => format!("{place}: {}", error.reason),
            None => error.reason,
        })
    }

    fn count(&mut self, bytes: u64) -> Result<(), String> {
        self.bytes += bytes;
        if self.bytes > MOST_MIB << 20 || self.files.len() >= MOST_FILES {
            return Err(format!("a document and what it reads may have {MOST_MIB} MiB and {MOST_FILES} files at most"));
        }
        Ok(())
    }

    fn add(&mut self, name: &str, bytes: &[u8], folder: String, parent: Option<Id>) -> Result<(), GraphError> {
        let (name, text, is_library) = (name.to_owned(), decode(bytes).into(), self.is_in_library);
        let source = self.tree.sources.len();
        self.tree.sources.push(Source { name, text, folder, version: NEWEST, is_library });
        let root = parse(&mut self.tree, parent)?;
        self.tree.sources[source].version = self.version(root).map_err(|fault| self.tree.error(&fault))?;
        upgrade(&mut self.tree, root);
        let is_include = |&id: &Id| self.tree.get(id).tag().rsplit(':').next() == Some("include");
        let (includes, own): (Vec<Id>, Vec<Id>) =
            self.tree.get(root).children().map(|child| child.id).partition(is_include);
        for include in includes {
            self.include(include, root)?;
        }
        (if is_library { &mut self.tree.library } else { &mut self.tree.top }).extend(own);
        Ok(())
    }

    fn version(&mut self, root: Id) -> Result<u32, Fault> {
        let root = self.tree.get(root);
        let Some(text) = root.get("version") else { return Ok(NEWEST) };
        let mut parts = text.trim().split('.').map(|part| part.parse::<u32>().ok());
        let known = format!("versions 1.{OLDEST} to 1.{NEWEST} are read");
        match (parts.next().flatten(), parts.next().flatten()) {
            (Some(1), Some(minor @ OLDEST..=NEWEST)) => Ok(minor),
            (Some(1), Some(minor)) if minor > NEWEST => {
                self.warnings.push(root.fault(format!("{known}, so 1.{minor} is taken for 1.{NEWEST}")));
                Ok(NEWEST)
            }
            _ => Err(root.fault(format!("its version is {}, and only {known}", quoted(text)))),
        }
    }

    fn include(&mut self, id: Id, root: Id) -> Result<(), GraphError> {
        let refusal = |tree: &Tree, reason: String| tree.error(&tree.get(id).fault(reason));
        let element = self.tree.get(id);
        let href = element.get("href").ok_or_else(|| refusal(&self.tree, "an include needs an `href`".into()))?;
        let opened = self.search.open(href, [element.folder(), ""]);
        let (file, folder) = opened.map_err(|unopened| refusal(&self.tree, unopened.reason))?;
        if self.open.contains(&file) {
            return Err(refusal(&self.tree, format!("the includes form a cycle: {} includes itself", quoted(href))));
        }
        if self.files.contains(&file) {
            return Ok(());
        }
        if self.open.len() == DEEPEST_INCLUDE {
            return Err(refusal(&self.tree, format!("includes are nested deeper than the limit of {DEEPEST_INCLUDE}")));
        }
        let bytes = self.count(file.len()).and_then(|()| file.bytes()).map_err(|reason| refusal(&self.tree, reason))?;
        self.files.push(file.clone());
        self.open.push(file.clone());
        self.add(file.name(), &bytes, folder, Some(root))?;
        self.open.pop();
        Ok(())
    }
}

/// Adds the `.mtlx` files at or under a path, in the order of their names.
fn list(path: &Path, depth: usize, entries: &mut usize, found: &mut Vec<PathBuf>) {
    if path.is_file() {
        let is_document = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mtlx"));
        found.extend(is_document.then(|| path.to_owned()));
    } else if depth < DEEPEST_FOLDER {
        let listed = path.read_dir().into_iter().flatten().flatten().take(*entries);
        let shown = listed.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
        let mut children = Vec::from_iter(shown.map(|entry| entry.path()));
        *entries -= children.len();
        children.sort();
        children.iter().for_each(|child| list(child, depth + 1, entries, found));
    }
}

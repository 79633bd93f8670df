//! The folders in which node types are defined.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use matbake_graph::{File, Files, GraphError};
use parking_lot::Mutex;

use super::{Source, installations};

/// Where a release keeps its definitions, below the folder or the application that a user may name instead.
const WITHIN_A_RELEASE: [&str; 3] = ["nodes", "Contents/MacOS/nodes", "Material Maker.app/Contents/MacOS/nodes"];
const LARGEST_MIB: u64 = 64;

/// Material Maker's node definitions: a file `TYPE.mmg` for each type of node. They are not part of matbake.
///
/// A definition is read when a graph first names it, and again if its file changes. Cloning this is cheap, and the clones
/// share what has been read.
#[derive(Clone, Debug, Default)]
pub struct Definitions {
    /// The installation's folders, if it is to be used. They are looked for until they are found.
    installed: Option<Arc<Mutex<Vec<Folder>>>>,
    folders: Vec<Folder>,
    texts: Arc<BTreeMap<String, File>>,
    asked: Arc<Mutex<BTreeSet<PathBuf>>>,
}

#[derive(Clone, Debug)]
struct Folder {
    path: PathBuf,
    files: Files,
}

impl Folder {
    fn new(path: PathBuf) -> Self {
        Self { files: Files::in_folder(&path), path }
    }
}

impl Definitions {
    /// None at all.
    pub fn new() -> Self {
        Self::default()
    }

    /// Those of Material Maker wherever it is usually installed, and then the user's own `shared_nodes`.
    pub fn installed() -> Self {
        Self { installed: Some(Arc::default()), ..Self::default() }
    }

    /// Adds a folder, which wins over those before it. It may also be a release's own folder, which has `nodes` in it.
    #[must_use]
    pub fn with_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        let nodes = within_release(&folder);
        self.folders.extend(nodes.into_iter().chain([folder]).map(Folder::new));
        self
    }

    /// Adds the text of one definition, which wins over every folder.
    #[must_use]
    pub fn with_text(mut self, type_name: &str, text: &str) -> Self {
        let file = File::from_bytes(&format!("{type_name}.mmg"), text.as_bytes());
        Arc::make_mut(&mut self.texts).insert(type_name.to_owned(), file);
        self
    }

    /// Whether a folder holds definitions, or is a release of Material Maker.
    pub fn is_folder(path: &Path) -> bool {
        holds_definitions(path) || within_release(path).is_some()
    }

    /// Every path that it or a clone has looked for, also in vain.
    pub fn asked_for(&self) -> Vec<PathBuf> {
        self.asked.lock().iter().cloned().collect()
    }

    fn folders(&self) -> Vec<Folder> {
        let installed = self.installed.iter().flat_map(|installed| {
            let mut installed = installed.lock();
            if installed.is_empty() {
                installed.extend(installations::find().into_iter().map(Folder::new));
            }
            installed.clone()
        });
        installed.chain(self.folders.iter().cloned()).collect()
    }

    /// Why no type at all can be found, if that is so.
    pub(crate) fn absence(&self) -> Option<String> {
        let folders = self.folders();
        if !self.texts.is_empty() || folders.iter().any(|folder| holds_definitions(&folder.path)) {
            return None;
        }
        let cause = match (folders.last(), &self.installed) {
            (Some(folder), _) => format!("`{}` has no .mmg files", folder.path.display()),
            (None, Some(_)) => "no installation was found".to_owned(),
            (None, None) => "none were given".to_owned(),
        };
        Some(format!(
            "it needs Material Maker's node definitions, and {cause}; give `--library` the folder `nodes` that is beside \
             Material Maker's executable (on macOS, in `Material Maker.app/Contents/MacOS`)"
        ))
    }

    /// The definition of a type, if there is one. The paths that are tried are added to `asked`.
    pub(crate) fn find(
        &self,
        type_name: &str,
        asked: &mut BTreeSet<PathBuf>,
    ) -> Result<Option<(File, Arc<Source>)>, GraphError> {
        let refusal = |reason| GraphError::new("document", reason);
        let Some(file) = self.open(type_name, asked).map_err(refusal)? else { return Ok(None) };
        if file.len() > LARGEST_MIB << 20 {
            return Err(refusal(format!("`{}` is larger than the limit of {LARGEST_MIB} MiB", file.name())));
        }
        let parsed = file.parsed(|file| Ok(Source::of_file(file).map(Arc::new))).map_err(refusal)?;
        Ok(Some((file, (*parsed).clone()?)))
    }

    fn open(&self, type_name: &str, asked: &mut BTreeSet<PathBuf>) -> Result<Option<File>, String> {
        if let Some(file) = self.texts.get(type_name) {
            return Ok(Some(file.clone()));
        }
        // A type is the name of a file, and never a path to one.
        if type_name.is_empty() || type_name.contains(|c: char| c.is_control() || "/\\:".contains(c)) {
            return Ok(None);
        }
        let name = format!("{type_name}.mmg");
        for folder in self.folders().iter().rev() {
            let path = folder.path.join(&name);
            self.asked.lock().insert(path.clone());
            asked.insert(path.clone());
            if path.exists() {
                return folder.files.open(&name).map(Some);
            }
        }
        Ok(None)
    }
}

fn within_release(folder: &Path) -> Option<PathBuf> {
    WITHIN_A_RELEASE.iter().map(|nodes| folder.join(nodes)).find(|nodes| holds_definitions(nodes))
}

fn holds_definitions(folder: &Path) -> bool {
    let mut entries = folder.read_dir().into_iter().flatten().flatten();
    entries.any(|entry| entry.path().extension().is_some_and(|extension| extension == "mmg"))
}

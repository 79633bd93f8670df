//! A manifest with its patterns expanded and its libraries read.

use std::collections::HashMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::manifest::{self, Family, MOST_BAKES, too_many_bakes};
use crate::console;
use crate::failure::Failure;
use crate::input::{self, Shelf, Source};

pub struct Lots {
    manifest: PathBuf,
    families: Vec<(Family, Arc<Shelf>, Vec<PathBuf>)>,
}

/// One input of one family.
#[derive(Clone, Copy)]
pub struct Lot<'a> {
    pub manifest: &'a Path,
    pub family: &'a Family,
    pub input: &'a Path,
    shelf: &'a Arc<Shelf>,
}

impl Lots {
    pub fn read(manifest: &Path) -> Result<Self, Failure> {
        let families =
            manifest::families(&input::text(manifest)?).map_err(|cause| Failure::bad_input(manifest, cause))?;
        let folder = manifest.parent().unwrap_or(Path::new(""));
        let mut shelves: HashMap<Arc<[String]>, Arc<Shelf>> = HashMap::new();
        let mut bakes = 0;
        let mut expand = |family: Family| {
            let refuse = |cause: String| Failure::bad_input(manifest, family.place.error(cause));
            if !shelves.contains_key(&family.libraries) {
                let paths: Vec<PathBuf> = family.libraries.iter().map(|path| folder.join(path)).collect();
                let shelf = Shelf::read(&paths).map_err(|failure| refuse(failure.message()))?;
                shelves.insert(family.libraries.clone(), Arc::new(shelf));
            }
            let shelf = shelves[&family.libraries].clone();
            let inputs = family.inputs.iter().map(|input| {
                let found = inputs(input, folder, &shelf).map_err(refuse)?;
                bakes += family.count() * found.len() as u64;
                if bakes > MOST_BAKES { Err(refuse(too_many_bakes())) } else { Ok(found) }
            });
            let inputs = inputs.collect::<Result<Vec<_>, _>>()?.concat();
            Ok((family, shelf, inputs))
        };
        let families = families.into_iter().map(&mut expand).collect::<Result<_, Failure>>()?;
        Ok(Self { manifest: manifest.to_owned(), families })
    }

    pub fn iter(&self) -> impl Iterator<Item = Lot<'_>> + Send {
        self.families.iter().flat_map(|(family, shelf, inputs)| {
            inputs.iter().map(|input| Lot { manifest: &self.manifest, family, input, shelf })
        })
    }

    pub fn refusal(&self, cause: impl Display) -> Failure {
        Failure::bad_input(&self.manifest, cause)
    }
}

impl Lot<'_> {
    /// Reads its graphs.
    pub fn sources(&self) -> Result<Vec<Source>, Failure> {
        let picks = self
            .family
            .graphs
            .iter()
            .map(|key| Some(key.as_str()))
            .chain(self.family.graphs.is_empty().then_some(None));
        let sources = picks.map(|picked| Source::all_in(self.input, picked, self.shelf));
        let sources = sources.collect::<Result<Vec<_>, _>>().map_err(|failure| self.refusal(failure.message()))?;
        Ok(sources.into_iter().flatten().collect())
    }

    pub fn refusal(&self, cause: impl Display) -> Failure {
        Failure::bad_input(self.manifest, self.family.place.error(cause))
    }
}

/// The files or keys that one `input` means.
fn inputs(input: &str, folder: &Path, shelf: &Shelf) -> Result<Vec<PathBuf>, String> {
    let (path, is_pattern) = (folder.join(input), input.contains(['*', '?', '[']));
    let is_key = shelf.looks_like_key(input);
    if path.exists() || !(is_key || is_pattern) {
        return Ok(vec![path]);
    }
    if !is_pattern {
        return Ok(vec![input.into()]);
    }
    let refuse = |error: &dyn Display| format!("the pattern {input:?}: {}", console::escaped(&error.to_string()));
    let found: Vec<PathBuf> = if is_key {
        let pattern = glob::Pattern::new(input).map_err(|error| refuse(&error))?;
        shelf.library().graphs.keys().filter(|key| pattern.matches(key)).map(PathBuf::from).collect()
    } else {
        let pattern = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(input);
        // As in a shell, a pattern passes over hidden files, such as an editor's.
        let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
        let paths = glob::glob_with(&pattern.to_string_lossy(), options).map_err(|error| refuse(&error))?;
        let files = paths.filter(|path| !path.as_ref().is_ok_and(|path| path.is_dir()));
        files.collect::<Result<_, _>>().map_err(|error| refuse(&error))?
    };
    if found.is_empty() { Err(refuse(&"nothing matches it")) } else { Ok(found) }
}

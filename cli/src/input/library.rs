//! The graphs of `--library`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use matbake::{GraphFile, MaterialGraph, MaterialGraphLibrary};

use super::text::{graph_file, has_extension};
use crate::console;
use crate::failure::Failure;

/// Graphs by key, and the file that each came from.
#[derive(Clone, Default)]
pub struct Shelf {
    pub library: MaterialGraphLibrary,
    files: BTreeMap<String, PathBuf>,
}

impl Shelf {
    pub fn read(paths: &[PathBuf]) -> Result<Self, Failure> {
        let mut shelf = Self::default();
        for path in paths {
            let in_folder = path.is_dir();
            for file in if in_folder { graph_files(path)? } else { vec![path.clone()] } {
                match graph_file(&file)? {
                    GraphFile::Material(graph) => shelf.add(graph.id.clone(), *graph, &file)?,
                    GraphFile::Library(library) => shelf.add_all(library, &file)?,
                    _ if in_folder => {}
                    GraphFile::Definitions(_) => {
                        return Err(Failure::bad_input(&file, "it holds definitions, and a --library holds graphs"));
                    }
                    _ => return Err(Failure::bad_input(&file, "a molen graph cannot be a --library")),
                }
            }
        }
        Ok(shelf)
    }

    pub fn add_all(&mut self, library: MaterialGraphLibrary, file: &Path) -> Result<(), Failure> {
        library.graphs.into_iter().try_for_each(|(key, graph)| self.add(key, graph, file))
    }

    /// The same graph may come twice, as it does when an input lies in a library's folder.
    fn add(&mut self, key: String, graph: MaterialGraph, file: &Path) -> Result<(), Failure> {
        if self.library.get(&key).is_some_and(|known| *known != graph) {
            return Err(Failure::bad_input(
                file,
                format!("{} has another graph with the key {key:?}", console::shown(&self.files[&key])),
            ));
        }
        self.files.insert(key.clone(), file.to_owned());
        self.library.graphs.insert(key, graph);
        Ok(())
    }

    pub fn file_of(&self, key: &str) -> Option<&Path> {
        self.files.get(key).map(PathBuf::as_path)
    }
}

/// The RON and JSON files directly in a folder, in order.
pub fn graph_files(folder: &Path) -> Result<Vec<PathBuf>, Failure> {
    let listed = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> =
        listed.map_err(|error| Failure::bad_input(folder, format!("cannot read it: {error}")))?;
    files.retain(|file| file.is_file() && (has_extension(file, "ron") || has_extension(file, "json")));
    files.sort();
    Ok(files)
}

//! Reads material definitions.

use std::path::Path;

use matbake::{GraphError, MaterialLibrary, stdlib};

use super::Shelf;
use super::source::as_key;
use super::text::{self, is_ron};
use crate::failure::Failure;

/// As an input, this stands for every standard definition.
const ALL_STANDARD: &str = "library:";

/// The definitions of a file, of a standard key, or of all those keys.
pub fn definitions(input: &Path, shelf: &Shelf) -> Result<MaterialLibrary, Failure> {
    let Some(wanted) = as_key(input, shelf) else {
        return match read(input, &text::text(input)?) {
            Ok(library) if library.materials.is_empty() => {
                Err(Failure::bad_input(input, "materials: the library is empty"))
            }
            Ok(library) => Ok(library),
            Err(_) if input.is_file() && text::graph_file(input).is_ok() => {
                Err(Failure::bad_input(input, "it holds a graph, and not definitions under `materials`"))
            }
            Err(error) => Err(Failure::bad_input(input, error)),
        };
    };
    let (graphs, mut library) = (shelf.library(), MaterialLibrary::new());
    if wanted != ALL_STANDARD {
        graphs
            .find(wanted)
            .map_err(|error| Failure::bad_input(input, format!("it is no file, and an {}", error.reason)))?;
    }
    for (key, graph) in graphs.graphs.iter().filter(|(key, _)| wanted == ALL_STANDARD || *key == wanted) {
        library
            .materials
            .extend(stdlib::definition(graph).filter(|_| *key == graph.id).map(|made| (key.clone(), made)));
    }
    if library.materials.is_empty() {
        return Err(Failure::bad_input(
            input,
            format!("only a key that begins with `{ALL_STANDARD}` has a definition"),
        ));
    }
    Ok(library)
}

/// What a file holds, if it is well-formed definitions.
pub fn definitions_in(path: &Path) -> Option<MaterialLibrary> {
    // Any other file will be read again, as a graph, which a pipe cannot be.
    let text = path.is_file().then(|| text::text(path))?.ok().filter(|text| text.contains("materials"))?;
    read(path, &text).ok()
}

fn read(path: &Path, text: &str) -> Result<MaterialLibrary, GraphError> {
    if is_ron(path, text) { MaterialLibrary::from_ron(text) } else { MaterialLibrary::from_json(text) }
}

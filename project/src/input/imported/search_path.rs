//! A job's libraries, as imports see them.

use std::path::{Path, PathBuf};

use matbake_ptex::Definitions;

use crate::error::{Error, Result};
use crate::input::text::Input;

/// Where Material Maker's node definitions are found, and what a MaterialX document names.
#[derive(Clone)]
pub struct SearchPath {
    definitions: Definitions,
    /// Whether a library gave any definitions. The machine's installations then play no part.
    has_definitions: bool,
    paths: Vec<PathBuf>,
}

impl Default for SearchPath {
    fn default() -> Self {
        Self { definitions: Definitions::installed(), has_definitions: false, paths: Vec::new() }
    }
}

impl SearchPath {
    /// Adds a folder, and says whether it holds node definitions.
    pub fn add_folder(&mut self, folder: &Path) -> bool {
        self.paths.push(folder.to_owned());
        let holds_definitions = Definitions::is_folder(folder);
        if holds_definitions {
            self.definitions = self.given_definitions().with_folder(folder);
        }
        holds_definitions
    }

    /// Adds a file if it is a node definition or a MaterialX document, and says whether it is.
    pub fn add_file(&mut self, input: &Input) -> Result<bool> {
        match input {
            _ if input.has_extension("mmg") => {
                let (name, text) = (input.file_name(), input.text()?);
                self.definitions = self.given_definitions().with_text(&name[..name.len() - ".mmg".len()], &text);
            }
            Input::Path(path) if input.has_extension("mtlx") => {
                path.metadata().map_err(|error| Error::cannot_read(path, error))?;
                self.paths.push(path.clone());
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn given_definitions(&mut self) -> Definitions {
        if std::mem::replace(&mut self.has_definitions, true) { self.definitions.clone() } else { Definitions::new() }
    }

    pub fn definitions(&self) -> &Definitions {
        &self.definitions
    }

    /// For MaterialX: folders, and documents of definitions.
    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }
}

//! Where a graph came from, for its name and for messages.

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::sync::Arc;

use matbake_bake::BakeError;
use matbake_graph::{Graph, GraphErrorKind, Material, MaterialGraph};

use super::file::{self, InputFile};
use super::text::Input;
use super::{front_end, imported};
use crate::display::escaped;
use crate::error::{Cause, Diagnostic, Error, Message, Result};
use crate::names;

/// Which graph of which input is meant. It prints as messages name it.
#[derive(Clone)]
#[non_exhaustive]
pub struct Origin {
    /// Its file or, for a standard graph, its key.
    pub input: Input,
    /// Its key, if it is one of a library's, or that of its definition.
    pub key: Option<String>,
    /// For the lines of errors.
    pub(super) file: Option<Arc<InputFile>>,
    /// For the places of errors, if it was compiled from a source.
    pub(super) graph: Option<Arc<MaterialGraph>>,
    /// The same with the job's parameters, which may have given it other nodes.
    pub(super) built: Option<Material>,
    /// Whether the key is that of a definition, which names a graph from elsewhere.
    pub(super) is_definition: bool,
    /// Whether its file is an import.
    pub(super) is_import: bool,
    /// The name of its material or tile, if its file is a MaterialX document that has several.
    pub(super) part: Option<String>,
}

impl Origin {
    /// The only graph of an input, or the input as a whole.
    pub fn of(input: &Input) -> Self {
        let (key, file, graph, built, part) = Default::default();
        Self { input: input.clone(), key, file, graph, built, is_definition: false, is_import: false, part }
    }

    /// The name of its set: its key with `/` for `:`, or else its file's name without the suffix. One of several
    /// materials or tiles of a MaterialX document follows that, after a `/`.
    pub fn name(&self) -> String {
        match (&self.key, self.input.file_name()) {
            (Some(key), _) => key.replace(':', "/"),
            (None, name) if matches!(self.input, Input::Graph { .. }) => name.into_owned(),
            (None, file) => {
                let stem = front_end::stem(&file).unwrap_or(&file);
                self.part.as_ref().map_or_else(|| stem.to_owned(), |part| format!("{stem}/{part}"))
            }
        }
    }

    /// The same, now that its graph has been built.
    pub(crate) fn built_as(self, graph: Option<&Graph>) -> Self {
        Self { built: graph.and_then(Graph::material).cloned(), ..self }
    }

    /// Its key, if its input is a file that holds a library.
    pub(super) fn key_in_file(&self) -> Option<&str> {
        let is_source = self.file.is_some() && self.input.has_extension("mbk");
        let key = self.key.as_deref().filter(|_| !is_source && !self.is_definition);
        key.filter(|&key| self.input.path().to_str() != Some(key))
    }

    pub(crate) fn refusal(&self, message: impl Into<Message>) -> Error {
        Error::invalid(message).within(self)
    }

    /// An error of baking its graph, with the line of its file if it has one.
    pub(crate) fn error(&self, error: BakeError) -> Error {
        if matches!(error, BakeError::Lattice { .. })
            && let Some(place) = self.built.as_ref().and_then(Material::locate_finest_lattice)
        {
            return Diagnostic::new(Cause::Bake(error.into())).marking(&place).into();
        }
        let BakeError::Graph(error) = error else { return Error::from(error).within(self) };
        if let Some(file) = self.file.as_ref().filter(|_| self.is_import) {
            return imported::refusal(file, &error);
        }
        // What the bake finds after lowering has only a path.
        let is_written = error.graph().is_none() && !matches!(error.kind(), GraphErrorKind::UnknownMap(_));
        let graph = self.built.as_ref().map(Material::graph).or(self.graph.as_deref());
        let located = || graph.filter(|_| is_written)?.locate(error.local_path());
        if let Some(place) = error.place().cloned().or_else(located) {
            return file::diagnostic(&self.input, None, &error.at(place)).into();
        }
        // A source file has no paths.
        if error.path == "nodes" && graph.is_some_and(|graph| graph.compilation().is_some()) {
            return Diagnostic::new(Cause::Graph(error)).within(self.to_string()).into();
        }
        // A path in a library's graph carries on from the graph's own.
        let joint = if self.key_in_file().is_some() { "." } else { ": " };
        let diagnostic = Diagnostic::new(Cause::Graph(error.clone())).within(format!("{self}{joint}{}", error.path));
        // An error of the options, such as an unknown map, names nothing that is written in the file.
        match self.file.as_ref().filter(|_| error.path.contains('[')) {
            Some(file) => file.locate(diagnostic, &error, self.key_in_file()).1.into(),
            None => diagnostic.into(),
        }
    }
}

impl Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(&self.input, f)?;
        if let Some(key) = self.key.as_ref().filter(|_| self.is_definition) {
            return write!(f, ": materials[{}]", escaped(key));
        }
        self.part.iter().try_for_each(|part| write!(f, ": {part}"))?;
        self.key_in_file().iter().try_for_each(|key| write!(f, ": graphs[{}]", escaped(key)))
    }
}

impl fmt::Debug for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Origin({self})")
    }
}

/// The names of sets that are taken so far, by their lower-case form.
#[derive(Default)]
pub struct SetNames(HashMap<String, Origin>);

impl SetNames {
    /// Refuses a name that would not work on every system, or that another graph has.
    pub fn claim(&mut self, origin: &Origin) -> Result<()> {
        let name = origin.name();
        names::check(&name).map_err(|cause| origin.refusal(cause))?;
        let Some(other) = self.0.insert(name.to_lowercase(), origin.clone()) else { return Ok(()) };
        Err(origin.refusal(names::refusal(&name, &format!("is the same as that of {other}, or differs only in case"))))
    }
}

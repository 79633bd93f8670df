//! The formats of other programs that lean on files of their own: Material Maker's and MaterialX.
//!
//! Such a file is an *import*. It cannot be in a library or be `use`d, and for it a job's libraries are a
//! [`SearchPath`].

mod materialx;
mod ptex;
mod search_path;

use std::collections::BTreeMap;
use std::sync::Arc;

use matbake_graph::{Graph, GraphError, GraphText, MaterialGraphLibrary, ParamValue, Span, Syntax};
use matbake_ptex::Ptex;

pub use self::materialx::Purpose;
use self::materialx::{Part, Whole};
pub use self::search_path::SearchPath;
use super::file::{self, InputFile};
use super::front_end::{Contents, Document};
use super::libraries::Libraries;
use super::origin::Origin;
use super::params::ParamSetting;
use crate::error::{Cause, Diagnostic, Error, OptionKey, Result, message};
use crate::spelling;

/// A file that is yet to be parsed, since that takes the job's search path.
#[derive(Clone)]
pub enum ImportFile {
    Ptex(Arc<GraphText>),
    /// XML states its own encoding.
    MaterialX(Arc<[u8]>),
}

impl ImportFile {
    pub fn ptex(text: String) -> Self {
        Self::Ptex(GraphText::new(text, Syntax::Json).into())
    }

    /// What messages call a file of its format.
    pub fn title(&self) -> &'static str {
        match self {
            Self::Ptex(_) => "a Material Maker file",
            Self::MaterialX(_) => "a MaterialX document",
        }
    }
}

impl Document for ImportFile {
    /// A MaterialX document's errors bring their text with them.
    fn text(&self) -> &str {
        if let Self::Ptex(text) = self { text.as_str() } else { "" }
    }

    fn read(&self) -> Result<Contents, GraphError> {
        Ok(Contents::Import(self.clone()))
    }

    fn check(&self, _: &MaterialGraphLibrary) -> Result<(), GraphError> {
        Ok(())
    }

    fn locate(&self, error: &GraphError, _: Option<&str>) -> Option<Span> {
        if let Self::Ptex(text) = self { text.locate(error, None) } else { None }
    }

    fn resembles_graphs(&self) -> bool {
        false
    }

    fn is_well_formed(&self) -> bool {
        true
    }
}

/// An import that has been parsed, and is waiting for its parameters.
pub enum Import {
    Ptex(Ptex),
    /// A document, which is yet to be [split](Self::split).
    MaterialX(Whole),
    /// What one set is made from.
    MaterialXPart(Part),
}

/// One set of a document, and its name there.
type NamedSet = (Option<String>, Import);

impl Import {
    pub fn parse(unread: &ImportFile, file: &InputFile, picked: Option<&str>, libraries: &Libraries) -> Result<Self> {
        let (input, search) = (&file.input, &libraries.search);
        let files = libraries.files.clone().with_folder(input.folder());
        let parsed = match unread {
            ImportFile::Ptex(_) if picked.is_some() => {
                return Err(input.refusal(message![OptionKey::Graph, " cannot apply: the file has one material"]));
            }
            ImportFile::Ptex(text) => Ptex::parse(text.as_str(), search.definitions(), &files).map(Self::Ptex),
            ImportFile::MaterialX(bytes) => {
                matbake_mtlx::Document::read(&input.to_string(), bytes, &files, search.paths())
                    .map(|document| Self::MaterialX(Whole::new(document, picked)))
            }
        };
        parsed.map_err(|errors| refusal(file, &errors))
    }

    /// Its sets, if it is a document. Each comes with its name within the document's, unless it is the only one.
    pub fn split(&self, purpose: Purpose<'_>, origin: &Origin) -> Option<Result<Vec<NamedSet>>> {
        let Self::MaterialX(whole) = self else { return None };
        let wrap = |(name, part)| (name, Self::MaterialXPart(part));
        Some(whole.split(purpose, origin).map(|parts| parts.into_iter().map(wrap).collect()))
    }

    /// Changes with any file beside its own that every variant of it is made from.
    pub fn fingerprint(&self) -> String {
        if let Self::Ptex(ptex) = self { ptex::fingerprint(ptex) } else { String::new() }
    }

    /// A value of the type that the parameter of this name has, if there is one.
    pub fn param_like(&self, name: &str) -> Option<ParamValue> {
        match self {
            Self::Ptex(ptex) => ptex::param_like(ptex, name),
            Self::MaterialX(whole) => materialx::param_like(&whole.document, name),
            Self::MaterialXPart(part) => materialx::param_like(part.document(), name),
        }
    }

    pub fn build<'a>(
        &self,
        origin: &Origin,
        settings: impl Iterator<Item = &'a (String, ParamSetting)>,
    ) -> Result<Graph> {
        let mut values = BTreeMap::new();
        for (name, setting) in settings {
            let is_switch = |_: &bool| matches!(self.param_like(name), Some(ParamValue::Bool(_)));
            let value = match (setting, self) {
                (ParamSetting::Value(value), _) => Ok(*value),
                _ if let Some(on) = spelling::switch(setting.text().trim()).filter(is_switch) => {
                    Ok(ParamValue::Bool(on))
                }
                (_, Self::Ptex(ptex)) => ptex::value(ptex, name, &setting.text()),
                _ => Ok(ParamValue::text(&setting.text())),
            };
            values.insert(name.clone(), value.map_err(|error| refused_setting(origin, &error))?);
        }
        let graph = match self {
            Self::Ptex(ptex) => Graph::from(ptex.clone()).with_params(&values),
            Self::MaterialXPart(part) => part.build(&values),
            Self::MaterialX(_) => return Err(Error::system("a document must be split before it is built")),
        };
        graph.map_err(|error| match error.path.starts_with("params") {
            true => refused_setting(origin, &error),
            false => origin.error(error.into()),
        })
    }
}

/// A setting is on no line of the file.
fn refused_setting(origin: &Origin, error: &GraphError) -> Error {
    Diagnostic::new(Cause::Graph(error.clone())).within(&error.path).within(&origin.input).into()
}

/// Each error with its line, in whichever file that is.
pub(super) fn refusal(file: &InputFile, errors: &GraphError) -> Error {
    let placed = errors.all().map(|error| match Diagnostic::of_placed(error) {
        // A definition serves many nodes, so its line does not say which one is at fault.
        Some(diagnostic) if error.path.starts_with("nodes[") => (0, diagnostic.within(&error.path).within(&file.input)),
        // An error of the options, such as an unknown map, names nothing that is written in the file.
        None if error.span().is_none() && !error.path.contains('[') => (0, file::diagnostic(&file.input, None, error)),
        _ => file.locate(file::diagnostic(&file.input, None, error), error, None),
    });
    file::in_order(&file.input, placed.collect(), errors)
}

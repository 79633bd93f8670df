//! Reads the text of a graph file, whichever format it has.

use std::collections::BTreeMap;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_path_to_error::{Path, Segment};

use crate::error::{printable, suggestion};
use crate::{Graph, GraphError, MaterialGraph, MaterialGraphLibrary, MaterialLibrary, molen};

/// What a graph file holds.
#[derive(Debug)]
#[non_exhaustive]
pub enum GraphFile {
    /// A molen document, which has been checked.
    Molen(Graph),
    /// A material graph, which has not.
    Material(Box<MaterialGraph>),
    /// A library of material graphs.
    Library(MaterialGraphLibrary),
    /// A library of material definitions.
    Definitions(MaterialLibrary),
}

impl GraphFile {
    /// Reads JSON. Its top-level keys say which format it is.
    pub fn from_json(text: &str) -> Result<Self, GraphError> {
        let text = without_mark(text);
        let keys: BTreeMap<String, IgnoredAny> = match serde_json::from_str(text) {
            Err(error) if !error.is_data() => return Err(json_error(None, &error)),
            keys => keys.unwrap_or_default(),
        };
        let has_any = |names: &[&str]| names.iter().any(|&name| keys.contains_key(name));
        if has_any(&["materials"]) && !has_any(&["format", "outputs", "graphs", "id", "output"]) {
            return read_json(text).map(Self::Definitions);
        }
        if has_any(&["format", "outputs"]) || !has_any(&["graphs", "id", "output"]) {
            let value = serde_json::from_str(text).map_err(|error| json_error(None, &error))?;
            return molen::Document::read(value).map(|document| Self::Molen(Graph::of_molen(document)));
        }
        if has_any(&["graphs"]) { read_json(text).map(Self::Library) } else { read_json(text).map(Self::Material) }
    }

    /// Reads RON: a library of graphs or of definitions, or one material graph.
    pub fn from_ron(text: &str) -> Result<Self, GraphError> {
        let text = without_mark(text);
        let in_graphs = |error: &GraphError| error.path.starts_with("graphs");
        match read_ron(text) {
            Err(as_library)
                if !in_graphs(&as_library)
                    && let Some(read) = as_definitions(text) =>
            {
                read.map(Self::Definitions)
            }
            Err(as_library) if !in_graphs(&as_library) => read_ron(text)
                .map(Self::Material)
                .map_err(|as_graph| if in_graphs(&as_graph) { as_library } else { as_graph }),
            as_library => as_library.map(Self::Library),
        }
    }

    pub(crate) fn into_graph(self) -> Result<Graph, GraphError> {
        match self {
            Self::Molen(graph) => Ok(graph),
            Self::Material(graph) => graph.build().map(Graph::from),
            Self::Library(_) => Err(GraphError::new("graphs", "this is a library, and not one graph")),
            Self::Definitions(_) => Err(GraphError::new("materials", "these are definitions, and not a graph")),
        }
    }
}

/// Nothing, unless the RON gets as far as a field `materials`.
fn as_definitions(text: &str) -> Option<Result<MaterialLibrary, GraphError>> {
    Some(read_ron(text)).filter(|read| read.as_ref().err().is_none_or(|error| error.path.starts_with("materials")))
}

pub(crate) fn without_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

// Both readers lift their own recursion limits, which are below what 64 inline nodes take. The
// types recurse only through `Input`, which keeps count itself.

pub(crate) fn read_json<T: DeserializeOwned>(text: &str) -> Result<T, GraphError> {
    let mut reader = serde_json::Deserializer::from_str(text);
    reader.disable_recursion_limit();
    serde_path_to_error::deserialize(&mut reader).map_err(|error| json_error(Some(error.path()), error.inner()))
}

pub(crate) fn read_ron<T: DeserializeOwned>(text: &str) -> Result<T, GraphError> {
    let options = ron::Options::default().without_recursion_limit();
    let mut reader =
        ron::Deserializer::from_str_with_options(text, &options).map_err(|error| ron_error(None, &error))?;
    let read = serde_path_to_error::deserialize(&mut reader);
    let value = read.map_err(|error| ron_error(Some(&error.path().clone()), &reader.span_error(error.into_inner())))?;
    reader.end().map_err(|error| ron_error(None, &reader.span_error(error)))?;
    Ok(value)
}

pub(crate) fn json_error(path: Option<&Path>, error: &serde_json::Error) -> GraphError {
    let message = error.to_string();
    let message = message.trim_end_matches(&format!(" at line {} column {}", error.line(), error.column()));
    // Serde words these two as "unknown field `a`, expected one of `b`, `c`".
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    let reason = match (
        ["field", "variant"].into_iter().find(|what| message.starts_with(&format!("unknown {what} `"))),
        &quoted[..],
    ) {
        (Some(what), [found, expected @ ..]) => unknown(what, found, expected),
        _ if error.is_data() => one_line(message),
        _ => format!("not valid JSON: {message}"),
    };
    GraphError::new(place(path, error.line(), error.column()), reason)
}

fn ron_error(path: Option<&Path>, error: &ron::error::SpannedError) -> GraphError {
    let reason = match &error.code {
        ron::Error::NoSuchStructField { expected, found, .. } => unknown("field", found, expected),
        ron::Error::NoSuchEnumVariant { expected, found, .. } => unknown("variant", found, expected),
        other => one_line(&other.to_string()),
    };
    GraphError::new(place(path, error.span.end.line, error.span.end.col), reason)
}

fn unknown(what: &str, found: &str, expected: &[&str]) -> String {
    format!("unknown {what} `{}`{}", printable(found), suggestion(found, expected))
}

/// A parser's message can quote any amount of the file.
fn one_line(message: &str) -> String {
    message.split(", expected ").map(printable).take(2).collect::<Vec<_>>().join(", expected ")
}

/// The path as validation would write it, and the line and column.
fn place(path: Option<&Path>, line: usize, column: usize) -> String {
    let mut text = String::new();
    let mut next_is_key = false;
    for segment in path.into_iter().flatten() {
        match segment {
            Segment::Map { key } if next_is_key => text += &format!("[{}]", printable(key)),
            Segment::Map { key } => text += &format!("{}{}", if text.is_empty() { "" } else { "." }, printable(key)),
            Segment::Seq { index } => text += &format!("[{index}]"),
            Segment::Enum { .. } | Segment::Unknown => {}
        }
        let is_map = |key: &str| match key {
            // A definition's are settings, where a graph's are layers by name.
            "strands" => !text.starts_with("materials"),
            _ => matches!(key, "graphs" | "materials" | "nodes" | "extra" | "inputs" | "params"),
        };
        next_is_key = !next_is_key && matches!(segment, Segment::Map { key } if is_map(key));
    }
    format!("{text}{}line {line}, column {column}", if text.is_empty() { "" } else { ", " })
}

//! What a job reads, and its text.

use std::borrow::Cow;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use matbake_graph::Graph;

use crate::display::{escaped, shown};
use crate::error::{Error, Message, Result};

/// The most bytes that a graph, a library, definitions or a manifest may have.
pub const LARGEST_TEXT: u64 = 16 << 20;

/// Something to read. A path or a string converts to one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Input {
    /// A file or, if there is none of that name, the key of a graph, such as `library:brick`.
    Path(PathBuf),
    /// What a file would hold.
    Bytes {
        /// Stands for the file's name, with or without an extension. Messages give it in angle brackets.
        name: String,
        /// The contents.
        bytes: Arc<[u8]>,
    },
    /// A graph that has been built already, so that its parameters are fixed.
    Graph {
        /// The name of its set.
        name: String,
        /// The graph.
        graph: Arc<Graph>,
    },
}

impl Input {
    /// A file that is in memory.
    pub fn bytes(name: impl Into<String>, bytes: impl AsRef<[u8]>) -> Self {
        Self::Bytes { name: name.into(), bytes: bytes.as_ref().into() }
    }

    /// A graph that has been built already.
    pub fn graph(name: impl Into<String>, graph: impl Into<Graph>) -> Self {
        Self::Graph { name: name.into(), graph: graph.into().into() }
    }

    /// Its path or key, as reports give it. For what is in memory, that is `-`.
    pub fn path(&self) -> &Path {
        if let Self::Path(path) = self { path } else { Path::new("-") }
    }

    /// The folder that the paths written in it start from.
    pub(crate) fn folder(&self) -> &Path {
        self.path().parent().unwrap_or(Path::new(""))
    }

    pub(crate) fn file_name(&self) -> Cow<'_, str> {
        match self {
            Self::Path(path) => path.file_name().unwrap_or_default().to_string_lossy(),
            Self::Bytes { name, .. } | Self::Graph { name, .. } => name.into(),
        }
    }

    /// All that is in memory has one path, so its name tells it apart.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        self.path() == other.path() && self.file_name() == other.file_name()
    }

    /// Whether a place in a source file that has this name is in it.
    pub(crate) fn is_called(&self, name: &str) -> bool {
        self.to_string() == name || matches!(self, Self::Bytes { name: own, .. } if own == name)
    }

    pub(crate) fn has_extension(&self, wanted: &str) -> bool {
        has_extension(Path::new(&*self.file_name()), wanted)
    }

    pub(crate) fn refusal(&self, message: impl Into<Message>) -> Error {
        Error::invalid(message).within(self)
    }

    /// Its first bytes, up to `most`.
    pub(crate) fn read(&self, most: u64) -> Result<Cow<'_, [u8]>> {
        match self {
            Self::Path(path) => {
                let mut bytes = Vec::new();
                let read = File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes));
                read.map(|_| bytes.into()).map_err(|error| Error::cannot_read(path, with_suggestion(path, error)))
            }
            Self::Bytes { bytes, .. } => Ok(bytes[..most.min(bytes.len() as u64) as usize].into()),
            Self::Graph { .. } => Err(self.refusal("expected a file, and this is a graph that has been built")),
        }
    }

    /// It is UTF-8, or UTF-16 with a byte-order mark.
    pub(crate) fn text(&self) -> Result<String> {
        self.decode(&self.bytes_of_text()?)
    }

    pub(super) fn bytes_of_text(&self) -> Result<Cow<'_, [u8]>> {
        let bytes = self.read(LARGEST_TEXT + 1)?;
        if bytes.len() as u64 > LARGEST_TEXT {
            return Err(self.refusal(format!("the file is larger than the limit of {} MiB", LARGEST_TEXT >> 20)));
        }
        Ok(bytes)
    }

    pub(crate) fn decode(&self, bytes: &[u8]) -> Result<String> {
        match encoding_rs::UTF_8.decode(bytes) {
            // Where lines end in a carriage return alone, the first comment would take the whole file.
            (text, _, false) if !text.contains('\n') => Ok(text.replace('\r', "\n")),
            (text, _, false) => Ok(text.into_owned()),
            (text, encoding, true) => {
                let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
                let line = before.matches('\n').count() + 1;
                Err(self.refusal(format!("line {line}: not valid {}; save the file as UTF-8", encoding.name())))
            }
        }
    }
}

impl<P: Into<PathBuf>> From<P> for Input {
    fn from(path: P) -> Self {
        Self::Path(path.into())
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => f.write_str(&shown(path)),
            Self::Bytes { name, .. } | Self::Graph { name, .. } => write!(f, "<{}>", escaped(name)),
        }
    }
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// Adds to the error for a missing file the name of one that differs only by having an extension.
fn with_suggestion(path: &Path, error: std::io::Error) -> std::io::Error {
    let mut others =
        ["mbk", "ron", "json", "ptex", "mtlx"].into_iter().map(|extension| path.with_added_extension(extension));
    match others.find(|other| error.kind() == std::io::ErrorKind::NotFound && other.is_file()) {
        Some(other) => {
            let name = other.file_name().unwrap_or_default().to_string_lossy();
            std::io::Error::new(error.kind(), format!("{error}; did you mean `{}`?", name.escape_debug()))
        }
        None => error,
    }
}

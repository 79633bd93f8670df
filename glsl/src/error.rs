//! Errors, and their places.

use std::fmt;

/// A point in the source.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// The piece's number, as [`Unit::add`](crate::Unit::add) gave it.
    pub piece: usize,
    /// The piece's label.
    pub label: String,
    /// The line within the piece, from 1. It is 0 if the fault is in the host's own call.
    pub line: u32,
    /// The character within the line, from 1.
    pub column: u32,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.label, self.line, self.column)
    }
}

/// A call that was being compiled when an error was found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    /// The function that was called.
    pub function: String,
    /// Where it was called.
    pub place: Place,
}

/// Why some GLSL cannot be compiled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {message}")]
pub struct Error {
    /// Where the fault is.
    pub place: Place,
    /// What it is.
    pub message: String,
    /// The calls that led there, innermost first.
    pub calls: Vec<Call>,
}

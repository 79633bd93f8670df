//! Errors and warnings, each with its place in the graph.

use matbake_ir::expr::BuildError;

/// Why a graph was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{path}: {reason}")]
#[non_exhaustive]
pub struct GraphError {
    /// The place, such as `nodes[height].inputs[b]`, or the line and column of a syntax error.
    pub path: String,
    /// The cause.
    pub reason: String,
}

impl GraphError {
    #[doc(hidden)]
    pub fn new(path: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { path: path.into(), reason: reason.into() }
    }

    /// The same error, seen from what holds the graph at `outer`.
    #[must_use]
    pub fn within(self, outer: &str) -> Self {
        Self { path: format!("{outer}.{}", self.path), ..self }
    }
}

/// The error for a graph whose expression could not be built or expanded at `path`.
pub fn refusal(path: &str, error: &BuildError) -> GraphError {
    match error {
        BuildError::TooManyOps { limit } => {
            GraphError::new(path, format!("the graph expands to more than the limit of {limit} ops (--max-ops)"))
        }
        other => GraphError::new(path, other.to_string()),
    }
}

/// Something valid that is probably a mistake.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GraphWarning {
    /// The place, as in [`GraphError::path`].
    pub path: String,
    /// What is odd there.
    pub message: String,
}

impl std::fmt::Display for GraphWarning {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.path, self.message)
    }
}

const LONGEST_QUOTE: usize = 80;

/// A user's text made safe for a one-line message: cut short, with control characters escaped.
pub(crate) fn printable(text: &str) -> String {
    printable_up_to(text, LONGEST_QUOTE)
}

pub(crate) fn printable_up_to(text: &str, longest: usize) -> String {
    let mut shown = String::new();
    for (count, c) in text.chars().enumerate() {
        match c {
            _ if count == longest => return shown + "…",
            _ if c.is_control() => shown.extend(c.escape_default()),
            _ => shown.push(c),
        }
    }
    shown
}

/// The end of a message about a name that is not among `valid`: the nearest if one is close, or
/// else the whole list if it is short.
pub fn suggestion(name: &str, valid: &[&str]) -> String {
    let comparable = |text: &str| printable(text).to_lowercase();
    let typed = comparable(name);
    let likeness = |candidate: &str| strsim::jaro_winkler(&typed, &comparable(candidate));
    // Comparing with every name of a huge graph would take longer than a refusal may.
    let valid = &valid[..valid.len().min(20_000)];
    let nearest =
        valid.iter().rev().map(|&candidate| (likeness(candidate), candidate)).max_by(|a, b| a.0.total_cmp(&b.0));
    match nearest {
        Some((likeness, candidate)) if likeness > 0.75 => format!("; did you mean `{}`?", printable(candidate)),
        Some(_) if valid.len() <= 16 => {
            let quoted: Vec<String> = valid.iter().map(|candidate| format!("`{}`", printable(candidate))).collect();
            format!("; expected {}{}", if valid.len() > 1 { "one of " } else { "" }, quoted.join(", "))
        }
        _ => String::new(),
    }
}

//! Errors and warnings, each with its place in the graph.

use matbake_ir::expr::BuildError;

use crate::option::OptionId;
use crate::place::{Place, Span};

/// Why a graph was refused. It is the first error that was found, and [`all`](Self::all) gives the rest too.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{path}: {reason}")]
#[non_exhaustive]
pub struct GraphError {
    /// The place, such as `nodes[height].inputs[b]`, or the line and column of a syntax error.
    pub path: String,
    /// The cause.
    pub reason: String,
    /// Boxed, so that a `Result` stays small.
    detail: Box<Detail>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Detail {
    kind: GraphErrorKind,
    option: Option<OptionId>,
    span: Option<Span>,
    place: Option<Place>,
    graph: Option<String>,
    /// What to look up in the text, where that is not the path.
    local_path: Option<String>,
    /// It only follows from another error, and is not reported.
    is_consequence: bool,
    others: Vec<GraphError>,
}

/// What sort of mistake a [`GraphError`] is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum GraphErrorKind {
    /// The text is not RON, or not JSON.
    Syntax,
    /// A field is unknown, repeated or missing, or a value is not of the form that its field takes.
    Form,
    /// A port names this node, and there is none.
    UnknownNode(String),
    /// A port names this parameter, and there is none.
    UnknownParam(String),
    /// A node names this strand layer, and there is none.
    UnknownLayer(String),
    /// The library has no graph with this key.
    UnknownGraph(String),
    /// A subgraph is valid by itself, but not with the signals that are wired into it.
    SubgraphInputs,
    /// A colour is far enough above 1 to clip the base colour.
    ClippedColor,
    /// The options name this map, and the graph has none.
    UnknownMap(String),
    /// The graph expands to more ops than the options allow.
    #[non_exhaustive]
    TooManyOps {
        /// The most that they allow.
        limit: usize,
    },
    /// Any other rule is broken.
    #[default]
    Invalid,
}

impl GraphError {
    /// The search for errors stops once it has found more than this many.
    pub const MOST: usize = 50;

    /// An error at the place `path`, for a front end to give.
    pub fn new(path: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { path: path.into(), reason: reason.into(), detail: Box::default() }
    }

    /// This error and those that were found with it, up to [`MOST`](Self::MOST). None only follows from another.
    pub fn all(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.detail.others).take(Self::MOST)
    }

    /// Whether there are more errors than [`all`](Self::all) gives.
    pub fn has_more(&self) -> bool {
        self.detail.others.len() >= Self::MOST
    }

    /// What sort of mistake it is.
    pub fn kind(&self) -> &GraphErrorKind {
        &self.detail.kind
    }

    /// The option that it is about, if the graph would bake with another value of it.
    pub fn option(&self) -> Option<OptionId> {
        self.detail.option
    }

    /// Where it is in the text, if it arose from text. For an error of building a graph that was
    /// read earlier, [`GraphText::locate`](crate::GraphText::locate) finds it.
    pub fn span(&self) -> Option<&Span> {
        self.detail.span.as_ref()
    }

    /// Where it is in the source file, if its graph was compiled from one.
    pub fn place(&self) -> Option<&Place> {
        self.detail.place.as_ref()
    }

    /// Gives it a place in a source file.
    #[must_use]
    pub fn at(mut self, place: Place) -> Self {
        self.detail.place = Some(place);
        self
    }

    /// All of `errors` as one, if there are any.
    pub fn gather(errors: impl IntoIterator<Item = Self>) -> Result<(), Self> {
        Errors::gather(errors)
    }

    /// The key of the library's graph that it is in, if that is not the graph that was built.
    pub fn graph(&self) -> Option<&str> {
        self.detail.graph.as_deref()
    }

    /// Its place within [`graph`](Self::graph), whichever graphs led there.
    pub fn local_path(&self) -> &str {
        self.detail.local_path.as_deref().unwrap_or(&self.path)
    }

    /// The same errors, seen from what holds the graph at `outer`.
    #[must_use]
    pub fn within(self, outer: &str) -> Self {
        self.map(|mut error| {
            error.path = format!("{outer}.{}", error.path);
            if let (None, Some(local)) = (&error.detail.graph, &mut error.detail.local_path) {
                *local = format!("{outer}.{local}");
            }
            error
        })
    }

    /// The same errors, seen from the library in which their graph has this key.
    pub(crate) fn in_graph(self, key: &str) -> Self {
        let placed = self.map(|mut error| {
            if error.detail.graph.is_none() {
                error.detail.local_path = Some(error.local_path().to_owned());
                error.detail.graph = Some(key.to_owned());
            }
            error
        });
        placed.within(&keyed("graphs", key))
    }

    /// Changes each error.
    pub(crate) fn map(mut self, mut change: impl FnMut(Self) -> Self) -> Self {
        let others = std::mem::take(&mut self.detail.others);
        let mut first = change(self);
        first.detail.others = others.into_iter().map(change).collect();
        first
    }

    /// Each error by itself.
    pub(crate) fn split(mut self) -> impl Iterator<Item = Self> {
        let others = std::mem::take(&mut self.detail.others);
        std::iter::once(self).chain(others)
    }

    #[doc(hidden)]
    #[must_use]
    pub fn of_kind(mut self, kind: GraphErrorKind) -> Self {
        self.detail.kind = kind;
        self
    }

    #[doc(hidden)]
    #[must_use]
    pub fn about(mut self, option: OptionId) -> Self {
        self.detail.option = Some(option);
        self
    }

    /// The same error, of a file that alone takes more memory than a bake may.
    #[doc(hidden)]
    #[must_use]
    pub fn over_memory_limit(self) -> Self {
        self.about(OptionId::MaxMemory)
    }

    #[doc(hidden)]
    #[must_use]
    pub fn with_span(mut self, span: Option<Span>) -> Self {
        self.detail.span = span;
        self
    }

    /// Gives it a finer place in the text than its path.
    pub(crate) fn with_local_path(mut self, path: String) -> Self {
        self.detail.local_path = Some(path);
        self
    }

    /// Stops the work on something whose real error has been recorded.
    pub(crate) fn consequence() -> Self {
        let mut error = Self::new("document", "it depends on something that has an error");
        error.detail.is_consequence = true;
        error
    }
}

/// The errors found so far. It holds one more than [`GraphError::MOST`], to tell that there are more.
#[derive(Clone, Debug, Default)]
pub(crate) struct Errors(Vec<GraphError>);

impl Errors {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.0.len() > GraphError::MOST
    }

    /// Adds each error, unless it is known already by way of another graph.
    pub fn push(&mut self, errors: GraphError) {
        for error in errors.split() {
            let is_same = |known: &GraphError| {
                (known.graph(), known.local_path(), &known.reason, known.span(), known.place())
                    == (error.graph(), error.local_path(), &error.reason, error.span(), error.place())
            };
            if !(self.is_full() || error.detail.is_consequence || self.0.iter().any(is_same)) {
                self.0.push(error);
            }
        }
    }

    /// The value, or nothing once the error is recorded.
    pub fn record<T>(&mut self, result: Result<T, GraphError>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    /// Records errors until it is full, and draws no more from `errors` after that.
    pub fn extend(&mut self, errors: impl IntoIterator<Item = GraphError>) {
        let mut errors = errors.into_iter();
        while !self.is_full()
            && let Some(error) = errors.next()
        {
            self.push(error);
        }
    }

    pub fn sort_by_span(&mut self) {
        self.0.sort_by_key(|error| error.span().map_or(usize::MAX, |span| span.bytes.start));
    }

    pub fn finish(self) -> Result<(), GraphError> {
        let mut errors = self.0.into_iter();
        errors.next().map_or(Ok(()), |mut first| {
            first.detail.others = errors.collect();
            Err(first)
        })
    }

    /// All of `errors` as one, if there are any.
    pub fn gather(errors: impl IntoIterator<Item = GraphError>) -> Result<(), GraphError> {
        let mut all = Self::default();
        all.extend(errors);
        all.finish()
    }
}

/// The error for a graph whose expression could not be built or expanded at `path`.
pub fn refusal(path: &str, error: &BuildError) -> GraphError {
    match error {
        &BuildError::TooManyOps { limit } => {
            let error = GraphError::new(path, format!("the graph expands to more than the limit of {limit} ops"));
            error.of_kind(GraphErrorKind::TooManyOps { limit }).about(OptionId::MaxOps)
        }
        other => GraphError::new(path, other.to_string()),
    }
}

impl From<BuildError> for GraphError {
    fn from(error: BuildError) -> Self {
        refusal("outputs", &error)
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
    /// Where it is in the source file, if its graph was compiled from one.
    pub place: Option<Place>,
}

impl GraphWarning {
    /// A warning at the place `path`, for a front end to give.
    pub fn new(path: impl Into<String>, message: impl Into<String>) -> Self {
        Self { path: path.into(), message: message.into(), place: None }
    }

    /// Gives it a place in a source file.
    #[must_use]
    pub fn at(self, place: Place) -> Self {
        Self { place: Some(place), ..self }
    }
}

/// Its place in the source file if it has one, or else its path, and then the message.
impl std::fmt::Display for GraphWarning {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.place {
            Some(place) => write!(f, "{place}: {}", self.message),
            None => write!(f, "{}: {}", self.path, self.message),
        }
    }
}

/// A place in a map or a list of named things, such as `nodes[height]`.
pub fn keyed(collection: &str, key: &str) -> String {
    // An inline node's id names every port on the way to it.
    const LONGEST_KEY: usize = 500;
    format!("{collection}[{}]", printable_up_to(key, LONGEST_KEY))
}

/// Whether a character is a control, or changes the direction of the text after it.
pub fn steers_a_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

const LONGEST_QUOTE: usize = 80;

/// A user's text made safe for a one-line message: cut short, with control characters escaped.
pub fn printable(text: &str) -> String {
    printable_up_to(text, LONGEST_QUOTE)
}

pub(crate) fn printable_up_to(text: &str, longest: usize) -> String {
    let mut shown = String::new();
    for (count, c) in text.chars().enumerate() {
        match c {
            _ if count == longest => return shown + "…",
            _ if steers_a_terminal(c) => shown.extend(c.escape_default()),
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

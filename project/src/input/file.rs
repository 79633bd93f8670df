//! A file of graphs or definitions, which can show where in it an error is.

use std::collections::HashMap;
use std::sync::Arc;

use matbake_graph::{GraphError, MaterialGraphLibrary};
use parking_lot::Mutex;

use super::front_end::{self, Contents, Document};
use super::text::Input;
use crate::digest;
use crate::error::{Cause, Diagnostic, Error, Location, Result};

pub struct InputFile {
    pub input: Input,
    pub document: Box<dyn Document>,
    /// Each error that has been located, by its headline. Many graphs may meet the same one.
    located: Mutex<HashMap<String, Placed>>,
}

/// A diagnostic, after the offset in its file by which it is sorted.
pub type Placed = (usize, Diagnostic);

impl InputFile {
    pub fn open(input: &Input) -> Result<Arc<Self>> {
        let document = front_end::open(input)?;
        Ok(Arc::new(Self { input: input.clone(), document, located: Mutex::default() }))
    }

    pub fn digest(&self) -> String {
        digest::of(self.document.text())
    }

    /// What it holds. If it cannot be read whole, the rest is checked against `graphs`, to report every error at once.
    pub fn read<'g>(&self, graphs: impl FnOnce() -> &'g MaterialGraphLibrary) -> Result<Contents> {
        self.document.read().map_err(|errors| {
            let all = (!errors.has_more()).then(|| self.document.check(graphs()).err());
            self.refusal(&all.flatten().unwrap_or(errors))
        })
    }

    /// For errors whose paths start at the top of the file.
    pub fn refusal(&self, errors: &GraphError) -> Error {
        let placed = errors.all().map(|error| self.locate(diagnostic(&self.input, error.graph(), error), error, None));
        in_order(&self.input, placed.collect(), errors)
    }

    /// Gives a diagnostic the line that its error is on. `key` is that of the graph that was built.
    pub fn locate(&self, diagnostic: Diagnostic, error: &GraphError, key: Option<&str>) -> Placed {
        if let Some(place) = error.place() {
            return (place.span.bytes.start, diagnostic);
        }
        let (mut located, headline) = (self.located.lock(), diagnostic.headline());
        if located.len() >= GraphError::MOST && !located.contains_key(&headline) {
            return too_many(&self.input);
        }
        let locate = || {
            let Some(span) = self.document.locate(error, key) else { return (0, diagnostic) };
            let says_its_line = error.path.ends_with(&span.to_string());
            let diagnostic =
                if says_its_line { diagnostic } else { diagnostic.followed_by(format_args!("line {}", span.line)) };
            let (file, text) = (self.input.to_string(), self.document.text());
            let location = Location::new(&file, text, span.bytes, [span.line, span.column]);
            (location.bytes.start, diagnostic.at(Some(location.into())))
        };
        // Two errors that come with spans can differ in their spans alone.
        if error.span().is_some() { locate() } else { located.entry(headline).or_insert_with(locate).clone() }
    }
}

/// With a `key`, the error's place is given in the library's graph of that key, whichever graphs led there.
pub fn diagnostic(input: &Input, key: Option<&str>, error: &GraphError) -> Diagnostic {
    if let Some(diagnostic) = Diagnostic::of_placed(error) {
        // It may be in a file that this one uses.
        let is_elsewhere = diagnostic.location().is_some_and(|location| !input.is_called(&location.file));
        return if is_elsewhere { diagnostic.within(input) } else { diagnostic };
    }
    let in_graph = |key| format!("{}.{}", matbake_graph::keyed("graphs", key), error.local_path());
    let place = key.map_or_else(|| error.path.clone(), in_graph);
    Diagnostic::new(Cause::Graph(error.clone())).within(place).within(input)
}

/// The diagnostics of `errors`, in the order of the text.
pub fn in_order(input: &Input, mut placed: Vec<Placed>, errors: &GraphError) -> Error {
    placed.extend(errors.has_more().then(|| too_many(input)));
    placed.sort_by_key(|&(offset, _)| offset);
    let all = Error::gather(placed.into_iter().map(|(_, diagnostic)| diagnostic.into()));
    all.err().unwrap_or_else(|| diagnostic(input, None, errors).into())
}

fn too_many(input: &Input) -> Placed {
    let message = format!("there are more errors than the {} that are shown", GraphError::MOST);
    (usize::MAX, Diagnostic::new(Cause::Invalid(message.into())).within(input))
}

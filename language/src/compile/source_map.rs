//! Where in the source each part of a graph came from.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::diagnostic::Diagnostic;
use crate::source::{Location, Source};
use crate::syntax::{self, Span};

/// The field of a `Glsl` node that its block is.
pub(super) const CODE: &str = "code";

/// The most calls that a diagnostic shows of those that led to it.
const MOST_CALLS_SHOWN: usize = 4;

/// A place in a file, and the way there.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Site {
    /// Its file's position in the [`SourceMap`].
    pub file: u32,
    pub span: Span,
    /// The position there of the call whose function it is in.
    pub call: Option<u32>,
}

/// Where each argument of a call is, by the name of its parameter.
pub(super) type ArgumentSpans = Arc<[(Box<str>, Span)]>;

#[derive(Debug)]
pub(super) struct File {
    pub source: Source,
    pub is_in_library: bool,
}

#[derive(Debug, Default)]
pub(super) struct SourceMap {
    /// The first is the material's own.
    pub files: Vec<File>,
    pub calls: Vec<Site>,
    /// By their paths in the graph, such as `nodes[grid]` and `output.height`.
    pub parts: FxHashMap<String, (Site, Option<ArgumentSpans>)>,
}

impl SourceMap {
    pub fn location(&self, site: Site) -> Location {
        self.files[site.file as usize].source.at(site.span)
    }

    /// An error at a site, with the calls that led there.
    ///
    /// What goes wrong in a library's function is its caller's to mend, so that is where it is marked.
    pub fn error(&self, site: Site, message: String) -> Diagnostic {
        let way = std::iter::successors(Some(site), |site| site.call.map(|call| self.calls[call as usize]));
        let way: Vec<Site> = way.collect();
        let own = way.iter().position(|site| site.file == 0 || !self.files[site.file as usize].is_in_library);
        let (inner, outer) = way.split_at(own.unwrap_or(0));
        let mut error = Diagnostic::error(self.location(outer[0]), message);
        if let Some(&origin) = inner.first() {
            error = error.label(self.location(origin), "it arises here");
        }
        let calls = outer.iter().enumerate().skip(1);
        let shown = calls.filter(|&(position, _)| position < MOST_CALLS_SHOWN || position + 1 == outer.len());
        shown.fold(error, |error, (_, &call)| error.label(self.location(call), "in this call"))
    }

    /// The site of a path such as `nodes[grid].rows`, and the name of the argument there if the path goes on to one.
    pub fn find<'p>(&self, path: &'p str) -> Option<(Site, Option<&'p str>)> {
        let ends = path.match_indices(['.', '[']).map(|(end, _)| end).chain([path.len()]);
        let ((site, arguments), rest) =
            ends.rev().find_map(|end| Some((self.parts.get(&path[..end])?, &path[end..])))?;
        let rest = [".inputs[", ".params[", "."].iter().find_map(|start| rest.strip_prefix(start)).unwrap_or_default();
        let name = rest.split(['.', '[', ']']).next().filter(|name| !matches!(*name, "" | "graphs" | "graph"));
        let argument = arguments.iter().flat_map(|spans| spans.iter()).find(|argument| Some(&*argument.0) == name);
        let text = &self.files[site.file as usize].source.text;
        Some((Site { span: argument.map_or(site.span, |argument| narrowed(text, argument.1, rest)), ..*site }, name))
    }
}

/// The span of an argument, or of the place in it if that is code and the `path` from the node on is like `code[3:14]`.
pub(super) fn narrowed(text: &str, argument: Span, path: &str) -> Span {
    let place = || {
        let (line, column) = path.strip_prefix(CODE)?.strip_prefix('[')?.strip_suffix(']')?.split_once(':')?;
        Some(syntax::place_in_code(text, argument, line.parse().ok()?, column.parse().ok()?))
    };
    place().unwrap_or(argument)
}

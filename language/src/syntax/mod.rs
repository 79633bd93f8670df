//! From the text of a `.mbk` file to its tree.
//!
//! [`parse`] never fails. It reports each mistake, leaves an `Error` in the tree where it could not make sense of the
//! text, and goes on at the next statement. The tree holds [`Span`]s in place of names and literals, so it keeps their
//! spelling and is read together with the text.
//!
//! Runs of operators, of calls and members, and of `else if` are flat lists. All else that nests is limited to
//! [`MAX_NESTING`] levels, so code that walks a tree may recurse.

mod code;
mod expressions;
mod lexer;
mod parser;
mod statements;
mod token;
mod tree;

pub use self::code::{code_value, place_in_code};
pub use self::token::{Span, Token, TokenKind};
pub use self::tree::*;

/// The most brackets, blocks and signs that may be open at once.
pub const MAX_NESTING: usize = 64;

/// The most bytes that a file may have.
pub const MAX_SOURCE_BYTES: usize = 64 << 20;

/// The search for mistakes in a file's syntax stops after this many.
const MOST_ERRORS: usize = 1000;

/// A file, as far as it could be read.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    /// Its statements.
    pub statements: Vec<Statement>,
    /// Its tokens in order, without comments. The last is [`TokenKind::End`].
    pub tokens: Vec<Token>,
    /// Its comments in order, each with its `//` or `/* */` and without the line's end.
    pub comments: Vec<Span>,
    /// Its mistakes, in order. The tree of a file that has any may say something other than the text does.
    pub errors: Vec<SyntaxError>,
}

/// A mistake in the text of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// Where it is.
    pub span: Span,
    /// What is wrong.
    pub message: String,
    /// What to write instead.
    pub help: Option<String>,
    /// Another place that bears on it, and what is there.
    pub related: Option<(Span, String)>,
}

impl SyntaxError {
    fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: None, related: None }
    }

    fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    fn record(self, errors: &mut Vec<Self>) {
        if errors.len() < MOST_ERRORS && errors.last().is_none_or(|last| last.span.start != self.span.start) {
            errors.push(self);
        }
    }
}

/// Reads a file.
pub fn parse(text: &str) -> Tree {
    if text.len() > MAX_SOURCE_BYTES {
        let message = format!("the file is longer than the limit of {} MiB", MAX_SOURCE_BYTES >> 20);
        return Tree { errors: vec![SyntaxError::new(Span::default(), message)], ..lexer::lex("") };
    }
    let mut tree = lexer::lex(text);
    tree.statements = parser::Parser::new(text, &tree.tokens, &mut tree.errors).file();
    tree.errors.sort_by_key(|error| error.span.start);
    tree.errors.dedup_by_key(|error| error.span.start);
    tree
}

impl Tree {
    /// The `//` lines directly above a statement, without their slashes. Empty if there are none.
    pub fn documentation(&self, text: &str, statement: Span) -> String {
        let before = self.comments.partition_point(|comment| comment.end <= statement.start);
        let (mut lines, mut next) = (Vec::new(), statement.start);
        for comment in self.comments[..before].iter().rev() {
            let gap = Span { start: comment.end, end: next }.of(text);
            let ahead = text[..comment.start as usize].trim_end_matches([' ', '\t', '\u{feff}']);
            let is_directly_above = gap.trim_start().is_empty() && gap.matches('\n').count() == 1;
            let is_alone = ahead.is_empty() || ahead.ends_with('\n');
            if !(is_directly_above && is_alone && comment.of(text).starts_with("//")) {
                break;
            }
            let line = comment.of(text).trim_start_matches('/');
            lines.push(line.strip_prefix(' ').unwrap_or(line).trim_end());
            next = comment.start;
        }
        lines.reverse();
        lines.join("\n")
    }
}

/// The value of a string literal, given with its quotes.
pub fn string_value(literal: &str) -> String {
    let mut chars = literal.chars();
    chars.next();
    chars.next_back();
    let mut value = String::with_capacity(literal.len());
    while let Some(c) = chars.next() {
        value.push(match (c == '\\').then(|| chars.next()).flatten() {
            Some('n') => '\n',
            escaped => escaped.unwrap_or(c),
        });
    }
    value
}

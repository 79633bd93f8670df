//! What the caret is in, as far as the tokens tell.

use matbake_language::syntax::{Span, Token, TokenKind};

use crate::document::Document;

/// A place among a document's tokens.
#[derive(Clone, Copy)]
pub struct Caret<'d> {
    pub document: &'d Document,
    pub offset: u32,
    /// The word or string that it touches, or else the next token.
    pub index: usize,
}

/// The call whose parentheses hold a caret.
pub struct Call<'d> {
    /// At the function's name.
    pub name: Caret<'d>,
    /// The arguments before the caret's, in these parentheses.
    pub position: usize,
    /// The name of the caret's argument, if the caret is past that name's `:`.
    pub argument: Option<&'d str>,
    /// The names of the arguments before the caret's.
    pub named: Vec<&'d str>,
}

fn is_word(token: &Token) -> bool {
    matches!(token.kind, TokenKind::Name | TokenKind::String) || token.kind.is_keyword()
}

impl<'d> Caret<'d> {
    pub fn new(document: &'d Document, offset: u32) -> Self {
        let tokens = &document.tree.tokens;
        let index = tokens.partition_point(|it| it.span.end < offset || (it.span.end == offset && !is_word(it)));
        Self { document, offset, index: index.min(tokens.len() - 1) }
    }

    pub fn token(self) -> Token {
        self.document.tree.tokens[self.index]
    }

    pub fn text(self) -> &'d str {
        self.token().span.of(self.document.text())
    }

    /// The word or string that it touches.
    pub fn word(self) -> Option<Span> {
        Some(self.token()).filter(|token| is_word(token) && token.span.start <= self.offset).map(|token| token.span)
    }

    fn at(self, index: usize) -> Option<Self> {
        Some(Self { index, offset: self.document.tree.tokens.get(index)?.span.start, ..self })
    }

    /// The token that ends at this byte.
    pub fn ending_at(self, end: u32) -> Option<Self> {
        self.at(self.document.tree.tokens.partition_point(|token| token.span.end < end))
    }

    pub fn previous(self) -> Option<Self> {
        self.at(self.index.checked_sub(1)?)
    }

    /// The token before, if it is of this kind.
    pub fn after(self, kind: TokenKind) -> Option<Self> {
        self.previous().filter(|previous| previous.token().kind == kind)
    }

    pub fn is_before(self, kind: TokenKind) -> bool {
        self.at(self.index + 1).is_some_and(|next| next.token().kind == kind)
    }

    /// The last token of what stands before the dot before it.
    pub fn receiver(self) -> Option<Self> {
        self.after(TokenKind::Dot)?.previous()
    }

    /// Whether only space and comments are before it on its line.
    pub fn starts_line(self) -> bool {
        let since = |previous: Self| Span { start: previous.token().span.end, end: self.offset };
        self.previous().is_none_or(|previous| since(previous).of(self.document.text()).contains('\n'))
    }

    /// The word before it, if that word starts their line.
    pub fn after_first_word(self) -> Option<&'d str> {
        self.previous().filter(|previous| previous.token().starts_line && !self.starts_line()).map(Self::text)
    }

    pub fn is_in_comment(self) -> bool {
        self.document.tree.comments.iter().any(|comment| {
            let runs_to_line_end = comment.of(self.document.text()).starts_with("//");
            comment.start < self.offset && self.offset < comment.end + u32::from(runs_to_line_end)
        })
    }

    /// Whether it is between the braces of a `glsl` block.
    pub fn is_in_code(self) -> bool {
        self.token().kind == TokenKind::Code && self.token().span.start < self.offset
    }

    /// The innermost call that is open here.
    pub fn call(self) -> Option<Call<'d>> {
        use TokenKind::*;
        let (mut depth, mut position, mut argument, mut named) = (0usize, 0, None, Vec::new());
        for at in (0..if self.is_in_code() { 0 } else { self.index }).rev().filter_map(|index| self.at(index)) {
            match (at.token().kind, depth) {
                (CloseParen | CloseBracket | CloseBrace, _) => depth += 1,
                (OpenParen | OpenBracket | OpenBrace, 1..) => depth -= 1,
                (OpenParen, 0) if at.after(Name).is_some() => {
                    return Some(Call { name: at.previous()?, position, argument, named });
                }
                // A tuple or a list is inside one argument.
                (OpenParen | OpenBracket, 0) => (position, argument, named) = (0, None, Vec::new()),
                (Comma, 0) => position += 1,
                (Name, 0) if at.is_before(Colon) && at.after(Comma).or(at.after(OpenParen)).is_some() => match position
                {
                    0 => argument = Some(at.text()),
                    _ => named.push(at.text()),
                },
                (OpenBrace | Equal | Let | Var | Fn | For, 0) => return None,
                _ => {}
            }
        }
        None
    }
}

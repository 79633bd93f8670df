//! The place among a file's tokens and comments.
//!
//! The tree says what goes between tokens, and the tokens themselves are taken from here in order. What goes between
//! two of them is a *gap*. Each gap takes the comments that the source has there, so none can be lost or reordered.

use std::borrow::Cow;

use pretty::{Arena, Doc, DocAllocator, DocBuilder};

use super::INDENT;
use crate::syntax::{Span, Token, TokenKind, Tree, code_value};

pub(super) type Layout<'a> = DocBuilder<'a, Arena<'a>>;

/// What parts two tokens where no comment does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Gap {
    Nothing,
    Space,
    /// A line end if the group is too long for its line.
    NothingOrLine,
    SpaceOrLine,
    Line,
    /// A line end, and a blank line too if the source has any.
    Paragraph,
}

/// A token that was printed. The tokens, and where statements start among them, decide a file's tree.
#[derive(Clone, Copy)]
pub(super) struct Printed {
    pub span: Span,
    starts_statement: bool,
}

impl Printed {
    pub fn read(self, text: &str) -> (Cow<'_, str>, bool) {
        let token = self.span.of(text);
        (if token.contains(['\n', '\r']) { code_value(token).into() } else { token.into() }, self.starts_statement)
    }
}

pub(super) struct Cursor<'a> {
    pub arena: &'a Arena<'a>,
    text: &'a str,
    pub tree: &'a Tree,
    next_token: usize,
    next_comment: usize,
    /// The end of the last token or comment that was printed.
    end: u32,
    pub starts_statement: bool,
    pub printed: Vec<Printed>,
}

impl<'a> Cursor<'a> {
    pub fn new(arena: &'a Arena<'a>, text: &'a str, tree: &'a Tree) -> Self {
        Self { arena, text, tree, next_token: 0, next_comment: 0, end: 0, starts_statement: false, printed: Vec::new() }
    }

    pub fn peek(&self) -> Token {
        self.tree.tokens[self.next_token]
    }

    /// Leaves out the tokens of this kind that are next.
    pub fn skip(&mut self, kind: TokenKind) {
        while self.peek().kind == kind {
            self.next_token += 1;
        }
    }

    /// Whether the token that starts this span is the first on its line.
    pub fn starts_line(&self, span: Span) -> bool {
        self.tree.tokens[self.tree.tokens.partition_point(|token| token.span.start < span.start)].starts_line
    }

    pub fn token(&mut self) -> Layout<'a> {
        let (span, gap) = (self.peek().span, self.gap(Gap::Nothing));
        self.printed.push(Printed { span, starts_statement: std::mem::take(&mut self.starts_statement) });
        (self.next_token, self.end) = (self.next_token + 1, span.end);
        gap + span.of(self.text)
    }

    /// The code of a `glsl` block, after a space. Its layout is its author's, and it takes no room, as a comment does.
    pub fn code(&mut self) -> Layout<'a> {
        let (text, gap) = (format!("{{{}}}", code_value(self.peek().span.of(self.text))), self.gap(Gap::Space));
        drop(self.token());
        gap + self.arena.alloc(Doc::RenderLen(0, self.arena.alloc(Doc::OwnedText(text.into()))))
    }

    /// The next token, after a space.
    pub fn spaced(&mut self) -> Layout<'a> {
        self.gap(Gap::Space) + self.token()
    }

    /// The next token, between spaces.
    pub fn infix(&mut self) -> Layout<'a> {
        self.spaced() + self.gap(Gap::Space)
    }

    pub fn gap(&mut self, gap: Gap) -> Layout<'a> {
        let (comments, after) = self.comments(gap);
        comments + self.blank(after, self.peek().span)
    }

    /// A line end if the next token starts a line in the source, and else `gap`.
    pub fn kept_gap(&mut self, gap: Gap) -> Layout<'a> {
        self.gap(if self.peek().starts_line { Gap::Line } else { gap })
    }

    /// What is left inside a bracket, and then its closer on the level outside it.
    pub fn close(&mut self, gap: Gap) -> Layout<'a> {
        let (comments, after) = self.comments(gap);
        let after = if after == Gap::Paragraph { Gap::Line } else { after };
        comments.nest(INDENT) + self.blank(after, self.peek().span) + self.token()
    }

    /// The comments before the next token, and what must then part them from it.
    fn comments(&mut self, mut gap: Gap) -> (Layout<'a>, Gap) {
        let (mut layout, next) = (self.arena.nil(), self.peek().span);
        let on_own_line = if gap == Gap::Paragraph { Gap::Paragraph } else { Gap::Line };
        while let Some(&comment) = self.tree.comments.get(self.next_comment).filter(|it| it.start < next.start) {
            let is_first = self.end == 0;
            let before = if self.lines_before(comment) > 0 || is_first { on_own_line } else { Gap::Space };
            let text = comment.of(self.text).replace("\r\n", "\n").replace('\r', "\n");
            // A comment takes no room, so that it does not break the code before it.
            layout += self.blank(before, comment)
                + self.arena.alloc(Doc::RenderLen(0, self.arena.alloc(Doc::OwnedText(text.into()))));
            (self.next_comment, self.end) = (self.next_comment + 1, comment.end);
            gap = match (self.lines_before(next) > 0, gap) {
                (true, _) => on_own_line,
                (false, Gap::Nothing) => Gap::Space,
                (false, Gap::NothingOrLine) => Gap::SpaceOrLine,
                (false, gap) => gap,
            };
            if before != Gap::Space && gap == on_own_line && self.lines_before(next) == 0 {
                gap = Gap::Space;
            }
        }
        (layout, gap)
    }

    fn blank(&mut self, gap: Gap, next: Span) -> Layout<'a> {
        let has_blank_line = gap == Gap::Paragraph && self.lines_before(next) > 1;
        // Run together, `1.` and `..` would be other tokens.
        let has_dots = self.end < next.start
            && self.text[..self.end as usize].ends_with('.')
            && next.of(self.text).starts_with('.');
        self.end = next.start;
        let blank = match gap {
            Gap::Nothing | Gap::NothingOrLine if has_dots => self.arena.space(),
            Gap::Nothing => self.arena.nil(),
            Gap::Space => self.arena.space(),
            Gap::NothingOrLine => self.arena.line_(),
            Gap::SpaceOrLine => self.arena.line(),
            _ if has_blank_line => self.arena.hardline() + self.arena.hardline(),
            Gap::Line | Gap::Paragraph => self.arena.hardline(),
        };
        // `pretty` indents a line as deeply as what follows its break, so something follows it at this level.
        blank + self.arena.alloc(Doc::BorrowedText(""))
    }

    /// The line ends between what was printed last and `next`, up to two.
    fn lines_before(&self, next: Span) -> usize {
        let between = Span { start: self.end, end: next.start }.of(self.text);
        let line_end = if between.contains('\n') { '\n' } else { '\r' };
        between.matches(line_end).take(2).count()
    }
}

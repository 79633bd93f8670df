//! The parser's place among the tokens, its errors, and how it goes on after one.

use super::{MAX_NESTING, Operator, Span, SyntaxError, Token, TokenKind};

/// The statement cannot be read further. The reason has been reported.
pub(super) struct Failed;

pub(super) type Parsed<T> = Result<T, Failed>;

pub(super) struct Parser<'t> {
    pub text: &'t str,
    tokens: &'t [Token],
    pub position: usize,
    errors: &'t mut Vec<SyntaxError>,
    /// Whether the innermost open bracket is one in which a line's end means nothing.
    in_brackets: bool,
    depth: usize,
}

impl<'t> Parser<'t> {
    pub fn new(text: &'t str, tokens: &'t [Token], errors: &'t mut Vec<SyntaxError>) -> Self {
        Self { text, tokens, position: 0, errors, in_brackets: false, depth: 0 }
    }

    pub fn ahead(&self, count: usize) -> Token {
        self.tokens[(self.position + count).min(self.tokens.len() - 1)]
    }

    pub fn peek(&self) -> Token {
        self.ahead(0)
    }

    pub fn at(&self, kind: TokenKind) -> bool {
        self.peek().kind == kind
    }

    /// The next token's text.
    pub fn word(&self) -> &'t str {
        self.peek().span.of(self.text)
    }

    /// Whether the next token is this, and on the statement's line if lines matter here.
    pub fn follows(&self, kind: TokenKind) -> bool {
        self.at(kind) && (self.in_brackets || !self.peek().starts_line)
    }

    pub fn advance(&mut self) -> Span {
        let span = self.peek().span;
        self.position += usize::from(!self.at(TokenKind::End));
        span
    }

    pub fn eat(&mut self, kind: TokenKind) -> bool {
        self.at(kind).then(|| self.advance()).is_some()
    }

    /// The last token that was passed.
    pub fn previous(&self) -> Span {
        self.tokens[self.position.saturating_sub(1)].span
    }

    pub fn is_top_level(&self) -> bool {
        self.depth == 0
    }

    pub fn report(&mut self, error: SyntaxError) {
        error.record(self.errors);
    }

    pub fn fail<T>(&mut self, error: SyntaxError) -> Parsed<T> {
        self.report(error);
        Err(Failed)
    }

    /// The error for a next token that is not `wanted`. What is missing from a line is marked at that line's end.
    pub fn unexpected(&self, wanted: &str) -> SyntaxError {
        let token = self.peek();
        let is_missing = token.kind == TokenKind::End || self.at_declaration();
        if is_missing && self.position > 0 {
            let end = self.previous().end;
            return SyntaxError::new(Span { start: end, end }, format!("expected {wanted}, but the line ends"));
        }
        let found = match token.kind {
            TokenKind::String => "a string".to_owned(),
            TokenKind::Code => "GLSL".to_owned(),
            _ => format!("`{}`", self.word().chars().take(40).collect::<String>()),
        };
        let error = SyntaxError::new(token.span, format!("expected {wanted}, not {found}"));
        match self.word() {
            "and" => error.help("write `&&`"),
            "or" => error.help("write `||`"),
            "mod" => error.help("write `a % b`, or `mod(a, b)`"),
            ".." | "..=" => error.help("a range follows the `in` of a `for` or a `param`; a pair is `(low, high)`"),
            _ if token.kind.is_keyword() && wanted.contains("name") => error.help("that word is reserved"),
            _ => error,
        }
    }

    pub fn expect(&mut self, kind: TokenKind, wanted: &str) -> Parsed<Span> {
        if self.at(kind) && !(kind == TokenKind::Name && self.at_declaration()) {
            Ok(self.advance())
        } else {
            self.fail(self.unexpected(wanted))
        }
    }

    /// Runs `parse` one level deeper, where a line's end does or does not end a statement.
    pub fn nested<T>(&mut self, in_brackets: Option<bool>, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            let message = format!("this is nested deeper than the limit of {MAX_NESTING} levels");
            return self.fail(SyntaxError::new(self.peek().span, message).help("name some of its parts with `let`"));
        }
        let outer = self.in_brackets;
        (self.depth, self.in_brackets) = (self.depth + 1, in_brackets.unwrap_or(outer));
        let parsed = parse(self);
        (self.depth, self.in_brackets) = (self.depth - 1, outer);
        parsed
    }

    /// Items between commas, from the bracket that is next to its `closer`, and the span of it all.
    pub fn bracketed<T>(&mut self, closer: TokenKind, item: fn(&mut Self) -> Parsed<T>) -> Parsed<(Vec<T>, Span)> {
        self.nested(Some(true), |parser| {
            let (opener, mut items) = (parser.advance(), Vec::new());
            while !parser.at(closer) {
                let has_ended = parser.at(TokenKind::End) || parser.at_declaration();
                if !has_ended {
                    items.push(item(parser)?);
                }
                if has_ended || !(parser.eat(TokenKind::Comma) || parser.at(closer)) {
                    let mut error = parser.unexpected(&format!("`,` or `{}`", closer.spelling().unwrap_or_default()));
                    error.related = Some((opener, "this is still open".to_owned()));
                    return parser.fail(error);
                }
            }
            Ok((items, opener.to(parser.advance())))
        })
    }

    /// The operator that carries the expression on, if one is next.
    pub fn operator(&self) -> Option<Operator> {
        let token = self.peek();
        let is_sign = token.kind == TokenKind::Minus
            && !self.follows(TokenKind::Minus)
            && !self.text[token.span.end as usize..].starts_with(char::is_whitespace);
        Operator::of(token.kind).filter(|_| !is_sign)
    }

    /// Whether a line starts here with what can only be a statement.
    pub fn at_declaration(&self) -> bool {
        use TokenKind::{Colon, Fn, For, Let, Name, String, Var};
        let (token, next) = (self.peek(), self.ahead(1));
        token.starts_line
            && match (token.kind, next.kind) {
                (Let | Var | For | Fn, next) => next != Colon,
                (Name, Name) => {
                    !next.starts_line && matches!(self.word(), "param" | "input" | "out" | "extra" | "strands")
                }
                (Name, String) => !next.starts_line && matches!(self.word(), "use" | "material"),
                _ => false,
            }
    }

    /// Passes over the rest of the statement that began at the token `first`.
    pub fn recover(&mut self, first: usize) {
        use TokenKind::*;
        let (failed_at, mut brackets, mut braces) = (self.position, 0usize, 0usize);
        self.position = first;
        loop {
            let token = self.peek();
            if self.position >= failed_at && self.position > first {
                let before = self.tokens[self.position - 1].kind;
                let goes_on =
                    matches!(token.kind, Dot | Else | Question | Colon | OpenBrace | CloseParen | CloseBracket)
                        || self.operator().is_some()
                        || matches!(before, Comma | Equal)
                        || Operator::of(before).is_some();
                let is_unindented = self.text[..token.span.start as usize].ends_with('\n');
                let has_ended = match token.kind {
                    Semicolon => braces == 0 && brackets == 0,
                    CloseBrace => braces == 0 && !self.is_top_level(),
                    _ if self.at_declaration() => braces == 0 || is_unindented,
                    _ => token.starts_line && braces == 0 && brackets == 0 && !goes_on,
                };
                if has_ended {
                    return;
                }
            }
            match token.kind {
                OpenParen | OpenBracket => brackets += 1,
                CloseParen | CloseBracket => brackets = brackets.saturating_sub(1),
                OpenBrace => braces += 1,
                CloseBrace => braces = braces.saturating_sub(1),
                End => return,
                _ => {}
            }
            self.advance();
        }
    }
}

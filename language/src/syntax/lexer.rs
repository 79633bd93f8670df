//! Cuts text into tokens and comments.
//!
//! What another language or a word processor would have put there is reported with what to write instead, and is then
//! read as what was meant, so that one slip gives one error.

use super::code::{self, CodeFinder};
use super::{Span, SyntaxError, Token, TokenKind, Tree};

/// A name is looked up each time that it is run, so its length must not add to the cost of a step.
const LONGEST_NAME: usize = 200;

/// Signs that the language lacks, what each is read as, and the advice.
const FOREIGN_SIGNS: &[(&str, TokenKind, &str)] = &[
    ("**", TokenKind::Star, "for a power, write `pow(a, b)`"),
    ("^", TokenKind::Star, "for a power, write `pow(a, b)`"),
    ("++", TokenKind::Invalid, "to count, write `for i in 0..8 { }`"),
    ("===", TokenKind::EqualEqual, "write `==`"),
    ("...", TokenKind::DotDot, "a range is `0..8`, or `0..=8` with its end"),
    ("->", TokenKind::Invalid, "a function's type is inferred: write `fn name(x) { }`"),
    ("=>", TokenKind::Invalid, "a function is written `fn twice(x) = x * 2`"),
    ("::", TokenKind::Dot, "a module's names follow a dot, and a choice is a bare name, as in `kind: perlin`"),
    (":=", TokenKind::Equal, "write `let name = value`"),
];

/// The same for characters that start no token.
const FOREIGN_CHARACTERS: &[(&str, TokenKind, &str)] = &[
    ("&", TokenKind::AndAnd, "write `&&`"),
    ("|", TokenKind::OrOr, "write `||`"),
    ("−", TokenKind::Minus, "write a plain `-`"),
    ("–", TokenKind::Minus, "write a plain `-`"),
    ("—", TokenKind::Minus, "write a plain `-`"),
    ("×", TokenKind::Star, "write `*`"),
    ("·", TokenKind::Star, "write `*`"),
    ("÷", TokenKind::Slash, "write `/`"),
    ("≤", TokenKind::LessEqual, "write `<=`"),
    ("≥", TokenKind::GreaterEqual, "write `>=`"),
    ("≠", TokenKind::BangEqual, "write `!=`"),
    ("…", TokenKind::DotDot, "write two dots"),
    ("°", TokenKind::Invalid, "a number has no unit"),
    ("\\", TokenKind::Invalid, "a statement goes on by itself after an operator, or inside brackets"),
];

/// A tree with no statements yet.
pub(super) fn lex(text: &str) -> Tree {
    let mut lexer = Lexer { text, at: 0, starts_line: true, tree: Tree::default(), finder: CodeFinder::default() };
    lexer.tree.tokens.reserve(text.len() / 4);
    while let Some(c) = lexer.rest().chars().next() {
        let start = lexer.at;
        if let Some(kind) = lexer.token(c) {
            let starts_line = std::mem::take(&mut lexer.starts_line);
            lexer.finder.follow(kind, lexer.tree.tokens.len());
            lexer.tree.tokens.push(Token { kind, span: lexer.since(start), starts_line });
        }
    }
    lexer.tree.tokens.push(Token { kind: TokenKind::End, span: lexer.since(text.len()), starts_line: true });
    lexer.tree
}

struct Lexer<'t> {
    text: &'t str,
    at: usize,
    starts_line: bool,
    tree: Tree,
    finder: CodeFinder,
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn ends_line(c: char) -> bool {
    matches!(c, '\n' | '\r')
}

impl<'t> Lexer<'t> {
    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    fn since(&self, start: usize) -> Span {
        Span { start: start as u32, end: self.at as u32 }
    }

    fn take_while(&mut self, is_taken: impl Fn(char) -> bool) -> &'t str {
        let rest = self.rest();
        let length = rest.find(|c| !is_taken(c)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn report(&mut self, start: usize, message: impl Into<String>, help: impl Into<String>) {
        SyntaxError::new(self.since(start), message).help(help).record(&mut self.tree.errors);
    }

    /// Passes over what starts with `first`, and gives its kind unless it is a space or a comment.
    fn token(&mut self, first: char) -> Option<TokenKind> {
        let (start, rest) = (self.at, self.rest());
        match first {
            _ if first.is_whitespace() || matches!(first, '\u{feff}' | '\u{200b}') => {
                self.at += first.len_utf8();
                self.starts_line |= ends_line(first);
                None
            }
            '/' if rest.starts_with("//") => {
                self.take_while(|c| !ends_line(c));
                self.tree.comments.push(self.since(start));
                None
            }
            '/' if rest.starts_with("/*") => {
                let length = rest[2..].find("*/").map(|inside| inside + 4);
                if length.is_none() {
                    self.at += 2;
                    self.report(start, "this comment never ends", "end it with `*/`");
                }
                self.at = start + length.unwrap_or(rest.len());
                self.starts_line |= self.text[start..self.at].contains(ends_line);
                self.tree.comments.push(self.since(start));
                None
            }
            '0'..='9' => Some(self.number()),
            '.' if rest[1..].starts_with(|c: char| c.is_ascii_digit()) => Some(self.number()),
            '#' => self.color(),
            '{' if !self.starts_line && self.finder.expects_code(&self.tree.tokens, self.text) => Some(self.code()),
            '"' | '\'' | '`' | '“' | '”' | '„' | '‘' | '’' => Some(self.string(first)),
            _ if first.is_alphabetic() || first == '_' => Some(self.word()),
            _ => Some(self.sign(first)),
        }
    }

    fn code(&mut self) -> TokenKind {
        let (start, length) = (self.at, code::length(self.rest()));
        if length.is_none() {
            self.at += 1;
            self.report(
                start,
                "this code never ends",
                "end it with a `}`, which cannot share a line with a `#` directive",
            );
        }
        self.at = length.map_or(self.text.len(), |length| start + length);
        if length.is_some() { TokenKind::Code } else { TokenKind::Invalid }
    }

    fn word(&mut self) -> TokenKind {
        let (start, word) = (self.at, self.take_while(is_in_word));
        if word.len() <= LONGEST_NAME {
            return TokenKind::of_word(word);
        }
        let message = format!("this name is longer than the limit of {LONGEST_NAME} bytes");
        SyntaxError::new(self.since(start), message).record(&mut self.tree.errors);
        TokenKind::Invalid
    }

    fn sign(&mut self, first: char) -> TokenKind {
        let (start, rest) = (self.at, self.rest());
        let among = |signs: &'static [(&str, TokenKind, &str)]| signs.iter().find(|sign| rest.starts_with(sign.0));
        let foreign = among(FOREIGN_SIGNS);
        if let (None, Some((kind, length))) = (foreign, TokenKind::of_sign(rest)) {
            self.at += length;
            return kind;
        }
        if let Some(&(sign, kind, help)) = foreign.or_else(|| among(FOREIGN_CHARACTERS)) {
            self.at += sign.len();
            self.report(start, format!("the language has no `{sign}`"), help);
            return kind;
        }
        self.take_while(|c| c == first);
        let message = format!("the language has no `{}`", first.escape_debug());
        SyntaxError::new(self.since(start), message).record(&mut self.tree.errors);
        TokenKind::Invalid
    }

    fn number(&mut self) -> TokenKind {
        let (start, is_digit) = (self.at, |c: char| c.is_ascii_digit() || c == '_');
        self.take_while(is_digit);
        if let Some(after) = self.rest().strip_prefix('.') {
            // In `2.max(x)` the dot starts a call, and in `2.f` and `2.e3` it belongs to the number.
            let word = &after[..after.find(|c| !is_in_word(c)).unwrap_or(after.len())];
            let is_exponent = exponent_length(after) > 0;
            let is_member = word.starts_with(|c: char| !c.is_ascii_digit()) && word != "f" && !is_exponent;
            if !(is_member || after.starts_with('.')) {
                self.at += 1;
                self.take_while(is_digit);
            }
        }
        self.at += exponent_length(self.rest());
        let (number, suffix) = (&self.text[start..self.at], self.take_while(is_in_word));
        let help = match suffix {
            "" => return TokenKind::Number,
            "f" | "F" | "u" | "h" | "i" | "f32" | "u32" => format!("a number has no suffix: write `{number}`"),
            _ if number == "0" && suffix.starts_with(['x', 'X']) => {
                "write a number in decimal, and a colour as `#rrggbb`".to_owned()
            }
            _ if matches_color(&self.text[start..self.at]) => format!("a colour is written `#{number}{suffix}`"),
            _ => "a number has no unit, and a product needs its `*`".to_owned(),
        };
        self.report(start, "this is not a number", help);
        TokenKind::Invalid
    }

    /// A colour, or what another language would take for a comment.
    fn color(&mut self) -> Option<TokenKind> {
        let start = self.at;
        self.at += 1;
        let digits = self.take_while(is_in_word);
        if matches_color(digits) {
            return Some(TokenKind::Color);
        }
        let is_hexadecimal = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
        if digits.is_empty() || (self.starts_line && !is_hexadecimal) {
            let help = match digits {
                "define" => "name a value with `let name = value`",
                "include" | "import" => "bring in another file with `use \"file.mbk\"`",
                _ => "a comment starts with `//`",
            };
            self.report(start, "`#` starts a colour, such as `#ff8800`", help);
            self.take_while(|c| !ends_line(c));
            return None;
        }
        let help = match digits.len() {
            4 | 8 if is_hexadecimal => "a colour has no alpha: leave it out, and write `out opacity = 0.5`",
            _ => "a colour is `#rgb` or `#rrggbb`, in hexadecimal",
        };
        self.report(start, "this is not a colour", help);
        Some(TokenKind::Invalid)
    }

    fn string(&mut self, quote: char) -> TokenKind {
        let start = self.at;
        let closers: &[char] = match quote {
            '"' => &['"'],
            '\'' | '‘' | '’' => &['\'', '‘', '’'],
            '`' => &['`'],
            _ => &['"', '“', '”'],
        };
        self.at += quote.len_utf8();
        let mut kind = TokenKind::String;
        loop {
            self.take_while(|c| !(ends_line(c) || c == '\\' || closers.contains(&c)));
            let (here, mut chars) = (self.at, self.rest().chars());
            match (chars.next(), chars.next()) {
                (Some('\\'), Some('"' | '\\' | 'n')) => self.at += 2,
                (Some('\\'), _) => {
                    self.at += 1;
                    if std::mem::replace(&mut kind, TokenKind::Invalid) == TokenKind::String {
                        let help = "write a path with `/`, and a backslash as `\\\\`";
                        self.report(here, "a backslash in a string must come before `\"`, `\\` or `n`", help);
                    }
                }
                (Some(closer), _) if !ends_line(closer) => {
                    self.at += closer.len_utf8();
                    if quote != '"' {
                        self.report(start, "these quotes do not make a string", "use plain double quotes: \"");
                    }
                    return kind;
                }
                _ => {
                    self.report(start, "this string never ends", "end it with a plain \" on the same line");
                    return TokenKind::Invalid;
                }
            }
        }
    }
}

fn matches_color(digits: &str) -> bool {
    matches!(digits.len(), 3 | 6) && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The length of the `e-6` that `text` starts with, or 0.
fn exponent_length(text: &str) -> usize {
    let Some(signed) = text.strip_prefix(['e', 'E']) else { return 0 };
    let digits = signed.strip_prefix(['+', '-']).unwrap_or(signed);
    let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
    if rest.len() == digits.len() { 0 } else { text.len() - rest.len() }
}

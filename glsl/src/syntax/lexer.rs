//! Splits text into the preprocessor's tokens.

use super::tree::{Name, Position};
use super::{MAX_TOKENS, Read, fault};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Number,
    /// An operator, or any other character. One that GLSL lacks is an error only if it reaches the parser.
    Symbol,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Token {
    pub kind: Kind,
    pub text: Name,
    pub at: Position,
    pub starts_line: bool,
    pub follows_space: bool,
}

impl Token {
    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }
}

struct Cursor<'t> {
    rest: &'t str,
    at: Position,
}

impl<'t> Cursor<'t> {
    /// Passes this many bytes, which hold no line break.
    fn take(&mut self, bytes: usize) -> &'t str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.at.column = self.at.column.saturating_add(taken.chars().count() as u32);
        self.rest = rest;
        taken
    }

    fn take_line_break(&mut self) -> bool {
        let Some(rest) = self.rest.strip_prefix("\r\n").or_else(|| self.rest.strip_prefix(['\n', '\r'])) else {
            return false;
        };
        (self.rest, self.at) = (rest, Position { line: self.at.line.saturating_add(1), column: 1 });
        true
    }

    fn skip_line_comment(&mut self) {
        while self.take(self.rest.find(['\n', '\r']).unwrap_or(self.rest.len())).ends_with('\\') {
            self.take_line_break();
        }
    }

    fn skip_block_comment(&mut self) -> Read<()> {
        let Some(inside) = self.rest[2..].find("*/") else { return fault(self.at, "this comment has no `*/`") };
        let after = self.rest.len() - inside - 4;
        while let Some(line) = self.rest[..self.rest.len() - after].find(['\n', '\r']) {
            self.take(line);
            self.take_line_break();
        }
        self.take(self.rest.len() - after);
        Ok(())
    }
}

pub(super) fn tokens(text: &str) -> Read<Vec<Token>> {
    let mut cursor = Cursor { rest: text.trim_start_matches('\u{feff}'), at: Position { line: 1, column: 1 } };
    let (mut tokens, mut starts_line, mut follows_space) = (Vec::new(), true, false);
    loop {
        match cursor.rest.as_bytes() {
            [] => return Ok(tokens),
            [b'\n' | b'\r', ..] => starts_line = cursor.take_line_break(),
            [b' ' | b'\t' | 0x0b | 0x0c, ..] => _ = cursor.take(1),
            [b'\\', b'\n' | b'\r', ..] => {
                cursor.take(1);
                cursor.take_line_break();
            }
            [b'/', b'/', ..] => cursor.skip_line_comment(),
            [b'/', b'*', ..] => cursor.skip_block_comment()?,
            _ if tokens.len() == MAX_TOKENS => {
                return fault(cursor.at, format!("the code has more than {MAX_TOKENS} tokens"));
            }
            _ => {
                let ((kind, length), at) = (first_token(cursor.rest), cursor.at);
                tokens.push(Token { kind, text: cursor.take(length).into(), at, starts_line, follows_space });
                (starts_line, follows_space) = (false, false);
                continue;
            }
        }
        follows_space = true;
    }
}

/// The kind and the length in bytes of the token that `text` starts with.
pub(super) fn first_token(text: &str) -> (Kind, usize) {
    let bytes = text.as_bytes();
    let is_in_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    match bytes {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let is_hex = matches!(bytes, [b'0', b'x' | b'X', ..]);
            let is_sign = |at: usize| matches!(bytes[at - 1..=at], [b'e' | b'E', b'+' | b'-']) && !is_hex;
            let ends = |&at: &usize| !(is_in_word(bytes[at]) || bytes[at] == b'.' || is_sign(at));
            (Kind::Number, (1..bytes.len()).find(ends).unwrap_or(bytes.len()))
        }
        [first, ..] if is_in_word(*first) => (Kind::Word, bytes.iter().take_while(|&&byte| is_in_word(byte)).count()),
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => (Kind::Symbol, 3),
        [b'<' | b'>' | b'=' | b'!' | b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^', b'=', ..] => {
            (Kind::Symbol, 2)
        }
        [first @ (b'<' | b'>' | b'+' | b'-' | b'&' | b'|' | b'^' | b'#'), second, ..] if first == second => {
            (Kind::Symbol, 2)
        }
        _ => (Kind::Symbol, text.chars().next().map_or(0, char::len_utf8)),
    }
}

/// The bits of a whole number in decimal, octal or hexadecimal, and whether it has the suffix `u`.
pub(super) fn integer(text: &str) -> Option<(u32, bool)> {
    let digits = text.strip_suffix(['u', 'U']).unwrap_or(text);
    let bits = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => u32::from_str_radix(&digits[2..], 16),
        [b'0', ..] => u32::from_str_radix(digits, 8),
        _ => digits.parse(),
    };
    Some((bits.ok()?, digits.len() < text.len()))
}

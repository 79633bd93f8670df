//! The code of a `glsl` block, which is one token.

use super::{Span, Token, TokenKind};

/// The word that opens a block. It is not reserved.
pub(super) const GLSL: &str = "glsl";

/// Follows the brackets, to tell whether a `{` opens code. It does after `glsl` or `glsl(…)` on the same line, unless that is the
/// name of a function that is being defined, or an `if` or a `for` is waiting for its block.
#[derive(Default)]
pub(super) struct CodeFinder {
    awaits_block: bool,
    /// For each open bracket, its position among the tokens, and `awaits_block` outside it.
    open: Vec<(usize, bool)>,
    /// The position of the bracket that was closed last.
    last_opener: usize,
}

impl CodeFinder {
    /// Takes note of the token at this position.
    pub fn follow(&mut self, kind: TokenKind, position: usize) {
        use TokenKind::*;
        match kind {
            If | For => self.awaits_block = true,
            OpenParen | OpenBracket | OpenBrace => {
                self.open.push((position, std::mem::take(&mut self.awaits_block) && kind != OpenBrace));
            }
            CloseParen | CloseBracket | CloseBrace => {
                (self.last_opener, self.awaits_block) = self.open.pop().unwrap_or_default()
            }
            _ => {}
        }
    }

    /// Whether a `{` on the line of the last of these tokens opens code.
    pub fn expects_code(&self, tokens: &[Token], text: &str) -> bool {
        let has_arguments = tokens.last().is_some_and(|last| last.kind == TokenKind::CloseParen);
        match &tokens[..if has_arguments { self.last_opener } else { tokens.len() }] {
            [.., before, _] if matches!(before.kind, TokenKind::Fn | TokenKind::Dot) => false,
            [.., word] => word.span.of(text) == GLSL && !self.awaits_block,
            [] => false,
        }
    }
}

/// The length of the code that `text` starts with, up to the brace that matches its first. Those in comments and directives do not count.
pub(super) fn length(text: &str) -> Option<usize> {
    let (bytes, mut at, mut depth) = (text.as_bytes(), 0, 0usize);
    loop {
        at += match bytes.get(at..)? {
            [b'}', ..] if depth == 1 => return Some(at + 1),
            [brace @ (b'{' | b'}'), ..] => {
                depth = if *brace == b'{' { depth + 1 } else { depth - 1 };
                1
            }
            [b'/', b'*', ..] => text[at + 2..].find("*/")? + 4,
            [b'/', b'/', ..] | [b'#', ..] => line_length(&text[at..]),
            _ => 1,
        };
    }
}

/// That of the first line, and of those that a `\` joins to it.
fn line_length(text: &str) -> usize {
    let mut lines = text.split_inclusive(['\n', '\r']).filter(|line| *line != "\n");
    let last = lines.find(|line| !line.trim_end().ends_with('\\')).unwrap_or(&text[text.len()..]);
    last.as_ptr() as usize - text.as_ptr() as usize + last.len()
}

/// What is between the braces of a [`TokenKind::Code`], with plain line ends and no space before them.
pub fn code_value(token: &str) -> String {
    let inside = token.get(1..token.len().saturating_sub(1)).unwrap_or_default().replace("\r\n", "\n");
    let lines = inside.split_inclusive(['\n', '\r']);
    lines.flat_map(|line| if line.ends_with(['\n', '\r']) { [line.trim_end(), "\n"] } else { [line, ""] }).collect()
}

/// Where a line and a column of the [`code_value`] of the token at `code` are in the text: the word or the sign there.
pub fn place_in_code(text: &str, code: Span, line: usize, column: usize) -> Span {
    let mut rest = code.of(text).get(1..).unwrap_or_default();
    for _ in 1..line {
        let Some(end) = rest.find(['\n', '\r']) else { return code };
        rest = &rest[end + if rest[end..].starts_with("\r\n") { 2 } else { 1 }..];
    }
    let Some((skipped, first)) = rest.char_indices().nth(column.saturating_sub(1)) else { return code };
    let word = rest[skipped..].bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
    let start = code.end - (rest.len() - skipped) as u32;
    Span { start, end: start + word.max(first.len_utf8()) as u32 }
}

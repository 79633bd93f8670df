//! Text in which each byte knows where it was written, so that an error in expanded GLSL can name its line.

use crate::read::{Field, Template};

/// A line of a field, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Origin {
    pub field: Field,
    pub line: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Cell {
    pub byte: u8,
    pub origin: Origin,
}

pub(super) type Text = Vec<Cell>;

impl Origin {
    pub fn start_of(field: Field) -> Self {
        Self { field, line: 0 }
    }

    /// Text that stands for something that was written here.
    pub(super) fn text(self, text: &str) -> Text {
        text.bytes().map(|byte| Cell { byte, origin: self }).collect()
    }
}

/// A template with spaces in place of its comments, which may hold any `$`, `#` or bracket.
pub(super) fn read(template: &Template) -> Text {
    let (bytes, mut origin) = (template.text.as_bytes(), Origin::start_of(template.field));
    let (mut text, mut comment_end) = (Text::with_capacity(bytes.len()), 0);
    for (at, &byte) in bytes.iter().enumerate() {
        if at >= comment_end && byte == b'/' {
            let end = |mark: &str| template.text[at + 2..].find(mark).map(|length| at + 2 + length);
            comment_end = match bytes.get(at + 1) {
                Some(b'/') => end("\n").unwrap_or(bytes.len()),
                Some(b'*') => end("*/").map_or(bytes.len(), |end| end + 2),
                _ => 0,
            };
        }
        text.push(Cell { byte: if at < comment_end && byte != b'\n' { b' ' } else { byte }, origin });
        origin.line += u32::from(byte == b'\n');
    }
    text
}

pub(super) fn string(text: &[Cell]) -> String {
    String::from_utf8_lossy(&Vec::from_iter(text.iter().map(|cell| cell.byte))).into_owned()
}

pub(super) fn starts_with(text: &[Cell], word: &str) -> bool {
    text.len() >= word.len() && text.iter().zip(word.bytes()).all(|(cell, byte)| cell.byte == byte)
}

pub(super) fn find(text: &[Cell], word: &str) -> Option<usize> {
    let first = *word.as_bytes().first()?;
    (0..text.len()).find(|&at| text[at].byte == first && starts_with(&text[at..], word))
}

pub(super) fn replace(mut text: &[Cell], word: &str, by: &str) -> Text {
    let mut replaced = Text::with_capacity(text.len());
    while let Some(at) = find(text, word) {
        replaced.extend_from_slice(&text[..at]);
        replaced.extend(text[at].origin.text(by));
        text = &text[at + word.len()..];
    }
    replaced.extend_from_slice(text);
    replaced
}

/// Writes out a generic node's `#count`, and what it has between `#for` and `#end`.
pub(super) fn unroll(text: &[Cell], repeats: usize) -> Text {
    let (counted, mut unrolled) = (replace(text, "#count", &repeats.to_string()), Text::new());
    let mut rest = &counted[..];
    while let Some(start) = find(rest, "#for") {
        let body = &rest[start + "#for".len()..];
        let Some(length) = find(body, "#end") else { break };
        unrolled.extend_from_slice(&rest[..start]);
        unrolled.extend((1..=repeats).flat_map(|copy| replace(&body[..length], "#", &copy.to_string())));
        rest = &body[length + "#end".len()..];
    }
    unrolled.extend_from_slice(rest);
    unrolled
}

/// The origins of a text's bytes, as runs.
#[derive(Debug)]
pub(super) struct Origins(Vec<(usize, Origin)>);

impl Origins {
    pub fn of(text: &[Cell]) -> Self {
        let starts = (0..text.len()).filter(|&at| at == 0 || text[at].origin != text[at - 1].origin);
        Self(starts.map(|at| (at, text[at].origin)).collect())
    }

    pub fn at(&self, byte: usize) -> Option<Origin> {
        Some(self.0[self.0.partition_point(|run| run.0 <= byte).checked_sub(1)?].1)
    }
}

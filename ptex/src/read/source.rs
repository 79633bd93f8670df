//! One parsed file, and places in its text.

use std::ops::Range;
use std::sync::Arc;

use matbake_graph::{File, GraphError, GraphErrorKind, GraphText, Place, Syntax};
use serde_json::Value;

/// A `.ptex` or an `.mmg`. Both hold a single node.
#[derive(Debug)]
pub(crate) struct Source {
    /// What messages call it. The `.ptex` has no name, since its reader knows that.
    pub name: Option<String>,
    text: Arc<str>,
    pub json: Value,
}

impl Source {
    pub fn parse(name: Option<&str>, text: &str) -> Result<Self, GraphError> {
        // Spaces in place of a byte order mark keep every offset.
        let spaced = text.strip_prefix('\u{feff}').map(|rest| format!("   {rest}"));
        let spaced = spaced.as_deref().unwrap_or(text);
        let parsed = serde_json::from_str(spaced).or_else(|_| serde_json::from_slice(&super::json::strict(spaced)));
        let mut source = Self { name: name.map(str::to_owned), text: text.into(), json: Value::Null };
        source.json = parsed.map_err(|error| source.syntax_error(&error))?;
        if !source.json.is_object() {
            let error = GraphError::new("document", "a Material Maker file holds one JSON object");
            return Err(source.placed(error.of_kind(GraphErrorKind::Form), 0..0));
        }
        Ok(source)
    }

    pub fn of_file(file: &File) -> Result<Self, GraphError> {
        let unreadable = |reason: String| GraphError::new("document", reason);
        let bytes = file.bytes().map_err(unreadable)?;
        let text = decode(&bytes).ok_or_else(|| unreadable(format!("`{}` is not UTF-8 or UTF-16", file.name())))?;
        Self::parse(Some(file.name()), &text)
    }

    fn syntax_error(&self, error: &serde_json::Error) -> GraphError {
        let lines_before = self.text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let at = lines_before.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let message = error.to_string();
        let reason = match message.rsplit_once(" at line ").map_or(&*message, |(reason, _)| reason) {
            "recursion limit exceeded" => "values are nested deeper than the limit of 128",
            reason => reason,
        };
        let span = Place::new("", self.text.clone(), at..at).span;
        self.placed(GraphError::new(span.to_string(), reason).of_kind(GraphErrorKind::Syntax), at..at + 1)
    }

    /// Places an error at a line, from 0, of the string or the array of lines at `path`.
    pub fn at_line(&self, error: GraphError, path: &str, line: usize) -> GraphError {
        let text = GraphText::new(&*self.text, Syntax::Json);
        let locate = |path: &str| text.locate(&GraphError::new(path, ""), None).map(|span| span.bytes);
        let Some(whole) = locate(path) else { return error };
        let bytes = match self.text.as_bytes().get(whole.start) {
            Some(b'[') => locate(&format!("{path}[{line}]")).unwrap_or(whole),
            Some(b'"') => line_of_string(self.text.as_bytes(), whole, line),
            _ => whole,
        };
        self.placed(error, bytes)
    }

    fn placed(&self, error: GraphError, bytes: Range<usize>) -> GraphError {
        let place = Place::new(self.name.clone().unwrap_or_default(), self.text.clone(), bytes);
        if self.name.is_some() { error.at(place) } else { error.with_span(Some(place.span)) }
    }
}

/// The bytes of one line of a JSON string, whose line breaks are written as `\n`.
fn line_of_string(text: &[u8], string: Range<usize>, mut line: usize) -> Range<usize> {
    let (mut start, mut at, end) = (string.start + 1, string.start + 1, string.end.saturating_sub(1));
    while at < end {
        if text[at..].starts_with(b"\\n") {
            if line == 0 {
                return start..at;
            }
            (line, start) = (line - 1, at + 2);
        }
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    start..end
}

fn decode(bytes: &[u8]) -> Option<String> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16(&Vec::from_iter(rest.as_chunks().0.iter().map(|&pair| unit(pair)))).ok()
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ => String::from_utf8(bytes.to_vec()).ok(),
    }
}

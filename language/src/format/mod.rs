//! Lays a file out in the one standard way.
//!
//! Only the space between tokens changes, with the `;` after a statement and the `,` after a last item. Literals keep
//! their spelling, comments and GLSL their text, and statements their order. Of the author's layout, three things are kept: a
//! blank line between statements, a line end before an operator or a call's dot, and the lines of items that are spread
//! over several below their bracket.

mod cursor;
mod expressions;
mod statements;

use pretty::Arena;

use self::cursor::{Cursor, Printed};
use crate::syntax::{self, Span, SyntaxError};

/// The columns that a line is broken to fit. A comment or a string is never broken, and may pass them.
pub const WIDTH: usize = 120;

const INDENT: isize = 4;

/// The text in the standard layout, with the line ends that it has.
///
/// # Errors
/// The mistakes in its syntax. The meaning of a file is not checked.
pub fn format(text: &str) -> Result<String, Vec<SyntaxError>> {
    let (formatted, printed) = lay_out(text)?;
    // Some line ends have a meaning, and the result overwrites its source, so it is read back.
    let again = lay_out(&formatted).map(|(_, printed)| printed).unwrap_or_default();
    let count = printed.len().max(again.len());
    if let Some(first) =
        (0..count).find(|&at| printed.get(at).map(|it| it.read(text)) != again.get(at).map(|it| it.read(&formatted)))
    {
        return Err(vec![SyntaxError {
            span: printed.get(first).map_or_else(Span::default, |it| it.span),
            message: "the standard layout would change what this means".to_owned(),
            help: Some("move the comment or the line end that is inside the statement".to_owned()),
            related: None,
        }]);
    }
    Ok(if text.contains("\r\n") { formatted.replace('\n', "\r\n") } else { formatted })
}

fn lay_out(text: &str) -> Result<(String, Vec<Printed>), Vec<SyntaxError>> {
    let tree = syntax::parse(text);
    if !tree.errors.is_empty() {
        return Err(tree.errors);
    }
    let arena = Arena::new();
    let mut cursor = Cursor::new(&arena, text, &tree);
    let rendered = cursor.file().pretty(WIDTH).to_string();
    let lines = rendered.trim_start().lines().flat_map(|line| [line.trim_end(), "\n"]);
    Ok((lines.collect(), cursor.printed))
}

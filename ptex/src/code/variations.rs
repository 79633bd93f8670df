//! Hands the two *variations* on through a node's own functions.
//!
//! They are hidden values that travel with the coordinate, and let a splatter give each copy of its input another seed.
//! Here they are the first parameters of every function that may read them. So functions stay pure, and equal calls
//! are computed once.

use rustc_hash::{FxHashMap, FxHashSet};

use super::text::{self, Cell, Text};

pub(super) const SEED: &str = "_seed_variation_";
pub(super) const CONTROLLED: &str = "_controlled_variation_";
pub(super) const PARAMETERS: &str = "float _seed_variation_, vec4 _controlled_variation_";
const ARGUMENTS: &str = "_seed_variation_, _controlled_variation_";

pub(super) fn are_read(text: &[Cell]) -> bool {
    [SEED, CONTROLLED].iter().any(|name| text::find(text, name).is_some())
}

/// A name with a bracket after it.
struct Use {
    name: String,
    /// Just inside the bracket.
    at: usize,
    is_declaration: bool,
}

fn uses(text: &[Cell]) -> Vec<Use> {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let before = |end: usize, skipped: &dyn Fn(u8) -> bool| {
        text[..end].iter().rposition(|cell| !skipped(cell.byte)).map_or(0, |at| at + 1)
    };
    let (mut uses, mut depth, mut in_directive) = (Vec::new(), 0_usize, false);
    for (at, cell) in text.iter().enumerate() {
        match cell.byte {
            b'#' => in_directive = true,
            b'\n' => in_directive = false,
            b'{' => depth += 1,
            b'}' => depth = depth.saturating_sub(1),
            b'(' => {
                let end = before(at, &|byte| byte.is_ascii_whitespace());
                let start = before(end, &is_word);
                let previous = text[..before(start, &|byte| byte.is_ascii_whitespace())].last();
                let follows_type = previous.is_some_and(|cell| is_word(cell.byte) || cell.byte == b']');
                let is_declaration = depth == 0 && !in_directive && follows_type;
                uses.extend((start < end).then(|| Use {
                    name: text::string(&text[start..end]),
                    at: at + 1,
                    is_declaration,
                }));
            }
            _ => {}
        }
    }
    uses
}

/// The functions of some top-level text that read the variations, or call one that does.
pub(super) fn readers(text: &[Cell]) -> FxHashSet<String> {
    let uses = if are_read(text) { uses(text) } else { Vec::new() };
    let functions = Vec::from_iter(uses.chunk_by(|_, next| !next.is_declaration).filter(|uses| uses[0].is_declaration));
    let (mut callers, mut pending) = (FxHashMap::<&str, Vec<&str>>::default(), Vec::new());
    for (at, function) in functions.iter().enumerate() {
        let (name, end) = (&*function[0].name, functions.get(at + 1).map_or(text.len(), |next| next[0].at));
        pending.extend(are_read(&text[function[0].at..end]).then_some(name));
        function[1..].iter().for_each(|call| callers.entry(&call.name).or_default().push(name));
    }
    let mut readers = FxHashSet::default();
    while let Some(name) = pending.pop() {
        readers.insert(name.to_owned());
        pending.extend(callers.remove(name).into_iter().flatten());
    }
    readers
}

/// Adds the variations to each declaration and call of these functions.
pub(super) fn hand_on(text: Text, functions: &FxHashSet<String>) -> Text {
    if functions.is_empty() {
        return text;
    }
    let (mut changed, mut copied) = (Text::new(), 0);
    for Use { at, is_declaration, .. } in uses(&text).into_iter().filter(|one| functions.contains(&one.name)) {
        let next = |from: usize| from + text[from..].iter().take_while(|cell| cell.byte.is_ascii_whitespace()).count();
        let first = next(at);
        let is_void = text::starts_with(&text[first..], "void") && text::starts_with(&text[next(first + 4)..], ")");
        let is_empty = is_void || text::starts_with(&text[first..], ")");
        let added =
            format!("{}{}", if is_declaration { PARAMETERS } else { ARGUMENTS }, if is_empty { "" } else { ", " });
        changed.extend_from_slice(&text[copied..at]);
        changed.extend(text[at - 1].origin.text(&added));
        copied = if is_void { first + 4 } else { at };
    }
    changed.extend_from_slice(&text[copied..]);
    changed
}

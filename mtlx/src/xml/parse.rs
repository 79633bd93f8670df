//! One file's bytes to elements.
//!
//! MaterialX's own reader is laxer than XML, and real files rely on that: they have `<UDIM>` unescaped in attributes, and
//! prefixes that no `xmlns` declares. So this takes the events of a pull parser, which checks neither.

use std::ops::Range;

use matbake_graph::{GraphError, Place};
use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::tree::{Data, Id, Tree, quoted};

const MOST_ELEMENTS: usize = 500_000;
const MOST_ATTRIBUTES: usize = 256;
const LONGEST_ATTRIBUTE: usize = 16_384;
const DEEPEST: usize = 32;

/// The text of a file in UTF-8 or UTF-16, or else in Latin-1.
pub fn decode(bytes: &[u8]) -> String {
    let wide = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&Vec::from_iter(bytes.as_chunks().0.iter().copied().map(unit)))
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => wide(rest, u16::from_be_bytes),
        [1..=127, 0, ..] => wide(bytes, u16::from_le_bytes),
        [0, 1..=127, ..] => wide(bytes, u16::from_be_bytes),
        _ => {
            let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
            str::from_utf8(bytes).map_or_else(|_| bytes.iter().copied().map(char::from).collect(), str::to_owned)
        }
    }
}

/// Adds the elements of the tree's last source, and gives their root.
pub fn parse(tree: &mut Tree, parent: Option<Id>) -> Result<Id, GraphError> {
    let source = tree.sources.len() - 1;
    let (name, text) = (tree.sources[source].name.clone(), tree.sources[source].text.clone());
    let refusal = |bytes: Range<usize>, reason: String| {
        GraphError::new("document", reason).at(Place::new(&*name, text.clone(), bytes))
    };
    let mut reader = Reader::from_str(&text);
    reader.config_mut().allow_dangling_amp = true;
    let (mut open, mut root): (Vec<Id>, _) = (Vec::new(), None);
    loop {
        let from = reader.buffer_position() as usize;
        let event = reader.read_event().map_err(|error| {
            let at = reader.error_position() as usize;
            refusal(at..at + 1, format!("this is not XML: {}", quoted(&error.to_string()).trim_matches('`')))
        })?;
        let bytes = from..reader.buffer_position() as usize;
        match &event {
            Event::Start(tag) | Event::Empty(tag) => {
                let (id, name) = (Id(tree.elements.len() as u32), tag.name().0);
                let problem = match open.len() {
                    0 if root.is_some() => Some("there is a second root element".into()),
                    0 if name != "materialx" => Some(format!("the root element is {}, not `materialx`", quoted(name))),
                    DEEPEST => Some(format!("elements are nested deeper than the limit of {DEEPEST}")),
                    _ if tree.elements.len() >= MOST_ELEMENTS => {
                        Some(format!("there are more elements than the limit of {MOST_ELEMENTS}"))
                    }
                    _ => None,
                };
                let attributes = problem.map_or_else(|| attributes(tag), Err);
                tree.elements.push(Data {
                    tag: name.to_owned(),
                    attributes: attributes.map_err(|reason| refusal(bytes.clone(), reason))?,
                    parent: open.last().copied().or(parent),
                    children: Vec::new(),
                    source,
                    end: bytes.end,
                    start: bytes,
                });
                match open.last() {
                    Some(&parent) => tree.data(parent).children.push(id),
                    None => root = Some(id),
                }
                open.extend(matches!(event, Event::Start(_)).then_some(id));
            }
            Event::End(_) => open.pop().into_iter().for_each(|id| tree.data(id).end = bytes.end),
            Event::DocType(_) => {
                if let Some(at) = text.get(bytes.clone()).and_then(|doctype| doctype.find("<!ENTITY")) {
                    let reason = "it declares an entity, which MaterialX does not have, and which is never expanded";
                    return Err(refusal(bytes.start + at..bytes.start + at + "<!ENTITY".len(), reason.into()));
                }
            }
            Event::Eof => {
                return match (open.last(), root) {
                    (Some(&id), _) => Err(tree.error(&tree.get(id).fault("the file ends before this element does"))),
                    (None, None) => Err(refusal(0..0, "there is no `materialx` element".into())),
                    (None, Some(root)) => Ok(root),
                };
            }
            _ => {}
        }
    }
}

fn attributes(tag: &BytesStart<'_>) -> Result<Vec<(String, String)>, String> {
    let mut attributes = Vec::new();
    for (count, attribute) in tag.attributes().with_checks(false).enumerate() {
        let attribute = attribute.map_err(|_| "this is not XML: each attribute must be written as name=\"value\"")?;
        let (name, value) = (attribute.key.0, &*attribute.value);
        if count == MOST_ATTRIBUTES {
            return Err(format!("it has more attributes than the limit of {MOST_ATTRIBUTES}"));
        }
        if value.len() <= LONGEST_ATTRIBUTE {
            // A bare ampersand, as in a file's name, stands for itself.
            attributes.push((name.to_owned(), unescape(value).map_or_else(|_| value.to_owned(), String::from)));
        } else if ["name", "value", "fileprefix", "namespace", "href", "nodename", "nodegraph"].contains(&name) {
            // Any other is documentation, or an editor's own.
            return Err(format!("its {} is longer than the limit of {LONGEST_ATTRIBUTE} bytes", quoted(name)));
        }
    }
    Ok(attributes)
}

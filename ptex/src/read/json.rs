//! Reads JSON as loosely as Material Maker does: every number is a float, a switch is a number, and null is absent.

use serde_json::Value;

/// The value of a key, unless it is null.
pub(crate) fn get<'j>(json: &'j Value, key: &str) -> Option<&'j Value> {
    json.get(key).filter(|value| !value.is_null())
}

pub(crate) fn as_number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_bool().map(f64::from))
}

pub(crate) fn number(json: &Value, key: &str) -> Option<f64> {
    json.get(key).and_then(as_plain_number)
}

/// Where no expression can stand, a script may have written a number as a string.
fn as_plain_number(value: &Value) -> Option<f64> {
    as_number(value).or_else(|| value.as_str()?.trim().parse().ok().filter(|number: &f64| number.is_finite()))
}

/// The text with spaces for its comments and trailing commas, which matbake's other JSON may have too.
pub(crate) fn strict(text: &str) -> Vec<u8> {
    let (mut bytes, mut at, mut comma) = (text.as_bytes().to_vec(), 0, None);
    while at < bytes.len() {
        let until = |end: &str| text[at + 2..].find(end).map(|found| at + 2 + found + end.len());
        let comment_end = match bytes[at..] {
            [b'/', b'/', ..] => Some(until("\n").unwrap_or(text.len())),
            [b'/', b'*', ..] => Some(until("*/").unwrap_or(text.len())),
            _ => None,
        };
        if let Some(end) = comment_end {
            bytes[at..end].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
            at = end;
            continue;
        }
        match bytes[at] {
            b',' => comma = Some(at),
            b']' | b'}' => comma.take().into_iter().for_each(|comma| bytes[comma] = b' '),
            b'"' => {
                (comma, at) = (None, at + 1);
                while at < bytes.len() && bytes[at] != b'"' {
                    at += if bytes[at] == b'\\' { 2 } else { 1 };
                }
            }
            other if other.is_ascii_whitespace() => {}
            _ => comma = None,
        }
        at += 1;
    }
    bytes
}

/// Whether a key is true, or a number other than 0.
pub(crate) fn flag(json: &Value, key: &str) -> bool {
    number(json, key).is_some_and(|number| number != 0.0)
}

/// A number as a position in a list.
pub(crate) fn as_index(value: &Value) -> Option<usize> {
    as_plain_number(value).filter(|&number| number > -1.0).map(|number| number as usize)
}

/// A string, or nothing at all.
pub(crate) fn string<'j>(json: &'j Value, key: &str) -> &'j str {
    json.get(key).and_then(Value::as_str).unwrap_or_default()
}

/// An array, or no items at all.
pub(crate) fn list<'j>(json: &'j Value, key: &str) -> &'j [Value] {
    json.get(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// A string, an array of lines, or a number that was saved where a string was meant.
pub(crate) fn text(json: &Value, key: &str) -> String {
    match json.get(key) {
        Some(Value::String(text)) => text.clone(),
        Some(Value::Array(lines)) => {
            Vec::from_iter(lines.iter().map(|line| line.as_str().unwrap_or_default())).join("\n")
        }
        Some(value @ (Value::Number(_) | Value::Bool(_))) => value.to_string(),
        _ => String::new(),
    }
}

/// `{r, g, b, a}`, where a missing alpha is 1.
pub(crate) fn color(json: &Value) -> Option<[f32; 4]> {
    let [r, g, b, a] = ["r", "g", "b", "a"].map(|lane| number(json, lane).map(|value| value as f32));
    Some([r?, g?, b?, a.unwrap_or(1.0)])
}

/// About how much memory a copy takes.
pub(crate) fn bytes(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(bytes).sum(),
            Value::Object(entries) => {
                entries.iter().map(|(key, value)| size_of::<Value>() + key.len() + bytes(value)).sum()
            }
            _ => 0,
        }
}

/// `{x, y}`.
pub(crate) fn point(json: &Value) -> Option<[f32; 2]> {
    Some([number(json, "x")? as f32, number(json, "y")? as f32])
}

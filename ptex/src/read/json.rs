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
    json.get(key).and_then(as_number)
}

/// Whether a key is true, or a number other than 0.
pub(crate) fn flag(json: &Value, key: &str) -> bool {
    number(json, key).is_some_and(|number| number != 0.0)
}

/// A number as a position in a list.
pub(crate) fn as_index(value: &Value) -> Option<usize> {
    as_number(value).filter(|&number| number > -1.0).map(|number| number as usize)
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

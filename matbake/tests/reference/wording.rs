//! Puts the parts of a description into words.

use matbake_graph::describe::{Accepts, FieldInfo, Form, Rule, Variant};
use serde_json::Value as Json;

/// A doc comment as Markdown: a line for each paragraph, and no links into the Rust API.
pub fn prose(doc: &str) -> String {
    let lines: Vec<&str> = doc.lines().map(str::trim).collect();
    let paragraphs: Vec<String> = lines.split(|line| line.is_empty()).map(|lines| lines.join(" ")).collect();
    paragraphs.join("\n\n").trim().replace("[`", "`").replace("`]", "`")
}

pub fn takes(accepts: Accepts) -> &'static str {
    match accepts {
        Accepts::Float => "float",
        Accepts::Color => "colour",
        Accepts::FloatOrColor => "float or colour",
        Accepts::Direction => "vec2 or float",
        Accepts::Vec2 => "vec2",
        Accepts::Any => "any",
    }
}

/// What a field may hold, such as "2 whole numbers, from 1 to 4096".
pub fn values(field: &FieldInfo) -> String {
    match field.rule {
        Rule::Any => noun(field.form, ""),
        rule => format!("{}, {}", noun(field.form, ""), rule.in_words()),
    }
}

fn noun(form: Form, plural: &str) -> String {
    match form {
        Form::Float => format!("number{plural}"),
        Form::Whole => format!("whole number{plural}"),
        Form::Flag => "`true` or `false`".to_owned(),
        Form::Text => "text".to_owned(),
        Form::Choice(_) => "see below".to_owned(),
        Form::Array(&element, 2) => format!("pair{plural} of {}", noun(element, "s")),
        Form::Array(&element, length) => format!("{length} {}", noun(element, "s")),
        Form::List(&element) => format!("list of {}", noun(element, "s")),
        Form::Optional(&inner) => format!("`None`, or `Some` {}", noun(inner, plural)),
        Form::Map(&entry) => format!("map from names to {}", noun(entry, "s")),
        Form::Named(name) => format!("[`{name}`](#values){plural}"),
    }
}

/// A variant as it is written, with its fields' names.
pub fn signature(variant: &Variant) -> String {
    let fields: Vec<String> = variant.fields.iter().map(|field| format!("{}: …", field.name)).collect();
    if fields.is_empty() { variant.name.to_owned() } else { format!("{}({})", variant.name, fields.join(", ")) }
}

/// A field's JSON as RON.
pub fn ron(form: Form, json: &Json) -> String {
    match (form, json) {
        (Form::Text, _) => json.to_string(),
        (Form::Optional(_), Json::Null) => "None".to_owned(),
        (Form::Optional(&inner), _) => format!("Some({})", ron(inner, json)),
        (Form::List(&element), Json::Array(items)) => {
            format!("[{}]", listed(items.iter().map(|item| ron(element, item))))
        }
        (Form::Map(&entry), Json::Object(entries)) => {
            format!("{{{}}}", listed(entries.iter().map(|(name, value)| format!("{name:?}: {}", ron(entry, value)))))
        }
        _ => plain_ron(json),
    }
}

/// JSON with no text, list or map in it, as RON.
pub fn plain_ron(json: &Json) -> String {
    match json {
        Json::String(variant) => variant.clone(),
        Json::Array(items) => format!("({})", listed(items.iter().map(plain_ron))),
        Json::Object(entries) => match entries.iter().next() {
            Some((variant, value)) if variant.starts_with(char::is_uppercase) => {
                format!("{variant}({})", plain_ron(value))
            }
            _ => format!("({})", listed(entries.iter().map(|(name, value)| format!("{name}: {}", plain_ron(value))))),
        },
        _ => json.to_string(),
    }
}

fn listed(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

#[test]
fn the_defaults_as_shown_read_back_as_the_defaults() {
    use matbake_graph::nodes::Node;
    for kind in matbake_graph::describe::kinds() {
        let defaults = (kind.defaults)();
        let ports = kind.ports.iter().map(|port| format!("{}: {}", port.name, plain_ron(&defaults[port.name])));
        let fields =
            kind.fields.iter().map(|field| format!("{}: {}", field.name, ron(field.form, &defaults[field.name])));
        let read = |body: &str| ron::from_str::<Node>(&format!("{}(({body}))", kind.name)).unwrap();
        assert_eq!(read(&listed(ports.chain(fields))), read(""));
    }
}

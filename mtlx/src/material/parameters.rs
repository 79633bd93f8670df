//! The inputs and tokens of a document that a bake can set.

use std::collections::BTreeMap;
use std::sync::Arc;

use matbake_graph::color::{linear, parse_srgb};
use matbake_graph::{GraphError, ParamValue, keyed, suggestion};

use super::document::{Document, LINKS};
use crate::standard::Type;
use crate::xml::{Element, Id, quoted};

/// What else a value replaces, beside a link.
const REPLACED: [&str; 3] = ["channels", "sourcetype", "defaultgeomprop"];

/// An input or a token with a value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    /// Such as `GRAPH/INPUT`.
    pub path: String,
    /// Its type in MaterialX.
    pub ty: String,
    /// As the document writes it.
    pub value: String,
}

/// What a key names.
enum Setting {
    Port(Id),
    /// An input that a node does not give yet.
    Absent(Id, String, Type),
}

impl Document {
    /// The values of its graphs' inputs, its tokens and its shaders' inputs. Any other input can be set too, by its path.
    pub fn parameters(&self) -> Vec<Parameter> {
        let of_shaders = self.shaders().into_iter().flat_map(|shader| shader.all("input"));
        let parameter = |port: Element<'_>| {
            let value = port.raw("value").filter(|_| LINKS.iter().all(|link| port.get(link).is_none()))?;
            Some(Parameter { path: port.path(), ty: port.get("type").unwrap_or("string").into(), value: value.into() })
        };
        self.interface().into_iter().chain(of_shaders).filter_map(parameter).collect()
    }

    /// Whether [`with_params`](Self::with_params) knows a key, even if that is ambiguous.
    pub fn has_parameter(&self, key: &str) -> bool {
        !self.settings(key).is_empty()
    }

    /// The same document with other values, which replace any links.
    ///
    /// A key is the path of any input, token or `constant` node. If only one thing has it, it may be the bare name of a graph's
    /// input or a token, or else of a shader's input. A text is read as the input's type. Colours are linear, but for `#rrggbb`.
    pub fn with_params(&self, values: &BTreeMap<String, ParamValue>) -> Result<Self, GraphError> {
        let mut changed = self.clone();
        for (key, &value) in values {
            let refusal = |reason| GraphError::new(keyed("params", key), reason);
            let setting = changed.only_setting(key).map_err(refusal)?;
            let tree = Arc::make_mut(&mut changed.tree);
            let port = match setting {
                Setting::Port(port) => port,
                Setting::Absent(node, name, ty) => {
                    tree.add(node, node, "input", &[("name", &name), ("type", ty.name())])
                }
            };
            let is_token = tree.get(port).tag() == "token";
            let ty = tree.get(port).get("type").filter(|_| !is_token).map_or(Type::String, Type::named);
            let text = written(value, ty).map_err(refusal)?;
            LINKS.iter().chain(&REPLACED).for_each(|link| tree.remove(port, link));
            tree.set(port, "value", &text);
            if ty.is_color() {
                tree.set(port, "colorspace", "lin_rec709");
            }
            if ty == Type::Filename && std::path::Path::new(&text).is_absolute() {
                tree.set(port, "fileprefix", "");
            }
        }
        Ok(changed)
    }

    /// The inputs of graphs, and all tokens.
    fn interface(&self) -> Vec<Element<'_>> {
        let elements = self.elements();
        let own = elements.iter().copied().filter(|element| matches!(element.tag(), "input" | "token"));
        let holders = elements.iter().filter(|element| element.is_node() || element.tag() == "nodedef");
        own.chain(holders.flat_map(|holder| holder.all("token"))).collect()
    }

    fn settings(&self, key: &str) -> Vec<(String, Setting)> {
        let index = &self.shared.index;
        let of_node = |node: Element<'_>, name: &str| {
            let given = node.children().find(|port| port.name() == name && matches!(port.tag(), "input" | "token"));
            let absent = || index.inputs_of(node).into_iter().find(|input| input.0 == name);
            let absent = || absent().map(|(_, ty)| Setting::Absent(node.id, name.to_owned(), ty));
            Some((format!("{}/{name}", node.path()), given.map(|port| Setting::Port(port.id)).or_else(absent)?))
        };
        let at_path = || match index.find(&self.tree, key) {
            Some(port) if matches!(port.tag(), "input" | "token") => Some((port.path(), Setting::Port(port.id))),
            Some(node) if node.tag() == "constant" => of_node(node, "value"),
            _ => key.rsplit_once('/').and_then(|(node, name)| of_node(index.find(&self.tree, node)?, name)),
        };
        if key.contains('/') {
            return at_path().into_iter().collect();
        }
        let named = self.interface().into_iter().filter(|port| port.name() == key);
        let mut found = Vec::from_iter(named.map(|port| (port.path(), Setting::Port(port.id))));
        if found.is_empty() {
            found.extend(self.shaders().into_iter().filter_map(|shader| of_node(shader, key)));
        }
        if found.is_empty() {
            let constants = self.elements().into_iter().filter(|node| node.tag() == "constant" && node.name() == key);
            found.extend(constants.filter_map(|node| of_node(node, "value")));
        }
        found
    }

    fn only_setting(&self, key: &str) -> Result<Setting, String> {
        let mut found = self.settings(key);
        if found.len() > 1 {
            let paths = Vec::from_iter(found.iter().take(8).map(|(path, _)| quoted(path)));
            return Err(format!("several inputs have this name, so give the path of one: {}", paths.join(", ")));
        }
        found.pop().map(|(_, setting)| setting).ok_or_else(|| {
            let parameters = self.parameters();
            let paths = parameters.iter().map(|parameter| parameter.path.as_str());
            let known =
                paths.map(|path| if key.contains('/') { path } else { path.rsplit('/').next().unwrap_or(path) });
            format!("there is no input or token {}{}", quoted(key), suggestion(key, &Vec::from_iter(known)))
        })
    }
}

/// A value as a document would write it for a port of this type.
fn written(value: ParamValue, ty: Type) -> Result<String, String> {
    let listed = |numbers: &[f32]| Vec::from_iter(numbers.iter().map(f32::to_string)).join(", ");
    let text = match value {
        ParamValue::Text(text) => text.as_str().to_owned(),
        ParamValue::Color(color) => listed(&color),
        other => other.to_string(),
    };
    if ty.is_text() {
        return Ok(text);
    }
    let trimmed = text.trim().trim_start_matches(['(', '[']).trim_end_matches([')', ']']);
    let picked = parse_srgb(&text).filter(|_| ty.is_color() && Type::Float.parse(trimmed).is_err());
    let plain = match (picked, &*trimmed.to_ascii_lowercase()) {
        (Some(bytes), _) => listed(&bytes.map(linear)),
        (None, "yes" | "on") if ty == Type::Boolean => "true".into(),
        (None, "no" | "off") if ty == Type::Boolean => "false".into(),
        // One number stands for every lane, but for a colour's alpha.
        _ if (2..=4).contains(&ty.lanes()) && Type::Float.parse(trimmed).is_ok() => {
            vec![trimmed; if ty.is_color() { 3 } else { ty.lanes() }].join(", ")
        }
        _ => trimmed.to_owned(),
    };
    let whole = if ty == Type::Color4 && Type::Color3.parse(&plain).is_ok() { plain + ", 1" } else { plain };
    match ty.parse(&whole) {
        _ if ty.lanes() == 0 => Err(format!("a `{}` cannot be set", ty.name())),
        Ok(_) => Ok(whole),
        Err(expected) => Err(format!("expected {expected}, found {}", quoted(&text))),
    }
}

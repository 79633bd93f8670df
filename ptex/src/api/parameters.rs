//! The parameters that can be set from outside: the controls of the top graph's remotes, and any node's own.

use std::collections::BTreeMap;

use matbake_graph::{GraphError, GraphErrorKind, ParamValue, keyed, printable, suggestion};
use matbake_ir::Size;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::Ptex;
use crate::network::{Control, Kind, Network, NodeId, TOP};
use crate::read::json;

/// How many remotes may stand between a control and the parameter that gives its type.
const MOST_LINKS: usize = 64;

/// A value of a graph that [`Graph::with_params`](matbake_graph::Graph::with_params) can set.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// The key that sets it.
    pub name: String,
    /// What Material Maker shows beside it. This is a key too.
    pub label: String,
    /// Its value: a size as its side, a choice by its name, and a colour as `#rrggbb`. A gradient, a curve and the like
    /// have none, and cannot be set.
    pub value: Option<ParamValue>,
    /// Its type, as Material Maker names it: `float`, `size`, `enum`, `boolean`, `color`, `image`, `gradient` and so on.
    pub kind: &'static str,
    /// The names of an `enum`'s values.
    pub choices: Vec<String>,
    /// The range of its slider, which is not enforced.
    pub range: Option<(f32, f32)>,
}

const KINDS: [&str; 13] = [
    "float", "size", "enum", "boolean", "color", "image", "gradient", "curve", "polygon", "polyline", "splines",
    "lattice", "pixels",
];

impl Ptex {
    /// The controls of the top graph's remotes. One whose name another has too is named `remote/control`.
    pub fn parameters(&self) -> Vec<Parameter> {
        let (network, controls) = (&self.0.network, controls(&self.0.network));
        let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
        controls.iter().for_each(|control| *counts.entry(control.name).or_default() += 1);
        let named = |control: &Slot<'_>| {
            let name = if counts[control.name] == 1 { control.name.to_owned() } else { control.key(network) };
            Parameter { name, ..describe(network, control) }
        };
        controls.iter().map(named).collect()
    }

    /// The parameter that a key names: a control's name or label, or `node/parameter` with the node's id.
    pub fn parameter(&self, key: &str) -> Result<Parameter, GraphError> {
        let slot = find(&self.0.network, key)?;
        Ok(Parameter { name: key.to_owned(), ..describe(&self.0.network, &slot) })
    }

    /// A typed text as the value of a parameter, once it is known to fit.
    pub fn parse_value(&self, key: &str, text: &str) -> Result<ParamValue, GraphError> {
        let parameter = self.parameter(key)?;
        let stored = parameter.stored(ParamValue::text(text))?;
        Ok(parameter
            .shown(&stored)
            .filter(|_| matches!(parameter.kind, "size" | "boolean"))
            .unwrap_or(ParamValue::text(text)))
    }
}

pub(super) fn set(network: &mut Network, values: &BTreeMap<String, ParamValue>) -> Result<(), GraphError> {
    let setting = |(key, &value): (&String, &ParamValue)| {
        let slot = find(network, key)?;
        let stored = Parameter { name: key.clone(), ..describe(network, &slot) }.stored(value)?;
        let is_control = network.nodes[slot.node].parent == Some(TOP) && !network.widgets(slot.node).is_empty();
        Ok((!is_control, key.matches('/').count(), slot.node, slot.name.to_owned(), stored))
    };
    let mut settings: Vec<_> = values.iter().map(setting).collect::<Result<_, GraphError>>()?;
    // A node's own setting wins over that of a control around it.
    settings.sort_by_key(|setting| (setting.0, setting.1));
    settings.into_iter().try_for_each(|(.., node, name, value)| network.set(node, &name, value))
}

/// Where a value is kept.
#[derive(Clone, Copy)]
struct Slot<'n> {
    node: NodeId,
    name: &'n str,
    label: &'n str,
}

impl Slot<'_> {
    fn key(&self, network: &Network) -> String {
        format!("{}/{}", network.id(self.node), self.name)
    }
}

fn controls(network: &Network) -> Vec<Slot<'_>> {
    let children = network.children(TOP).into_iter().flat_map(|children| &children.in_order);
    children.filter(|&&node| !network.widgets(node).is_empty()).flat_map(|&node| slots(network, node)).collect()
}

/// The names and types of a built-in node's parameters.
fn built_in(kind: &Kind) -> &'static [(&'static str, &'static str)] {
    const BUFFER: [(&str, &str); 6] = [
        ("size", "size"),
        ("filter", "boolean"),
        ("f32", "boolean"),
        ("iterations", "float"),
        ("autostop", "boolean"),
        ("shrink", "boolean"),
    ];
    match kind {
        Kind::Buffer { has_options: false } | Kind::Export => &BUFFER[..1],
        Kind::Buffer { has_options: true } => &BUFFER[..3],
        Kind::IterateBuffer => &BUFFER,
        Kind::Switch { .. } => &[("source", "float")],
        Kind::Image => &[("image", "image"), ("fix_ar", "boolean"), ("clamp", "boolean")],
        _ => &[],
    }
}

fn slots(network: &Network, node: NodeId) -> Vec<Slot<'_>> {
    let node = network.keeper(node);
    let declared = network.nodes[node].model().into_iter().flat_map(|model| &model.parameters);
    let declared = declared.map(|declared| (&*declared.name, json::string(&declared.json, "label")));
    let widgets = network.widgets(node).iter().map(|widget| (&*widget.name, &*widget.label));
    let own = built_in(&network.nodes[node].kind).iter().map(|&(name, _)| (name, ""));
    declared.chain(widgets).chain(own).map(|(name, label)| Slot { node, name, label }).collect()
}

fn find<'n>(network: &'n Network, key: &str) -> Result<Slot<'n>, GraphError> {
    let matching = |slots: &[Slot<'n>], word: &str| {
        let named = Vec::from_iter(slots.iter().copied().filter(|slot| slot.name == word));
        let is_label = |slot: &Slot<'_>| !word.is_empty() && slot.label.trim().to_lowercase() == word.to_lowercase();
        if named.is_empty() { slots.iter().copied().filter(is_label).collect() } else { named }
    };
    let (mut candidates, mut word) = (controls(network), key);
    let of_node = |(at, _)| Some((slots(network, network.find(&key[..at])?), &key[at + 1..]));
    if matching(&candidates, key).is_empty()
        && let Some(within) = key.rmatch_indices('/').find_map(of_node)
    {
        (candidates, word) = within;
    }
    let reason = match &matching(&candidates, word)[..] {
        [slot] => return Ok(*slot),
        [] if candidates.is_empty() => "there is no such parameter; a node's own is named `node/parameter`".to_owned(),
        [] => {
            let names = candidates.iter().flat_map(|slot| [slot.name, slot.label]).filter(|name| !name.is_empty());
            format!("there is no such parameter{}", suggestion(word, &Vec::from_iter(names)))
        }
        [first, second, ..] => {
            let [first, second] = [first, second].map(|slot| printable(&slot.key(network)));
            let reason = format!("more than one parameter has this name; say which, as `{first}` or `{second}`");
            return Err(GraphError::new(keyed("params", key), reason));
        }
    };
    Err(GraphError::new(keyed("params", key), reason).of_kind(GraphErrorKind::UnknownParam(key.to_owned())))
}

/// A linked control has the type of the first parameter that it sets.
fn describe(network: &Network, slot: &Slot<'_>) -> Parameter {
    let (name, label) = (slot.name.to_owned(), slot.label.to_owned());
    let mut parameter = Parameter { name, label, value: None, kind: "float", choices: Vec::new(), range: None };
    let (mut node, mut name, mut value) = (slot.node, slot.name, None);
    for _ in 0..MOST_LINKS {
        let held = &network.nodes[node];
        value = value.or_else(|| held.setting(name).or_else(|| held.value(name).cloned()));
        if let Some(declared) = held.model().and_then(|model| model.parameter(name)) {
            parameter.kind = KINDS.into_iter().find(|&kind| kind == declared.kind()).unwrap_or("unknown");
            parameter.choices =
                json::list(&declared.json, "values").iter().map(|choice| json::text(choice, "name")).collect();
            let [least, greatest] = ["min", "max"].map(|key| json::number(&declared.json, key).map(|end| end as f32));
            parameter.range = least.zip(greatest);
        } else if let Some(own) = built_in(&held.kind).iter().find(|own| own.0 == name) {
            parameter.kind = own.1;
        } else if let Some(widget) = network.widgets(node).iter().find(|widget| widget.name == name) {
            match &widget.control {
                Control::Named => (parameter.range, value) = (widget.range, value.or(Some(widget.default.into()))),
                Control::Configurations(all) => {
                    let names = Vec::from_iter(all.iter().map(|(name, _)| name.clone()));
                    (parameter.kind, parameter.choices) =
                        if names == ["False", "True"] { ("boolean", Vec::new()) } else { ("enum", names) };
                    value = value.or(Some(0.into()));
                }
                Control::Linked(targets) => {
                    if let Some((linked, target)) =
                        targets.iter().find_map(|to| Some((network.sibling(node, &to.node)?, to)))
                    {
                        (node, name) = (network.keeper(linked), &target.parameter);
                        continue;
                    }
                }
            }
        }
        break;
    }
    parameter.value = value.and_then(|value| parameter.shown(&value));
    parameter
}

impl Parameter {
    /// A value of a file, as a user gives it.
    fn shown(&self, value: &Value) -> Option<ParamValue> {
        let number = json::as_number(value);
        match self.kind {
            "float" | "image" => {
                value.as_str().map(ParamValue::text).or(number.map(|number| ParamValue::Float(number as f32)))
            }
            "size" => Some(ParamValue::Int(libm::exp2(number?) as i32)),
            "boolean" => Some(ParamValue::Bool(number? != 0.0)),
            "enum" => {
                let chosen = json::as_index(value).and_then(|at| self.choices.get(at));
                Some(ParamValue::text(chosen.or(self.choices.first())?))
            }
            "color" => {
                let [r, g, b, a] = json::color(value)?.map(|lane| (lane * 255.0 + 0.5) as u8);
                let alpha = if a == u8::MAX { String::new() } else { format!("{a:02x}") };
                Some(ParamValue::text(&format!("#{r:02x}{g:02x}{b:02x}{alpha}")))
            }
            _ => None,
        }
    }

    /// A user's value, as a file holds it.
    fn stored(&self, value: ParamValue) -> Result<Value, GraphError> {
        let text = value.as_text().map(str::trim);
        let number = match value {
            ParamValue::Float(number) => Some(f64::from(number)),
            _ => text.map_or(value.as_whole().map(|whole| whole as f64), |text| text.parse().ok()),
        };
        let number = number.filter(|number| number.is_finite());
        let whole = number.filter(|number| number.fract() == 0.0 && *number >= 0.0).map(|number| number as usize);
        let is_word = |word: &str| text.is_some_and(|text| text.to_lowercase() == word.trim().to_lowercase());
        let (stored, expected) = match self.kind {
            "float" => {
                let expression = text.filter(|text| text.contains('$')).map(Value::from);
                (number.map(Value::from).or(expression), "a number, or an expression with a `$` variable".to_owned())
            }
            "size" => {
                let side = whole.filter(|&side| side.is_power_of_two() && side <= Size::MAX_SIDE as usize);
                (
                    side.map(|side| side.ilog2().into()),
                    format!("a side that is a power of two, up to {}", Size::MAX_SIDE),
                )
            }
            "boolean" => {
                let at = ["false", "true"].into_iter().position(is_word).or(whole.filter(|&whole| whole < 2));
                (at.map(|at| (at == 1).into()), "`true` or `false`".to_owned())
            }
            "enum" => {
                let at =
                    self.choices.iter().position(|name| is_word(name)).or(whole.filter(|&at| at < self.choices.len()));
                let hint =
                    suggestion(text.unwrap_or_default(), &Vec::from_iter(self.choices.iter().map(String::as_str)));
                (at.map(Value::from), format!("the name of a choice, or its number from 0{hint}"))
            }
            "color" => {
                let lanes = if let ParamValue::Color([r, g, b]) = value {
                    Some([encoded(r), encoded(g), encoded(b), 1.0])
                } else {
                    text.and_then(color)
                };
                let stored = lanes.map(|[r, g, b, a]| json!({"r": r, "g": g, "b": b, "a": a}));
                (stored, "a colour, as `#rrggbb`, `#rrggbbaa` or `r,g,b`".to_owned())
            }
            "image" => (text.map(Value::from), "a path".to_owned()),
            kind => {
                return Err(GraphError::new(
                    keyed("params", &self.name),
                    format!("a {kind} can be changed only in Material Maker"),
                ));
            }
        };
        let refusal = || format!("{} does not fit: it must be {expected}", printable(&value.to_string()));
        stored.ok_or_else(|| GraphError::new(keyed("params", &self.name), refusal()))
    }
}

/// `#rrggbb`, `#rrggbbaa`, or three or four numbers as Material Maker shows them.
fn color(text: &str) -> Option<[f32; 4]> {
    let lanes: Option<Vec<f32>> = match text.strip_prefix('#') {
        Some(digits) if digits.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
            let code = |at: usize| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
            (0..digits.len()).step_by(2).map(|at| Some(f32::from(code(at)?) / 255.0)).collect()
        }
        _ => text
            .trim_matches(['(', ')'])
            .split(',')
            .map(|lane| lane.trim().parse().ok().filter(|lane: &f32| lane.is_finite()))
            .collect(),
    };
    match lanes?[..] {
        [r, g, b] => Some([r, g, b, 1.0]),
        [r, g, b, a] => Some([r, g, b, a]),
        _ => None,
    }
}

/// Linear light in sRGB, which is what a graph's colours are.
fn encoded(light: f32) -> f32 {
    let light = f64::from(light);
    (if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * libm::pow(light, 1.0 / 2.4) - 0.055 }) as f32
}

//! The rules of single fields, and the description of nodes that the macros record.
//!
//! The node reference, the JSON Schema and the generator of random graphs are made from it.

use std::collections::BTreeMap;

use serde::de::{Deserialize, DeserializeOwned, Deserializer};

pub use super::kind::Accepts;
use super::kind::Fault;
use super::nodes::Node;
use super::reading::AsField;
use super::{Input, MAX_PERIOD, ParamValue, StrandLayer, SurfaceOutput, Value};
use crate::files::FilePath;
use crate::text::whole;

/// What every number in a field must be. All must be finite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    Any,
    /// From 0 to 1.
    Unit,
    /// From 1 to [`MAX_PERIOD`].
    Count,
    Between(f64, f64),
    AtLeast(f64),
    /// Above 0.
    Positive,
    /// Above 0, and at most this.
    PositiveUpTo(f64),
}

impl Rule {
    /// The least and greatest value, and whether the least is itself left out.
    pub fn bounds(self) -> (f64, f64, bool) {
        match self {
            Self::Any => (f64::NEG_INFINITY, f64::INFINITY, false),
            Self::Unit => (0.0, 1.0, false),
            Self::Count => (1.0, MAX_PERIOD.into(), false),
            Self::Between(least, greatest) => (least, greatest, false),
            Self::AtLeast(least) => (least, f64::INFINITY, false),
            Self::Positive => (0.0, f64::INFINITY, true),
            Self::PositiveUpTo(greatest) => (0.0, greatest, true),
        }
    }

    pub fn in_words(self) -> String {
        match self.bounds() {
            (f64::NEG_INFINITY, ..) => "finite".to_owned(),
            (least, f64::INFINITY, true) => format!("above {least}"),
            (least, f64::INFINITY, false) => format!("at least {least}"),
            (least, greatest, true) => format!("above {least} and at most {greatest}"),
            (least, greatest, false) => format!("from {least} to {greatest}"),
        }
    }

    pub(super) fn check(self, name: &str, field: &impl Field) -> Result<(), Fault> {
        let (least, greatest, open) = self.bounds();
        let allowed = |&x: &f64| x.is_finite() && x >= least && x <= greatest && !(open && x == least);
        match field.numbers().into_iter().find(|number| !allowed(number)) {
            Some(wrong) => Err(Fault::field(name, format!("it must be {}, not {}", self.in_words(), wrong as f32))),
            None => Ok(()),
        }
    }
}

/// How a field is written.
#[derive(Clone, Copy, Debug)]
pub enum Form {
    Float,
    /// A `u32`.
    Whole,
    Flag,
    Text,
    Choice(&'static [Variant]),
    Array(&'static Form, usize),
    List(&'static Form),
    Optional(&'static Form),
    /// From names to these.
    Map(&'static Form),
    /// The public type of this name.
    Named(&'static str),
}

/// One alternative of a [`Form::Choice`].
#[derive(Debug)]
pub struct Variant {
    pub name: &'static str,
    pub doc: &'static str,
    /// None of them may be left out.
    pub fields: &'static [FieldInfo],
}

impl Variant {
    pub(super) const fn plain(name: &'static str, doc: &'static str) -> Self {
        Self { name, doc, fields: &[] }
    }

    /// Variants with these names and docs.
    pub(super) const fn all_plain<const N: usize>(described: [(&'static str, &'static str); N]) -> [Self; N] {
        let (mut variants, mut at) = ([const { Self::plain("", "") }; N], 0);
        while at < N {
            variants[at] = Self::plain(described[at].0, described[at].1);
            at += 1;
        }
        variants
    }
}

/// The type of a node's field.
pub(super) trait Field {
    const FORM: Form;

    /// Reads it. Integers are more lenient than their own `Deserialize`.
    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error>
    where
        Self: DeserializeOwned,
    {
        Self::deserialize(deserializer)
    }

    /// The numbers in it that its [`Rule`] applies to.
    fn numbers(&self) -> Vec<f64> {
        Vec::new()
    }
}

impl Field for bool {
    const FORM: Form = Form::Flag;
}

impl Field for String {
    const FORM: Form = Form::Text;
}

impl Field for FilePath {
    const FORM: Form = Form::Text;
}

impl Field for SurfaceOutput {
    const FORM: Form = Form::Named("SurfaceOutput");
}

impl Field for BTreeMap<String, ParamValue> {
    const FORM: Form = Form::Map(&Form::Named("ParamValue"));
}

impl Field for BTreeMap<String, Input> {
    const FORM: Form = Form::Map(&Form::Named("Input"));
}

impl Field for f32 {
    const FORM: Form = Form::Float;

    fn numbers(&self) -> Vec<f64> {
        vec![f64::from(*self)]
    }
}

impl Field for u32 {
    const FORM: Form = Form::Whole;

    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        whole(deserializer)
    }

    fn numbers(&self) -> Vec<f64> {
        vec![f64::from(*self)]
    }
}

impl Field for Value {
    const FORM: Form = Form::Named("Value");

    fn numbers(&self) -> Vec<f64> {
        self.lanes().iter().flat_map(Field::numbers).collect()
    }
}

impl<T: Field + DeserializeOwned> Field for [T; 2] {
    const FORM: Form = Form::Array(&T::FORM, 2);

    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <[AsField<T>; 2]>::deserialize(deserializer).map(|pair| pair.map(|AsField(item)| item))
    }

    fn numbers(&self) -> Vec<f64> {
        self.iter().flat_map(Field::numbers).collect()
    }
}

impl<T: Field> Field for Vec<T> {
    const FORM: Form = Form::List(&T::FORM);

    fn numbers(&self) -> Vec<f64> {
        self.iter().flat_map(Field::numbers).collect()
    }
}

impl<T: Field + DeserializeOwned> Field for Option<T> {
    const FORM: Form = Form::Optional(&T::FORM);

    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Option::deserialize(deserializer).map(|option| option.map(|AsField(item)| item))
    }

    fn numbers(&self) -> Vec<f64> {
        self.iter().flat_map(Field::numbers).collect()
    }
}

/// Every kind of node, by family.
pub const FAMILIES: &[(&str, &[NodeInfo])] = Node::FAMILIES;

/// A strand layer, which has ports and fields like a node.
pub const STRAND_LAYER: NodeInfo = StrandLayer::INFO;

/// The node that holds code.
pub const GLSL: NodeInfo = super::nodes::Glsl::INFO;

/// Every kind of node.
pub fn kinds() -> impl Iterator<Item = &'static NodeInfo> {
    FAMILIES.iter().flat_map(|&(_, kinds)| kinds)
}

/// A kind of node, or a strand layer.
#[derive(Debug)]
pub struct NodeInfo {
    pub name: &'static str,
    pub doc: &'static str,
    pub ports: &'static [PortInfo],
    pub fields: &'static [FieldInfo],
    /// Its ports and fields with nothing set, as JSON.
    pub defaults: fn() -> serde_json::Value,
}

impl NodeInfo {
    /// Whether the host makes its texels, from the file that its field `path` or `font` names. A program alone cannot give them.
    pub fn is_an_image(&self) -> bool {
        self.fields.iter().any(|field| matches!(field.name, "path" | "font") && matches!(field.form, Form::Text))
    }
}

#[derive(Debug)]
pub struct PortInfo {
    pub name: &'static str,
    pub doc: &'static str,
    pub accepts: Accepts,
}

#[derive(Debug)]
pub struct FieldInfo {
    pub name: &'static str,
    pub doc: &'static str,
    pub form: Form,
    pub rule: Rule,
}

/// The default of a type, as JSON.
pub fn default_json<T: Default + serde::Serialize>() -> serde_json::Value {
    to_json(&T::default())
}

/// Goes by way of text, where 0.1 stays 0.1. `to_value` would widen it to 0.10000000149.
pub(super) fn to_json(value: &impl serde::Serialize) -> serde_json::Value {
    let text = serde_json::to_string(value);
    text.and_then(|text| serde_json::from_str(&text)).expect("a graph's data has only strings for keys")
}

/// A node with these ports and fields, as Serde writes it. One that has none is null.
pub(super) fn json_object(entries: &[(&str, serde_json::Value)]) -> serde_json::Value {
    if entries.is_empty() { serde_json::Value::Null } else { entries.iter().cloned().collect() }
}

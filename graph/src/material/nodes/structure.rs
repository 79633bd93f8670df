//! Nodes that join graphs to each other, and comments.

use matbake_ir::expr::Term;

use crate::material::context::Context;
use crate::material::kind::{Fault, Kind};
use crate::material::macros::{node, node_with_inputs};
use crate::material::{Input, Signal, ValueType};

use std::collections::BTreeMap;

use crate::material::kind::{Accepts, Wiring};
use crate::material::reading::unique_keys;
use crate::material::{ParamValue, SurfaceOutput, Value, is_blank};

node! {
    /// A signal that a graph which uses this one can wire in.
    GraphInput {
        fields {
            /// The name that it is wired by. No other input of the graph may have it.
            own name: String = "input".to_owned();
            /// Its type. A float and a colour convert to each other.
            own value_type: ValueType = ValueType::Float;
            /// Its value when nothing is wired in, of that same type.
            own default: Value = match value_type {
                ValueType::Float => Value::Float(0.0),
                ValueType::Color => Value::Color([0.0; 3]),
                ValueType::Vec2 => Value::Vec2([0.0; 2]),
            };
        }
    }
}

impl GraphInput {
    fn of(name: impl Into<String>, default: Value) -> Self {
        Self { name: name.into(), value_type: default.value_type(), default, ..Self::default() }
    }

    /// A float, with its default.
    pub fn float(name: impl Into<String>, default: f32) -> Self {
        Self::of(name, Value::Float(default))
    }

    /// A colour, with its default.
    pub fn color(name: impl Into<String>, default: [f32; 3]) -> Self {
        Self::of(name, Value::Color(default))
    }

    /// A vec2, with its default.
    pub fn vec2(name: impl Into<String>, default: [f32; 2]) -> Self {
        Self::of(name, Value::Vec2(default))
    }
}

/// This is the input with nothing wired in. Whatever instances the graph stands in for a wired one.
impl Kind for GraphInput {
    fn check(&self) -> Result<(), Fault> {
        Fault::unless(!is_blank(&self.name), "name", "an input needs a name")?;
        Fault::unless(
            self.default.value_type() == self.value_type,
            "default",
            format!("it must be a {:?}", self.value_type),
        )
    }

    fn infer(&self, _: &[Signal]) -> Result<Signal, Fault> {
        Ok(Signal::unit(self.value_type))
    }

    fn why_free(&self) -> &'static str {
        "what is wired into it does not tile"
    }

    fn lower<'b>(&self, cx: &mut Context<'_, 'b>) -> Result<Term<'b>, Fault> {
        Ok(self.default.term(cx.builder()))
    }
}

node_with_inputs! {
    /// One channel of another graph. Nodes that bind the same values and signals share one copy of it.
    Subgraph {
        /// The graph's key in `uses`, or else in the library.
        graph: String,
        /// Values for its parameters, where `Param("name")` hands on one of this graph's. Only settled ones are held to their ranges.
        #[serde(deserialize_with = "unique_keys")]
        params: BTreeMap<String, ParamValue>,
        /// Signals for its `GraphInput` nodes, by their names. A parameter that is not settled takes a constant signal too.
        #[serde(deserialize_with = "unique_keys")]
        inputs: BTreeMap<String, Input>,
        /// The channel, extra or map to read.
        output: SurfaceOutput,
    }
}

impl Subgraph {
    /// The base colour of the graph with this key.
    pub fn new(graph: impl Into<String>) -> Self {
        Self { graph: graph.into(), ..Self::default() }
    }

    /// Sets one of its parameters.
    #[must_use]
    pub fn param(mut self, name: impl Into<String>, value: ParamValue) -> Self {
        self.params.insert(name.into(), value);
        self
    }

    /// Wires one of its inputs.
    #[must_use]
    pub fn input(mut self, name: impl Into<String>, input: impl Into<Input>) -> Self {
        self.inputs.insert(name.into(), input.into());
        self
    }

    /// Chooses the channel.
    #[must_use]
    pub fn output(self, output: SurfaceOutput) -> Self {
        Self { output, ..self }
    }
}

impl Wiring for Subgraph {
    fn ports(&self) -> Vec<(&str, Accepts, &Input)> {
        self.inputs.iter().map(|(name, input)| (name.as_str(), Accepts::Any, input)).collect()
    }

    fn ports_mut(&mut self) -> Vec<(&str, &mut Input)> {
        self.inputs.iter_mut().map(|(name, input)| (name.as_str(), input)).collect()
    }

    fn check_fields(&self) -> Vec<Fault> {
        let inputs = self.inputs.keys().filter(|name| is_blank(name) || name.contains('.'));
        let inputs = inputs.map(|name| Fault::port(name, "an input's name cannot be blank or have a dot"));
        is_blank(&self.graph).then(|| Fault::field("graph", "it must name a graph")).into_iter().chain(inputs).collect()
    }
}

/// The library is needed for both of these, so building and lowering handle a subgraph themselves.
impl Kind for Subgraph {
    fn infer(&self, _: &[Signal]) -> Result<Signal, Fault> {
        Err(Fault::field("graph", "there is no library to find it in"))
    }

    fn why_free(&self) -> &'static str {
        "its graph's `tiling` says so; place it with a Tile"
    }

    fn lower<'b>(&self, _: &mut Context<'_, 'b>) -> Result<Term<'b>, Fault> {
        Err(Fault::field("graph", "there is no library to find it in"))
    }
}

node! {
    /// A note for the reader. It has no value, so nothing can be wired to it.
    Comment {
        fields {
            /// The note.
            own text: String = String::new();
        }
    }
}

impl Comment {
    /// A note.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl Kind for Comment {
    fn infer(&self, _: &[Signal]) -> Result<Signal, Fault> {
        Err(Fault::node("a comment has no value"))
    }

    fn lower<'b>(&self, _: &mut Context<'_, 'b>) -> Result<Term<'b>, Fault> {
        Err(Fault::node("a comment has no value"))
    }
}

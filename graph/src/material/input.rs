//! What a port can be wired to.

use matbake_ir::expr::{Builder, Shape, Term};
use serde::{Deserialize, Serialize};

use super::macros::choices;
use super::nodes::Node;

choices! {
    /// The type of a signal.
    ValueType {
        /// One number.
        Float,
        /// Linear red, green and blue.
        Color,
        /// A pair, such as a coordinate or a direction.
        Vec2,
    }
}

impl ValueType {
    pub(super) fn shape(self) -> Shape {
        match self {
            Self::Float => Shape::Float,
            Self::Color => Shape::Vec3,
            Self::Vec2 => Shape::Vec2,
        }
    }
}

/// A literal.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Value {
    /// A number.
    Float(f32),
    /// A colour, in linear light.
    Color([f32; 3]),
    /// A pair.
    Vec2([f32; 2]),
}

impl Value {
    /// Its type.
    pub fn value_type(&self) -> ValueType {
        match self {
            Self::Float(_) => ValueType::Float,
            Self::Color(_) => ValueType::Color,
            Self::Vec2(_) => ValueType::Vec2,
        }
    }

    pub(super) fn lanes(&self) -> &[f32] {
        match self {
            Self::Float(x) => std::slice::from_ref(x),
            Self::Color(lanes) => lanes,
            Self::Vec2(lanes) => lanes,
        }
    }

    pub(super) fn is_finite(&self) -> bool {
        self.lanes().iter().all(|lane| lane.is_finite())
    }

    pub(super) fn term(self, builder: &Builder) -> Term<'_> {
        match self {
            Self::Float(x) => builder.term(x),
            Self::Color(lanes) => builder.term(glam::Vec3::from(lanes)),
            Self::Vec2(lanes) => builder.term(glam::Vec2::from(lanes)),
        }
    }
}

/// What feeds a port. A string converts to a node's id, a number or an array to a literal, and a
/// node to an inline node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Input {
    /// A literal.
    Const(Value),
    /// A parameter of the graph, by name.
    Param(String),
    /// Another node, by id.
    Node(String),
    /// A node written in place. Building names it `<reader>.<port>`.
    Inline(#[serde(deserialize_with = "super::reading::nested")] Box<Node>),
}

impl Input {
    /// A number.
    pub fn float(value: f32) -> Self {
        Self::Const(Value::Float(value))
    }

    /// A colour, in linear light.
    pub fn color(value: [f32; 3]) -> Self {
        Self::Const(Value::Color(value))
    }

    /// A pair.
    pub fn vec2(value: [f32; 2]) -> Self {
        Self::Const(Value::Vec2(value))
    }

    /// A parameter.
    pub fn param(name: impl Into<String>) -> Self {
        Self::Param(name.into())
    }

    /// A node.
    pub fn node(id: impl Into<String>) -> Self {
        Self::Node(id.into())
    }
}

impl Default for Input {
    fn default() -> Self {
        Self::float(0.0)
    }
}

macro_rules! conversions {
    ($($from:ty => $make:expr),+ $(,)?) => {$(
        impl From<$from> for Input {
            fn from(value: $from) -> Self {
                $make(value)
            }
        }
    )+};
}

conversions! {
    f32 => Self::float,
    [f32; 3] => Self::color,
    [f32; 2] => Self::vec2,
    Value => Self::Const,
    &str => Self::node,
    &String => Self::node,
    String => Self::Node,
    Node => |node| Self::Inline(Box::new(node)),
}

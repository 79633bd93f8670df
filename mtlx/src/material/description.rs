//! A material input by input, as a baked document needs it: each is a constant, or has a channel of its own.

use super::channels::{Channels, Survey};
use super::document::Document;
use super::resolved::{Resolved, ShaderNode};
use crate::lower::{Failure, Quantity};
use crate::network::{Given, Link, Node};
use crate::standard::Type;
use crate::xml::{Fault, quoted};

/// More than any shader has inputs. It keeps a document of very many outputs from taking quadratic time.
const MOST_COMPARED: usize = 256;

/// The shaders of a material, or the outputs of a document that has none.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Description {
    /// The material's name.
    pub material: Option<String>,
    /// Its surface shader.
    pub surface: Option<Shader>,
    /// Its displacement shader.
    pub displacement: Option<Shader>,
    /// The outputs, each named by its path.
    pub outputs: Vec<Input>,
}

/// A shader's node.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shader {
    /// The node's name.
    pub name: String,
    /// Such as `standard_surface`.
    pub kind: String,
    /// The name of its nodedef.
    pub nodedef: String,
    /// The version that the node states.
    pub version: Option<String>,
    /// The XML of the nodedefs and graphs that define it, if it is not standard.
    pub definitions: String,
    /// Those that the document gives.
    pub inputs: Vec<Input>,
}

/// An input of a shader, or an output.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Input {
    /// Its name.
    pub name: String,
    /// Its type in MaterialX.
    pub ty: String,
    /// What it is, or what goes into its `normalmap` node.
    pub value: Held,
    /// The scale, of one or two lanes, of a `normalmap` node that comes between the value and the shader.
    pub normal_map: Option<Vec<f32>>,
}

/// Where the value of an input is.
#[derive(Clone, Debug, PartialEq)]
pub enum Held {
    /// It is the same everywhere. Colours are linear, nothing is clamped, and a boolean is 0 or 1.
    Numbers(Vec<f32>),
    /// A string, or a file's name as the document writes it.
    Text(String),
    /// It varies.
    Channel {
        /// The channel and the map of [`Mtlx::by_input`](super::Mtlx::by_input) that hold it.
        name: String,
        /// What 0 and 1 in a map of integers stand for. A map of floats holds the values themselves.
        range: (f32, f32),
    },
}

/// Describes a bake, and adds a channel for each input that varies.
pub struct Describer<'d> {
    pub document: &'d Document,
    pub resolved: &'d Resolved,
    pub survey: Survey<'d>,
    pub channels: &'d mut Channels,
}

impl Describer<'_> {
    pub fn describe(mut self, material: Option<&str>) -> Description {
        let Resolved { surface, displacement, outputs, .. } = self.resolved;
        Description {
            material: material.map(str::to_owned),
            surface: surface.as_ref().map(|shader| self.shader(shader, "")),
            displacement: displacement.as_ref().map(|shader| self.shader(shader, "displacement_")),
            outputs: outputs.iter().filter_map(|output| self.input(output, &output.name, false)).collect(),
        }
    }

    fn shader(&mut self, shader: &ShaderNode, prefix: &str) -> Shader {
        let (tree, node) = (&*self.document.tree, self.document.tree.get(shader.written));
        let (nodedef, kind, definitions) = self.document.shared.index.definitions_of(tree, node);
        let inputs = shader.given.iter().filter_map(|given| {
            let wish =
                if given.name == "displacement" { given.name.clone() } else { format!("{prefix}{}", given.name) };
            self.input(given, &wish, kind == "UsdPreviewSurface" && given.name == "normal")
        });
        let (inputs, version) = (inputs.collect(), node.get("version").map(str::to_owned));
        Shader { name: tree.get(shader.at).name().to_owned(), kind, nodedef, version, definitions, inputs }
    }

    fn input(&mut self, given: &Given, wish: &str, is_signed: bool) -> Option<Input> {
        let (ty, network) = (given.link.ty, &self.resolved.network);
        let input =
            |value, normal_map| Some(Input { name: given.name.clone(), ty: ty.name().into(), value, normal_map });
        let tree = &self.document.tree;
        match network.node(given.link) {
            Node::Text(text) => return input(Held::Text(text.clone()), None),
            Node::Image(image) | Node::Missing(image, _) => {
                let port = tree.get(image.at);
                let name = [port.inherited("fileprefix"), port.get("value")].map(Option::unwrap_or_default).concat();
                return input(Held::Text(name), None);
            }
            // The mesh's own normal or tangent is what such an input is by default.
            Node::Geometry(_)
                if given.is_direction && (self.survey)(&Quantity::Plain(given.link)).ok()?.constant().is_some() =>
            {
                return None;
            }
            Node::Failed(_) => {}
            _ if ty.lanes() == 0 => return None,
            _ => {}
        }
        let (quantity, normal_map) = self.stored(given);
        let constant = self.channels.bounds(self.survey, &quantity).and_then(|bounds| bounds.constant());
        if let Some(numbers) = constant {
            return input(Held::Numbers(numbers), normal_map);
        }
        if !ty.fits_a_texel() {
            let reason = format!("it varies, and no image can hold a {}", quoted(ty.name()));
            self.channels.failure.get_or_insert(Failure::Fault(Fault { at: given.at, reason }));
            return None;
        }
        let range = (if is_signed && normal_map.is_none() { -1.0 } else { 0.0 }, 1.0);
        // Inputs that share an output, as a base and a subsurface colour often do, share an image.
        let mut recent = self.channels.quantities.iter().rev().take(MOST_COMPARED);
        let shared = recent.find(|(_, known)| *known == quantity).map(|(name, _)| name.clone());
        let name = shared.unwrap_or_else(|| self.channels.own([wish, "input"], ty, quantity, range));
        input(Held::Channel { name, range }, normal_map)
    }

    /// What to store for an input, and the scale of the `normalmap` that turns that into the input.
    fn stored(&self, given: &Given) -> (Quantity, Option<Vec<f32>>) {
        let network = &self.resolved.network;
        let constant = |link: Link| (self.survey)(&Quantity::Plain(link)).ok()?.constant();
        let last = network.instance(given.link).zip(self.resolved.before_normal_map(given.link));
        let frame = [("tangent", [1.0, 0.0, 0.0]), ("bitangent", [0.0, 1.0, 0.0]), ("normal", [0.0, 0.0, 1.0])];
        if let Some((last, before)) = last
            && frame.iter().all(|(name, axis)| last.input(name).and_then(constant).is_some_and(|own| own == axis))
            && let Some(scale) = last.input("scale").and_then(constant)
        {
            return (Quantity::Plain(before), Some(scale));
        }
        // Any other direction was computed in the flat frame, which on a mesh is tangent space.
        let is_literal = matches!(network.node(given.link), Node::Numbers(_));
        if given.link.ty == Type::Vector3 && (given.is_direction || last.is_some()) && !is_literal {
            return (Quantity::Encoded(given.link), Some(vec![1.0]));
        }
        (Quantity::Plain(given.link), None)
    }
}

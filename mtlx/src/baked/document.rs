//! Writes a baked document, laid out as MaterialX's own baker lays out its.

use std::collections::{HashMap, HashSet};

use super::xml::{self, Element};
use super::{BakedMaterial, Image, free_name};
use crate::material::{Held, Input, Shader};
use crate::standard::Type;

/// What a bake has made of an image.
#[derive(Clone, Debug)]
pub enum Stored {
    /// A file beside the document.
    Image {
        /// Its name.
        file: String,
        /// Whether its colours are in the sRGB encoding.
        is_srgb: bool,
    },
    /// The lanes that it has everywhere, as a shader would read them.
    Value(Vec<f32>),
}

/// Is given the name of one of an image's maps, and the same with `<UDIM>` for the number of the tile.
type Storage<'a> = &'a dyn Fn(&str, &str) -> Stored;

struct Writer<'a> {
    material: &'a BakedMaterial,
    storage: Storage<'a>,
    /// The image of each input that is yet to be written, and what gives each image that has been.
    uses: std::slice::Iter<'a, Option<usize>>,
    written: HashMap<usize, Feed>,
    graph_name: String,
    /// The nodes and outputs of the graph so far, and their names.
    graph: Vec<Element>,
    taken: HashSet<String>,
}

/// What feeds a port.
#[derive(Clone)]
enum Feed {
    Value(String),
    /// A node of the graph.
    Node(String),
}

impl Feed {
    fn input(self, name: &str, ty: &str) -> Element {
        match self {
            Self::Value(text) => Element::typed("input", name, ty).with("value", &text),
            Self::Node(node) => Element::typed("input", name, ty).with("nodename", &node),
        }
    }

    fn of_numbers(numbers: &[f32], ty: Type) -> Self {
        let text = |&number: &f32| match ty {
            Type::Boolean => (number >= 0.5).to_string(),
            Type::Integer => (number.round() as i64).to_string(),
            _ => number.to_string(),
        };
        Self::Value(Vec::from_iter(numbers.iter().map(text)).join(", "))
    }
}

impl BakedMaterial {
    /// The text of the document. `storage` says what became of each image. It is given the name of its first map, and the
    /// same with `<UDIM>` for the number of any tile.
    pub fn write(&self, storage: &dyn Fn(&str, &str) -> Stored) -> String {
        let description = &self.description;
        let ports = [("surfaceshader", &description.surface), ("displacementshader", &description.displacement)];
        let shaders = Vec::from_iter(ports.into_iter().filter_map(|(ty, shader)| Some((ty, shader.as_ref()?))));
        let mut definitions = Vec::from_iter(shaders.iter().map(|(_, shader)| &*shader.definitions));
        definitions.retain(|text| !text.is_empty());
        definitions.dedup();

        // The source's names come first. They are all distinct unless some were in graphs, or a shader stood for the material.
        let mut taken = HashSet::new();
        let mut root_name = |wish: &str| {
            let is_defined =
                |name: &str| definitions.iter().any(|text| text.contains(&format!("graph name=\"{name}\"")));
            let mut names = [wish.to_owned()].into_iter().chain((2..).map(|number| format!("{wish}_{number}")));
            names.find(|name| !is_defined(name) && taken.insert(name.clone())).unwrap_or_default()
        };
        let shader_names = Vec::from_iter(shaders.iter().map(|(_, shader)| root_name(&shader.name)));
        let material_name = description.material.as_deref().map(&mut root_name);
        let (graph_name, tiles_name) = (root_name("NG_baked"), root_name("GI_baked"));

        let (uses, (written, graph, taken)) = (self.uses.iter(), Default::default());
        let mut writer = Writer { material: self, storage, uses, written, graph_name, graph, taken };
        let named = || shaders.iter().zip(&shader_names);
        let nodes = Vec::from_iter(named().map(|(&(ty, shader), name)| writer.shader(shader, name, ty)));
        description.outputs.iter().for_each(|output| writer.lone_output(output));

        let Writer { graph, graph_name, .. } = writer;
        let graph = (!graph.is_empty()).then(|| Element::new("nodegraph", &graph_name).holding(graph));
        let tiles = Vec::from_iter(self.tiles.iter().filter_map(|tile| Some(tile.udim()?.to_string()))).join(", ");
        let tiles = (!tiles.is_empty()).then(|| {
            let set = Element::typed("geomprop", "udimset", "stringarray").with("value", &tiles);
            // MaterialX's own library finds a property only through a geometry.
            Element::new("geominfo", &tiles_name).with("geom", "/").holding([set])
        });
        let links = named().map(|((ty, _), name)| Feed::Node(name.clone()).input(ty, ty));
        let material = material_name.map(|name| Element::typed("surfacematerial", &name, "material").holding(links));
        xml::document(&definitions, &Vec::from_iter(tiles.into_iter().chain(graph).chain(nodes).chain(material)))
    }
}

impl Writer<'_> {
    fn shader(&mut self, shader: &Shader, name: &str, ty: &str) -> Element {
        let node = Element::typed(&shader.kind, name, ty);
        let node = match &shader.version {
            Some(version) => node.with("version", version),
            None if shader.nodedef.is_empty() => node,
            None => node.with("nodedef", &shader.nodedef),
        };
        node.holding(shader.inputs.iter().map(|input| match self.feed(input) {
            Feed::Node(node) => {
                let output = self.output(&format!("{}_output", input.name), input, &node);
                Element::typed("input", &input.name, &input.ty)
                    .with("nodegraph", &self.graph_name)
                    .with("output", &output)
            }
            value => value.input(&input.name, &input.ty),
        }))
    }

    /// An output of a document that has no shader. It cannot hold a value itself.
    fn lone_output(&mut self, output: &Input) {
        let node = match self.feed(output) {
            Feed::Node(node) => node,
            value => self.node("constant", &output.name, &output.ty, vec![value.input("value", &output.ty)]),
        };
        self.output(&format!("{}_output", output.name), output, &node);
    }

    fn feed(&mut self, input: &Input) -> Feed {
        let feed = match (self.uses.next().copied().flatten(), &input.value) {
            (Some(at), _) => {
                let material = self.material;
                let feed = self.written.remove(&at).unwrap_or_else(|| self.image(&material.images[at]));
                self.written.entry(at).or_insert(feed).clone()
            }
            (None, Held::Numbers(numbers)) => Feed::of_numbers(numbers, Type::named(&input.ty)),
            (None, Held::Text(text) | Held::Channel { name: text, .. }) => Feed::Value(text.clone()),
        };
        let Some(scale) = &input.normal_map else { return feed };
        let scale_type = if scale.len() == 2 { Type::Vector2 } else { Type::Float };
        let inputs =
            vec![feed.input("in", "vector3"), Feed::of_numbers(scale, scale_type).input("scale", scale_type.name())];
        Feed::Node(self.node("normalmap", &format!("{}_normalmap", input.name), "vector3", inputs))
    }

    fn image(&mut self, image: &Image) -> Feed {
        let (first, name, lanes) = (&self.material.tiles[0], &image.name, image.ty.lanes());
        let with_token = first.udim().map_or_else(|| name.clone(), |_| format!("{name}_<UDIM>"));
        let (file, is_srgb) = match (self.storage)(&image.map_name(first), &with_token) {
            Stored::Image { file, is_srgb } => (Feed::Value(file).input("file", "filename"), is_srgb),
            Stored::Value(stored) => {
                return Feed::of_numbers(
                    &Vec::from_iter(stored.iter().take(lanes).map(|&lane| image.read(lane))),
                    image.ty,
                );
            }
        };
        // No image node gives an integer or a boolean.
        let ty = if lanes == 1 { Type::Float } else { image.ty };
        let file = if is_srgb { file.with("colorspace", "srgb_texture") } else { file };
        let mut node = self.node("image", name, ty.name(), vec![file]);
        let each_lane = |input: &str, number: f32| Feed::of_numbers(&vec![number; lanes], ty).input(input, ty.name());
        if image.range != (0.0, 1.0) {
            let ends = [each_lane("outlow", image.range.0), each_lane("outhigh", image.range.1)];
            let inputs = [Feed::Node(node).input("in", ty.name())].into_iter().chain(ends).collect();
            node = self.node("remap", &format!("{name}_range"), ty.name(), inputs);
        }
        let (kind, inputs) = match image.ty {
            Type::Integer => ("round", vec![Feed::Node(node).input("in", "float")]),
            Type::Boolean => ("ifgreater", vec![Feed::Node(node).input("value1", "float"), each_lane("value2", 0.5)]),
            _ => return Feed::Node(node),
        };
        Feed::Node(self.node(kind, &format!("{name}_{kind}"), image.ty.name(), inputs))
    }

    /// Adds a node to the graph, and gives its name.
    fn node(&mut self, kind: &str, wish: &str, ty: &str, inputs: Vec<Element>) -> String {
        let name = free_name(wish, &mut self.taken);
        self.graph.push(Element::typed(kind, &name, ty).holding(inputs));
        name
    }

    fn output(&mut self, wish: &str, port: &Input, node: &str) -> String {
        let name = free_name(wish, &mut self.taken);
        self.graph.push(Element::typed("output", &name, &port.ty).with("nodename", node));
        name
    }
}

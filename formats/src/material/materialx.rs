//! A MaterialX document. Its shader is `gltf_pbr`, which has an input for every map and a mask.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, Event};

use super::{MapPath, Material, Transparency, listed};

type Attributes = Vec<(&'static str, String)>;

struct Document {
    /// The nodes so far.
    elements: Vec<Element>,
    /// Whether its images clamp across, and down.
    clamps: [bool; 2],
}

struct Element {
    category: &'static str,
    attributes: Attributes,
    inputs: Vec<Attributes>,
}

/// A node's name and type.
#[derive(Clone, Copy)]
struct Node<'a>(&'a str, &'a str);

impl Node<'_> {
    fn attributes(self) -> Attributes {
        vec![("name", self.0.into()), ("type", self.1.into())]
    }

    fn feeds(self, input: &str) -> Attributes {
        vec![("name", input.into()), ("type", self.1.into()), ("nodename", self.0.into())]
    }
}

fn value(input: &str, kind: &str, value: impl ToString) -> Attributes {
    vec![("name", input.into()), ("type", kind.into()), ("value", value.to_string())]
}

impl Document {
    fn node<'a>(&mut self, category: &'static str, node: Node<'a>, inputs: Vec<Attributes>) -> Node<'a> {
        self.elements.push(Element { category, attributes: node.attributes(), inputs });
        node
    }

    fn image<'a>(&mut self, node: Node<'a>, map: MapPath<'_>) -> Node<'a> {
        let mut file = value("file", "filename", nameable(map.file));
        file.extend(map.is_srgb.then(|| ("colorspace", "srgb_texture".into())));
        let clamped = ["uaddressmode", "vaddressmode"].into_iter().zip(self.clamps).filter(|&(_, clamps)| clamps);
        let modes = clamped.map(|(input, _)| value(input, "string", "clamp"));
        self.node("image", node, [file].into_iter().chain(modes).collect())
    }

    fn channel<'a>(&mut self, name: &'a str, of: Node<'_>, index: usize) -> Node<'a> {
        self.node("extract", Node(name, "float"), vec![of.feeds("in"), value("index", "integer", index)])
    }

    /// Feeds an input with a node, multiplied by the factor if there is one.
    fn scaled(&mut self, of: Node<'_>, factor: Option<String>, input: &str) -> Attributes {
        let Some(factor) = factor else { return of.feeds(input) };
        let inputs = vec![of.feeds("in1"), value("in2", of.1, factor)];
        self.node("multiply", Node(&format!("scaled_{input}"), of.1), inputs).feeds(input)
    }

    /// Adds the nodes that the shader reads, and gives its inputs.
    fn shader_inputs(&mut self, material: &Material<'_>) -> Vec<Attributes> {
        let (look, mut inputs) = (material.look, Vec::new());
        if let Some(base) = material.base {
            let stored = self.image(Node("base_map", "color3"), base);
            inputs.push(self.scaled(stored, look.tint().map(|tint| listed(&tint)), "base_color"));
            if look.alpha != Transparency::Opaque {
                // Opacity is data. three.js drops the alpha of an image whose colour space it converts.
                let lanes = self.image(Node("alpha_map", "vector4"), MapPath { is_srgb: false, ..base });
                inputs.push(self.channel("opacity", lanes, 3).feeds("alpha"));
            }
        }
        match look.alpha {
            Transparency::Opaque => {}
            Transparency::Mask(cutoff) => {
                inputs.extend([value("alpha_mode", "integer", 1), value("alpha_cutoff", "float", cutoff)])
            }
            Transparency::Blend => inputs.push(value("alpha_mode", "integer", 2)),
        }
        match material.orm.map(|orm| self.image(Node("orm_map", "vector3"), orm)) {
            Some(orm) => {
                let channels =
                    [("occlusion", 1.0), ("roughness", look.factors.roughness), ("metallic", look.factors.metallic)];
                for (index, (name, factor)) in channels.into_iter().enumerate() {
                    let stored = self.channel(name, orm, index);
                    inputs.push(self.scaled(stored, (factor != 1.0).then(|| factor.to_string()), name));
                }
            }
            None => inputs.extend([
                value("roughness", "float", look.plain.roughness),
                value("metallic", "float", look.plain.metallic),
            ]),
        }
        if let Some(normal) = material.normal {
            let stored = self.image(Node("normal_map", "vector3"), normal).feeds("in");
            inputs.push(self.node("normalmap", Node("world_normal", "vector3"), vec![stored]).feeds("normal"));
        }
        let factor = |input: &str| value(input, "color3", listed(&look.emissive_factor));
        if let Some(emissive) = material.emissive {
            let stored = self.image(Node("emissive_map", "color3"), emissive).feeds("in1");
            let emission = self.node("multiply", Node("emission", "color3"), vec![stored, factor("in2")]);
            inputs.push(emission.feeds("emissive"));
        } else if look.glows() {
            inputs.push(factor("emissive"));
        }
        inputs.extend(look.glows().then(|| value("emissive_strength", "float", look.emissive_strength)));
        inputs.extend(self.layer_inputs(material));
        inputs
    }

    /// The same for the clearcoat, sheen, anisotropy and transmission.
    fn layer_inputs(&mut self, material: &Material<'_>) -> Vec<Attributes> {
        let mut inputs = Vec::new();
        if let Some(map) = material.clearcoat {
            let lanes = self.image(Node("clearcoat_map", "vector3"), map);
            let channels = ["clearcoat", "clearcoat_roughness"].into_iter().enumerate();
            inputs.extend(channels.map(|(index, name)| self.channel(name, lanes, index).feeds(name)));
        }
        if let Some(map) = material.sheen {
            inputs.push(self.image(Node("sheen_map", "color3"), map).feeds("sheen_color"));
            let lanes = self.image(Node("sheen_alpha_map", "vector4"), MapPath { is_srgb: false, ..map });
            inputs.push(self.channel("sheen_roughness", lanes, 3).feeds("sheen_roughness"));
        }
        if let Some(map) = material.anisotropy {
            let lanes = self.image(Node("anisotropy_map", "vector3"), map);
            inputs.push(self.channel("anisotropy_strength", lanes, 2).feeds("anisotropy_strength"));
            // The shader takes the direction as an angle, anticlockwise from the tangent.
            let centre = vec![lanes.feeds("in1"), value("in2", "vector3", "0.5, 0.5, 0")];
            let direction = self.node("subtract", Node("anisotropy_direction", "vector3"), centre);
            let y = self.channel("anisotropy_y", direction, 1).feeds("iny");
            let x = self.channel("anisotropy_x", direction, 0).feeds("inx");
            let angle = self.node("atan2", Node("anisotropy_rotation", "float"), vec![y, x]);
            inputs.push(angle.feeds("anisotropy_rotation"));
        }
        if let Some(map) = material.transmission {
            inputs.push(self.image(Node("transmission_map", "float"), map).feeds("transmission"));
        }
        inputs.extend(material.look.ior.map(|ior| value("ior", "float", ior)));
        inputs
    }

    fn text(&self) -> io::Result<String> {
        fn pairs(attributes: &Attributes) -> impl Iterator<Item = (&str, &str)> {
            attributes.iter().map(|(name, text)| (*name, text.as_str()))
        }
        let write_element = |xml: &mut Writer<Vec<u8>>, element: &Element| {
            let node = xml.create_element(element.category).with_attributes(pairs(&element.attributes));
            let inputs = |xml: &mut Writer<Vec<u8>>| {
                let mut write =
                    |input| xml.create_element("input").with_attributes(pairs(input)).write_empty().map(drop);
                element.inputs.iter().try_for_each(&mut write)
            };
            node.write_inner_content(inputs).map(drop)
        };
        let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
        xml.config_mut().add_space_before_slash_in_empty_elements = true;
        xml.write_event(Event::Decl(BytesDecl::new("1.0", None, None)))?;
        xml.create_element("materialx")
            .with_attributes([("version", "1.39"), ("colorspace", "lin_rec709")])
            .write_inner_content(|xml| self.elements.iter().try_for_each(|element| write_element(xml, element)))?;
        String::from_utf8(xml.into_inner()).map(|text| text + "\n").map_err(io::Error::other)
    }
}

pub(super) fn write(material: &Material<'_>) -> String {
    let (look, mut document) = (material.look, Document { elements: Vec::new(), clamps: material.look.clamps });
    let inputs = document.shader_inputs(material);
    let mut shaders = vec![document.node("gltf_pbr", Node("shader", "surfaceshader"), inputs).feeds("surfaceshader")];
    if let Some(height) = material.height {
        let inputs = vec![
            document.image(Node("height_map", "float"), height).feeds("displacement"),
            value("scale", "float", look.height_metres().unwrap_or(look.height_scale)),
        ];
        let relief = document.node("displacement", Node("relief", "displacementshader"), inputs);
        shaders.push(relief.feeds("displacementshader"));
    }
    let name = format!("M_{}", material.name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
    let mut attributes = Node(&name, "material").attributes();
    // MaterialX has no place for these, and keeps attributes that it does not know.
    attributes.push(("double_sided", look.double_sided.to_string()));
    attributes.extend(look.tile_metres.map(|tile| ("tile_metres", listed(&tile))));
    document.elements.push(Element { category: "surfacematerial", attributes, inputs: shaders });
    document.text().expect("text can be written to memory")
}

/// XML 1.0 has no way to write these characters, not even by number.
pub(super) fn nameable(file: &str) -> String {
    file.replace(|c| matches!(c, '\0'..' ' | '\u{FFFE}' | '\u{FFFF}'), "_")
}

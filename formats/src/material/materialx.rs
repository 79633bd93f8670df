//! A MaterialX document. Its shader is `gltf_pbr`, which has an input for every map and a mask.

use super::{MapPath, Material, PLAIN_ROUGHNESS, Transparency, listed};

/// The nodes so far.
#[derive(Default)]
struct Document(String);

/// A node's name and type.
#[derive(Clone, Copy)]
struct Node<'a>(&'a str, &'a str);

impl Node<'_> {
    fn feeds(self, input: &str) -> String {
        format!(r#"<input name="{input}" type="{}" nodename="{}" />"#, self.1, self.0)
    }
}

fn value(input: &str, kind: &str, value: impl std::fmt::Display) -> String {
    format!(r#"<input name="{input}" type="{kind}" value="{value}" />"#)
}

impl Document {
    fn node<'a>(&mut self, category: &str, node: Node<'a>, attributes: &str, inputs: &[String]) -> Node<'a> {
        let (Node(name, kind), inputs) = (node, inputs.join("\n    "));
        self.0 +=
            &format!("  <{category} name=\"{name}\" type=\"{kind}\"{attributes}>\n    {inputs}\n  </{category}>\n");
        node
    }

    fn image<'a>(&mut self, node: Node<'a>, map: MapPath<'_>) -> Node<'a> {
        let space = if map.is_srgb { r#" colorspace="srgb_texture""# } else { "" };
        let file = format!(r#"<input name="file" type="filename" value="{}"{space} />"#, escaped(map.file));
        self.node("image", node, "", &[file])
    }

    fn channel<'a>(&mut self, name: &'a str, of: Node<'_>, index: usize) -> Node<'a> {
        self.node("extract", Node(name, "float"), "", &[of.feeds("in"), value("index", "integer", index)])
    }

    /// Adds the nodes that the shader reads, and gives its inputs.
    fn shader_inputs(&mut self, material: &Material<'_>) -> Vec<String> {
        let (look, mut inputs) = (material.look, Vec::new());
        if let Some(base) = material.base {
            inputs.push(self.image(Node("base_map", "color3"), base).feeds("base_color"));
            if look.alpha != Transparency::Opaque {
                let with_alpha = self.image(Node("alpha_map", "color4"), base);
                inputs.push(self.channel("opacity", with_alpha, 3).feeds("alpha"));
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
                let channels = ["occlusion", "roughness", "metallic"].into_iter().enumerate();
                inputs.extend(channels.map(|(index, name)| self.channel(name, orm, index).feeds(name)));
            }
            None => inputs.extend([value("roughness", "float", PLAIN_ROUGHNESS), value("metallic", "float", 0)]),
        }
        if let Some(normal) = material.normal {
            let stored = self.image(Node("normal_map", "vector3"), normal).feeds("in");
            inputs.push(self.node("normalmap", Node("world_normal", "vector3"), "", &[stored]).feeds("normal"));
        }
        let factor = |input: &str| value(input, "color3", listed(&look.emissive_factor));
        if let Some(emissive) = material.emissive {
            let stored = self.image(Node("emissive_map", "color3"), emissive).feeds("in1");
            inputs.push(
                self.node("multiply", Node("emission", "color3"), "", &[stored, factor("in2")]).feeds("emissive"),
            );
        } else if look.glows() {
            inputs.push(factor("emissive"));
        }
        inputs.extend(look.glows().then(|| value("emissive_strength", "float", look.emissive_strength)));
        inputs
    }
}

pub(super) fn write(material: &Material<'_>) -> String {
    let (look, mut document) = (material.look, Document::default());
    let inputs = document.shader_inputs(material);
    let mut shaders =
        vec![document.node("gltf_pbr", Node("shader", "surfaceshader"), "", &inputs).feeds("surfaceshader")];
    if let Some(height) = material.height {
        let metres = look.height_scale * look.tile_metres.map_or(1.0, |[width, _]| width);
        let inputs = [
            document.image(Node("height_map", "float"), height).feeds("displacement"),
            value("scale", "float", metres),
        ];
        let relief = document.node("displacement", Node("relief", "displacementshader"), "", &inputs);
        shaders.push(relief.feeds("displacementshader"));
    }
    // MaterialX has no place for these, and keeps attributes that it does not know.
    let mut attributes = format!(r#" double_sided="{}""#, look.double_sided);
    attributes.extend(look.tile_metres.map(|tile| format!(r#" tile_metres="{}""#, listed(&tile))));
    let name = format!("M_{}", material.name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
    document.node("surfacematerial", Node(&name, "material"), &attributes, &shaders);
    format!(
        "<?xml version=\"1.0\"?>\n<materialx version=\"1.39\" colorspace=\"lin_rec709\">\n{}</materialx>\n",
        document.0
    )
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

//! A USD layer, as text: one square that wears one repeat of a `UsdPreviewSurface` material.
//!
//! The material is the prim `Material` under the default prim, and names nothing outside itself, so another layer can
//! reference it alone. Prims have fixed names but for the default one, since an identifier cannot hold all text.

use super::{MapPath, Material, Transparency, listed};

/// A prim: its declaration, with any metadata, and then its properties and the prims inside it.
fn prim(head: &str, body: &[String]) -> String {
    let indented = |line: &str| if line.is_empty() { "\n".to_owned() } else { format!("    {line}\n") };
    format!("\ndef {head}\n{{\n{}}}", body.join("\n").trim_start().split('\n').map(indented).collect::<String>())
}

/// How a texture's values are read.
struct Reading {
    scale: [f32; 4],
    bias: [f32; 4],
}

impl Reading {
    const PLAIN: Self = Self::scaled([1.0; 3]);
    const NORMAL: Self = Self { scale: [2.0, 2.0, 2.0, 1.0], bias: [-1.0, -1.0, -1.0, 0.0] };

    const fn scaled([red, green, blue]: [f32; 3]) -> Self {
        Self { scale: [red, green, blue, 1.0], bias: [0.0; 4] }
    }
}

/// The shaders of a material so far.
struct Network {
    /// The material's path.
    path: String,
    /// The wrap modes across and down.
    wraps: [&'static str; 2],
    /// The properties of the surface shader.
    inputs: Vec<String>,
    textures: Vec<String>,
}

impl Network {
    /// Adds a texture. Each of `feeds` is one of its outputs, and the type and name of the input that reads it.
    fn texture(&mut self, name: &str, map: Option<MapPath<'_>>, reading: Reading, feeds: &[[&str; 3]]) {
        let (Some(map), path, [across, down]) = (map, &self.path, self.wraps) else { return };
        let mut body = vec![
            "uniform token info:id = \"UsdUVTexture\"".to_owned(),
            format!("asset inputs:file = {}", asset(map.file)),
            format!("token inputs:sourceColorSpace = \"{}\"", if map.is_srgb { "sRGB" } else { "raw" }),
            format!("float2 inputs:st.connect = <{path}/st.outputs:result>"),
            format!("token inputs:wrapS = \"{across}\""),
            format!("token inputs:wrapT = \"{down}\""),
            format!("float4 inputs:scale = ({})", listed(&reading.scale)),
            format!("float4 inputs:bias = ({})", listed(&reading.bias)),
        ];
        for &[output, kind, input] in feeds {
            body.push(format!("{} outputs:{output}", if output == "rgb" { "float3" } else { "float" }));
            self.inputs.push(format!("{kind} inputs:{input}.connect = <{path}/{name}.outputs:{output}>"));
        }
        self.textures.push(prim(&format!("Shader \"{name}\""), &body));
    }

    fn base(&mut self, material: &Material<'_>) {
        let mut feeds = vec![["rgb", "color3f", "diffuseColor"]];
        let alpha = match material.look.alpha {
            // A threshold of 0 would blend, where a cutoff of 0 cuts nothing.
            Transparency::Mask(cutoff) if cutoff > 0.0 => Some(format!("float inputs:opacityThreshold = {cutoff}")),
            // The default is glass, which keeps its highlights where it is clear.
            Transparency::Blend => Some("token inputs:opacityMode = \"presence\"".to_owned()),
            _ => None,
        };
        feeds.extend(alpha.is_some().then_some(["a", "float", "opacity"]));
        self.texture("base", material.base, Reading::scaled(material.look.factors.base_color), &feeds);
        self.inputs.extend(alpha);
    }

    fn surface(&mut self, material: &Material<'_>) {
        let look = material.look;
        self.base(material);
        let orm = [["r", "float", "occlusion"], ["g", "float", "roughness"], ["b", "float", "metallic"]];
        self.texture("orm", material.orm, Reading::scaled([1.0, look.factors.roughness, look.factors.metallic]), &orm);
        if material.orm.is_none() {
            self.inputs.push(format!("float inputs:roughness = {}", look.plain.roughness));
            self.inputs.extend(
                (look.plain.metallic != 0.0).then(|| format!("float inputs:metallic = {}", look.plain.metallic)),
            );
        }
        self.texture("normal", material.normal, Reading::NORMAL, &[["rgb", "normal3f", "normal"]]);
        let depth = Reading::scaled([look.height_metres().unwrap_or(look.height_scale); 3]);
        self.texture("height", material.height, depth, &[["r", "float", "displacement"]]);
        let light = Reading::scaled(look.emissive_factor.map(|channel| channel * look.emissive_strength));
        self.texture("emissive", material.emissive, light, &[["rgb", "color3f", "emissiveColor"]]);
        let coat = [["r", "float", "clearcoat"], ["g", "float", "clearcoatRoughness"]];
        self.texture("clearcoat", material.clearcoat, Reading::PLAIN, &coat);
        self.inputs.extend(look.ior.map(|ior| format!("float inputs:ior = {ior}")));
    }

    fn material(self, has_height: bool) -> String {
        let terminals = &["surface", "displacement"][..1 + usize::from(has_height)];
        let mut surface = vec!["uniform token info:id = \"UsdPreviewSurface\"".to_owned()];
        surface.extend(self.inputs);
        surface.extend(terminals.iter().map(|name| format!("token outputs:{name}")));
        let coordinates = [
            "uniform token info:id = \"UsdPrimvarReader_float2\"",
            "string inputs:varname = \"st\"",
            "float2 outputs:result",
        ];
        let terminal = |name: &&str| format!("token outputs:{name}.connect = <{}/surface.outputs:{name}>", self.path);
        let mut body = Vec::from_iter(terminals.iter().map(terminal));
        body.extend([prim("Shader \"surface\"", &surface), prim("Shader \"st\"", &coordinates.map(str::to_owned))]);
        body.extend(self.textures);
        prim("Material \"Material\"", &body)
    }
}

pub(super) fn write(material: &Material<'_>) -> String {
    let root = format!("M_{}", material.name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
    let path = format!("/{root}/Material");
    let square = square(material, &path);
    let wraps = material.look.clamps.map(|clamps| if clamps { "clamp" } else { "repeat" });
    let mut network = Network { path, wraps, inputs: Vec::new(), textures: Vec::new() };
    network.surface(material);
    let head = format!("Xform \"{root}\" (\n    displayName = {}\n)", quoted(material.name));
    format!(
        "#usda 1.0\n(\n    defaultPrim = \"{root}\"\n    metersPerUnit = 1\n    upAxis = \"Y\"\n)\n{}\n",
        prim(&head, &[square, network.material(material.height.is_some())])
    )
}

/// It faces +z. USD's t runs up the image, from its last row.
fn square(material: &Material<'_>, binding: &str) -> String {
    let [x, y] = material.look.tile_metres.unwrap_or([1.0; 2]).map(|side| side / 2.0);
    let body = [
        format!("uniform bool doubleSided = {}", u8::from(material.look.double_sided)),
        format!("float3[] extent = [(-{x}, -{y}, 0), ({x}, {y}, 0)]"),
        "int[] faceVertexCounts = [4]".to_owned(),
        "int[] faceVertexIndices = [0, 1, 2, 3]".to_owned(),
        format!("rel material:binding = <{binding}>"),
        "normal3f[] normals = [(0, 0, 1)] (interpolation = \"uniform\")".to_owned(),
        format!("point3f[] points = [(-{x}, -{y}, 0), ({x}, -{y}, 0), ({x}, {y}, 0), (-{x}, {y}, 0)]"),
        "texCoord2f[] primvars:st = [(0, 0), (1, 0), (1, 1), (0, 1)] (interpolation = \"vertex\")".to_owned(),
        "uniform token subdivisionScheme = \"none\"".to_owned(),
    ];
    prim("Mesh \"Square\" (\n    prepend apiSchemas = [\"MaterialBindingAPI\"]\n)", &body)
}

/// `./` anchors it to the layer's folder. The file's name must be [`nameable`].
fn asset(file: &str) -> String {
    if file.contains('@') { format!("@@@./{file}@@@") } else { format!("@./{file}@") }
}

/// An asset's path cannot hold a control character, and three `@` would end it.
pub(super) fn nameable(file: &str) -> String {
    file.replace(char::is_control, "_").replace("@@@", "___")
}

fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_ascii_control() => format!("\\x{:02x}", u32::from(c)),
        _ => c.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

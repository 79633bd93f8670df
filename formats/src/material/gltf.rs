//! A glTF 2.0 scene of one square that wears one repeat of the material.

use std::collections::BTreeSet;
use std::io::{self, Read, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{MapPath, Material, Transparency, decimal};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const STRENGTH: &str = "KHR_materials_emissive_strength";
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const LINEAR: u32 = 9729;
const LINEAR_MIPMAP_LINEAR: u32 = 9987;
const CLAMP_TO_EDGE: u32 = 33071;
/// glTF asks for 4. With 16, the levels of a KTX2 image are as aligned in the `.glb` as in a file of their own.
const IMAGE_ALIGNMENT: u64 = 16;

/// The texture coordinates of two triangles that run anticlockwise seen from +z. v runs down.
const CORNERS: [[f32; 2]; 6] = [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [0.0, 0.0], [1.0, 1.0], [1.0, 0.0]];

/// How each kind of image's file name ends, its media type, and the extension of glTF that it needs.
const IMAGE_KINDS: [(&str, &str, Option<&str>); 4] = [
    (".png", "image/png", None),
    (".jpg", "image/jpeg", None),
    (".webp", "image/webp", Some("EXT_texture_webp")),
    (".ktx2", "image/ktx2", Some("KHR_texture_basisu")),
];

fn image_kind(file: &str) -> (&'static str, Option<&'static str>) {
    let (_, media_type, extension) =
        IMAGE_KINDS.into_iter().find(|kind| file.ends_with(kind.0)).unwrap_or(IMAGE_KINDS[0]);
    (media_type, extension)
}

/// A scene that has yet to say where its buffer and images are.
struct Scene<'a> {
    json: Value,
    vertices: Vec<u8>,
    /// The file of each image.
    files: Vec<&'a str>,
}

impl<'a> Scene<'a> {
    fn new(material: &Material<'a>) -> Self {
        let mut files = Vec::new();
        let surface = surface(material, &mut files);
        let (mut json, vertices) = square(material.name, material.look.tile_metres.unwrap_or([1.0; 2]));
        // No image has a fallback, so a loader must know the extension of each.
        let required = BTreeSet::from_iter(files.iter().filter_map(|file| image_kind(file).1));
        let optional = surface["extensions"].as_object().into_iter().flat_map(|extensions| extensions.keys());
        let used = Vec::from_iter(required.iter().copied().chain(optional.map(String::as_str)));
        json["materials"] = json!([surface]);
        // An empty list is not valid.
        if !used.is_empty() {
            json["extensionsUsed"] = json!(used);
        }
        if !required.is_empty() {
            json["extensionsRequired"] = json!(required);
        }
        if !files.is_empty() {
            let texture = |(source, file): (usize, &&str)| match image_kind(file).1 {
                Some(extension) => json!({"sampler": 0, "extensions": {extension: {"source": source}}}),
                None => json!({"sampler": 0, "source": source}),
            };
            json["samplers"] = json!([{"magFilter": LINEAR, "minFilter": LINEAR_MIPMAP_LINEAR}]);
            for (wrap, _) in ["wrapS", "wrapT"].into_iter().zip(material.look.clamps).filter(|&(_, clamps)| clamps) {
                json["samplers"][0][wrap] = CLAMP_TO_EDGE.into();
            }
            json["textures"] = files.iter().enumerate().map(texture).collect();
        }
        Self { json, vertices, files }
    }
}

pub(super) fn write(material: &Material<'_>) -> String {
    let Scene { mut json, vertices, files } = Scene::new(material);
    let uri = format!("data:application/octet-stream;base64,{}", STANDARD.encode(&vertices));
    json["buffers"] = json!([{"byteLength": vertices.len(), "uri": uri}]);
    if !files.is_empty() {
        json["images"] =
            files.iter().map(|file| json!({"uri": utf8_percent_encode(file, RESERVED).to_string()})).collect();
    }
    format!("{json:#}\n")
}

/// Writes the scene of a `.gltf` as one `.glb`, with its maps inside it.
///
/// `open` gives the length and the bytes of a map's file. They are copied through, and never held whole.
pub fn write_glb<R: Read>(
    mut writer: impl Write,
    material: &Material<'_>,
    open: impl FnMut(&str) -> io::Result<(u64, R)>,
) -> io::Result<()> {
    let Scene { mut json, vertices, files } = Scene::new(material);
    let images: Vec<(u64, R)> = files.iter().copied().map(open).collect::<io::Result<_>>()?;
    let (mut views, mut entries, mut end) = (vec![json["bufferViews"][0].take()], Vec::new(), vertices.len() as u64);
    for (file, (length, _)) in files.iter().zip(&images) {
        entries.push(json!({"mimeType": image_kind(file).0, "bufferView": views.len()}));
        views.push(json!({"buffer": 0, "byteOffset": end, "byteLength": length}));
        end += length.next_multiple_of(IMAGE_ALIGNMENT);
    }
    (json["bufferViews"], json["buffers"]) = (views.into(), json!([{"byteLength": end}]));
    if !entries.is_empty() {
        json["images"] = entries.into();
    }
    let mut text = json.to_string().into_bytes();
    // The buffer follows the file's header of 12 bytes, the text, and two headers of 8.
    text.resize((text.len() + 28).next_multiple_of(IMAGE_ALIGNMENT as usize) - 28, b' ');
    let too_long = |_| io::Error::other("a .glb holds at most 4 GiB, and its maps come to more");
    let whole = u32::try_from(28 + text.len() as u64 + end).map_err(too_long)?;

    let header = [*b"glTF", 2_u32.to_le_bytes(), whole.to_le_bytes(), (text.len() as u32).to_le_bytes(), *b"JSON"];
    writer.write_all(&[header.as_flattened(), &text, &(end as u32).to_le_bytes(), b"BIN\0", &vertices].concat())?;
    for (length, image) in images {
        if io::copy(&mut image.take(length), &mut writer)? < length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        writer.write_all(
            &[0; IMAGE_ALIGNMENT as usize][..(length.next_multiple_of(IMAGE_ALIGNMENT) - length) as usize],
        )?;
    }
    writer.flush()
}

/// The names of the maps that a file from [`write_glb`] holds. A file that is not a `.glb` holds none.
pub fn maps_in_glb(mut file: impl Read) -> io::Result<Vec<&'static str>> {
    const TEXTURES: [(&str, &str); 8] = [
        ("base", "/pbrMetallicRoughness/baseColorTexture"),
        ("normal", "/normalTexture"),
        ("orm", "/occlusionTexture"),
        ("emissive", "/emissiveTexture"),
        ("clearcoat", "/extensions/KHR_materials_clearcoat"),
        ("sheen", "/extensions/KHR_materials_sheen"),
        ("anisotropy", "/extensions/KHR_materials_anisotropy"),
        ("transmission", "/extensions/KHR_materials_transmission"),
    ];
    let (mut header, mut text) = (Vec::new(), Vec::new());
    file.by_ref().take(20).read_to_end(&mut header)?;
    let [[b'g', b'l', b'T', b'F'], _, _, length, _] = *header.as_chunks::<4>().0 else { return Ok(Vec::new()) };
    file.take(u32::from_le_bytes(length).into()).read_to_end(&mut text)?;
    let scene: Value = serde_json::from_slice(&text).unwrap_or_default();
    let held = TEXTURES.into_iter().filter(|(_, path)| scene["materials"][0].pointer(path).is_some());
    Ok(held.map(|(map, _)| map).collect())
}

fn surface<'a>(material: &Material<'a>, files: &mut Vec<&'a str>) -> Value {
    let mut texture = |map: MapPath<'a>| {
        files.push(map.file);
        json!({"index": files.len() - 1})
    };
    let look = material.look;
    let mut pbr =
        json!({"metallicFactor": decimal(look.plain.metallic), "roughnessFactor": decimal(look.plain.roughness)});
    let mut surface = json!({"name": material.name, "doubleSided": look.double_sided});
    if let Some(orm) = material.orm.map(&mut texture) {
        let [metallic, roughness] = [look.factors.metallic, look.factors.roughness].map(decimal);
        pbr = json!({"metallicFactor": metallic, "roughnessFactor": roughness, "metallicRoughnessTexture": orm});
        surface["occlusionTexture"] = orm;
    }
    if let Some(base) = material.base {
        pbr["baseColorTexture"] = texture(base);
    }
    if let Some([red, green, blue]) = look.tint() {
        pbr["baseColorFactor"] = json!([red, green, blue, 1.0].map(decimal));
    }
    surface["pbrMetallicRoughness"] = pbr;
    for (slot, map) in [("normalTexture", material.normal), ("emissiveTexture", material.emissive)] {
        if let Some(map) = map {
            surface[slot] = texture(map);
        }
    }
    if look.glows() {
        surface["emissiveFactor"] = json!(look.emissive_factor.map(decimal));
    }
    if look.emissive_strength > 1.0 {
        surface["extensions"] = json!({STRENGTH: {"emissiveStrength": decimal(look.emissive_strength)}});
    }
    // Each factor multiplies its texture, and would be 0 if it were left out.
    if let Some(map) = material.clearcoat.map(&mut texture) {
        surface["extensions"]["KHR_materials_clearcoat"] = json!({
            "clearcoatFactor": 1.0, "clearcoatTexture": map,
            "clearcoatRoughnessFactor": 1.0, "clearcoatRoughnessTexture": map,
        });
    }
    if let Some(map) = material.sheen.map(&mut texture) {
        surface["extensions"]["KHR_materials_sheen"] = json!({
            "sheenColorFactor": [1.0, 1.0, 1.0], "sheenColorTexture": map,
            "sheenRoughnessFactor": 1.0, "sheenRoughnessTexture": map,
        });
    }
    if let Some(map) = material.anisotropy.map(&mut texture) {
        surface["extensions"]["KHR_materials_anisotropy"] =
            json!({"anisotropyStrength": 1.0, "anisotropyTexture": map});
    }
    if let Some(map) = material.transmission.map(&mut texture) {
        surface["extensions"]["KHR_materials_transmission"] =
            json!({"transmissionFactor": 1.0, "transmissionTexture": map});
    }
    if let Some(ior) = look.ior {
        surface["extensions"]["KHR_materials_ior"] = json!({"ior": decimal(ior)});
    }
    surface["alphaMode"] = match look.alpha {
        Transparency::Opaque => "OPAQUE".into(),
        Transparency::Blend => "BLEND".into(),
        Transparency::Mask(cutoff) => {
            surface["alphaCutoff"] = cutoff.into();
            "MASK".into()
        }
    };
    if let Some(tile) = look.tile_metres {
        surface["extras"] = json!({"tile_metres": tile.map(decimal)});
    }
    surface
}

/// A scene with no material or buffer yet, and the bytes of its vertices.
fn square(name: &str, [width, height]: [f32; 2]) -> (Value, Vec<u8>) {
    // The position, normal, tangent and texture coordinate. The bitangent points up the image.
    let vertex =
        |[u, v]: [f32; 2]| [(u - 0.5) * width, (0.5 - v) * height, 0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, u, v];
    let bytes: Vec<u8> = CORNERS.into_iter().flat_map(vertex).flat_map(f32::to_le_bytes).collect();
    let mut accessors = [(0, "VEC3"), (12, "VEC3"), (24, "VEC4"), (40, "VEC2")].map(|(offset, shape)| {
        json!({"bufferView": 0, "byteOffset": offset, "componentType": FLOAT, "count": CORNERS.len(), "type": shape})
    });
    accessors[0]["min"] = json!([-0.5 * width, -0.5 * height, 0.0]);
    accessors[0]["max"] = json!([0.5 * width, 0.5 * height, 0.0]);
    let attributes = json!({"POSITION": 0, "NORMAL": 1, "TANGENT": 2, "TEXCOORD_0": 3});
    let scene = json!({
        "asset": {"version": "2.0", "generator": "matbake"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": name, "mesh": 0}],
        "meshes": [{"name": name, "primitives": [{"attributes": attributes, "material": 0}]}],
        "accessors": accessors,
        "bufferViews": [{"buffer": 0, "byteLength": bytes.len(), "byteStride": 48, "target": ARRAY_BUFFER}],
    });
    (scene, bytes)
}

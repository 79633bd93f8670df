//! A glTF 2.0 scene of one square that wears one repeat of the material.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{MapPath, Material, PLAIN_ROUGHNESS, Transparency, decimal};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const STRENGTH: &str = "KHR_materials_emissive_strength";
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const LINEAR: u32 = 9729;
const LINEAR_MIPMAP_LINEAR: u32 = 9987;

/// The texture coordinates of two triangles that run anticlockwise seen from +z. v runs down.
const CORNERS: [[f32; 2]; 6] = [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [0.0, 0.0], [1.0, 1.0], [1.0, 0.0]];

pub(super) fn write(material: &Material<'_>) -> String {
    let mut images = Vec::new();
    let surface = surface(material, &mut images);
    let mut scene = square(material.name, material.look.tile_metres.unwrap_or([1.0; 2]));
    if surface.get("extensions").is_some() {
        scene["extensionsUsed"] = json!([STRENGTH]);
    }
    scene["materials"] = json!([surface]);
    // An empty list is not valid.
    if !images.is_empty() {
        scene["samplers"] = json!([{"magFilter": LINEAR, "minFilter": LINEAR_MIPMAP_LINEAR}]);
        scene["textures"] = (0..images.len()).map(|source| json!({"sampler": 0, "source": source})).collect();
        scene["images"] = images.into();
    }
    format!("{scene:#}\n")
}

fn surface(material: &Material<'_>, images: &mut Vec<Value>) -> Value {
    let mut texture = |map: MapPath<'_>| {
        images.push(json!({"uri": utf8_percent_encode(map.file, RESERVED).to_string()}));
        json!({"index": images.len() - 1})
    };
    let (look, mut pbr) = (material.look, json!({"metallicFactor": 0.0, "roughnessFactor": PLAIN_ROUGHNESS}));
    let mut surface = json!({"name": material.name, "doubleSided": look.double_sided});
    if let Some(orm) = material.orm.map(&mut texture) {
        pbr = json!({"metallicFactor": 1.0, "roughnessFactor": 1.0, "metallicRoughnessTexture": orm});
        surface["occlusionTexture"] = orm;
    }
    if let Some(base) = material.base {
        pbr["baseColorTexture"] = texture(base);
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

/// A scene with no material yet.
fn square(name: &str, [width, height]: [f32; 2]) -> Value {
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
    let uri = format!("data:application/octet-stream;base64,{}", STANDARD.encode(&bytes));
    json!({
        "asset": {"version": "2.0", "generator": "matbake"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": name, "mesh": 0}],
        "meshes": [{"name": name, "primitives": [{"attributes": attributes, "material": 0}]}],
        "accessors": accessors,
        "bufferViews": [{"buffer": 0, "byteLength": bytes.len(), "byteStride": 48, "target": ARRAY_BUFFER}],
        "buffers": [{"byteLength": bytes.len(), "uri": uri}],
    })
}

//! A Godot 4 material resource, and the import settings of its maps.

use super::{Factors, Material, Transparency, listed};

pub(super) fn write(material: &Material<'_>) -> String {
    let (look, mut resources) = (material.look, Vec::new());
    let mut lines = vec![format!("resource_name = {}", quoted(material.name))];
    match look.alpha {
        Transparency::Opaque => {}
        Transparency::Blend => lines.push("transparency = 1".into()),
        Transparency::Mask(cutoff) => lines.push(format!("transparency = 2\nalpha_scissor_threshold = {cutoff:?}")),
    }
    lines.extend(look.double_sided.then(|| "cull_mode = 2".into()));
    // One flag serves both axes, and a trim sheet needs its repeats more than its clamp.
    lines.extend((look.clamps == [true; 2]).then(|| "texture_repeat = false".into()));
    lines.extend(look.tint().map(|tint| format!("albedo_color = Color({}, 1)", listed(&tint.map(srgb)))));
    if look.glows() {
        // The strength goes in the colour, since the Compatibility renderer multiplies by the energy before it
        // decodes sRGB: an energy of 4 would give 30 times the light.
        let colour = listed(&look.emissive_factor.map(|channel| srgb(channel * look.emissive_strength)));
        lines.push(format!("emission_enabled = true\nemission = Color({colour}, 1)\nemission_energy_multiplier = 1.0"));
    }
    // An `ORMMaterial3D` ignores its factors, so with any the one map goes in three slots of a `StandardMaterial3D`.
    let Factors { roughness, metallic, .. } = look.factors;
    let [packed, apart] = if [roughness, metallic] == [1.0; 2] { [material.orm, None] } else { [None, material.orm] };
    // Godot's height scale is in hundredths of a repeat, and its colour is added unless told to multiply.
    let slots = [
        ("albedo", material.base, String::new()),
        ("orm", packed, "metallic = 1.0\nroughness = 1.0\nao_enabled = true\n".into()),
        ("ao", apart, "ao_enabled = true\nao_texture_channel = 0\n".into()),
        ("roughness", apart, format!("roughness = {roughness:?}\nroughness_texture_channel = 1\n")),
        ("metallic", apart, format!("metallic = {metallic:?}\nmetallic_texture_channel = 2\n")),
        ("normal", material.normal, "normal_enabled = true\n".into()),
        (
            "heightmap",
            material.height,
            format!("heightmap_enabled = true\nheightmap_scale = {:?}\n", 100.0 * look.height_scale),
        ),
        ("emission", material.emissive, "emission_operator = 1\n".into()),
        (
            "clearcoat",
            material.clearcoat,
            "clearcoat_enabled = true\nclearcoat = 1.0\nclearcoat_roughness = 1.0\n".into(),
        ),
        ("anisotropy", material.anisotropy, "anisotropy_enabled = true\nanisotropy = 1.0\n".into()),
    ];
    for (slot, map, settings) in slots {
        if let Some(map) = map {
            resources.push(format!("[ext_resource type=\"Texture2D\" path={} id=\"{slot}\"]\n", quoted(map.file)));
            let kind = if slot == "anisotropy" { "flowmap" } else { "texture" };
            lines.push(format!("{settings}{slot}_{kind} = ExtResource(\"{slot}\")"));
        }
    }
    if material.orm.is_none() {
        lines.extend((look.plain.metallic != 0.0).then(|| format!("metallic = {:?}", look.plain.metallic)));
        lines.push(format!("roughness = {:?}", look.plain.roughness));
    }
    lines.extend(look.tile_metres.map(|tile| format!("metadata/tile_metres = Vector2({})", listed(&tile))));
    format!(
        "[gd_resource type=\"{}\" load_steps={} format=3]\n\n{}\n[resource]\n{}\n",
        if packed.is_some() { "ORMMaterial3D" } else { "StandardMaterial3D" },
        resources.len() + 1,
        resources.concat(),
        lines.join("\n"),
    )
}

/// Godot makes mip levels by default only once its editor has drawn the map in 3D, so a build machine gets none.
pub(super) fn import_settings(map: &str) -> String {
    // Clear texels have their colours already, and a map of the user's may hold data under its alpha.
    let mut settings = "[remap]\n\nimporter=\"texture\"\ntype=\"CompressedTexture2D\"\n\n\
        [params]\n\nmipmaps/generate=true\nprocess/fix_alpha_border=false\n"
        .to_owned();
    if map == "height" {
        // The editor would otherwise turn it into blocks.
        settings += "detect_3d/compress_to=0\n";
    }
    settings
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// Godot's colours are in the sRGB encoding.
fn srgb(light: f32) -> f32 {
    let light = f64::from(light);
    (if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * libm::pow(light, 1.0 / 2.4) - 0.055 }) as f32
}

//! Material files, which tie a set's maps together for an engine.

mod gltf;
mod godot;
mod materialx;
mod usd;

pub use self::gltf::{maps_in_glb, write_glb};

/// A material, and the files of those of its maps that were baked.
#[derive(Clone, Debug, Default)]
pub struct Material<'a> {
    /// Its name.
    pub name: &'a str,
    /// The base colour and opacity.
    pub base: Option<MapPath<'a>>,
    /// The normal, with green up.
    pub normal: Option<MapPath<'a>>,
    /// Occlusion, roughness and metallic.
    pub orm: Option<MapPath<'a>>,
    /// The height, where white is high.
    pub height: Option<MapPath<'a>>,
    /// The emitted light.
    pub emissive: Option<MapPath<'a>>,
    /// The clearcoat in red, and its roughness in green.
    pub clearcoat: Option<MapPath<'a>>,
    /// The sheen's colour, and its roughness in alpha.
    pub sheen: Option<MapPath<'a>>,
    /// The anisotropy's direction in red and green, with green up, and its strength where the engine wants it.
    pub anisotropy: Option<MapPath<'a>>,
    /// The transmission.
    pub transmission: Option<MapPath<'a>>,
    /// What else a renderer must know.
    pub look: Look,
}

/// A map's file, beside the material's.
#[derive(Clone, Copy, Debug)]
pub struct MapPath<'a> {
    /// The file's name.
    pub file: &'a str,
    /// Whether its colours are in the sRGB encoding.
    pub is_srgb: bool,
}

/// What is in no map.
#[derive(Clone, Copy, Debug, Default)]
pub struct Look {
    /// What the base colour's alpha is for.
    pub alpha: Transparency,
    /// Whether both faces are drawn.
    pub double_sided: bool,
    /// Whether its samplers clamp to the edge across, and down. If not, they repeat.
    pub clamps: [bool; 2],
    /// The size of one repeat, if it is known.
    pub tile_metres: Option<[f32; 2]>,
    /// The relief of a height of 1, as a share of the repeat.
    pub height_scale: f32,
    /// A linear colour in 0..=1 that multiplies the emissive map, or stands for it.
    pub emissive_factor: [f32; 3],
    /// What multiplies that in turn. It is at least 1.
    pub emissive_strength: f32,
    /// The index of refraction, if it is given.
    pub ior: Option<f32>,
    /// What multiplies the maps.
    pub factors: Factors,
    /// What stands for a map of roughness and metallic, if there is none.
    pub plain: Plain,
}

/// The roughness and metallic of a whole surface. By default they are 0.8 and 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plain {
    /// From 0 to 1.
    pub roughness: f32,
    /// From 0 to 1.
    pub metallic: f32,
}

impl Default for Plain {
    fn default() -> Self {
        Self { roughness: 0.8, metallic: 0.0 }
    }
}

/// What multiplies the base colour, roughness and metallic. By default, each is 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Factors {
    /// In linear light.
    pub base_color: [f32; 3],
    /// From 0 to 1.
    pub roughness: f32,
    /// From 0 to 1.
    pub metallic: f32,
}

impl Default for Factors {
    fn default() -> Self {
        Self { base_color: [1.0; 3], roughness: 1.0, metallic: 1.0 }
    }
}

/// What the base colour's alpha is for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Transparency {
    /// Nothing.
    #[default]
    Opaque,
    /// What lies below this cutoff is cut out.
    Mask(f64),
    /// It is blended.
    Blend,
}

/// A kind of material file.
#[derive(Clone, Copy, Debug)]
pub struct Writer {
    /// Its extension, with no dot.
    pub extension: &'static str,
    /// Gives its text.
    pub write: fn(&Material<'_>) -> String,
    /// Gives the name that a map's file must have instead, if the material file cannot spell this one.
    pub nameable: fn(&str) -> String,
}

/// A file beside a PNG or EXR map that tells an engine how to import it. The engine then rewrites it.
#[derive(Clone, Copy, Debug)]
pub struct ImportSettings {
    /// What follows the name of the map's file and a dot.
    pub extension: &'static str,
    /// Gives its text, from the map's name.
    pub write: fn(&str) -> String,
}

pub(crate) const GODOT_IMPORT: ImportSettings = ImportSettings { extension: "import", write: godot::import_settings };
pub(crate) const GLTF: Writer = Writer { extension: "gltf", write: gltf::write, nameable: str::to_owned };
pub(crate) const GODOT: Writer = Writer { extension: "tres", write: godot::write, nameable: str::to_owned };
pub(crate) const MATERIALX: Writer =
    Writer { extension: "mtlx", write: materialx::write, nameable: materialx::nameable };
pub(crate) const USD: Writer = Writer { extension: "usda", write: usd::write, nameable: usd::nameable };

impl Look {
    /// The relief of a height of 1 in metres, if the size of a repeat is known.
    pub fn height_metres(&self) -> Option<f32> {
        self.tile_metres.map(|[width, _]| self.height_scale * width)
    }

    /// The factor of the base colour, unless it is white.
    fn tint(&self) -> Option<[f32; 3]> {
        Some(self.factors.base_color).filter(|&color| color != [1.0; 3])
    }

    fn glows(&self) -> bool {
        self.emissive_factor != [0.0; 3]
    }
}

/// The shortest decimal that is this `f32`.
fn decimal(value: f32) -> f64 {
    value.to_string().parse().unwrap_or_default()
}

fn listed(values: &[f32]) -> String {
    values.iter().map(f32::to_string).collect::<Vec<_>>().join(", ")
}

//! What each engine wants, as data.

use std::str::FromStr;

use serde::Deserialize;

use crate::Format::{self, *};
use crate::file::Container::{self, *};
use crate::material::{GLTF, GODOT, MATERIALX, Writer};

/// An engine's channel packing, normal direction, height polarity, formats and file names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Preset {
    /// glTF 2.0, with a `.gltf` file.
    Gltf,
    /// Godot 4, with a `.tres` file.
    Godot,
    /// Unreal Engine.
    Unreal,
    /// Unity's Universal Render Pipeline.
    UnityUrp,
    /// Unity's High Definition Render Pipeline.
    UnityHdrp,
    /// Bevy.
    Bevy,
    /// MaterialX, with a `.mtlx` file.
    Materialx,
}

/// One row of the table.
#[derive(Debug)]
pub struct Engine {
    /// Its name in messages.
    pub title: &'static str,
    /// The pattern of its files' names.
    pub names: &'static str,
    /// Each map's name, what stands for it in a file's name, and its packing.
    pub maps: &'static [[&'static str; 3]],
    /// The formats that it loads from each container.
    pub loads: &'static [(Container, &'static [Format])],
    /// Whether a `gAMA` chunk on linear data would be applied, or be warned of.
    pub minds_gamma: bool,
    /// Its material file, if one is written.
    pub material: Option<Writer>,
}

const BASE: &str = "base.r,base.g,base.b,opacity";
const GREEN_DOWN: &str = "normal.x,normal.y,normal.z";
const GREEN_UP: &str = "normal.x,1-normal.y,normal.z";
const ORM: &str = "occlusion,roughness,metallic";
const EMISSIVE: &str = "emissive.r,emissive.g,emissive.b";

/// A material's own maps, which it has with no preset.
pub const MATERIAL_MAPS: &[[&str; 3]] = &[
    ["base", "base", BASE],
    ["normal", "normal", GREEN_DOWN],
    ["orm", "orm", ORM],
    ["height", "height", "height"],
    ["emissive", "emissive", EMISSIVE],
];

const ALBEDO: [&str; 3] = ["base", "albedo", BASE];
const NORMAL: [&str; 3] = ["normal", "normal", GREEN_UP];
const PACKED: [&str; 3] = ["orm", "orm", ORM];
const HEIGHT: [&str; 3] = ["height", "height", "height"];
const EMISSION: [&str; 3] = ["emissive", "emission", EMISSIVE];

const ANY_PNG: (Container, &[Format]) = (Png, &[Rgba8Srgb, Rgba8Unorm, R8Unorm, R16Unorm, Rgba16Unorm, Rgba16Srgb]);
const ANY_EXR: (Container, &[Format]) = (Exr, &[Rgba16Float, Rgba32Float, R16Float, R32Float]);
const COLOUR_EXR: (Container, &[Format]) = (Exr, &[Rgba16Float, Rgba32Float]);
const WITH_BLOCKS: &[Format] =
    &[Rgba8Srgb, Rgba8Unorm, Rgba16Float, R32Float, Bc4Unorm, Bc5Unorm, Bc6hFloat, Bc7Srgb, Bc7Unorm];
const FOR_WGPU: &[Format] = &[
    Rgba8Srgb,
    Rgba8Unorm,
    R8Unorm,
    R16Unorm,
    R16Float,
    Rgba16Float,
    Bc4Unorm,
    Bc5Unorm,
    Bc6hFloat,
    Bc7Srgb,
    Bc7Unorm,
];

const PLAIN: Engine =
    Engine { title: "", names: "{name}_{map}", maps: &[], loads: &[ANY_PNG], minds_gamma: false, material: None };
const UNITY: Engine = Engine { loads: &[ANY_PNG, COLOUR_EXR, (Dds, WITH_BLOCKS)], minds_gamma: true, ..PLAIN };

impl Preset {
    #[doc(hidden)]
    pub fn engine(self) -> &'static Engine {
        match self {
            Self::Gltf => &Engine {
                title: "glTF",
                material: Some(GLTF),
                maps: &[ALBEDO, NORMAL, PACKED, EMISSION],
                minds_gamma: true,
                ..PLAIN
            },
            Self::Godot => &Engine {
                title: "Godot",
                material: Some(GODOT),
                maps: &[ALBEDO, NORMAL, PACKED, ["height", "heightmap", "height"], EMISSION],
                // It keeps 8 bits of a PNG, so a height goes in an EXR.
                loads: &[(Png, &[Rgba8Srgb, Rgba8Unorm, R8Unorm]), ANY_EXR, (Dds, WITH_BLOCKS), (Ktx2, WITH_BLOCKS)],
                minds_gamma: true,
                ..PLAIN
            },
            Self::Unreal => &Engine {
                title: "Unreal",
                names: "T_{name}_{map}",
                maps: &[
                    ["base", "BC", BASE],
                    ["normal", "N", GREEN_DOWN],
                    ["orm", "ORM", ORM],
                    ["height", "H", "height"],
                    ["emissive", "E", EMISSIVE],
                ],
                // It makes its own blocks on import.
                loads: &[ANY_PNG, COLOUR_EXR, (Dds, &[Rgba8Srgb, Rgba8Unorm, R8Unorm, R16Unorm, Rgba16Float])],
                ..PLAIN
            },
            Self::UnityUrp => &Engine {
                title: "Unity",
                maps: &[
                    ALBEDO,
                    NORMAL,
                    ["mask", "metal_smoothness", "metallic,occlusion,0,1-roughness"],
                    HEIGHT,
                    EMISSION,
                ],
                ..UNITY
            },
            Self::UnityHdrp => &Engine {
                title: "Unity",
                maps: &[ALBEDO, NORMAL, ["mask", "maskmap", "metallic,occlusion,1,1-roughness"], HEIGHT, EMISSION],
                ..UNITY
            },
            Self::Bevy => &Engine {
                title: "Bevy",
                maps: &[ALBEDO, NORMAL, PACKED, ["height", "depth", "1-height"], EMISSION],
                loads: &[
                    (Png, &[Rgba8Srgb, Rgba8Unorm, R8Unorm, R16Unorm]),
                    (Ktx2, FOR_WGPU),
                    (Dds, FOR_WGPU),
                    COLOUR_EXR,
                ],
                ..PLAIN
            },
            Self::Materialx => &Engine {
                title: "MaterialX",
                material: Some(MATERIALX),
                maps: &[ALBEDO, NORMAL, PACKED, HEIGHT, EMISSION],
                loads: &[ANY_PNG, ANY_EXR],
                ..PLAIN
            },
        }
    }
}

impl FromStr for Preset {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(serde::de::IntoDeserializer::into_deserializer(name))
    }
}

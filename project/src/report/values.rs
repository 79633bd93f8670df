//! The values that several reports have.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use matbake_bake::{Frames, Options, Size};
use matbake_formats::material::Factors;
use matbake_graph::{AlphaMode, Exposure, Graph, Material, Param, ParamText, ParamValue, Tiling, color};
use serde::{Deserialize, Serialize, Serializer};

use crate::display::portable;
use crate::parameters;

/// The shortest decimal that is this `f32`. Merely widened, it would trail digits that mean nothing.
pub fn decimal(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(value.into())
}

pub fn serialize_path<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&portable(path))
}

/// In lower case, as reports have all their names.
pub fn serialize_tiling<S: Serializer>(tiling: &Tiling, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(tiling)
}

/// The value of each parameter, by name.
pub type Params = BTreeMap<String, ParamReport>;

pub fn params_of(graph: &Graph) -> Params {
    parameters::of(graph).into_iter().map(|param| (param.name, param.value.into())).collect()
}

/// All that a graph declares of a parameter.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ParamFacts {
    /// Its name.
    pub name: String,
    /// Its value.
    pub value: ParamReport,
    /// The least and greatest value of a number.
    pub range: Option<[f64; 2]>,
    /// The names that it may be, if it is a choice.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
    /// What it is for.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub doc: String,
    /// Whether it is meant to change at each frame in a shader.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub live: bool,
    /// Whether another value has the graph compiled again.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub settled: bool,
}

/// A parameter's value for people to read. In a graph from a source, a colour that was written in hexadecimal stays so.
#[doc(hidden)]
pub fn value_text(material: &Material, value: ParamValue) -> String {
    let byte = |channel: f32| (0..=u8::MAX).find(|&byte| color::linear(byte) == channel);
    let is_plain = |channels: [f32; 3]| channels.iter().all(|channel| channel.fract() == 0.0);
    if let (ParamValue::Color(channels), Some(_)) = (value, &material.graph().source)
        && let [Some(r), Some(g), Some(b)] = channels.map(byte)
        && !is_plain(channels)
    {
        return format!("#{r:02x}{g:02x}{b:02x}");
    }
    ParamReport::from(value).to_string()
}

/// The `#rrggbb` that is nearest to a value, if that is a colour from 0 to 1.
pub fn nearest_srgb(value: ParamValue) -> Option<String> {
    let ParamValue::Color(channels) = value else { return None };
    let byte = |channel: f32| {
        let error = |&byte: &u8| (color::linear(byte) - channel).abs();
        (0..=u8::MAX).min_by(|a, b| error(a).total_cmp(&error(b))).filter(|_| (0.0..=1.0).contains(&channel))
    };
    let [r, g, b] = channels.map(byte);
    Some(format!("#{:02x}{:02x}{:02x}", r?, g?, b?))
}

impl ParamFacts {
    /// Those of each of a material's parameters, in order.
    pub fn all_of(material: &Material) -> Vec<Self> {
        material.params().iter().map(|param| Self::of(param, material.is_settled(&param.name))).collect()
    }

    /// The same for a graph of any format.
    pub fn of_graph(graph: &Graph) -> Vec<Self> {
        let of_import = || parameters::of(graph).iter().map(|param| Self::of(param, false)).collect();
        graph.material().map_or_else(of_import, Self::all_of)
    }

    fn of(param: &Param, settled: bool) -> Self {
        Self {
            name: param.name.clone(),
            value: param.value.into(),
            range: param.range.map(|(least, greatest)| [least, greatest].map(decimal)),
            choices: param.choices.clone(),
            doc: param.doc.clone(),
            live: param.exposure == Exposure::Live,
            settled,
        }
    }
}

/// The value of a parameter. It prints as its JSON.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum ParamReport {
    /// A switch.
    Bool(bool),
    /// A whole number.
    Int(i32),
    /// A whole number that is too great for an `Int`.
    Unsigned(u32),
    /// A number.
    Float(f64),
    /// A colour, in linear light.
    Color([f64; 3]),
    /// Text, or the name of a choice.
    Text(ParamText),
    /// A value of a type that reports have no form for.
    Unknown,
}

impl From<ParamValue> for ParamReport {
    fn from(value: ParamValue) -> Self {
        match value {
            ParamValue::Float(number) => Self::Float(decimal(number)),
            ParamValue::Color(channels) => Self::Color(channels.map(decimal)),
            ParamValue::Int(number) => Self::Int(number),
            ParamValue::Unsigned(number) => Self::Unsigned(number),
            ParamValue::Bool(on) => Self::Bool(on),
            ParamValue::Text(text) => Self::Text(text),
            _ => Self::Unknown,
        }
    }
}

impl fmt::Display for ParamReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

/// A figure of a node's values. It prints as its JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Figure {
    /// Of a float.
    Number(f64),
    /// Of each lane of a colour or a vec2.
    Lanes(Vec<f64>),
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

/// What a renderer does with the base colour's alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "mode", rename_all = "lowercase")]
#[non_exhaustive]
pub enum AlphaReport {
    /// It ignores it.
    #[default]
    Opaque,
    /// It cuts out what is below a cutoff.
    Mask {
        /// The least alpha that is drawn.
        cutoff: f64,
    },
    /// It blends by it.
    Blend,
}

impl From<AlphaMode> for AlphaReport {
    fn from(alpha: AlphaMode) -> Self {
        match alpha {
            AlphaMode::Mask { cutoff } => Self::Mask { cutoff },
            AlphaMode::Blend => Self::Blend,
            _ => Self::Opaque,
        }
    }
}

/// The frames of a set. Frame n is at the set's time, plus n times `duration` over `count`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FramesReport {
    /// How they lie in each file.
    #[serde(flatten)]
    pub layout: FrameLayout,
    /// How many there are.
    pub count: u32,
    /// The width and height of one.
    pub size: [u32; 2],
    /// The seconds that they span.
    pub duration: f64,
}

/// How frames lie in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "layout", rename_all = "lowercase")]
#[non_exhaustive]
pub enum FrameLayout {
    /// In a grid, in reading order.
    Atlas {
        /// The frames in each row.
        columns: u32,
        /// The rows.
        rows: u32,
    },
    /// As the slices of a volume.
    Volume,
}

impl FramesReport {
    pub(crate) fn of(options: &Options, size: Size) -> Option<Self> {
        let frames = options.frames?;
        let layout = match frames {
            Frames::Atlas { columns, rows } => FrameLayout::Atlas { columns, rows },
            _ => FrameLayout::Volume,
        };
        Some(Self {
            layout,
            count: frames.count(),
            size: [size.width, size.height],
            duration: decimal(options.duration),
        })
    }
}

impl fmt::Display for FramesReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { layout, count, size: [width, height], duration } = self;
        match layout {
            FrameLayout::Atlas { columns, rows } => write!(f, "an atlas of {columns}x{rows} frames")?,
            FrameLayout::Volume => write!(f, "a volume of {count} slices")?,
        }
        write!(f, ", each {width}x{height}, over {duration} s")
    }
}

/// How a file's colours are encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ColorSpace {
    /// With the sRGB curve.
    Srgb,
    /// As they are.
    Linear,
}

impl ColorSpace {
    pub(crate) fn of(is_srgb: bool) -> Self {
        if is_srgb { Self::Srgb } else { Self::Linear }
    }
}

impl fmt::Display for ColorSpace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Srgb { "srgb" } else { "linear" })
    }
}

/// The constants of a definition, which a renderer multiplies the maps by.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FactorsReport {
    /// In linear light.
    pub base_color: [f64; 3],
    /// From 0 to 1.
    pub roughness: f64,
    /// From 0 to 1.
    pub metallic: f64,
}

impl FactorsReport {
    /// There is none if all are 1.
    pub(crate) fn of(factors: Factors) -> Option<Self> {
        (factors != Factors::default()).then(|| Self {
            base_color: factors.base_color.map(decimal),
            roughness: decimal(factors.roughness),
            metallic: decimal(factors.metallic),
        })
    }

    pub(super) fn advice(&self) -> String {
        let color = (self.base_color != [1.0; 3]).then(|| ("base colour", Figure::Lanes(self.base_color.to_vec())));
        let numbers = [("roughness", self.roughness), ("metallic", self.metallic)].into_iter();
        let numbers = numbers.filter(|&(_, factor)| factor != 1.0).map(|(name, factor)| (name, Figure::Number(factor)));
        let parts = Vec::from_iter(color.into_iter().chain(numbers).map(|(name, by)| format!("the {name} by {by}")));
        format!("multiply {}", parts.join(" and "))
    }
}

//! What a front end says of a graph before anything is lowered.

use matbake_ir::Size;
use rustc_hash::FxHashSet;

use super::channel::{AlphaMode, Channel, Meaning};
use super::packing::{Packing, Quantity};
use super::tiling::Tiling;
use crate::error::{GraphError, GraphErrorKind, GraphWarning, keyed, printable, suggestion};
use crate::option::OptionId;

/// A graph's channels and maps, and the other facts from which a bake is laid out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Declaration {
    /// Its channels. Their names differ, and so do their [standard](Meaning::is_standard) meanings.
    pub channels: Vec<Channel>,
    /// The maps that it has with no preset, in order. One that holds no bound channel is left out.
    pub maps: Vec<DefaultMap>,
    /// The size that it is baked at, unless the options say otherwise.
    pub size: Size,
    /// The cells of its finest pattern, across and down. Maps with fewer texels are filtered down from a larger bake.
    pub finest_lattice: [u32; 2],
    /// What its opacity means.
    pub alpha: AlphaMode,
    /// The axes along which it is meant to tile. On the others, its planes, filters and normals clamp.
    pub tiling: Tiling,
    /// Why it may fail to tile, if it is meant to. Its bakes then look for seams.
    pub seam_risk: Option<SeamRisk>,
    /// How far a channel may pass a range of 0..=1 unremarked, by default about two 8-bit codes. A narrower range has
    /// that share of its width.
    pub range_tolerance: f32,
    /// How it is meant to be drawn.
    pub appearance: Appearance,
    /// What messages call the place of its outputs, such as `outputs`.
    pub outputs_path: &'static str,
    /// What is valid but probably not meant.
    pub warnings: Vec<GraphWarning>,
}

/// One of the maps that a graph has with no preset.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DefaultMap {
    /// Its name in options, reports and files' names: letters, digits, `_` and `-`.
    pub name: String,
    /// What it holds.
    pub packing: Packing,
    /// Whether, as a plain 8-bit PNG, it keeps the graph's colours in texels of no opacity, as the
    /// format's own baker does. Otherwise those texels take the nearest visible colour.
    pub keeps_clear_colors: bool,
    /// How its values become 8-bit codes. A preset's maps do not follow it, unless no channel has a standard meaning.
    pub rounding: Rounding,
}

/// How a map's values become 8-bit codes, so that it can have the bytes that its format's own baker gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rounding {
    /// To the nearest code. Colours in linear light are dithered, unless the options say otherwise.
    #[default]
    Dithered,
    /// To the nearest code, and never dithered.
    Nearest,
    /// Towards zero to a half float, and then down to a code. Blocks and JPEG, which are not exact anyway, take the nearest.
    TruncatedHalf,
}

/// Why a graph that is meant to tile may not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SeamRisk {
    /// The end of the warning, after "since".
    pub cause: String,
    /// Whether it may go on past an edge otherwise than it begins at the opposite one. A bake then
    /// also lowers it for places past its edges, which finds a seam among other hard edges.
    pub may_not_repeat: bool,
}

/// What a preview or a material file needs beside its channels. None of it changes a texel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Appearance {
    /// The width and height that one repeat was drawn for, if that is known.
    pub tile_metres: Option<[f32; 2]>,
    /// Otherwise, whether a repeat is square at any size. If not, its texels are.
    pub is_square: bool,
    /// Whether both faces are drawn.
    pub double_sided: bool,
    /// The length of a height of 1, as a share of the repeat.
    pub relief: f32,
    /// What the emitted light is multiplied by.
    pub emissive_factor: [f32; 3],
    /// Its index of refraction, if it gives one.
    pub ior: Option<f32>,
    /// What its base colour, roughness and metallic are multiplied by.
    pub factors: Factors,
}

/// The constants by which a renderer multiplies the maps. Only a [definition](crate::Graph::drawn_as) has other than 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Factors {
    /// In linear light.
    pub base_color: [f32; 3],
    /// From 0 to 1.
    pub roughness: f32,
    /// From 0 to 1.
    pub metallic: f32,
}

impl Factors {
    /// Those that change nothing.
    pub const ONE: Self = Self { base_color: [1.0; 3], roughness: 1.0, metallic: 1.0 };
}

impl DefaultMap {
    /// A map.
    pub fn new(name: impl Into<String>, packing: Packing) -> Self {
        Self { name: name.into(), packing, keeps_clear_colors: false, rounding: Rounding::default() }
    }

    /// A map of all of a channel's lanes, with the channel's name.
    pub fn of_channel(channel: &Channel) -> Self {
        Self::new(&channel.name, Packing::of_channel(channel))
    }

    /// Whether a name is safe in the name of a file.
    #[doc(hidden)]
    pub fn is_valid_name(name: &str) -> bool {
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
    }
}

impl SeamRisk {
    /// A risk.
    pub fn new(cause: impl Into<String>, may_not_repeat: bool) -> Self {
        Self { cause: cause.into(), may_not_repeat }
    }
}

impl Declaration {
    /// An opaque graph of 1024 texels a side, with a map for each of these channels.
    pub fn new(channels: Vec<Channel>) -> Self {
        Self {
            maps: channels.iter().map(DefaultMap::of_channel).collect(),
            channels,
            size: Size::new(1024, 1024),
            finest_lattice: [1, 1],
            alpha: AlphaMode::Opaque,
            tiling: Tiling::Both,
            seam_risk: None,
            range_tolerance: 0.01,
            appearance: Appearance {
                tile_metres: None,
                is_square: false,
                double_sided: false,
                relief: 0.0,
                emissive_factor: [1.0; 3],
                ior: None,
                factors: Factors::ONE,
            },
            outputs_path: "outputs",
            warnings: Vec::new(),
        }
    }

    /// The channel with this name.
    pub fn channel(&self, name: &str) -> Option<&Channel> {
        self.channels.iter().find(|channel| channel.name == name)
    }

    /// The position of the channel that holds a standard meaning, and the first lane that does.
    pub fn find(&self, meaning: Meaning) -> Option<(usize, usize)> {
        let position = |meaning| self.channels.iter().position(|channel| channel.meaning == meaning);
        match position(meaning) {
            Some(at) => Some((at, if meaning.is_scalar() { self.channels[at].value_lane } else { 0 })),
            None if meaning == Meaning::Opacity => {
                position(Meaning::BaseColor).filter(|&at| self.channels[at].lanes == 4).map(|at| (at, 3))
            }
            None => None,
        }
    }

    /// The position of the channel that a packing's quantity is read from, and the lane.
    #[doc(hidden)]
    pub fn locate(&self, quantity: &Quantity) -> Option<(usize, usize)> {
        match quantity {
            &Quantity::Meant(meaning, lane) => self.find(meaning).map(|(at, first)| (at, first + lane)),
            Quantity::Named(name, lane) => {
                let at = self.channels.iter().position(|channel| channel.name == *name)?;
                Some((at, lane.unwrap_or(self.channels[at].value_lane)))
            }
            Quantity::NormalLength | Quantity::Zero | Quantity::One => None,
        }
    }

    /// The channels that a packing reads.
    pub fn channels_in(&self, packing: &Packing) -> impl Iterator<Item = &Channel> {
        let places = packing.components().into_iter().filter_map(|component| self.locate(&component.quantity));
        places.map(|(at, _)| &self.channels[at])
    }

    /// Refuses a packing that names a channel which the graph does not declare, or a lane that it lacks.
    #[doc(hidden)]
    pub fn check_packing(&self, packing: &Packing) -> Result<(), String> {
        for component in packing.components() {
            let Quantity::Named(name, lane) = &component.quantity else { continue };
            let Some(channel) = self.channel(name) else {
                let names = Vec::from_iter(self.channels.iter().map(|channel| &*channel.name));
                return Err(format!("there is no channel `{}`{}", printable(name), suggestion(name, &names)));
            };
            if lane.is_none() && channel.meaning == Meaning::Signed && channel.lanes > 1 {
                return Err(format!("`@{name}` is a vector, so name each lane, as in `@{name}.x,@{name}.y`"));
            }
            if lane.is_some_and(|lane| lane >= channel.lanes) {
                return Err(format!("there is no lane `{}`", printable(&component.quantity.to_string())));
            }
        }
        Ok(())
    }

    /// Refuses a name, given by `option`, that is not among those of the `maps` that are made of the graph.
    #[doc(hidden)]
    pub fn check_map(&self, name: &str, maps: &[&str], option: OptionId) -> Result<(), GraphError> {
        if maps.contains(&name) {
            return Ok(());
        }
        let reason = format!("there is no map `{}`{}", printable(name), suggestion(name, maps));
        Err(GraphError::new(self.outputs_path, reason).of_kind(GraphErrorKind::UnknownMap(name.into())).about(option))
    }

    /// Refuses a declaration that breaks a rule which its fields state. Every bake does this.
    pub fn check(&self) -> Result<(), GraphError> {
        let (mut names, mut meanings) = (FxHashSet::default(), FxHashSet::default());
        for channel in &self.channels {
            let is_range = |(least, greatest): (f32, f32)| least < greatest && (greatest - least).is_finite();
            let reason = if !DefaultMap::is_valid_name(&channel.name) {
                "a channel's name has only letters, digits, _ and -"
            } else if !names.insert(&channel.name) {
                "another channel has this name"
            } else if channel.meaning.is_standard() && !meanings.insert(channel.meaning) {
                "another channel has this meaning"
            } else if !(1..=4).contains(&channel.lanes) || channel.value_lane >= channel.lanes {
                "it must have from 1 to 4 lanes, with its value lane among them"
            } else if channel.meaning == Meaning::Normal && channel.lanes < 3 {
                "a normal must have at least 3 lanes"
            } else if channel.meaning == Meaning::AnisotropyDirection && channel.lanes != 2 {
                "a direction must have 2 lanes"
            } else if channel.meaning == Meaning::Signed && channel.range.is_some_and(|(least, most)| least != -most) {
                "the range of a signed channel must be centred on 0"
            } else if !channel.range.is_none_or(is_range) || !channel.default.iter().all(|lane| lane.is_finite()) {
                "its default must be finite, and its range finite and rising"
            } else {
                continue;
            };
            return Err(GraphError::new(keyed("channels", &channel.name), reason));
        }
        names.clear();
        for map in &self.maps {
            let refusal = |reason: &str| GraphError::new(keyed("maps", &map.name), reason);
            if !DefaultMap::is_valid_name(&map.name) {
                return Err(refusal("a map's name has only letters, digits, _ and -"));
            }
            if !names.insert(&map.name) {
                return Err(refusal("another map has this name"));
            }
            self.check_packing(&map.packing).map_err(|reason| refusal(&reason))?;
        }
        match self.alpha {
            AlphaMode::Mask { cutoff } if !(0.0..=1.0).contains(&cutoff) => {
                Err(GraphError::new("alpha", format!("the cutoff must be from 0 to 1, not {cutoff}")))
            }
            _ => Ok(()),
        }
    }
}

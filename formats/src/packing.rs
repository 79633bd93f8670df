//! What goes into each channel of a map.

use std::fmt;
use std::str::FromStr;

/// A quantity of a surface, or a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// A lane of the base colour.
    Base(usize),
    /// The base colour's alpha.
    Opacity,
    /// A lane of the normal, brought into 0..=1. Its y points down the image.
    Normal(usize),
    /// The length of the mean normal, which is 1 at level 0.
    NormalLength,
    /// Ambient occlusion, where 1 is open.
    Occlusion,
    /// Roughness.
    Roughness,
    /// Metalness.
    Metallic,
    /// The height, where 1 is high.
    Height,
    /// A lane of the emitted light.
    Emissive(usize),
    /// 0.
    Zero,
    /// 1.
    One,
}

const NAMES: [(&str, Source); 17] = [
    ("base.r", Source::Base(0)),
    ("base.g", Source::Base(1)),
    ("base.b", Source::Base(2)),
    ("opacity", Source::Opacity),
    ("normal.x", Source::Normal(0)),
    ("normal.y", Source::Normal(1)),
    ("normal.z", Source::Normal(2)),
    ("normal.length", Source::NormalLength),
    ("occlusion", Source::Occlusion),
    ("roughness", Source::Roughness),
    ("metallic", Source::Metallic),
    ("height", Source::Height),
    ("emissive.r", Source::Emissive(0)),
    ("emissive.g", Source::Emissive(1)),
    ("emissive.b", Source::Emissive(2)),
    ("0", Source::Zero),
    ("1", Source::One),
];

/// What one channel holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Channel {
    /// The quantity.
    pub source: Source,
    /// Whether it is taken from 1.
    pub inverted: bool,
}

/// The channels of a map, which parse from text such as `metallic,occlusion,0,1-roughness`.
///
/// There are from one to four. Each is `base.r`, `base.g`, `base.b`, `opacity`, `normal.x`,
/// `normal.y` (which points down), `normal.z`, `normal.length`, `occlusion`, `roughness`,
/// `metallic`, `height`, `emissive.r`, `emissive.g`, `emissive.b`, `0` or `1`, perhaps after `1-`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Packing(Vec<Channel>);

impl Packing {
    /// One channel, or four: a missing blue is 0, and a missing alpha 1.
    #[doc(hidden)]
    pub fn channels(&self) -> Vec<Channel> {
        let rest = [Source::Zero, Source::One].map(|source| Channel { source, inverted: false });
        [&self.0[..], self.0.len().checked_sub(2).map_or(&[], |given| &rest[given..])].concat()
    }
}

impl FromStr for Packing {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let channel = |text: &str| {
            let (name, inverted) = text.trim().strip_prefix("1-").map_or((text.trim(), false), |name| (name, true));
            let unknown =
                || format!("there is no channel {name:?}; expected one of {}", NAMES.map(|row| row.0).join(", "));
            NAMES.iter().find(|row| row.0 == name).map(|&(_, source)| Channel { source, inverted }).ok_or_else(unknown)
        };
        let channels: Vec<Channel> = text.split(',').map(channel).collect::<Result<_, _>>()?;
        if channels.len() > 4 { Err("a map has at most four channels".into()) } else { Ok(Self(channels)) }
    }
}

impl fmt::Display for Packing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |channel: &Channel| {
            let name = NAMES.iter().find(|row| row.1 == channel.source).map_or("", |row| row.0);
            format!("{}{name}", if channel.inverted { "1-" } else { "" })
        };
        f.write_str(&self.0.iter().map(name).collect::<Vec<_>>().join(","))
    }
}

//! Chooses the container and format of a map.

use matbake_formats::Compression;
use matbake_formats::Format::{self, *};
use matbake_formats::file::Container;
use matbake_formats::presets::{Engine, Preset, Usage};
use matbake_graph::plan::{Channel, Declaration, Rounding};

use super::channel_source::{ChannelSource, Kind};
use super::contents::MapContents;
use super::{blocks, byte_formats};
use crate::error::BakeError;
use crate::options::{Depth, MapOptions, OptionError, Remedy, SetOptions};

/// What a map holds, as far as its format cares.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    Colour,
    /// Emitted light, which may pass 1.
    Light,
    Normal,
    Height,
    Scalar,
    /// A channel that is meant as one value and stored as four.
    Grey {
        value_lane: usize,
    },
    Pair,
    Data,
}

impl Content {
    pub fn of(sources: &[ChannelSource], channels: &[Channel]) -> Self {
        let is = |source: &ChannelSource, value: f32| {
            source.kind == Kind::Constant && (source.default == value) != source.inverted
        };
        let [colour @ .., alpha] = sources else { return Self::Data };
        let all = |kind: Kind| colour.iter().all(|source| source.kind == kind);
        let is_lane = |(lane, source): (usize, &ChannelSource)| (source.channel, source.lane) == (alpha.channel, lane);
        let whole_channel = alpha.channel.filter(|_| sources.iter().enumerate().all(is_lane)).map(|at| &channels[at]);
        match colour {
            [] if alpha.kind == Kind::Height => Self::Height,
            [] => Self::Scalar,
            _ if colour.iter().all(ChannelSource::is_linear_light) && alpha.kind == Kind::Constant => Self::Light,
            _ if all(Kind::Base) || all(Kind::Emissive) || all(Kind::Colour) => Self::Colour,
            // Two channels are stored, so the third must be one that a renderer can work out.
            [x, y, z] if all(Kind::Normal) && x.lane + y.lane == 1 && (z.lane, z.inverted) == (2, false) => {
                if is(alpha, 1.0) || (alpha.channel, alpha.lane) == (z.channel, 3) { Self::Normal } else { Self::Data }
            }
            [.., blue] if is(blue, 0.0) && is(alpha, 1.0) => Self::Pair,
            _ => match whole_channel {
                Some(channel) if channel.meaning.is_scalar() => Self::Grey { value_lane: channel.value_lane },
                _ => Self::Data,
            },
        }
    }

    fn usage(self) -> Usage {
        match self {
            Self::Colour | Self::Light => Usage::Colour,
            Self::Height => Usage::Height,
            _ => Usage::Data,
        }
    }

    /// Its formats that are not blocks, best first.
    fn formats(self) -> &'static [Format] {
        const DATA: &[Format] = &[Rgba8Unorm, Rgba16Unorm, Rgba16Float, Rgba32Float];
        const HEIGHT: &[Format] =
            &[R16Unorm, Rgba16Unorm, R32Float, R16Float, Rgba32Float, Rgba16Float, R8Unorm, Rgba8Unorm];
        const SCALAR: &[Format] = &[R8Unorm, Rgba8Unorm, R16Unorm, R16Float, Rgba16Float, R32Float, Rgba32Float];
        match self {
            Self::Colour => &[Rgba8Srgb, Rgba16Srgb, Rgba16Float, Rgba32Float],
            Self::Light => &[Rgba16Float, Rgba32Float, Rgba8Srgb, Rgba16Srgb],
            Self::Height => HEIGHT,
            Self::Scalar => SCALAR,
            Self::Grey { .. } | Self::Normal | Self::Pair | Self::Data => DATA,
        }
    }

    /// Those that come before them if it is signed.
    fn signed_formats(self) -> &'static [Format] {
        match self {
            Self::Scalar => &[R8Snorm, R16Snorm],
            Self::Pair => &[Rg8Snorm, Rg16Snorm],
            _ => &[Rgba8Snorm, Rgba16Snorm],
        }
    }
}

/// The best storage that the options ask for and their engine loads.
pub(super) fn choose(
    map: &MapContents,
    set: &SetOptions,
    declaration: &Declaration,
) -> Result<(Container, Format), BakeError> {
    let (name, content) = (&map.name, map.content);
    let asked = byte_formats::sparing(map, set, declaration)?;
    let engine = set.preset.map(Preset::engine);
    let mut plain = [if map.is_signed() { content.signed_formats() } else { &[] }, content.formats()].concat();
    if map.sources.iter().any(ChannelSource::exceeds_halves) {
        plain.sort_by_key(|format| format.texel().is_half());
    }
    // A map that is to have another baker's bytes has its depth too, even if it holds a height.
    if map.rounding == Rounding::TruncatedHalf && asked.container.is_none_or(|container| container == Container::Png) {
        plain.sort_by_key(|format| format.texel().bits != 8);
    }
    let containers = match asked.container {
        Some(container) => vec![container],
        // Every engine takes emitted light as a PNG and a strength.
        None if content == Content::Light && engine.is_some() && asked.depth.is_none() => vec![Container::Png],
        None => vec![Container::Png, Container::Exr],
    };
    let has_depth = |format: Format| asked.depth.is_none_or(|depth| depth.admits(format));
    let draws = |container, format| engine.is_none_or(|engine| engine.draws(content.usage(), container, format));
    // Blocks are no finer than 8 bits, which turns a height's slopes into terraces.
    let wants_blocks = asked.compress.unwrap_or(set.compresses_by_default() && !map.holds_height());
    let own = set.by_map.get(name).copied().unwrap_or_default();
    let compression = asked.compression.unwrap_or_default();
    if wants_blocks && compression.needs_ktx2() && containers[0] == Container::Dds {
        return Err(BakeError::Set(OptionError::NoContainerForBlocks { compression, asked: set.all.container }));
    }
    let mut blocks = None;
    if wants_blocks && containers[0].is_for_gpus() {
        let choices = blocks::formats(map, declaration, compression, own.compression.is_some())?;
        let best = choices.iter().find(|&&format| draws(containers[0], format)).or(choices.first());
        // A depth that blocks do not have keeps a map out of them.
        blocks = best.copied().filter(|&format| has_depth(format));
    }
    if blocks.is_none() && own.asks_for_blocks() == Some(true) {
        return Err(BakeError::Set(OptionError::MapCannotHaveBlocks { map: name.clone(), compression }));
    }
    let is_compressed = blocks.is_some();
    let formats = if is_compressed { blocks.as_slice() } else { &plain };
    let pairs = formats.iter().flat_map(|&format| containers.iter().map(move |&container| (container, format)));
    let possible: Vec<_> = pairs.filter(|&(container, format)| container.holds(format) && has_depth(format)).collect();
    possible.iter().copied().find(|&(container, format)| draws(container, format)).ok_or_else(|| {
        BakeError::Set(match (possible.first(), set.preset) {
            (Some(&(container, format)), Some(preset)) => {
                let takes_only_uastc = !draws(container, Rgba8Srgb) && draws(container, UastcSrgb);
                let remedy = match (takes_only_uastc && has_depth(UastcSrgb) && !map.holds_height(), is_compressed) {
                    (true, _) => Remedy::Blocks(Compression::Uastc),
                    (false, true) => Remedy::NoBlocks,
                    (false, false) => remedy(content, preset.engine(), asked),
                };
                OptionError::FormatNotDrawn { preset, map: name.clone(), container, format, remedy }
            }
            _ => OptionError::DepthNotHeld { map: name.clone(), container: containers[0] },
        })
    })
}

/// The options that give a map a storage which its engine draws, in the container asked for if that has one.
fn remedy(content: Content, engine: &Engine, asked: MapOptions) -> Remedy {
    let containers = asked.container.into_iter().chain(engine.loaders.iter().map(|loader| loader.container));
    let mut storages =
        containers.flat_map(|container| content.formats().iter().map(move |&format| (container, format)));
    let works = |&(container, format): &(Container, Format)| engine.draws(content.usage(), container, format);
    storages.find(works).map_or(Remedy::LeaveOut, |(container, format)| Remedy::Store {
        container: (container != asked.container.unwrap_or(Container::Png)).then_some(container),
        depth: asked.depth.filter(|depth| !depth.admits(format)).map(|_| Depth::of(format)),
    })
}

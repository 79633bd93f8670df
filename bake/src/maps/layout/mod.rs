//! The maps that a bake makes of a graph: what each holds, and its format and levels.
//!
//! A layout follows from the graph's declaration and the options, and says which channels must be lowered.

mod blocks;
mod byte_formats;
mod channel_source;
mod checks;
mod computed_size;
mod contents;
mod decoding;
mod frames;
mod storage;
mod warnings;

use std::collections::BTreeMap;

use matbake_formats::file::{Container, Encoding};
use matbake_formats::ktx2::Supercompression;
use matbake_formats::png::Space;
use matbake_formats::{Effort, Format, Image};
use matbake_graph::plan::{Channel, ColorSpace, Declaration, Meaning, NODE, Quantity, Rounding};
use matbake_graph::{AlphaMode, Graph, Tiling};
use matbake_ir::Size;

pub(crate) use self::channel_source::{ChannelSource, Kind};
pub use self::checks::{check_lattice, check_size};
use self::contents::MapContents;
pub use self::decoding::Decoding;
use self::storage::Content;
use crate::error::BakeError;
use crate::options::{Frames, OptionError, Options, SetOptions};

/// What is known of a map before it is baked.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MapFile {
    /// Its name in options and reports, such as `base`.
    pub name: String,
    /// What the preset's engine calls it in a file's name, such as `albedo`. Otherwise its name.
    pub suffix: String,
    /// The kind of its file.
    pub container: Container,
    /// How its texels are stored.
    pub format: Format,
    /// Its mip levels, level 0 included.
    pub levels: u32,
    /// Whether its colours are multiplied by its alpha, as a cut-out's are in an EXR with no preset.
    pub is_premultiplied: bool,
}

#[derive(Debug)]
pub(crate) struct Map {
    pub file: MapFile,
    /// One for each channel of its format's texel.
    pub sources: Vec<ChannelSource>,
    /// Whether those of its colour channels that vary are dithered.
    pub is_dithered: bool,
    /// Whether its 8-bit codes are [truncated](Rounding::TruncatedHalf).
    pub is_truncated: bool,
    /// Whether its emitted light is divided by its greatest value, since that may be more than its format holds.
    pub is_scaled: bool,
    /// The least that it is then divided by, so that all frames can have one strength.
    pub least_strength: f32,
    /// Whether the clear texels of its level 0 keep the graph's colours.
    pub keeps_clear_colours: bool,
    /// Whether its alpha is 1 everywhere, so that a file may leave it out. Scheduling the whole bake finds that.
    pub is_opaque: bool,
}

#[derive(Debug)]
pub(crate) struct Layout {
    pub maps: Vec<Map>,
    /// The size of the maps, or of one frame of them.
    pub size: Size,
    pub frames: Option<Frames>,
    /// How many times the width and the height are doubled in the size that is computed.
    doublings: [u32; 2],
    /// The greater of those: the levels that are computed above the maps' own.
    pub skipped: u32,
    /// The graph's finest lattice, if that is why any are.
    pub lattice_above: Option<[u32; 2]>,
    /// The graph's channels, or the one that stands for a node.
    pub channels: Vec<Channel>,
    /// Whether the one map shows a node.
    pub is_of_node: bool,
    /// What mip levels weight the colours by, and widen the roughness by.
    pub opacity: ChannelSource,
    pub normal: [ChannelSource; 3],
    /// The anisotropy's strength and direction, which mip levels average together.
    pub anisotropy: (ChannelSource, [ChannelSource; 2]),
    /// What is odd about the maps.
    pub warnings: Vec<String>,
    /// What errors call the place of the graph's outputs.
    pub outputs_path: &'static str,
    pub alpha: AlphaMode,
    pub tiling: Tiling,
    effort: Effort,
    supercompression: Supercompression,
    linear_png: Space,
    /// Whether a file keeps an alpha that the material reads even if it is 1 everywhere, since the engine would read 0.
    keeps_read_alpha: bool,
}

impl Map {
    pub fn holds_light(&self) -> bool {
        self.sources.iter().any(|source| source.kind == Kind::Emissive)
    }

    /// With no dither, and not premultiplied.
    fn new(contents: MapContents, (container, format): (Container, Format), levels: u32) -> Self {
        let MapContents { name, suffix, sources, content, .. } = contents;
        let sources = match (&sources[..], format.texel().channels, content) {
            (&[grey], 2, _) => vec![grey; 2],
            (&[x, y, ..], 2, _) => vec![x, y],
            (&[grey], 4, _) => vec![grey, grey, grey, ChannelSource::constant(1.0)],
            (_, 1, Content::Grey { value_lane }) => vec![sources[value_lane]],
            (&[first, ..], 1, _) => vec![first],
            _ => sources,
        };
        // BC6H has no sign, and light that is taken from 1 may fall below 0.
        let may_clip = |source: &ChannelSource| !format.texel().is_float || (source.inverted && format.is_compressed());
        Self {
            is_dithered: false,
            is_truncated: false,
            is_scaled: sources.iter().any(|source| source.is_linear_light() && may_clip(source)),
            least_strength: 1.0,
            keeps_clear_colours: false,
            is_opaque: false,
            file: MapFile { name, suffix, container, format, levels, is_premultiplied: false },
            sources,
        }
    }

    /// Encoded colours are stored as the graph gives them, and blocks or JPEG would spend their few bits on the noise.
    fn suits_dither(&self) -> bool {
        !self.sources[0].is_encoded && self.file.format == Format::Rgba8Srgb && self.file.container != Container::Jpeg
    }

    /// The map, stored as the options ask.
    fn stored(
        contents: MapContents,
        size: Size,
        set: &SetOptions,
        declaration: &Declaration,
    ) -> Result<Self, BakeError> {
        let (storage @ (container, format), sides) =
            (storage::choose(&contents, set, declaration)?, [size.width, size.height]);
        if let Some(preset) = set.preset {
            let side = format.block_side();
            if !sides.iter().all(|length| length.is_multiple_of(side)) {
                return Err(BakeError::Set(OptionError::SizeNotInBlocks { preset, size, side }));
            }
            if (preset.engine().takes_for_a_line)(container, sides) {
                return Err(BakeError::Set(OptionError::LoadedAsLine { preset, container, size }));
            }
        }
        let is_plain_png = set.supersample == 1 && storage == (Container::Png, Format::Rgba8Srgb);
        let (keeps_clear_colours, rounding) = (contents.keeps_clear_colours && is_plain_png, contents.rounding);
        let levels = if set.mips && container.is_for_gpus() { Image::whole_chain(sides) } else { 1 };
        let mut map = Self { keeps_clear_colours, ..Self::new(contents, storage, levels) };
        map.is_dithered = set.dither && rounding == Rounding::Dithered && map.suits_dither();
        let is_exact = !format.is_compressed() && container != Container::Jpeg;
        map.is_truncated = rounding == Rounding::TruncatedHalf && is_exact && format.texel().bits == 8;
        // OpenEXR's colours are premultiplied, but the engine of every preset draws them as they are stored.
        map.file.is_premultiplied = container == Container::Exr
            && set.preset.is_none()
            && declaration.alpha != AlphaMode::Opaque
            && has_opacity_in_alpha(&map.sources)
            && map.sources[..3].iter().all(|source| source.kind == Kind::Base);
        Ok(map)
    }
}

impl Options {
    /// The maps that a bake of `graph` makes, in order, unless the options cannot
    /// apply to it. Nothing is lowered.
    pub fn maps(&self, graph: &Graph) -> Result<Vec<MapFile>, BakeError> {
        Ok(Layout::new(graph, self)?.maps.into_iter().map(|map| map.file).collect())
    }
}

impl Layout {
    pub fn new(graph: &Graph, options: &Options) -> Result<Self, BakeError> {
        options.check_frames().map_err(BakeError::Set)?;
        let mut layout = Self::of_one_frame(graph, options)?;
        options.frames.map_or(Ok(()), |frames| layout.lay_out(frames, &options.set))?;
        Ok(layout)
    }

    fn of_one_frame(graph: &Graph, options: &Options) -> Result<Self, BakeError> {
        let (declaration, set, size) = (graph.declaration(), &options.set, options.size.unwrap_or(graph.size()));
        check_size(size)?;
        set.check()?;
        declaration.check()?;
        let Some(node) = &options.node else {
            return Self::of_contents(contents::chosen(declaration, options)?, declaration, size, set);
        };
        if !options.only.is_empty() {
            return Err(BakeError::Unsupported(OptionError::NodeWithOnly));
        }
        if set.preset.is_some() || !set.packings.is_empty() {
            return Err(BakeError::Unsupported(OptionError::NodeWithPacking));
        }
        let meaning = if graph.front_end().is_linear_color(node) { Meaning::Color } else { Meaning::Data };
        Self::of_node(meaning, declaration.outputs_path, size, set)
    }

    /// The layout under a plan that is computed for its floats alone.
    pub fn of_floats(size: Size) -> Result<Self, BakeError> {
        Self::of_node(Meaning::Data, "output", size, &SetOptions::default())
    }

    /// These maps, each with its name, sources and format, with all their levels.
    pub fn of_formats(maps: Vec<(&str, Vec<ChannelSource>, Format)>, declaration: &Declaration, size: Size) -> Self {
        let levels = Image::whole_chain([size.width, size.height]);
        let stored = |(name, sources, format)| {
            let contents = MapContents::new(name, sources, &declaration.channels);
            let map = Map::new(contents, (Container::Ktx2, format), levels);
            Map { is_dithered: map.suits_dither(), ..map }
        };
        Self::of_maps(maps.into_iter().map(stored).collect(), declaration, size, &SetOptions::default())
    }

    fn of_node(meaning: Meaning, outputs_path: &'static str, size: Size, set: &SetOptions) -> Result<Self, BakeError> {
        let mut declaration = Declaration::new(vec![Channel::new(NODE, meaning, ColorSpace::Linear).with_lanes(4)]);
        declaration.outputs_path = outputs_path;
        let maps = vec![MapContents::packed(NODE, &declaration.maps[0].packing, &declaration)];
        contents::check_named_storage(&declaration, set, &maps)?;
        let set = SetOptions { dither: false, ..set.clone() };
        Ok(Self { is_of_node: true, ..Self::of_contents(maps, &declaration, size, &set)? })
    }

    fn of_contents(
        maps: Vec<MapContents>,
        declaration: &Declaration,
        size: Size,
        set: &SetOptions,
    ) -> Result<Self, BakeError> {
        checks::check_supersampling(size, set.supersample)?;
        byte_formats::check_any_suits(&maps, set, declaration)?;
        let stored = maps.into_iter().map(|contents| Map::stored(contents, size, set, declaration));
        let maps: Vec<Map> = stored.collect::<Result<_, _>>()?;
        let is_spared = |map: &&Map| {
            let asked = set.of_map(&map.file.name).compress;
            asked.map_or(map.sources.iter().any(ChannelSource::is_height), |asked| !asked)
        };
        let for_gpus = Vec::from_iter(maps.iter().filter(|map| map.file.container.is_for_gpus()));
        let are_all_spared = !for_gpus.is_empty() && for_gpus.iter().all(is_spared);
        if set.compresses_by_default() && !are_all_spared && !maps.iter().any(|map| map.file.format.is_compressed()) {
            return Err(BakeError::Set(OptionError::NoMapForBlocks { compression: set.asked_compression() }));
        }
        Ok(Self::of_maps(maps, declaration, size, set))
    }

    fn of_maps(maps: Vec<Map>, declaration: &Declaration, size: Size, set: &SetOptions) -> Self {
        let source = |meaning, lane| ChannelSource::of_quantity(&Quantity::Meant(meaning, lane), declaration);
        let minds_gamma = set.preset.is_some_and(|preset| preset.engine().minds_gamma);
        Self {
            warnings: warnings::of(&maps, declaration, size, set.preset),
            maps,
            size,
            skipped: set.supersample.ilog2(),
            doublings: [set.supersample.ilog2(); 2],
            lattice_above: None,
            frames: None,
            channels: declaration.channels.clone(),
            is_of_node: false,
            opacity: source(Meaning::Opacity, 0),
            normal: [0, 1, 2].map(|lane| source(Meaning::Normal, lane)),
            anisotropy: (source(Meaning::Anisotropy, 0), [0, 1].map(|lane| source(Meaning::AnisotropyDirection, lane))),
            outputs_path: declaration.outputs_path,
            alpha: declaration.alpha,
            tiling: declaration.tiling,
            effort: set.effort,
            supercompression: set.supercompression,
            linear_png: if minds_gamma { Space::LinearByComment } else { Space::Linear },
            keeps_read_alpha: set.preset.is_some_and(|preset| preset.engine().reads_missing_alpha_as_0),
        }
    }

    /// The bound channel with this meaning.
    pub fn channel(&self, meaning: Meaning) -> Option<&Channel> {
        self.channels.iter().find(|channel| channel.meaning == meaning && channel.is_bound)
    }

    pub fn image(&self, map: &Map) -> Image {
        let least_kept = match self.alpha {
            AlphaMode::Mask { cutoff } if has_opacity_in_alpha(&map.sources) => Some((cutoff * 255.0).ceil() as u8),
            _ => None,
        };
        Image {
            format: map.file.format,
            size: [self.stored_size().width, self.stored_size().height],
            depth: self.depth(),
            levels: map.file.levels,
            least_kept,
            effort: self.effort,
        }
    }

    pub fn encoding(&self, map: &Map) -> Encoding {
        let space = if map.file.format.is_srgb() { Space::Srgb } else { self.linear_png };
        let meaning_of_alpha = map.sources.get(3).and_then(|alpha| alpha.channel).map(|at| self.channels[at].meaning);
        let is_alpha_read = (self.alpha != AlphaMode::Opaque && has_opacity_in_alpha(&map.sources))
            || matches!(meaning_of_alpha, Some(Meaning::SheenRoughness | Meaning::Color | Meaning::Data));
        Encoding {
            image: self.image(map),
            container: map.file.container,
            supercompression: self.supercompression,
            space,
            is_opaque: map.is_opaque && !(self.keeps_read_alpha && is_alpha_read),
        }
    }

    /// How the numbers of each map are read, for those whose texels are not the numbers themselves.
    pub fn decodings(&self) -> BTreeMap<String, Vec<Decoding>> {
        let of_map =
            |map: &Map| Some((map.file.name.clone(), Decoding::of_map(&map.sources, map.file.format.texel())?));
        self.maps.iter().filter_map(of_map).collect()
    }

    /// Below the computed level, the roughness depends on the normals.
    pub fn reads_normal(&self) -> bool {
        self.maps.iter().any(|map| {
            let is_reduced = self.skipped + map.file.levels > 1;
            let widens =
                |source: &ChannelSource| is_reduced && matches!(source.kind, Kind::Roughness | Kind::NormalLength);
            map.sources.iter().any(|source| source.kind == Kind::Normal || widens(source))
        })
    }

    /// The names of the channels that must be lowered. Colours are weighted by the opacity.
    pub fn needed_channels(&self) -> Vec<&str> {
        let sources = || self.maps.iter().flat_map(|map| &map.sources);
        let opacity = sources().any(|source| source.kind == Kind::Base).then_some(&self.opacity);
        let normal = self.reads_normal().then_some(&self.normal[0]);
        let is_anisotropy = |source: &ChannelSource| matches!(source.kind, Kind::Anisotropy | Kind::Direction);
        let anisotropy = sources().any(is_anisotropy).then_some([&self.anisotropy.0, &self.anisotropy.1[0]]);
        let all = sources().chain(opacity).chain(normal).chain(anisotropy.into_iter().flatten());
        let mut is_needed = vec![false; self.channels.len()];
        all.filter_map(|source| source.channel).for_each(|at| is_needed[at] = true);
        let needed = self.channels.iter().zip(is_needed).filter(|&(channel, is_needed)| is_needed && channel.is_bound);
        needed.map(|(channel, _)| &*channel.name).collect()
    }
}

fn has_opacity_in_alpha(sources: &[ChannelSource]) -> bool {
    matches!(sources, [_, _, _, ChannelSource { kind: Kind::Opacity, inverted: false, .. }])
}

pub(crate) fn halved(size: Size, level: u32) -> Size {
    let [width, height] = Image::halved([size.width, size.height], level);
    Size::new(width, height)
}

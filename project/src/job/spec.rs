//! The fields of a job.

use std::collections::BTreeMap;

use matbake_bake::{Backend, Compression, Container, Depth, Effort, Frames, Options, Packing, Preset, Size};

use super::pattern::NamePattern;
use crate::error::OptionKey;
use crate::input::{Input, ParamSetting};

/// What to bake, and how to store it. Its defaults are those of the command line.
///
/// The usual options have methods that chain, and every option is a field:
///
/// ```
/// # use matbake_bake::{Container, Depth, Preset};
/// # use matbake_project::JobSpec;
/// let mut job = JobSpec::new("library:asphalt").size(512).preset(Preset::Bevy).param("wet", 0.5);
/// job.format.set("height", Container::Exr);
/// job.depth.set("height", Depth::Float);
/// job.validate()?;
/// # Ok::<(), matbake_project::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct JobSpec {
    /// The graphs. Each graph of each input gives one set.
    pub inputs: Vec<Input>,
    /// More graphs for subgraphs and keys to name: files, or folders of them. For a Material Maker file they are
    /// where its node definitions are, and for a MaterialX document its search path.
    pub libraries: Vec<Input>,
    /// The key of the one graph to take from an input that holds several, or a MaterialX document's material or tile.
    pub graph: Option<String>,
    /// Values for parameters. Each goes to the graphs that have it, and is an error if none does.
    pub params: Vec<(String, ParamSetting)>,
    /// The size of the maps. The default is the graph's own.
    pub size: Option<Size>,
    /// The maps to bake. The default, an empty list, means all.
    pub only: Vec<String>,
    /// The id of a node to bake instead of the maps.
    pub node: Option<String>,
    /// Reseeds everything random in the graph. The default, 0, changes nothing.
    pub seed: u64,
    /// The time in seconds that a `Time` node gives, in the first frame if there are several. The default is 0.
    pub time: f32,
    /// Bakes the graph at several times, into an atlas or a volume. `size` is then that of one frame.
    pub frames: Option<Frames>,
    /// The seconds that the frames span, which is the length of a loop. The default is 1.
    pub duration: Option<f32>,
    /// Whether the frames make a volume, whatever `frames` says of their layout.
    pub volume: bool,
    /// A graph that expands to more ops than this is refused.
    pub max_ops: usize,
    /// The engine whose packing, file names and material file the set has.
    pub preset: Option<Preset>,
    /// Whether the baked document of a MaterialX input has each input's mean value, and no images.
    pub average: bool,
    /// Maps of your own, by name.
    pub pack: BTreeMap<String, Packing>,
    /// The kind of each map's file. The default is PNG, and EXR for what needs it.
    pub format: PerMap<Container>,
    /// Whether the `gltf` preset writes one `.glb` with its maps inside, in place of a `.gltf` and their files. In
    /// text this is `glb` among the formats.
    pub glb: bool,
    /// The precision of each map's channels.
    pub depth: PerMap<Depth>,
    /// The block compression of maps in KTX2 and DDS, or `None` for none. A choice for all maps spares the height.
    pub compress: PerMap<Option<Compression>>,
    /// How long the encoders of blocks and of WebP search.
    pub effort: Option<Effort>,
    /// Whether 8-bit colours are dithered, as they are by default.
    pub dither: bool,
    /// Whether KTX2 and DDS files have mip levels, as they do by default.
    pub mips: bool,
    /// 1, or 2, 4 or 8 to bake so many times larger and write the mip level of the size asked for.
    pub supersample: u32,
    /// The zstd level of KTX2 files, from 1 to 19, or 0 for none. The default is a fast one.
    pub zstd: Option<i32>,
    /// The names of the files. The default is the preset's, or else `{map}`.
    pub name_pattern: Option<NamePattern>,
    /// The backend, in place of that of the [`Context`](crate::Context).
    pub backend: Option<Backend>,
    /// Whether a warning is an error, so that the set which it is about is not written.
    pub deny_warnings: bool,
}

/// A choice for every map, and other choices for single maps.
#[derive(Clone, Debug)]
pub struct PerMap<T> {
    /// For the maps that have none of their own. With `None`, each gets what suits it.
    pub all: Option<T>,
    /// By a map's name, in any case. A later choice for a map replaces an earlier one.
    pub maps: Vec<(String, T)>,
}

impl<T> PerMap<T> {
    /// Chooses for one map.
    pub fn set(&mut self, map: impl Into<String>, choice: T) {
        self.maps.push((map.into(), choice));
    }
}

impl<T> Default for PerMap<T> {
    fn default() -> Self {
        Self { all: None, maps: Vec::new() }
    }
}

/// A job with no inputs.
impl Default for JobSpec {
    fn default() -> Self {
        Self {
            inputs: Vec::new(),
            libraries: Vec::new(),
            graph: None,
            params: Vec::new(),
            size: None,
            only: Vec::new(),
            node: None,
            seed: 0,
            time: 0.0,
            frames: None,
            duration: None,
            volume: false,
            max_ops: Options::default().max_ops,
            preset: None,
            average: false,
            pack: BTreeMap::new(),
            format: PerMap::default(),
            glb: false,
            depth: PerMap::default(),
            compress: PerMap::default(),
            effort: None,
            dither: true,
            mips: true,
            supersample: 1,
            zstd: None,
            name_pattern: None,
            backend: None,
            deny_warnings: false,
        }
    }
}

impl JobSpec {
    /// The job of baking a file, or a key such as `library:brick`.
    pub fn new(input: impl Into<Input>) -> Self {
        Self::default().input(input)
    }

    /// Adds an input.
    #[must_use]
    pub fn input(mut self, input: impl Into<Input>) -> Self {
        self.inputs.push(input.into());
        self
    }

    /// Adds a library: a file, or a folder of them.
    #[must_use]
    pub fn library(mut self, library: impl Into<Input>) -> Self {
        self.libraries.push(library.into());
        self
    }

    /// Sets a parameter.
    #[must_use]
    pub fn param(mut self, name: impl Into<String>, value: impl Into<ParamSetting>) -> Self {
        self.params.push((name.into(), value.into()));
        self
    }

    /// Makes the maps squares of this side.
    #[must_use]
    pub fn size(self, side: u32) -> Self {
        Self { size: Some(Size::new(side, side)), ..self }
    }

    /// Sets the seed.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Bakes several frames.
    #[must_use]
    pub fn frames(self, frames: Frames) -> Self {
        Self { frames: Some(frames), ..self }
    }

    /// Makes the set for an engine.
    #[must_use]
    pub fn preset(self, preset: Preset) -> Self {
        Self { preset: Some(preset), ..self }
    }

    /// Sets the kind of every map's file.
    #[must_use]
    pub fn format(mut self, container: Container) -> Self {
        self.format.all = Some(container);
        self
    }

    /// Sets the block compression of every map but the height.
    #[must_use]
    pub fn compress(mut self, compression: Compression) -> Self {
        self.compress.all = Some(Some(compression));
        self
    }

    /// Makes the set one `.glb`, with the `gltf` preset.
    #[must_use]
    pub fn glb(self) -> Self {
        Self { preset: Some(Preset::Gltf), glb: true, ..self }
    }

    /// Any option that it has which only a graph can take, and not definitions or IR text.
    pub(crate) fn graph_only_option(&self) -> Option<OptionKey> {
        let given = [
            (OptionKey::Size, self.size.is_some()),
            (OptionKey::Only, !self.only.is_empty()),
            (OptionKey::Node, self.node.is_some()),
            (OptionKey::Seed, self.seed != 0),
            (OptionKey::Time, self.time != 0.0),
            (OptionKey::Params, !self.params.is_empty()),
            (OptionKey::Graph, self.graph.is_some()),
        ];
        given.into_iter().find_map(|(option, is_given)| is_given.then_some(option))
    }
}

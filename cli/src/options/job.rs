//! The options that fill a job.

use std::path::PathBuf;

use clap::Args;
use matbake::project::{JobSpec, OptionKey, spelling};
use matbake::{Options, Size};

use super::inputs::inputs;
use crate::failure::Failure;

/// The options that decide the texels.
#[derive(Args)]
pub struct GraphArgs {
    /// N for a square, or WxH, where 2k is 2048; each side from 1 to 16384 [default: a molen or Material Maker graph's own; else 1024, or what its lattice needs]
    #[arg(long, value_parser = spelling::size)]
    size: Option<Size>,
    /// Just these maps
    #[arg(long, value_name = "MAP,...", value_delimiter = ',')]
    only: Vec<String>,
    /// Bake one node or extra instead, or a MaterialX input or output such as SHADER/base_color, and report its least, mean and greatest value
    #[arg(long, value_name = "ID", conflicts_with = "only")]
    node: Option<String>,
    /// Reseed every node. 0 changes nothing
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The time that the graph reads, or that of the first frame
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, value_parser = spelling::seconds, allow_negative_numbers = true)]
    time: f32,
    /// Set a parameter. A colour is #rrggbb (sRGB) or r,g,b (linear), and a choice is its name; repeatable
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// Just this graph of a library, or this material or UDIM tile of a MaterialX document
    #[arg(long, value_name = "KEY")]
    graph: Option<String>,
    /// More graphs and modules for `use`, subgraphs and keys to name: a file, or a folder of them. Also Material Maker's nodes folder or installation, or a folder for MaterialX's search path; repeatable
    #[arg(long, value_name = "FILE|DIR")]
    pub library: Vec<PathBuf>,
    /// Refuse a graph that expands to more ops
    #[arg(long, value_name = "N", default_value_t = Options::default().max_ops)]
    max_ops: usize,
}

/// The options that decide how the maps are packed and stored.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct OutputArgs {
    /// png, ktx2, dds, exr, tga, webp or jpeg, for every map that suits it or as MAP=FORMAT; also glb, to put a gltf set in one file; repeatable [default: png, and exr for what needs it]
    #[arg(long, value_name = "[MAP=]FORMAT")]
    format: Vec<String>,
    /// The bits of a channel: 8, 16, 16f or 32f, for every map or as MAP=DEPTH; repeatable
    #[arg(long, value_name = "[MAP=]DEPTH")]
    depth: Vec<String>,
    /// Blocks for each map but a height, in KTX2 or DDS: none, bc for the kind that suits each, or bc1, bc3, bc4, bc5, bc6h or bc7; in KTX2, astc, astc-6x6 or uastc; or as MAP=KIND; repeatable [default: none]
    #[arg(long, value_name = "[MAP=]KIND")]
    compress: Vec<String>,
    /// How long the encoders of blocks and WebP search: fast, default or best
    #[arg(long, value_name = "EFFORT")]
    effort: Option<String>,
    /// Round 8-bit colours instead of dithering them
    #[arg(long)]
    no_dither: bool,
    /// gltf, godot, unreal, unity-urp, unity-hdrp, bevy, materialx or usd: that engine's packing and names. Of a .mtlx file, materialx writes the baked document
    #[arg(long, value_name = "ENGINE")]
    preset: Option<String>,
    /// In a baked MaterialX document, give each input its mean value and write no images
    #[arg(long)]
    average: bool,
    /// A map of your own, such as mask=metallic,occlusion,0,1-roughness; repeatable
    #[arg(long, value_name = "MAP=CHANNELS")]
    pack: Vec<String>,
    /// The files' names, less the extension, with {name}, {map}, {width}, {height} and {seed}
    #[arg(long, value_name = "PATTERN")]
    name_pattern: Option<String>,
    /// Leave the mip levels out of KTX2 and DDS files
    #[arg(long)]
    no_mips: bool,
    /// Bake 2, 4 or 8 times larger and write the mip level of the size asked for, which smooths hard edges
    #[arg(long, value_name = "N", value_parser = spelling::factor)]
    supersample: Option<u32>,
    /// The zstd level of KTX2 files, from 1 to 19, or 0 for none [default: a fast one]
    #[arg(long, value_name = "LEVEL")]
    zstd: Option<i32>,
    /// Bake N frames of --size into one atlas, or so many as COLUMNSxROWS
    #[arg(long, value_name = "N")]
    frames: Option<String>,
    /// The time that the frames span. The last comes one step before its end, so a loop does not repeat the first [default: 1]
    #[arg(long, value_name = "SECONDS", value_parser = spelling::seconds, allow_negative_numbers = true)]
    duration: Option<f32>,
    /// Store the frames as the slices of a volume, in KTX2 or DDS
    #[arg(long)]
    volume: bool,
}

#[derive(Clone, Copy, Default, Args)]
pub struct WarningArgs {
    /// Fail if there is a warning, and write nothing of what it is about
    #[arg(long)]
    pub deny_warnings: bool,
}

impl GraphArgs {
    pub fn job(&self, paths: &[PathBuf], warnings: WarningArgs) -> Result<JobSpec, Failure> {
        let mut job = JobSpec::default();
        self.set.iter().try_for_each(|setting| job.set_option(OptionKey::Params, setting))?;
        (job.inputs, job.libraries, job.graph) = (inputs(paths)?, inputs(&self.library)?, self.graph.clone());
        (job.size, job.only, job.node) = (self.size, self.only.clone(), self.node.clone());
        (job.seed, job.max_ops, job.deny_warnings) = (self.seed, self.max_ops, warnings.deny_warnings);
        job.time = self.time;
        Ok(job)
    }
}

impl OutputArgs {
    pub fn add_to(&self, mut job: JobSpec) -> Result<JobSpec, Failure> {
        for (option, texts) in [
            (OptionKey::Preset, self.preset.as_slice()),
            (OptionKey::Pack, &self.pack),
            (OptionKey::Format, &self.format),
            (OptionKey::Depth, &self.depth),
            (OptionKey::Compress, &self.compress),
            (OptionKey::Effort, self.effort.as_slice()),
            (OptionKey::NamePattern, self.name_pattern.as_slice()),
            (OptionKey::Frames, self.frames.as_slice()),
        ] {
            texts.iter().try_for_each(|text| job.set_option(option, text))?;
        }
        (job.dither, job.mips) = (!self.no_dither, !self.no_mips);
        (job.supersample, job.zstd) = (self.supersample.unwrap_or(job.supersample), self.zstd);
        (job.duration, job.volume, job.average) = (self.duration, self.volume, self.average);
        job.validate()?;
        Ok(job)
    }
}

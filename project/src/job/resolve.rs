//! Checks a job's options together, and turns them into those of a bake.

use matbake_bake::ktx2::Supercompression;
use matbake_bake::{BakeError, Container, Frames, MapOptions, Options, Preset, SetOptions};

use super::pattern::NamePattern;
use super::spec::{JobSpec, PerMap};
use crate::error::{Error, Message, OptionKey, Result, message};
use crate::report::FileReport;
use crate::spelling::map_name;

/// The options of a job that makes sense. Jobs that mean the same print alike here.
#[derive(Clone, Debug)]
pub struct Resolved {
    pub options: Options,
    pub pattern: NamePattern,
    pub glb: bool,
    pub average: bool,
}

impl JobSpec {
    /// Refuses options that could apply to no graph. It reads no file. Every bake does this too.
    pub fn validate(&self) -> Result<()> {
        self.resolve().map(drop)
    }

    /// What a [`Baker`](matbake_bake::Baker) takes to bake one of its [graphs](Self::graphs) into memory.
    pub fn options(&self) -> Result<Options> {
        Ok(self.resolve()?.options)
    }

    /// Those of its options that decide the texels, and not how they are packed and stored.
    pub(crate) fn texel_options(&self) -> Options {
        let mut options = Options::default();
        options.size = self.size;
        options.only = self.only.iter().map(|map| map_name(map, self.pack.keys())).collect();
        options.node = self.node.clone();
        options.seed = self.seed;
        options.time = self.time;
        options.max_ops = self.max_ops;
        options
    }

    pub(crate) fn resolve(&self) -> Result<Resolved> {
        let mut options = self.texel_options();
        options.set = self.set_options()?;
        self.add_frames(&mut options)?;
        let refuse_pack = |why: String| Err(Error::invalid(message![OptionKey::Pack, ": ", why]));
        if self.pack.contains_key(FileReport::MATERIAL) {
            let name = FileReport::MATERIAL;
            return refuse_pack(format!("`{name}` stands for the material file; give your map another name"));
        }
        let engine = self.preset.map(Preset::engine);
        if let Some(engine) = engine.filter(|engine| engine.material.is_some())
            && let Some([map, ..]) = engine.maps.iter().find(|[map, ..]| self.pack.contains_key(*map))
        {
            let title = engine.title;
            return refuse_pack(format!("{title}'s material file needs `{map}` as it is; give yours another name"));
        }
        if self.glb && self.preset != Some(Preset::Gltf) {
            return Err(Error::invalid(message![(OptionKey::Format, "glb"), " needs ", (OptionKey::Preset, "gltf")]));
        }
        if self.average && self.preset != Some(Preset::Materialx) {
            return Err(Error::invalid(message![OptionKey::Average, " needs ", (OptionKey::Preset, "materialx")]));
        }
        let usual =
            || engine.map_or("{map}", |engine| engine.names).parse().map_err(|cause: String| Error::system(cause));
        let pattern = self.name_pattern.clone().map_or_else(usual, Ok)?;
        Ok(Resolved { options, pattern, glb: self.glb, average: self.average })
    }

    fn add_frames(&self, options: &mut Options) -> Result<()> {
        let of_frames = [(OptionKey::Duration, self.duration.is_some()), (OptionKey::Volume, self.volume)];
        if let Some((option, _)) = of_frames.into_iter().find(|&(_, is_given)| is_given && self.frames.is_none()) {
            return Err(Error::invalid(message![
                option,
                " applies only to several frames; add ",
                (OptionKey::Frames, "16")
            ]));
        }
        options.frames =
            self.frames.map(|frames| if self.volume { Frames::Volume { depth: frames.count() } } else { frames });
        options.duration = self.duration.unwrap_or(options.duration);
        Ok(options.check_frames().map_err(BakeError::Set)?)
    }

    fn set_options(&self) -> Result<SetOptions> {
        let mut set = SetOptions::default();
        (set.preset, set.packings) = (self.preset, self.pack.clone());
        (set.dither, set.mips, set.supersample) = (self.dither, self.mips, self.supersample);
        (set.all.container, set.all.depth) = (self.format.all, self.depth.all);
        set.all.compression = self.compress.all.flatten();
        (set.compress, set.effort) = (set.all.compression.is_some(), self.effort.unwrap_or_default());
        choose_by_map(&mut set, &self.format, |map, container| map.container = Some(container));
        choose_by_map(&mut set, &self.depth, |map, depth| map.depth = Some(depth));
        choose_by_map(&mut set, &self.compress, |map, kind| {
            (map.compress, map.compression) = (Some(kind.is_some()), kind)
        });

        let has_ktx2 = set.containers().any(|container| container == Container::Ktx2);
        let add = |format| Message::from((OptionKey::Format, format));
        set.supercompression = match self.zstd {
            Some(0) => Supercompression::None,
            Some(_) if !has_ktx2 => {
                return Err(Error::invalid(message![OptionKey::Zstd, " applies only to KTX2; add ", add("ktx2")]));
            }
            Some(level) => Supercompression::ZstdLevel(level),
            // A build without zstd refuses it even where no file would use it.
            None if !has_ktx2 && !cfg!(feature = "zstd") => Supercompression::None,
            None => Supercompression::Zstd,
        };
        set.check()?;
        if self.effort.is_some() && !set.asks_for_blocks() && !set.containers().any(|asked| asked == Container::Webp) {
            let blocks = Message::from((OptionKey::Compress, "bc"));
            return Err(Error::invalid(message![OptionKey::Effort, " applies only to blocks and WebP; add ", blocks]));
        }
        if !self.mips && !set.containers().any(Container::is_for_gpus) {
            let advice = message!["add ", add("ktx2"), " or ", add("dds")];
            return Err(Error::invalid(message![OptionKey::Mips, " applies only to KTX2 and DDS; ", advice]));
        }
        Ok(set)
    }
}

fn choose_by_map<T: Copy>(set: &mut SetOptions, choices: &PerMap<T>, choose: fn(&mut MapOptions, T)) {
    for (map, choice) in &choices.maps {
        choose(set.by_map.entry(map_name(map, set.packings.keys())).or_default(), *choice);
    }
}

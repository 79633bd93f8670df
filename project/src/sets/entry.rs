//! Makes the report of a set.

use std::path::{Path, PathBuf};
use std::time::Duration;

use matbake_bake::{Defects, MapFile, PreparedBake, Report, Spread};
use matbake_formats::material::Look;
use matbake_graph::plan::{Meaning, Tiling};

use super::material::Emission;
use super::spec::SetSpec;
use crate::error::Result;
use crate::report::{
    ColorSpace, FactorsReport, Figure, FileReport, FramesReport, Milliseconds, NodeReport, PendingFile, PendingSet,
    SetReport, SetStatus, decimal, params_of,
};
use crate::staging::StagedFile;

impl SetSpec<'_> {
    /// For a bake that a dry run would have done.
    pub fn pending(&self, bake: &PreparedBake<'_>, folder: &Path) -> Result<PendingSet> {
        let (maps, names) = self.files()?;
        let maps = maps.iter().map(|map| &*map.name).chain([FileReport::MATERIAL]);
        let paths = names.iter().map(|name| folder.join(name));
        let Report { size, ops, planes, warnings, .. } = bake.report();
        Ok(PendingSet {
            name: self.name.to_owned(),
            size: [size.width, size.height],
            ops: *ops,
            planes: *planes,
            files: maps.zip(paths).map(|(map, path)| PendingFile { map: map.to_owned(), path }).collect(),
            params: params_of(self.graph),
            warnings: warnings.clone(),
        })
    }

    /// The report of an earlier bake that lowering has shown to be equal to this one. Its graph may have had other
    /// parameters and warnings.
    pub fn reusing(
        &self,
        earlier: SetReport,
        bake: &PreparedBake<'_>,
        paths: impl Iterator<Item = PathBuf>,
        total: Duration,
    ) -> SetReport {
        let mut report = earlier.reused(self.name, paths, total);
        let ranges = report.out_of_range.iter();
        let ranges = ranges.map(|(output, &[least, greatest])| (output.clone(), (least as f32, greatest as f32)));
        let (seams, image_seams) = (report.seams, report.image_seams.clone());
        report.warnings = bake.warnings_with(&Defects { out_of_range: ranges.collect(), seams, image_seams });
        report.params = params_of(self.graph);
        // A graph that does not move has the same bytes at any time.
        (report.time, report.frames) = (self.time(), FramesReport::of(&self.job.options, bake.report().frame_size));
        report.ms.lower = Milliseconds::of(self.reading + bake.report().timings.lower);
        report
    }

    /// For a bake that has run. The files are those of the maps, and then any material file.
    pub(super) fn report(
        &self,
        baked: Report,
        look: &Look,
        (maps, files): (&[MapFile], &[StagedFile]),
        total: Duration,
    ) -> SetReport {
        let range = |(least, greatest): (f32, f32)| [least, greatest].map(decimal);
        let emission = match baked.emissive_strengths.is_empty() {
            true => Emission::NONE,
            false => Emission::of(self.graph, baked.emissive_strength),
        };
        let mut channels = self.graph.declaration().channels.iter();
        let has_height = channels.any(|channel| channel.meaning == Meaning::Height && channel.is_bound);
        SetReport {
            name: self.name.to_owned(),
            status: SetStatus::Baked,
            files: files.iter().enumerate().map(|(at, file)| self.file_report(&baked, file, maps.get(at))).collect(),
            backend: baked.backend,
            size: [baked.size.width, baked.size.height],
            computed_size: (baked.computed_size != baked.frame_size)
                .then_some([baked.computed_size.width, baked.computed_size.height]),
            time: self.time(),
            frames: FramesReport::of(&self.job.options, baked.frame_size),
            ops: baked.ops,
            ops_per_output: baked.ops_per_output,
            planes: baked.planes,
            planes_cached: baked.planes_cached,
            ms: Milliseconds {
                lower: Milliseconds::of(self.reading + baked.timings.lower),
                compile: Milliseconds::of(baked.timings.compile),
                run: Milliseconds::of(baked.timings.run),
                encode: Milliseconds::of(baked.timings.encode),
                total: Milliseconds::of(total),
            },
            height_range: baked.height_range.map(range),
            height_scale: has_height.then(|| decimal(look.height_scale)),
            height_metres: look.height_metres().filter(|_| has_height).map(decimal),
            out_of_range: baked.defects.out_of_range.into_iter().map(|(output, ends)| (output, range(ends))).collect(),
            seams: baked.defects.seams,
            image_seams: baked.defects.image_seams,
            fallbacks: baked.fallbacks,
            cut_flag: baked.cut_flag,
            alpha: self.graph.alpha().into(),
            double_sided: look.double_sided,
            tiling: Tiling::of_axes(look.clamps.map(|clamps| !clamps)),
            tile_metres: look.tile_metres.map(|tile| tile.map(decimal)),
            emissive_factor: emission.factor.map(decimal),
            emissive_strength: decimal(emission.strength),
            ior: look.ior.map(decimal),
            factors: FactorsReport::of(look.factors),
            constant_maps: (baked.constant_maps.into_iter())
                .map(|(map, value)| (map, value.into_iter().map(decimal).collect()))
                .collect(),
            params: params_of(self.graph),
            warnings: baked.warnings,
            node: self.job.options.node.as_ref().map(|id| node_report(id, &baked.node_values)),
        }
    }

    fn time(&self) -> Option<f64> {
        (self.job.options.time != 0.0).then(|| decimal(self.job.options.time))
    }

    fn file_report(&self, baked: &Report, file: &StagedFile, map: Option<&MapFile>) -> FileReport {
        let plain =
            FileReport::new(map.map_or(FileReport::MATERIAL, |map| &map.name), file.target.clone(), file.hash());
        let Some(map) = map else { return plain };
        let emission = baked.emissive_strengths.get(&map.name).map(|&strength| Emission::of(self.graph, strength));
        let decodings = baked.decodings.get(&map.name);
        FileReport {
            scale: decodings.map(|channels| channels.iter().map(|channel| channel.scale).collect()),
            bias: decodings.map(|channels| channels.iter().map(|channel| channel.bias).collect()),
            format: Some(format!("{:?}", map.format)),
            color_space: Some(ColorSpace::of(map.format.is_srgb())),
            levels: Some(map.levels),
            premultiplied: map.is_premultiplied,
            emissive_factor: emission.as_ref().map(|emission| emission.factor.map(decimal)),
            emissive_strength: emission.map(|emission| decimal(emission.strength)),
            ..plain
        }
    }
}

fn node_report(id: &str, lanes: &[Spread]) -> NodeReport {
    let figure = |of: fn(&Spread) -> f32| match lanes {
        [only] => Figure::Number(decimal(of(only))),
        _ => Figure::Lanes(lanes.iter().map(|lane| decimal(of(lane))).collect()),
    };
    let (min, mean, max) = (figure(|lane| lane.least), figure(|lane| lane.mean), figure(|lane| lane.greatest));
    NodeReport { id: id.to_owned(), min, mean, max }
}

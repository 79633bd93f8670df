//! The set that is a baked MaterialX document: an image for each shader input that varies, in each UDIM tile.
//!
//! Whether an input leaves 0..=1, or has one value after all, shows only in its texels. So each image is baked as if it
//! did neither. One that was clipped is then baked again, scaled to fit, and one that is flat becomes a value.

use std::borrow::Cow;
use std::collections::BTreeMap;

use matbake_bake::{Baker, Container, Depth, MapFile, Options, PreparedBake, Report};
use matbake_graph::Graph;
use matbake_mtlx::{BakedMaterial, Stored};
use web_time::Instant;

use super::spec::SetSpec;
use super::writer::SetWriter;
use crate::digest;
use crate::error::{OptionKey, Result, message};
use crate::report::SetReport;
use crate::staging::StagedFile;

impl SetSpec<'_> {
    pub(super) fn baked_material(&self) -> Option<&BakedMaterial> {
        self.graph.downcast_ref()
    }

    /// Refuses what a baked document cannot have, and what only it can.
    pub(super) fn check_document_options(&self) -> Result<()> {
        let options = &self.job.options;
        if self.baked_material().is_none() {
            let refusal = || self.origin.refusal(message![OptionKey::Average, " applies only to a MaterialX document"]);
            return if self.job.average { Err(refusal()) } else { Ok(()) };
        }
        let given = [
            (OptionKey::Only, !options.only.is_empty()),
            (OptionKey::Pack, !options.set.packings.is_empty()),
            (OptionKey::Frames, options.frames.is_some()),
        ];
        let why = " cannot apply to a baked document, which has one image for each input that varies";
        given
            .iter()
            .find(|(_, is_given)| *is_given)
            .map_or(Ok(()), |&(option, _)| Err(self.origin.refusal(message![option, why])))
    }

    /// Those of the job, with 16 bits for each PNG of a baked document that 8 would not do for.
    pub(super) fn options(&self) -> Cow<'_, Options> {
        let mut options = Cow::Borrowed(&self.job.options);
        for map in self.baked_material().map(BakedMaterial::fine_maps).unwrap_or_default() {
            let set = &mut options.to_mut().set;
            let own = set.by_map.entry(map).or_default();
            let is_png = own.container.or(set.all.container).is_none_or(|container| container == Container::Png);
            own.depth = own.depth.or(set.all.depth).or(is_png.then_some(Depth::Sixteen));
        }
        options
    }

    /// Lowers just these maps. Tiles are baked one at a time, so that only the images of one are in memory.
    pub(super) fn prepare_maps<'b>(&self, baker: &'b Baker, maps: Vec<String>) -> Result<PreparedBake<'b>> {
        let mut options = self.options().into_owned();
        options.only = maps;
        baker.prepare(self.graph, &options).map_err(|error| self.origin.error(error))
    }

    /// All that decides the set beside the bake of its first tile.
    pub(super) fn document_key(&self, material: &BakedMaterial, baker: &Baker) -> Result<String> {
        let mut key = self.document(material, &self.staged_files()?.0, &BTreeMap::new());
        for maps in material.maps_by_tile().into_iter().skip(1) {
            key += &digest::of(self.prepare_maps(baker, maps)?.identity());
        }
        Ok(format!("{key} {}", self.job.average))
    }

    /// Its text, where the maps that have `values` need no image.
    fn document(&self, material: &BakedMaterial, maps: &[MapFile], values: &BTreeMap<String, Vec<f32>>) -> String {
        let maps: BTreeMap<&str, &MapFile> = maps.iter().map(|map| (&*map.name, map)).collect();
        material.write(&|name, suffix| match (values.get(name), maps.get(name)) {
            (None, Some(map)) => Stored::Image { file: self.file_name(map, suffix), is_srgb: map.format.is_srgb() },
            (value, _) => Stored::Value(value.cloned().unwrap_or_default()),
        })
    }
}

/// What the bakes of a document's tiles have given so far.
struct Gathered {
    report: Report,
    files: BTreeMap<String, StagedFile>,
    /// The least and greatest value of each map that was clipped.
    clipped: BTreeMap<String, (f32, f32)>,
    /// The value of each map that is flat, or the mean of each.
    values: BTreeMap<String, Vec<f32>>,
}

impl SetWriter<'_> {
    /// `first` is the bake of the first tile.
    pub(super) fn bake_document(
        &self,
        spec: &SetSpec<'_>,
        material: &BakedMaterial,
        first: PreparedBake<'_>,
        baker: &Baker,
    ) -> Result<(Vec<StagedFile>, SetReport)> {
        let (start, report) = (Instant::now(), first.report().clone());
        let (lowering, (files, clipped, values)) = (report.elapsed, Default::default());
        let mut gathered = Gathered { report, files, clipped, values };
        // It stays so if every input is a constant.
        gathered.report.backend = "none".to_owned();
        self.bake_tile(spec, first, &mut gathered)?;
        self.bake_tiles(spec, baker, material.maps_by_tile().into_iter().skip(1), &mut gathered)?;

        let (scaled, again) = material.scaled_to_fit(&gathered.clipped);
        let graph = Graph::new(scaled.clone());
        let spec = &SetSpec { graph: &graph, ..*spec };
        self.bake_tiles(spec, baker, again.into_iter(), &mut gathered)?;

        let Gathered { mut report, mut files, values, .. } = gathered;
        let values = scaled.values_of_all_tiles(&values, spec.job.average);
        let (mut maps, names) = spec.staged_files()?;
        let text = spec.document(&scaled, &maps, &values);
        maps.retain(|map| !values.contains_key(&map.name));
        let mut files = Vec::from_iter(maps.iter().filter_map(|map| files.remove(&map.name)));
        for mut file in self.stage(Vec::from_iter(names.last().map(|name| self.folder_of(spec).join(name))))? {
            file.put(&text)?;
            files.push(file);
        }
        report.warnings.extend_from_slice(&report.fallbacks);
        let look = spec.look(&[], &report);
        let report = spec.report(report, &look, (&maps, &files), spec.reading + lowering + start.elapsed());
        Ok((files, report))
    }

    fn bake_tiles(
        &self,
        spec: &SetSpec<'_>,
        baker: &Baker,
        tiles: impl Iterator<Item = Vec<String>>,
        gathered: &mut Gathered,
    ) -> Result<()> {
        let unless_cancelled = |_| self.cancel.control_flow();
        for maps in tiles.filter(|maps| !maps.is_empty()) {
            let bake = spec.prepare_maps(baker, maps)?.on_progress(&unless_cancelled);
            gathered.report.timings.lower += bake.report().timings.lower;
            self.bake_tile(spec, bake, gathered)?;
        }
        Ok(())
    }

    fn bake_tile(&self, spec: &SetSpec<'_>, bake: PreparedBake<'_>, gathered: &mut Gathered) -> Result<()> {
        // Running it adds a warning for each map that is clipped, which is no fault here.
        let warnings = bake.report().warnings.iter().filter(|warning| !gathered.report.warnings.contains(warning));
        gathered.report.warnings.extend(Vec::from_iter(warnings.cloned()));
        let maps = Vec::from_iter(bake.maps().cloned());
        if maps.is_empty() {
            return Ok(());
        }
        let run = if spec.job.average {
            let (planes, run) = bake.planes().map_err(|error| spec.origin.error(error))?;
            let mean = |lane: &[f32]| (lane.iter().copied().map(f64::from).sum::<f64>() / lane.len() as f64) as f32;
            let means = planes.into_iter().map(|(map, plane)| (map, plane.lanes().into_iter().map(mean).collect()));
            gathered.values.extend(means);
            run
        } else {
            let folder = self.folder_of(spec);
            let mut files =
                self.stage(maps.iter().map(|map| folder.join(spec.file_name(map, &map.suffix))).collect())?;
            let run = self.write_maps(spec, bake, &maps, &mut files)?;
            for (map, file) in maps.into_iter().zip(files) {
                let clipped = run.defects.out_of_range.get(&map.name).filter(|_| !map.format.texel().is_float);
                gathered.clipped.extend(clipped.map(|&range| (map.name.clone(), range)));
                gathered.values.remove(&map.name);
                gathered.files.insert(map.name, file);
            }
            gathered.values.extend(run.constant_maps.clone());
            run
        };
        let report = &mut gathered.report;
        report.timings.compile += run.timings.compile;
        report.timings.run += run.timings.run;
        report.timings.encode += run.timings.encode;
        report.backend = run.backend;
        report.ops_per_output.extend(run.ops_per_output);
        let fallbacks = Vec::from_iter(run.fallbacks.into_iter().filter(|reason| !report.fallbacks.contains(reason)));
        report.fallbacks.extend(fallbacks);
        Ok(())
    }
}

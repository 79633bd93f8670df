//! What one set is to be: its maps, the names of its files, and its material file.

use std::collections::HashSet;
use std::time::Duration;

use matbake_bake::{Baker, MapFile, PreparedBake, Preset, Report};
use matbake_formats::material::{self, Look, MapPath, Material};
use matbake_graph::Graph;
use matbake_graph::plan::LAYER_MAPS;

use super::material::{KeptMap, look};
use crate::error::{OptionKey, Result, message};
use crate::input::Origin;
use crate::job::Resolved;
use crate::report::SetReport;
use crate::{digest, names};

/// One set to be baked.
pub struct SetSpec<'a> {
    pub origin: &'a Origin,
    /// Its folder within the output folder, and its name in the report.
    pub name: &'a str,
    pub graph: &'a Graph,
    pub job: &'a Resolved,
    /// How long the graph took to read.
    pub reading: Duration,
}

impl SetSpec<'_> {
    /// Refuses options that cannot apply to the graph, and file names that would not do. It lowers nothing.
    pub fn check(&self) -> Result<()> {
        self.check_document_options()?;
        self.files().map(drop)
    }

    /// The names of the files that the same bake had when it gave this report. A baked document has no file for a map that was flat.
    pub fn file_names_in(&self, earlier: &SetReport) -> Result<Vec<String>> {
        let (maps, mut names) = self.files()?;
        let is_left_out = |map: &MapFile| self.baked_material().is_some() && earlier.file(&map.name).is_none();
        let mut in_order = maps.iter();
        names.retain(|_| !in_order.next().is_some_and(is_left_out));
        Ok(names)
    }

    /// Lowers the graph, or the first tile of a baked document.
    pub fn prepare<'b>(&self, baker: &'b Baker) -> Result<PreparedBake<'b>> {
        if let Some(material) = self.baked_material() {
            return self.prepare_maps(baker, material.maps_by_tile().into_iter().next().unwrap_or_default());
        }
        baker.prepare(self.graph, &self.job.options).map_err(|error| self.origin.error(error))
    }

    /// Sets with the same key give the same bytes, and the same facts in the report.
    pub fn result_key(&self, bake: &PreparedBake<'_>, kept: &[KeptMap], baker: &Baker) -> Result<String> {
        let (maps, names) = self.staged_files()?;
        let look = self.look(&maps, bake.report());
        let material = match self.baked_material() {
            Some(material) => Some(self.document_key(material, baker)?),
            None => self.material_writer().map(|writer| (writer.write)(&self.material(&maps, &names, kept, look))),
        };
        let (identity, glb) = (digest::of(bake.identity()), self.job.glb);
        Ok(digest::of(format!("{identity} {look:?} {material:?} {glb} {:?}", self.job.options.node)))
    }

    pub(super) fn look(&self, maps: &[MapFile], report: &Report) -> Look {
        look(self.graph, report, maps.iter().any(|map| map.name == "emissive"))
    }

    /// The last part of its name.
    pub(super) fn stem(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or(self.name)
    }

    pub(super) fn material_writer(&self) -> Option<material::Writer> {
        self.job.options.set.preset?.engine().material
    }

    /// Whether a map goes inside a `.glb`, or as its mean into a baked document. One that the material does not use
    /// keeps a file of its own.
    pub(super) fn embeds(&self, map: &MapFile) -> bool {
        let is_gltfs = || Preset::Gltf.engine().maps.iter().any(|[name, ..]| *name == map.name);
        self.job.average || (self.job.glb && (is_gltfs() || self.has_layer(&map.name)))
    }

    /// Whether a map is that of a layer which the graph binds. One that is only packed under such a name is not.
    fn has_layer(&self, map: &str) -> bool {
        self.graph.declaration().layers().iter().any(|layer| layer.0 == map)
    }

    /// The maps that have files of their own, and the names of those and then of any material file.
    pub(super) fn files(&self) -> Result<(Vec<MapFile>, Vec<String>)> {
        let (maps, names) = self.staged_files()?;
        Ok(self.without_embedded(maps, names))
    }

    /// Drops the maps that go inside a `.glb`, and what stands at their places in `files`.
    pub(super) fn without_embedded<T>(&self, mut maps: Vec<MapFile>, mut files: Vec<T>) -> (Vec<MapFile>, Vec<T>) {
        let mut in_order = maps.iter();
        files.retain(|_| !in_order.next().is_some_and(|map| self.embeds(map)));
        maps.retain(|map| !self.embeds(map));
        (maps, files)
    }

    /// [`Self::files`] with all the maps. One that goes inside a `.glb` is first written to a file that is never committed.
    pub(super) fn staged_files(&self) -> Result<(Vec<MapFile>, Vec<String>)> {
        let maps = self.options().maps(self.graph).map_err(|error| self.origin.error(error))?;
        let of_map = |map: &MapFile| self.file_name(map, &map.suffix);
        let extension = self.material_writer().map(|writer| if self.job.glb { "glb" } else { writer.extension });
        let of_material = extension.map(|extension| format!("{}.{extension}", self.stem()));
        let (files, mut taken): (Vec<String>, _) =
            (maps.iter().map(of_map).chain(of_material).collect(), HashSet::new());
        for file in &files {
            let is_repeated = !taken.insert(file.to_lowercase());
            let clash = is_repeated.then_some("is that of two maps, or differs from one only in case");
            if let Some(fault) = names::fault(file).or(clash).or(file.starts_with('.').then_some("begins with a dot")) {
                let fault = format!("the file name {file:?} {fault}");
                return Err(self.origin.refusal(message![fault, " (", OptionKey::NamePattern, ")"]));
            }
        }
        Ok((maps, files))
    }

    /// The name of a map's file, with `suffix` for the pattern's `{map}`.
    pub(super) fn file_name(&self, map: &MapFile, suffix: &str) -> String {
        let size = self.job.options.size.unwrap_or(self.graph.size());
        let stem = self.job.pattern.filled(self.stem(), suffix, size, self.job.options.seed);
        let file = format!("{stem}.{}", map.container.extension());
        self.material_writer().map(|writer| (writer.nameable)(&file)).unwrap_or(file)
    }

    pub(super) fn material<'m>(
        &'m self,
        maps: &[MapFile],
        files: &'m [String],
        kept: &'m [KeptMap],
        mut look: Look,
    ) -> Material<'m> {
        let path = |name: &str| {
            let found = maps.iter().zip(files).find(|(map, _)| map.name == name);
            let earlier = kept.iter().find(|kept| kept.role.map == name);
            let earlier = earlier.map(|KeptMap { file, role }| MapPath { file, is_srgb: role.is_srgb });
            found.map(|(map, file)| MapPath { file, is_srgb: map.format.is_srgb() }).or(earlier)
        };
        let [base, normal, orm, height, emissive] = ["base", "normal", "orm", "height", "emissive"].map(path);
        let [clearcoat, sheen, anisotropy, transmission] =
            LAYER_MAPS.map(|(name, _)| path(name).filter(|_| self.has_layer(name)));
        if let Some(emission) = kept.iter().find(|kept| kept.role.map == "emissive").and_then(|kept| kept.role.emission)
        {
            (look.emissive_factor, look.emissive_strength) = emission;
        }
        Material {
            name: self.stem(),
            base,
            normal,
            orm,
            height,
            emissive,
            clearcoat,
            sheen,
            anisotropy,
            transmission,
            look,
        }
    }
}

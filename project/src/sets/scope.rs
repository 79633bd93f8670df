//! Which of the files in a set's folder a bake speaks for, and so may remove.

use matbake_bake::{Container, SetOptions};

use super::spec::SetSpec;
use crate::error::Result;
use crate::report::{ColorSpace, FileReport, SetReport};
use crate::staging::{NewSet, Role, Scope, SetKind, StagedFile};

const MATERIAL: &str = FileReport::MATERIAL;

impl SetSpec<'_> {
    /// Its files, ready to be committed.
    pub fn new_set(&self, files: Vec<StagedFile>, report: &SetReport) -> Result<NewSet> {
        let role = |file: &FileReport| Role {
            map: file.map.clone(),
            is_packed: self.job.options.set.packings.contains_key(&file.map),
            is_srgb: file.color_space == Some(ColorSpace::Srgb),
            emission: (file.emissive_factor.zip(file.emissive_strength))
                .map(|(factor, strength)| (factor.map(|channel| channel as f32), strength as f32)),
        };
        let roles = report.files.iter().map(role).collect();
        Ok(NewSet::new(self.name, files, roles, self.scope_after(report)?))
    }

    /// The name and hash of each file of an earlier bake whose map the graph has lost.
    ///
    /// A report does not give its preset and format. They are this set's if the files that both have are named alike.
    pub fn lost_files(&self, earlier: &SetReport) -> Result<Vec<(String, String)>> {
        fn recorded(file: &FileReport) -> Option<(&str, &str, &str)> {
            Some((&file.map, file.path.file_name()?.to_str()?, &file.hash))
        }
        let old: Vec<_> = earlier.files.iter().filter_map(recorded).collect();
        let old_name = |map: &str| old.iter().find(|file| file.0 == map).map(|file| file.1);
        let (maps, names) = self.files()?;
        let shared = maps.iter().zip(&names).filter_map(|(map, name)| Some(old_name(&map.name)? == name));
        let has_same_material = old_name(MATERIAL) == names.get(maps.len()).map(String::as_str);
        if !has_same_material || shared.reduce(|all, same| all && same) != Some(true) {
            return Ok(Vec::new());
        }
        let (kept, set) = (self.scope()?.kept_maps, &self.job.options.set);
        let built_in: Vec<&str> = match set.preset {
            Some(preset) => preset.engine().maps.iter().map(|row| row[0]).collect(),
            None => self.graph.declaration().maps.iter().map(|map| &*map.name).collect(),
        };
        // Any other map was asked for by `pack`.
        let was_of_graph = |map: &str| built_in.contains(&map) || earlier.ops_per_output.contains_key(map);
        let lost = old.iter().filter(|file| was_of_graph(file.0) && !kept.iter().any(|map| map == file.0));
        Ok(lost.map(|&(_, name, hash)| (name.to_owned(), hash.to_owned())).collect())
    }

    /// It keeps every map that the graph has, whether or not it is baked now.
    fn scope(&self) -> Result<Scope> {
        let kept_maps = self.graph_maps()?.into_iter().chain([MATERIAL.to_owned()]).collect();
        Ok(Scope { kind: self.kind(), kept_maps, ..Scope::default() })
    }

    /// The same once it is baked. A baked document keeps only the images that it names.
    pub(super) fn scope_after(&self, report: &SetReport) -> Result<Scope> {
        let mut scope = self.scope()?;
        scope.kept_maps.retain(|map| self.baked_material().is_none() || report.file(map).is_some());
        Ok(scope)
    }

    /// The names of the maps that it would have without `only`.
    pub(super) fn graph_maps(&self) -> Result<Vec<String>> {
        let mut whole = self.job.options.clone();
        (whole.only, whole.set, whole.frames) = (Vec::new(), self.plain_set(), None);
        let maps = whole.maps(self.graph).map_err(|error| self.origin.error(error))?;
        Ok(maps.into_iter().map(|map| map.name).collect())
    }

    /// Its maps in their default formats. Those that were asked for need not suit a map that `only` leaves out.
    pub(super) fn plain_set(&self) -> SetOptions {
        let mut set = SetOptions::default();
        (set.preset, set.packings) = (self.job.options.set.preset, self.job.options.set.packings.clone());
        set
    }

    pub(super) fn kind(&self) -> SetKind {
        let set = &self.job.options.set;
        let target = match (&self.job.options.node, set.preset) {
            (Some(_), _) => "node".to_owned(),
            (None, Some(preset)) => format!("{preset:?}"),
            (None, None) => String::new(),
        };
        let size = self.job.options.size.unwrap_or(self.graph.size());
        let stem = self.job.pattern.filled(self.stem(), "*", size, self.job.options.seed);
        let extension = if self.job.glb { "glb" } else { set.container().unwrap_or(Container::Png).extension() };
        SetKind { target, naming: format!("{stem}.{extension}") }
    }
}

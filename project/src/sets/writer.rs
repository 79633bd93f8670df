//! Bakes sets into one output folder.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use matbake_bake::{BakeError, Baker, MapFile, PreparedBake, Report};
use matbake_formats::material::{Material, write_glb};
use web_time::Instant;

use super::material::KeptMap;
use super::spec::SetSpec;
use crate::cancel::CancelToken;
use crate::error::{Error, Result};
use crate::report::SetReport;
use crate::staging::{Inventory, NewSet, OpenError, StagedFile, Staging};

/// Any number of threads may share one. It makes no folder until it has something to write.
pub struct SetWriter<'a> {
    pub folder: &'a Path,
    pub(super) cancel: &'a CancelToken,
    staging: OnceLock<Result<Staging, OpenError>>,
}

impl<'a> SetWriter<'a> {
    pub fn new(folder: &'a Path, cancel: &'a CancelToken) -> Self {
        Self { folder, cancel, staging: OnceLock::new() }
    }

    /// Makes the folder and clears what killed writers left there, even if nothing is to be written.
    pub fn open(&self) -> Result<()> {
        self.staging(None).map(drop)
    }

    /// The same, leaving any error to the first set that is written, since there may be none.
    pub fn clear_leftovers(&self) {
        let _ = self.open();
    }

    /// An error names `file`.
    fn staging(&self, file: Option<&PathBuf>) -> Result<&Staging> {
        let staging = self.staging.get_or_init(|| Staging::open(self.folder, self.cancel)).as_ref();
        staging.map_err(|error| error.naming(file.map_or(self.folder, |file| file)))
    }

    pub fn stage(&self, paths: Vec<PathBuf>) -> Result<Vec<StagedFile>> {
        self.staging(paths.first())?.create(paths.into_iter())
    }

    pub fn commit(&self, set: &NewSet) -> Result<()> {
        self.staging(None)?.commit(set)
    }

    /// Writes a file that belongs to no set.
    pub fn write_file(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let mut files = self.stage(vec![path.to_owned()])?;
        files[0].put(bytes)?;
        self.staging(None)?.commit_file(&mut files[0])
    }

    /// Gives a result for each set.
    pub fn commit_all(&self, sets: &[&NewSet]) -> Vec<Result<()>> {
        if sets.is_empty() {
            return Vec::new();
        }
        match self.staging(None) {
            Ok(staging) => staging.commit_all(sets),
            Err(error) => vec![Err(error); sets.len()],
        }
    }

    /// Whether the set's folder has a file that committing the set would remove.
    pub fn has_stale_files(&self, spec: &SetSpec<'_>, earlier: &SetReport) -> Result<bool> {
        let stale = self.inventory(spec)?.take_stale(&spec.scope_after(earlier)?, &spec.file_names_in(earlier)?);
        Ok(!stale.map_err(|error| Error::cannot_write(&self.folder_of(spec), error))?.is_empty())
    }

    pub(super) fn inventory(&self, spec: &SetSpec<'_>) -> Result<Inventory> {
        Inventory::read(self.folder, spec.name).map_err(|error| Error::cannot_write(&self.folder_of(spec), error))
    }

    pub(super) fn folder_of(&self, spec: &SetSpec<'_>) -> PathBuf {
        self.folder.join(spec.name)
    }

    /// Runs the bake that the spec prepared, into files that have their names only once they are committed.
    pub fn bake(
        &self,
        spec: &SetSpec<'_>,
        bake: PreparedBake<'_>,
        kept: &[KeptMap],
        baker: &Baker,
    ) -> Result<(Vec<StagedFile>, SetReport)> {
        if let Some(material) = spec.baked_material() {
            return self.bake_document(spec, material, bake, baker);
        }
        let (start, lowering, (maps, names)) = (Instant::now(), bake.report().elapsed, spec.staged_files()?);
        let folder = self.folder_of(spec);
        let mut files = self.stage(names.iter().map(|name| folder.join(name)).collect())?;
        let baked = self.write_maps(spec, bake, &maps, &mut files)?;

        let look = spec.look(&maps, &baked);
        if let Some((writer, (file, of_maps))) = spec.material_writer().zip(files.split_last_mut()) {
            let material = spec.material(&maps, &names, kept, look);
            if spec.job.glb { put_glb(file, &material, of_maps)? } else { file.put((writer.write)(&material))? }
        }
        let (maps, files) = spec.without_embedded(maps, files);
        let report = spec.report(baked, &look, (&maps, &files), spec.reading + lowering + start.elapsed());
        Ok((files, report))
    }

    pub(super) fn write_maps(
        &self,
        spec: &SetSpec<'_>,
        bake: PreparedBake<'_>,
        maps: &[MapFile],
        files: &mut [StagedFile],
    ) -> Result<Report> {
        write_maps(bake, files).map_err(|error| match error {
            BakeError::Write { map, source, .. } => Error::cannot_write(
                maps.iter().position(|file| file.name == map).map_or(&self.folder_of(spec), |at| &files[at].target),
                source,
            ),
            other => spec.origin.error(other),
        })
    }
}

fn put_glb(glb: &mut StagedFile, material: &Material<'_>, maps: &[StagedFile]) -> Result<()> {
    let open = |name: &str| {
        let map = maps.iter().find(|map| map.name() == name).ok_or(io::ErrorKind::NotFound)?;
        Ok((map.metadata()?.len(), map.reopen()?))
    };
    let written = write_glb(io::BufWriter::with_capacity(1 << 20, &mut *glb), material, open);
    written.map_err(|error| Error::cannot_write(&glb.target, error))
}

/// Streams the maps into the first of the files, in order.
pub fn write_maps(bake: PreparedBake<'_>, files: &mut [StagedFile]) -> Result<Report, BakeError> {
    let mut files = files.iter_mut();
    bake.write_files(|_| files.next().ok_or(io::ErrorKind::NotFound.into()))
}

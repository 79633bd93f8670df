//! From a graph and its options to the files of a set, and its entry in the report.

mod args;
mod entry;
mod look;
mod pattern;

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use matbake::{BakeCache, BakeError, Baker, Graph, MapFile, Options, Progress, Report};
use matbake_formats::material::{self, Look, MapPath, Material};
use serde_json::Value;

pub use self::args::{Output, OutputArgs};
pub use self::entry::failed_entry;
use crate::failure::Failure;
use crate::input::Origin;
use crate::names;
use crate::staging::{Staged, Staging};

/// One set to be baked.
pub struct Order<'a> {
    pub origin: &'a Origin,
    /// Its folder within the output folder, and its name in the report.
    pub name: &'a str,
    pub graph: &'a Graph,
    /// Their `set` is taken from `output`.
    pub options: &'a Options,
    pub output: &'a Output,
    /// How long the graph took to read.
    pub reading: Duration,
}

/// What bakes the sets of one output folder, on any thread.
pub struct Oven<'a> {
    baker: &'a Baker,
    folder: &'a Path,
    /// Opened by the first bake that gets as far as writing.
    staging: OnceLock<io::Result<Staging>>,
    pub cache: Option<&'a BakeCache>,
}

/// A set whose files are complete, under their temporary names.
#[must_use = "the files have their names only once it is committed"]
pub struct StagedSet<'a> {
    pub staging: &'a Staging,
    pub files: Vec<Staged>,
    pub report: Report,
    pub entry: Value,
}

impl StagedSet<'_> {
    pub fn commit(&self) -> Result<(), Failure> {
        self.staging.commit(&self.files)
    }
}

impl Order<'_> {
    /// Refuses options that cannot apply to the graph, and file names that would not do. It lowers nothing.
    pub fn check(&self) -> Result<(), Failure> {
        self.files().map(drop)
    }

    fn full_options(&self) -> Options {
        let mut options = self.options.clone();
        options.set = self.output.set.clone();
        options
    }

    /// The last part of its name.
    fn stem(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or(self.name)
    }

    fn material_writer(&self) -> Option<material::Writer> {
        self.output.set.preset?.engine().material
    }

    /// The maps, and the names of their files and then of any material file.
    fn files(&self) -> Result<(Vec<MapFile>, Vec<String>), Failure> {
        let maps = self.full_options().maps(self.graph).map_err(|error| self.origin.failure(&error))?;
        let size = self.options.size.unwrap_or(self.graph.size());
        let of_map = |map: &MapFile| {
            let stem = self.output.pattern.filled(self.stem(), &map.suffix, size, self.options.seed);
            format!("{stem}.{}", map.container.extension())
        };
        let of_material = self.material_writer().map(|writer| format!("{}.{}", self.stem(), writer.extension));
        let (files, mut taken): (Vec<String>, _) =
            (maps.iter().map(of_map).chain(of_material).collect(), HashSet::new());
        for file in &files {
            let is_repeated = !taken.insert(file.to_lowercase());
            let clash = is_repeated.then_some("is that of two maps, or differs from one only in case");
            if let Some(fault) = names::fault(file).or(clash).or(file.starts_with('.').then_some("begins with a dot")) {
                return Err(self.origin.refusal(format!("the file name {file:?} {fault} (--name-pattern)")));
            }
        }
        Ok((maps, files))
    }

    fn material<'m>(&'m self, maps: &[MapFile], files: &'m [String], look: Look) -> Material<'m> {
        let [base, normal, orm, height, emissive] = ["base", "normal", "orm", "height", "emissive"].map(|name| {
            let found = maps.iter().zip(files).find(|(map, _)| map.name == name);
            found.map(|(map, file)| MapPath { file, is_srgb: map.format.is_srgb() })
        });
        Material { name: self.stem(), base, normal, orm, height, emissive, look }
    }
}

impl<'a> Oven<'a> {
    pub fn new(baker: &'a Baker, folder: &'a Path) -> Self {
        Self { baker, folder, staging: OnceLock::new(), cache: None }
    }

    /// Bakes a set into staged files.
    pub fn bake(&self, order: &Order<'_>, progress: Progress<'_>) -> Result<StagedSet<'_>, Failure> {
        let (start, (maps, names)) = (Instant::now(), order.files()?);
        let bake =
            self.baker.prepare(order.graph, &order.full_options()).map_err(|error| order.origin.failure(&error))?;
        let bake = if let Some(cache) = self.cache { bake.with_cache(cache) } else { bake };
        let folder = self.folder.join(order.name);
        let paths: Vec<PathBuf> = names.iter().map(|name| folder.join(name)).collect();

        let staging = self.staging.get_or_init(|| Staging::try_open(self.folder));
        let staging =
            staging.as_ref().map_err(|error| Failure::cannot_write(paths.first().unwrap_or(&folder), error))?;
        let mut files = staging.create(paths.iter().cloned())?;
        let mut writers = files.iter_mut();
        let baked = bake.on_progress(progress).write_files(|_| writers.next().ok_or(io::ErrorKind::NotFound.into()));
        let report = baked.map_err(|error| match error {
            BakeError::Write { map, source, .. } => Failure::cannot_write(
                maps.iter().position(|file| file.name == map).map_or(&folder, |at| &paths[at]),
                source,
            ),
            other => order.origin.failure(&other),
        })?;

        let look = look::look(order, &report, maps.iter().any(|map| map.name == "emissive"));
        if let Some((writer, file)) = order.material_writer().zip(files.last_mut()) {
            let text = (writer.write)(&order.material(&maps, &names, look));
            file.write_all(text.as_bytes()).map_err(|error| Failure::cannot_write(&file.target, error))?;
        }
        let mut entry = entry::entry(order, &report, &look, order.reading + start.elapsed());
        entry["files"] = files.iter().enumerate().map(|(at, file)| entry::file_entry(file, maps.get(at))).collect();
        Ok(StagedSet { staging, files, report, entry })
    }
}

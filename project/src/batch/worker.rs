//! Does one task of a batch: from the output folder, from the shared cache, or by a bake.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use matbake_bake::{Backend, BakeCache, PreparedBake, Progress};
use web_time::Instant;

use super::budget::{MemoryBudget, help_or_sleep};
use super::cache::ResultCache;
use super::commits::Uncommitted;
use super::jobs::Jobs;
use super::records::{Condition, Record, Records};
use super::spec::BatchSpec;
use super::task::{Task, reads_other_files};
use crate::context::{Context, Threads, deny};
use crate::display::shown;
use crate::error::Result;
use crate::report::{BakeEntry, FailedSet, SetReport};
use crate::sets::{KeptMap, SetSpec, SetWriter};
use crate::staging::StagedFile;

const MOST_PLANE_CACHE: u64 = 1 << 30;

/// What all the threads of one run share.
pub struct Worker<'a> {
    context: &'a Context,
    spec: &'a BatchSpec,
    pub writer: SetWriter<'a>,
    records: Records,
    cache: Option<ResultCache>,
    budget: MemoryBudget,
    /// The planes, values, code and files that variants of one graph have in common, and the most bytes that they may take.
    planes: BakeCache,
    plane_bytes: u64,
    /// The estimated cost of what has been done, and of the whole run.
    cost_done: AtomicU64,
    total_cost: u64,
}

pub enum Outcome {
    /// Nothing is to be written.
    Done(BakeEntry),
    Staged(Box<Uncommitted>),
}

impl<'a> Worker<'a> {
    /// Unless it is for a dry run, this opens the output folder and the cache.
    pub fn new(context: &'a Context, spec: &'a BatchSpec, jobs: &Jobs, total_cost: u64) -> Self {
        let limit = context.resources.max_memory.unwrap_or(u64::MAX);
        let shares_planes = jobs.inputs().any(|input| input.template.may_share_planes());
        let plane_bytes = if shares_planes { MOST_PLANE_CACHE.min(limit / 4) } else { 0 };
        let cache = spec.cache.as_deref().map(|folder| {
            let warn = |error: &_| context.warn(format_args!("nothing will be added to {}: {error}", shown(folder)));
            let writable = (!spec.dry_run).then(|| ResultCache::for_writing(folder, &context.cancel).inspect_err(warn));
            writable.and_then(Result::ok).unwrap_or_else(|| ResultCache::for_reading(folder))
        });
        let writer = SetWriter::new(&spec.output, &context.cancel);
        if !spec.dry_run {
            writer.clear_leftovers();
        }
        Self {
            context,
            spec,
            writer,
            records: Records::new(&spec.output),
            cache,
            budget: MemoryBudget::new(limit - plane_bytes),
            planes: BakeCache::new(plane_bytes),
            plane_bytes,
            cost_done: AtomicU64::new(0),
            total_cost,
        }
    }

    pub fn outcome(&self, task: &Task<'_>, cost: u64) -> Result<Outcome> {
        let counted = AtomicU64::new(0);
        let progress = |share: f64| {
            let done = (share * cost as f64) as u64;
            let more = done.saturating_sub(counted.fetch_max(done, Ordering::Relaxed));
            let all = self.cost_done.fetch_add(more, Ordering::Relaxed) + more;
            self.context.progress(&task.name, all as f64 / self.total_cost as f64)
        };
        let outcome = self.produce(task, &progress);
        let _ = progress(1.0);
        let outcome = outcome?;
        let warnings = match &outcome {
            Outcome::Done(entry) => entry.warnings(),
            Outcome::Staged(set) => &set.entry().warnings,
        };
        let Err(error) = deny(&task.source.origin, warnings, self.spec.deny_warnings || task.job.deny_warnings) else {
            return Ok(outcome);
        };
        let error = if task.job.deny_warnings { error.of_manifest(|_| None) } else { error };
        Ok(Outcome::Done(BakeEntry::Failed(FailedSet {
            warnings: warnings.to_vec(),
            ..FailedSet::new(&task.name, error)
        })))
    }

    fn produce(&self, task: &Task<'_>, progress: Progress<'_>) -> Result<Outcome> {
        let (start, name, source_key) = (Instant::now(), &task.name, task.source_key());
        // Part of a set depends on what else is in its folder, as well as on its source.
        let is_current = |record: &Record| task.job.only.is_empty() && record.source_key == source_key;
        match self.records.read(name).map(|mut record| (self.records.examine(name, &mut record), record)) {
            Some((condition, record)) if condition != Condition::Damaged && is_current(&record) => {
                if condition == Condition::Restamped {
                    self.record(name, &record);
                }
                self.offer_recorded(name, &record);
                let folder = self.spec.output.join(name);
                let paths = record.files.iter().map(|file| folder.join(&file.name));
                Ok(Outcome::Done(record.entry.reused(name, paths, start.elapsed()).into()))
            }
            earlier => self.lower_and_produce(task, source_key, earlier, progress, start),
        }
    }

    fn lower_and_produce(
        &self,
        task: &Task<'_>,
        source_key: String,
        earlier: Option<(Condition, Record)>,
        progress: Progress<'_>,
        start: Instant,
    ) -> Result<Outcome> {
        let (name, graph) = (&task.name, task.graph()?);
        let source_key = if reads_other_files(&graph) { String::new() } else { source_key };
        let spec = task.spec(&graph, start.elapsed());
        let baker = self.context.baker(task.job.backend, Threads::Shared)?;
        let (bake, kept) = (spec.prepare(&baker)?, self.writer.kept_maps(&spec, &baker)?);
        let (folder, result_key) = (self.spec.output.join(name), spec.result_key(&bake, &kept, &baker)?);
        let paths = |files: Vec<String>| files.into_iter().map(|file| folder.join(file));
        let reusing = |earlier: SetReport| -> Result<SetReport> {
            let files = spec.file_names_in(&earlier)?;
            Ok(spec.reusing(earlier, &bake, paths(files), start.elapsed()))
        };

        let lost_files = earlier.as_ref().map_or(Ok(Vec::new()), |(_, record)| spec.lost_files(&record.entry))?;
        if let Some((Condition::Untouched | Condition::Restamped, record)) = earlier
            && record.result_key == result_key
            && record.files.iter().map(|file| &file.name).eq(&spec.file_names_in(&record.entry)?)
            && !self.writer.has_stale_files(&spec, &record.entry)?
        {
            let record = Record { source_key, entry: reusing(record.entry)?, ..record };
            self.record(name, &record);
            self.offer_recorded(name, &record);
            return Ok(Outcome::Done(record.entry.into()));
        }

        let cached = self.cache.as_ref().and_then(|cache| {
            let warn = |error: &_| self.context.warn(format_args!("{name} cannot be read from the cache: {error}"));
            cache.find(&result_key).inspect_err(warn).ok().flatten()
        });
        if self.spec.dry_run {
            return Ok(Outcome::Done(match cached {
                Some(cached) => reusing(cached.entry().clone())?.into(),
                None => BakeEntry::Pending(spec.pending(&bake, &folder)?),
            }));
        }
        let mut restored = None;
        if let Some(mut cached) = cached {
            let mut files = self.writer.stage(paths(spec.file_names_in(cached.entry())?).collect())?;
            if cached.copy_to(&mut files) {
                restored = Some((files, reusing(cached.entry().clone())?));
            }
        }
        let (files, report) = match restored {
            Some(restored) => restored,
            None => self.bake(task, &spec, bake, &kept, &result_key, progress)?,
        };
        let set = self.writer.with_import_settings(&spec, spec.new_set(files, &report)?.with_lost_files(lost_files))?;
        Ok(Outcome::Staged(Uncommitted::new(set, source_key, result_key, report)?.into()))
    }

    fn bake(
        &self,
        task: &Task<'_>,
        spec: &SetSpec<'_>,
        bake: PreparedBake<'_>,
        kept: &[KeptMap],
        result_key: &str,
        progress: Progress<'_>,
    ) -> Result<(Vec<StagedFile>, SetReport)> {
        let lease = self.budget.lease();
        let admit = |bytes: u64| {
            lease.take(bytes);
            if self.context.resources.max_memory.is_some_and(|limit| bytes > limit - self.plane_bytes) {
                self.planes.clear();
            }
        };
        let may_have_common_work = bake.plane_bytes() > 0 || !task.job.params.is_empty();
        let shares_planes =
            may_have_common_work && bake.plane_bytes() <= self.plane_bytes && task.input.template.may_share_planes();
        let bake = bake.on_progress(progress).before_allocating(&admit).spot_checking(self.cache.is_some());
        let bake =
            if shares_planes { bake.with_cache(&self.planes).waiting_for_equal_maps(&help_or_sleep) } else { bake };
        let baker = self.context.baker(task.job.backend, Threads::Shared)?;
        let (files, report) = self.writer.bake(spec, bake, kept, &baker)?;
        drop(lease);

        self.offer(&task.name, result_key, files.iter().map(|file| (file.reopen(), file.hash())), &report);
        Ok((files, report))
    }

    /// Puts a set that is up to date in a cache that lacks it. One that a GPU or a custom backend baked without the
    /// cache was never checked against the processor, so it stays out.
    fn offer_recorded(&self, name: &str, Record { result_key, files, entry, .. }: &Record) {
        let hashes = files.iter().map(|file| &*file.hash);
        if self.cache.as_ref().is_some_and(|cache| cache.lacks(result_key, hashes)) && is_of_the_processor(entry) {
            let folder = self.spec.output.join(name);
            let files = files.iter().map(|file| (File::open(folder.join(&file.name)), file.hash.clone()));
            self.offer(name, result_key, files, entry);
        }
    }

    fn offer(
        &self,
        name: &str,
        key: &str,
        files: impl Iterator<Item = (io::Result<File>, String)>,
        report: &SetReport,
    ) {
        let Some(cache) = &self.cache else { return };
        // A path of this machine is nothing to the others.
        let shared = report.clone().reused("", std::iter::repeat_with(PathBuf::new), Duration::ZERO);
        if let Err(error) = cache.keep(key, files, shared)
            && !error.is_cancelled()
        {
            self.context.warn(format_args!("{name} is not in the cache: {error}"));
        }
    }

    pub fn record(&self, name: &str, record: &Record) {
        if !self.spec.dry_run
            && let Err(error) = self.records.write(name, record)
        {
            self.context.warn(format_args!("{name} will be baked again, since its record cannot be written: {error}"));
        }
    }
}

fn is_of_the_processor(set: &SetReport) -> bool {
    [Backend::Interp, Backend::Cranelift, Backend::Avx2, Backend::Avx512].iter().any(|own| own.name() == set.backend)
}

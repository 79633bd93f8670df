//! Bakes the graphs of one job into a folder, one after another.

use std::path::Path;

use matbake_bake::Baker;

use crate::context::{Context, Threads};
use crate::error::{Error, Result};
use crate::input::SetNames;
use crate::job::{JobSpec, Loaded};
use crate::plane_cache::PlaneCache;
use crate::report::{BakeEntry, SetReport};
use crate::sets::{SetSpec, SetWriter};

impl Context {
    /// Bakes each graph of a job to a set in `output/NAME`, which it replaces whole or not at all.
    ///
    /// Every graph is validated first, and an invalid one stops them all. After that, a bake that fails does not stop the
    /// others. The error has every failure.
    ///
    /// ```
    /// # use matbake_bake::Preset;
    /// # use matbake_project::{Context, JobSpec};
    /// # let temporary = tempfile::tempdir()?;
    /// # let folder = temporary.path();
    /// let job = JobSpec::new("library:dark-recess").size(64).preset(Preset::Gltf);
    /// let sets = Context::default().bake(&job, folder)?;
    /// assert_eq!(sets[0].name, "library/dark-recess");
    /// assert!(folder.join("library/dark-recess/dark-recess.gltf").is_file());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn bake(&self, job: &JobSpec, output: impl AsRef<Path>) -> Result<Vec<SetReport>> {
        let mut sets = Vec::new();
        let result = self.bake_each(job, output, |entry| {
            if let BakeEntry::Done(set) = entry {
                sets.push(*set);
            }
        });
        result.map(|()| sets)
    }

    /// [`bake`](Self::bake), giving `each` the entry of every graph as soon as it is known, whether it failed or not.
    pub fn bake_each(&self, job: &JobSpec, output: impl AsRef<Path>, mut each: impl FnMut(BakeEntry)) -> Result<()> {
        let output = output.as_ref();
        let (resolved, baker) = (job.resolve()?, self.baker(job.backend, Threads::Own)?);
        let loaded = job.load(&job.inputs, job.node.is_some())?;
        let names: Vec<String> = loaded.iter().map(|loaded| loaded.origin.name()).collect();
        let (mut taken, mut specs, mut errors) = (SetNames::default(), Vec::new(), Vec::new());
        for (Loaded { origin, graph, time }, name) in loaded.iter().zip(&names) {
            let spec = graph.as_ref().map_err(Error::clone).and_then(|graph| {
                let spec = SetSpec { origin, name, graph, job: &resolved, reading: *time };
                taken.claim(origin).and_then(|()| spec.check()).map(|()| spec)
            });
            match spec {
                Ok(spec) => specs.push(spec),
                Err(error) => {
                    each(BakeEntry::failed(name, error.clone()));
                    errors.push(error);
                }
            }
        }
        if !errors.is_empty() {
            let skipped = Error::invalid("not baked, since another input was refused");
            specs.iter().for_each(|spec| each(BakeEntry::failed(spec.name, skipped.clone())));
            return Error::gather(errors);
        }

        let writer = SetWriter::new(output, &self.cancel);
        // The maps that stay are known only once what a killed run began has been completed.
        if !job.only.is_empty() && output.is_dir() {
            writer.clear_leftovers();
        }
        for (number, spec) in specs.iter().enumerate() {
            let share_of_all = |share: f64| (number as f64 + share) / specs.len() as f64;
            match self.bake_set(spec, &writer, &baker, job.deny_warnings, &share_of_all) {
                Ok(set) => each(set.into()),
                Err(error) if error.is_cancelled() => return Error::gather(errors.into_iter().chain([error])),
                Err(error) => {
                    each(BakeEntry::failed(spec.name, error.clone()));
                    errors.push(error);
                }
            }
        }
        Error::gather(errors)
    }

    fn bake_set(
        &self,
        spec: &SetSpec<'_>,
        writer: &SetWriter<'_>,
        baker: &Baker,
        denies_warnings: bool,
        share_of_all: &(dyn Fn(f64) -> f64 + Sync),
    ) -> Result<SetReport> {
        self.cancel.check()?;
        let progress = |share: f64| self.progress(spec.name, share_of_all(share));
        let bake = spec.prepare(baker)?.on_progress(&progress);
        let kept = writer.kept_maps(spec, baker)?;
        let (files, report) =
            PlaneCache::run(self.planes.as_ref(), bake, |bake| writer.bake(spec, bake, &kept, baker))?;
        self.warn_all(spec.origin, &report.warnings, denies_warnings)?;
        writer.commit(&writer.with_import_settings(spec, spec.new_set(files, &report)?)?)?;
        Ok(report)
    }
}

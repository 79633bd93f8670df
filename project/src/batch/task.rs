//! One bake of a batch.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use matbake_graph::Graph;
use matbake_mtlx::{BakedMaterial, Mtlx};
use matbake_ptex::Ptex;

use super::jobs::JobInput;
use crate::digest;
use crate::error::{Cause, Error, Result};
use crate::input::Source;
use crate::job::{JobSpec, Resolved};
use crate::sets::SetSpec;

/// Differs between any two builds that could make other files of the same text and options. The output version covers
/// the texels and their encoding. The pins here cover the standard graphs and the presets, and a test keeps them true.
static BUILD: LazyLock<String> = LazyLock::new(|| {
    let pins = Vec::from_iter(include_str!("source-pins.txt").lines()).join("\n");
    format!("{} {:x} {}", env!("CARGO_PKG_VERSION"), matbake_bake::output_version(), digest::of(pins))
});

pub struct Task<'a> {
    pub input: JobInput<'a>,
    pub source: Arc<Source>,
    pub name: String,
    pub job: JobSpec,
    pub resolved: Resolved,
}

/// A hash of a set's name that ignores its case. It is never stored, since another build may hash differently.
pub type NameId = u64;

impl<'a> JobInput<'a> {
    /// Each set of each variant of each of its graphs, made as it is asked for.
    pub fn tasks(self, sources: Vec<Arc<Source>>) -> impl Iterator<Item = Result<Task<'a>>> + Send {
        sources.into_iter().flat_map(move |source| {
            let graph = source.clone();
            self.template.variants(move |param| graph.has(param)).flat_map(move |variant| {
                let tasks = || {
                    let variant = variant.read_cells(|param| source.default_of(param), self.manifest)?;
                    let job = variant.job(self.manifest)?;
                    let resolved = job.resolve().map_err(|error| self.blame(error))?;
                    let task = |source: Arc<Source>| {
                        let name = variant.name(&source.origin.name(), self.manifest)?;
                        Ok(Task { input: self, source, name, job: job.clone(), resolved: resolved.clone() })
                    };
                    let parts = source.split(job.purpose()).map_err(|error| self.blame(error))?;
                    Ok(parts.into_iter().map(task).collect())
                };
                tasks().unwrap_or_else(|error| vec![Err(error)])
            })
        })
    }
}

impl Task<'_> {
    pub fn name_id(&self) -> NameId {
        BuildHasherDefault::<DefaultHasher>::default().hash_one(self.name.to_lowercase())
    }

    pub fn graph(&self) -> Result<Graph> {
        self.source.build(self.job.params.iter(), self.job.node.is_some())
    }

    pub fn spec<'s>(&'s self, graph: &'s Graph, reading: Duration) -> SetSpec<'s> {
        SetSpec { origin: &self.source.origin, name: &self.name, graph, job: &self.resolved, reading }
    }

    /// While this stays the same, baking would give the same files.
    pub fn source_key(&self) -> String {
        let source = self.source.fingerprint();
        digest::of(format!("{} {source} {:?} {:?} {:?}", *BUILD, self.name, self.resolved, self.job.params))
    }

    /// The error, with the job and the variant that it belongs to. One about a parameter's value marks that value.
    pub fn blame(&self, error: Error) -> Error {
        let JobInput { manifest, template, .. } = self.input;
        let of_param = |cause: &Cause| {
            let (name, _) = self.job.params.iter().find(|setting| self.source.is_caused_by(cause, setting))?;
            let (_, axis) = template.axes.iter().find(|(key, _)| key.param().map(str::trim) == Some(name))?;
            Some(&axis.place)
        };
        let cell = error.diagnostics().find_map(|one| of_param(one.cause())).filter(|place| place.sheet().is_some());
        let error = error.within(self.name.escape_debug()).of_manifest(|cause| manifest.location_of(of_param(cause)?));
        match cell {
            Some(cell) => manifest.blame(cell, error, |_| None),
            None => self.input.blame(error),
        }
    }
}

/// Whether a graph may read files that its source key does not cover, so that only its result key can vouch for them.
///
/// Which images it reads may depend on its parameters, and a MaterialX document also finds its definitions as it is lowered.
pub fn reads_other_files(graph: &Graph) -> bool {
    graph.material().is_some_and(|material| material.reads_files())
        || graph.downcast_ref::<Ptex>().is_some_and(|ptex| !ptex.images().is_empty())
        || graph.downcast_ref::<Mtlx>().is_some()
        || graph.downcast_ref::<BakedMaterial>().is_some()
}

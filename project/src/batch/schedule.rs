//! Validates a whole batch before any of it is baked, and estimates each task's cost.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use matbake_bake::{Baker, Effort, Options, PreparedBake};
use rayon::prelude::*;

use super::jobs::{JobInput, Jobs};
use super::manifest::{MOST_BAKES, Place, too_many_bakes};
use super::records::Records;
use super::spec::BatchSpec;
use super::task::{NameId, Task};
use crate::cancel::CancelToken;
use crate::context::{Context, Threads};
use crate::error::{Error, Result};
use crate::input::{Purpose, Source};
use crate::names;

/// The tasks to be done, with the cost of each.
pub struct Schedule(HashMap<NameId, u64>);

/// What validating one input of a job finds.
struct Validated {
    costs: Vec<(NameId, u64)>,
    /// For each parameter that is set, its name and whether any graph has it.
    params: Vec<(Place, (String, bool))>,
}

impl Schedule {
    pub fn new(jobs: &Jobs, spec: &BatchSpec, context: &Context) -> Result<Self> {
        let baker = context.baker(None, Threads::Shared)?;
        // Shards must agree on the costs, whatever each has baked before.
        let records = spec.shard.is_none().then(|| Records::new(&spec.output));
        // How many graphs an input holds is known only once it has been read.
        let bakes = AtomicU64::new(0);
        let count_and_validate = |input: JobInput<'_>| {
            context.cancel.check()?;
            let sources = input.sources()?;
            let count: u64 = sources.iter().map(|source| input.template.count_for(|param| source.has(param))).sum();
            if bakes.fetch_add(count, Ordering::Relaxed) + count > MOST_BAKES {
                return Err(jobs.manifest.input.refusal(too_many_bakes()));
            }
            validate(input, sources, &baker, records.as_ref(), &context.cancel)
        };
        let results: Vec<_> = Vec::from_iter(jobs.inputs()).into_par_iter().map(count_and_validate).collect();
        context.cancel.check()?;

        let (mut costs, mut params, mut errors) = (Vec::new(), BTreeMap::new(), Vec::new());
        for result in results {
            match result {
                Ok(validated) => {
                    costs.extend(validated.costs);
                    for (place, (name, is_used)) in validated.params {
                        params.entry(place).or_insert((name, false)).1 |= is_used;
                    }
                }
                Err(error) => errors.push(error),
            }
        }
        Error::gather(errors)?;
        // A default is no mistake if the jobs that could use it have values of their own.
        let used: HashSet<&String> = params.values().filter_map(|(name, is_used)| is_used.then_some(name)).collect();
        let strays =
            params.iter().filter(|(place, (name, is_used))| !(*is_used || (place.is_default() && used.contains(name))));
        // A column of a CSV file is one mistake, however many rows it has.
        let mut columns = HashSet::new();
        let strays =
            strays.filter(|(place, (name, _))| place.sheet().is_none_or(|sheet| columns.insert((sheet, name))));
        Error::gather(strays.map(|(place, (name, _))| stray(jobs, place, name)))?;
        check_distinct(jobs, &costs)?;
        Ok(Self(spec.shard.map_or_else(|| costs.iter().copied().collect(), |shard| shard.share_of(&costs).collect())))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn total_cost(&self) -> u64 {
        self.0.values().sum()
    }

    /// Its tasks, in the manifest's order, with their costs. Those of an input that has changed since it was
    /// validated may be missing, and `unread` hears of each that can no longer be read.
    pub fn tasks<'a>(
        &'a self,
        jobs: &'a Jobs,
        mut unread: impl FnMut(Error) + Send,
    ) -> impl Iterator<Item = (Task<'a>, u64)> + Send {
        let tasks = walk(jobs).filter_map(move |task| task.map_err(&mut unread).ok());
        tasks.filter_map(|task| self.0.get(&task.name_id()).map(|&cost| (task, cost)))
    }
}

fn walk(jobs: &Jobs) -> impl Iterator<Item = Result<Task<'_>>> + Send {
    jobs.inputs().flat_map(|input| {
        let (sources, error) = input.sources().map_or_else(|error| (Vec::new(), Some(error)), |found| (found, None));
        error.map(Err).into_iter().chain(input.tasks(sources))
    })
}

fn validate(
    input: JobInput<'_>,
    sources: Vec<Arc<Source>>,
    baker: &Baker,
    records: Option<&Records>,
    cancel: &CancelToken,
) -> Result<Validated> {
    input.template.check_headings(|name| sources.iter().any(|source| source.has(name)), input.manifest)?;
    let params = input.template.axes.iter().filter_map(|(key, axis)| {
        let name = key.param()?;
        let is_used = input.template.is_label(key) || sources.iter().any(|source| source.has(name));
        Some((axis.place.clone(), (name.to_owned(), is_used)))
    });
    let params = params.collect();

    // Variants that differ only in their seed or parameters cost alike, so only the first is lowered.
    let mut lowered: Option<(String, u64)> = None;
    let mut cost = |task: &Task<'_>| {
        names::check(&task.name).map_err(|fault| task.source.origin.refusal(fault))?;
        if records.is_some_and(|records| records.has_source(&task.name, &task.source_key())) {
            return Ok(1);
        }
        let graph = task.graph()?;
        let spec = task.spec(&graph, Duration::ZERO);
        spec.check()?;
        let mut unseeded = task.resolved.options.clone();
        unseeded.seed = 0;
        let kind = format!("{} {unseeded:?}", task.source.origin);
        if let Some((_, cost)) = lowered.as_ref().filter(|(known, _)| *known == kind) {
            return Ok(*cost);
        }
        Ok(lowered.insert((kind, estimate(&spec.prepare(baker)?, &task.resolved.options))).1)
    };
    let costs = input.tasks(sources).map(|task| {
        let task = cancel.check().and(task)?;
        Ok((task.name_id(), cost(&task).map_err(|error| task.blame(error))?))
    });
    Ok(Validated { costs: costs.collect::<Result<_>>()?, params })
}

/// About the microseconds that a bake takes on one core. It uses only integers, so that shards on all machines agree.
fn estimate(bake: &PreparedBake<'_>, options: &Options) -> u64 {
    const PICOSECONDS_TO_COMPILE_AN_OP: u64 = 2_000_000;
    const PICOSECONDS_TO_RUN_AN_OP: u64 = 20;
    const PICOSECONDS_FOR_A_PLANES_TEXEL: u64 = 5_000;
    let picoseconds_to_encode_a_texel = match options.set.asks_for_blocks().then_some(options.set.effort) {
        None => 10_000,
        Some(Effort::Fast) => 15_000,
        Some(Effort::Default) => 20_000,
        Some(Effort::Best) => 70_000,
    };

    let report = bake.report();
    let frames = u64::from(options.frames.map_or(1, |frames| frames.count()));
    let (ops, texels) = (report.ops as u64, report.frame_size.texels() as u64 * frames);
    let computing = ops * PICOSECONDS_TO_RUN_AN_OP + report.planes as u64 * PICOSECONDS_FOR_A_PLANES_TEXEL;
    // ASTC and UASTC have far more modes to search than BC.
    let shares = bake.maps().map(|map| if map.format.needs_ktx2() { 6 } else { 1 });
    let encoding = shares.sum::<u64>() * picoseconds_to_encode_a_texel;
    let per_texel = computing * (report.computed_size.texels() / report.frame_size.texels()) as u64 + encoding;
    1 + (ops * PICOSECONDS_TO_COMPILE_AN_OP).saturating_add(texels.saturating_mul(per_texel)) / 1_000_000
}

/// The error for a parameter that no graph has. Setting it on the job's first graph gives one that suggests a name.
fn stray(jobs: &Jobs, place: &Place, name: &str) -> Error {
    let input = jobs.inputs().find(|input| input.template.axes.values().any(|axis| axis.place == *place));
    let source = input.and_then(|input| input.sources().ok()?.first()?.split(Purpose::Maps).ok()?.into_iter().next());
    let refusal = source.and_then(|source| source.build([(name.to_owned(), "".into())].iter(), false).err());
    let error =
        jobs.manifest.blame(place, refusal.unwrap_or_else(|| Error::invalid("no graph has this parameter")), |_| None);
    if place.sheet().is_some() { error.followed_by("for a column of notes, start its heading with #") } else { error }
}

fn check_distinct(jobs: &Jobs, costs: &[(NameId, u64)]) -> Result<()> {
    let mut ids: Vec<NameId> = costs.iter().map(|&(id, _)| id).collect();
    ids.sort_unstable();
    let Some(&[repeated, _]) = ids.array_windows().find(|[a, b]| a == b) else { return Ok(()) };
    let twins: Vec<Task<'_>> = walk(jobs).flatten().filter(|task| task.name_id() == repeated).take(2).collect();
    let [first, second] = &twins[..] else { return Err(jobs.manifest.input.refusal("two bakes have the same name")) };
    Err(second.input.blame(Error::invalid(format!(
        "the name {:?} is also that of {} in {}, or differs only in case; give a `name` that tells them apart",
        second.name, first.source.origin, first.input.template.place
    ))))
}

//! `matbake bake`.

use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use matbake::{BakeError, Baker, Graph, Options, Report, Resources, Spread};
use serde_json::{Value, json};

use super::{report_alpha, report_float, report_params, report_path};
use crate::args::BakeArgs;
use crate::failure::Failure;
use crate::input::{Loaded, Origin};
use crate::names::Names;
use crate::staging::Staging;
use crate::{console, input, memory};

const TICKS_PER_BAKE: u64 = 1000;

struct Job {
    origin: Origin,
    graph: Graph,
    reading: Duration,
}

pub fn run(args: &BakeArgs) -> Result<(), Failure> {
    let options = args.graph.options();
    let mut resources = Resources::default();
    resources.backend = args.backend.into();
    resources.auto_gpu = true;
    resources.adapter = args.machine.adapter(args.backend)?;
    resources.threads = Some(args.machine.threads());
    resources.max_memory = args.max_memory.or_else(memory::available);
    let baker = Baker::new(&resources).map_err(Failure::failed)?;

    let (mut log, mut names, mut jobs) = (Log::default(), Names::default(), Vec::new());
    for Loaded { origin, graph, time } in input::graphs(&args.inputs, &args.graph)? {
        let graph = graph.and_then(|graph| {
            options.maps(&graph).map_err(|error| origin.failure(&error))?;
            names.claim(&origin).map(|()| graph)
        });
        match graph {
            Ok(graph) => jobs.push(Job { origin, graph, reading: time }),
            Err(failure) => log.fail(&origin, failure),
        }
    }
    // One invalid graph stops them all, while nothing has been written.
    if log.failures.is_empty() {
        let bar = console::progress_bar(jobs.len() as u64 * TICKS_PER_BAKE);
        let mut oven = Oven { baker, options: &options, output: &args.output, staging: None, bar };
        for (number, job) in (0..).zip(&jobs) {
            match oven.bake(job, number) {
                Ok(entry) => log.entries.push(entry),
                Err(failure) => log.fail(&job.origin, failure),
            }
        }
    } else {
        log.entries
            .extend(jobs.iter().map(|job| failed_entry(&job.origin, "not baked, since another input was refused")));
    }
    if args.json {
        log.failures.extend(console::print_json(&json!({"bakes": log.entries})).err());
    }
    Failure::gather(log.failures)
}

#[derive(Default)]
struct Log {
    entries: Vec<Value>,
    failures: Vec<Failure>,
}

impl Log {
    fn fail(&mut self, origin: &Origin, failure: Failure) {
        self.entries.push(failed_entry(origin, &failure.message()));
        self.failures.push(failure);
    }
}

struct Oven<'a> {
    baker: Baker,
    options: &'a Options,
    output: &'a Path,
    /// Opened by the first bake that gets as far as writing.
    staging: Option<Staging>,
    bar: ProgressBar,
}

impl Oven<'_> {
    fn bake(&mut self, job: &Job, number: u64) -> Result<Value, Failure> {
        let start = Instant::now();
        self.bar.set_message(job.origin.name());
        let progress = |share: f64| {
            self.bar.set_position(number * TICKS_PER_BAKE + (share * TICKS_PER_BAKE as f64) as u64);
            ControlFlow::Continue(())
        };
        let bake = self.baker.prepare(&job.graph, self.options).map_err(|error| job.origin.failure(&error))?;
        let folder = self.output.join(job.origin.name());
        let targets = bake
            .maps()
            .map(|map| (map.name.clone(), folder.join(format!("{}.{}", map.name, map.container.extension()))));
        let (maps, paths): (Vec<String>, Vec<PathBuf>) = targets.unzip();

        let staging = match &mut self.staging {
            Some(staging) => staging,
            unopened => unopened.insert(Staging::open(self.output)?),
        };
        let mut files = staging.create(paths.iter().cloned())?;
        let mut writers = files.iter_mut();
        let baked = bake.on_progress(&progress).write_files(|_| writers.next().ok_or(io::ErrorKind::NotFound.into()));
        let report = baked.map_err(|error| match error {
            BakeError::Write { map, source, .. } => Failure::cannot_write(
                maps.iter().position(|name| *name == map).map_or(&folder, |at| &paths[at]),
                source,
            ),
            other => job.origin.failure(&other),
        })?;
        staging.commit(&files)?;

        let total = job.reading + start.elapsed();
        let mut entry = entry(job, &report, total);
        let files = maps
            .iter()
            .zip(&files)
            .map(|(map, file)| json!({"map": map, "path": report_path(&file.target), "hash": file.hash()}));
        entry["files"] = files.collect();
        self.bar.suspend(|| {
            for warning in &report.warnings {
                console::note(format_args!("warning: {}: {warning}", job.origin));
            }
            let (folder, ms) = (console::shown(&folder), milliseconds(total));
            console::note(format_args!(
                "{folder}: {} at {}, {ms:.0} ms on {}",
                maps.join(", "),
                report.size,
                report.backend
            ));
            if let Some(id) = &self.options.node {
                entry["node"] = node_entry(id, &report.node_values);
                let [least, mean, greatest] = ["min", "mean", "max"].map(|figure| &entry["node"][figure]);
                console::note(format_args!(
                    "{}: least {least}, mean {mean}, greatest {greatest}",
                    console::escaped(id)
                ));
            }
        });
        Ok(entry)
    }
}

fn failed_entry(origin: &Origin, error: &str) -> Value {
    json!({"name": origin.name(), "status": "failed", "error": error})
}

fn entry(job: &Job, report: &Report, total: Duration) -> Value {
    json!({
        "name": job.origin.name(),
        "status": "baked",
        "backend": report.backend,
        "size": [report.size.width, report.size.height],
        "ops": report.ops,
        "ops_per_output": report.ops_per_output,
        "planes": report.planes,
        "ms": {
            "lower": milliseconds(job.reading + report.timings.lower),
            "compile": milliseconds(report.timings.compile),
            "run": milliseconds(report.timings.run),
            "encode": milliseconds(report.timings.encode),
            "total": milliseconds(total),
        },
        "height_range": report.height_range.map(|(least, greatest)| [least, greatest].map(report_float)),
        "cut_flag": report.cut_flag,
        "alpha": report_alpha(job.graph.alpha()),
        "params": report_params(&job.graph),
        "warnings": report.warnings,
    })
}

/// Each figure is a number for a float, and a list of its lanes for a colour or a vec2.
fn node_entry(id: &str, lanes: &[Spread]) -> Value {
    let figure = |of: fn(&Spread) -> f32| match lanes {
        [only] => report_float(of(only)),
        _ => lanes.iter().map(|lane| report_float(of(lane))).collect(),
    };
    json!({"id": id, "min": figure(|lane| lane.least), "mean": figure(|lane| lane.mean), "max": figure(|lane| lane.greatest)})
}

fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

//! `matbake bake`.

use std::collections::BTreeMap;
use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use matbake::{BakeError, Baker, Graph, Options, Report, Resources};
use serde_json::{Value, json};

use super::{report_alpha, report_path};
use crate::args::BakeArgs;
use crate::failure::Failure;
use crate::names::{self, Names};
use crate::staging::{Staged, Staging};
use crate::{console, input, memory};

const TICKS_PER_BAKE: u64 = 1000;

struct Job<'a> {
    input: &'a Path,
    name: String,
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

    let mut log = Log::default();
    let mut names = Names::default();
    let mut jobs = Vec::new();
    for input in &args.inputs {
        match read_job(input, &options, &mut names) {
            Ok(job) => jobs.push(job),
            Err(failure) => log.fail(input, failure),
        }
    }
    // One bad input stops them all, while nothing has been written.
    if log.failures.is_empty() {
        bake_all(&jobs, &options, &resources, &args.output, &mut log);
    }
    if args.json {
        log.failures.extend(console::print_json(&json!({"bakes": log.entries})).err());
    }
    Failure::gather(log.failures)
}

fn read_job<'a>(input: &'a Path, options: &Options, names: &mut Names<'a>) -> Result<Job<'a>, Failure> {
    let start = Instant::now();
    let graph = input::graph(input)?;
    options.maps(&graph).map_err(|error| Failure::of_bake(input, &error))?;
    names.claim(input)?;
    Ok(Job { input, name: names::of(input), graph, reading: start.elapsed() })
}

#[derive(Default)]
struct Log {
    entries: Vec<Value>,
    failures: Vec<Failure>,
}

impl Log {
    fn fail(&mut self, input: &Path, failure: Failure) {
        self.entries.push(json!({"name": names::of(input), "status": "failed", "error": failure.message()}));
        self.failures.push(failure);
    }
}

fn bake_all(jobs: &[Job<'_>], options: &Options, resources: &Resources, output: &Path, log: &mut Log) {
    let baker = match Baker::new(resources) {
        Ok(baker) => baker,
        Err(error) => return jobs.iter().for_each(|job| log.fail(job.input, Failure::of_bake(job.input, &error))),
    };

    let bar = console::progress_bar(jobs.len() as u64 * TICKS_PER_BAKE);
    let mut oven = Oven { baker, options, output, staging: None, bar };
    for (number, job) in (0..).zip(jobs) {
        match oven.bake(job, number) {
            Ok(entry) => log.entries.push(entry),
            Err(failure) => log.fail(job.input, failure),
        }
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
    fn bake(&mut self, job: &Job<'_>, number: u64) -> Result<Value, Failure> {
        let start = Instant::now();
        let folder = self.output.join(&job.name);
        let bake = self.baker.prepare(&job.graph, self.options).map_err(|error| Failure::of_bake(job.input, &error))?;
        let targets: BTreeMap<String, PathBuf> = bake
            .maps()
            .map(|(map, format)| (map.to_owned(), folder.join(format!("{map}.{}", format.extension()))))
            .collect();
        let target = |map: &str| targets[map].clone();
        let failed = |error: BakeError| match error {
            BakeError::Write { map, source, .. } => Failure::cannot_write(&target(&map), source),
            other => Failure::of_bake(job.input, &other),
        };
        self.bar.set_message(job.name.clone());
        let progress = |share: f64| {
            self.bar.set_position(number * TICKS_PER_BAKE + (share * TICKS_PER_BAKE as f64) as u64);
            ControlFlow::Continue(())
        };

        let maps = self.options.maps(&job.graph).map_err(failed)?;
        let bake = bake.on_progress(&progress);
        let staging = match &mut self.staging {
            Some(staging) => staging,
            unopened => unopened.insert(Staging::open(self.output)?),
        };
        let mut files = staging.create(maps.iter().map(|map| target(map)))?;
        let mut writers = files.iter_mut();
        let report = bake.write_files(|_| writers.next().ok_or(io::ErrorKind::NotFound.into())).map_err(failed)?;
        staging.commit(&files)?;

        let total = job.reading + start.elapsed();
        self.bar.suspend(|| {
            for warning in &report.warnings {
                console::note(format_args!("warning: {}: {warning}", console::shown(job.input)));
            }
            let (folder, ms) = (console::shown(&folder), milliseconds(total));
            console::note(format_args!(
                "{folder}: {} at {}, {ms:.0} ms on {}",
                maps.join(", "),
                report.size,
                report.backend
            ));
        });
        Ok(entry(job, &report, total, maps.into_iter().zip(&files)))
    }
}

fn entry<'a>(
    job: &Job<'_>,
    report: &Report,
    total: Duration,
    files: impl Iterator<Item = (&'a str, &'a Staged)>,
) -> Value {
    let files = files.map(|(map, file)| json!({"map": map, "path": report_path(&file.target), "hash": file.hash()}));
    json!({
        "name": job.name,
        "status": "baked",
        "backend": report.backend,
        "size": [report.size.width, report.size.height],
        "ops": report.ops,
        "planes": report.planes,
        "ms": {
            "lower": milliseconds(job.reading + report.timings.lower),
            "compile": milliseconds(report.timings.compile),
            "run": milliseconds(report.timings.run),
            "encode": milliseconds(report.timings.encode),
            "total": milliseconds(total),
        },
        "files": files.collect::<Value>(),
        "alpha": report_alpha(job.graph.alpha()),
        "params": {},
        "warnings": report.warnings,
    })
}

fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

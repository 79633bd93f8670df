//! Runs the stages of a schedule, on one backend after another until one finishes.

mod host_steps;
mod memory;

use std::collections::BTreeMap;
use std::sync::Arc;

use matbake_ir::{BackendError, Executable, Sink, Verified};
use rustc_hash::FxHashMap;
use web_time::Instant;

use self::host_steps::loading;
use super::Runtime;
use super::backends::{Backend, Candidate, widest_generator};
use super::cache::BakeCache;
use super::iteration::CompiledIteration;
use super::plane::Plane;
use super::progress::{Progress, ProgressMeter};
use super::report::Report;
use super::reuse::kernels::Compiler;
use super::reuse::values::{self, NewValues};
use super::spot_check::SpotCheck;
use super::stage_sink::{Consumers, Delivered, StageSink};
use crate::error::{BakeError, shortage};
use crate::maps::postprocess::PostProcessor;
use crate::maps::sink::MapSink;
use crate::planning::schedule::{Goal, Output, Schedule, Stage, Work};
use crate::planning::workload::Workload;

/// What a run works with.
#[derive(Clone, Copy)]
pub(crate) struct RunContext<'a> {
    pub runtime: &'a Runtime,
    pub workload: &'a Workload,
    pub goal: Goal<'a>,
    pub cache: Option<&'a BakeCache>,
    pub progress: Option<Progress<'a>>,
    pub before_allocating: Option<&'a (dyn Fn(u64) + Sync)>,
    /// Whether one band of each output of a GPU or a custom backend is compared with what the processor gives.
    pub spot_checks: bool,
    pub maps: Option<&'a dyn MapSink>,
    /// The most bytes that `maps` holds.
    pub maps_memory: u64,
}

/// The floats that the host holds.
#[derive(Default)]
pub(crate) struct HostPlanes {
    /// By position.
    pub planes: FxHashMap<usize, Plane>,
    /// By name.
    pub ports: BTreeMap<String, Plane>,
}

/// `cached` has the planes that the schedule takes as given, by position.
pub(crate) fn run(
    context: RunContext<'_>,
    mut schedule: Schedule,
    cached: FxHashMap<usize, Plane>,
    report: &mut Report,
) -> Result<HostPlanes, BakeError> {
    let RunContext { runtime, workload, goal, maps, .. } = context;
    (report.planes_computed, report.planes_cached) = (schedule.computed, cached.len());
    let start = Instant::now();
    let unshared = schedule.share_work(workload)?;
    report.timings.lower += start.elapsed();
    let candidates = runtime.backends.candidates(&schedule.runs(&workload.plane_graph), runtime.threads.count());
    let Schedule { stages, last_pass, .. } = schedule;
    let meter = ProgressMeter::new(&stages, &workload.plane_graph, context.progress);
    let generator = candidates.first().and_then(|backend| runtime.backends.for_mips(backend));
    let postprocess = maps
        .map(|sink| PostProcessor::new(&workload.layout, &last_pass.postprocess, sink, generator.as_deref()))
        .transpose()?;
    let to = Consumers { goal, last_pass: &last_pass, maps: postprocess.as_ref(), meter: &meter };
    let held = HostPlanes { planes: cached, ports: BTreeMap::new() };
    let mut executor = Executor {
        context,
        to,
        stages: &stages,
        unshared: unshared.as_deref(),
        report,
        held,
        has_branches: workload.has_branches(),
        next: 0,
        interrupted: None,
    };

    let mut candidates = candidates.into_iter().peekable();
    while let Some(backend) = candidates.next() {
        let result = runtime.threads.install(|| executor.attempt(&backend));
        if let (Err(BakeError::Backend { .. }), Some(cache)) = (&result, context.cache) {
            cache.forget_kernels(&backend);
        }
        match (result, candidates.peek()) {
            (Err(error @ BakeError::Backend { .. }), Some(next)) => {
                executor.report.fallbacks.push(format!("{error}; using the {} backend instead", next.name()));
            }
            (Err(BakeError::Memory { needed, limit }), None) => {
                let loading = stages.iter().find_map(|stage| loading(workload, stage));
                let refusal = loading.and_then(|loading| loading.refusal(runtime.threads.count(), needed, limit));
                return Err(refusal.unwrap_or(BakeError::Memory { needed, limit }));
            }
            (Err(BakeError::Memory { needed, limit }), Some(next)) => {
                let (given_up, next, shortage) = (backend.name(), next.name(), shortage(needed, limit));
                let warning = format!("on {given_up} {shortage}; using the slower {next} backend instead");
                executor.report.fallbacks.push(warning);
            }
            (result, _) => return result.map(|()| executor.held),
        }
    }
    Err(BakeError::Internal("there was no backend to try".into()))
}

fn failure(backend: &Candidate, error: BackendError) -> BakeError {
    match error {
        BackendError::Stopped => BakeError::Cancelled,
        other => BakeError::Backend { backend: backend.name().to_owned(), cause: other.to_string() },
    }
}

/// Whether a run saves time through planes of shared values and through templates, or runs its
/// programs as they were written, which takes the least memory.
#[derive(Clone, Copy)]
enum Priority {
    Time,
    Memory,
}

/// A stage with its program compiled.
enum Ready<'a> {
    Program(Arc<dyn Executable>, &'a Verified, &'a [Output]),
    Host,
    Iteration(CompiledIteration<'a>),
}

struct Executor<'a> {
    context: RunContext<'a>,
    to: Consumers<'a>,
    stages: &'a [Stage],
    /// The same stages without the planes through which passes share work, if there are any.
    unshared: Option<&'a [Stage]>,
    report: &'a mut Report,
    held: HostPlanes,
    has_branches: bool,
    /// The first stage that is not done.
    next: usize,
    /// What that stage had delivered when a backend failed in it.
    interrupted: Option<StageSink<'a>>,
}

impl<'a> Executor<'a> {
    /// Spending memory to save time never costs a bake that would fit in the host's or the device's memory without it.
    fn attempt(&mut self, backend: &Candidate) -> Result<(), BakeError> {
        let may_have_spent = self.unshared.is_some() || self.context.cache.is_some();
        match self.finish(self.stages, backend, Priority::Time) {
            Err(BakeError::Memory { .. } | BakeError::Backend { .. }) if may_have_spent => {
                self.context.maps.inspect(|maps| maps.stop_copying());
                self.finish(self.unshared.unwrap_or(self.stages), backend, Priority::Memory)
            }
            result => result,
        }
    }

    /// Compiles all that is left before it runs any, since the peak of memory depends on the code.
    fn finish(&mut self, stages: &'a [Stage], backend: &Candidate, priority: Priority) -> Result<(), BakeError> {
        let (start, stages) = (Instant::now(), &stages[self.next..]);
        let new_values = NewValues::default();
        let ready: Result<Vec<Ready<'a>>, _> =
            stages.iter().map(|stage| self.compile(stage, backend, priority, &new_values)).collect();
        self.report.timings.compile += start.elapsed();
        let ready = ready.map_err(|error| failure(backend, error))?;
        let peak = self.peak_memory(stages, &ready);
        self.context.runtime.check_memory(peak)?;
        let (runtime, pictures) = (self.context.runtime, &self.context.workload.pictures);
        runtime.decoded.trim(runtime.max_memory - peak, |id| pictures.iter().any(|picture| picture.id() == id));
        self.context.before_allocating.inspect(|callback| callback(peak));
        let is_checked = self.context.spot_checks && !matches!(backend, Candidate::Processor(_));

        self.report.backend = backend.name().to_owned();
        for (stage, ready) in stages.iter().zip(ready) {
            match ready {
                Ready::Host => match loading(self.context.workload, stage) {
                    Some(loading) => self.load(stage, &loading)?,
                    None => self.draw(stage)?,
                },
                Ready::Iteration(iteration) => self.iterate(stage, &iteration, backend, is_checked)?,
                Ready::Program(executable, program, outputs) => {
                    let stage_sink =
                        self.interrupted.take().unwrap_or_else(|| StageSink::new(self.to, self.next, program, outputs));
                    let spot_check = is_checked.then(|| SpotCheck::new(program, &stage_sink));
                    if let Err(error) = self.run_program(stage, &*executable, &stage_sink, spot_check.as_ref()) {
                        self.interrupted = Some(stage_sink);
                        return Err(self.to.maps.and_then(PostProcessor::failure).unwrap_or(failure(backend, error)));
                    }
                    spot_check.map_or(Ok(()), |check| self.spot_check(&self.inputs(stage), program, &check))?;
                    self.collect(stage, stage_sink.finish())?;
                    self.context.cache.inspect(|cache| new_values.move_to(cache));
                }
            }
            for position in &stage.releases {
                self.held.planes.remove(position);
            }
            self.next += 1;
        }
        self.finish_maps()
    }

    fn finish_maps(&mut self) -> Result<(), BakeError> {
        let Some(postprocess) = self.to.maps else { return Ok(()) };
        let start = Instant::now();
        let strengths = postprocess.finish(self.context.runtime.threads.parallelism())?;
        self.work_off_backlog()?;
        self.report.emissive_strengths = strengths.into_iter().collect();
        self.report.choose_emissive_strength(&self.context.workload.layout);
        self.report.constant_maps = postprocess.constant_maps();
        self.report.timings.encode += start.elapsed();
        Ok(())
    }

    /// Shares among the threads what the sink has put off. At a high zstd level that can be most of the work.
    fn work_off_backlog(&self) -> Result<(), BakeError> {
        let (threads, meter) = (&self.context.runtime.threads, self.to.meter);
        let Some(maps) = self.context.maps else { return Ok(()) };
        threads.parallelism().map(&Vec::from_iter(0..threads.count()), |&thread| {
            while !meter.is_cancelled() && maps.work_off(thread) {
                // Only a call of the caller's progress gives it the chance to cancel.
                meter.advance(self.stages.len() - 1, 0, 0);
            }
        });
        if meter.is_cancelled() { Err(BakeError::Cancelled) } else { Ok(()) }
    }

    fn compile(
        &mut self,
        stage: &'a Stage,
        backend: &Candidate,
        priority: Priority,
        new_values: &NewValues,
    ) -> Result<Ready<'a>, BackendError> {
        let RunContext { runtime, cache, workload, .. } = self.context;
        // Even for a cached kernel: a backend that this baker cannot open is an error.
        let (opened, compiled) = (runtime.backends.open(backend)?, &mut self.report.programs_compiled);
        let (threads, forms_branches) = (&runtime.threads, self.has_branches);
        let mut compiler = Compiler { candidate: backend, backend: opened, threads, cache, forms_branches, compiled };
        let (program, outputs) = match &stage.work {
            Work::Program(program, outputs) => (program, outputs),
            Work::Host => return Ok(Ready::Host),
            Work::Iteration(body) => {
                let iteration = CompiledIteration::new(&workload.plane_graph, stage.results[0], body, &mut compiler);
                return iteration.map(Ready::Iteration);
            }
        };
        let executable = match (cache, &stage.numbered, priority) {
            (Some(cache), Some(numbered), Priority::Time) => {
                values::compile(&mut compiler, cache, (program, outputs), numbered, new_values)?
            }
            (_, _, Priority::Time) => compiler.compile(program)?,
            (_, _, Priority::Memory) => compiler.compile_folded(program)?,
        };
        Ok(Ready::Program(executable, program, outputs))
    }

    fn run_program(
        &mut self,
        stage: &Stage,
        executable: &dyn Executable,
        stage_sink: &StageSink<'_>,
        spot_check: Option<&SpotCheck<'_>>,
    ) -> Result<(), BackendError> {
        let (runtime, start) = (self.context.runtime, Instant::now());
        let sink = spot_check.map_or(stage_sink as &dyn Sink, |spot_check| spot_check);
        let result = executable.run(&self.inputs(stage), sink, runtime.threads.parallelism());
        let encode =
            stage_sink.take_encoding_time() / self.context.workload.size.bands().min(runtime.threads.count() as u32);
        self.report.timings.encode += encode;
        self.report.timings.run += start.elapsed().saturating_sub(encode);
        result.and_then(|()| stage_sink.check_complete())
    }

    fn inputs(&self, stage: &Stage) -> Vec<&[u32]> {
        stage.inputs.iter().flat_map(|position| self.held.planes[position].bits()).collect()
    }

    /// No other backend can mend a difference, since the bands have been delivered.
    fn spot_check(&self, inputs: &[&[u32]], program: &Verified, spot_check: &SpotCheck<'_>) -> Result<(), BakeError> {
        let (runtime, name) = (self.context.runtime, &self.report.backend);
        let compare = |backend| {
            spot_check.compare(
                &*runtime.backends.open(&Candidate::Processor(backend))?,
                program,
                inputs,
                runtime.threads.parallelism(),
            )
        };
        match compare(widest_generator()).or_else(|_| compare(Backend::Interp)) {
            Ok(None) => Ok(()),
            Ok(Some(place)) => {
                Err(BakeError::Internal(format!("the {name} backend differs from the processor in {place}")))
            }
            Err(error) => Err(BakeError::Internal(format!("the {name} backend could not be checked: {error}"))),
        }
    }

    fn collect(&mut self, stage: &Stage, outputs: impl Iterator<Item = Delivered>) -> Result<(), BakeError> {
        let (plane_graph, names) = (&self.context.workload.plane_graph, &self.to.last_pass.ports);
        let mut results: Vec<_> = stage.results.iter().map(|&at| vec![Vec::new(); plane_graph[at].lanes]).collect();
        let mut ports: BTreeMap<usize, Vec<Vec<u32>>> = BTreeMap::new();
        for Delivered { output, whole, spread, seams, error } in outputs {
            if let (Output::Check(plane), Some(error)) = (output, error) {
                error.check(plane.map_or(&self.context.workload.errors, |position| &plane_graph[position].errors))?;
            }
            self.report.defects.seams = seams.unwrap_or(self.report.defects.seams);
            match (output, whole) {
                (Output::Plane { result, lane }, Some(whole)) => results[result][lane] = whole,
                (Output::Port { port, lane }, Some(whole)) => {
                    ports.entry(port).or_insert_with(|| vec![Vec::new(); names[port].lanes])[lane] = whole;
                }
                _ => {}
            }
            if let (Output::Port { port, .. }, Some(spread)) = (output, spread) {
                self.report.record(&self.context.workload.layout, &names[port].name, spread);
            }
        }
        let size = self.context.workload.size;
        self.held
            .ports
            .extend(ports.into_iter().map(|(port, lanes)| (names[port].name.clone(), Plane::new(size, lanes))));
        stage.results.iter().zip(results).for_each(|(&position, lanes)| self.hold(position, lanes));
        Ok(())
    }

    fn hold(&mut self, position: usize, lanes: Vec<Vec<u32>>) {
        self.hold_plane(position, Plane::new(self.context.workload.plane_graph[position].size, lanes));
    }

    fn hold_plane(&mut self, position: usize, plane: Plane) {
        if let Some(cache) = self.context.cache {
            cache.keep_plane(&self.context.workload.plane_graph[position].key, &plane);
        }
        self.held.planes.insert(position, plane);
    }
}

//! A bake that is ready to run, and the forms in which it gives its result.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use web_time::Instant;

use crate::api::baker::Baker;
use crate::api::{continuation, reduced_planes};
use crate::error::BakeError;
use crate::maps::files::{self, FileSink, FileSource};
use crate::maps::inspection::Defects;
use crate::maps::layout::MapFile;
use crate::maps::sink::MapSink;
use crate::maps::texture::{Texture, TextureSink};
use crate::options::OptionError;
use crate::planning::schedule::{DraftSchedule, Goal, Schedule};
use crate::planning::workload::Workload;
use crate::runtime::Runtime;
use crate::runtime::cache::BakeCache;
use crate::runtime::executor::{self, HostPlanes, RunContext};
use crate::runtime::loading;
use crate::runtime::plane::Plane;
use crate::runtime::progress::Progress;
use crate::runtime::report::{Report, Timings};
use crate::runtime::reuse::{self, files::Files, files::Wait};

/// A graph that is ready to be baked.
///
/// It has its own handles to the baker and to any cache, so it can be stored, or sent to another
/// thread. The lifetime is only that of a callback which it borrows, and is otherwise `'static`.
#[must_use = "nothing is baked until its textures are asked for"]
pub struct PreparedBake<'a> {
    pub(super) runtime: Arc<Runtime>,
    pub(super) workload: Workload,
    /// That of each frame, if it has any. `workload` is then the first's, with the layout of the files.
    pub(super) frames: Vec<Workload>,
    /// The schedule of the maps with no cache.
    whole: DraftSchedule,
    pub(super) report: Report,
    pub(super) progress: Option<ProgressCallback<'a>>,
    pub(super) cache: Option<BakeCache>,
    before_allocating: Option<&'a (dyn Fn(u64) + Sync)>,
    wait: Option<Wait<'a>>,
    spot_checks: bool,
}

/// What a goal still takes, given the planes that a cache had.
struct LeftToDo<'g> {
    goal: Goal<'g>,
    schedule: Schedule,
    /// By position.
    cached: FxHashMap<usize, Plane>,
}

/// One boxed closure with the lifetime would do for both, but would have to be dropped before what it borrows.
pub(super) enum ProgressCallback<'a> {
    Borrowed(Progress<'a>),
    Owned(Box<dyn Fn(f64) -> ControlFlow<()> + Send + Sync>),
}

impl ProgressCallback<'_> {
    pub(super) fn get(&self) -> Progress<'_> {
        match self {
            Self::Borrowed(progress) => *progress,
            Self::Owned(progress) => &**progress,
        }
    }
}

impl<'a> PreparedBake<'a> {
    /// `start` is when the lowering began.
    pub(super) fn new(
        baker: &Baker,
        mut workload: Workload,
        max_ops: usize,
        start: Instant,
    ) -> Result<Self, BakeError> {
        let mut whole = DraftSchedule::whole(&mut workload, max_ops)?;
        let report = Report {
            backend: String::new(),
            size: workload.layout.stored_size(),
            frame_size: workload.layout.size,
            computed_size: workload.size,
            frames: workload.layout.frames,
            levels: workload.layout.maps.iter().map(|map| map.file.levels).fold(1, u32::max),
            ops: whole.ops(),
            ops_per_output: std::mem::take(&mut whole.port_ops),
            planes: workload.plane_graph.all().len(),
            planes_computed: 0,
            planes_cached: 0,
            programs_compiled: 0,
            height_range: None,
            defects: Defects::default(),
            fallbacks: Vec::new(),
            constant_maps: BTreeMap::new(),
            emissive_strength: 1.0,
            emissive_strengths: BTreeMap::new(),
            decodings: workload.layout.decodings(),
            node_values: Vec::new(),
            cut_flag: workload.cut_flag,
            warnings: std::mem::take(&mut workload.warnings),
            timings: Timings { lower: start.elapsed(), ..Timings::default() },
            elapsed: start.elapsed(),
        };
        let runtime = baker.runtime.clone();
        Ok(Self {
            runtime,
            workload,
            frames: Vec::new(),
            whole,
            report,
            progress: None,
            cache: None,
            before_allocating: None,
            wait: None,
            spot_checks: false,
        })
    }

    /// The bake of one of its frames, whose report counts none of the work done so far.
    pub(super) fn of_frame(&self, workload: Workload, cache: &BakeCache) -> Self {
        Self {
            runtime: self.runtime.clone(),
            workload,
            frames: Vec::new(),
            whole: DraftSchedule::default(),
            report: Report { timings: Timings::default(), ..self.report.clone() },
            progress: None,
            cache: Some(cache.clone()),
            wait: None,
            ..*self
        }
    }

    /// Follows the bake, and can cancel it.
    pub fn on_progress(self, progress: Progress<'a>) -> Self {
        Self { progress: Some(ProgressCallback::Borrowed(progress)), ..self }
    }

    /// [`on_progress`](Self::on_progress), with a callback that the bake owns.
    pub fn with_progress(self, progress: impl Fn(f64) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self { progress: Some(ProgressCallback::Owned(Box::new(progress))), ..self }
    }

    /// Takes from `cache` what this bake has in common with earlier ones, and leaves there what later ones may need.
    pub fn with_cache(self, cache: &BakeCache) -> Self {
        Self { cache: Some(cache.clone()), ..self }
    }

    /// Tells `callback` the most bytes that the bake will hold, before it holds them. The callback may wait.
    #[doc(hidden)]
    pub fn before_allocating(self, callback: &'a (dyn Fn(u64) + Sync)) -> Self {
        Self { before_allocating: Some(callback), ..self }
    }

    /// Waits for any bake with the same cache that is encoding one of this one's maps, instead of encoding it too.
    /// Meanwhile it calls `wait` again and again. That other bake must not be suspended lower on this thread's stack.
    #[doc(hidden)]
    pub fn waiting_for_equal_maps(self, wait: &'a (dyn Fn() + Sync)) -> Self {
        Self { wait: Some(wait), ..self }
    }

    /// Whether the bake fails if a sampled band from a GPU or a custom backend is not what the processor gives.
    #[doc(hidden)]
    pub fn spot_checking(self, spot_checks: bool) -> Self {
        Self { spot_checks, ..self }
    }

    /// What is known before the bake runs: its size, ops, planes and warnings.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The warnings that it gives if its maps turn out to have these defects, as an equal bake's did.
    #[doc(hidden)]
    pub fn warnings_with(&self, defects: &Defects) -> Vec<String> {
        let found = self.workload.inspection.iter().flat_map(|inspection| inspection.warnings(defects));
        let mut in_images = defects.of_images(&self.workload.images);
        if let Some(material) = self.workload.inspection.as_ref().and_then(|inspection| inspection.graph.material()) {
            in_images = material.placed_warnings(in_images);
        }
        let in_images = in_images.iter().map(ToString::to_string);
        self.report.warnings.iter().cloned().chain(in_images).chain(found).collect()
    }

    /// Each map, in the order in which they are given.
    pub fn maps(&self) -> impl Iterator<Item = &MapFile> {
        self.workload.layout.maps.iter().map(|map| &map.file)
    }

    /// Bakes every map into memory, with the format and levels that its file would have.
    pub fn textures(mut self) -> Result<(Vec<Texture>, Report), BakeError> {
        let memory = TextureSink::memory(&self.workload.layout);
        self.runtime.check_memory(memory)?;
        let sink = TextureSink::new(&self.workload.layout);
        if self.frames.is_empty() {
            self.run(Goal::Maps, Some(&sink), memory)?;
        } else {
            self.run_frames(&sink, memory)?;
        }
        Ok((sink.finish(), self.report))
    }

    /// Bakes every map as a file, into the writer that `open` gives for the map's name. The map's
    /// [`MapFile::container`] says what kind of file.
    ///
    /// A PNG, and level 0 of a DDS, is written as its bands are baked. An EXR or a KTX2 is held,
    /// compressed, until its last band.
    pub fn write_files<W: Write + Send>(
        mut self,
        open: impl FnMut(&str) -> io::Result<W>,
    ) -> Result<Report, BakeError> {
        let memory = files::peak_memory(&self.workload.layout, self.runtime.threads.count());
        self.runtime.check_memory(memory)?;
        let (mut left, cache) =
            (self.frames.is_empty().then(|| self.left_to_do(Goal::Maps)).transpose()?, self.cache.clone());
        let start = Instant::now();
        let files = cache
            .as_ref()
            .zip(left.as_mut())
            .map(|(cache, left)| Files::find(cache, &self.workload.layout, &mut left.schedule, self.wait));
        let source = |map| files.as_ref().map_or(FileSource::Encoded { most_copied: 0 }, |files| files.source(map));
        let sink = FileSink::begin(&self.workload.layout, open, source)?;
        self.report.timings.encode += start.elapsed();
        self.report.elapsed += start.elapsed();

        let run = match left {
            Some(left) => self.execute(left, Some(&sink), memory).map(drop),
            None => self.run_frames(&sink, memory),
        };
        let (start, threads) = (Instant::now(), &self.runtime.threads);
        let copies = threads.install(|| sink.finish(run, threads.parallelism()))?;
        if let Some(files) = files {
            files.finish(&self.workload.layout, copies, &mut self.report);
        }
        self.report.timings.encode += start.elapsed();
        self.report.elapsed += start.elapsed();
        Ok(self.report)
    }

    /// Bakes the floats that the maps would be encoded from, by the name of their channel.
    ///
    /// A material gives `base_color`, `roughness`, `metallic`, `occlusion` and `normal`, and those
    /// of `height`, `emissive` and `opacity` that it binds. A molen graph gives four lanes for each
    /// slot, and a node bake gives `node`. Below the graph's finest lattice they are filtered down to the maps' size.
    pub fn planes(mut self) -> Result<(BTreeMap<String, Plane>, Report), BakeError> {
        if !self.frames.is_empty() {
            return Err(BakeError::Unsupported(OptionError::PlanesOfFrames));
        }
        let (ports, layout) = (self.run(Goal::Ports, None, 0)?.ports, &self.workload.layout);
        Ok((if layout.lattice_above.is_some() { reduced_planes::of(layout, &ports) } else { ports }, self.report))
    }

    pub(super) fn run(
        &mut self,
        goal: Goal<'_>,
        maps: Option<&dyn MapSink>,
        maps_memory: u64,
    ) -> Result<HostPlanes, BakeError> {
        let left = self.left_to_do(goal)?;
        self.execute(left, maps, maps_memory)
    }

    fn left_to_do<'g>(&mut self, goal: Goal<'g>) -> Result<LeftToDo<'g>, BakeError> {
        let (start, whole) = (Instant::now(), std::mem::take(&mut self.whole));
        let (workload, cache, mut cached) = (&self.workload, self.cache.as_ref(), FxHashMap::default());
        let mut schedule = if goal != Goal::Maps || whole.stages.is_empty() || (cache.is_some() && whole.computed > 0) {
            // A plane is taken when it is found, since another bake may drive it out of the cache.
            let mut take = |position: usize| {
                let found = cache.and_then(|cache| cache.plane(&workload.plane_graph[position].key));
                found.map(|plane| cached.insert(position, plane)).is_some()
            };
            Schedule::toward(workload, goal, if cache.is_some() { Some(&mut take) } else { None })?
        } else {
            whole.finished()?
        };
        cache.inspect(|cache| reuse::number_values(&mut schedule, workload, cache));
        self.report.timings.lower += start.elapsed();
        self.report.elapsed += start.elapsed();
        Ok(LeftToDo { goal, schedule, cached })
    }

    fn execute(
        &mut self,
        left: LeftToDo<'_>,
        maps: Option<&dyn MapSink>,
        memory: u64,
    ) -> Result<HostPlanes, BakeError> {
        let held = self.run_and_inspect(left, maps, memory);
        self.runtime.keep_decoded(&self.workload.pictures);
        held
    }

    fn run_and_inspect(
        &mut self,
        LeftToDo { goal, schedule, cached }: LeftToDo<'_>,
        maps: Option<&dyn MapSink>,
        maps_memory: u64,
    ) -> Result<HostPlanes, BakeError> {
        let (start, workload, cache) = (Instant::now(), &self.workload, self.cache.as_ref());
        let context = RunContext {
            runtime: &self.runtime,
            workload,
            goal,
            cache,
            progress: self.progress.as_ref().map(ProgressCallback::get),
            before_allocating: self.before_allocating,
            spot_checks: self.spot_checks,
            maps,
            maps_memory,
        };
        let held = executor::run(context, schedule, cached, &mut self.report)?;
        if let Some(inspection) = workload.inspection.as_ref().filter(|_| !matches!(goal, Goal::Planes(_))) {
            let (seams, discontinued) = (self.report.defects.seams, continuation::discontinued(inspection)?);
            self.report.defects.seams =
                [0, 1].map(|axis| workload.layout.tiling.along(axis) && (seams[axis] || discontinued[axis]));
            self.report.defects.image_seams = loading::image_seams(&workload.images, cache)?;
            self.report.defects.out_of_range.retain(|port, range| inspection.is_defect(port, *range));
            self.report.warnings = self.warnings_with(&self.report.defects);
        }
        self.report.warnings.extend_from_slice(&self.report.fallbacks);
        self.report.elapsed += start.elapsed();
        Ok(held)
    }
}

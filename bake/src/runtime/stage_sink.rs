//! Stands between a backend and whatever takes its bands.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use matbake_ir::{BackendError, Band, OutputInfo, Sink, Size, Verified};
use parking_lot::Mutex;
use web_time::Instant;

use super::progress::ProgressMeter;
use super::statistics::Statistics;
use super::texel_check::LeastError;
use crate::maps::inspection::Edges;
use crate::maps::postprocess::PostProcessor;
use crate::maps::sink::MapSink;
use crate::planning::schedule::{Goal, LastPass, Output};
use crate::runtime::report::Spread;

/// What all stages deliver to.
#[derive(Clone, Copy)]
pub(super) struct Consumers<'a> {
    pub goal: Goal<'a>,
    pub last_pass: &'a LastPass,
    pub maps: Option<&'a PostProcessor<'a>>,
    pub meter: &'a ProgressMeter<'a>,
}

impl Consumers<'_> {
    /// Whether the host holds this output whole.
    pub fn keeps(&self, output: Output) -> bool {
        match output {
            Output::Plane { .. } => true,
            Output::Port { .. } => self.goal.has_ports(),
            Output::Part(_) | Output::Signature | Output::Check(_) | Output::Unwanted => false,
        }
    }
}

/// What becomes of one output.
struct Route {
    output: Output,
    pass: usize,
    size: Size,
    delivered: Vec<AtomicBool>,
    whole: Option<Mutex<Vec<u32>>>,
    statistics: Option<Statistics>,
    edges: Option<Edges>,
    error: Option<LeastError>,
}

impl Route {
    fn has(&self, band: Band<'_>) -> bool {
        let (Size { width, height, .. }, rows) = (self.size, self.size.band_rows());
        band.index < self.size.bands() && band.texels.len() == (width * rows.min(height - band.index * rows)) as usize
    }
}

/// What is left of one output after its stage.
pub(super) struct Delivered {
    pub output: Output,
    pub whole: Option<Vec<u32>>,
    pub spread: Option<Spread>,
    pub seams: Option<[bool; 2]>,
    pub error: Option<LeastError>,
}

/// The sink of one stage. It drops bands that it has had, so that a second backend can finish what
/// a first one began.
pub(super) struct StageSink<'a> {
    to: Consumers<'a>,
    stage: usize,
    routes: Vec<Route>,
    nanoseconds_encoding: AtomicU64,
    /// Whether the backend gave a band that the program does not have.
    has_stray_band: AtomicBool,
}

impl<'a> StageSink<'a> {
    pub fn new(to: Consumers<'a>, stage: usize, program: &Verified, outputs: &[Output]) -> Self {
        let passes =
            program.kernels().iter().enumerate().flat_map(|(pass, kernel)| kernel.outputs.clone().map(move |_| pass));
        let route = |((&OutputInfo { size, .. }, &output), pass): ((&OutputInfo, &Output), usize)| {
            let measured = matches!(output, Output::Port { port, .. } if to.last_pass.ports[port].is_measured);
            let is_unwanted = matches!(output, Output::Unwanted);
            if is_unwanted {
                to.meter.advance(stage, pass, size.texels() as u64);
            }
            Route {
                output,
                pass,
                size,
                delivered: (0..size.bands()).map(|_| AtomicBool::new(is_unwanted)).collect(),
                whole: to.keeps(output).then(|| Mutex::new(vec![0; size.texels()])),
                statistics: measured.then(|| Statistics::new(size)),
                edges: matches!(output, Output::Signature).then(|| Edges::new(size)),
                error: matches!(output, Output::Check(_)).then(LeastError::new),
            }
        };
        let routes = program.outputs().iter().zip(outputs).zip(passes).map(route).collect();
        Self { to, stage, routes, nanoseconds_encoding: AtomicU64::new(0), has_stray_band: AtomicBool::new(false) }
    }

    /// The time in the maps' sink since this was last asked, summed over all threads.
    pub fn take_encoding_time(&self) -> Duration {
        Duration::from_nanos(self.nanoseconds_encoding.swap(0, Relaxed))
    }

    /// Refuses a run that ended well without every band. A backend may be anyone's.
    pub fn check_complete(&self) -> Result<(), BackendError> {
        if self.has_stray_band.load(Relaxed) {
            return Err(BackendError::Failed("it gave a band that is of the wrong size, or not in the program".into()));
        }
        let mut bands = self.routes.iter().flat_map(|route| &route.delivered);
        match bands.all(|is_delivered| is_delivered.load(Relaxed)) {
            true => Ok(()),
            false if self.should_stop() => Err(BackendError::Stopped),
            false => Err(BackendError::Failed("it left out a band".into())),
        }
    }

    pub fn finish(self) -> impl Iterator<Item = Delivered> + use<> {
        self.routes.into_iter().map(|Route { output, whole, statistics, edges, error, .. }| Delivered {
            error,
            output,
            whole: whole.map(|whole| whole.into_inner()),
            spread: statistics.as_ref().map(Statistics::finish),
            seams: edges.map(Edges::seams),
        })
    }
}

impl Sink for StageSink<'_> {
    fn accept(&self, band: Band<'_>) {
        let Some(route) = self.routes.get(band.output).filter(|route| route.has(band)) else {
            return self.has_stray_band.store(true, Relaxed);
        };
        if route.delivered[band.index as usize].swap(true, Relaxed) {
            return;
        }
        if let Some(whole) = &route.whole {
            let first = (band.index * route.size.band_rows() * route.size.width) as usize;
            let mut whole = whole.lock();
            whole[first..][..band.texels.len()].copy_from_slice(band.texels);
        }
        if let Some(statistics) = &route.statistics {
            statistics.add(band.index, band.texels);
        }
        if let Some(error) = &route.error {
            error.add(band.texels);
        }
        if let Some(edges) = &route.edges {
            edges.add(band.index, band.texels);
        }
        if let (Output::Part(part), Some(postprocess)) = (route.output, self.to.maps) {
            let start = Instant::now();
            postprocess.take(part, band);
            self.nanoseconds_encoding.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
        }
        self.advance(route.pass, band.texels.len());
    }

    fn wants(&self, output: usize, _band: u32) -> bool {
        self.routes.get(output).is_none_or(|route| !matches!(route.output, Output::Unwanted))
    }

    fn advance(&self, pass: usize, texels: usize) {
        self.to.meter.advance(self.stage, pass, texels as u64);
    }

    fn should_stop(&self) -> bool {
        self.to.meter.is_cancelled() || self.to.maps.is_some_and(PostProcessor::has_failed)
    }
}

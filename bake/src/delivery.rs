//! Stands between a backend and whatever takes its bands.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};

use matbake_ir::{Band, Sink, Verified};

/// Told the share of a bake that is done, from 0 to 1, on any thread. `Break` cancels the bake.
pub type Progress<'a> = &'a (dyn Fn(f64) -> ControlFlow<()> + Sync);

/// Times the sink, reports progress, and drops bands that it has had, so that a second backend can
/// finish what a first one began.
pub(crate) struct Delivery<'a> {
    sink: &'a dyn Sink,
    progress: Option<Progress<'a>>,
    delivered: Vec<Vec<AtomicBool>>,
    done: AtomicUsize,
    cancelled: AtomicBool,
    nanoseconds_in_sink: AtomicU64,
}

impl<'a> Delivery<'a> {
    pub fn new(program: &Verified, sink: &'a dyn Sink, progress: Option<Progress<'a>>) -> Self {
        let flags = |bands: u32| (0..bands).map(|_| AtomicBool::new(false)).collect();
        Self {
            sink,
            progress,
            delivered: program.outputs().iter().map(|output| flags(output.size.bands())).collect(),
            done: AtomicUsize::new(0),
            cancelled: AtomicBool::new(false),
            nanoseconds_in_sink: AtomicU64::new(0),
        }
    }

    /// Summed over all threads.
    pub fn time_in_sink(&self) -> Duration {
        Duration::from_nanos(self.nanoseconds_in_sink.load(Relaxed))
    }
}

impl Sink for Delivery<'_> {
    fn accept(&self, band: Band<'_>) {
        if self.delivered[band.output][band.index as usize].swap(true, Relaxed) {
            return;
        }
        let start = Instant::now();
        self.sink.accept(band);
        self.nanoseconds_in_sink.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);

        let (done, all) = (self.done.fetch_add(1, Relaxed) + 1, self.delivered.iter().map(Vec::len).sum::<usize>());
        if self.progress.is_some_and(|progress| progress(done as f64 / all as f64).is_break()) {
            self.cancelled.store(true, Relaxed);
        }
    }

    fn should_stop(&self) -> bool {
        self.cancelled.load(Relaxed) || self.sink.should_stop()
    }
}

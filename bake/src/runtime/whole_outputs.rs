//! Collects the outputs of a program that is run for the host's own use.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use matbake_ir::{BackendError, Band, Collector, Sink, Size, Verified};

/// A sink that keeps every output whole, and lets the bake be cancelled meanwhile.
pub(super) struct WholeOutputs<'a> {
    planes: Collector,
    /// For each output, its size, and whether each band has come.
    bands: Vec<(Size, Vec<AtomicBool>)>,
    should_stop: &'a (dyn Fn() -> bool + Sync),
}

impl<'a> WholeOutputs<'a> {
    pub fn new(program: &Verified, should_stop: &'a (dyn Fn() -> bool + Sync)) -> Self {
        let sizes = program.outputs().iter().map(|output| output.size);
        let bands = sizes.map(|size| (size, (0..size.bands()).map(|_| AtomicBool::new(false)).collect())).collect();
        Self { planes: Collector::new(program), bands, should_stop }
    }

    /// The texels of each output. A backend may be anyone's, and planes with gaps must not get into the cache.
    pub fn finish(self) -> Result<Vec<Vec<u32>>, BackendError> {
        match self.bands.iter().flat_map(|(_, bands)| bands).all(|has_come| has_come.load(Relaxed)) {
            true => Ok(self.planes.into_outputs()),
            false if self.should_stop() => Err(BackendError::Stopped),
            false => Err(BackendError::Failed("it left out a band".into())),
        }
    }
}

impl Sink for WholeOutputs<'_> {
    fn accept(&self, band: Band<'_>) {
        let Some((size, bands)) = self.bands.get(band.output) else { return };
        let rows = size.height.saturating_sub(band.index.saturating_mul(size.band_rows()));
        let texels = (rows.min(size.band_rows()) * size.width) as usize;
        if let Some(has_come) = bands.get(band.index as usize).filter(|_| band.texels.len() == texels) {
            self.planes.accept(band);
            has_come.store(true, Relaxed);
        }
    }

    fn should_stop(&self) -> bool {
        (self.should_stop)()
    }
}

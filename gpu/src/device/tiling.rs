//! How many texels a dispatch covers, and how many are read back at a time.

use std::ops::Range;

use matbake_ir::{BackendError, Kernel};

use crate::Limits;
use crate::limits::WORKGROUP;
use crate::plan::PassPlan;

/// The most scratch memory. Past this, larger tiles gain nothing.
const SCRATCH_BYTES: u64 = 128 << 20;

/// The cuts of one pass.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tiling {
    texels: u32,
    page_words: u32,
    /// The most texels in a tile.
    tile: u32,
    /// The texels in a batch: whole bands that are read back together.
    pub batch: u32,
    pub scratch_bytes: u64,
}

impl Tiling {
    /// Whether one texel's slots fit a binding, which is all that tiling needs.
    pub fn check(pass: &PassPlan, limits: &Limits) -> Result<(), BackendError> {
        match pass.slots.count {
            slots if 4 * u64::from(slots) <= limits.binding_bytes => Ok(()),
            slots => Err(BackendError::Failed(format!("a pass keeps {slots} values alive, too many for this GPU"))),
        }
    }

    pub fn new(kernel: &Kernel, pass: &PassPlan, limits: &Limits, threads: usize) -> Self {
        let texels = kernel.size.texels() as u64;
        let band = u64::from(kernel.size.width * kernel.size.band_rows());
        let readback = limits.readback_bytes * threads.clamp(2, 16) as u64;
        let bands = readback.checked_div(4 * band * kernel.outputs.len() as u64);
        let batch = bands.map_or(texels, |bands| (bands.max(1) * band).min(texels));

        let texel_bytes = 4 * u64::from(pass.slots.count);
        let works = pass.stages.iter().enumerate().map(|(number, stage)| {
            stage.work * pass.repeats_around(number).last().map_or(1, |repeat| u64::from(repeat.rounds_per_dispatch))
        });
        let most = (limits.submission_ops / works.max().unwrap_or(1))
            .min(limits.binding_bytes.min(SCRATCH_BYTES).checked_div(texel_bytes).unwrap_or(u64::MAX))
            .min(u64::from(limits.workgroups) * u64::from(WORKGROUP));
        let whole_workgroups = most - most % u64::from(WORKGROUP);
        let tile = if whole_workgroups > 0 { whole_workgroups } else { most }.clamp(1, batch);
        let (texels, page_words) = (texels as u32, limits.page_words());
        Self { texels, page_words, tile: tile as u32, batch: batch as u32, scratch_bytes: tile * texel_bytes }
    }

    pub fn batches(self) -> impl Iterator<Item = Range<u32>> {
        (0..self.texels).step_by(self.batch as usize).map(move |first| first..self.texels.min(first + self.batch))
    }

    /// The tiles of a batch. None crosses from one page of a plane to the next.
    pub fn tiles(self, mut batch: Range<u32>) -> impl Iterator<Item = Range<u32>> {
        std::iter::from_fn(move || {
            let first = batch.start;
            batch.start = (first + self.tile).min((first + 1).next_multiple_of(self.page_words)).min(batch.end);
            (first < batch.end).then_some(first..batch.start)
        })
    }
}

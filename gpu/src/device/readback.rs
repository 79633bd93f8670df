//! Brings finished bands to the host, and hands them to the sink while the device works on.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use matbake_ir::{BackendError, Band, Kernel, Parallelism, Sink};

use super::buffers::{Buffer, BufferPool};
use super::context::Context;

/// The batches that exist at once: one with the sink, and two to keep the device busy meanwhile.
pub(super) const MOST_BATCHES: usize = 3;

/// Whole bands of a pass's outputs, on their way to the host.
struct Batch<'a> {
    kernel: &'a Kernel,
    texels: Range<u32>,
    /// One for each output.
    buffers: Vec<Buffer>,
    mapped: Vec<Arc<OnceLock<Result<(), wgpu::BufferAsyncError>>>>,
    submission: wgpu::SubmissionIndex,
}

pub(super) struct Readback<'a> {
    context: &'a Context,
    sink: &'a dyn Sink,
    parallelism: Parallelism,
    pending: VecDeque<Batch<'a>>,
    spare: BufferPool,
}

impl<'a> Readback<'a> {
    pub fn new(context: &'a Context, sink: &'a dyn Sink, parallelism: Parallelism) -> Self {
        Self { context, sink, parallelism, pending: VecDeque::new(), spare: BufferPool::default() }
    }

    /// A buffer of `texels` for each output of the kernel.
    pub fn buffers(&mut self, kernel: &Kernel, texels: u32) -> Result<Vec<Buffer>, BackendError> {
        let (bytes, usage) = (4 * u64::from(texels), wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
        let reused: Vec<Option<Buffer>> = kernel.outputs.clone().map(|_| self.spare.take(bytes)).collect();
        self.spare.free();
        reused.into_iter().map(|reused| reused.map_or_else(|| self.context.buffer(bytes, usage), Ok)).collect()
    }

    /// Takes buffers that will hold `texels` of the kernel's outputs once `submission` has run.
    pub fn push(
        &mut self,
        kernel: &'a Kernel,
        texels: Range<u32>,
        buffers: Vec<Buffer>,
        submission: wgpu::SubmissionIndex,
    ) -> Result<(), BackendError> {
        let map = |buffer: &Buffer| {
            let mapped = Arc::new(OnceLock::new());
            let outcome = mapped.clone();
            buffer.map_async(wgpu::MapMode::Read, ..4 * texels.len() as u64, move |result| {
                outcome.get_or_init(|| result);
            });
            mapped
        };
        let mapped = self.context.checked(|| buffers.iter().map(map).collect())?;
        self.pending.push_back(Batch { kernel, texels, buffers, mapped, submission });
        self.deliver_all_but(MOST_BATCHES - 1)
    }

    pub fn finish(mut self) -> Result<(), BackendError> {
        self.deliver_all_but(0)
    }

    fn deliver_all_but(&mut self, newest: usize) -> Result<(), BackendError> {
        while self.pending.len() > newest
            && let Some(batch) = self.pending.pop_front()
        {
            self.deliver(&batch)?;
            self.context.checked(|| batch.buffers.iter().for_each(|buffer| buffer.unmap()))?;
            self.spare.add(batch.buffers);
        }
        Ok(())
    }

    fn deliver(&self, batch: &Batch<'_>) -> Result<(), BackendError> {
        let context = self.context;
        context.wait(&batch.submission, self.sink, || batch.mapped.iter().all(|mapped| mapped.get().is_some()))?;
        if let Some(error) = batch.mapped.iter().find_map(|mapped| mapped.get()?.as_ref().err()) {
            return Err(context.unreadable(error));
        }
        let view = |buffer: &Buffer| buffer.get_mapped_range(..4 * batch.texels.len() as u64);
        let views = context.checked(|| batch.buffers.iter().map(view).collect::<Result<Vec<_>, _>>())?;
        let views = views.map_err(|error| context.unreadable(&error))?;
        let images = views.iter().map(|view| bytemuck::try_cast_slice::<u8, u32>(view)).collect::<Result<Vec<_>, _>>();
        self.feed(&bands(batch, &images.map_err(|error| context.unreadable(&error))?))
    }

    /// Threads take bands from one queue, so that they are begun in order.
    fn feed(&self, bands: &[Band<'_>]) -> Result<(), BackendError> {
        let (sink, next) = (self.sink, AtomicUsize::new(0));
        let work = || {
            while !sink.should_stop()
                && let Some(&band) = bands.get(next.fetch_add(1, Ordering::Relaxed))
            {
                sink.accept(band);
            }
        };
        match self.parallelism.threads().min(bands.len()) {
            1 => work(),
            workers => rayon::scope(|scope| (0..workers).for_each(|_| scope.spawn(|_| work()))),
        }
        if sink.should_stop() { Err(BackendError::Stopped) } else { Ok(()) }
    }
}

/// The batch's bands from the top, given the texels of each output.
fn bands<'t>(batch: &Batch<'_>, images: &[&'t [u32]]) -> Vec<Band<'t>> {
    let band_texels = batch.kernel.size.width * batch.kernel.size.band_rows();
    let cut = |(output, image): (usize, &&'t [u32])| {
        let numbered = image.chunks(band_texels as usize).zip(batch.texels.start / band_texels..);
        numbered.map(move |(texels, index)| Band { output, index, texels })
    };
    let mut bands: Vec<Band<'t>> = batch.kernel.outputs.clone().zip(images).flat_map(cut).collect();
    bands.sort_by_key(|band| band.index);
    bands
}

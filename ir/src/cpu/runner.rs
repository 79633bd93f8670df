//! Runs a program's passes in order, and each pass's bands side by side.

use std::ops::Range;
use std::slice::ChunksMut;

use parking_lot::Mutex;

use super::{Plane, Rows};
use crate::{BackendError, Band, Executable, Kernel, Parallelism, Sink, Target, Verified};

/// One compiled pass.
pub trait BandKernel: Send + Sync {
    /// Working memory, which one thread keeps from band to band.
    type Scratch;

    /// Makes working memory for a thread.
    fn scratch(&self) -> Self::Scratch;

    /// About how many bytes the kernel and the working memory of this many threads take.
    fn memory(&self, _threads: usize) -> u64 {
        0
    }

    /// Computes `rows` into `stores`, which are in the order of [`Kernel::stores`].
    ///
    /// `planes` is indexed by plane id, and holds every plane that the pass reads.
    fn run(&self, scratch: &mut Self::Scratch, rows: Range<u32>, planes: &[Option<Plane>], stores: &mut [Rows<'_>]);
}

/// The [`Executable`] made of one [`BandKernel`] for each pass. It frees each plane after its
/// last reader.
#[derive(Debug)]
pub struct Runner<K> {
    program: Verified,
    kernels: Vec<K>,
}

impl<K: BandKernel> Runner<K> {
    /// Compiles each of the program's passes with `compile`.
    pub fn new(
        program: &Verified,
        compile: impl FnMut(usize) -> Result<K, BackendError>,
    ) -> Result<Self, BackendError> {
        let kernels = (0..program.kernels().len()).map(compile).collect::<Result<_, _>>()?;
        Ok(Self { program: program.clone(), kernels })
    }
}

impl<K: BandKernel> Executable for Runner<K> {
    fn run(&self, inputs: &[&[u32]], sink: &dyn Sink, parallelism: Parallelism) -> Result<(), BackendError> {
        self.program.check_inputs(inputs)?;
        let infos = self.program.planes();
        let mut planes: Vec<Option<Plane>> = inputs.iter().map(|_| None).collect();
        let mut spent: Vec<Plane> = Vec::new();
        let mut by_last_reader: Vec<usize> = (0..infos.len()).collect();
        by_last_reader.sort_by_key(|&at| infos[at].last_reader);
        let mut to_free = by_last_reader.into_iter().peekable();
        for (number, (pass, kernel)) in self.program.kernels().iter().zip(&self.kernels).enumerate() {
            // Writing over a plane that the pass before was the last to read saves its page faults.
            let count = pass.stores.len() - pass.outputs.len();
            let mut written: Vec<Plane> =
                spent.drain(..).filter(|plane| plane.size() == pass.size).take(count).collect();
            for _ in written.len()..count {
                written.push(Plane::new(pass.size)?);
            }
            for (at, texels) in inputs.iter().enumerate().filter(|&(at, _)| infos[at].writer == number) {
                planes[at].insert(Plane::new(infos[at].size)?).fill(texels, parallelism);
            }
            let queue = Mutex::new((0..pass.size.bands(), written.iter_mut().map(Plane::bands_mut).collect()));
            let job = PassJob { number, pass, kernel, planes: &planes, sink, queue };
            match parallelism.threads().min(pass.size.bands() as usize) {
                1 => job.work(),
                workers => rayon::scope(|scope| (0..workers).for_each(|_| scope.spawn(|_| job.work()))),
            }
            if sink.should_stop() {
                return Err(BackendError::Stopped);
            }
            planes.extend(written.into_iter().map(Some));
            while let Some(at) = to_free.next_if(|&at| infos[at].last_reader == number) {
                spent.extend(planes[at].take());
            }
        }
        Ok(())
    }

    fn peak_memory(&self, threads: usize) -> u64 {
        let passes = self.program.kernels().iter().zip(&self.kernels).zip(self.program.plane_memory(Plane::bytes));
        let during = passes.map(|((pass, kernel), planes)| {
            let workers = threads.min(pass.size.bands() as usize);
            let bands = 4 * band_texels(pass) as u64 * (pass.outputs.len() * workers) as u64;
            planes + bands + kernel.memory(workers) - kernel.memory(0)
        });
        during.max().unwrap_or(0) + self.resident_memory()
    }

    fn resident_memory(&self) -> u64 {
        self.kernels.iter().map(|kernel| kernel.memory(0)).sum()
    }
}

fn band_texels(pass: &Kernel) -> usize {
    (pass.size.width * pass.size.band_rows().min(pass.size.height)) as usize
}

struct PassJob<'a, K> {
    number: usize,
    pass: &'a Kernel,
    kernel: &'a K,
    planes: &'a [Option<Plane>],
    sink: &'a dyn Sink,
    /// The bands that no thread has taken, and their rows in each plane being written.
    queue: Mutex<(Range<u32>, Vec<ChunksMut<'a, u32>>)>,
}

impl<'a, K: BandKernel> PassJob<'a, K> {
    fn take_band(&self) -> Option<(u32, Vec<&'a mut [u32]>)> {
        let (bands, planes) = &mut *self.queue.lock();
        Some((bands.next()?, planes.iter_mut().filter_map(Iterator::next).collect()))
    }

    fn work(&self) {
        let (pass, width) = (self.pass, self.pass.size.width as usize);
        let mut scratch = self.kernel.scratch();
        let mut outputs = vec![vec![0; band_texels(pass)]; pass.outputs.len()];
        while !self.sink.should_stop()
            && let Some((index, planes)) = self.take_band()
        {
            if planes.is_empty() && !pass.outputs.clone().any(|output| self.sink.wants(output, index)) {
                continue;
            }
            let top = index * pass.size.band_rows();
            let rows = top..pass.size.height.min(top + pass.size.band_rows());
            let texels = rows.len() * width;

            let (mut planes, mut buffers) = (planes.into_iter(), outputs.iter_mut());
            let stores = pass.stores.iter().filter_map(|store| {
                let (texels, stride) = match store.target {
                    Target::Plane(_) => (planes.next()?, width + Plane::PADDING),
                    Target::Output(_) => (&mut buffers.next()?[..texels], width),
                };
                Some(Rows { texels, width, stride, ty: pass.step(store.value).ty })
            });
            let mut stores: Vec<Rows<'_>> = stores.collect();
            self.kernel.run(&mut scratch, rows, self.planes, &mut stores);
            stores.iter_mut().for_each(Rows::fill_padding);

            if pass.outputs.is_empty() {
                self.sink.advance(self.number, texels);
            }
            for (output, buffer) in pass.outputs.clone().zip(&outputs) {
                self.sink.accept(Band { output, index, texels: &buffer[..texels] });
            }
        }
    }
}

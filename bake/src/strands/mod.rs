//! Strand layers, which the host scatters and draws between passes.
//!
//! This is plain Rust in a fixed order, with `libm` for what IEEE 754 leaves open, so the bits
//! depend on neither the platform nor the threads.

mod scatter;
mod splat;
mod trail;

use matbake_graph::plan::{Scatter, Splat};
use matbake_ir::{Parallelism, Size};
use rayon::prelude::*;

use self::splat::Stamper;
use self::trail::View;
use crate::BakeError;

/// The most texel visits that drawing a layer may take: a minute or two on one thread.
const MOST_WORK: u64 = 1 << 34;
/// The strands that a thread takes at a time.
const BATCH: usize = 4096;

/// The threads to work on, and whether to go on.
#[derive(Clone, Copy)]
pub(crate) struct Host<'a> {
    pub parallelism: Parallelism,
    pub should_stop: &'a (dyn Fn() -> bool + Sync),
}

impl Host<'_> {
    fn check(self) -> Result<(), BakeError> {
        if (self.should_stop)() { Err(BakeError::Cancelled) } else { Ok(()) }
    }

    fn each<T: Send>(self, items: Vec<T>, work: impl Fn(T) -> Result<(), BakeError> + Sync) -> Result<(), BakeError> {
        let work = |item: T| self.check().and_then(|()| work(item));
        match self.parallelism {
            Parallelism::Inline => items.into_iter().try_for_each(work),
            Parallelism::Pool => items.into_par_iter().try_for_each(work),
        }
    }
}

/// The most bytes that [`draw`] holds, beside the planes that it reads and returns.
pub(crate) fn memory(scatter: &Scatter, size: Size, threads: usize) -> u64 {
    scatter::memory(scatter) + splat::memory(scatter.sites(), size, threads)
}

/// Scatters a layer once, and returns the lanes of each of `splats`, which are all of that layer.
///
/// `lane` gives the texels of a lane of one of the planes that the scatter reads.
pub(crate) fn draw<'a>(
    splats: &[&Splat],
    size: Size,
    lane: impl Fn(usize, usize) -> &'a [u32],
    host: Host<'_>,
) -> Result<Vec<Vec<Vec<u32>>>, BakeError> {
    let Some(scatter) = splats.first().map(|splat| &splat.scatter) else { return Ok(Vec::new()) };
    let strands = scatter::strands(scatter, lane, host)?;
    let mut planes = vec![Vec::new(); splats.len()];
    // Outputs at one scale also share the stamping.
    while let Some(next) = planes.iter().position(Vec::is_empty) {
        let repeat_metres = splats[next].repeat_metres;
        let stamper = Stamper::measure(View::new(&scatter.layer, size, repeat_metres), &strands, host)?;
        if stamper.work > MOST_WORK {
            return Err(scatter.too_much_work(size, stamper.work, MOST_WORK).into());
        }
        let alike =
            splats.iter().enumerate().filter(|(_, splat)| splat.repeat_metres.to_bits() == repeat_metres.to_bits());
        let (owners, lanes): (Vec<usize>, Vec<_>) = alike
            .flat_map(|(at, splat)| (0..splat.shape().lanes()).map(move |lane| (at, (splat.output, lane))))
            .unzip();
        for (owner, texels) in owners.into_iter().zip(stamper.stamp(&lanes, host)?) {
            planes[owner].push(texels);
        }
    }
    Ok(planes)
}

/// A list of copies, or an error where `vec!` would abort.
fn filled<T: Clone>(count: usize, value: T) -> Result<Vec<T>, BakeError> {
    let mut list = Vec::new();
    list.try_reserve_exact(count).map_err(|_| BakeError::Backend {
        backend: "host".to_owned(),
        cause: format!("out of memory for {} bytes of strands", count * size_of::<T>()),
    })?;
    list.resize(count, value);
    Ok(list)
}

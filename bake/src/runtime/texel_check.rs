//! Finds the error that the texels of a [check](matbake_graph::plan::Check) ask for.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use matbake_graph::GraphError;

/// The least number, other than 0, in the texels so far. It does not depend on the order of the bands.
pub(super) struct LeastError(AtomicU32);

impl LeastError {
    const NONE: u32 = u32::MAX;

    pub fn new() -> Self {
        Self(AtomicU32::new(Self::NONE))
    }

    pub fn add(&self, texels: &[u32]) {
        // The bits of positive floats are in their order, and those of 0 wrap round to the end.
        self.0.fetch_min(texels.iter().fold(Self::NONE, |least, bits| least.min(bits.wrapping_sub(1))), Relaxed);
    }

    /// Fails with the one of these errors that has that number, or the nearest.
    pub fn check(self, errors: &[GraphError]) -> Result<(), GraphError> {
        let least = Some(self.0.into_inner()).filter(|&least| least != Self::NONE);
        let number = least.map(|least| (f32::from_bits(least + 1) as usize).max(1));
        number.and_then(|number| errors.get(number - 1).or(errors.last())).cloned().map_or(Ok(()), Err)
    }
}

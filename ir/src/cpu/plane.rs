//! Planes in host memory, and the rows that a kernel writes.

use rayon::prelude::*;

use super::words::Words;
use crate::vectors::with_widest_vectors;
use crate::{BackendError, Parallelism, PlaneId, Size, Type, domain};

/// A plane's texels. Each row is followed by [`Plane::PADDING`] texels that carry on round the
/// wrap, so that a tap is one vector load wherever it starts.
#[derive(Debug)]
pub struct Plane {
    size: Size,
    texels: Words,
}

impl Plane {
    /// The texels after each row.
    pub const PADDING: usize = 64;

    pub(super) fn new(size: Size) -> Result<Self, BackendError> {
        let texels = Words::new(Self::bytes(size) as usize / 4);
        let texels = texels.ok_or_else(|| BackendError::Failed(format!("out of memory for a plane of {size}")))?;
        Ok(Self { size, texels })
    }

    /// Copies an input's texels.
    pub(super) fn fill(&mut self, texels: &[u32], parallelism: Parallelism) {
        /// Fewer texels are copied sooner than another thread is woken.
        const LEAST_FOR_A_THREAD: usize = 1 << 17;
        let (width, stride) = (self.size.width as usize, self.stride());
        let copy = |(row, given): (&mut [u32], &[u32])| {
            row[..width].copy_from_slice(given);
            pad(row, width);
        };
        if parallelism == Parallelism::Pool && texels.len() >= 2 * LEAST_FOR_A_THREAD {
            let rows = self.texels.par_chunks_exact_mut(stride).zip(texels.par_chunks_exact(width));
            rows.with_min_len(LEAST_FOR_A_THREAD / width).for_each(copy);
        } else {
            self.texels.chunks_exact_mut(stride).zip(texels.chunks_exact(width)).for_each(copy);
        }
    }

    pub(super) fn bytes(size: Size) -> u64 {
        4 * (u64::from(size.width) + Self::PADDING as u64) * u64::from(size.height)
    }

    /// One of the planes given to [`BandKernel::run`](super::BandKernel::run).
    ///
    /// # Panics
    /// If the running pass has no instruction that reads it.
    #[inline]
    pub fn get(planes: &[Option<Self>], id: PlaneId) -> &Self {
        planes[id.index()].as_ref().expect("a plane lives until its last reader")
    }

    /// Its size, without the padding.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The texels from the start of one row to the start of the next.
    pub fn stride(&self) -> usize {
        self.size.width as usize + Self::PADDING
    }

    /// All rows, with their padding.
    pub fn texels(&self) -> &[u32] {
        &self.texels
    }

    /// The meaning of [`Op::Load`](crate::Op::Load).
    #[inline]
    pub fn load(&self, x: u32, y: u32) -> u32 {
        self.texels[y.min(self.size.height - 1) as usize * self.stride() + x.min(self.size.width - 1) as usize]
    }

    /// The meaning of [`Op::Tap`](crate::Op::Tap) at texel (x, y), followed by that of at least
    /// [`Plane::PADDING`] texels to its right.
    #[inline]
    pub fn tap(&self, [x, y]: [u32; 2], [dx, dy]: [u32; 2]) -> &[u32] {
        let wrap = |at: u32, offset: u32, side: u32| ((at + offset.min(side - 1)) % side) as usize;
        let row = &self.texels[wrap(y, dy, self.size.height) * self.stride()..][..self.stride()];
        &row[wrap(x, dx, self.size.width)..]
    }

    pub(super) fn bands_mut(&mut self) -> std::slice::ChunksMut<'_, u32> {
        let band = self.stride() * self.size.band_rows() as usize;
        self.texels.chunks_mut(band)
    }
}

/// One band of one store, for a kernel to fill.
#[derive(Debug)]
pub struct Rows<'a> {
    pub(super) texels: &'a mut [u32],
    pub(super) width: usize,
    pub(super) stride: usize,
    pub(super) ty: Type,
}

impl Rows<'_> {
    /// Stores `values` from column `x` of the band's row number `row`. Values that would fall
    /// past the right edge are ignored.
    #[inline]
    pub fn write(&mut self, x: usize, row: usize, values: &[u32]) {
        let count = values.len().min(self.width - x);
        let (to, from) = (&mut self.texels[row * self.stride + x..][..count], &values[..count]);
        if self.ty == Type::F32 {
            with_widest_vectors(
                #[inline(always)]
                || to.iter_mut().zip(from).for_each(|(to, &from)| *to = domain::stored_bits(f32::from_bits(from))),
            );
        } else {
            to.copy_from_slice(from);
        }
    }

    pub(super) fn fill_padding(&mut self) {
        self.texels.chunks_exact_mut(self.stride).for_each(|row| pad(row, self.width));
    }
}

fn pad(row: &mut [u32], width: usize) {
    for at in (width..row.len()).step_by(width) {
        row.copy_within(..width.min(row.len() - at), at);
    }
}

//! The planes that the host makes of an image.

use matbake_graph::GraphError;
use matbake_graph::plan::{MipLevels, Picture, StoredPart, StoredPlane};
use matbake_images::{Conversion, Lane, Rows, fill_rows, pack_rgb, shrink};
use matbake_ir::{Parallelism, Size};

use super::levels::{Atlas, Levels};
use super::stored::MipChain;

/// One plane of one lane, made from an image.
#[derive(Clone, Debug)]
pub(crate) struct Texels {
    pub picture: Picture,
    /// Where the graph names the image.
    pub path: String,
    pub(super) view: View,
}

#[derive(Clone, Debug)]
pub(super) enum View {
    /// The codes of an 8-bit colour, packed into one float.
    Packed,
    /// A part of the texels as the file stores them.
    Stored(MipLevels, StoredPart),
    /// One lane in linear light.
    Lane { lane: usize, conversion: Conversion, is_weighted: bool, sizes: Sizes },
}

#[derive(Clone, Debug)]
pub(super) enum Sizes {
    /// Averaged, with a filter that wraps on these axes.
    Shrunk(Levels, [bool; 2]),
    /// Single texels, evenly spaced from edge to edge.
    Picked(Size),
}

impl Texels {
    pub fn stored(plane: &StoredPlane) -> Self {
        Self { picture: plane.picture.clone(), path: plane.path.clone(), view: View::Stored(plane.levels, plane.part) }
    }

    pub fn size(&self) -> Size {
        match &self.view {
            View::Packed => self.picture.size(),
            View::Stored(levels, _) => levels.layout(self.picture.stored_size()).0,
            View::Lane { sizes: Sizes::Picked(size) | Sizes::Shrunk(Levels::One(size), _), .. } => *size,
            View::Lane { sizes: Sizes::Shrunk(Levels::Atlas(atlas), _), .. } => atlas.size,
        }
    }

    /// All that its texels depend on.
    pub fn key(&self) -> Result<String, GraphError> {
        Ok(format!("{} {:?}", self.picture.file().digest().map_err(|reason| self.refusal(reason))?, self.view))
    }

    pub fn refusal(&self, reason: String) -> GraphError {
        GraphError::new(&self.path, reason)
    }

    /// The bytes of the mip chain that it is filled from.
    pub fn chain_memory(&self) -> u64 {
        if let View::Stored(levels, _) = self.view { MipChain::memory(&self.picture, levels) } else { 0 }
    }

    /// The most bytes that computing it holds on so many threads, beside the result and the chain.
    pub fn working_memory(&self, threads: usize) -> u64 {
        let levels = match &self.view {
            View::Lane { sizes: Sizes::Shrunk(Levels::Atlas(atlas), _), .. } => &atlas.levels[..],
            _ => &[],
        };
        // A filter has two weights of 16 bytes for each column and row, and each thread a row of floats and one of sums.
        let Size { width, height } = self.picture.size();
        let filter = 64 * u64::from(width + height) + 12 * u64::from(width) * threads as u64;
        filter + levels.iter().take(2).map(|(level, _)| 4 * level.texels() as u64).sum::<u64>()
    }

    /// The bits of its floats.
    pub fn compute(&self, chain: &mut MipChain<'_>, parallelism: Parallelism) -> Vec<u32> {
        let pixels = chain.upright();
        let (image, size) = (pixels.size(), self.size());
        let mut bits = vec![0; size.texels()];
        let (out, width): (&mut [f32], _) = (bytemuck::cast_slice_mut(&mut bits), size.width as usize);
        let View::Lane { lane, conversion, is_weighted, sizes } = &self.view else {
            match self.view {
                View::Stored(levels, part) => chain.fill(levels, part, out, parallelism),
                _ => fill_rows(out, width, parallelism, |y, row| pack_rgb(pixels, y, row)),
            }
            return bits;
        };
        let lane = Lane::new(pixels, conversion, *lane, *is_weighted);
        let row = |y: usize, out: &mut [f32]| lane.row(y, out);
        match sizes {
            Sizes::Picked(_) => fill_rows(out, width, parallelism, |y, row| {
                let picked = |at: usize, from: u32, to: u32| at * (from as usize - 1) / (to as usize - 1).max(1);
                for (x, out) in row.iter_mut().enumerate() {
                    *out = lane.texel(picked(x, image.width, size.width), picked(y, image.height, size.height));
                }
            }),
            Sizes::Shrunk(Levels::One(_), wraps) => shrink((image, &row), (size, out), *wraps, parallelism),
            Sizes::Shrunk(Levels::Atlas(atlas), wraps) => fill_atlas(atlas, (image, &row), out, *wraps, parallelism),
        }
        bits
    }
}

/// Each level is made from the one before.
fn fill_atlas(atlas: &Atlas, image: (Size, Rows<'_>), out: &mut [f32], wraps: [bool; 2], parallelism: Parallelism) {
    let mut finer: Option<(Size, Vec<f32>)> = None;
    for &(size, [left, top]) in &atlas.levels {
        let mut level = vec![0.0; size.texels()];
        match &finer {
            None => shrink(image, (size, &mut level), wraps, parallelism),
            Some((from, texels)) => {
                let row = |y: usize, row: &mut [f32]| row.copy_from_slice(&texels[y * row.len()..][..row.len()]);
                shrink((*from, &row), (size, &mut level), wraps, parallelism);
            }
        }
        let rows = out.chunks_mut(atlas.size.width as usize).skip(top as usize);
        for (to, from) in rows.zip(level.chunks(size.width as usize)) {
            to[left as usize..][..from.len()].copy_from_slice(from);
        }
        finer = Some((size, level));
    }
}

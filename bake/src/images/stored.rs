//! Fills the planes that hold an image's texels as its file stores them.

use std::borrow::Cow;

use matbake_graph::plan::{MipLevels, Picture, StoredPart};
use matbake_images::{Pixels, fill_rows, halved, pack_rgb, stored_row};
use matbake_ir::Parallelism;

/// The mip levels of one image that have been wanted so far. All its planes are filled from one chain.
pub(crate) struct MipChain<'a> {
    picture: &'a Picture,
    upright: &'a Pixels,
    levels: Vec<Cow<'a, Pixels>>,
}

impl<'a> MipChain<'a> {
    pub fn new(picture: &'a Picture, upright: &'a Pixels) -> Self {
        Self { picture, upright, levels: Vec::new() }
    }

    pub fn upright(&self) -> &'a Pixels {
        self.upright
    }

    /// The most bytes that a chain holds for a plane of these levels.
    pub(super) fn memory(picture: &Picture, levels: MipLevels) -> u64 {
        let (header, size) = (picture.header(), picture.stored_size());
        let last = levels.layout(size).1.last().map_or(0, |level| level.number);
        let numbers = u32::from(header.is_upright())..=last;
        let texels: u64 = numbers.map(|number| MipLevels::size(size, number).texels() as u64).sum();
        texels * (header.bytes() / size.texels() as u64)
    }

    pub(super) fn fill(&mut self, levels: MipLevels, part: StoredPart, out: &mut [f32], parallelism: Parallelism) {
        let (size, mut places) = levels.layout(self.picture.stored_size());
        places.dedup();
        while places.last().is_some_and(|last| self.levels.len() <= last.number as usize) {
            self.levels.push(match self.levels.last() {
                None => self.picture.header().as_stored(self.upright),
                Some(finer) => Cow::Owned(halved(finer, parallelism)),
            });
        }
        fill_rows(out, size.width as usize, parallelism, |y, row| {
            for place in &places {
                let [left, top] = place.corner.map(|at| at as usize);
                let Some(y) = y.checked_sub(top).filter(|&y| y < place.size.height as usize) else { continue };
                let (level, row) = (&self.levels[place.number as usize], &mut row[left..][..place.size.width as usize]);
                match part {
                    StoredPart::Channel(channel) => stored_row(level, channel, y, row),
                    StoredPart::PackedRgb => pack_rgb(level, y, row),
                }
            }
        });
    }
}

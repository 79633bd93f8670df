//! The step on the host that fills the planes which are made from images.
//!
//! It runs before any program. The images are decoded side by side, since a decoder uses one thread, and then each plane
//! is filled by all the threads.

use std::collections::BTreeMap;

use matbake_graph::GraphError;
use matbake_graph::plan::ImagePlane;
use matbake_ir::{Parallelism, Size};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cache::BakeCache;
use super::plane::Plane;
use crate::error::{BakeError, shortage};
use crate::images::{MipChain, Texels};
use crate::planning::plane_key::PlaneKey;

pub(super) struct Loading<'a> {
    planes: Vec<&'a Texels>,
    /// One plane of each image, with the largest image first.
    images: Vec<&'a Texels>,
}

impl<'a> Loading<'a> {
    /// There is none if there are no planes.
    pub fn new(planes: impl Iterator<Item = &'a Texels>) -> Option<Self> {
        let (planes, mut seen) = (Vec::from_iter(planes), FxHashSet::default());
        let mut images = Vec::from_iter(planes.iter().copied().filter(|texels| seen.insert(texels.picture.id())));
        images.sort_by_key(|texels| std::cmp::Reverse(texels.picture.decoding_bytes().iter().sum::<u64>()));
        (!planes.is_empty()).then_some(Self { planes, images })
    }

    /// The bytes of the decoded images, which stay until the bake ends.
    pub fn pixel_bytes(&self) -> u64 {
        self.images.iter().map(|texels| texels.picture.decoding_bytes()[0]).sum()
    }

    /// The most bytes that it holds beside those, its planes included.
    pub fn working_memory(&self, threads: usize) -> u64 {
        let mut decoders = Vec::from_iter(self.images.iter().map(|texels| texels.picture.decoding_bytes()[1]));
        decoders.sort_unstable();
        let filling = self.planes.iter().map(|texels| texels.working_memory(threads)).max().unwrap_or(0);
        let chain = self.planes.iter().map(|texels| texels.chain_memory()).max().unwrap_or(0);
        let planes: u64 = self.planes.iter().map(|texels| 4 * texels.size().texels() as u64).sum();
        let helpers = self.images.iter().map(|texels| texels.picture.bytes_for_a_thread()).max().unwrap_or(0);
        (filling + chain + planes).max(decoders.iter().rev().take(threads).sum::<u64>() + helpers * threads as u64)
    }

    /// The error for a bake that needs this much, if it would have fitted without its images. It names the largest.
    pub fn refusal(&self, threads: usize, needed: u64, limit: u64) -> Option<BakeError> {
        let (own, largest) = (self.pixel_bytes() + self.working_memory(threads), self.images[0]);
        let (name, size) = (largest.picture.file().name(), largest.picture.size());
        let reason = || format!("`{name}` is {size}, and with its images {}", shortage(needed, limit));
        (needed.saturating_sub(own) <= limit).then(|| largest.refusal(reason()).over_memory_limit().into())
    }

    /// The bits of each plane.
    pub fn run(
        &self,
        parallelism: Parallelism,
        should_stop: &(dyn Fn() -> bool + Sync),
    ) -> Result<Vec<Vec<u32>>, BakeError> {
        let go_on = || if should_stop() { Err(BakeError::Cancelled) } else { Ok(()) };
        let decode = |texels: &&Texels| {
            go_on()?;
            Ok((texels.picture.id(), texels.picture.pixels(parallelism).map_err(|reason| texels.refusal(reason))?))
        };
        // These are held, since another bake may have their images released.
        let decoded: FxHashMap<_, _> =
            parallelism.map(&self.images, decode).into_iter().collect::<Result<_, BakeError>>()?;
        // An image's planes are filled together, so that they share one mip chain and no two chains are held at once.
        let mut order = Vec::from_iter(self.planes.iter().enumerate());
        order.sort_by_key(|(_, texels)| texels.picture.id());
        let mut planes = vec![Vec::new(); order.len()];
        for of_image in order.chunk_by(|a, b| a.1.picture.id() == b.1.picture.id()) {
            let picture = &of_image[0].1.picture;
            let mut chain = MipChain::new(picture, &decoded[&picture.id()]);
            for &(number, texels) in of_image {
                go_on()?;
                planes[number] = texels.compute(&mut chain, parallelism);
            }
        }
        Ok(planes)
    }
}

/// The edges that do not meet, of each image that must tile and has any, by its digest.
///
/// A cache keeps the verdict as a plane of two texels, so an image whose planes are all there is not decoded for it.
pub(crate) fn image_seams(
    images: &[ImagePlane],
    cache: Option<&BakeCache>,
) -> Result<BTreeMap<String, [bool; 2]>, GraphError> {
    let mut verdicts = BTreeMap::new();
    for image in images.iter().filter(|image| image.must_tile.contains(&true)) {
        let refusal = |reason| GraphError::new(&image.path, reason);
        let digest = image.picture.file().digest().map_err(refusal)?;
        if verdicts.contains_key(digest) {
            continue;
        }
        let key = PlaneKey::new(format!("seams of {digest}").into(), Vec::new());
        let seams = match cache.and_then(|cache| cache.plane(&key)) {
            Some(plane) => [0, 1].map(|axis| plane.lanes()[0][axis] > 0.0),
            None => matbake_images::seams(&*image.picture.pixels(Parallelism::Inline).map_err(refusal)?),
        };
        let texels = seams.map(|has_seam| f32::from(has_seam).to_bits());
        cache.inspect(|cache| cache.keep_plane(&key, &Plane::new(Size::new(2, 1), vec![texels.into()])));
        verdicts.insert(digest.to_owned(), seams);
    }
    verdicts.retain(|_, seams| seams.contains(&true));
    Ok(verdicts)
}

//! What is known of an image before it is decoded.

use std::borrow::Cow;

use image::metadata::Orientation;
use matbake_ir::Size;

use crate::color::Tag;
use crate::pixels::{Channels, Depth, Pixels, Turn};

/// What a file says of its image.
#[derive(Clone, Debug)]
pub struct Header {
    /// Its size, once it is upright.
    pub size: Size,
    /// What each texel has.
    pub channels: Channels,
    /// How each of those is stored.
    pub depth: Depth,
    /// What it says of its colours.
    pub tag: Tag,
    /// Whether its colours have been multiplied by its alpha.
    pub is_premultiplied: bool,
    /// How it must be turned to be upright.
    pub(crate) orientation: Orientation,
    /// The bytes for each texel that its decoder holds beside the result.
    pub(crate) scratch: u64,
}

impl Header {
    pub(crate) fn new(size: Size, channels: Channels, depth: Depth) -> Self {
        let orientation = Orientation::NoTransforms;
        Self { size, channels, depth, tag: Tag::None, is_premultiplied: false, orientation, scratch: 0 }
    }

    /// The header of pixels that came from no file.
    pub fn of(pixels: &Pixels) -> Self {
        Self::new(pixels.size(), pixels.channels(), pixels.samples().depth())
    }

    /// The header of floats that are yet to be computed.
    pub fn of_floats(size: Size, channels: Channels) -> Self {
        Self::new(size, channels, Depth::F32)
    }

    /// The same, with the orientation that EXIF data gives.
    pub(crate) fn with_exif(self, exif: Option<&[u8]>) -> Self {
        // Some writers keep the mark that starts a JPEG's segment.
        let exif = exif.map(|exif| exif.strip_prefix(b"Exif\0\0").unwrap_or(exif));
        Self { orientation: exif.and_then(Orientation::from_exif_chunk).unwrap_or(self.orientation), ..self }
    }

    /// Whether the file stores it upright.
    pub fn is_upright(&self) -> bool {
        self.orientation == Orientation::NoTransforms
    }

    /// Its size as the file stores it.
    pub fn stored_size(&self) -> Size {
        Turn::of(self.orientation).size(self.size)
    }

    /// Its decoded pixels, turned back to how the file stores them.
    pub fn as_stored<'a>(&self, upright: &'a Pixels) -> Cow<'a, Pixels> {
        match self.orientation {
            Orientation::NoTransforms => Cow::Borrowed(upright),
            Orientation::Rotate90 => Cow::Owned(upright.turned(Orientation::Rotate270)),
            Orientation::Rotate270 => Cow::Owned(upright.turned(Orientation::Rotate90)),
            own_inverse => Cow::Owned(upright.turned(own_inverse)),
        }
    }

    pub(crate) fn samples(&self) -> usize {
        self.size.texels() * self.channels.count()
    }

    /// The bytes of its [`Pixels`].
    pub fn bytes(&self) -> u64 {
        self.samples() as u64 * self.depth.bytes()
    }

    /// The most bytes that decoding holds for a while, beside the file and the pixels.
    pub fn working_bytes(&self) -> u64 {
        let turned = if self.is_upright() { 0 } else { self.bytes() };
        turned.max(self.scratch * self.size.texels() as u64)
    }
}

//! A decoded image, at the depth of its file.

use std::fmt;
use std::sync::OnceLock;

use image::metadata::Orientation;
use matbake_ir::{Size, domain};

use crate::error::{ImageError, checked_size};

/// What each texel of an image has, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channels {
    /// One value.
    Grey = 1,
    /// A value and an alpha.
    GreyAlpha = 2,
    /// Red, green and blue.
    Rgb = 3,
    /// Red, green, blue and alpha.
    Rgba = 4,
}

impl Channels {
    pub(crate) fn of(is_grey: bool, has_alpha: bool) -> Self {
        match (is_grey, has_alpha) {
            (true, false) => Self::Grey,
            (true, true) => Self::GreyAlpha,
            (false, false) => Self::Rgb,
            (false, true) => Self::Rgba,
        }
    }

    /// How many samples a texel has.
    pub fn count(self) -> usize {
        self as usize
    }

    /// Whether one sample stands for red, green and blue.
    pub fn is_grey(self) -> bool {
        matches!(self, Self::Grey | Self::GreyAlpha)
    }

    /// Whether the last sample is an alpha.
    pub fn has_alpha(self) -> bool {
        matches!(self, Self::GreyAlpha | Self::Rgba)
    }
}

/// How a sample is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// From 0 to 255.
    U8 = 1,
    /// From 0 to 65535.
    U16 = 2,
    /// As a float.
    F32 = 4,
}

impl Depth {
    pub(crate) fn bytes(self) -> u64 {
        self as u64
    }
}

/// The samples of an image: row by row from the top, with each texel's channels together.
#[derive(Clone, PartialEq)]
pub enum Samples {
    /// From 0 to 255.
    U8(Vec<u8>),
    /// From 0 to 65535.
    U16(Vec<u16>),
    /// Floats, which are in linear light if they are colours.
    F32(Vec<f32>),
}

/// Runs the same code on the samples of any depth.
macro_rules! with_samples {
    ($samples:expr, |$name:ident| $body:expr) => {
        match $samples {
            $crate::pixels::Samples::U8($name) => $body,
            $crate::pixels::Samples::U16($name) => $body,
            $crate::pixels::Samples::F32($name) => $body,
        }
    };
}

pub(crate) use with_samples;

impl Samples {
    pub(crate) fn zeros(depth: Depth, count: usize) -> Self {
        match depth {
            Depth::U8 => Self::U8(vec![0; count]),
            Depth::U16 => Self::U16(vec![0; count]),
            Depth::F32 => Self::F32(vec![0.0; count]),
        }
    }

    /// How each is stored.
    pub fn depth(&self) -> Depth {
        match self {
            Self::U8(_) => Depth::U8,
            Self::U16(_) => Depth::U16,
            Self::F32(_) => Depth::F32,
        }
    }

    /// Their bytes, in the machine's own order.
    pub fn as_bytes(&self) -> &[u8] {
        with_samples!(self, |samples| bytemuck::cast_slice(samples))
    }

    pub(crate) fn as_bytes_mut(&mut self) -> &mut [u8] {
        with_samples!(self, |samples| bytemuck::cast_slice_mut(samples))
    }
}

impl fmt::Debug for Samples {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} samples of {:?}", with_samples!(self, |samples| samples.len()), self.depth())
    }
}

/// A stored sample.
pub(crate) trait Sample: Copy + Default + Sync {
    /// Its value, where the greatest code is 1.
    fn value(self) -> f32;

    /// Its place in a table of all codes. A float has none.
    fn code(self) -> Option<usize>;
}

macro_rules! samples {
    ($($ty:ident $variant:ident $value:expr, $code:expr;)+) => {$(
        impl Sample for $ty {
            #[inline(always)]
            fn value(self) -> f32 {
                $value(self)
            }

            #[inline(always)]
            fn code(self) -> Option<usize> {
                $code(self)
            }
        }

        impl From<Vec<$ty>> for Samples {
            fn from(samples: Vec<$ty>) -> Self {
                Self::$variant(samples)
            }
        }
    )+};
}

samples! {
    u8 U8 |code| f32::from(code) / 255.0, |code| Some(usize::from(code));
    u16 U16 |code| f32::from(code) / 65535.0, |code| Some(usize::from(code));
    f32 F32 |value| value, |_| None;
}

/// The channels of a grey that has been through a lossy codec differ by up to two codes.
const GREY_TOLERANCE: f32 = 2.5 / 255.0;

/// An image in memory.
#[derive(Clone, Debug)]
pub struct Pixels {
    size: Size,
    channels: Channels,
    samples: Samples,
    looks_grey: OnceLock<bool>,
}

impl Pixels {
    /// The image with these samples, of `u8`, `u16` or `f32`. A float that is not a number becomes 0.
    pub fn new(size: Size, channels: Channels, samples: impl Into<Samples>) -> Result<Self, ImageError> {
        let (size, mut samples) = (checked_size(size.width.into(), size.height.into())?, samples.into());
        let (found, needed) = (with_samples!(&samples, |samples| samples.len()), size.texels() * channels.count());
        if found != needed {
            return Err(ImageError::Samples { found, needed });
        }
        if let Samples::F32(floats) = &mut samples {
            floats.iter_mut().for_each(|float| *float = domain::admit(*float));
        }
        Ok(Self { size, channels, samples, looks_grey: OnceLock::new() })
    }

    /// Its size.
    pub fn size(&self) -> Size {
        self.size
    }

    /// What each texel has.
    pub fn channels(&self) -> Channels {
        self.channels
    }

    /// Its samples.
    pub fn samples(&self) -> &Samples {
        &self.samples
    }

    /// Whether no texel has a hue, however it was saved.
    pub fn looks_grey(&self) -> bool {
        fn is_grey<T: Sample>(texel: &[T]) -> bool {
            let [red, green, blue] = [0, 1, 2].map(|channel| texel[channel].value());
            (red - green).abs() <= GREY_TOLERANCE && (blue - green).abs() <= GREY_TOLERANCE
        }
        let count = self.channels.count();
        let scan = || with_samples!(&self.samples, |samples| samples.chunks_exact(count).all(is_grey));
        self.channels.is_grey() || *self.looks_grey.get_or_init(scan)
    }

    /// An image with the same channels. The samples must fill it.
    pub(crate) fn with_samples(&self, size: Size, samples: Samples) -> Self {
        Self { size, channels: self.channels, samples, looks_grey: OnceLock::new() }
    }

    /// The image as it is meant to be seen.
    pub(crate) fn upright(self, orientation: Orientation) -> Self {
        if orientation == Orientation::NoTransforms { self } else { self.turned(orientation) }
    }

    pub(crate) fn turned(&self, orientation: Orientation) -> Self {
        let (turn, count) = (Turn::of(orientation), self.channels.count());
        let samples = with_samples!(&self.samples, |samples| turn.apply(samples, self.size, count).into());
        self.with_samples(turn.size(self.size), samples)
    }
}

/// An orientation, as the way from an upright texel to the stored one.
#[derive(Clone, Copy)]
pub(crate) struct Turn {
    /// Whether the column and the row change places.
    transposes: bool,
    /// Whether the stored columns, and the stored rows, are then counted from the far end.
    flips: [bool; 2],
}

impl Turn {
    pub fn of(orientation: Orientation) -> Self {
        let exif = orientation.to_exif();
        Self { transposes: exif >= 5, flips: [matches!(exif, 2 | 3 | 7 | 8), matches!(exif, 3 | 4 | 6 | 7)] }
    }

    /// The upright size of an image that is stored at this one.
    pub fn size(self, stored: Size) -> Size {
        if self.transposes { Size::new(stored.height, stored.width) } else { stored }
    }

    fn apply<T: Copy>(self, samples: &[T], stored: Size, count: usize) -> Vec<T> {
        let (size, mut upright) = (self.size(stored), Vec::with_capacity(samples.len()));
        for (x, y) in (0..size.height).flat_map(|y| (0..size.width).map(move |x| (x, y))) {
            let (x, y) = if self.transposes { (y, x) } else { (x, y) };
            let x = if self.flips[0] { stored.width - 1 - x } else { x };
            let y = if self.flips[1] { stored.height - 1 - y } else { y };
            upright.extend_from_slice(&samples[(y as usize * stored.width as usize + x as usize) * count..][..count]);
        }
        upright
    }
}

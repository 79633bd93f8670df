//! Why an image cannot be read.

use std::fmt::Display;

use matbake_ir::Size;

/// Why an image cannot be read. Its message follows the file's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ImageError {
    /// It is none of the formats that can be read. The text says what it is instead.
    #[error("is {0}; images can be PNG, JPEG, TGA, TIFF, WebP, BMP, GIF, EXR or HDR")]
    UnknownFormat(&'static str),
    /// It breaks the rules of its format, or ends too soon.
    #[error("is damaged or cut short: {0}")]
    Damaged(String),
    /// It uses a part of its format that cannot be read.
    #[error("cannot be read: {0}")]
    Unsupported(String),
    /// A side is 0, or longer than a plane's can be.
    #[error("is {0}x{1}, and each side of an image must be from 1 to {max}", max = Size::MAX_SIDE)]
    Size(u64, u64),
    /// Samples in memory do not fill the image.
    #[error("has {found} samples, and its size and channels need {needed}")]
    Samples {
        /// How many were given.
        found: usize,
        /// How many are needed.
        needed: usize,
    },
}

impl ImageError {
    pub(crate) fn damaged(cause: impl Display) -> Self {
        Self::Damaged(one_line(cause))
    }

    pub(crate) fn unsupported(cause: impl Display) -> Self {
        Self::Unsupported(one_line(cause))
    }
}

/// A decoder's message may quote the file.
fn one_line(cause: impl Display) -> String {
    let text: String = cause.to_string().chars().take(200).map(|c| if c.is_control() { ' ' } else { c }).collect();
    text.trim_matches([' ', '.', '"']).to_owned()
}

/// The size, if an image can have it.
pub(crate) fn checked_size(width: u64, height: u64) -> Result<Size, ImageError> {
    let [across, down] = [width, height].map(|side| u32::try_from(side).unwrap_or(0));
    Some(Size::new(across, down)).filter(|size| size.is_valid()).ok_or(ImageError::Size(width, height))
}

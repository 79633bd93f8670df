//! The image files that matbake reads, decoded alike on every machine.
//!
//! [`probe`] reads a file's [`Header`], which is enough to plan a bake and to refuse one. [`decode`] gives its
//! [`Pixels`], as compact as the file has them. A [`Lane`] is one channel of those as floats in linear light, which
//! can be copied into a plane or [shrunk](shrink).
//!
//! | module | its job |
//! |---|---|
//! | `codecs` | tells the formats apart, and reads each through its own crate |
//! | `color` | colour spaces, and the tags that name them |
//! | `lane` | stored samples to linear floats |
//! | `shrink` | smaller copies that do not alias |
//! | `stored` | samples with no conversion, and plain mip levels of them |
//! | `seams` | whether an image's opposite edges meet |
//!
//! Nothing here may call the platform's `pow` or take a path that depends on the processor.

mod codecs;
mod color;
mod error;
mod header;
mod lane;
mod pixels;
mod seams;
mod shrink;
mod stored;

pub use codecs::{Stream, decode, probe};
pub use color::{ColorSpace, Curve, Tag};
pub use error::ImageError;
pub use header::Header;
pub use lane::{ALPHA, Conversion, LEAST_WEIGHT, Lane, fill_rows, pack_rgb};
pub use pixels::{Channels, Depth, Pixels, Samples};
pub use seams::seams;
pub use shrink::{Rows, shrink};
pub use stored::{halved, stored_row};

//! Turns each sample of an image into reads of planes that the host fills.
//!
//! A sample's *footprint* is how many texels of the image one texel of the pass covers, along each axis of the image.
//! It comes from the derivatives of the coordinate, so it is right under any transform, tile or warp, and a jump in the
//! coordinate draws no line. The footprint decides what the host prepares:
//!
//! | the footprint | the planes | a read |
//! |---|---|---|
//! | is one texel, at the texel's own place | the image as it is, with 8-bit colours packed three to a float | one tap |
//! | is the same everywhere | the image, shrunk by just that much on each axis | 4 or 16 texels, or a tap if that gives the pass's size |
//! | varies | an *atlas*, which holds a chain of mip levels side by side | the same in two levels, mixed |
//!
//! Each lane is a plane of its own, so one that nothing reads is never made.
//!
//! | module | its job |
//! |---|---|
//! | `rewrite` | walks an expression, and replaces its samples |
//! | `derivatives` | how a value changes from one texel to the next |
//! | `levels` | chooses the sizes that an image is read at |
//! | `sampling` | the filters, as terms |
//! | `texels` | computes the planes |
//! | `stored` | computes those of a front end that does its own sampling |

mod derivatives;
mod levels;
mod rewrite;
mod sampling;
mod stored;
mod texels;

pub(crate) use self::rewrite::ImageReads;
pub(crate) use self::sampling::Detail;
pub(crate) use self::stored::MipChain;
pub(crate) use self::texels::Texels;

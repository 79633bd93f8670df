//! The parameters that are functions: gradients, curves and pixel pictures. Each is read from JSON, and written in ops.

mod curve;
mod gradient;
mod pixels;
mod segments;

pub(crate) use self::curve::Curve;
pub(crate) use self::gradient::Gradient;
pub(crate) use self::pixels::Pixels;

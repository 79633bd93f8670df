//! The texture file formats of matbake: texels in, file bytes out.

pub mod exr;
pub mod png;

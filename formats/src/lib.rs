//! The texture file formats of matbake.

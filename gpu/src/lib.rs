//! The WGSL emitter and GPU backend of matbake.

//! The graph formats of matbake: reading, validation and lowering.

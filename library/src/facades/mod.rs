//! Glazing, lights and flat utility surfaces.

crate::folder! {}

//! Roads, earth and what grows on it.

crate::folder! {}

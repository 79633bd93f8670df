//! Steel, bare and coated.

crate::folder! {}

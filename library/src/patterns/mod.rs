//! Small recipes.

crate::folder! {}

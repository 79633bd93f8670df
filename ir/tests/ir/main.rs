//! The IR through its public API. Tests that need to run a program are in `matbake-interp`.

mod builder;
mod dependence;
mod flat;
mod ops;
mod parameters;
mod ranges;
mod sharing;
mod text;
mod verifier;

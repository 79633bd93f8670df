//! Molen graphs through the library's public API.
#![allow(clippy::print_stdout, clippy::print_stderr, reason = "tests report what they measured or skipped")]

mod baking;
mod reference;
mod support;
mod validation;

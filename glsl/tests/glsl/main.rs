//! The GLSL compiler's tests.

mod arithmetic;
mod errors;
mod harness;
mod host;
mod language;
mod loops;
mod mutations;
mod random_programs;

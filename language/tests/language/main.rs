//! The material language, from text to graphs and their texels.

#![cfg(test)]

mod arithmetic;
mod control;
mod diagnostics;
mod files;
mod format;
mod glsl;
mod limits;
mod manual;
mod mistakes;
mod mutations;
mod nodes;
mod params;
mod resampling;
mod support;
mod surfaces;
mod text;

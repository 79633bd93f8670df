//! The `matbake` binary, run as a user runs it.
#![cfg(test)]
#![allow(clippy::print_stderr, reason = "tests report what they skipped")]

mod any_size;
mod astc;
mod bad_input;
mod bake;
mod batch;
mod blocks;
mod byte_formats;
mod clear_texels;
mod commands;
mod dds;
mod decals;
mod definitions;
mod diagnostics;
mod dither;
mod editing;
mod emission;
mod engines;
mod export;
mod files;
mod frames;
mod from_rust;
mod glb;
mod gpu;
#[cfg(target_os = "linux")]
mod hostile_system;
mod images;
mod imports;
mod language;
mod layers;
mod lettering;
mod likely_mistakes;
#[cfg(target_os = "linux")]
mod limits;
mod manuals;
mod materials;
mod messages;
mod own_maps;
mod presets;
mod preview;
mod sets;
mod shader;
mod spellings;
mod standard;
mod support;
mod walkthrough;
mod warnings;
mod watch;

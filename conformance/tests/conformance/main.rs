//! Every backend through the harness, and the harness against backends that are wrong on purpose.

#![cfg(test)]

mod backends;
mod encoders;
mod flawed;
mod flawed_loops;
mod fuzzer;
mod generators;
mod materials;
mod misbehaving;
mod mismatches;
mod parameters;
mod sharing;
mod tiling;
mod wiring;

use std::path::{Path, PathBuf};

use matbake_ir::{Program, Verified};

/// A path from the crate's root.
fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// The files of a folder whose names end in `suffix`, each with the rest of its name, in order.
fn files(folder: &Path, suffix: &str) -> Vec<(String, String)> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap());
    let read = entries.filter_map(|entry| {
        let name = entry.file_name().to_str()?.strip_suffix(suffix)?.to_owned();
        Some((name, std::fs::read_to_string(entry.path()).unwrap()))
    });
    let mut files: Vec<_> = read.collect();
    files.sort();
    files
}

fn parse(text: &str) -> Verified {
    text.parse::<Program>().unwrap().verify().unwrap()
}

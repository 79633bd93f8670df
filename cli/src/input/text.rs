//! Reads input files.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use matbake::{Graph, Options};
use matbake_ir::{Program, Verified};

use crate::failure::Failure;

const LARGEST_FILE: u64 = 16 << 20;

fn text(path: &Path) -> Result<String, Failure> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes));
    if read.map_err(|error| Failure::bad_input(path, format!("cannot read it: {error}")))? as u64 > LARGEST_FILE {
        return Err(Failure::bad_input(path, "the file is larger than the limit of 16 MiB"));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, encoding, true) => {
            let line =
                text.split(char::REPLACEMENT_CHARACTER).next().map_or(0, |before| before.matches('\n').count()) + 1;
            Err(Failure::bad_input(path, format!("line {line}: not valid {}; save the file as UTF-8", encoding.name())))
        }
    }
}

pub fn graph(path: &Path) -> Result<Graph, Failure> {
    Graph::from_json(&text(path)?).map_err(|error| Failure::bad_input(path, error))
}

pub fn lower(path: &Path, graph: &Graph, options: &Options) -> Result<Verified, Failure> {
    matbake_bake::lower(graph, options).map_err(|error| Failure::of_bake(path, &error))
}

/// The program of a graph, or the one written in an `.ir` file.
pub fn program(path: &Path, options: &Options) -> Result<Verified, Failure> {
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ir")) {
        return lower(path, &graph(path)?, options);
    }
    if options.size.is_some() || !options.only.is_empty() {
        return Err(Failure::bad_input(path, "--size and --only apply to graphs, not to IR text"));
    }
    let program: Program = text(path)?.parse().map_err(|error| Failure::bad_input(path, error))?;
    if program.ops() > options.max_ops {
        let cause = format!("it has {} ops, and the limit is {} (--max-ops)", program.ops(), options.max_ops);
        return Err(Failure::bad_input(path, cause));
    }
    program.verify().map_err(|error| Failure::bad_input(path, error))
}

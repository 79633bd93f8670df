//! Reads the documents and references that `index.json` lists.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use matbake::{Files, Graph, Size};
use matbake_mtlx::Document;
use serde_json::Value;

pub struct Reference {
    pub name: String,
    pub graph: Graph,
    /// Of the input or output.
    pub path: String,
    pub expected: Expected,
}

pub enum Expected {
    Picture { size: Size, rgba: Vec<u8>, is_filtered: bool },
    Constant(Vec<f64>),
}

/// Other people's documents, which are not part of this repository.
fn folder() -> Option<PathBuf> {
    let folder = std::env::var_os("MATBAKE_MTLX_EXAMPLES").map(PathBuf::from);
    if folder.is_none() {
        assert!(std::env::var_os("CI").is_none(), "CI must set MATBAKE_MTLX_EXAMPLES");
        // The test harness would swallow `eprintln!`.
        writeln!(std::io::stderr(), "skipped: MATBAKE_MTLX_EXAMPLES is not set").expect("a standard error");
    }
    folder
}

fn text(value: &Value) -> &str {
    value.as_str().expect("a string")
}

/// Each with its name and the entries of its references.
pub fn documents() -> Option<Vec<(String, Document, Vec<Value>)>> {
    let folder = folder()?;
    let index: Value = serde_json::from_slice(&fs::read(folder.join("index.json")).expect("an index")).expect("JSON");
    let read = |entry: &Value| {
        let (name, path) = (text(&entry["name"]), folder.join(text(&entry["document"])));
        let (bytes, files) = (fs::read(&path).expect("a document"), Files::in_folder(path.parent().expect("a folder")));
        let document = Document::read(name, &bytes, &files, std::slice::from_ref(&folder));
        let references = entry["references"].as_array().expect("references").clone();
        (name.to_owned(), document.unwrap_or_else(|error| panic!("{name}: {error}")), references)
    };
    Some(index["documents"].as_array().expect("documents").iter().map(read).collect())
}

pub fn references() -> Option<Vec<Reference>> {
    let (folder, mut references) = (folder()?, Vec::new());
    for (name, document, entries) in documents()? {
        for entry in entries {
            let path = text(entry.get("shader_input").unwrap_or(&entry["output"])).to_owned();
            let tile = entry.get("udim").map(|tile| text(tile).parse().expect("a tile's number"));
            let bakes = document.bakes_of_node(&path).unwrap_or_else(|error| panic!("{name}: {error}"));
            let graph = bakes.into_iter().find(|bake| bake.udim() == tile).expect("the tile").into();
            let expected = match entry["constant"].as_array() {
                Some(lanes) => Expected::Constant(lanes.iter().map(|lane| lane.as_f64().expect("a number")).collect()),
                None => picture(&folder.join(text(&entry["png"])), entry["rule"] == "filtered"),
            };
            references.push(Reference { name: format!("{name}: {path}"), graph, path, expected });
        }
    }
    Some(references)
}

fn picture(path: &Path, is_filtered: bool) -> Expected {
    let mut decoder = png::Decoder::new(std::io::Cursor::new(fs::read(path).expect("a picture")));
    decoder.set_transformations(png::Transformations::ALPHA);
    let mut reader = decoder.read_info().expect("a PNG header");
    let mut bytes = vec![0; reader.output_buffer_size().expect("a small image")];
    let frame = reader.next_frame(&mut bytes).expect("valid image data");
    let rgba = match frame.color_type {
        png::ColorType::GrayscaleAlpha => {
            bytes.as_chunks().0.iter().flat_map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect()
        }
        _ => bytes,
    };
    Expected::Picture { size: Size::new(frame.width, frame.height), rgba, is_filtered }
}

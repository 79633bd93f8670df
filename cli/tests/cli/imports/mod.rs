//! Material Maker's files and MaterialX documents as inputs.

mod baked_document;
mod material_maker;
mod materialx;

use std::io::Write;
use std::process::Stdio;

use crate::support::{Desk, Ran, png_texels};

const TILES: &str = include_str!("../../../../examples/materialx/glazed_tiles.mtlx");

fn document(body: &str) -> String {
    format!("<?xml version=\"1.0\"?>\n<materialx version=\"1.39\">\n{body}\n</materialx>\n")
}

/// A `standard_surface` named `NAME_shader` with these inputs, and its material.
fn material(name: &str, inputs: &str) -> String {
    format!(
        r#"<standard_surface name="{name}_shader" type="surfaceshader">{inputs}</standard_surface>
        <surfacematerial name="{name}" type="material">
          <input name="surfaceshader" type="surfaceshader" nodename="{name}_shader" />
        </surfacematerial>"#
    )
}

/// An image in two tiles, which gives the roughness of `Skin`. Each file is of one grey.
fn with_tiles(desk: &Desk, greys: [u8; 2]) -> String {
    write_png(desk, "skin.1001.png", &[greys[0]]);
    write_png(desk, "skin.1002.png", &[greys[1]]);
    let image = r#"<geominfo name="tiles"><geomprop name="udimset" type="stringarray" value="1001, 1002" /></geominfo>
        <image name="map" type="float"><input name="file" type="filename" value="skin.&lt;UDIM&gt;.png" /></image>"#;
    image.to_owned() + &material("Skin", r#"<input name="specular_roughness" type="float" nodename="map" />"#)
}

/// One row of greys.
fn write_png(desk: &Desk, name: &str, greys: &[u8]) {
    let mut file = Vec::new();
    let mut writer = png::Encoder::new(&mut file, greys.len() as u32, 1).write_header().unwrap();
    writer.write_image_data(greys).unwrap();
    writer.finish().unwrap();
    desk.write(name, file);
}

fn texels(desk: &Desk, name: &str) -> Vec<u8> {
    png_texels(std::fs::read(desk.path(name)).unwrap_or_else(|error| panic!("{name}: {error}")))
}

/// A folder's files, less the bookkeeping.
fn written(desk: &Desk, folder: &str) -> Vec<String> {
    desk.names(folder).into_iter().filter(|name| !name.starts_with(".matbake")).collect()
}

fn statuses(desk: &Desk, options: &str) -> Vec<String> {
    let report = desk.run(&format!("batch jobs.toml --json {options}")).exits(0).json();
    report["bakes"].as_array().unwrap().iter().map(|bake| bake["status"].as_str().unwrap().to_owned()).collect()
}

fn with_stdin(desk: &Desk, line: &str, text: &str) -> Ran {
    let mut command = desk.command(line, &[]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    child.wait_with_output().unwrap().into()
}

//! Keeps `src/batch/source-pins.txt` true.
//!
//! A batch does not even lower a graph whose text and options are as they were. So that file must change with whatever else
//! decides a set's files and is not in the bake's own output version: the standard graphs, the presets, and what a
//! Material Maker file is lowered to.

use std::fs;

use matbake_project::{Context, Input, JobSpec, OptionKey};
use sha2::{Digest, Sha256};

use crate::support::files;

const PINS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/batch/source-pins.txt");
const REWRITE: &str = "cargo test --workspace --test project -- --ignored pin_the_sources";

const PRESETS: [&str; 8] = ["gltf", "godot", "unreal", "unity-urp", "unity-hdrp", "bevy", "materialx", "usd"];

/// It has every map, and all that a material file can say.
const MATERIAL: &str = r#"(id: "pins", nodes: {"n": Noise(period: (2, 2)), "m": Noise(period: (4, 4))},
    tile_metres: (2, 1), double_sided: true, alpha_cutoff: 0.25, output: (base_color: "n", roughness: "m", metallic: 0.25,
    occlusion: "n", height: "m", normal_strength: 0.1, emissive: 3.0, opacity: "n"))"#;

/// It has every layer, and maps of its own.
const LAYERS: &str = include_str!("../../../.ci/validators/layers.ron");

fn pins() -> String {
    let line = |name: &str, digest: Sha256| format!("{} {name}\n", hex::encode(&digest.finalize()[..8]));
    let graphs = serde_json::to_vec(&matbake_library::graphs()).unwrap();
    // A graph at its defaults does not show what other values, or a user's calls of a module, would compile to.
    let sources = matbake_library::keys().chain(matbake_library::module_keys()).filter_map(matbake_library::source);
    let standard = sources.fold(Sha256::new_with_prefix(graphs), Sha256::chain_update);
    let of_preset = |preset: &str, (what, graph): (&str, &'static str)| {
        let (out, mut job) = (tempfile::tempdir().unwrap(), JobSpec::new(Input::bytes("pins", graph)).size(8));
        job.set_option(OptionKey::Preset, preset).unwrap();
        Context::default().bake(&job, &out).unwrap();
        let add = |digest: Sha256, (name, bytes)| digest.chain_update(name).chain_update(bytes);
        line(&format!("{what} {preset}"), files(&out.path().join("pins")).into_iter().fold(Sha256::new(), add))
    };
    let presets =
        [("preset", MATERIAL), ("layers in", LAYERS)].map(|case| PRESETS.map(|preset| of_preset(preset, case)));
    let examples = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/material-maker");
    let (out, job) = (tempfile::tempdir().unwrap(), JobSpec::new(format!("{examples}/rings.ptex")).size(16));
    let files = Context::default().bake(&job.library(format!("{examples}/nodes")), &out).unwrap().remove(0).files;
    let rings = files.iter().fold(Sha256::new(), |digest, file| digest.chain_update(&file.hash));
    line("standard graphs", standard) + &presets.as_flattened().concat() + &line("Material Maker", rings)
}

#[test]
fn the_source_pins_are_true() {
    let (found, pinned) = (pins(), fs::read_to_string(PINS).unwrap());
    assert!(found.lines().eq(pinned.lines()), "if these are meant to move, run `{REWRITE}`:\n{found}");
}

#[test]
fn every_preset_is_pinned() {
    let refusal = JobSpec::default().set_option(OptionKey::Preset, "none").unwrap_err().to_string();
    assert!(refusal.ends_with(&format!("one of `{}`", PRESETS.join("`, `"))), "{refusal}");
}

#[test]
#[ignore = "it rewrites the pins, which makes every batch lower its graphs again"]
fn pin_the_sources() {
    fs::write(PINS, pins()).unwrap();
}

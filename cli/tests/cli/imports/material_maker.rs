//! `.ptex` files, with the example's own definitions.

use serde_json::json;

use super::{statuses, texels, with_stdin, written};
use crate::support::Desk;
use crate::watch::Watcher;

const RINGS: &str = include_str!("../../../../examples/material-maker/rings.ptex");
const PATTERN: &str = include_str!("../../../../examples/material-maker/nodes/rings.mmg");
const TWO_TONE: &str = include_str!("../../../../examples/material-maker/nodes/two_tone.mmg");
const MATERIAL: &str = include_str!("../../../../examples/material-maker/nodes/plain_material.mmg");

/// `app` is laid out as an installation is.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("rings.ptex", RINGS);
    for (name, text) in [("rings", PATTERN), ("two_tone", TWO_TONE), ("plain_material", MATERIAL)] {
        desk.write(&format!("app/nodes/{name}.mmg"), text);
    }
    desk
}

/// A `two_tone` that gives one colour.
fn flat_tone(color: &str) -> String {
    TWO_TONE.replace("mix($dark.rgb, $light.rgb, $in($uv))", &format!("vec3({color})"))
}

fn albedo(desk: &Desk, options: &str) -> Vec<u8> {
    desk.run(&format!("bake rings.ptex --size 16 -o out {options}")).exits(0);
    texels(desk, "out/rings/albedo.png")
}

#[test]
fn it_bakes_with_a_folder_of_nodes_an_installation_or_single_files() {
    let desk = desk();
    let report = desk.run("bake rings.ptex --library app/nodes -o whole --json").exits(0).json();
    assert_eq!(written(&desk, "whole"), ["rings/albedo.png", "rings/heightmap.png", "rings/orm.png"]);
    assert_eq!(
        (&report["bakes"][0]["size"], &report["bakes"][0]["params"]["shape"]),
        (&json!([512, 512]), &json!("Round"))
    );

    let expected = albedo(&desk, "--library app/nodes");
    assert_eq!(albedo(&desk, "--library app"), expected);
    let files = "--library app/nodes/rings.mmg --library app/nodes/two_tone.mmg --library app/nodes/plain_material.mmg";
    assert_eq!(albedo(&desk, files), expected);
    with_stdin(&desk, "bake - --library app --size 16 -o out", RINGS).exits(0);
    assert_eq!(texels(&desk, "out/stdin/albedo.png"), expected);

    desk.write("own/two_tone.mmg", flat_tone("1.0, 0.0, 0.0"));
    assert_eq!(albedo(&desk, "--library app --library own"), [255, 0, 0, 255].repeat(256));
    assert_eq!(albedo(&desk, "--library own --library app"), expected);
}

#[test]
fn a_file_that_was_edited_by_hand_or_by_a_script_means_the_same() {
    let desk = desk();
    let expected = albedo(&desk, "--library app");
    let edited = RINGS.replace("\"to_port\": 0", "\"to_port\": \"0\"").replace("2 }\n", "2, }, /* \"é, */\n");
    desk.write("rings.ptex", format!("\u{feff}// a note\n{edited}").replace('\n', "\r\n"));
    desk.write("app/nodes/rings.mmg", PATTERN.replace("\"Rings\",", "\"a\\\" // b,}\", // its name"));
    assert_eq!(albedo(&desk, "--library app"), expected);
}

#[cfg(target_os = "linux")]
#[test]
fn an_installation_is_found_in_the_users_home() {
    let desk = desk();
    let nodes = "home/.local/share/Steam/steamapps/common/Material Maker/nodes";
    for (name, bytes) in desk.files("app/nodes").into_iter().chain([("material.mmg".into(), MATERIAL.into())]) {
        desk.write(&format!("{nodes}/{name}"), bytes);
    }
    let mut command = desk.command("bake rings.ptex --size 16 -o found", &[]);
    let output = command.env("HOME", desk.path("home")).env_remove("XDG_DATA_HOME").output().unwrap();
    crate::support::Ran::from(output).exits(0);
    assert_eq!(texels(&desk, "found/rings/albedo.png"), albedo(&desk, "--library app"));
}

#[test]
fn folders_of_nodes_and_of_graphs_are_not_taken_for_each_other() {
    let desk = desk();
    desk.write("app/nodes/settings.json", "{ not JSON");
    desk.write("graphs/tone.mbk", "material \"game:tone\"\nout roughness = 0.5");
    desk.write("graphs/half-saved.ptex", "{");
    desk.write("graphs/half-saved.mtlx", "<");
    desk.run("bake rings.ptex game:tone --library app/nodes --library graphs --size 8 -o out").exits(0);
    desk.write("graphs/broken.mbk", "out = =");
    desk.run("bake rings.ptex --library app/nodes --library graphs --size 8 -o out").exits(0);
    desk.run("bake rings.ptex --library nowhere -o out").exits(2).says("nowhere: cannot read it");
    desk.run("bake app/nodes/rings.mmg -o out").exits(2).says("give this with --library");
    desk.run("bake clouds.json --library rings.ptex -o out").exits(2).says("only material graphs");
}

#[test]
fn each_kind_of_parameter_and_the_seed_move_it() {
    let desk = desk();
    let plain = albedo(&desk, "--library app");
    assert_eq!(albedo(&desk, "--library app --set count=4 --set shape=round --set uneven=yes --seed 0"), plain);
    for option in ["--set count=2", "--set shape=Square", "--set uneven=false", "--set Paint=#00ff00", "--seed 1"] {
        assert_ne!(albedo(&desk, &format!("--library app {option}")), plain, "{option}");
    }
    assert_eq!(albedo(&desk, "--library app --set tint=#0f0 --set paint/dark=rgb(0,255,0)")[..4], [0, 255, 0, 255]);
    desk.run("bake rings.ptex --library app -o out --set cuont=2").exits(2).says("did you mean `count`");
    desk.run("bake rings.ptex --library app -o out --set shape=oval").exits(2).says("Round");
    let listed = desk.run("check rings.ptex --library app").exits(0).stdout;
    assert!(listed.contains("shape [Shape] = \"Round\" (Round | Square)"), "{listed}");
}

#[test]
fn the_other_commands_and_options_apply_or_refuse() {
    let desk = desk();
    let run = |line: &str| desk.run(&format!("{line} --library app --size 16"));
    run("bake rings.ptex -o only --only orm").exits(0);
    run("bake rings.ptex -o only --node pattern").exits(0).says("pattern: least");
    assert_eq!(written(&desk, "only"), ["rings/node.png", "rings/orm.png"]);
    run("bake rings.ptex -o gltf --preset gltf").exits(0);
    assert_eq!(written(&desk, "gltf"), ["rings/rings.gltf", "rings/rings_albedo.png", "rings/rings_orm.png"]);
    run("bake rings.ptex -o blocks --format ktx2 --compress bc").exits(0);
    assert_eq!(
        desk.run("inspect blocks/rings/albedo.ktx2 --json").json()["files"][0]["levels"][4]["size"],
        json!([1, 1])
    );
    run("preview rings.ptex --width 256 -o lit.png").exits(0);
    run("preview rings.ptex --width 256 --nodes -o nodes.png").exits(0);
    assert!(run("explain rings.ptex --emit ir").exits(0).stdout.starts_with("matbake-ir"));
    run("verify rings.ptex --backend cranelift").exits(0);
    assert_eq!(desk.run("show rings.ptex --source").exits(0).stdout, RINGS);

    run("shader rings.ptex -o out").exits(2).says("only a material graph");
    run("bake rings.ptex -o out --graph a").exits(2).says("--graph cannot apply");
    run("bake rings.ptex -o out --preset materialx --average").exits(2).says("only to a MaterialX document");
    desk.run("show rings.ptex").exits(2).says("only as its source");
    desk.run("fmt rings.ptex").exits(2).says("material language");
    desk.write("user.mbk", "use \"rings.ptex\" as rings\nout surface = rings()");
    desk.run("check user.mbk").exits(2).says("the path of a file ends in `.mbk`");
}

#[test]
fn an_error_names_the_node_and_is_drawn_in_its_own_file() {
    let desk = desk();
    desk.write("rings.ptex", RINGS.replace("\"two_tone\"", "\"text\""));
    desk.run("bake rings.ptex --library app -o out").exits(2).says("nodes[paint]").says("rings.ptex:6:");
    desk.write("rings.ptex", RINGS.replace("\"seed_int\":", "\"seed_int\""));
    desk.run("check rings.ptex --library app").exits(2).says("rings.ptex:5:");

    desk.write("rings.ptex", RINGS);
    desk.write("app/nodes/rings.mmg", PATTERN.replace("rand(floor", "rnad(floor"));
    let ran = desk.run("bake rings.ptex --library app -o out --json").exits(2).says("nodes[pattern]").says("rnad");
    let place = &ran.json()["bakes"][0]["diagnostics"][0];
    assert!(place["file"].as_str().unwrap().ends_with("rings.mmg") && place["line"] == 20, "{place}");
}

#[test]
fn a_batch_follows_the_definitions_that_are_used() {
    let desk = desk();
    let manifest = "[[job]]\ninput = '*.PTEX'\nlibrary = ['app', 'own']\nsize = 8\nset = { count = [2, 3] }";
    desk.write("jobs.toml", manifest);
    desk.write("own/unused.mmg", TWO_TONE);
    assert_eq!(statuses(&desk, "-o out --cache cache"), ["baked"; 2]);
    desk.write("own/unused.mmg", flat_tone("0.5"));
    assert_eq!(statuses(&desk, "-o out"), ["cached"; 2]);
    assert_eq!(statuses(&desk, "-o other --cache cache"), ["cached"; 2]);

    for (file, color, texel) in [("app/nodes", "0.0", 0), ("own", "1.0", 255)] {
        desk.write(&format!("{file}/two_tone.mmg"), flat_tone(color));
        assert_eq!(statuses(&desk, "-o out --cache cache"), ["baked"; 2], "{file}");
        assert_eq!(texels(&desk, "out/rings_count-3/albedo.png")[0], texel);
    }
}

#[test]
fn a_watch_sees_a_definition_that_shadows_another() {
    let desk = desk();
    desk.write("own/unused.mmg", TWO_TONE);
    let watcher = Watcher::start(&desk, "bake rings.ptex --library app --library own --size 4 -o out");
    watcher.round();
    desk.write("own/two_tone.mmg", flat_tone("1.0"));
    watcher.round();
    assert_eq!(texels(&desk, "out/rings/albedo.png"), [255; 64]);
}

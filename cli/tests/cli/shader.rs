//! `matbake shader`.

use serde_json::json;

use crate::support::Desk;

/// `tint` is declared live, `gloss` can be, and `soft` reaches a filter.
const WALL: &str = r#"(
    id: "wall",
    params: [
        (name: "gloss", value: Float(0.5)),
        (name: "tint", value: Color((1.0, 0.5, 0.25)), exposure: Live),
        (name: "soft", value: Float(0.5)),
    ],
    nodes: {
        "grain": Noise((period: (8, 8))),
        "blurred": Blur((input: Inline(Math((op: Mul, a: Node("grain"), b: Param("soft")))))),
    },
    output: (
        base_color: Inline(Math((op: Mul, a: Node("grain"), b: Param("tint")))),
        roughness: Inline(Math((op: Mul, a: Node("grain"), b: Param("gloss")))),
        height: Some(Node("blurred")),
        normal_strength: 0.05,
    ),
)"#;

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("wall.ron", WALL);
    desk
}

fn source(desk: &Desk, folder: &str) -> String {
    String::from_utf8(desk.files(folder)["shader.wgsl"].clone()).expect("text")
}

#[test]
fn it_writes_the_shader_its_textures_its_layout_and_its_cost() {
    let desk = desk();
    let ran = desk.run("shader wall.ron -o out --size 32 --live gloss,soft --set gloss=0.75 --json").exits(0);
    let report = &ran.says("params[soft]: it reaches a filter").says("2 live parameters").json()["shaders"][0];
    let files = desk.files("out/wall");
    assert!(files.keys().eq(["cost.json", "field0.ktx2", "height.ktx2", "layout.json", "normal.ktx2", "shader.wgsl"]));
    for part in ["cost", "layout"] {
        assert_eq!(report[part], serde_json::from_slice::<serde_json::Value>(&files[&format!("{part}.json")]).unwrap());
    }
    assert_eq!(report["cost"]["frozen"], json!(["soft"]));
    let params = json!([
        {"name": "gloss", "member": "gloss", "offset": 0, "size": 4, "value_type": "Float", "value": 0.75},
        {"name": "tint", "member": "tint", "offset": 16, "size": 12, "value_type": "Color", "value": [1.0, 0.5, 0.25]},
    ]);
    assert_eq!(report["layout"]["uniforms"], json!({"binding": 100, "size": 32, "params": params}));
    let last =
        json!({"file": "field0.ktx2", "binding": 105, "sampler": 106, "format": "Rgba16Float", "size": [32, 32]});
    assert_eq!(report["layout"]["textures"][2], last);
    matbake_gpu::validate(&source(&desk, "out/wall")).unwrap();
}

#[test]
fn each_flavor_has_its_entry_point_and_static_maps_are_the_bakes_files() {
    let desk = desk();
    desk.run("bake wall.ron -o baked --size 32 --seed 5 --format ktx2").exits(0);
    for (options, entry_point, maps) in [
        ("--flavor core", "fn ashlar_validate(", ["normal", "orm", "height"]),
        ("--flavor bevy", "fn fragment(", ["normal", "orm", "height"]),
        ("--flavor compute --backend interp", "fn main(", ["normal", "orm", "height"]),
        ("--flavor bevy --anti-tiling turns", "fn fragment(", ["base", "normal", "orm"]),
    ] {
        desk.run(&format!("shader wall.ron -o out --size 32 --seed 5 {options}")).exits(0);
        assert!(source(&desk, "out/wall").contains(entry_point), "{options}");
        for file in maps.map(|map| format!("{map}.ktx2")) {
            assert!(desk.files("out/wall")[&file] == desk.files("baked/wall")[&file], "{options}: {file}");
        }
    }
}

#[test]
fn a_graph_with_nothing_live_is_told_to_bake() {
    let desk = desk();
    desk.write("still.ron", WALL.replace(", exposure: Live", ""));
    desk.run("shader still.ron -o out --size 32").exits(0).says("no live inputs: bake this");
    desk.run("shader still.ron -o out --size 32 --all-live").exits(0).says("2 live parameters");
}

#[test]
fn a_refusal_names_its_cause_and_writes_nothing() {
    let desk = desk();
    desk.write("timed.ron", WALL.replace(r#"Param("soft")"#, "Inline(Time(()))"));
    for (arguments, cause) in [
        ("wall.ron timed.ron", "timed.ron: nodes[blurred]: Blur is computed into a texture"),
        ("wall.ron --live glos", "did you mean `gloss`?"),
        ("wall.ron --size 4", "lattice of 8x8"),
        ("wall.ron --only base", "cannot apply"),
        ("wall.ron --max-memory 1K", "--max-memory"),
        ("wall.ron --anti-tiling lattice --flavor compute", "cannot apply"),
        ("clouds.json", "only a material graph"),
    ] {
        desk.run(&format!("shader {arguments} -o out")).exits(2).says(cause);
        assert!(!desk.path("out").exists(), "{arguments}");
    }
}

#[test]
fn check_takes_a_graph_that_only_a_shader_can_draw_and_splits_a_shader_surface() {
    let desk = desk();
    desk.write("placed.ron", WALL.replace("output: (", "output: (metallic: Inline(WorldMask(())),"));
    let graphs = &desk.run("check placed.ron wall.ron --deny-warnings --json").exits(0).json()["graphs"];
    assert_eq!([&graphs[0]["shader_only"], &graphs[1]["shader_only"]], [true, false]);
    desk.run("bake placed.ron -o out").exits(2).says("no world position");

    desk.write("timed.ron", WALL.replace(r#"Param("soft")"#, "Inline(Time(()))"));
    desk.write("surfaces.ron", r#"(materials: {"game:wall": (surface: Shader(graph: "wall"))})"#);
    desk.run("check surfaces.ron --library wall.ron").exits(0);
    desk.run("check surfaces.ron --library timed.ron").exits(2).says("materials[game:wall].surface: nodes[blurred]: ");
}

//! `--preset materialx`, and baking what it writes.

use serde_json::Value;

use super::{TILES, document, material, statuses, texels, with_tiles, write_png, written};
use crate::support::Desk;

/// Each input leaves 0..1, or is of a type that no image has.
const WIDE: &str = include_str!("../../../../.ci/validators/wide.mtlx");

fn text(desk: &Desk, name: &str) -> String {
    std::fs::read_to_string(desk.path(name)).unwrap()
}

/// The least, mean and greatest value of each lane at a path.
fn spread(desk: &Desk, file: &str, path: &str) -> Vec<f64> {
    let report = desk.run(&format!("bake {file} --size 16 -o node --json --node {path}")).exits(0).json();
    let lanes = |figure: &Value| figure.as_array().cloned().unwrap_or_else(|| vec![figure.clone()]);
    let figures = ["min", "mean", "max"].into_iter().flat_map(|figure| lanes(&report["bakes"][0]["node"][figure]));
    figures.map(|figure| figure.as_f64().unwrap()).collect()
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    let is_near = found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_near, "{found:?} is not {expected:?}");
}

/// Each map of two sets, baked to 8 bits, differs by at most one code.
#[track_caller]
fn assert_same_maps(desk: &Desk, [first, second]: [&str; 2], maps: &[&str]) {
    for map in maps {
        let [a, b] = [first, second].map(|set| texels(desk, &format!("{set}/{map}.png")));
        assert_eq!(a.len(), b.len(), "{map}");
        assert!(a.iter().zip(&b).all(|(a, b)| a.abs_diff(*b) <= 1), "{map}: {a:?} is not {b:?}");
    }
}

#[test]
fn it_keeps_the_shader_and_bakes_back_to_the_same_texels() {
    let desk = Desk::new();
    desk.write("tiles.mtlx", TILES);
    desk.run("bake tiles.mtlx --preset materialx --size 48 -o baked --set count=2").exits(0);
    let images =
        ["base_color", "displacement", "normal", "specular_roughness"].map(|input| format!("tiles_{input}.png"));
    assert_eq!(written(&desk, "baked/tiles"), [&["tiles.mtlx".to_owned()], &images[..]].concat());
    insta::assert_snapshot!(text(&desk, "baked/tiles/tiles.mtlx"));

    desk.run("bake tiles.mtlx --size 48 --depth 8 -o first --set count=2").exits(0);
    desk.run("bake baked/tiles/tiles.mtlx --size 48 --depth 8 -o second").exits(0);
    assert_same_maps(&desk, ["first/tiles", "second/tiles"], &["base", "normal", "orm", "height"]);
    desk.run("bake baked/tiles/tiles.mtlx --preset materialx --size 48 -o again").exits(0);
    assert!(desk.files("again/tiles") == desk.files("baked/tiles"));

    for option in ["--only base_color", "--pack a=0", "--frames 4"] {
        desk.run(&format!("bake tiles.mtlx --preset materialx -o out {option}")).exits(2).says("a baked document");
    }
}

#[test]
fn the_document_of_any_other_graph_bakes_back_too() {
    let desk = Desk::new();
    let source = "let n = noise(period: 4)\nout base_color = mix(#203040, #e0c080, n)\nout roughness = n\nout metallic = 1 - n
        out occlusion = 0.5 + 0.5 * n\nout height = n\nout normal_strength = 0.1\nout emissive = 0.5 * n\nout opacity = 0.2 + 0.8 * n";
    for source in [source.to_owned(), source.replace("normal_strength = 0.1", "normal_strength = 0")] {
        desk.write("plain.mbk", source);
        let options = "--size 32 --depth 8 --no-dither";
        desk.run(&format!("bake plain.mbk {options} -o first")).exits(0);
        desk.run("bake plain.mbk --preset materialx --size 32 -o baked").exits(0);
        desk.run(&format!("bake baked/plain/plain.mtlx {options} -o second")).exits(0);
        assert_same_maps(&desk, ["first/plain", "second/plain"], &["base", "normal", "orm", "height", "emissive"]);
    }
}

#[test]
fn values_outside_0_to_1_survive() {
    let desk = Desk::new();
    desk.write("wide.mtlx", WIDE);
    for (options, has_remaps) in [("", true), (" --format exr --depth 32f", false)] {
        let ran = desk.run(&format!("bake wide.mtlx --preset materialx --size 16 -o baked --deny-warnings{options}"));
        ran.exits(0);
        assert_eq!(text(&desk, "baked/wide/wide.mtlx").contains("<remap"), has_remaps);
        for (input, tolerance) in [
            ("emissiveColor", 2e-3),
            ("normal", 5e-3),
            ("displacement", 2e-4),
            ("useSpecularWorkflow", 0.0),
            ("ior", 0.0),
        ] {
            let [found, expected] =
                ["baked/wide/wide.mtlx", "wide.mtlx"].map(|file| spread(&desk, file, &format!("usd/{input}")));
            assert_near(&found, &expected, tolerance);
        }
    }
}

#[test]
fn an_infinite_texel_does_not_take_the_precision_of_the_rest() {
    let desk = Desk::new();
    write_png(&desk, "mask.png", &[0, 51, 102, 255]);
    let nodes = r#"<image name="mask" type="float"><input name="file" type="filename" value="mask.png" /></image>
        <divide name="inverse" type="float"><input name="in1" type="float" value="1" /><input name="in2" type="float" nodename="mask" /></divide>"#;
    desk.write(
        "a.mtlx",
        document(&(nodes.to_owned() + &material("M", r#"<input name="emission" type="float" nodename="inverse" />"#))),
    );
    desk.run("bake a.mtlx --preset materialx --size 4x1 -o out").exits(0);
    let codes = Vec::from_iter(
        texels(&desk, "out/a/a_emission.png").as_chunks().0.iter().map(|&code| u16::from_be_bytes(code)),
    );
    assert_near(
        &Vec::from_iter(codes.iter().map(|&code| f64::from(code) / 65535.0 * 5.0)),
        &[1.0, 5.0, 2.5, 1.0],
        1e-3,
    );
}

#[test]
fn inputs_that_share_a_node_share_an_image() {
    let desk = Desk::new();
    let inputs = ["coat", "metalness"].map(|name| format!(r#"<input name="{name}" type="float" nodename="u" />"#));
    let ramp = r#"<ramplr name="u" type="float"><input name="valuer" type="float" value="1" /></ramplr>"#;
    desk.write("a.mtlx", document(&(ramp.to_owned() + &material("M", &inputs.concat()))));
    desk.run("bake a.mtlx --preset materialx --size 16 -o out").exits(0);
    assert_eq!(written(&desk, "out/a").len(), 2);
    for input in ["coat", "metalness"] {
        assert_near(&spread(&desk, "out/a/a.mtlx", &format!("M_shader/{input}")), &[0.03125, 0.5, 0.96875], 2e-3);
    }
}

#[test]
fn an_average_has_values_and_no_images() {
    let desk = Desk::new();
    desk.write("wide.mtlx", WIDE);
    desk.run("bake wide.mtlx --preset materialx --average --size 16 -o out").exits(0);
    assert_eq!(written(&desk, "out"), ["wide/wide.mtlx"]);
    assert_near(&spread(&desk, "out/wide/wide.mtlx", "usd/emissiveColor"), &[20.0, 1.05, 0.25].repeat(3), 1e-4);
    assert_near(&spread(&desk, "out/wide/wide.mtlx", "usd/normal"), &[0.0, -0.25, 0.7].repeat(3), 1e-4);
    desk.run("bake wide.mtlx --average -o out").exits(2).says("--average needs --preset materialx");

    let report = desk.run("bake out/wide/wide.mtlx --preset materialx -o again --json").exits(0).json();
    assert_eq!(report["bakes"][0]["backend"], "none");
    assert_eq!(desk.files("again/wide"), desk.files("out/wide"));
}

#[test]
fn all_tiles_are_in_one_set_and_a_flat_image_is_a_value() {
    let desk = Desk::new();
    desk.write("skin.mtlx", document(&with_tiles(&desk, [51, 204])));
    desk.write("jobs.toml", "[[job]]\ninput = 'skin.mtlx'\npreset = 'materialx'\nsize = 2");
    assert_eq!(statuses(&desk, "-o out --cache cache"), ["baked"]);
    let files = ["skin.mtlx", "skin_specular_roughness_1001.png", "skin_specular_roughness_1002.png"];
    assert_eq!(written(&desk, "out/skin"), files);
    desk.run("bake out/skin/skin.mtlx --size 2 -o back").exits(0);
    assert_eq!(["1001", "1002"].map(|tile| texels(&desk, &format!("back/skin/Skin_{tile}/orm.png"))[1]), [51, 204]);

    write_png(&desk, "skin.1002.png", &[51]);
    assert_eq!(statuses(&desk, "-o out --cache cache"), ["baked"]);
    assert_eq!(written(&desk, "out/skin"), ["skin.mtlx"]);
    assert!(text(&desk, "out/skin/skin.mtlx").contains(r#"name="specular_roughness" type="float" value="0.2""#));
    assert_eq!([statuses(&desk, "-o out"), statuses(&desk, "-o other --cache cache")], [["cached"]; 2]);
    assert_eq!(desk.files("other/skin"), desk.files("out/skin"));
}

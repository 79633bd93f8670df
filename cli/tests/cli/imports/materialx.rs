//! MaterialX documents: their sets, their search path and their errors.

use serde_json::json;

use super::{TILES, document, material, statuses, texels, with_stdin, with_tiles, write_png, written};
use crate::support::Desk;
use crate::watch::Watcher;

fn metal(value: f32) -> String {
    format!(r#"<input name="metalness" type="float" value="{value}" />"#)
}

/// Its metalness is the image at this path, on line 4.
fn reading(file: &str) -> String {
    let image = format!(
        "<image name=\"map\" type=\"float\">\n<input name=\"file\" type=\"filename\" value=\"{file}\" /></image>"
    );
    document(&(image + &material("M", r#"<input name="metalness" type="float" nodename="map" />"#)))
}

fn including(file: &str) -> String {
    document(&format!("<xi:include href=\"{file}\" />"))
}

fn names(desk: &Desk, options: &str) -> Vec<String> {
    let report = desk.run(format!("bake wall.mtlx --size 2 -o out --json {options}").trim_end()).exits(0).json();
    report["bakes"].as_array().unwrap().iter().map(|bake| bake["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_example_works_with_each_command() {
    let desk = Desk::new();
    desk.write("tiles.mtlx", TILES);
    let run = |line: &str| desk.run(&format!("{line} --size 24"));
    let report = run("bake tiles.mtlx -o out --json --set count=3 --set glaze=#ff0000").exits(0).json();
    assert_eq!(report["bakes"][0]["params"]["NG_tiles/count"], json!(3.0));
    assert_eq!(written(&desk, "out"), ["tiles/base.png", "tiles/height.png", "tiles/normal.png", "tiles/orm.png"]);
    assert_eq!(texels(&desk, "out/tiles/base.png")[(4 * 24 + 4) * 4 + 1..][..2], [0, 0]);
    with_stdin(&desk, "bake - -o out --size 24 --set NG_tiles/count=3 --set glaze=1,0,0", TILES).exits(0);
    assert_eq!(desk.files("out/stdin"), desk.files("out/tiles"));

    run("bake tiles.mtlx -o node --node SR_tiles/specular_roughness").exits(0);
    assert_eq!(texels(&desk, "node/tiles/node.png")[(2 * 24 + 2) * 4..][..4], [38, 38, 38, 255]);
    run("bake tiles.mtlx -o godot --preset godot --format dds --compress bc").exits(0);
    run("preview tiles.mtlx --width 256 -o lit.png").exits(0);
    run("preview tiles.mtlx --width 256 --nodes -o nodes.png").exits(0);
    run("verify tiles.mtlx --backend cranelift").exits(0);
    run("explain tiles.mtlx").exits(0);
    assert!(run("check tiles.mtlx").exits(0).stdout.contains("NG_tiles/count = 6.0"));
    assert_eq!(desk.run("show tiles.mtlx --source").exits(0).stdout, TILES);

    run("bake tiles.mtlx -o out --set cuont=3").exits(2).says("did you mean `count`");
    run("bake tiles.mtlx -o out --set count=many").exits(2).says("params[count]");
    run("bake tiles.mtlx -o out --node SR_tiles/base_colour").exits(2).says("did you mean `SR_tiles/base_color`");
    run("shader tiles.mtlx -o out").exits(2).says("only a material graph");
    desk.run("fmt tiles.mtlx").exits(2).says("material language");
}

#[test]
fn each_material_is_a_set_with_a_safe_name_of_its_own() {
    let desk = Desk::new();
    let materials = ["Brick", "BRICK", "con", "..", "a:b"].into_iter().zip([0.0, 1.0, 0.0, 0.0, 0.0]);
    desk.write("wall.mtlx", document(&String::from_iter(materials.map(|(name, value)| material(name, &metal(value))))));
    assert_eq!(names(&desk, ""), ["wall/Brick", "wall/BRICK_2", "wall/con_3", "wall/__", "wall/a_b"]);
    assert_eq!(["Brick", "BRICK_2"].map(|set| texels(&desk, &format!("out/wall/{set}/orm.png"))[2]), [0, 255]);
    assert_eq!(names(&desk, "--graph BRICK"), ["wall/BRICK_2"]);
    assert_eq!(names(&desk, "--node BRICK_shader/metalness"), ["wall"]);
    desk.run("bake wall.mtlx -o out --graph Brik").exits(2).says("did you mean");
}

#[test]
fn each_tile_is_a_set() {
    let desk = Desk::new();
    desk.write("wall.mtlx", document(&with_tiles(&desk, [10, 200])));
    assert_eq!(names(&desk, ""), ["wall/Skin_1001", "wall/Skin_1002"]);
    assert_eq!(["1001", "1002"].map(|tile| texels(&desk, &format!("out/wall/Skin_{tile}/orm.png"))[1]), [10, 200]);
    assert_eq!(names(&desk, "--graph 1002"), ["wall/Skin_1002"]);
    assert_eq!(names(&desk, "--node Skin_shader/specular_roughness"), ["wall/1001", "wall/1002"]);
    assert_eq!(texels(&desk, "out/wall/1002/node.png")[0], 200);

    desk.write(
        "jobs.toml",
        "[[job]]\ninput = 'wall.mtlx'\nsize = 2\n[[job]]\ninput = 'wall.mtlx'\ngraph = '1002'\nsize = [4]",
    );
    assert_eq!(statuses(&desk, "-o batch"), ["baked"; 3]);
    write_png(&desk, "skin.1001.png", &[11]);
    assert_eq!(statuses(&desk, "-o batch"), ["baked", "cached", "cached"]);
}

#[test]
fn a_library_is_the_search_path_for_batches_and_watching() {
    let desk = Desk::new();
    desk.write("wall.mtlx", including("parts.mtlx"));
    desk.write("search/parts.mtlx", reading("grey.png"));
    desk.write("search/notes.json", "{ not JSON");
    write_png(&desk, "search/grey.png", &[50]);
    desk.write("jobs.toml", "[[job]]\ninput = '*.mtlx'\nlibrary = 'search'\nsize = 2");
    let round = |status: &str, metal: u8| {
        assert_eq!(statuses(&desk, "-o out"), [status]);
        assert_eq!(texels(&desk, "out/wall/orm.png")[2], metal);
    };
    round("baked", 50);
    desk.write("search/unrelated.mtlx", TILES);
    round("cached", 50);
    write_png(&desk, "grey.png", &[60]);
    desk.write("search/parts.mtlx", reading("../grey.png"));
    round("baked", 60);

    let watcher = Watcher::start(&desk, "bake wall.mtlx --library search --size 2 -o watched");
    watcher.round();
    write_png(&desk, "grey.png", &[70]);
    watcher.round();
    assert_eq!(texels(&desk, "watched/wall/orm.png")[2], 70);
    desk.write("parts.mtlx", document(&material("M", &metal(1.0))));
    watcher.round();
    assert_eq!(texels(&desk, "watched/wall/orm.png")[2], 255);
}

#[test]
fn hostile_and_broken_documents_are_refused_at_their_line() {
    let desk = Desk::new();
    let refused = |text: &str, file: &str, line: u32, cause: &str| {
        desk.write("wall.mtlx", text);
        let ran = desk.run("bake wall.mtlx -o out --json").exits(2).says(&format!("{file}:{line}:")).says(cause);
        let place = &ran.json()["bakes"][0]["diagnostics"][0];
        assert_eq!((&place["file"], &place["line"]), (&json!(file), &json!(line)));
        assert_eq!(written(&desk, "out"), [""; 0]);
    };
    desk.write("other.mtlx", including("wall.mtlx"));
    refused(&including("other.mtlx"), "wall.mtlx", 3, "cycle");
    refused(&reading("gone.png"), "wall.mtlx", 4, "gone.png");
    desk.write("other.mtlx", reading("gone.png"));
    refused(&including("other.mtlx"), "other.mtlx", 4, "gone.png");

    let entities = (1..12).map(|level| format!("<!ENTITY e{level} \"{}\">", format!("&e{};", level - 1).repeat(10)));
    let entities = String::from_iter(entities);
    let bomb =
        format!("<?xml version=\"1.0\"?>\n<!DOCTYPE m [<!ENTITY e0 \"x\">{entities}]>\n<materialx doc=\"&e11;\" />");
    refused(&bomb, "wall.mtlx", 2, "entit");
}

#[test]
fn nothing_reads_a_url() {
    let (desk, server) = (Desk::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("http://{}/a", server.local_addr().unwrap());
    let external =
        format!("<!DOCTYPE m SYSTEM \"{url}.dtd\">\n{}", reading(&format!("{url}.png")).split_once('\n').unwrap().1);
    for text in [including(&format!("{url}.mtlx")), reading(&format!("{url}.png")), external] {
        desk.write("wall.mtlx", text);
        desk.run("bake wall.mtlx -o out").exits(2).says("wall.mtlx:");
    }
    server.set_nonblocking(true).unwrap();
    assert_eq!(server.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

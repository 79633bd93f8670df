//! What is offered at the caret.

use matbake_language::{node_functions, snake_case};

use crate::editor::Editor;

fn offered(editor: &mut Editor, marked: &str) -> Vec<String> {
    let items = editor.ask("completion", marked);
    items.as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_likeliest_come_first() {
    let mut editor = Editor::start();
    for (marked, first) in [
        ("let n = noise(kind: ‸", &["value", "perlin"][..]),
        ("let n = noise(kind: per‸)", &["value", "perlin"]),
        ("let n = noise(kind: perlin, ‸)", &["period:", "seed:"]),
        ("let n = noise(period: (4, 4), kind: perlin,\n    se‸\n)", &["seed:", "octaves:"]),
        ("let n = mix(0, tiles(‸", &["grid", "hex", "herringbone", "pattern:"]),
        ("let grid = tiles(rows: 8)\nout height = grid.‸", &["mask", "bevel", "id"]),
        ("out height = voronoi(period: 8).‸", &["distance", "cell"]),
        ("let a = 1\nparam b = 2\nlet c = ‸\nlet d = 4", &["b", "a"]),
        ("fn f(x, y) {\n    let z = 1\n    z + ‸\n}", &["z", "y", "x"]),
        ("for i in 0..4 {\n    let z = 2 * ‸\n}", &["i"]),
        ("fn f(x, grain = 2) = x\nlet a = f(1, ‸", &["x:", "grain:"]),
        ("out ‸", &["base_color", "roughness"]),
        ("tiling ‸", &["both", "u", "v", "none"]),
        ("let a = 1\n‸", &["let", "var"]),
    ] {
        assert_eq!(&offered(&mut editor, marked)[..first.len()], first, "{marked}");
    }
}

#[test]
fn the_compiler_tells_the_members_of_what_is_no_node() {
    let mut editor = Editor::start();
    let labels = offered(&mut editor, "let pair = { near: 1, far: 2 }\nout height = pair.‸");
    assert!(labels[..2].contains(&"near".into()) && labels[..2].contains(&"far".into()), "{labels:?}");
}

#[test]
fn nothing_is_offered_where_the_words_are_the_authors_own() {
    let mut editor = Editor::start();
    for marked in [
        "// see noi‸",
        "/* ‸ */",
        "let ‸",
        "let no‸ = 1",
        "param gl‸",
        "material \"ga‸\"",
        "let a = glsl { float ma‸ }",
    ] {
        assert_eq!(offered(&mut editor, marked), [""; 0], "{marked}");
    }
}

#[test]
fn names_out_of_scope_are_not_offered() {
    let labels =
        offered(&mut Editor::start(), "fn f(inner) {\n    let local = inner\n    local\n}\nlet a = ‸\nlet later = 1");
    assert!(labels.contains(&"f".into()));
    assert!(!["inner", "local", "a", "later"].iter().any(|&name| labels.contains(&name.into())), "{labels:?}");
}

#[test]
fn every_node_is_offered_with_its_documentation() {
    let items = Editor::start().ask("completion", "let a = ‸");
    for node in node_functions() {
        let is_documented = |item: &serde_json::Value| {
            item["label"] == snake_case(node.name) && item["documentation"]["value"].as_str().unwrap().len() > 10
        };
        assert!(items.as_array().unwrap().iter().any(is_documented), "{}", node.name);
    }
}

#[test]
fn what_a_file_uses_is_offered() {
    let mut editor = Editor::start();
    editor.save("parts.mbk", "let depth = 3\nfn half(x) = x / 2\n");
    assert_eq!(offered(&mut editor, "use \"parts.mbk\" as parts\nlet a = parts.‸"), ["depth", "half"]);
    assert!(offered(&mut editor, "use \"parts.mbk\"\nlet a = ‸").contains(&"half".into()));
    assert_eq!(offered(&mut editor, "use \"library:brick\" as brick\nlet a = brick(‸")[0], "joint_mm:");
    let keys = editor.ask("completion", "use \"library:br‸\"");
    let brick = keys.as_array().unwrap().iter().find(|item| item["label"] == "library:brick").unwrap();
    assert_eq!(crate::editor::place(&brick["textEdit"]["range"]), [0, 5, 15]);
}

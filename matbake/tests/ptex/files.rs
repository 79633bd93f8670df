//! The forms of a file, wires, and the folders of definitions.

use std::fs;

use matbake::{Files, Graph};
use matbake_ptex::{Definitions, Ptex};
use serde_json::{Value, json};

use crate::support::*;

fn constant(value: f32) -> Value {
    shader("f", &format!("{value:?}"), &[])
}

fn of_type(kind: &str, definitions: &Definitions) -> f32 {
    centre_of(&read_with(&alone(json!({"type": kind})), definitions).unwrap().into(), "out")[0]
}

#[test]
fn content_beats_the_type() {
    let definitions = Definitions::new()
        .with_text("thing", &constant(1.0).to_string())
        .with_text("reroute", &constant(9.0).to_string());
    let value = |node| centre_of(&read_with(&alone(node), &definitions).unwrap().into(), "out")[0];
    assert_eq!(value(json!({"type": "thing"})), 1.0);
    assert_eq!(value(json!({"type": "reroute"})), 0.0);
    assert_eq!(value(with(constant(2.0), json!({"type": "thing"}))), 2.0);
    assert_eq!(value(json!({"type": "thing", "model_data": constant(3.0)["shader_model"]})), 3.0);
    assert_eq!(value(with(constant(2.0), subgraph(&[("a", constant(4.0))], "a>gen_outputs"))), 4.0);
}

#[test]
fn a_value_is_the_instances_or_the_definitions_or_the_default() {
    let declared = ["a", "b", "c"].map(|name| json!({"name": name, "type": "float", "default": 1}));
    let definition = with(
        model("rgb", "vec3($a, $b, $c)", &[], json!({"parameters": declared})),
        json!({"parameters": {"a": 2, "b": 2}}),
    );
    let definitions = Definitions::new().with_text("thing", &definition.to_string());
    for instance in [built_in("thing", json!({"a": 3})), json!({"type": "thing", "a": 3})] {
        assert_eq!(centre_of(&read_with(&alone(instance), &definitions).unwrap().into(), "out"), [3.0, 2.0, 1.0]);
    }
}

#[test]
fn old_nodes_become_their_types_but_not_at_the_top_of_a_definition() {
    let old_group = with(subgraph(&[("a", constant(1.0))], "a>gen_outputs"), json!({"label": "HBAO"}));
    let levels = |value: &str| model("f", value, &[], json!({"name": "Levels"}));
    let new_group = with(subgraph(&[("a", constant(5.0))], "a>gen_outputs"), json!({"label": "HBAO"}));
    let definitions = Definitions::new()
        .with_text("hbao", &new_group.to_string())
        .with_text("height_blend_levels", &levels("6.0").to_string());
    let graph = read_with(&graph(&[("a", old_group), ("b", levels("2.0"))], ""), &definitions).unwrap().into();
    assert_eq!([centre_of(&graph, "a"), centre_of(&graph, "b")], [[5.0], [6.0]]);
    assert_eq!(graph.nodes(), [("a", "hbao"), ("b", "height_blend_levels")]);
}

#[test]
fn a_later_wire_wins_unless_it_closes_a_cycle() {
    let plus = shader("f", "$in($uv) + 10.0", &["in:f"]);
    let nodes = [("one", constant(1.0)), ("two", constant(2.0)), ("a", plus.clone()), ("out", plus)];
    assert_eq!(centre(&graph(&nodes, "one>out two>out")), [12.0]);
    assert_eq!(centre(&graph(&nodes, "one>a a>out out>a out>out")), [21.0]);
    assert_eq!(centre(&graph(&nodes, "out>a a>out")), [10.0]);
    assert_eq!(centre(&graph(&nodes, "out>a one>a a>out")), [21.0]);
    let compact = with(graph(&nodes, ""), json!({"connections": {"out": {"0": {"node": "two", "port": 0}}}}));
    assert_eq!(centre(&compact), [12.0]);
}

#[test]
fn a_node_of_no_known_type_is_refused_if_it_is_needed() {
    let nodes = [("a", json!({"type": "absent"})), ("out", shader("f", "$in($uv)", &["in:f=3.0"]))];
    let wired =
        |wires| Graph::from(read_with(&graph(&nodes, wires), &Definitions::new().with_text("other", "{}")).unwrap());
    assert_eq!(centre_of(&wired(""), "out"), [3.0]);
    let cause = "nodes[a]: there is no definition of its type, `absent`";
    assert_eq!(wired("").warnings()[0].to_string(), format!("{cause}, so no map that needs it can be baked"));
    assert!(refusal_of(&wired("a>out")).to_string().starts_with(&format!("{cause}; give `--library`")));
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let code = "float a = 1.0; // one\r\n#define TWO 2.0\r\n";
    let text = serde_json::to_string_pretty(&alone(model("f", "a + TWO", &[], json!({"code": code})))).unwrap();
    let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert!(Ptex::is_ptex(&text) && !Ptex::is_ptex(r#"{"nodes": [], "outputs": {}}"#));
    assert_eq!(centre_of(&Ptex::parse(&text, &Definitions::new(), &Files::default()).unwrap().into(), "out"), [3.0]);
}

#[test]
fn later_folders_win_and_changed_files_are_read_again() {
    let root = tempfile::tempdir().unwrap();
    let (release, own) = (root.path().join("release"), root.path().join("own"));
    for (path, value) in
        [("release/nodes/a.mmg", 1.0), ("release/nodes/b.mmg", 2.0), ("own/b.mmg", 3.0), ("own/deep/c.mmg", 4.0)]
    {
        fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
        fs::write(root.path().join(path), constant(value).to_string()).unwrap();
    }
    assert!(Definitions::is_folder(&release) && Definitions::is_folder(&own) && !Definitions::is_folder(root.path()));
    let definitions = Definitions::new().with_folder(&release).with_folder(&own);
    assert_eq!([of_type("a", &definitions), of_type("b", &definitions)], [1.0, 3.0]);

    let ptex = read_with(
        &graph(&[("x", json!({"type": "a"})), ("y", json!({"type": "c"})), ("z", json!({"type": "deep/c"}))], ""),
        &definitions,
    )
    .unwrap();
    assert_eq!((ptex.definitions().len(), Graph::from(ptex.clone()).nodes().len()), (1, 1));
    assert!(
        [own.join("a.mmg"), release.join("nodes/a.mmg"), own.join("c.mmg")]
            .iter()
            .all(|path| ptex.looked_for().contains(path))
    );

    let utf16 = format!("\u{feff}{}", constant(12.5)).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    fs::write(own.join("b.mmg"), utf16).unwrap();
    assert_eq!(of_type("b", &definitions), 12.5);
}

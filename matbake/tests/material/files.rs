//! RON and JSON.

use matbake::nodes::{Colorize, Invert, Noise, Uv};
use matbake::{GraphFile, Input, MaterialGraph, MaterialGraphLibrary, Param, PbrOutput};

const RON: &str = r#"// A comment.
(graphs: {"demo:moss": (
    id: "demo:moss",
    params: [(name: "damp", value: Float(0.25), range: Some((0.0, 1.0)), exposure: Live)],
    nodes: {
        "at": Uv(()),
        "tufts": Noise((kind: Perlin, period: (6, 3), octaves: 2)),
        "green": Colorize((input: Node("tufts"), gradient: [(position: 0.5, color: (0.0, 0.25, 0))])),
    },
    output: (base_color: Node("green"), roughness: Inline(Invert((input: Param("damp")))), height: Some(Node("tufts")), extra: {"growth": Const(Float(1.0))}),
    tile_metres: Some((2.0, 1.0)),
)})"#;

const JSON: &str = r#"{"graphs": {"demo:moss": {
    "tile_metres": [2, 1],
    "id": "demo:moss",
    "params": [{"name": "damp", "value": {"Float": 0.25}, "range": [0, 1], "exposure": "Live"}],
    "nodes": {
        "at": {"Uv": null},
        "tufts": {"Noise": {"kind": "Perlin", "period": [6, 3], "octaves": 2}},
        "green": {"Colorize": {"input": {"Node": "tufts"}, "gradient": [{"position": 0.5, "color": [0, 0.25, 0]}]}}
    },
    "output": {"base_color": {"Node": "green"}, "roughness": {"Inline": {"Invert": {"input": {"Param": "damp"}}}},
               "height": {"Node": "tufts"}, "extra": {"growth": {"Const": {"Float": 1}}}}
}}}"#;

fn moss() -> MaterialGraph {
    MaterialGraph::builder("demo:moss")
        .param(Param::float("damp", 0.25).range(0.0, 1.0).live())
        .node("at", Uv::new())
        .node("tufts", Noise::perlin().periods(6, 3).octaves(2))
        .node("green", Colorize::new("tufts").gradient([(0.5, [0.0, 0.25, 0.0])]))
        .output(
            PbrOutput::new()
                .base_color("green")
                .roughness(Invert::new(Input::param("damp")))
                .height("tufts")
                .extra("growth", 1.0),
        )
        .tile_metres([2.0, 1.0])
        .into_graph()
}

fn only_graph(file: Result<GraphFile, matbake::GraphError>) -> MaterialGraph {
    match file.expect("a readable file") {
        GraphFile::Library(MaterialGraphLibrary { mut graphs, .. }) => graphs.pop_first().expect("a graph").1,
        GraphFile::Material(graph) => *graph,
        other => panic!("{other:?}"),
    }
}

#[test]
fn both_formats_and_the_builder_give_the_same_data() {
    assert_eq!(only_graph(GraphFile::from_ron(RON)), moss());
    assert_eq!(only_graph(GraphFile::from_json(JSON)), moss());
}

#[test]
fn files_as_editors_and_scripts_save_them_read_alike() {
    let retyped = |text: &str| {
        format!(
            "\u{feff}{}",
            text.replace('\n', "\r\n").replace(": 2}", ": 2.0}").replace(": 2)", ": 2.0)").replace("6, 3", "6.0, 3e0")
        )
    };
    assert_eq!(only_graph(GraphFile::from_ron(&retyped(RON))), moss());
    assert_eq!(only_graph(GraphFile::from_json(&retyped(JSON).replace("null", "{}"))), moss());
    assert!(GraphFile::from_json(&JSON.replace(": 2}", ": 2.5}")).unwrap_err().reason.contains("whole number"));
}

#[test]
fn a_graph_survives_being_written() {
    let named = ron::ser::PrettyConfig::new().struct_names(true);
    for text in [ron::to_string(&moss()), ron::ser::to_string_pretty(&moss(), named)] {
        assert_eq!(only_graph(GraphFile::from_ron(&text.unwrap())), moss());
    }
    assert_eq!(only_graph(GraphFile::from_json(&serde_json::to_string(&moss()).unwrap())), moss());

    let plain = serde_json::to_value(MaterialGraph::builder("plain").into_graph()).unwrap();
    assert_eq!(plain.as_object().unwrap().keys().collect::<Vec<_>>(), ["id", "nodes", "output", "params"]);
}

#[test]
fn a_material_is_written_with_its_inline_nodes_moved_out() {
    let written = serde_json::to_value(moss().build().unwrap()).unwrap();
    assert_eq!(written["output"]["roughness"], serde_json::json!({"Node": "output.roughness"}));
    assert_eq!(written["nodes"]["output.roughness"], serde_json::json!({"Invert": {"input": {"Param": "damp"}}}));
}

#[test]
fn errors_give_the_path_the_line_and_the_nearest_name() {
    for (from, to, path, reason) in [
        ("octaves", "octave", "graphs[demo:moss].nodes[tufts]", "unknown field `octave`; did you mean `octaves`?"),
        ("Noise", "Nose", "graphs[demo:moss].nodes[tufts]", "unknown variant `Nose`; did you mean `Noise`?"),
        ("Perlin", "perlin", "graphs[demo:moss].nodes[tufts].kind", "unknown variant `perlin`; did you mean `Perlin`?"),
        (
            "base_color",
            "base_colour",
            "graphs[demo:moss].output",
            "unknown field `base_colour`; did you mean `base_color`?",
        ),
        ("\"at\"", "\"tufts\"", "graphs[demo:moss].nodes", "duplicate id `tufts`"),
    ] {
        for error in [GraphFile::from_ron(&RON.replace(from, to)), GraphFile::from_json(&JSON.replace(from, to))]
            .map(Result::unwrap_err)
        {
            assert!(
                error.path.starts_with(path) && error.path.contains(", line ") && error.reason == reason,
                "{error}"
            );
        }
    }
    let message = |text: &str| GraphFile::from_ron(text).unwrap_err().to_string();
    assert!(message("(id: \"a\",\n node: {})").ends_with("unknown field `node`; did you mean `nodes`?"));
    assert!(message("(id: \"a\")\n\nmore").starts_with("line 3, column"));
}

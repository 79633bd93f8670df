//! What is refused, and where the error says that it is.

use matbake::{Files, Graph, GraphErrorKind, GraphText, Syntax};
use matbake_ptex::{Definitions, Ptex};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_glsl_error_names_the_node_the_field_and_the_line() {
    let cases = [
        (json!({"code": "float a = $p;\n\nfloat b = oops;"}), "line 3 of `code`"),
        (json!({"code": ["float a = 1.0;", "float b = 1.0 +* oops;"]}), "line 2 of `code`"),
        (
            json!({"code": "#for\nfloat a# = 1.0;\n#end\nfloat b = oops;", "inputs": [{"name": "in#", "type": "f"}]}),
            "line 4 of `code`",
        ),
        (json!({"code": "/* a\nb */ float b = $oops;"}), "line 2 of `code`"),
        (
            json!({"code": "f$name();", "instance": "float f$name() {\n  return $seed + oops;\n}"}),
            "line 2 of `instance`",
        ),
        (json!({"code": "f();", "global": ["// \\n", "", "float f() { return oops; }"]}), "line 3 of `global`"),
        (json!({"outputs": [{"f": "1.0 +\noops"}]}), "line 2 of output 0"),
        (
            json!({"code": "$a($uv);", "inputs": [{"name": "b", "type": "f"}, {"name": "a", "type": "f", "default": "oops"}]}),
            "line 1 of the default of input 1",
        ),
    ];
    for (fields, place) in cases {
        let node = model(
            "f",
            "1.0",
            &[],
            with(json!({"parameters": [{"name": "p", "type": "float", "default": "1.0 +\n\n2.0"}]}), fields),
        );
        let definitions = Definitions::new().with_text("thing", &serde_json::to_string_pretty(&node).unwrap());
        let inner = subgraph(&[("a", json!({"type": "thing", "generic_size": 3}))], "a>gen_outputs");
        let error = refusal_of(&read_with(&alone(inner), &definitions).unwrap().into());
        assert!(error.to_string().starts_with(&format!("nodes[out].nodes[a]: {place} in thing.mmg: ")), "{error}");
        let place = error.place().unwrap();
        let quoted = &place.text[place.span.bytes.clone()];
        assert!(place.file == "thing.mmg" && quoted.contains("oops") && !quoted.contains("\\n"), "{error}: {quoted}");

        // The same model in the file itself.
        let text = serde_json::to_string_pretty(&alone(node)).unwrap();
        let error = refusal_of(&Ptex::parse(&text, &Definitions::new(), &Files::default()).unwrap().into());
        assert_eq!(&text[GraphText::new(&*text, Syntax::Json).locate(&error, None).unwrap().bytes], quoted);
    }
}

#[test]
fn an_error_in_an_expression_or_a_shared_global_blames_the_right_node() {
    let expression = with_parameter("f", "2.0*$p", json!({"type": "float"}), json!("oops + 1.0"));
    assert!(refusal(&alone(expression)).starts_with("nodes[out]: in the expression of `p`: "));
    let node = |call| {
        model("f", call, &["in:f"], json!({"global": "float good() { return 1.0; }\nfloat bad() { return oops; }"}))
    };
    let error = refusal(&graph(&[("a", node("bad()")), ("out", node("good() + $in($uv)"))], "a>out"));
    assert!(error.starts_with("nodes[a]: line 2 of `global`: "), "{error}");
}

#[test]
fn faults_of_templates_and_wires_are_named() {
    let fed = |source: Value, expression: &str, wire: &str| {
        refusal(&graph(&[("a", source), ("out", shader("f", expression, &["input:f"]))], wire))
    };
    let grey = || shader("f", "1.0", &[]);
    let cases = [
        (
            fed(grey(), "$inptu($uv)", "a>out"),
            "nodes[out]: line 1 of output 0: there is no variable `$inptu`; did you mean `input`?",
        ),
        (
            fed(grey(), "$input + 1.0", "a>out"),
            "nodes[out]: line 1 of output 0: an input is read as `$input(uv)` or `$input.variation(uv, seed)`",
        ),
        (
            fed(grey(), "$(input", "a>out"),
            "nodes[out]: line 1 of output 0: a `$` must be followed by a name, or by a name in brackets",
        ),
        (
            fed(grey(), "$input.size", "a>out"),
            "nodes[out]: line 1 of output 0: `$input.size` needs a buffer wired to that input",
        ),
        (fed(grey(), "$input($uv)", "a:3>out"), "nodes[a]: it has no output 3"),
        (
            fed(shader("sdf3d", "1.0", &[]), "$input($uv)", "a>out"),
            "nodes[out]: `a` gives it `sdf3d`, where `f` is needed",
        ),
        (
            fed(built_in("buffer", json!({"size": 15})), "$input.size", "a>out"),
            "nodes[a]: its `size` is an exponent from 0 to 14, not 15",
        ),
        (fed(built_in("image", json!({})), "$input($uv)", "a>out"), "nodes[a]: it names no image"),
        (
            refusal(&alone(with_parameter("rgba", "$p", json!({"type": "color"}), json!(1)))),
            "nodes[out]: its parameter `p` does not hold a valid `color`",
        ),
        (refusal(&graph(&[("our", grey())], "")), "nodes: unknown node `out`; did you mean `our`?"),
    ];
    for (found, expected) in cases {
        assert_eq!(found, expected);
    }
}

#[test]
fn what_cannot_be_baked_is_refused_by_name_and_only_if_it_is_needed() {
    let kinds = ["text", "meshmap", "webcam", "sdf", "website:123"].map(|kind| json!({"type": kind}));
    let others = [
        json!({"sdf_scene": []}),
        with(shader("f", "1.0", &[]), json!({"is_brush": true})),
        built_in("image", json!({"image": "absent.png"})),
    ];
    for (node, has_buffer) in kinds.into_iter().chain(others).flat_map(|node| [(node.clone(), false), (node, true)]) {
        let document = |expression| {
            let between = if has_buffer { built_in("buffer", json!({"size": 2})) } else { json!({"type": "reroute"}) };
            graph(&[("odd", node.clone()), ("b", between), ("out", shader("f", expression, &["in:f"]))], "odd>b b>out")
        };
        assert!(refusal(&document("$in($uv)")).starts_with("nodes[odd]: "), "{node}");
        for unneeded in ["2.0", "mix(2.0, $in($uv), 0.0)", "false ? $in($uv) : 2.0"] {
            assert_eq!(centre(&document(unneeded)), [2.0]);
        }
    }
}

#[test]
fn a_file_that_is_not_a_graph_says_where() {
    let error = |text: &str| Ptex::parse(text, &Definitions::new(), &Files::default()).unwrap_err();
    let broken = error("\u{feff}{\"nodes\": [\r\n  {\"name\" 1}]}");
    assert_eq!((&*broken.to_string(), broken.kind()), ("line 2, column 11: expected `:`", &GraphErrorKind::Syntax));
    assert_eq!(broken.span().map(|span| span.line), Some(2));
    assert_eq!(error("[]").to_string(), "document: a Material Maker file holds one JSON object");
    assert_eq!(error("{}").to_string(), "document: a .ptex file holds a graph, with `nodes` and `connections`");

    let error =
        read_with(&alone(json!({"type": "thing"})), &Definitions::new().with_text("thing", "{\n,")).unwrap_err();
    assert_eq!(error.to_string(), "nodes[out]: in the definition of `thing`: key must be a string");
    assert_eq!(error.place().unwrap().to_string(), "thing.mmg:2:1");
}

#[test]
fn missing_definitions_say_where_to_look() {
    let (document, empty) = (graph(&[("Material", json!({"type": "material"}))], ""), tempfile::tempdir().unwrap());
    let error = |definitions: Definitions| read_with(&document, &definitions).map(Graph::from).unwrap_err().to_string();
    assert!(
        error(Definitions::new())
            .contains("give `--library` the folder `nodes` that is beside Material Maker's executable")
    );
    assert!(error(Definitions::new().with_folder(empty.path())).contains("has no .mmg files"));
    let own_nodes_alone = error(Definitions::new().with_text("other", "{}"));
    assert!(
        own_nodes_alone
            .starts_with("nodes[Material]: there is no definition of its type, `material`; give `--library` both")
    );
}

#[test]
fn a_clash_of_globals_names_both_nodes() {
    let node = |global: &str, value| model("f", value, &["in:f"], json!({"global": global}));
    let error = |first, second| {
        refusal(&graph(&[("a", first), ("b", second), ("out", shader("f", "$in($uv)", &["in:f"]))], "a>b b>out"))
    };
    let twice = error(node("float f() { return 1.0; }", "f()"), node("\nfloat f() { return 2.0; }", "f() + $in($uv)"));
    assert_eq!(twice, "nodes[a]: line 1 of `global`: `f` is also defined, in another way, by the node `b`");
    let reader = || shader("f", "$in($uv)", &["in:f"]);
    let prelude = error(node("const float PI = 3.0;", "PI"), reader());
    assert_eq!(
        prelude,
        "nodes[a]: line 1 of `global`: `PI` is also defined, in another way, among the names that every node has"
    );
    assert!(error(node("uniform float k;", "k"), reader()).starts_with("nodes[a]: "));
}

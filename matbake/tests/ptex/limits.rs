//! Huge, deep, circular and damaged graphs.

use matbake::front_end::Request;
use matbake::{BakeError, Files, Graph, Size};
use matbake_ptex::{Definitions, Ptex};
use serde_json::{Value, json};

use crate::support::*;

fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(1 << 20).spawn(test).unwrap().join().unwrap();
}

/// `count` copies of a node in a row, after a ramp.
fn chain(node: &Value, count: usize) -> Value {
    let name = |at: usize| if at == count { "out".to_owned() } else { format!("n{at}") };
    let names = Vec::from_iter((0..=count).map(name));
    let nodes = Vec::from_iter(
        names
            .iter()
            .enumerate()
            .map(|(at, name)| (&**name, if at == 0 { shader("f", "$uv.x", &[]) } else { node.clone() })),
    );
    graph(&nodes, &String::from_iter(names.windows(2).map(|pair| format!("{}>{} ", pair[0], pair[1]))))
}

#[test]
fn long_chains_bake_on_a_small_stack() {
    on_a_small_stack(|| {
        // Each node reads its input twice, so this also needs equal calls to be shared.
        assert_eq!(centre(&chain(&shader("f", "max($in($uv), $in($uv)) + 1.0", &["in:f"]), 600)), [600.5]);
        assert_eq!(centre(&chain(&built_in("buffer", json!({"size": 1})), 600)), [0.5]);
        assert_eq!(centre(&chain(&json!({"type": "reroute"}), 20_000)), [0.5]);
        let nested = (0..55).fold(shader("f", "3.0", &[]), |inner, _| subgraph(&[("a", inner)], "a>gen_outputs"));
        assert_eq!(centre(&alone(nested)), [3.0]);
    });
}

#[test]
fn what_would_never_end_is_refused() {
    on_a_small_stack(|| {
        let defined =
            |definitions: Definitions| read_with(&alone(json!({"type": "t0"})), &definitions).unwrap_err().reason;
        assert!(
            defined(Definitions::new().with_text("t0", r#"{"type": "t0"}"#))
                .contains("nested deeper than the limit of 64")
        );
        assert!(
            defined(Definitions::new().with_text("t0", &alone(json!({"type": "t0"})).to_string()))
                .contains("limit of 64")
        );
        let doubling = (0..30).fold(Definitions::new(), |definitions, at| {
            let next = json!({"type": format!("t{}", at + 1)});
            definitions.with_text(&format!("t{at}"), &graph(&[("a", next.clone()), ("b", next)], "").to_string())
        });
        assert!(defined(doubling).contains("more than the limit of 200000 nodes and wires"));

        let heavy = (0..12).fold(Definitions::new(), |definitions, at| {
            let next = json!({"type": format!("t{}", at + 1)});
            definitions.with_text(&format!("t{at}"), &graph(&[("a", next.clone()), ("b", next)], "").to_string())
        });
        let heavy = heavy.with_text("t12", &built_in("reroute", json!({"p": "x".repeat(1 << 20)})).to_string());
        assert!(defined(heavy).contains("more than the limit of 256 MiB"));

        let circle = json!({"widgets": [{"name": "k", "type": "linked_control", "linked_widgets": [{"node": "out", "widget": "k"}]}]});
        let cases = [
            (circle, "do they control each other?"),
            (with_parameter("f", "$p", json!({"type": "float"}), json!("$p + $p")), "name each other without end"),
            (
                with_parameter("f", "$p", json!({"type": "enum", "values": [{"value": "$p$p"}]}), json!(0)),
                "past the limit of 2 MiB",
            ),
            (shader("f", "$in($uv)", &["in:f=$in($uv)"]), "name each other without end"),
            (with(shader("f", "1.0", &["in#:f"]), json!({"generic_size": 1e9})), "over the limit of 256"),
            (built_in("iterate_buffer", json!({"iterations": 1e9})), "over the limit of 65536"),
        ];
        for (node, cause) in cases {
            let error = refusal(&alone(node));
            assert!(error.starts_with("nodes[out]: ") && error.contains(cause), "{error}");
        }
        let brackets =
            Ptex::parse(&format!("{{\"nodes\": {}", "[".repeat(100_000)), &Definitions::new(), &Files::default());
        assert!(brackets.unwrap_err().reason.contains("deeper than the limit of 128"));
    });
}

#[test]
fn a_graph_that_doubles_at_each_node_stops_at_the_limit_of_ops() {
    let graph = read(&chain(&shader("f", "$in($uv*0.5) + $in($uv*0.7 + 0.1)", &["in:f"]), 60));
    let error = graph.lower(&Request::new(Size::new(8, 8), 0, 5000).of_node("out")).unwrap_err();
    assert!(error.to_string().contains("5000"), "{error}");
}

#[test]
fn a_loop_that_does_not_end_fails_the_bake() {
    let walk = |step: &str| {
        model(
            "f",
            "x",
            &[],
            json!({"code": format!("float x = $uv.x;\nwhile (x < 2.0) {{ x = x*{step} + 0.1*x*x; }}")}),
        )
    };
    assert!(centre(&alone(walk("1.5")))[0] >= 2.0);
    let buffered = graph(&[("a", walk("0.5")), ("out", built_in("buffer", json!({"size": 1})))], "a>out");
    for (document, node) in [(alone(walk("0.5")), "out"), (buffered, "a")] {
        let error = refusal(&document);
        assert!(error.starts_with(&format!("nodes[{node}]: line 2 of `code`: this loop has no bound")), "{error}");
    }
}

/// Replaces one value somewhere in a tree, or cuts a string.
fn mutate(value: &mut Value, random: &mut fastrand::Rng) {
    let mut children: Vec<&mut Value> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(entries) => entries.values_mut().collect(),
        Value::String(text) if random.u8(..4) > 0 => {
            let at = random.usize(..=text.len());
            let cut = random.usize(at..=text.len().min(at + 3));
            return text.replace_range(
                at..cut,
                random.choice(["", "$", "(", ")", "#", "$(", "/*", "{", ",", "$in", "#for", "$rnd("]).unwrap(),
            );
        }
        _ => Vec::new(),
    };
    if !children.is_empty() && random.u8(..24) > 0 {
        let at = random.usize(..children.len());
        return mutate(children.swap_remove(at), random);
    }
    *value = random
        .choice([
            json!(null),
            json!(-1),
            json!(0),
            json!(1),
            json!(1e30),
            json!("out"),
            json!([]),
            json!({}),
            json!(true),
        ])
        .unwrap();
}

#[test]
fn damaged_graphs_bake_or_are_refused() {
    let seed: Value =
        serde_json::from_str(include_str!("../../../conformance/fuzz/seeds/ptex/every_kind.ptex")).unwrap();
    let (mut random, mut outcomes) = (fastrand::Rng::with_seed(17), [0; 2]);
    let mut options = options(None, 4, 4);
    options.max_ops = 20_000;
    for round in 0..400 {
        let mut document = seed.clone();
        (0..round.min(1 + round % 3)).for_each(|_| mutate(&mut document["nodes"], &mut random));
        let graph =
            read_with(&document, &Definitions::new().with_text("none", "{}")).map(Graph::from).map_err(BakeError::from);
        let outcome = graph.and_then(|graph| matbake_bake::programs(&graph, &options).map(drop));
        assert!(
            matches!(outcome, Ok(()) | Err(BakeError::Graph(_))) && (round > 0 || outcome.is_ok()),
            "{outcome:?} for {document}"
        );
        outcomes[usize::from(outcome.is_err())] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 40), "{outcomes:?}");
}

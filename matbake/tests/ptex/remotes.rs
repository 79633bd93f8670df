//! Subgraphs, remotes, the nodes that hand a wire on, and parameters that are set from outside.

use matbake::{GraphErrorKind, ParamValue};
use matbake_ptex::{Definitions, Ptex};
use serde_json::{Value, json};

use crate::support::*;

fn number(value: Value) -> Value {
    with_parameter("f", "$p", json!({"type": "float", "min": 0, "max": 9}), value)
}

fn linked(name: &str, label: &str, node: &str, parameter: &str) -> Value {
    json!({"name": name, "label": label, "type": "linked_control", "linked_widgets": [{"node": node, "widget": parameter}]})
}

fn remote(widgets: Value, values: Value) -> Value {
    json!({"type": "remote", "widgets": widgets, "parameters": values})
}

/// A subgraph whose parameter `k` is its output.
fn group() -> Value {
    let nodes = [
        ("a", number(json!(1))),
        ("gen_parameters", remote(json!([linked("k", "Amount", "a", "p")]), json!({"k": 2}))),
    ];
    subgraph(&nodes, "a>gen_outputs")
}

#[test]
fn wires_pass_through_a_subgraphs_ports_unconverted() {
    let nodes = [
        ("a", shader("rgb", "vec3(1.0, 2.0, 6.0)", &[])),
        ("group", subgraph(&[], "gen_inputs:1>gen_outputs gen_inputs>gen_outputs:1")),
        ("out", shader("rgba", "vec4($a($uv), $b($uv))", &["a:rgb", "b:f=9.0"])),
    ];
    assert_eq!(centre(&graph(&nodes, "a>group:1 group>out group:1>out:1")), [1.0, 2.0, 6.0, 9.0]);
    // One path through a subgraph may feed another.
    assert_eq!(centre(&graph(&nodes, "a>group:1 group>group group:1>out")), [1.0, 2.0, 6.0, 9.0]);
}

#[test]
fn values_come_from_the_outermost_that_gives_them() {
    let definitions = Definitions::new()
        .with_text("plain", &group().to_string())
        .with_text("preset", &with(group(), json!({"parameters": {"k": 3}})).to_string());
    let value =
        |nodes: &[(&str, Value)]| centre_of(&read_with(&graph(nodes, ""), &definitions).unwrap().into(), "out")[0];
    assert_eq!(value(&[("out", json!({"type": "plain"}))]), 2.0);
    assert_eq!(value(&[("out", json!({"type": "preset"}))]), 3.0);
    let instance = ("out", built_in("preset", json!({"k": 4})));
    assert_eq!(value(std::slice::from_ref(&instance)), 4.0);
    for (values, expected) in [(json!({"x": 5}), 5.0), (json!({"x": "$uv.x"}), 0.5), (json!({}), 0.0)] {
        let outer = ("r", remote(json!([linked("x", "", "out", "k")]), values));
        assert_eq!([value(&[instance.clone(), outer.clone()]), value(&[outer, instance.clone()])], [expected; 2]);
    }
}

#[test]
fn configurations_are_sorted_and_nameless_widgets_are_numbered() {
    let setting = |value: u32| json!([{"node": "out", "widget": "p", "value": value}]);
    let control =
        json!({"type": "config_control", "configurations": {"a": setting(3), "Z": setting(2), "B": setting(1)}});
    let widgets = json!([{"name": "param0", "type": "named_parameter"}, control]);
    let value = |chosen| {
        centre(&graph(&[("r", remote(widgets.clone(), json!({"param1": chosen}))), ("out", number(json!(7)))], ""))[0]
    };
    assert_eq!([json!(false), json!(true), json!(2), json!(3)].map(value), [1.0, 2.0, 3.0, 7.0]);
}

#[test]
fn named_parameters_belong_to_their_own_graph() {
    let named = ("r", remote(json!([{"name": "k", "type": "named_parameter", "default": 1}]), json!({"k": 4})));
    assert_eq!(centre(&graph(&[named.clone(), ("out", number(json!("$k*2.0")))], "")), [8.0]);
    let inner = subgraph(&[("a", number(json!("$k")))], "a>gen_outputs");
    assert!(
        refusal(&graph(&[named, ("out", inner)], ""))
            .starts_with("nodes[out].nodes[a]: in the expression of `p`: there is no variable `$k`")
    );
}

#[test]
fn switches_reroutes_and_portals_keep_the_type_or_give_zero() {
    let portal = |io: u32, link: &str| json!({"type": "portal", "io": io, "parameters": {"link": link}});
    let nodes = [
        ("a", shader("rgb", "vec3(1.0, 2.0, 3.0)", &[])),
        ("b", shader("f", "7.0", &[])),
        ("switch", built_in("switch", json!({"outputs": 2, "choices": 2, "source": 1}))),
        ("reroute", json!({"type": "reroute"})),
        ("exit", portal(1, "k")),
        ("other", portal(0, "j")),
        ("first", portal(0, "k")),
        ("second", portal(0, "k")),
        ("out", shader("rgba", "$in($uv)", &["in:rgba=vec4(9.0)"])),
    ];
    let value = |wires: &str| centre(&graph(&nodes, wires));
    assert_eq!(
        value("b>switch:1 a>switch:3 switch:1>reroute reroute>first b>second b>other exit>out"),
        [1.0, 2.0, 3.0, 1.0]
    );
    // One output of a switch may feed another.
    assert_eq!(value("a>switch:2 switch>reroute reroute>switch:3 switch:1>out"), [1.0, 2.0, 3.0, 1.0]);
    for wires in ["a>switch switch>out", "reroute>out", "exit>out", "exit>first exit>out"] {
        assert_eq!(value(wires), [0.0; 4], "{wires}");
    }
}

fn controlled() -> Ptex {
    let choices =
        json!({"type": "enum", "values": [{"name": "Low", "value": "1.0"}, {"name": "High", "value": "2.0"}]});
    let widgets = json!([
        linked("param0", "Depth", "group", "k"),
        linked("param1", "Level", "choice", "p"),
        linked("param2", "Tint", "tint", "p"),
        linked("param3", "Side", "side", "p"),
        linked("param4", "Ramp", "ramp", "p"),
    ]);
    let nodes = [
        ("r", remote(widgets, json!({"param0": 6, "param1": 1, "param2": {"r": 1, "g": 0.2, "b": 0}, "param3": 4}))),
        (
            "second",
            remote(json!([{"name": "param0", "label": "Other", "type": "named_parameter", "default": 8}]), json!({})),
        ),
        ("group", group()),
        ("choice", with_parameter("f", "$p", choices, json!(0))),
        ("tint", with_parameter("rgba", "$p", json!({"type": "color"}), Value::Null)),
        ("side", with_parameter("f", "$p", json!({"type": "size"}), json!(1))),
        ("ramp", with_parameter("rgba", "$p(0.5)", json!({"type": "gradient"}), Value::Null)),
    ];
    read_with(&graph(&nodes, ""), &Definitions::new()).unwrap()
}

#[test]
fn the_top_graphs_controls_are_listed() {
    let describe = |it: &matbake_ptex::Parameter| {
        format!(
            "{} {} {} {} {:?} {:?}",
            it.name,
            it.label,
            it.kind,
            it.value.map(|value| value.to_string()).unwrap_or_default(),
            it.choices,
            it.range
        )
    };
    let expected = [
        "r/param0 Depth float 6 [] Some((0.0, 9.0))",
        r#"param1 Level enum "High" ["Low", "High"] None"#,
        r##"param2 Tint color "#ff3300" [] None"##,
        "param3 Side size 16 [] None",
        "param4 Ramp gradient  [] None",
        "second/param0 Other float 8 [] None",
    ];
    assert_eq!(Vec::from_iter(controlled().parameters().iter().map(describe)), expected);
}

#[test]
fn parameters_are_set_by_name_label_or_path() {
    let ptex = controlled();
    let value = |node: &str, settings: &[(&str, &str)]| {
        let typed = Vec::from_iter(settings.iter().map(|&(key, text)| (key, ptex.parse_value(key, text).unwrap())));
        centre_of(&set(&ptex.clone().into(), &typed).unwrap(), node)
    };
    for key in ["depth", "r/param0", "group/k", "group/Amount", "group/a/p"] {
        assert_eq!(value("group", &[(key, "0.25")]), [0.25]);
    }
    assert_eq!(value("group", &[("group/a/p", "1"), ("r/param0", "2")]), [1.0]);
    assert_eq!(value("group", &[("Depth", "$uv.x*3.0")]), [1.5]);
    assert_eq!([value("choice", &[("param1", "low")]), value("choice", &[("Level", "0")])], [[1.0]; 2]);
    assert_eq!(value("tint", &[("Tint", "#ff000033")]), [1.0, 0.0, 0.0, 0.2]);
    assert_eq!(value("side", &[("Side", "512")]), [512.0]);

    let tinted = set(&ptex.into(), &[("Tint", ParamValue::Color([0.214_041_14, 0.0, 1.0]))]).unwrap();
    assert_near(&centre_of(&tinted, "tint"), &[0.5, 0.0, 1.0, 1.0], 1e-6);
    assert_eq!(
        tinted.downcast_ref::<Ptex>().unwrap().parameter("param2").unwrap().value,
        Some(ParamValue::text("#8000ff"))
    );
}

#[test]
fn a_value_that_does_not_fit_is_refused() {
    let cases = [
        ("Dept", "1", "params[Dept]: there is no such parameter; did you mean `Depth`?"),
        (
            "param0",
            "1",
            "params[param0]: more than one parameter has this name; say which, as `r/param0` or `second/param0`",
        ),
        (
            "Depth",
            "deep",
            "params[Depth]: \"deep\" does not fit: it must be a number, or an expression with a `$` variable",
        ),
        ("Side", "100", "params[Side]: \"100\" does not fit: it must be a side that is a power of two, up to 16384"),
        (
            "Level",
            "Hihg",
            "params[Level]: \"Hihg\" does not fit: it must be the name of a choice, or its number from 0; did you mean `High`?",
        ),
        (
            "Tint",
            "#12",
            "params[Tint]: \"#12\" does not fit: it must be a colour, as `#rrggbb`, `#rrggbbaa` or `r,g,b`",
        ),
        ("Ramp", "1", "params[Ramp]: a gradient can be changed only in Material Maker"),
    ];
    for (key, text, expected) in cases {
        assert_eq!(controlled().parse_value(key, text).unwrap_err().to_string(), expected);
    }
    assert_eq!(*controlled().parameter("x").unwrap_err().kind(), GraphErrorKind::UnknownParam("x".into()));
}

//! Ports, substitution, generic nodes, variations and the prelude.

use matbake_ptex::Definitions;
use serde_json::json;

use crate::support::*;

fn converted(from: (&str, &str), to: &str, shown: &str) -> Vec<f32> {
    centre(&graph(
        &[("a", shader(from.0, from.1, &[])), ("out", shader("rgba", shown, &[&format!("in:{to}")]))],
        "a>out",
    ))
}

#[test]
fn an_output_is_evaluated_at_the_centres_of_texels() {
    let lanes = try_lanes(&read(&alone(shader("rgb", "vec3($uv, -7.0)", &[]))), &options(Some("out"), 2, 2)).unwrap();
    assert_eq!(lanes, [[0.25, 0.75, 0.25, 0.75], [0.25, 0.25, 0.75, 0.75], [-7.0; 4]]);
}

#[test]
fn each_type_converts_as_it_should() {
    let (grey, rgb, rgba) = (("f", "2.0"), ("rgb", "vec3(1.0, 2.0, 6.0)"), ("rgba", "vec4(1.0, 2.0, 6.0, 9.0)"));
    assert_eq!(converted(grey, "rgb", "vec4($in($uv), 0.0)"), [2.0, 2.0, 2.0, 0.0]);
    assert_eq!(converted(grey, "rgba", "$in($uv)"), [2.0, 2.0, 2.0, 1.0]);
    assert_eq!(converted(rgb, "rgba", "$in($uv)"), [1.0, 2.0, 6.0, 1.0]);
    assert_eq!(converted(rgb, "f", "vec4(6.0/$in($uv))"), [2.0; 4]);
    assert_eq!(converted(rgba, "f", "vec4($in($uv))"), [3.0; 4]);
    assert_eq!(converted(rgba, "rgb", "$in($uv).zyxx"), [6.0, 2.0, 1.0, 1.0]);
    assert_eq!(converted(rgba, "fill", "$in($uv)"), [1.0, 2.0, 6.0, 9.0]);
    assert_eq!(converted(("sdf3d", "$uv.z"), "sdf3dc", "$in(vec3($uv, 4.0)).xyxy"), [4.0, 0.0, 4.0, 0.0]);
    assert_eq!(converted(("sdf3dc", "$uv.zx"), "sdf3d", "vec4($in(vec3($uv, 4.0)))"), [4.0; 4]);
    assert_eq!(converted(("tex3d_gs", "$uv.w"), "tex3d", "$in(vec4(5.0)).xyzz"), [5.0; 4]);
    assert_eq!(converted(("tex3d", "$uv.xyw"), "tex3d_gs", "vec4($in(vec4($uv, 0.0, 8.0)))"), [3.0; 4]);
    assert_eq!(converted(("tex3d", "$uv.zyx"), "tex3d", "$in(vec3(1, 2, 3)).xyzz"), [3.0, 2.0, 1.0, 1.0]);
    assert_eq!(converted(("v4v4", "$uv.wzyx"), "v4v4", "$in(vec4(1, 2, 3, 4))"), [4.0, 3.0, 2.0, 1.0]);
}

#[test]
fn an_unconnected_input_is_its_default_at_the_coordinate_that_it_is_read_at() {
    assert_eq!(centre(&alone(shader("f", "1.0-$in($uv + 1.0)", &["in:f=-$uv.x"]))), [2.5]);
    let declared = json!({"parameters": [{"name": "p", "type": "float", "default": "$uv.y*2.0"}]});
    assert_eq!(centre(&alone(model("f", "$in(vec2(1.0, max(2.0, 3.0)))", &["in:f=$p"], declared))), [6.0]);
}

#[test]
fn replacements_are_scanned_and_join_into_names() {
    let more = json!({
        "parameters": [{"name": "mode", "type": "enum", "default": 1, "values": [{"value": "none"}, {"value": "by_$(word)"}]},
                       {"name": "word", "type": "enum", "default": 0, "values": [{"value": "two"}]}],
        "global": ["float times_by_two(float x) { return 2.0*x; }", "float unused() { return missing(); }"],
        "instance": "const float $(name)_k = 3.0; // $nothing (\nfloat $(name)_f(vec2 uv) { return $in(uv)*$(name)_k; }",
        "code": "float $(name_uv)_v = $(name)_f($uv); /* $nothing */",
    });
    let node = model("f", "times_$mode($(name_uv)_v + $in(vec2($in($uv))))", &["in:f"], more);
    let nodes = [("a", shader("f", "$uv.x + 1.0", &[])), ("b", node.clone()), ("out", node)];
    assert_eq!(centre_of(&read(&graph(&nodes, "a>b b>out")), "b"), [14.0]);
    // b is 8x + 10, so out is 2 · (3 · 14 + 122).
    assert_eq!(centre(&graph(&nodes, "a>b b>out")), [328.0]);
}

#[test]
fn inputs_beat_parameters_which_beat_named_parameters() {
    let named = |name: &str| json!({"name": name, "type": "named_parameter", "default": 100});
    let remote = json!({"widgets": [named("a"), named("b"), named("c")]});
    let declared = ["a", "b"].map(|name| json!({"name": name, "type": "float", "default": 10}));
    let node = model("rgb", "vec3($a($uv), $b, $c)", &["a:f=1.0"], json!({"parameters": declared}));
    assert_eq!(centre(&graph(&[("r", remote), ("out", node)], "")), [1.0, 10.0, 100.0]);
}

#[test]
fn ids_differ_between_nodes_and_time_is_the_bakes() {
    let nodes = [
        ("a", shader("f", "float($node_id)", &[])),
        ("out", shader("rgb", "vec3($in($uv) == float($node_id), $time, 0)", &["in:f"])),
    ];
    let (ptex, mut options) =
        (read_with(&graph(&nodes, "a>out"), &Definitions::new()).unwrap(), options(Some("out"), 1, 1));
    assert!(ptex.uses_time() && !read_with(&graph(&nodes[..1], ""), &Definitions::new()).unwrap().uses_time());
    options.time = -2.5;
    assert_eq!(try_lanes(&ptex.into(), &options).unwrap().concat(), [0.0, -2.5, 0.0]);
}

#[test]
fn includes_bring_globals_and_are_not_transitive() {
    let library =
        |global: &str, includes: &[&str]| json!({"shader_model": {"global": global, "includes": includes}}).to_string();
    let definitions = Definitions::new()
        .with_text("near", &library("float near() { return 2.0; }", &["far"]))
        .with_text("far", &library("float far() { return 3.0; }", &[]));
    let bake = |expression| {
        let document = alone(model("f", expression, &[], json!({"includes": ["near", "absent"]})));
        try_lanes(&read_with(&document, &definitions).unwrap().into(), &options(Some("out"), 1, 1))
    };
    assert_eq!(bake("near()").unwrap(), [[2.0]]);
    assert!(bake("far()").unwrap_err().to_string().contains("far"));
}

#[test]
fn each_pass_has_its_own_globals() {
    let node = |value: &str| {
        model("f", "own() + $in($uv)", &["in:f"], json!({"global": format!("float own() {{ return {value}; }}")}))
    };
    let nodes = [("a", node("1.0")), ("buffer", built_in("buffer", json!({"size": 1}))), ("out", node("2.0"))];
    assert_eq!(centre(&graph(&nodes, "a>buffer buffer>out")), [3.0]);
}

#[test]
fn marks_skip_the_code_and_keep_the_type() {
    assert_eq!(centre(&alone(model("f", "@NOCODE 4.0", &[], json!({"code": "not GLSL"})))), [4.0]);
    let through = |expression| {
        let nodes = [
            ("a", shader("rgb", "vec3(1.0, 2.0, 6.0)", &[])),
            ("b", shader("f", expression, &["in:f"])),
            ("out", shader("rgb", "$in($uv)", &["in:rgb"])),
        ];
        centre(&graph(&nodes, "a>b b>out"))
    };
    assert_eq!(through("@KEEPTYPE $in($uv)"), [1.0, 2.0, 6.0]);
    assert_eq!(through("$in($uv)"), [3.0; 3]);
    assert_eq!(through("@KEEPTYPE $in($uv) + $in($uv)"), [6.0; 3]);
}

#[test]
fn a_generic_node_repeats_whole_runs() {
    let more = json!({
        "parameters": [{"name": "k#", "type": "float", "default": 1}],
        "code": "float $(name_uv)_s = $b($uv) + float(#count);\n#for\n$(name_uv)_s = $(name_uv)_s*10.0 + $k#*$l#($uv) + $a#($uv);\n#end",
        "outputs": [{"f": "$(name_uv)_s"}, {"f": "$l#($uv)"}, {"f": "-$k#"}, {"f": "77.0"}],
    });
    let node = model("f", "", &["b:f", "l#:f=1.0", "a#:f"], more);
    assert_eq!(centre(&alone(node.clone())), [11.0]);
    let twice = with(node, json!({"generic_size": 2, "parameters": {"k2": 2}}));
    // The inputs are b, l1, a1, l2 and a2.
    let graph = read(&graph(&[("three", shader("f", "3.0", &[])), ("out", twice)], "three>out:3"));
    let outputs = ["out", "out:1", "out:2", "out:3", "out:4", "out:5"].map(|id| centre_of(&graph, id)[0]);
    assert_eq!(outputs, [216.0, 1.0, -1.0, 3.0, -2.0, 77.0]);
}

#[test]
fn variations_reach_every_source_but_do_not_cross_a_buffer() {
    let instance = "float $(name)_a(void) { return $seed; }\nfloat $(name)_b() { return $(name)_a( ) + $?2; }";
    let source = with(
        model("f", "$(name)_b() + 100.0*_controlled_variation_.w", &[], json!({"instance": instance})),
        json!({"seed": 4}),
    );
    let reads = "vec3($in($uv), $in.variation($uv, 7.25), $in.variation($uv, 0.5, vec4(0.0, 10.0, 0.0, 1.0)))";
    let through = |between| {
        centre(&graph(&[("a", source.clone()), ("b", between), ("out", shader("rgb", reads, &["in:f"]))], "a>b b>out"))
    };
    assert_eq!(through(shader("f", "$in($uv)", &["in:f"])), [4.0, 4.25, 114.5]);
    assert_eq!(through(shader("f", "$in.variation($uv, 0.125)", &["in:f"])), [4.125, 4.125, 114.125]);
    assert_eq!(through(built_in("buffer", json!({"size": 2}))), [4.0; 3]);
}

#[test]
fn an_instance_that_reads_its_seed_may_overload_the_prelude() {
    let instance =
        "float dot2(vec3 p) { return dot2(p.xy) + p.z; }\nfloat $(name)_f() { return dot2(vec3(1.0, 2.0, $seed)); }";
    assert_eq!(
        centre(&alone(with(model("f", "$(name)_f()", &[], json!({"instance": instance})), json!({"seed": 4})))),
        [9.0]
    );
}

/// The cosine that the hashes use, for an angle from 0 to π.
fn cosine(a: f32) -> f32 {
    let j = ((a * 1.273_239_5) as i32 + 1) & !1;
    let r = a - j as f32 * 0.785_156_25 - j as f32 * 2.418_756_5e-4 - j as f32 * 3.774_895e-8;
    let z = r * r;
    let even = ((z * 2.443_315_7e-5 - 1.388_731_6e-3) * z + 4.166_664_6e-2) * z * z - z * 0.5 + 1.0;
    let odd = ((z * -1.951_529_6e-4 + 8.332_161e-3) * z - 1.666_665_5e-1) * z * r + r;
    (if (j + 2) & 2 != 0 { even } else { odd }) * if (j + 2) & 4 != 0 { -1.0 } else { 1.0 }
}

#[allow(clippy::approx_constant, reason = "the hash's period is not π")]
pub fn hash(point: &[f32], weights: &[f32]) -> f32 {
    let t = point.iter().zip(weights).map(|(a, b)| a * b).reduce(|sum, term| sum + term).unwrap();
    let scaled = cosine(t - 3.14 * (t / 3.14).floor()) * 43758.5;
    scaled - scaled.floor()
}

#[test]
fn the_hashes_have_exact_bits() {
    let lanes =
        |expression| try_lanes(&read(&alone(shader("rgb", expression, &[]))), &options(Some("out"), 64, 1)).unwrap();
    let (flat, solid) = (lanes("rand3($uv*9.0)"), lanes("rand3_4d(vec4($uv, 2.0, 3.0))"));
    for x in 0..64 {
        let u = (x as f32 + 0.5) / 64.0;
        let expected =
            [[13.9898, 8.141], [3.4562, 17.398], [13.254, 5.867]].map(|weights| hash(&[u * 9.0, 4.5], &weights));
        assert_eq!([0, 1, 2].map(|lane| flat[lane][x]), expected);
        let rows = [
            (0.0, [13.9898, 8.141, 3.4562, 17.398]),
            (0.1234, [3.4562, 17.398, 13.254, 5.867]),
            (0.5678, [11.1357, 23.234, 95.346, 9.123]),
        ];
        assert_eq!(
            [0, 1, 2].map(|lane| solid[lane][x]),
            rows.map(|(by, weights)| hash(&[u, 0.5, 2.0, 3.0].map(|at| at + by), &weights))
        );
    }
}

#[test]
fn the_prelude_converts_colours() {
    let value = |expression: &str| centre(&alone(shader("rgb", expression, &[])));
    let pairs = [
        ([0.8, 0.6, 0.4], [1.0 / 12.0, 0.5, 0.8]),
        ([0.8, 0.4, 0.6], [11.0 / 12.0, 0.5, 0.8]),
        ([0.0, 1.0, 0.5], [5.0 / 12.0, 1.0, 1.0]),
        ([0.5, 0.0, 1.0], [0.75, 1.0, 1.0]),
        ([0.3; 3], [0.0, 0.0, 0.3]),
        ([0.0; 3], [0.0; 3]),
    ];
    for (rgb, hsv) in pairs {
        let call = |name: &str, [a, b, c]: [f32; 3]| value(&format!("{name}(vec3({a:?}, {b:?}, {c:?}))"));
        assert_near(&call("rgb2hsv", rgb), &hsv, 1e-6);
        assert_near(&call("hsv2rgb", hsv), &rgb, 1e-6);
    }
    assert_eq!(value("vec3(PI, TAU, dot2(vec2(3.0, 4.0)))"), [std::f32::consts::PI, std::f32::consts::TAU, 25.0]);
}

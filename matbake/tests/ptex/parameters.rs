//! What each type of parameter stands for, and seeds.

use serde_json::{Value, json};

use crate::support::*;
use crate::templates::hash;

fn value(ty: &str, expression: &str, declared: Value, value: Value) -> Vec<f32> {
    centre(&alone(with_parameter(ty, expression, declared, value)))
}

#[test]
fn plain_parameters_are_literals() {
    let float =
        |stored| value("f", "1.0-$p*2.0", json!({"type": "float", "min": 0, "max": 1, "default": 4}), stored)[0];
    assert_eq!([json!(-3), json!("1.0 + $uv.x // why"), Value::Null, json!(true)].map(float), [7.0, -2.0, -7.0, -1.0]);
    let size = |stored| value("f", "$p", json!({"type": "size", "first": 4, "default": 7}), stored)[0];
    assert_eq!([json!(7), Value::Null].map(size), [128.0, 8.0]);
    let choice =
        |stored| value("f", "$p", json!({"type": "enum", "values": [{"value": "5.0"}, {"value": "$uv.x"}]}), stored)[0];
    assert_eq!([json!(1.0), json!(2), json!(-1), json!("x")].map(choice), [0.5, 5.0, 5.0, 5.0]);
    let switch = |stored| value("f", "$p ? 1.0 : 2.0", json!({"type": "boolean"}), stored)[0];
    assert_eq!([json!(true), json!(0.5), json!(0), json!(false)].map(switch), [1.0, 1.0, 2.0, 2.0]);
    assert_eq!(
        value("rgba", "$p", json!({"type": "color"}), json!({"r": 0.1, "g": -2, "b": 3, "a": 0.5})),
        [0.1, -2.0, 3.0, 0.5]
    );
}

#[test]
fn shapes_are_arrays() {
    let points = json!([{"x": 1, "y": 2}, {"x": 3, "y": 4}]);
    for kind in ["polygon", "polyline"] {
        let node = with_parameter("rgb", "vec3(v[1], v.length())", json!({"type": kind}), json!({"points": points}));
        let mut node = node;
        node["shader_model"]["code"] = "vec2 v[] = $p;".into();
        assert_eq!(centre(&alone(node)), [3.0, 4.0, 2.0]);
    }
    let lattice = json!({"size": {"x": 5, "y": 6}, "points": points});
    assert_eq!(value("rgba", "vec4($p[0], $p_size)", json!({"type": "lattice"}), lattice), [1.0, 2.0, 5.0, 6.0]);
    let splines = |count: u32| {
        value(
            "rgba",
            "$p[$p.length()-1] + float($p.length())",
            json!({"type": "splines"}),
            json!({"values": Vec::from_iter(0..count)}),
        )
    };
    assert_eq!([splines(16), splines(0)], [[16.0, 17.0, 18.0, 19.0], [1.0; 4]]);
}

#[test]
fn pixels_are_packed_from_the_low_end() {
    let palette = Vec::from_iter((0..16).map(|at| json!({"r": at + 20, "g": 0, "b": 0})));
    let picture = json!({"w": 5, "h": 2, "bpp": 4, "pl": palette, "px": [0x9765_4321_u32 as i32, 0xba]});
    let node =
        with_parameter("f", "$p(ivec2(floor($uv.x*7.0) - 1.0, $p_size.y - 1)).r", json!({"type": "pixels"}), picture);
    assert_eq!(row(&alone(node), 7), [20.0, 26.0, 27.0, 29.0, 30.0, 31.0, 20.0]);
}

/// A gradient as its definition has it, for points in order.
fn gradient_at(points: &[(f64, f64)], mode: u32, x: f64) -> f64 {
    let last = points.len() - 1;
    let Some(i) = points.iter().rposition(|point| point.0 <= x) else { return points[0].1 };
    if i == last {
        return points[last].1;
    }
    let mix = |a: f64, b: f64, t: f64| a + (b - a) * t;
    let t = |j: usize| (x - points[j].0) / (points[j + 1].0 - points[j].0);
    let (line, eased) =
        (|j: usize| mix(points[j].1, points[j + 1].1, t(j)), 0.5 - 0.5 * libm::cos(std::f64::consts::PI * t(i)));
    match mode {
        2 => mix(points[i].1, points[i + 1].1, eased),
        3 if last > 1 && i == 0 => mix(line(1), line(0), 1.0 - 0.5 * t(0)),
        3 if last > 1 && i == last - 1 => mix(line(i - 1), line(i), 0.5 + 0.5 * t(i)),
        3 if last > 1 => 0.5 * (line(i) + mix(line(i - 1), line(i + 1), eased)),
        _ => line(i),
    }
}

fn stops(points: &[(f64, f64)]) -> Value {
    points.iter().map(|(pos, r)| json!({"pos": pos, "r": r, "g": 0, "b": 0})).collect()
}

fn along_gradient(gradient: Value, width: u32) -> Vec<f32> {
    row(&alone(with_parameter("f", "$p($uv.x).r*$p(0).a", json!({"type": "gradient"}), gradient)), width)
}

#[test]
fn gradients_follow_their_modes_with_any_number_of_points() {
    let mut random = fastrand::Rng::with_seed(5);
    for (count, mode) in
        [1, 2, 3, 4, 6, 7, 10, 11, 19].into_iter().flat_map(|count| [1, 2, 3].map(|mode| (count, mode)))
    {
        let points = Vec::from_iter(
            (0..count).map(|at| (0.1 + 0.8 * (f64::from(at) + 0.5 * random.f64()) / f64::from(count), random.f64())),
        );
        let mut shuffled = points.clone();
        random.shuffle(&mut shuffled);
        let expected = Vec::from_iter((0..64).map(|x| gradient_at(&points, mode, (f64::from(x) + 0.5) / 64.0) as f32));
        assert_near(&along_gradient(json!({"interpolation": mode, "points": stops(&shuffled)}), 64), &expected, 2e-5);
    }
}

#[test]
fn gradients_load_their_old_forms_and_their_steps() {
    let ramp = stops(&[(0.0, 0.0), (1.0, 8.0)]);
    assert_eq!([along_gradient(ramp.clone(), 2), along_gradient(json!({"points": ramp}), 2)], [[2.0, 6.0]; 2]);
    assert_eq!(along_gradient(stops(&[(0.5, 1.0), (0.5, 2.0)]), 2), [1.0, 2.0]);
    // The steps are at 0.25 and at 0.75, since the third point is dropped but is still the fourth's predecessor.
    let steps = json!({"interpolation": 0, "points": stops(&[(0.2, 1.0), (0.3, 2.0), (0.6, 2.0), (0.9, 3.0)])});
    assert_eq!(along_gradient(steps, 8), [1.0, 1.0, 2.0, 2.0, 2.0, 2.0, 3.0, 3.0]);
}

#[test]
fn curves_are_beziers_that_go_on_past_their_ends() {
    // With these slopes each segment is exactly x³.
    for xs in [&[0.25, 0.75][..], &[0.6, 0.2, 0.4], &[0.1, 0.2, 0.3, 0.45, 0.5, 0.6, 0.7, 0.9]] {
        let point = |&x: &f64| json!({"x": x, "y": x * x * x, "ls": 3.0 * x * x, "rs": 3.0 * x * x});
        let node = with_parameter(
            "f",
            "$p($uv.x)",
            json!({"type": "curve"}),
            json!({"points": Vec::from_iter(xs.iter().map(point))}),
        );
        assert_near(&row(&alone(node), 16), &Vec::from_iter((0..16).map(|x| ((x as f32 + 0.5) / 16.0).powi(3))), 1e-5);
    }
    let tent = json!({"points": [{"x": 0, "y": 0, "rs": 2}, {"x": 0.5, "y": 1, "ls": 2, "rs": -2}, {"x": 1, "y": 0, "ls": -2}]});
    assert_near(
        &row(&alone(with_parameter("f", "$p($uv.x)", json!({"type": "curve"}), tent)), 4),
        &[0.25, 0.75, 0.75, 0.25],
        1e-6,
    );
}

#[test]
fn random_expressions_are_seeded_by_their_places() {
    let declared = [("a", "float"), ("b", "boolean"), ("c", "float"), ("d", "float")]
        .map(|(name, ty)| json!({"name": name, "type": ty}));
    let values = json!({"a": "$rnd(1.0, 3.0)", "c": "0.0+$rnd(0.0, 1.0)+$rnd(0.0, 1.0)", "d": " $rndi(1.0, 900.0)"});
    let node = with(
        model("rgb", "vec3($a, $c, $d)", &[], json!({"parameters": declared})),
        json!({"parameters": values, "seed": 2}),
    );
    let random = |offset: f32| hash(&[2.0 + offset; 2], &[13.9898, 8.141]);
    // sin(0)/2 + ½, sin(4 + 17)/2 + ½, and sin(1) + 34.
    assert_eq!(
        centre(&alone(node)),
        [1.0 + 2.0 * random(0.5), 2.0 * random(0.918_328), (1.0 + 900.0 * random(34.841_471_f64 as f32)).floor()]
    );
}

fn seeded(keys: Value) -> Value {
    with(shader("f", "$seed", &[]), keys)
}

#[test]
fn a_seed_comes_from_the_first_key_that_there_is() {
    let seed = |keys| centre(&with(alone(seeded(keys)), json!({"seed": 1000})))[0];
    assert_eq!(seed(json!({"seed_int": 1 << 30, "seed": 5, "seed_value": 6})), 1000.25);
    assert_eq!(seed(json!({"seed": -5, "seed_value": 6})), 995.0);
    assert_eq!(seed(json!({"seed_value": 6})), 6.0);
    assert_eq!(seed(json!({"seed": 7, "seed_locked": true})), 7.0);
    assert_eq!(seed(json!({"node_position": {"x": -312, "y": 2.5}})), -59870.0);
}

#[test]
fn seeds_add_up_through_graphs_and_a_bake_moves_those_that_are_not_locked() {
    let inner = subgraph(&[("a", seeded(json!({"seed": 1})))], "a>gen_outputs");
    let definitions =
        matbake_ptex::Definitions::new().with_text("group", &with(inner, json!({"seed": 5000})).to_string());
    let nodes = [
        ("free", json!({"type": "group", "seed": 10})),
        ("locked", json!({"type": "group", "seed": 20, "seed_locked": true})),
    ];
    let graph = read_with(&with(graph(&nodes, ""), json!({"seed": 100})), &definitions).unwrap().into();
    let seeds = |seed| {
        ["free", "locked"].map(|id| {
            let mut options = options(Some(id), 1, 1);
            options.seed = seed;
            try_lanes(&graph, &options).unwrap()[0][0]
        })
    };
    assert_eq!(seeds(0), [111.0, 21.0]);
    assert!(seeds(1)[0] != 111.0 && seeds(1)[0] != seeds(2)[0] && seeds(1)[1] == 21.0);
}

#[test]
fn large_seeds_stay_apart_in_every_bake() {
    let graph = read(&graph(&[("a", seeded(json!({"seed": 60870}))), ("b", seeded(json!({"seed": 60871})))], ""));
    let bits = |(id, seed)| {
        let mut options = options(Some(id), 1, 1);
        options.seed = seed;
        try_lanes(&graph, &options).unwrap()[0][0].to_bits()
    };
    assert_eq!(
        std::collections::BTreeSet::from_iter((0..40).flat_map(|seed| [("a", seed), ("b", seed)]).map(bits)).len(),
        80
    );
}

//! Buffers, iterate buffers and images.

use matbake::front_end::Request;
use matbake::images::{Channels, Pixels, Samples};
use matbake::{Backend, File, Files, Graph, Size};
use matbake_ptex::{Definitions, Ptex};
use serde_json::{Value, json};

use crate::support::*;

fn buffer(exponent: u32) -> Value {
    built_in("buffer", json!({"size": exponent}))
}

fn advanced(parameters: Value) -> Value {
    with(built_in("buffer", parameters), json!({"version": 2}))
}

/// A source through a buffer, which `out` reads as its input `in`.
fn buffered(source: (&str, &str), buffer: Value, reader: (&str, &str)) -> Value {
    let nodes = [
        ("a", shader(source.0, source.1, &[])),
        ("b", buffer),
        ("out", shader(reader.0, reader.1, &[&format!("in:{}", reader.0)])),
    ];
    graph(&nodes, "a>b b>out")
}

#[test]
fn a_buffer_has_its_own_size_and_is_read_bilinearly_with_wrapping() {
    let read = |buffer, at| row(&buffered(("f", "floor($uv.x*2.0)*8.0"), buffer, ("f", at)), 4);
    assert_eq!(read(buffer(1), "$in($uv)"), [2.0, 2.0, 6.0, 6.0]);
    assert_eq!(read(buffer(1), "$in($uv*2.0 - 3.0)"), [0.0, 8.0, 0.0, 8.0]);
    assert_eq!(read(advanced(json!({"size": 1, "filter": false})), "$in($uv)"), [0.0, 0.0, 8.0, 8.0]);
    assert_eq!(read(built_in("buffer", json!({"size": 1, "filter": false})), "$in($uv)"), [2.0, 2.0, 6.0, 6.0]);
    assert_eq!(read(built_in("buffer", json!({})), "$in.size"), [512.0; 4]);
}

#[test]
fn a_buffer_holds_half_floats_cut_towards_zero() {
    let stored = |value: &str, buffer| {
        row(&buffered(("f", &format!("({value})*step(0.0, $uv.x - 0.6)")), buffer, ("f", "$in(vec2(0.75))")), 1)[0]
    };
    let step = 0.5_f32.powi(24);
    let cases =
        [("0.9999", 2047.0 / 2048.0), ("-2049.9", -2048.0), ("1e9", 65504.0), ("-2e-7", -3.0 * step), ("5e-8", 0.0)];
    for (value, expected) in cases {
        assert_eq!(stored(value, buffer(1)), expected, "{value}");
    }
    assert_eq!(stored("0.9999", advanced(json!({"size": 1, "f32": true}))), 0.9999);
    assert_eq!(stored("0.9999", built_in("buffer", json!({"size": 1, "f32": true}))), 2047.0 / 2048.0);
}

#[test]
fn a_grey_buffer_has_one_channel_and_no_buffer_has_mip_levels() {
    let sampled = |source| centre(&buffered(source, buffer(2), ("rgba", "textureLod($in.texture, vec2(0.125), 3.0)")));
    assert_eq!(sampled(("f", "$uv.x")), [0.125, 0.0, 0.0, 1.0]);
    assert_eq!(sampled(("sdf2d", "$uv.x")), [0.125, 0.125, 0.125, 1.0]);
    assert_eq!(centre(&buffered(("f", "$uv.x"), buffer(2), ("rgba", "$in($uv)"))), [0.5, 0.5, 0.5, 1.0]);
    let fetched = buffered(("rgb", "vec3($uv, 2.0)"), buffer(2), ("rgba", "texelFetch($in.texture, ivec2(3, 1), 0)"));
    assert_eq!(centre(&fetched), [0.875, 0.375, 2.0, 1.0]);
    assert_eq!(centre_of(&read(&fetched), "b:1"), centre_of(&read(&fetched), "b"));
}

const ROUGH: (&str, &str) = ("rgb", "vec3(rand($uv), rand($uv), 0.5)");

#[test]
fn every_quick_way_to_read_gives_what_the_plain_one_does() {
    let offsets = [
        "vec2(0.0)",
        "vec2(1.0, -3.0)/16.0",
        "vec2(-0.3, 0.125)",
        "vec2(1.0, 0.0)/64.0",
        "vec2(0.25, $uv.x)",
        "vec2(0.0, 0.3*$uv.x)",
    ];
    for (offset, exponent, filter) in offsets.iter().flat_map(|offset| {
        [(offset, 2, true), (offset, 3, false), (offset, 4, true), (offset, 4, false), (offset, 5, true)]
    }) {
        for (width, height) in [(16, 16), (16, 8), (12, 16)] {
            let bake = |point: &str| {
                let document = buffered(
                    ROUGH,
                    advanced(json!({"size": exponent, "filter": filter})),
                    ("f", &format!("$in({point})")),
                );
                try_lanes(&read(&document), &options(Some("out"), width, height)).unwrap().concat()
            };
            // Halving a double is exact, and hides where the coordinate came from.
            assert_near(&bake(&format!("fract($uv + {offset})")), &bake(&format!("(($uv + {offset})*2.0)*0.5")), 1e-5);
        }
    }
}

fn program(document: &Value, side: u32) -> String {
    matbake_bake::lower(&read(document), &options(Some("out"), side, side)).unwrap().to_string()
}

#[test]
fn a_blur_is_taps_and_gives_the_same_on_every_backend() {
    let blur = |exponent| {
        let code = "vec3 sum = vec3(0.0);\nfor (float i = -200.0; i <= 200.0; i += 1.0) { sum += $in($uv + vec2(i/$in.size, 0.0))*exp(-i*i*0.01); }";
        let nodes = [
            ("a", shader(ROUGH.0, ROUGH.1, &[])),
            ("b", buffer(exponent)),
            ("out", model("rgb", "sum", &["in:rgb"], json!({"code": code}))),
        ];
        graph(&nodes, "a>b b>out")
    };
    assert_eq!(program(&blur(5), 32).matches("= load").count(), 0);
    // A smaller buffer is enlarged once, and its two equal lanes are one.
    assert_eq!(program(&blur(4), 32).matches("= load").count(), 4);
    let [slow, quick] = [Backend::Interp, Backend::Cranelift].map(|backend| {
        baker(backend).prepare(&read(&blur(4)), &options(Some("out"), 32, 32)).unwrap().planes().unwrap().0
    });
    assert_eq!(slow, quick);
}

#[test]
fn constant_equal_and_copied_lanes_take_no_room() {
    let nodes = [("a", shader("rgba", "vec4(vec3(rand($uv)), 0.5)", &[])), ("b", buffer(3)), ("out", buffer(3))];
    let plan =
        read(&graph(&nodes, "a>b b>out")).lower(&Request::new(Size::new(8, 8), 0, 100_000).of_node("out")).unwrap();
    assert_eq!(Vec::from_iter(plan.planes.iter().map(|plane| plane.lanes)), [1]);
}

#[test]
fn a_colour_that_is_read_as_a_grey_is_one_plane() {
    for (source, planes) in
        [("vec4($uv, $uv.x*4.0, 1.0)", 1), ("vec4($uv, $uv.x*4.0, $uv.y*2.0)", 3), ("vec4($uv.xxx*2.0, 1.0)", 1)]
    {
        let document = buffered(("rgba", source), buffer(2), ("f", "$in($uv.xx)"));
        assert_eq!(row(&document, 4), [0.25, 0.75, 1.25, 1.75]);
        assert_eq!(program(&document, 4).matches("= load").count(), 2 * planes, "{source}");
    }
}

/// An iterate buffer that starts as `first`, and whose loop is `next` of its input `in`.
fn iterated(parameters: Value, first: (&str, &str), next: (&str, &str)) -> Value {
    let nodes = [
        ("first", shader(first.0, first.1, &[])),
        ("out", built_in("iterate_buffer", with(json!({"size": 2}), parameters))),
        ("next", shader(next.0, next.1, &[&format!("in:{}", next.0)])),
        ("r", json!({"widgets": [{"name": "n", "type": "named_parameter", "default": 3}]})),
    ];
    graph(&nodes, "first>out out:1>next next>out:1")
}

#[test]
fn an_iterate_buffer_feeds_each_round_the_one_before() {
    let after =
        |rounds: Value, next| row(&iterated(json!({"iterations": rounds}), ("f", "floor($uv.x*4.0)"), ("f", next)), 4);
    assert_eq!(after(json!(0), "9.0"), [0.0, 1.0, 2.0, 3.0]);
    assert_eq!(after(json!(3), "$in($uv + 0.25) + 10.0"), [33.0, 30.0, 31.0, 32.0]);
    assert_eq!(after(json!("$n + 1.0"), "$in(vec2(0.125))*4.0 + float($in.iteration)"), [112.0; 4]);
    assert_eq!(after(json!(5), "$in($uv)"), [0.0, 1.0, 2.0, 3.0]);
    let lanes = |first, next| centre(&iterated(json!({"iterations": 2}), first, next));
    assert_eq!(lanes(("f", "1.0"), ("f", "$in($uv)*2.0")), [4.0]);
    assert_eq!(lanes(("f", "1.0"), ("rgb", "$in($uv)*vec3(1.0, 2.0, 3.0)")), [1.0, 4.0, 9.0, 1.0]);
    assert_eq!(lanes(("rgba", "vec4(3.0)"), ("rgba", "$in($uv)*2.0")), [12.0; 4]);
}

#[test]
fn an_iterate_buffer_stops_by_itself_and_shrinks() {
    let halved = |autostop| {
        centre(&iterated(
            json!({"iterations": 20, "autostop": autostop, "f32": true}),
            ("f", "1.0"),
            ("f", "$in($uv)*0.5"),
        ))[0]
    };
    assert_eq!([halved(false), halved(true)], [0.5_f32.powi(20), 0.5_f32.powi(17)]);
    // Rounds 1 to 5 read pictures of sides 32, 16, 8, 4 and 4.
    let shrunk = iterated(
        json!({"size": 5, "iterations": 5, "shrink": true}),
        ("f", "0.0"),
        ("f", "$in($uv) + float(textureSize($in.texture, 0).x*$in.iteration)"),
    );
    assert_eq!(centre(&shrunk), [32.0 + 32.0 + 24.0 + 16.0 + 20.0]);
    // An unfiltered read goes to a centre of the 8 stated texels, which is between two of the 4 that are left.
    let nearest = iterated(
        json!({"size": 3, "iterations": 1, "shrink": true, "filter": false}),
        ("f", "0.0"),
        ("f", "$uv.x*$in.size"),
    );
    assert_eq!(row(&nearest, 8), [2.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 5.5]);
}

#[test]
fn buffers_and_loops_inside_a_loop_are_rendered_in_each_round() {
    let looped = |rounds: u32| built_in("iterate_buffer", json!({"size": 2, "iterations": rounds}));
    let nodes = [
        ("one", shader("f", "1.0", &[])),
        ("out", looped(3)),
        ("plus", shader("f", "$in($uv) + 1.0", &["in:f"])),
        ("between", buffer(1)),
        ("inner", looped(2)),
        ("twice", shader("f", "$in($uv)*2.0", &["in:f"])),
    ];
    let outer = "one>out out:1>plus plus>between";
    assert_eq!(centre(&graph(&nodes, &format!("{outer} between>out:1"))), [4.0]);
    let nested = graph(&nodes, &format!("{outer} between>inner inner:1>twice twice>inner:1 inner>out:1"));
    assert_eq!(centre(&nested), [148.0]);
    // Seen from outside, the loop's nodes read the last picture.
    assert_eq!(centre_of(&read(&nested), "between"), [149.0]);
}

#[test]
fn an_image_wraps_or_clamps_and_may_keep_its_shape() {
    let codes = Vec::from_iter([0_u8, 51, 102, 255, 255, 255, 255, 255].into_iter().flat_map(|red| [red, 0, 0]));
    let pixels = Pixels::new(Size::new(4, 2), Channels::Rgb, Samples::U8(codes)).unwrap();
    let files = Files::default().with_file("maps/a.png", File::from_pixels("a.png", pixels));
    let red = |options: Value, point: &str| {
        let image = built_in("image", with(json!({"image": "%PROJECT_PATH%\\maps\\a.png"}), options));
        let document = graph(
            &[("image", image), ("out", shader("rgba", &format!("$in(vec2({point}))"), &["in:rgba"]))],
            "image>out",
        );
        let ptex = Ptex::parse(&document.to_string(), &Definitions::new(), &files).unwrap();
        assert_eq!(ptex.images().len(), 1);
        centre_of(&Graph::from(ptex), "out")
    };
    // 0.2 is cut to a half float, and is not taken from sRGB.
    assert_eq!(red(json!({}), "1.375, -0.75"), [1638.0 / 8192.0, 0.0, 0.0, 1.0]);
    assert_eq!(red(json!({"clamp": true}), "1.375, 0.25")[0], 0.5);
    assert_eq!([json!({}), json!({"fix_ar": true})].map(|options| red(options, "0.125, 0.375")[0]), [0.25, 0.0]);
}

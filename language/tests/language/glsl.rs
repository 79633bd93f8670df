//! `glsl` blocks.

use matbake_graph::{GraphFile, ParamValue};
use matbake_language::format;

use crate::support::*;

/// The line, the marked text and the message of each error.
fn marked(text: &str) -> Vec<(usize, String, String)> {
    let errors = try_build(text, &[]).expect_err("it is refused").0.into_iter();
    let line = |start: u32| text[..start as usize].matches('\n').count() + 1;
    errors
        .map(|error| (line(error.location.span.start), error.location.span.of(text).to_owned(), error.message))
        .collect()
}

#[test]
fn a_block_gives_what_the_same_arithmetic_does() {
    let inputs = "let grain = noise(perlin, 4)\nlet tint = (grain, 0.5, 1)\n";
    for (block, same) in [
        (
            "glsl(grain, shift: (0.25, 0.5)) { float main(vec2 p) { return grain * p.x + shift.y; } }",
            "grain * uv.x + 0.5",
        ),
        ("glsl(tint) { vec3 main() { return tint.bgr * 2.0; } }", "tint.bgr * 2"),
        ("glsl { vec2 main() { return uv.yx; } }.x", "uv.y"),
        ("glsl(uv: uv.yx) { float main(vec2 uv) { return uv.x; } }", "uv.y"),
        (
            "glsl(grain) { vec4 main() { return vec4(1, 2, 3, grain); } }.transform(scale: 2).a",
            "grain.transform(scale: 2)",
        ),
        (
            "glsl(grain) { float main() { return fract(uv.x * 2.0) + grain; } }.warp(grain)",
            "(fract(uv.x * 2) + grain).warp(grain)",
        ),
    ] {
        assert_eq!(picture(&format!("{inputs}{block}")), picture(&format!("{inputs}{same}")), "{block}");
    }
}

#[test]
fn parameters_are_constants_that_are_not_settled() {
    let material = result_of(
        "param count: int = 3 in 1..9
        glsl(count, seed: 4) { uniform int count; float main() { float all[count]; return all.length() * 10 + seed + resolution.x; } }",
    );
    assert!(!material.is_settled("count"));
    assert_eq!(flat(&material, "result"), [54.0]);
    assert_eq!(flat(&set(&material, "count", ParamValue::Int(5)), "result"), [74.0]);
}

#[test]
fn a_derivative_looks_one_texel_ahead() {
    let block = "glsl(square: uv.x * uv.x) { vec3 main() { return vec3(dFdx(square), dFdx(dFdx(square)), dFdy(uv.y)) * resolution.x; } }";
    let lanes = picture(block);
    let step = 1.0 / SIDE as f32;
    for (at, u) in (0..SIDE).map(|at| (at, (at as f32 + 0.5) * step)) {
        let wanted = [2.0 * u + step, 2.0 * step, 1.0];
        assert!(lanes.iter().zip(wanted).all(|(lane, wanted)| (lane[at] - wanted).abs() < 1e-4), "at {u}");
    }
}

#[test]
fn errors_are_marked_in_the_file() {
    for (code, line, text, message) in [
        ("/* é */ return lenght(uv);", 4, "lenght", "there is no function `lenght(vec2)`"),
        ("\r\n\treturn x +;", 5, ";", "unexpected `;`"),
        ("return uv;", 4, "return", "this is `vec2`, where `float` is needed"),
    ] {
        let source = format!("let x = 1\r\nout height = glsl(x) {{\n  float main() {{  \n{code}\n}}\n}}");
        assert_eq!(marked(&source), [(line, text.to_owned(), message.to_owned())]);
    }
    let main = "float main() { return 1.0; }";
    for (block, text, message) in [
        (format!("glsl(1 + 2) {{ {main} }}"), "1 + 2", "the code needs a name for this"),
        (format!("glsl(a: 1, a: 2) {{ {main} }}"), "a", "`a` is given twice"),
        (format!("glsl(float: 7) {{ {main} }}"), "7", "`float` cannot be a name in GLSL"),
        (format!("glsl(a: 7) {{ float a; {main} }}"), "7", "the code has a `a` of its own"),
        (format!("glsl(a: \"text\") {{ {main} }}"), "\"text\"", "expected a number, a colour or a vec2"),
        (format!("glsl(uv: 7) {{ {main} }}"), "7", "takes a vec2"),
        (format!("glsl {{ {main} }}.a"), "a", "only a `main` that returns a `vec4` has an alpha"),
        ("glsl { void main() {} }".to_owned(), "{ void main() {} }", "`code` needs one function `main`"),
        ("glsl { float main() { }".to_owned(), "{", "this code never ends"),
    ] {
        let errors = marked(&format!("out height = {block}"));
        assert!(matches!(&errors[..], [(1, marked, found)] if marked == text && found.contains(message)), "{errors:?}");
    }
}

#[test]
fn an_error_that_another_value_brings_is_marked_too() {
    let material =
        build("param count = 2\nout height = glsl(count) {\n float main() { float all[int(count)]; return 1.0; }\n}");
    let material = set(&material, "count", ParamValue::Float(0.0));
    let request = matbake_graph::Request::new(matbake_ir::Size::new(4, 4), 0, 9999).of_channels(&["height"]);
    let error = matbake_graph::FrontEnd::lower(&material, &request).unwrap_err();
    assert_eq!(error.place().unwrap().to_string(), "test.mbk:3:23");
}

#[test]
fn glsl_is_still_a_free_name() {
    assert_eq!(
        value("fn glsl(x) { x + 1 }\nlet glsl = 1\nif glsl { if glsl(0) { glsl(glsl) } else { 0 } } else { 0 }"),
        [2.0]
    );
    assert_eq!(
        value("var sum = 0\nlet glsl = [1, 2]\nfor x in glsl { sum += (glsl(x) { float main() { return x; } }) }\nsum"),
        [3.0]
    );
}

#[test]
fn the_formatter_keeps_the_code_and_its_meaning() {
    let code = "{ \n#define OPEN { \\\n  }}\n\t// }\n\n float   main() { /* } */ return x; }\n}";
    let text = format!("fn f(x)   {{\nglsl( x )/* c */{code}  *2\n}}\nout height=f(0.25)");
    let tidy =
        format!("fn f(x) {{\n    glsl(x) /* c */ {} * 2\n}}\nout height = f(0.25)\n", code.replace("{ \n", "{\n"));
    assert_eq!(format(&text).unwrap(), tidy);
    assert_eq!(format(&text.replace('\n', "\r\n")).unwrap(), tidy.replace('\n', "\r\n"));
    assert_eq!(build(&text).graph().nodes, build(&tidy).graph().nodes);
    assert_eq!(flat(&build(&tidy), "height"), [0.5]);
}

#[test]
fn the_example_of_the_page_builds_and_is_written_as_json() {
    let page = include_str!("../../../docs/glsl.md");
    let example = page.split("```mbk\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    assert_eq!(format(example).unwrap(), example);
    let material = build(example);
    assert_eq!(material.warnings(), []);
    let Ok(GraphFile::Material(read)) = GraphFile::from_json(&serde_json::to_string(&material).unwrap()) else {
        panic!()
    };
    assert_eq!(texels(&read.build().unwrap(), "height"), texels(&material, "height"));
}

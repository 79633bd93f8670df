//! The `Glsl` node in whole bakes: samplers, seams, and loops that do not end.

use matbake::language::compile;
use matbake::nodes::{Glsl, Transform};
use matbake::{Baker, Graph, Options, Resources, Size};

use crate::oracle::grey;
use crate::support::{baked_node, plan};

/// The warnings of a bake of this text, or its error.
fn bake(text: &str) -> Result<Vec<String>, String> {
    let (mut options, material) = (Options::default(), compile(text).unwrap());
    options.size = Some(Size::new(32, 32));
    let bake = Baker::new(&Resources::default()).unwrap().prepare(&Graph::from(material), &options);
    match bake.and_then(|bake| bake.textures()) {
        Ok((_, report)) => Ok(report.warnings),
        Err(matbake::BakeError::Graph(error)) => Err(format!("{}: {}", error.place().unwrap(), error.reason)),
        Err(other) => panic!("{other}"),
    }
}

#[test]
fn a_sampler_reads_an_input_anywhere_and_wraps() {
    let size = Size::new(16, 8);
    let moved = baked_node(Transform::new(grey(1)).translate(-0.25, 0.5), size);
    for read in
        ["texture(field, uv + vec2(-0.25, 0.5)).g", "texelFetch(field, ivec2(uv * resolution) + ivec2(-4, 4), 0).b"]
    {
        let code = format!("uniform sampler2D field; float main(vec2 uv) {{ return {read}; }}");
        assert_eq!(baked_node(Glsl::new(code).input("field", grey(1)), size), moved, "{read}");
    }
}

#[test]
fn an_error_has_its_line_and_column_in_its_path() {
    let error = plan(Glsl::new("float main() {\n  return lost;\n}"), Size::new(4, 4), 0).unwrap_err();
    assert_eq!(error.to_string(), "nodes[n].code[2:10]: `lost` is not defined");
}

#[test]
fn a_bake_warns_of_a_seam() {
    let warnings =
        |value: &str| bake(&format!("out roughness = glsl {{ float main() {{ return {value}; }} }}")).unwrap();
    assert_eq!(warnings("abs(fract(uv.x * 2.0) - 0.5)"), [""; 0]);
    assert!(matches!(&warnings("uv.x")[..], [warning] if warning.contains("its left and right edges")));
    let page = include_str!("../../../docs/glsl.md");
    assert_eq!(bake(page.split("```mbk\n").nth(1).unwrap().split("```").next().unwrap()), Ok(Vec::new()));
}

#[test]
fn a_bake_fails_wherever_a_loop_is_cut_short() {
    // The loop is too long only left of the first texel's centre, or where `far` is set.
    let block = "tiling none\nlet count = glsl(far) {\n float main() { float n = 0.0;\n while (n < (uv.x < 0.01 ? 9e4 : 9.0) + far * 9e4 * uv.y) n++;\n return 0.01 * n; } }";
    let with = |far: u32, output: &str| bake(&format!("let far = {far}; {block}\nout roughness = {output}"));
    assert_eq!(with(0, "count"), Ok(Vec::new()));
    assert_eq!(with(0, "count.blur(0.1)"), Ok(Vec::new()));
    for (far, output) in
        [(1, "count"), (1, "count.blur(0.1)"), (0, "count.at(uv * 0.25)"), (0, "count.at(uv * 0.25).blur(0.1)")]
    {
        let error = with(far, output).unwrap_err();
        assert!(error.contains(":4:2: this loop has no known bound, and at some texel"), "{error}");
    }
}

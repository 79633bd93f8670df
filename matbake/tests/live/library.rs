//! The standard library as shaders.

use matbake::nodes::{Subgraph, WorldMask};
use matbake::partition::partition;
use matbake::wgsl::emit;
use matbake::{GraphFile, Input, MaterialGraph, Param, ParamValue, PbrOutput, SurfaceOutput, stdlib};

use crate::support::*;

#[test]
fn naga_validates_every_graph_with_all_of_its_parameters_live_and_with_none() {
    for (key, material) in stdlib::graphs().build_all().unwrap() {
        let none = partition(&material, &[], 512).unwrap_or_else(|error| panic!("{key}: {error}"));
        assert_eq!(none.report().verdict, "no live inputs: bake this", "{key}");
        assert_valid(&emit(&none).unwrap().core, &key);

        let all = partition(&material, &all_params(&material), 512).unwrap_or_else(|error| panic!("{key}: {error}"));
        assert_valid(&emit(&all).unwrap().core, &key);
    }
}

pub fn weathered_brick() -> MaterialGraph {
    let [colour, roughness, height] = [SurfaceOutput::BaseColor, SurfaceOutput::Roughness, SurfaceOutput::Height];
    let (dry, all) = ([colour.clone(), roughness.clone()], [colour, roughness, height]);
    let over = |graph: &str, below: &str| {
        let subgraph = Subgraph::new(graph).input("height", "brick.height");
        subgraph.input("base_color", format!("{below}.base_color")).input("roughness", format!("{below}.roughness"))
    };
    let dirt = over("weathering:dirt_dust", "brick").input("bias", "upward").param("relief", ParamValue::Float(0.02));
    let output = PbrOutput::new().base_color("wet.base_color").roughness("wet.roughness").height("wet.height");
    MaterialGraph::builder("example:weathered-brick")
        .param(Param::float("rain", 0.0).range(0.0, 1.0).live())
        .layer("brick", Subgraph::new("library:brick"), &all)
        .node("upward", WorldMask::up().softness(0.35))
        .layer("dirt", dirt, &dry)
        .layer("wet", over("weathering:moisture", "dirt").input("wet", Input::param("rain")), &all)
        .output(output.normal_strength(0.02))
        .tile_metres([2.0, 2.0])
        .into_graph()
}

#[test]
fn the_weathered_brick_leaves_only_the_world_and_the_rain_in_the_fragment() {
    let GraphFile::Material(example) =
        GraphFile::from_ron(include_str!("../../../examples/weathered_brick.ron")).unwrap()
    else {
        panic!("the example is not a material graph")
    };
    assert_eq!(*example, weathered_brick());
    let partition = partition(&example.build_in(&stdlib::graphs()).unwrap(), &[], 512).unwrap();
    let shader = emit(&partition).unwrap();
    assert!(shader.uniforms.params.iter().map(|param| &param.name).eq(["rain"]));
    assert!(partition.report().frozen.is_empty());

    // Each statement reads a texture, finds where to, or depends on the rain or the world's normal.
    let body = shader.core.split_once("-> AshlarSurface {").unwrap().1.split_once("return").unwrap().0;
    let (mut runtime, mut places) = (vec!["rain", "world_normal"], vec!["uv"]);
    for (name, value) in body.lines().filter_map(|line| line.trim().strip_prefix("let ")?.split_once(" = ")) {
        let words: Vec<&str> = value.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').collect();
        let mut operands = words.iter().filter(|word| word.starts_with('v') && !word.starts_with("vec"));
        let is_read = value.starts_with("tex") || value.starts_with("vec3<f32>(v");
        if words.iter().any(|word| runtime.contains(word)) {
            runtime.push(name);
        } else if !is_read {
            assert!(operands.all(|operand| places.contains(operand)), "{name} = {value} is static");
            places.push(name);
        }
    }
    assert!(places.len() <= 6 && partition.report().ops < 120, "{body}");
}

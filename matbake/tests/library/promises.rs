//! Settings at which a graph gives back exactly what it is built on.

use matbake::nodes::{GraphInput, Node};
use matbake::{Input, MaterialGraph, PbrOutput};

use crate::support::{Outputs, graph, input_noise, outputs_at_512, with_varied_inputs};

const SUBSTRATE: [&str; 4] = ["base_color", "roughness", "metallic", "height"];

#[track_caller]
fn assert_same(found: &Outputs, expected: &Outputs, channels: &[&str], what: &str) {
    for &channel in channels {
        assert!(found[channel] == expected[channel], "{what}: {channel} differs");
    }
}

/// The graph with every `Subgraph` node of `compound` replaced by what is wired into it.
fn without(mut graph: MaterialGraph, compound: &str) -> MaterialGraph {
    let mut removed = 0;
    for node in graph.nodes.values_mut() {
        if let Node::Subgraph(subgraph) = node
            && subgraph.graph == compound
        {
            let input = subgraph.inputs.get(subgraph.output.port()).cloned().unwrap_or(Input::float(0.0));
            *node = matbake::nodes::Math::new(matbake::MathOp::Add, input, 0.0).into();
            removed += 1;
        }
    }
    assert!(removed > 0, "{} does not use {compound}", graph.id);
    graph
}

#[test]
fn wet_at_0_is_the_dry_bake() {
    for key in ["library:asphalt", "library:road", "library:paving-slabs"] {
        let dry = without(graph(key, &[]), "weathering:moisture");
        assert!(outputs_at_512(&graph(key, &[("wet", 0.0)])) == outputs_at_512(&dry), "{key}");
    }
}

#[test]
fn moss_at_0_returns_its_inputs() {
    let mut moss = with_varied_inputs(graph("weathering:moss", &[("amount", 0.0)]), |_| true);
    let is_color = |node: &&mut Node| matches!(node, Node::GraphInput(GraphInput { name, .. }) if name == "base_color");
    *moss.nodes.values_mut().find(is_color).unwrap() = input_noise("base_color");

    let [base_color, roughness, metallic, height] = SUBSTRATE.map(input_noise);
    let output = PbrOutput::new().base_color(base_color).roughness(roughness).metallic(metallic).height(height);
    let inputs = MaterialGraph::builder("inputs").output(output).into_graph();
    assert_same(&outputs_at_512(&moss), &outputs_at_512(&inputs), &SUBSTRATE, "moss");
}

#[test]
fn an_unweathered_surface_is_the_one_beneath() {
    for (key, setting, beneath) in [
        ("library:brick-moss-light", ("moss_amount", 0.0), "library:brick"),
        ("library:brick-moss-heavy", ("moss_amount", 0.0), "library:brick"),
        ("library:soi-cobblestone-moss-light", ("moss_amount", 0.0), "library:soi-cobblestone"),
        ("library:soi-cobblestone-moss-heavy", ("moss_amount", 0.0), "library:soi-cobblestone"),
        ("library:damaged-plaster", ("loss", 1.0), "library:brick"),
        ("library:rusted-steel", ("age", 0.0), "library:steel"),
    ] {
        let channels = [&SUBSTRATE[..], &["occlusion"]].concat();
        assert_same(&outputs_at_512(&graph(key, &[setting])), &outputs_at_512(&graph(beneath, &[])), &channels, key);
    }
}

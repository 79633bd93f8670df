//! Keys, closures, and planes on their own.

use std::collections::HashSet;

use matbake_bake::planes::{PlaneKey, plane_closure, plane_keys, rasterise_wanted};
use matbake_bake::{Backend, BakeError};
use matbake_graph::nodes::*;
use matbake_graph::{Graph, Input, MaterialGraph, PbrOutput, StrandLayer};

use crate::support::*;

fn keys(graph: &Graph, side: u32) -> Vec<PlaneKey> {
    plane_keys(&baker(Backend::Interp, 1).prepare(graph, &sized(side, side)).expect("a valid graph"))
}

fn last_key(roughness: impl Into<Input>, side: u32) -> PlaneKey {
    keys(&of_output(PbrOutput::new().roughness(roughness)), side).pop().expect("a plane")
}

#[test]
fn a_key_owes_nothing_to_ids_or_to_the_rest_of_the_graph() {
    let worn = |[first, second, guide]: [&str; 3]| {
        MaterialGraph::builder("test:worn")
            .node(first, Noise::value().period(4))
            .node(second, Blur::new(Noise::perlin().period(2)))
            .node(guide, Dilate::new(second))
            .node("worn", Blur::slope(math(MathOp::Sub, first, math(MathOp::Mul, second, 0.3)), guide))
    };
    let alone = keys(&built(worn(["a", "b", "c"]).output(PbrOutput::new().roughness("worn"))), 32);
    // This lowers other planes first, and the shared nodes in another order.
    let colour = Combine::new(Erode::new(Noise::value().period(8)), math(MathOp::Mul, "y", 0.3), "x");
    let among = keys(&built(worn(["z", "y", "x"]).output(PbrOutput::new().base_color(colour).metallic("worn"))), 32);
    assert_eq!((alone.len(), among.len()), (5, 7));
    for key in &alone {
        assert!(among.iter().any(|other| other == key && other.to_bytes() == key.to_bytes()));
    }
}

#[test]
fn a_strand_plane_does_not_depend_on_its_layers_name() {
    let key = |name: &str, seed: u32| {
        let builder =
            MaterialGraph::builder("test:lawn").strands(name, StrandLayer::default().count([4, 4]).seed(seed));
        keys(&built(builder.output(PbrOutput::new().roughness(StrandRelief::new(name)))), 16)
    };
    assert_eq!(key("grass", 1), key("moss", 1));
    assert_ne!(key("grass", 1), key("grass", 2));
}

#[test]
fn anything_that_changes_a_texel_changes_the_key() {
    let noise = |seed: u32| Noise::value().period(4).seed(seed);
    let scaled = |by: f32| Blur::new(math(MathOp::Mul, noise(1), by));
    let all = [
        last_key(Blur::new(noise(1)), 32),
        last_key(Blur::new(noise(1)), 33),
        last_key(Blur::new(noise(2)), 32),
        last_key(Blur::new(noise(1)).radius(0.01f32.next_up()), 32),
        last_key(Erode::new(noise(1)).radius(0.01), 32),
        last_key(scaled(0.3), 32),
        last_key(scaled(0.3f32.next_up()), 32),
        last_key(Blur::slope(noise(1), noise(2)), 32),
        last_key(Blur::slope(noise(2), noise(1)), 32),
        last_key(Blur::slope(noise(1), noise(1)), 32),
        last_key(Blur::slope(noise(1), noise(2)).slope_mode(SlopeMode::Min), 32),
    ];
    assert_eq!(all.iter().collect::<HashSet<_>>().len(), all.len());
    assert_eq!(all.iter().map(PlaneKey::to_bytes).collect::<HashSet<_>>().len(), all.len());
}

#[test]
fn a_key_is_linear_in_its_closure() {
    let bytes = |depth: usize| {
        let first = MaterialGraph::builder("test:ladder").node("n0", Noise::value().period(4));
        let rungs = (0..depth).fold(first, |builder, at| {
            builder
                .node(format!("n{}", at + 1), Blur::slope(Input::node(format!("n{at}")), Input::node(format!("n{at}"))))
        });
        let graph = built(rungs.output(PbrOutput::new().roughness(Input::node(format!("n{depth}")))));
        keys(&graph, 8).pop().unwrap().to_bytes().len()
    };
    assert_eq!(bytes(30) - bytes(20), bytes(20) - bytes(10));
}

#[test]
fn only_the_closure_of_the_wanted_planes_is_computed() {
    let graph = of_output(PbrOutput::new().roughness(Dilate::new(u()).radius(0.25)).metallic(Blur::new(v())));
    let baker = baker(Backend::Interp, 1);
    let prepare = || baker.prepare(&graph, &sized(4, 4)).unwrap();
    let position = |key: PlaneKey| plane_keys(&prepare()).iter().position(|other| *other == key).unwrap();
    let [ramp, dilated] = [last_key(Buffer::new(u()), 4), last_key(Dilate::new(u()).radius(0.25), 4)].map(position);
    assert_eq!(plane_closure(&prepare(), &[dilated]).unwrap(), [ramp, dilated]);

    let (planes, report) = rasterise_wanted(prepare(), &[dilated, ramp, dilated]).unwrap();
    assert_eq!((report.planes, report.planes_computed), (4, 2));
    assert_eq!(planes[0].lanes(), [[0.875, 0.625, 0.875, 0.875].repeat(4)]);
    assert_eq!(planes[1].lanes(), [[0.125, 0.375, 0.625, 0.875].repeat(4)]);
    assert_eq!(planes[2], planes[0]);

    assert!(rasterise_wanted(prepare(), &[]).unwrap().0.is_empty());
    assert!(matches!(plane_closure(&prepare(), &[4]), Err(BakeError::NoSuchPlane { position: 4, planes: 4, .. })));
    assert!(matches!(rasterise_wanted(prepare(), &[0, 9]), Err(BakeError::NoSuchPlane { position: 9, .. })));
}

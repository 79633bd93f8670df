//! Each filter's run time at a radius of 0.05, beside a plain copy of the plane, on one thread.
//!
//! Every row computes the same input plane and reads the same result, so the ratio to the copy
//! shows what the filter's own passes cost.
#![allow(clippy::print_stdout, reason = "the table is the result")]

use matbake::nodes::{
    Blur, Buffer, Curvature, CurvatureKind, Dilate, Distance, EdgeDetect, Erode, Invert, Node, Noise, NormalFromHeight,
    OcclusionFromHeight,
};
use matbake::{Graph, MaterialGraph, Options, PbrOutput, Size};
use matbake_benches::{best_times, run, widest};
use matbake_ir::Executable;
use matbake_ir::Parallelism::Inline;

const RADIUS: f32 = 0.05;
const SIDES: [u32; 2] = [1024, 4096];
const ROUNDS: usize = 3;

fn filters() -> Vec<(&'static str, Node)> {
    let curvature = Curvature::new("field").radius(RADIUS);
    vec![
        ("Gaussian", Blur::new("field").radius(RADIUS).into()),
        ("directional blur", Blur::directional("field", 40.0).radius(RADIUS).into()),
        ("slope blur", Blur::slope("field", "field").radius(RADIUS).into()),
        ("occlusion", OcclusionFromHeight::new("field").radius(RADIUS).into()),
        ("distance", Distance::new("field").into()),
        ("erode", Erode::new("field").radius(RADIUS).into()),
        ("dilate", Dilate::new("field").radius(RADIUS).into()),
        ("Laplacian curvature", curvature.clone().into()),
        ("blurred curvature", curvature.kind(CurvatureKind::Blurred).into()),
        ("edge detect", EdgeDetect::new("field").radius(RADIUS).into()),
        ("normal", NormalFromHeight::new("field").into()),
    ]
}

fn compiled(filter: Node, side: u32) -> Box<dyn Executable> {
    let graph = MaterialGraph::builder("bench:filter")
        .node("field", Buffer::new(Noise::value().period(16)))
        .output(PbrOutput::new().roughness(filter));
    let mut options = Options::default();
    (options.size, options.only) = (Some(Size::new(side, side)), vec!["orm".to_owned()]);
    let program = matbake_bake::lower(&Graph::from(graph.build().expect("a valid graph")), &options);
    widest().compile(&program.expect("the graph lowers"), Inline).expect("the program compiles")
}

fn main() {
    // A buffer of a buffer would be shared with it, so the copy does one subtraction.
    let copies = SIDES.map(|side| compiled(Buffer::new(Invert::new("field")).into(), side));
    println!("| filter | side | ms | copy, ms | ratio | ns per texel |\n|---|---|---|---|---|---|");
    for (name, filter) in filters() {
        for (side, copy) in SIDES.into_iter().zip(&copies) {
            let filter = compiled(filter.clone(), side);
            let [filter, copy] = best_times(ROUNDS, [&|| run(&*filter, Inline), &|| run(&**copy, Inline)]);
            let per_texel = filter * 1e6 / f64::from(side * side);
            println!("| {name} | {side} | {filter:.1} | {copy:.1} | {:.1} | {per_texel:.1} |", filter / copy);
        }
    }
}

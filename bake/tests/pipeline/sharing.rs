//! Work that two passes have in common, and filters over flat planes.

use std::fmt::Write;
use std::num::NonZeroUsize;

use matbake_bake::share::{Terms, shared};
use matbake_bake::{Backend, BakeCache, BakeError, Baker, Resources, programs};
use matbake_graph::nodes::*;
use matbake_graph::{Graph, MaterialGraph, PbrOutput};
use matbake_ir::{Alu, Op, Program, Verified};

use crate::support::*;

/// The height's plane and the roughness both compute its noise.
fn stone() -> Graph {
    let output = PbrOutput::new().height(math(MathOp::Mul, "grain", "grain")).normal_strength(0.1).roughness("grain");
    built(MaterialGraph::builder("test:stone").node("grain", Noise::perlin().period(128).octaves(2)).output(output))
}

/// Two passes that each compute `chains` values of `length` ops from `start`. The second mixes them
/// into a read of the first one's plane, so that none of its own work can move.
fn twice(start: &str, chains: usize, length: usize) -> Verified {
    let mut common =
        format!("x = x\ny = y\nfour = const u32 4\nzero = const u32 0\ncourse = shr y four\nstart = {start}\n");
    for chain in 0..chains {
        writeln!(common, "k{chain} = const u32 {}\nc{chain}_0 = iadd start k{chain}", 2 * chain + 3)
            .expect("room in a string");
        (0..length).for_each(|at| {
            writeln!(common, "c{chain}_{} = imul c{chain}_{at} k{chain}", at + 1).expect("room in a string")
        });
    }
    let fold = |first: &str| {
        let step = |chain: usize| format!("s{} = xor s{chain} c{chain}_{length}\n", chain + 1);
        format!("pass 256x256\n{common}s0 = {first}\n{}", (0..chains).map(step).collect::<String>())
    };
    let (first, second) = (fold("iadd x x"), fold("tap p0 four zero"));
    let text = format!("matbake-ir 1\n{first}plane p0 = s{chains}\n{second}output sum = s{chains}\n");
    text.parse::<Program>().expect("valid text").verify().expect("a valid program")
}

fn products(program: &Verified, pass: usize) -> usize {
    program.kernels()[pass].steps.iter().filter(|step| step.op() == Op::Alu(Alu::IMul)).count()
}

#[test]
fn only_what_is_worth_a_plane_gets_one() {
    let long = shared(&twice("xor x y", 2, 200), Terms::default()).unwrap().unwrap();
    assert_eq!((long.planes().len(), products(&long, 0), products(&long, 1)), (3, 400, 0));
    assert!(shared(&twice("xor x y", 20, 10), Terms::default()).unwrap().is_none());
}

#[test]
fn what_the_jit_hoists_is_computed_again() {
    for start in ["iadd x four", "iadd y four", "xor course x"] {
        assert!(shared(&twice(start, 2, 2000), Terms::default()).unwrap().is_none(), "{start}");
    }
}

#[test]
fn extra_planes_keep_to_their_budget() {
    let program = twice("xor x y", 6, 200);
    let planes = |terms: Terms| shared(&program, terms).unwrap().map_or(1, |shared| shared.planes().len());
    assert_eq!(planes(Terms { extra_planes: 6, ..Terms::default() }), 7);
    assert!(planes(Terms { extra_planes: 5, ..Terms::default() }) <= 6);
    assert!(planes(Terms { peak_bytes: 3 * 4 * 256 * 256, ..Terms::default() }) <= 3);
}

#[test]
fn a_long_chain_is_shared_on_a_small_stack() {
    let program = twice("xor x y", 1, 30_000);
    let run = move || products(&shared(&program, Terms::default()).unwrap().unwrap(), 1);
    assert_eq!(std::thread::Builder::new().stack_size(1 << 17).spawn(run).unwrap().join().unwrap(), 0);
}

#[test]
fn a_bake_that_fits_only_without_sharing_is_baked_without() {
    let (graph, options) = (stone(), sized(512, 512));
    let (expected, report) = bake(&graph, &options);
    let program = programs(&graph, &options).unwrap().remove(0);
    assert!(3 * program.program().ops() < 2 * report.ops && report.programs_compiled == 1, "{report:?}");

    let mut resources = Resources::default();
    (resources.backend, resources.threads, resources.max_memory) = (Backend::Interp, NonZeroUsize::new(1), Some(0));
    let (textures, report) = loop {
        match Baker::new(&resources).unwrap().prepare(&graph, &options).unwrap().textures() {
            Err(BakeError::Memory { needed, .. }) => resources.max_memory = Some(needed),
            baked => break baked.unwrap(),
        }
    };
    assert!(textures == expected && report.programs_compiled == 2);
}

/// With a cache each plane is a program of its own, so that nothing is folded across them.
#[test]
fn filters_over_a_flat_plane_leave_no_pass_and_the_same_bits() {
    let blurred = Blur::new(Blur::new(0.3).radius(0.45)).radius(0.02);
    let graph = of_output(PbrOutput::new().roughness(blurred).metallic(Erode::new(0.7).radius(0.2)));
    let (baker, options, cache) = (baker(Backend::Interp, 1), sized(64, 48), BakeCache::default());
    assert_eq!(programs(&graph, &options).unwrap()[0].kernels().len(), 1);
    let prepare = || baker.prepare(&graph, &options).unwrap();
    let [folded, computed] = [prepare(), prepare().with_cache(&cache)].map(|bake| bake.planes().unwrap().0);
    for port in ["roughness", "metallic"] {
        assert_eq!(folded[port].lanes(), computed[port].lanes(), "{port}");
    }
}

//! What validates, tiles: in random graphs, each node with a period has the same values one repeat apart.
//!
//! Every node is tested, and not only the outputs, since a resampler or a plane that wraps would
//! hide a seam in what it reads. Planes hold white noise here, in which any misread texel shows.

use std::collections::BTreeSet;

use matbake_conformance::MaterialCase;
use matbake_graph::nodes::{Decompose, Math, MathOp, Noise, Uv, Warp};
use matbake_graph::plan::{Plan, PlanePlan};
use matbake_graph::{Graph, Material, MaterialGraph, Period, Request, describe, nodes};
use matbake_interp::Interpreter;
use matbake_ir::build::PassBuilder;
use matbake_ir::expr::Expr;
use matbake_ir::{Backend, Parallelism, Program, Size, Target};
use serde_json::json;

use crate::materials::CASES;
use crate::wiring::Wiring;

/// The points tested in one repeat. The sides are powers of two, so that uv + 1 is exact.
const POINTS: Size = Size::new(16, 16);

/// Where in its texel each point is. Off centre, it is seldom on the very edge of a node's cell.
const PHASE: [f32; 2] = [95.0 / 256.0, 161.0 / 256.0];

/// These add something inexact to the coordinate before they wrap it, and the sum rounds differently
/// in each repeat. All other nodes must give the same bits.
const ROUNDING: [&str; 7] =
    ["Transform", "Resample", "Warp", "DirectionalWarp", "IntensityWarp", "GradientWarp", "Tile"];

/// Four units in the last place of a coordinate from 2 to 4.
const NUDGE: f32 = 1.0 / (1 << 20) as f32;

/// Under [`ROUNDING`], a value may differ by this share of the greater of 1 and itself, plus twice
/// what a [`NUDGE`] of the coordinate changes it by.
const SLACK: f32 = 1.0 / (1 << 16) as f32;

/// The lanes of `expr` at [`POINTS`], over `repeats`² repeats that begin at `origin`.
fn values(expr: &Expr, plan: &Plan, origin: [f32; 2], repeats: u32) -> Vec<Vec<f32>> {
    let [width, height] = [POINTS.width, POINTS.height].map(|side| side as f32);
    let [u, v] = [origin[0] + PHASE[0] / width, origin[1] + PHASE[1] / height];
    let coordinate = |name: &str| {
        format!(
            "texel = texel\nwidth = const {width:?}\nheight = const {height:?}\nsize = vec2 width height\n\
             u = const {u:?}\nv = const {v:?}\nfirst = vec2 u v\nalong = div texel size\n{name} = add along first"
        )
    };
    let expr = rewritten(expr, |name, op| (op == ["uv"]).then(|| coordinate(name)));

    let mut program = Program::default();
    for id in 0..PlanePlan::lane_id(plan.planes.len(), 0).0 {
        let pass = PassBuilder::new(plan.planes[id as usize / PlanePlan::MAX_LANES].size);
        let mixed = ((pass.x() * 0x9e37_79b1) ^ (pass.y() * 0x85eb_ca6b)) + id;
        let noise = (((mixed ^ (mixed >> 15)) * 0xc2b2_ae35) >> 16).to_float() / 65536.0;
        pass.store(Target::Plane(matbake_ir::PlaneId(id)), noise.value());
        pass.finish(&mut program);
    }
    let pass = PassBuilder::new(Size::new(POINTS.width * repeats, POINTS.height * repeats));
    for (number, lane) in expr.expand(&pass, usize::MAX).unwrap().concat().into_iter().enumerate() {
        pass.store(Target::Output(format!("lane{number}")), lane.value());
    }
    pass.finish(&mut program);
    program.prune();
    let lanes = Interpreter.evaluate(&program.verify().unwrap(), Parallelism::Inline).unwrap();
    lanes.into_iter().map(|lane| lane.into_iter().map(f32::from_bits).collect()).collect()
}

/// `expr` with the lines that `replace` gives for some ops, from their names and their words.
fn rewritten(expr: &Expr, replace: impl Fn(&str, &[&str]) -> Option<String>) -> Expr {
    let line = |line: &str| {
        let replaced = line.split_once(" = ").and_then(|(name, op)| replace(name, &op.split(' ').collect::<Vec<_>>()));
        replaced.unwrap_or_else(|| line.to_owned()) + "\n"
    };
    expr.to_string().lines().map(line).collect::<String>().parse().unwrap()
}

/// Compares the unit square with the eight repeats around it.
fn check(expr: &Expr, plan: &Plan, may_round: bool) -> Result<(), String> {
    let (width, height) = (POINTS.width as usize, POINTS.height as usize);
    let nudged = std::cell::LazyCell::new(|| {
        [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]]
            .map(|signs| values(expr, plan, signs.map(|sign| sign * NUDGE), 1))
    });
    for (lane, image) in values(expr, plan, [-1.0; 2], 3).iter().enumerate() {
        for (at, &there) in image.iter().enumerate() {
            let (column, row) = (at % (3 * width), at / (3 * width));
            let (x, y) = (column % width, row % height);
            let here = image[(y + height) * 3 * width + x + width];
            let is_rounding = || {
                let moved = nudged.iter().map(|lanes| (lanes[lane][y * width + x] - here).abs()).fold(0.0, f32::max);
                (there - here).abs() <= SLACK * here.abs().max(1.0) + 2.0 * moved
            };
            if there != here && !(may_round && is_rounding()) {
                let repeat = [column / width, row / height].map(|repeat| repeat as i32 - 1);
                return Err(format!("lane {lane} at point ({x}, {y}) is {here}, but {there} in the repeat {repeat:?}"));
            }
        }
    }
    Ok(())
}

/// Nothing if a bake refuses the node.
fn plan_of(material: &Material, id: &str, size: Size, seed: u64) -> Option<Plan> {
    let request = Request::new(size, seed, 5000).of_node(id);
    Graph::from(material.clone()).lower(&request).ok()
}

/// Calls `test` for each node that claims to tile, with its kind, its plan, whether it may round
/// and a description. What reads `Uv` as a value, or runs code, makes no such claim.
fn for_each_tiled_node(cases: &[MaterialCase], mut test: impl FnMut(&'static str, &Plan, bool, &dyn Fn() -> String)) {
    for (number, case) in cases.iter().enumerate() {
        let wiring = Wiring::of(&case.library);
        for (key, material) in case.library.build_all().unwrap() {
            for (id, node) in &material.graph().nodes {
                let upstream = wiring.upstream(&key, &json!({ "Node": id }));
                let reads = |kinds: &[&str]| upstream.iter().any(|(kind, _)| kinds.contains(kind));
                let tiles =
                    material.port(id).is_some_and(|signal| signal.period != Period::Free) && !reads(&["Uv", "Glsl"]);
                let size = [Size::new(32, 32), Size::new(64, 16)][number % 2];
                if let Some(plan) = tiles.then(|| plan_of(&material, id, size, case.options.seed)).flatten() {
                    let described = || format!("case {number}, `{id}` of {}", json!(material));
                    test(node.name(), &plan, reads(&ROUNDING), &described);
                }
            }
        }
    }
}

#[test]
fn what_validates_tiles() {
    let (mut tested, mut exact, mut all, mut failures) = (BTreeSet::new(), 0, 0, Vec::new());
    for_each_tiled_node(&CASES[..500], |kind, plan, may_round, described| {
        let seam = check(&plan.expr, plan, may_round).err();
        failures.extend(seam.map(|seam| format!("{kind}: {seam}; {}", described())));
        tested.insert(kind);
        (exact, all) = (exact + usize::from(!may_round), all + 1);
    });
    println!("{all} nodes were tested, {exact} of them bit for bit");
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    let untested: Vec<&str> = describe::kinds()
        .filter(|kind| !kind.is_an_image())
        .map(|kind| kind.name)
        .filter(|name| !tested.contains(name))
        .collect();
    assert_eq!(untested, ["Uv", "Glsl", "WorldPos", "WorldNormal", "Triplanar", "WorldMask", "Comment"]);
}

/// The same nodes with their wrapping taken out: a hash of the bare cell, and no `fract`.
#[test]
fn unwrapped_nodes_fail() {
    let mut caught = BTreeSet::new();
    for_each_tiled_node(&CASES[..300], |kind, plan, may_round, _| {
        let unwrap = |name: &str, op: &[&str]| match op {
            ["hash", seed, point, _] => {
                Some(format!("{name}_period = const 0.0\n{name} = hash {seed} {point} {name}_period"))
            }
            ["fract", x] => Some(format!("{name} = max {x} {x}")),
            _ => None,
        };
        if !caught.contains(kind) && check(&rewritten(&plan.expr, unwrap), plan, may_round).is_err() {
            caught.insert(kind);
        }
    });
    let families = describe::FAMILIES.iter().filter(|(family, _)| ["Generators", "Resamplers"].contains(family));
    let wrapping = families.flat_map(|(_, kinds)| kinds.iter().map(|kind| kind.name));
    assert_eq!(wrapping.filter(|kind| !caught.contains(kind)).collect::<Vec<_>>(), ["Uv"]);
}

/// `Uv` makes a valid graph with a seam of any size, which shows how small a one is noticed.
#[test]
fn a_faint_seam_fails() {
    let seam = |step: f32, may_round: bool| {
        let ramp = Math::new(MathOp::Mul, Decompose::new(Uv::new(), nodes::Channel::G), step);
        let warped = Warp::new(Noise::perlin().period(4), Noise::value().period(3).seed(1));
        let material =
            MaterialGraph::builder("seam").node("sum", Math::new(MathOp::Add, warped, ramp)).build().unwrap();
        let plan = plan_of(&material, "sum", POINTS, 0).unwrap();
        check(&plan.expr, &plan, may_round)
    };
    assert_eq!(seam(0.0, true), Ok(()));
    assert!(seam(0.0, false).is_err(), "a warp no longer rounds, so it can be held to the same bits");
    assert!(seam(2.0 * SLACK, true).is_err());
}

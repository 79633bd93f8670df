//! The generators reach what they should, and their outputs can show a fault.

use std::collections::BTreeSet;

use matbake_conformance::{random_graph, random_program, with_inputs};
use matbake_graph::Graph;
use matbake_interp::Interpreter;
use matbake_ir::{Alu, Backend, Guards, Kernel, LoopSpan, Op, Parallelism, Type, Verified, domain};
use serde_json::Value as Json;

use crate::path;

fn programs() -> impl Iterator<Item = Verified> {
    (0..1000).map(|case| random_program(3, case))
}

/// The percentage of the images of this type in which no value fills nine tenths, and in which
/// fewer than half of the texels are `stuck`.
fn lively_percent(programs: impl Iterator<Item = Verified>, ty: Type, stuck: fn(u32) -> bool) -> usize {
    let (mut lively, mut all) = (0, 0);
    for program in programs {
        let images =
            with_inputs(&program, |inputs| Interpreter.evaluate_on(&program, inputs, Parallelism::Inline)).unwrap();
        for (mut image, _) in images.into_iter().zip(program.outputs()).filter(|(_, output)| output.ty == ty) {
            image.sort_unstable();
            let commonest = image.chunk_by(PartialEq::eq).map(<[u32]>::len).max().unwrap();
            let stuck = image.iter().filter(|&&texel| stuck(texel)).count();
            lively += usize::from(10 * commonest < 9 * image.len() && 2 * stuck < image.len());
            all += 1;
        }
    }
    println!("{lively} of {all} {ty} outputs are lively");
    100 * lively / all
}

#[test]
fn outputs_of_programs_are_not_mostly_constant_or_saturated() {
    assert!(
        lively_percent(programs(), Type::F32, |bits| bits == 0 || f32::from_bits(bits).abs() == domain::LARGEST) >= 85
    );
    assert!(lively_percent(programs(), Type::U32, |bits| bits == 0 || bits == u32::MAX) >= 85);
}

#[test]
fn outputs_of_graphs_are_not_mostly_constant_or_saturated() {
    let graphs = (0..300).map(|case| Graph::from_json(&random_graph(3, case)).unwrap());
    let programs = graphs.map(|graph| matbake_bake::lower(&graph, &Default::default()).unwrap());
    let black_or_white = |texel: u32| [0, 0xff_ffff].contains(&(texel & 0xff_ffff));
    assert!(lively_percent(programs, Type::U32, black_or_white) >= 70);
}

/// For each value, 1 if it depends on the column, plus 2 if on the row.
fn rates(kernel: &Kernel) -> Vec<u8> {
    kernel.steps.iter().fold(Vec::new(), |mut rates, step| {
        let own = u8::from(step.op() == Op::X) + 2 * u8::from(step.op() == Op::Y);
        rates.push(step.args().iter().fold(own, |rate, arg| rate | rates[arg.index()]));
        rates
    })
}

#[test]
fn every_op_comes_at_every_rate_and_with_and_without_guards() {
    let mut seen = std::collections::HashSet::new();
    for program in programs() {
        for kernel in program.kernels() {
            seen.extend(kernel.steps.iter().zip(rates(kernel)).map(|(step, rate)| (step.op(), rate, step.guards)));
        }
    }
    for &alu in Alu::ALL {
        for rate in 0..4 {
            assert!(seen.contains(&(Op::Alu(alu), rate, Guards::NONE)), "{alu:?} at rate {rate}");
        }
        assert!(seen.contains(&(Op::Alu(alu), 3, alu.guards())), "{alu:?} with every guard");
    }
}

/// The most computed values that are alive at once.
fn pressure(kernel: &Kernel) -> usize {
    let (mut alive, mut most) = (BTreeSet::new(), 0);
    for (at, step) in kernel.steps.iter().enumerate().rev() {
        alive.remove(&at);
        alive.extend(step.args().iter().filter(|&&arg| !kernel.step(arg).uniform).map(|arg| arg.index()));
        most = most.max(alive.len());
    }
    most
}

#[test]
fn awkward_kernels_come_now_and_then() {
    let kernels: Vec<Kernel> = programs().flat_map(|program| program.kernels().to_vec()).collect();
    let count = |has: fn(&Kernel) -> bool| kernels.iter().filter(|kernel| has(kernel)).count();
    assert!(count(|kernel| kernel.size.width == 1) >= 10);
    assert!(count(|kernel| kernel.size.height == 1) >= 10);
    assert!(count(|kernel| kernel.size.width > 256) >= 50);
    assert!(count(|kernel| kernel.size.bands() > 1) >= 100);
    assert!(count(|kernel| kernel.size.width > 256 && kernel.size.bands() > 1) >= 5);
    assert!(count(|kernel| kernel.loops.len() > 1) >= 30);
    assert!(count(|kernel| kernel.steps.len() > 500) >= 5);
    assert!(count(|kernel| pressure(kernel) > 32) >= 50);
    assert!(count(|kernel| kernel.outputs.is_empty()) >= 50);

    let reads_an_input = |program: &Verified| {
        program.planes()[..program.program().inputs.len()].iter().any(|input| input.writer < program.kernels().len())
    };
    assert!(programs().filter(reads_an_input).count() >= 150);
}

#[test]
fn control_flow_of_each_kind_comes_often() {
    let kernels: Vec<Kernel> = programs().flat_map(|program| program.kernels().to_vec()).collect();
    let count = |has: fn(&Kernel, &LoopSpan) -> bool| {
        kernels.iter().filter(|kernel| kernel.all_loops().any(|span| has(kernel, span))).count()
    };
    assert!(count(|_, span| span.is_branch()) >= 100);
    assert!(count(|_, span| span.is_branch() && !span.inner.is_empty()) >= 30);
    assert!(count(|_, span| span.rounds > 1 && span.active.is_some()) >= 100);
    assert!(count(|_, span| span.rounds > 1 && span.inner.iter().any(|inner| inner.rounds > 1)) >= 80);
    assert!(count(|kernel, span| kernel.loops_around(span.counter.index()).count() >= 4) >= 10);
    assert!(count(|kernel, span| span.active.is_none() && kernel.steps[span.carries.start].ty == Type::Mask) >= 60);
    let taps_in_a_nest = |kernel: &Kernel, span: &LoopSpan| {
        span.inner.iter().flat_map(LoopSpan::steps).any(|at| matches!(kernel.steps[at].op(), Op::Tap(_)))
    };
    assert!(count(taps_in_a_nest) >= 20);
}

#[test]
fn graphs_and_the_suite_use_every_node() {
    let mut generated = BTreeSet::new();
    for case in 0..200 {
        let graph: Json = serde_json::from_str(&random_graph(3, case)).unwrap();
        generated
            .extend(graph["nodes"].as_array().unwrap().iter().map(|node| node["type"].as_str().unwrap().to_owned()));
    }
    let pinned = std::fs::read_to_string(path("tests/suite-hashes.txt")).unwrap();
    let in_suite: BTreeSet<String> =
        pinned.lines().filter_map(|line| Some(line.split_once(" nodes/")?.1.into())).collect();
    let of_format = "const uv uv-transform noise worley gradient checker bricks ramp blend threshold invert levels \
                     height-to-normal";
    let of_format: BTreeSet<String> = of_format.split(' ').map(String::from).collect();
    assert_eq!(generated, of_format);
    assert_eq!(in_suite, of_format);
}

/// Pinned, so that a seed and case from one platform are known to repeat on another.
#[test]
fn cases_are_the_same_everywhere() {
    let lowered = |case| matbake_bake::lower(&Graph::from_json(&random_graph(3, case)).unwrap(), &Default::default());
    let sizes: usize = (0..50).map(|case| lowered(case).unwrap().outputs()[0].size.texels()).sum();
    let keys = programs().take(200).fold(0, |keys, program| keys ^ program.program().key());
    assert_eq!((keys, sizes), (14_429_971_378_361_975_383, 9002));
}

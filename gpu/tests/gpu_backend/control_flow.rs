//! Nested loops, early exits and branches, within a shader and across dispatches.

use matbake_gpu::{Limits, wgsl};
use matbake_ir::{Alu, Backend, Op, Parallelism, Size, Value, Verified};

use crate::device::{self, assert_exact, assert_exact_at_any_limits};
use crate::raw_builder::RawBuilder;

/// Loops of these rounds, one within another. A texel enters each and leaves it by its own noise, after at most `taken` rounds.
/// The innermost body has `mixes` steps that read every counter, and each level reads a value from outside the nest.
fn nest(size: Size, rounds: &[u32], taken: u32, mixes: usize) -> Verified {
    fn level(
        builder: &mut RawBuilder,
        rounds: &[u32],
        taken: u32,
        mixes: usize,
        read: &[Value],
        first: Value,
    ) -> Value {
        let Some((&own, inner)) = rounds.split_first() else {
            return read.iter().cycle().take(mixes).fold(first, |value, &term| builder.mix(value, term));
        };
        let enters = builder.with_int(Alu::ULt, first, 15 << 28);
        builder.repeat_while(own, enters, first, |builder, counter, carry| {
            let before = builder.mix(carry, read[0]);
            let after = level(builder, inner, taken, mixes, &[read, &[counter]].concat(), before);
            let last = builder.with_int(Alu::And, read[0], taken - 1);
            (builder.alu(Alu::ULt, &[counter, last]), builder.mix(after, carry))
        })
    }
    let mut builder = RawBuilder::new(size);
    let [outside, first] = [1, 2].map(|seed| builder.noise(seed));
    let result = level(&mut builder, rounds, taken, mixes, &[outside], first);
    builder.output(result);
    builder.finish()
}

#[test]
fn a_nest_that_fits_is_one_shader_with_breaks_and_ifs() {
    let program = nest(Size::new(21, 3), &[5, 1, 3], 4, 4);
    let text = wgsl(&program).unwrap();
    let count = |part: &str| text.matches(part).count();
    assert_eq!([count("@compute"), count("for (var"), count("{ break; }"), count("    if v")], [1, 2, 2, 1], "{text}");
    assert_exact_at_any_limits(&program);
}

/// With low limits the body takes several shaders, and so every level is counted by the host.
#[test]
fn a_long_body_sees_the_counters_of_all_the_loops_around_it() {
    assert_exact_at_any_limits(&nest(Size::new(21, 3), &[3, 1, 5, 2], 4, 90));
}

/// The worst case is 2²⁶ rounds, and the run only ends in time because the host learns that no texel is left.
#[test]
fn the_host_leaves_a_nest_once_no_texel_is_active() {
    assert_exact_at_any_limits(&nest(Size::new(13, 2), &[2048, Op::MAX_ROUNDS], 4, 60));
}

/// Lavapipe counts the rounds of a nest together too.
#[test]
fn a_nest_runs_more_rounds_than_one_shader_may() {
    let mut builder = RawBuilder::new(Size::new(9, 2));
    let mut value = builder.noise(1);
    for [outer, inner] in [[5400, 2], [300, 300], [3, Op::MAX_ROUNDS]] {
        value = builder.repeat(outer, &[value], |builder, outer, carries| {
            let first = builder.mix(carries[0], outer);
            builder.repeat(inner, &[first], |builder, inner, carries| vec![builder.mix(carries[0], inner)])
        })[0];
    }
    builder.output(value);
    // With no bound on ops, only the bound on rounds cuts these nests up.
    let limits = Limits { invocation_ops: u64::MAX, ..Limits::PORTABLE };
    let Some(gpu) = device::open(|options| options.limits = Some(limits)) else { return };
    assert_exact(&gpu, &builder.finish());
}

/// The carries are set by several stages, and the last round of a texel must reach them all.
#[test]
fn a_texel_that_leaves_still_sets_every_carry() {
    let mut builder = RawBuilder::new(Size::new(9, 2));
    let noise = builder.noise(1);
    let enters = builder.with_int(Alu::ULt, noise, 3 << 30);
    let results = builder.repeat(3, &[[enters].as_slice(), &[noise; 40]].concat(), |builder, round, carries| {
        let last = builder.with_int(Alu::And, noise, 3);
        let goes_on = builder.alu(Alu::ULt, &[round, last]);
        let mut nexts = vec![builder.alu(Alu::Both, &[carries[0], goes_on])];
        for (&carry, step) in carries[1..].iter().zip(1..) {
            let moved = builder.with_int(Alu::IAdd, carry, step);
            nexts.push(builder.alu(Alu::ISelect, &[carries[0], moved, carry]));
        }
        nexts
    });
    let all = results[1..].iter().fold(noise, |sum, &result| builder.mix(sum, result));
    builder.output(all);
    assert_exact_at_any_limits(&builder.finish());
}

#[test]
fn the_deepest_nest_compiles_on_a_small_stack() {
    let program = nest(Size::new(9, 2), &[2; Op::MAX_NESTING], 1, 2);
    let work = move || {
        wgsl(&program).unwrap();
        // A texel takes one round of each, but the planner must allow for them all, and so splits the nest.
        let branches = nest(Size::new(9, 2), &[1; Op::MAX_NESTING], 1, 2);
        assert_eq!(wgsl(&branches).unwrap().matches("@compute").count(), 1);
        // `assert_exact` compiles on the pool's stacks.
        for (gpu, program) in device::shared().into_iter().flat_map(|gpu| [(gpu, &program), (gpu, &branches)]) {
            gpu.compile(program, Parallelism::Inline).unwrap();
            assert_exact(gpu, program);
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(work).unwrap().join().unwrap();
}

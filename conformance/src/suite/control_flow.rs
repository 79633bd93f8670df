//! Loops within loops, loops that a backend may leave early, and branches.

use matbake_ir::{Alu, Bounds, Op, Size, Table, Value, Verified};

use super::Case;
use crate::raw_builder::RawBuilder;

/// Wider than two of the widest vectors, with a ragged end, and of two bands.
const SIZE: Size = Size::new(69, 34);

pub(super) fn cases() -> Vec<Case> {
    let cases = [
        ("nested", nested()),
        ("exits", exits()),
        ("near-misses", near_misses()),
        ("branches", branches()),
        ("formed", formed()),
        ("deepest", deepest()),
        ("pressure", pressure()),
        ("ranges", ranges()),
        ("longest", longest()),
    ];
    cases.into_iter().map(|(name, program)| (format!("control/{name}"), program)).collect()
}

/// `sum` with a term mixed in, so that the order and number of the terms show.
fn mixed(s: &RawBuilder, sum: Value, term: Value) -> Value {
    s.alu(Alu::IAdd, &[s.with_int(Alu::IMul, sum, 31), s.as_int(term)])
}

/// Masks that leave a backend's vectors all clear, all set, mixed, and set in a single lane at each place.
fn masks(s: &RawBuilder) -> [(&'static str, Value); 7] {
    [
        ("none", s.mask(false)),
        ("all", s.mask(true)),
        ("left", s.with_int(Alu::ULt, s.x(), 19)),
        ("top", s.with_int(Alu::ULt, s.y(), 5)),
        ("one", s.alu(Alu::IEq, &[s.with_int(Alu::And, s.x(), 31), s.y()])),
        ("last", s.with_int(Alu::IEq, s.x(), SIZE.width - 1)),
        ("half", s.with_int(Alu::ULt, s.noise(9), 1 << 31)),
    ]
}

/// A value of each rate.
fn rates(s: &RawBuilder) -> [Value; 5] {
    [s.int(3), s.x(), s.y(), s.with_int(Alu::Shr, s.y(), 3), s.noise(0)]
}

/// Taps, lookups and loads by inner and outer counters, with code before, between and after two inner loops.
fn nested() -> Verified {
    let s = RawBuilder::new(SIZE);
    let plane = s.plane(s.fraction(s.noise(0)));
    s.begin_pass(SIZE);
    let results = s.repeat(3, &[s.float(0.0), s.noise(1)], |down, outer| {
        let weight = s.lookup(Table::floats([0.25, 0.5, 0.3]), down);
        let row = s.repeat(4, &[outer[0]], |across, inner| {
            let both = s.alu(Alu::IAdd, &[s.with_int(Alu::IMul, down, 4), across]);
            let entry = s.lookup(Table::floats((0..12).map(|at| 1.0 / (at + 2) as f32)), both);
            let taps = [[across, down], [down, down], [both, s.int(0)]].map(|offset| s.push(Op::Tap(plane), &offset));
            let factors = [weight, entry, s.alu(Alu::FromI32, &[across])];
            let terms = taps.into_iter().zip(factors).map(|(tap, factor)| s.alu(Alu::Mul, &[tap, factor]));
            vec![terms.fold(inner[0], |sum, term| s.alu(Alu::Add, &[sum, term]))]
        });
        let hash = s.repeat(2, &[mixed(&s, outer[1], row[0]), down], |middle, swapped| {
            let innermost = s.repeat(3, &[swapped[0]], |last, sum| {
                let loaded = s.push(Op::Load(plane), &[s.with_int(Alu::And, sum[0], 63), last]);
                vec![[loaded, down, middle, last, outer[1]].into_iter().fold(sum[0], |sum, term| mixed(&s, sum, term))]
            });
            vec![swapped[1], innermost[0]]
        });
        vec![s.with_float(Alu::Mul, row[0], 0.75), s.checksum(hash)]
    });
    s.output("blurred", results[0]);
    s.output("hash", results[1]);
    s.finish()
}

/// Texels that enter by each mask, and leave after a number of rounds that has each rate.
fn exits() -> Verified {
    let s = RawBuilder::new(SIZE);
    let (rates, noise) = (rates(&s), s.noise(1));
    for (name, enters) in masks(&s) {
        let results = rates.map(|rate| {
            let last = s.with_int(Alu::And, rate, 7);
            s.repeat_while(6, enters, &[noise, s.float(0.5)], |counter, carries| {
                let updates = vec![mixed(&s, carries[0], counter), s.with_float(Alu::Mul, carries[1], 1.7)];
                (s.alu(Alu::ULt, &[counter, last]), updates)
            })
        });
        s.output(name, s.checksum(results.concat()));
    }
    // The inner loop is left in another round each time, and its results say when the outer one is.
    let marched = s.repeat_while(5, s.mask(true), &[noise], |outer, carries| {
        let enters = s.with_int(Alu::ULt, s.alu(Alu::Xor, &[s.y(), outer]), 20);
        let inner = s.repeat_while(4, enters, carries, |inner, carries| {
            (s.alu(Alu::ULt, &[inner, outer]), vec![s.scramble(mixed(&s, carries[0], inner))])
        });
        (s.with_int(Alu::ULt, inner[1], 3 << 30), vec![s.checksum(inner)])
    });
    s.output("marched", s.checksum(marched));
    s.finish()
}

/// Loops whose first carry is a mask that is clear in whole rows, and that still need all their rounds.
fn near_misses() -> Verified {
    let s = RawBuilder::new(Size::new(37, 4));
    let (enters, noise) = (s.with_int(Alu::IEq, s.y(), 1), s.noise(0));
    for miss in 0..9 {
        let results = s.repeat(4, &[enters, noise, s.mask(true)], |counter, carries| {
            let (active, sum, flag) = (carries[0], carries[1], carries[2]);
            let (updated, is_late) = (mixed(&s, sum, counter), s.with_int(Alu::IEq, counter, 2));
            let mut nexts = vec![active, s.select(active, updated, sum), flag];
            let (place, next) = match miss {
                0 => (0, s.alu(Alu::Either, &[active, is_late])),
                1 => (0, s.alu(Alu::Both, &[is_late, flag])),
                2 => (0, s.mask(true)),
                3 => (1, updated),
                4 => (1, s.select(active, sum, updated)),
                5 => (1, s.select(active, updated, counter)),
                6 => (1, s.select(flag, updated, sum)),
                7 => (2, s.mask(false)),
                _ => (2, s.alu(Alu::Both, &[flag, active])),
            };
            nexts[place] = next;
            nexts
        });
        s.output(miss, s.checksum(results));
    }
    s.finish()
}

/// A branch on each mask, with values of each rate computed inside it, that keeps a value of each rate where it is not taken.
fn branches() -> Verified {
    let s = RawBuilder::new(SIZE);
    let read = s.parameters(&[Bounds::new(0.0, 1.0)]);
    let by_parameter = ("parameter", s.with_float(Alu::Lt, read(0), 0.5));
    for (name, taken) in masks(&s).into_iter().chain([by_parameter]) {
        let mut firsts = rates(&s);
        firsts.rotate_left(1);
        let results = s.repeat_while(1, taken, &firsts, |_, _| {
            let scaled = |rate| s.as_int(s.alu(Alu::Mul, &[s.alu(Alu::FromU32, &[rate]), read(0)]));
            (s.mask(true), rates(&s).map(scaled).to_vec())
        });
        s.output(name, s.checksum(results));
    }
    drop(read);
    s.finish()
}

/// Branches as the builder forms them: both sides of a select, one within another, around a loop and inside one.
fn formed() -> Verified {
    let s = RawBuilder::new(SIZE);
    let costly = |from: Value, salt: f32| {
        (0..3).fold(from, |value, _| {
            s.alu(Alu::Sqrt, &[s.with_float(Alu::Div, s.with_float(Alu::Add, value, salt), 0.7)])
        })
    };
    let [.., (_, left), (_, top), (_, one), _, (_, half)] = masks(&s);
    let texel = s.fraction(s.noise(0));
    let looped = s.repeat(3, &[texel], |counter, carries| {
        let is_taken = s.alu(Alu::ULt, &[s.y(), s.with_int(Alu::IMul, counter, 9)]);
        vec![s.select(is_taken, costly(carries[0], 1.0), carries[0])]
    });
    let shared = costly(texel, 2.0);
    let inner = s.select(one, costly(shared, 3.0), s.select(top, looped[0], shared));
    s.output("nested", s.select(left, inner, costly(texel, 4.0)));
    let is_large = s.with_float(Alu::Lt, costly(texel, 5.0), 3.7);
    s.output("mask", s.select(half, s.select(is_large, s.x(), s.y()), s.int(7)));
    let program = s.finish().with_branches().expect("forming branches keeps a program well formed");
    debug_assert!(program.kernels()[0].all_loops().filter(|span| span.is_branch()).count() >= 5);
    program
}

/// As deep a nest as a program may have.
fn deepest() -> Verified {
    fn nest(s: &RawBuilder, depth: usize, first: Value) -> Value {
        if depth == Op::MAX_NESTING {
            return s.scramble(first);
        }
        let enters = s.with_int(Alu::ULt, s.y(), (Op::MAX_NESTING + 2 - depth) as u32);
        let results = s.repeat_while(if depth % 8 == 3 { 2 } else { 1 }, enters, &[first], |counter, carries| {
            (s.mask(true), vec![mixed(s, nest(s, depth + 1, carries[0]), counter)])
        });
        results[1]
    }
    let s = RawBuilder::new(Size::new(5, 28));
    s.output("sum", nest(&s, 0, s.noise(0)));
    s.finish()
}

/// More carries than registers in each of two loops, and as many values that outlive both, whether or not they are entered.
fn pressure() -> Verified {
    const COUNT: usize = 36;
    let s = RawBuilder::new(Size::new(37, 6));
    let noise = s.noise(0);
    let held = Vec::from_iter((0..COUNT as u32).map(|salt| s.with_int(Alu::IMul, noise, 2 * salt + 1)));
    let shuffled =
        |a: &[Value], b: &[Value]| Vec::from_iter((0..COUNT).map(|at| mixed(&s, a[(at + 7) % COUNT], b[at])));
    let results = s.repeat_while(3, s.with_int(Alu::ULt, s.y(), 5), &held, |outer, kept| {
        let inner = s.repeat_while(2, s.alu(Alu::ULt, &[outer, s.y()]), kept, |_, carries| {
            (s.with_int(Alu::ULt, s.x(), 9), shuffled(carries, &held))
        });
        (s.with_int(Alu::ULt, s.y(), 4), shuffled(&inner[1..], kept))
    });
    s.output("all", s.checksum(results.into_iter().chain(held)));
    s.finish()
}

/// Carries that reach a guard only after some rounds, so that a range which is too narrow would drop it.
fn ranges() -> Verified {
    let s = RawBuilder::new(Size::new(9, 2));
    let unit = s.fraction(s.noise(0));
    let moves = [
        (Alu::Add, 0.0, 3e17),
        (Alu::Sub, 1.0, 0.4),
        (Alu::Add, 16_777_216.0, 1.5),
        (Alu::Add, 0.0, 6e8),
        (Alu::Mul, 1.0, 1e-7),
    ];
    for (number, (alu, first, by)) in moves.into_iter().enumerate() {
        let by = s.with_float(Alu::Mul, unit, by);
        let results = s.repeat(3, &[s.float(first), s.int(u32::MAX - 9), s.int(0)], |_, outer| {
            s.repeat(4, outer, |_, carries| {
                let uses = [Alu::Sqrt, Alu::ToI32, Alu::Bits].map(|alu| s.alu(alu, &[carries[0]]));
                let seen = s.checksum(uses.into_iter().chain([s.alu(Alu::FromBits, &[carries[1]]), carries[2]]));
                vec![s.alu(alu, &[carries[0], by]), s.alu(Alu::IAdd, &[carries[1], s.x()]), seen]
            })
        });
        s.output(number, s.checksum(results));
    }
    s.finish()
}

/// Some drivers end all loops once an invocation has taken 65,535 rounds. One texel here takes more.
fn longest() -> Verified {
    let s = RawBuilder::new(Size::new(2, 1));
    let results = s.repeat_while(1100, s.mask(true), &[s.noise(0)], |outer, carries| {
        let inner = s.repeat(64, carries, |inner, carries| vec![mixed(&s, carries[0], inner)]);
        (s.alu(Alu::ULt, &[outer, s.with_int(Alu::IMul, s.x(), 1090)]), vec![mixed(&s, inner[0], outer)])
    });
    s.output("sum", results[1]);
    s.finish()
}

//! Planes that are made by rounds.

use std::ops::ControlFlow;
use std::sync::Mutex;

use matbake_bake::{Backend, BakeCache, BakeError, Options, Size, planes};
use matbake_graph::plan::{Filter, PlanePlan};
use matbake_graph::{Graph, Request};

use crate::front_end::{Writer, here, lanes, refusal, written};
use crate::support::baker;

const SIZE: Size = Size::new(9, 70);

fn columns(writer: &mut Writer<'_>) -> usize {
    writer.plane(writer.size, |pass| vec![pass.x().to_float()])
}

/// Adds the round's number in each round.
fn sum(writer: &mut Writer<'_>, first: usize, last_round: u32) -> usize {
    let open = writer.plan.open_iteration(first, 1..=last_round);
    let next = writer.plane(writer.size, |pass| vec![here(pass, open.previous()) + open.round_number(pass)]);
    writer.plan.close_iteration(open, next, None)
}

fn summing(last_round: u32) -> Graph {
    written(SIZE, 1, move |writer| {
        let first = columns(writer);
        let last = sum(writer, first, last_round);
        writer.show(last);
    })
}

fn by_column(value: impl Fn(usize) -> f32) -> [Vec<f32>; 1] {
    [(0..SIZE.texels()).map(|at| value(at % SIZE.width as usize)).collect()]
}

#[test]
fn each_round_reads_the_last_and_its_own_number() {
    for rounds in [0, 1, 2, 300] {
        assert_eq!(lanes(&summing(rounds)), by_column(|x| (x as u32 + rounds * (rounds + 1) / 2) as f32), "{rounds}");
    }
}

#[test]
fn the_body_may_have_planes_of_other_sizes_and_filters_and_read_from_outside() {
    let graph = |is_unrolled: bool| {
        written(SIZE, 2, move |writer| {
            let outside = writer.plane(SIZE, |pass| vec![pass.uv()[1]]);
            let round = |writer: &mut Writer<'_>, previous: usize| {
                let read = writer.plan.sample(previous);
                let coarse = writer.plan.rasterise(read, Size::new(4, 5));
                let spread = writer.plan.filter(previous, Filter::Dilate { radius: 0.12 });
                let next = writer.plan.sample(coarse) * 0.5 + writer.plan.sample(spread) * writer.plan.sample(outside);
                writer.plan.rasterise(next, SIZE)
            };
            let first = writer.plane(SIZE, |pass| pass.uv().to_vec());
            let last = if is_unrolled {
                (0..5).fold(first, |previous, _| round(writer, previous))
            } else {
                let open = writer.plan.open_iteration(first, 1..=5);
                let next = round(writer, open.previous());
                writer.plan.close_iteration(open, next, None)
            };
            let read = writer.plan.sample(last);
            writer.plan.output("out", &[read]);
        })
    };
    assert_eq!(lanes(&graph(false)), lanes(&graph(true)));
}

#[test]
fn it_ends_after_the_first_round_in_which_nothing_moves_by_the_threshold() {
    let halving = |threshold: f32| {
        lanes(&written(SIZE, 1, move |writer| {
            let first = columns(writer);
            let open = writer.plan.open_iteration(first, 1..=10);
            let next = writer.plane(SIZE, |pass| vec![here(pass, open.previous()) * 0.5]);
            let last = writer.plan.close_iteration(open, next, Some(threshold));
            writer.show(last);
        }))
    };
    // The last column moves by 4, 2, 1 and ½.
    assert_eq!(halving(1.0), by_column(|x| x as f32 / 16.0));
    assert_eq!(halving(1.01), by_column(|x| x as f32 / 8.0));
    assert_eq!(halving(0.0), by_column(|x| x as f32 / 1024.0));
}

#[test]
fn iterations_nest_and_follow_one_another() {
    let graph = written(SIZE, 1, |writer| {
        let first = columns(writer);
        let before = sum(writer, first, 2);
        let outer = writer.plan.open_iteration(before, 3..=5);
        let apart = sum(writer, first, 3);
        let inner = writer.plan.open_iteration(outer.previous(), 1..=2);
        let next = writer.plane(SIZE, |pass| {
            let product = outer.round_number(pass) * inner.round_number(pass);
            vec![here(pass, inner.previous()) + here(pass, outer.previous()) + here(pass, apart) + product]
        });
        let within = writer.plan.close_iteration(inner, next, None);
        let next = sum(writer, within, 2);
        let last = writer.plan.close_iteration(outer, next, None);
        let after = sum(writer, last, 2);
        writer.show(after);
    });
    let outer_round = |x: usize, before: usize, outer: usize| {
        (1..=2).fold(before, |sum, inner| sum + before + x + 6 + outer * inner) + 3
    };
    assert_eq!(lanes(&graph), by_column(|x| ((3..=5).fold(x + 3, |sum, round| outer_round(x, sum, round)) + 3) as f32));
}

#[test]
fn rounds_that_shrink_are_planes_of_their_own_until_the_size_settles() {
    let graph = written(Size::new(4, 4), 1, |writer| {
        let greatest = |writer: &mut Writer<'_>, previous: usize, side: u32| {
            writer.plane(Size::new(side, side), |pass| {
                let at =
                    |[x, y]: [u32; 2]| pass.load(PlanePlan::lane_id(previous, 0), [pass.x() * 2 + x, pass.y() * 2 + y]);
                vec![at([0, 0]).max(at([1, 0])).max(at([0, 1]).max(at([1, 1])))]
            })
        };
        let first = writer.plane(Size::new(32, 32), |pass| vec![(pass.x() + pass.y()).to_float()]);
        let settled = [16, 8, 4].into_iter().fold(first, |previous, side| greatest(writer, previous, side));
        let open = writer.plan.open_iteration(settled, 4..=13);
        let next = greatest(writer, open.previous(), 4);
        let last = writer.plan.close_iteration(open, next, None);
        writer.show(last);
    });
    assert_eq!(lanes(&graph), [[62.0; 16]]);
}

#[test]
fn the_count_of_rounds_changes_neither_the_code_nor_the_memory() {
    let costs = [2, 200].map(|rounds| {
        let memory = Mutex::new(0);
        let note = |bytes| *memory.lock().unwrap() = bytes;
        let bake = baker(Backend::Interp, 1).prepare(&summing(rounds), &Options::default()).unwrap();
        let (_, report) = bake.before_allocating(&note).planes().unwrap();
        (report.programs_compiled, report.ops, memory.into_inner().unwrap())
    });
    assert_eq!(costs[0], costs[1]);
    assert!(costs[0].2 >= 3 * 4 * SIZE.texels() as u64, "the first picture, the previous and the next");
}

#[test]
fn progress_rises_through_the_rounds_and_can_cancel_them() {
    let shares = Mutex::new(Vec::new());
    let progress = |share: f64| {
        shares.lock().unwrap().push(share);
        if share < 0.5 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let bake = baker(Backend::Interp, 1).prepare(&summing(100), &Options::default()).unwrap();
    assert!(matches!(bake.on_progress(&progress).planes(), Err(BakeError::Cancelled)));
    let shares = shares.into_inner().unwrap();
    assert!(shares.windows(2).all(|pair| (0.0..0.03).contains(&(pair[1] - pair[0]))), "{shares:?}");
}

#[test]
fn a_cache_keeps_the_last_picture_under_a_key_that_has_the_rounds() {
    let cache = BakeCache::new(1 << 24);
    let bake = |rounds| baker(Backend::Interp, 1).prepare(&summing(rounds), &Options::default()).unwrap();
    let cached = |rounds| {
        let (planes, report) = bake(rounds).with_cache(&cache).planes().unwrap();
        (planes["out"].lanes()[0][0], report.planes_computed)
    };
    assert_eq!([cached(4), cached(4), cached(5)], [(10.0, 2), (10.0, 0), (15.0, 1)]);
    assert_ne!(bake(4).identity(), bake(5).identity());
    assert!(planes::rasterise_wanted(bake(4), &[1]).unwrap_err().to_string().contains("in each round"));
}

#[test]
fn a_plan_prints_its_iterations() {
    let plan = summing(7).lower(&Request::new(SIZE, 0, 10_000).of_channels(&["out"])).unwrap().to_string();
    assert!(plan.contains("from plane 0, rounds 1..=7 of plane 1 to plane 3"), "{plan}");
}

#[test]
fn ill_formed_iterations_are_refused() {
    assert!(refusal(&summing(65537)).contains("at most 65536 rounds"));
    let faulty = |fault: &'static str| {
        refusal(&written(SIZE, 1, move |writer| {
            let first = columns(writer);
            let open = writer.plan.open_iteration(first, 1..=300);
            let previous = open.previous();
            let next = match fault {
                "size" => writer.plane(Size::new(2, 2), |pass| vec![pass.uv()[0]]),
                "rounds" => sum(writer, previous, 300),
                _ => sum(writer, previous, 2),
            };
            let last = writer.plan.close_iteration(open, next, None);
            let shown = match fault {
                "escape" => next,
                "capture" => {
                    let later = writer.plan.open_iteration(last, 1..=2);
                    writer.plan.close_iteration(later, next, None)
                }
                _ => last,
            };
            writer.output("out", |pass| vec![pass.load(PlanePlan::lane_id(shown, 0), [pass.x(), pass.y()])]);
        }))
    };
    assert!(faulty("size").contains("of one size"));
    assert!(faulty("rounds").contains("at most 65536 rounds"));
    assert!(faulty("escape").contains("read outside") && faulty("capture").contains("read outside"));
}

//! Bakes of plans that call routines, with their loops and branches.

use std::sync::Arc;

use matbake_bake::{Backend, BakeCache, Baker, Options, Resources, Size, programs};
use matbake_graph::plan::{Check, ImageContent, ImagePlane, Picture, PlanePlan};
use matbake_graph::{File, Graph, GraphError};
use matbake_images::{Channels, Pixels};
use matbake_interp::Interpreter;
use matbake_ir::build::{Float, PassBuilder, Scalar};
use matbake_ir::{Alu, BackendError, Executable, Op, Parallelism, Verified};

use crate::front_end::{here, lanes, refusal, written};
use crate::support::baker;

/// Costly, and different at every texel. Each of its `length` steps has one square root.
fn chain<'b>(from: Float<'b>, length: usize) -> Float<'b> {
    (0..length).fold(from, |value, _| (value + 0.37).sqrt())
}

fn slant(pass: &PassBuilder) -> Float<'_> {
    pass.uv()[0] * 0.7 + pass.uv()[1] * 0.3
}

/// Two loops, one in the other, of which the inner ends sooner at some texels if it `may_end_early`.
fn nested<'b>(pass: &'b PassBuilder, from: Float<'b>, rounds: u32, may_end_early: bool) -> Float<'b> {
    let float = |scalar| if let Scalar::Float(float) = scalar { float } else { panic!("it is a float") };
    let inner = |value: Float<'b>| {
        let open = pass.open_loop(rounds, Some(pass.mask(true)), &[Scalar::Float(value)]);
        let next = chain(float(open.carries()[0]), 1) * slant(pass);
        let goes_on = if may_end_early { next.lt(0.6) } else { pass.mask(true) };
        float(open.close(goes_on, &[Scalar::Float(next)]).0[0])
    };
    pass.repeat(rounds, &[from], |_, carried| vec![inner(carried[0]) + 0.1])[0]
}

/// A plane and the last pass, which both compute `field`. The last also reads the plane, one texel along.
fn twice(field: fn(&PassBuilder, f32) -> Float<'_>, side: u32) -> Graph {
    written(Size::new(side, side), 2, move |writer| {
        let plane = writer.plane(writer.size, |pass| vec![field(pass, 0.3) * 0.5]);
        writer.output("out", |pass| vec![field(pass, 0.6), pass.tap(PlanePlan::lane_id(plane, 0), [1, 0])]);
    })
}

/// For each pass, its square roots and its loops.
fn census(graph: &Graph) -> Vec<(usize, usize)> {
    let program = programs(graph, &Options::default()).unwrap().remove(0);
    let count = |kernel: &matbake_ir::Kernel| {
        (kernel.steps.iter().filter(|step| step.op() == Op::Alu(Alu::Sqrt)).count(), kernel.all_loops().count())
    };
    program.kernels().iter().map(count).collect()
}

#[test]
fn passes_share_a_loop_and_the_branch_after_it() {
    fn field(pass: &PassBuilder, _: f32) -> Float<'_> {
        let looped = nested(pass, slant(pass), 3, true);
        looped.lt(0.4).select(chain(looped, 10), 0.25)
    }
    assert_eq!(census(&twice(field, 256)), [(11, 3), (0, 0)]);
    let alone = lanes(&written(Size::new(256, 256), 1, |writer| writer.output("out", |pass| vec![field(pass, 0.0)])));
    assert_eq!(lanes(&twice(field, 256))[0], alone[0]);
}

#[test]
fn work_that_both_passes_would_skip_is_not_shared() {
    fn field(pass: &PassBuilder, edge: f32) -> Float<'_> {
        slant(pass).lt(edge).select(chain(slant(pass), 10), 0.25)
    }
    assert_eq!(census(&twice(field, 256)), [(10, 1), (10, 1)]);
}

#[test]
fn variants_with_loops_and_branches_get_their_own_bits_from_one_cache() {
    for has_loop in [false, true] {
        let variant = move |edge: f32| {
            written(Size::new(256, 256), 1, move |writer| {
                writer.output("out", |pass| {
                    let from = if has_loop { nested(pass, slant(pass) * edge, 2, true) } else { chain(slant(pass), 8) };
                    vec![slant(pass).lt(edge).select(chain(from + edge, 5), from)]
                });
            })
        };
        let (cache, baker) = (BakeCache::new(1 << 26), baker(Backend::Cranelift, 1));
        for edge in [0.3, 0.45, 0.6, 0.7] {
            let bake = || baker.prepare(&variant(edge), &Options::default()).unwrap();
            assert_eq!(bake().with_cache(&cache).planes().unwrap().0, bake().planes().unwrap().0, "{edge}");
        }
    }
}

/// An outside backend that was written before loops could nest.
struct Unnesting;

impl matbake_ir::Backend for Unnesting {
    fn name(&self) -> &str {
        "unnesting"
    }

    fn compile(&self, program: &Verified, parallelism: Parallelism) -> Result<Box<dyn Executable>, BackendError> {
        assert!(program.kernels().iter().flat_map(|kernel| &kernel.loops).all(|span| span.inner.is_empty()));
        Interpreter.compile(program, parallelism)
    }
}

#[test]
fn an_outside_backend_gets_no_nested_loop_in_a_pass_or_an_iteration() {
    let graph = written(Size::new(16, 40), 1, |writer| {
        let first = writer.plane(writer.size, |pass| vec![nested(pass, slant(pass), 3, true)]);
        let open = writer.plan.open_iteration(first, 1..=3);
        let next = writer.plane(writer.size, |pass| vec![nested(pass, here(pass, open.previous()), 2, true)]);
        let last = writer.plan.close_iteration(open, next, None);
        writer.show(last);
    });
    let mut resources = Resources::default();
    resources.custom_backend = Some(Arc::new(Unnesting));
    let bake = Baker::new(&resources).unwrap().prepare(&graph, &Options::default()).unwrap();
    assert_eq!(bake.spot_checking(true).planes().unwrap().0["out"].lanes(), lanes(&graph));
}

#[test]
fn loops_that_are_sure_to_take_hours_are_refused_and_those_that_may_end_are_not() {
    let looping = |may_end_early| {
        written(Size::new(512, 512), 1, move |writer| {
            writer.output("out", |pass| vec![nested(pass, slant(pass), 8192, may_end_early)]);
        })
    };
    assert!(refusal(&looping(false)).contains("ops for each texel"));
    programs(&looping(true), &Options::default()).unwrap();

    let iterating = |threshold| {
        written(Size::new(512, 512), 1, move |writer| {
            let first = writer.plane(writer.size, |pass| vec![slant(pass)]);
            let open = writer.plan.open_iteration(first, 1..=60_000);
            let next = writer.plane(writer.size, |pass| vec![nested(pass, here(pass, open.previous()), 30, false)]);
            let last = writer.plan.close_iteration(open, next, threshold);
            writer.show(last);
        })
    };
    assert!(refusal(&iterating(None)).contains("ops for each texel"));
    programs(&iterating(Some(0.01)), &Options::default()).unwrap();
}

/// Stripes one texel wide.
fn stripes() -> ImagePlane {
    let pixels = Pixels::new(Size::new(64, 64), Channels::Grey, [0_u8, 255].repeat(32 * 64)).unwrap();
    let mut image = ImagePlane::new(Picture::new(&File::from_pixels("a.png", pixels)).unwrap(), "image");
    image.content = ImageContent::Data;
    image
}

#[test]
fn what_a_routine_reads_is_checked() {
    let faulty = |fault: &'static str| {
        refusal(&written(Size::new(8, 8), 1, move |writer| {
            let small = writer.plane(Size::new(4, 4), |pass| vec![slant(pass)]);
            writer.plan.image(stripes());
            let load = |position, lane| {
                writer.call(writer.size, |pass| vec![pass.load(PlanePlan::lane_id(position, lane), [pass.x(); 2])])
            };
            let terms = match fault {
                "lane" => load(small, 1),
                "plane" => load(9, 0),
                "image" => load(small + 1, 0),
                "tap" => writer.call(writer.size, |pass| vec![here(pass, small)]),
                _ => writer.call(Size::new(4, 4), |pass| vec![slant(pass)]),
            };
            writer.plan.output("out", &terms);
        }))
    };
    assert!(faulty("lane").contains("a lane that no earlier plane has"));
    assert!(faulty("plane").contains("read before it is made"));
    assert!(faulty("image").contains("can only be sampled"));
    assert!(faulty("tap").contains("taps a plane"));
    assert!(faulty("pass").contains("a pass of another size"));
}

#[test]
fn an_image_is_averaged_by_how_far_a_routine_shrinks_it() {
    let through = |side: u32, repeats: f32| {
        lanes(&written(Size::new(side, side), 1, move |writer| {
            let pass = PassBuilder::new(Size::new(1, 1));
            let routine = pass.routine(&[0, 1].map(|axis| (pass.argument(axis) * pass.argument(2)).fract())).unwrap();
            let point = writer.builder.call(&routine, &[writer.builder.uv(), writer.builder.term(repeats)]);
            let red = writer.plan.image(stripes())[0].at(writer.builder.vec2(point[0], point[1]));
            writer.plan.output("out", &[red]);
        }))
        .remove(0)
    };
    assert!(through(64, 3.0).iter().all(|grey| (grey - 0.5).abs() < 0.1), "the stripes alias");
    // Where the fraction wraps, the image is no more shrunken than elsewhere.
    let enlarged = through(256, 2.0);
    assert!(enlarged.iter().all(|grey| (grey - 0.5).abs() > 0.24), "the stripes are blurred");
}

#[test]
fn a_check_fails_the_bake_with_the_least_error_that_any_texel_has() {
    let outcome = |place: &'static str, from_row: u32| {
        let graph = written(Size::new(4, 100), 1, move |writer| {
            let errors = || ["first", "second", "third"].map(|name| GraphError::new("loop", name)).to_vec();
            // From that row on it asks for the third error, and at the last row for the second.
            let number = writer
                .call(writer.size, |pass| vec![pass.y().lt(from_row).select(0.0, pass.y().lt(99).select(3.0, 2.0))]);
            let check = |here| Check::new(if place == here { number[0] } else { writer.builder.term(0.0) }, errors());
            let checks = ["plane", "unread", "iteration", "other", "maps"].map(check);
            let [of_plane, of_unread, of_iteration, other, of_maps] = checks;
            let first = writer.plan.rasterise_checked(&[writer.builder.uv().lane(0)], writer.size, of_plane);
            writer.plan.rasterise_checked(&[writer.builder.uv()], writer.size, of_unread);
            let open = writer.plan.open_iteration(first, 1..=2);
            let next = writer.plan.sample(open.previous()) + 1.0;
            let next = writer.plan.rasterise_checked(&[next], writer.size, of_iteration);
            let last = writer.plan.close_iteration(open, next, None);
            writer.plan.check(other);
            writer.show(last);
            writer.plan.check(of_maps);
        });
        let cache = BakeCache::new(1 << 20);
        let [first, again] = [0; 2].map(|_| {
            let bake = baker(Backend::Interp, 2).prepare(&graph, &Options::default()).unwrap().with_cache(&cache);
            bake.planes().map(|(ports, _)| (ports.len(), ports["out"].lanes()[0][0])).map_err(|error| error.to_string())
        });
        assert_eq!(first, again, "a plane that failed was kept");
        first
    };
    for place in ["plane", "iteration", "maps"] {
        assert_eq!(outcome(place, 5), Err("loop: second".into()), "{place}");
        assert_eq!(outcome(place, 100), Ok((1, 2.125)), "{place}");
    }
    assert_eq!(outcome("unread", 5), Ok((1, 2.125)));
}

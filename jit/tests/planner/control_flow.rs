//! How loops and branches are planned, and that the code really leaves them.

use matbake_ir::build::{Int, Mask, PassBuilder, Scalar};
use matbake_ir::{Backend, Parallelism, Program, Size, Target, Verified};
use matbake_jit::{Cranelift, Isa, Listing, Rate, Wide};

use crate::program;

fn finished(pass: PassBuilder) -> Verified {
    let mut program = Program::default();
    pass.finish(&mut program);
    program.verify().expect("a valid program")
}

fn backends() -> Vec<Box<dyn Backend>> {
    let wide = [Isa::Avx2, Isa::Avx512].into_iter().filter(|isa| isa.is_supported()).map(Wide::new);
    let wide = wide.flat_map(|wide| [wide, wide.starved()]).map(|wide| Box::new(wide) as Box<dyn Backend>);
    wide.chain([Cranelift::default(), Cranelift::starved()].map(|one| Box::new(one) as _)).collect()
}

/// A loop that carries one integer. `body` gives its new value, and whether the loop goes on.
fn repeat<'b>(
    pass: &'b PassBuilder,
    (rounds, active): (u32, Option<Mask<'b>>),
    first: Int<'b>,
    body: impl FnOnce(Int<'b>, Int<'b>) -> (Int<'b>, Mask<'b>),
) -> Int<'b> {
    let int = |scalars: Vec<Scalar<'b>>| if let Scalar::Int(int) = scalars[0] { int } else { panic!("types are kept") };
    let open = pass.open_loop(rounds, active, &[Scalar::Int(first)]);
    let (updated, goes_on) = body(open.counter(), int(open.carries()));
    int(open.close(goes_on, &[Scalar::Int(updated)]).0)
}

fn churned(value: Int<'_>, times: u32) -> Int<'_> {
    (0..times).fold(value, |value, _| value * value + 1)
}

/// Taking every round would keep this test going for days.
#[test]
fn loops_end_once_no_texel_of_the_image_needs_them() {
    for times in [1, 700] {
        let pass = PassBuilder::new(Size::new(37, 120));
        let (x, y) = (pass.x(), pass.y());
        // No texel has `left` 0, which is what lanes past the edge could hold.
        let (left, always) = (x * 3 + 1, (x ^ y).lt(1000));
        let sum = repeat(&pass, (8192, Some(always)), y, |outer, sum| {
            // It would go on at the texels that have left the outer loop.
            let has_left = pass.int(2).lt(outer + (x & 1));
            let sum = repeat(&pass, (8192, Some(always)), sum, |inner, sum| {
                (churned(sum, times), left.equals(0) | has_left | inner.lt(1))
            });
            (sum, left.equals(0) | (outer + (x & 1)).lt(2))
        });
        pass.store(Target::Output("sum".into()), sum.value());
        let program = finished(pass);
        let churn =
            |x: u32, y| (0..2 * (3 - x % 2) * times).fold(y, |sum: u32, _| sum.wrapping_mul(sum).wrapping_add(1));
        let expected = Vec::from_iter((0..120).flat_map(|y| (0..37).map(move |x| churn(x, y))));
        for backend in backends() {
            assert!(backend.evaluate(&program, Parallelism::Inline).unwrap()[0] == expected, "{}", backend.name());
        }
    }
}

#[test]
fn a_long_body_is_cut_into_loops_that_the_driver_repeats() {
    let pass = PassBuilder::new(Size::new(64, 64));
    let start = pass.x() ^ pass.y();
    let sum = repeat(&pass, (20, Some(start.lt(40))), start, |outer, sum| {
        let sum =
            repeat(&pass, (3, None), churned(sum, 200), |inner, sum| (sum * (outer * 3 + inner), pass.mask(true)));
        let sum = repeat(&pass, (1, Some(sum.lt(99))), sum, |_, sum| (churned(sum, 5), pass.mask(false)));
        (churned(sum, 100), sum.lt(1 << 30))
    });
    pass.store(Target::Output("sum".into()), sum.value());
    insta::assert_snapshot!(Cranelift::default().explain(&finished(pass), Listing::Plan).unwrap());
}

#[test]
fn a_branch_keeps_only_what_changes_at_every_texel() {
    use Rate::*;
    let steps = [
        ("x = x", Column),
        ("y = y", Row),
        ("four = const u32 4", Constant),
        ("taken = ult x y", Texel),
        ("once = loop 1", Texel),
        ("active = carry once taken", Texel),
        ("kept = carry once x", Texel),
        ("course = shr y four", Row),
        ("brick = xor x course", Band),
        ("grain = iadd brick y", Texel),
        ("chosen = iselect active grain kept", Texel),
        ("still = next active active", Texel),
        ("result = next kept chosen", Texel),
        ("round = loop 9", Band),
        ("sum = carry round x", Band),
        ("square = imul round round", Round),
        ("more = iadd sum square", Band),
        ("total = next sum more", Band),
    ];
    let program = program(&steps.map(|step| step.0).join("\n"));
    assert_eq!(Cranelift::default().rates(&program), [steps.map(|step| step.1)]);
    assert!(Cranelift::default().explain(&program, Listing::Plan).unwrap().contains("branch: 2 ops"));
}

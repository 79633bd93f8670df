//! Loops, branches and routines.

use matbake_interp::{Interpreter, PerTexel, trace};
use matbake_ir::build::{Float, Mask, PassBuilder, Scalar};
use matbake_ir::expr::{Builder, Expr};
use matbake_ir::{Backend, LoopSpan, Parallelism, Program, Size, Target, Verified};

use crate::{add_pass, first_output};

fn float(scalar: Scalar<'_>) -> Float<'_> {
    if let Scalar::Float(float) = scalar { float } else { panic!("a float was carried") }
}

fn finished(pass: PassBuilder) -> Program {
    let mut program = Program::default();
    pass.finish(&mut program);
    program
}

/// How many halvings or triplings take each column's number to 1, if that is at most `bound`.
fn collatz(pass: &PassBuilder, bound: u32) -> (Float<'_>, Mask<'_>) {
    let start = pass.x() + 1;
    let open = pass.open_loop(bound, Some(!start.equals(1)), &[Scalar::Int(start), Scalar::Float(pass.float(0.0))]);
    let [Scalar::Int(n), Scalar::Float(steps)] = open.carries()[..] else { panic!("the types are kept") };
    let next = (n & 1).equals(0).select_int(n >> 1, n * 3 + 1);
    let (last, unfinished) = open.close(!next.equals(1), &[Scalar::Int(next), Scalar::Float(steps + 1.0)]);
    (float(last[1]), unfinished)
}

#[test]
fn each_texel_leaves_a_loop_in_its_own_round() {
    let pass = PassBuilder::new(Size::new(100, 1));
    let (steps, unfinished) = collatz(&pass, 100);
    pass.store(Target::Output("steps".into()), unfinished.select(-1.0, steps).value());
    let program = finished(pass);
    assert!(program.clone().verify().expect("it is valid").kernels()[0].loops[0].active.is_some());

    let steps = |n: u32| {
        std::iter::successors(Some(n), |&n| (n > 1).then(|| if n % 2 == 0 { n / 2 } else { 3 * n + 1 })).count() - 1
    };
    let expected = Vec::from_iter((1..=100).map(steps).map(|steps| if steps > 100 { -1.0 } else { steps as f32 }));
    assert!(expected.contains(&-1.0));
    assert_eq!(first_output(program), expected);
}

#[test]
fn a_routine_keeps_its_loops_through_an_expression_and_its_text() {
    let size = Size::new(9, 1);
    let pass = PassBuilder::new(size);
    let routine = pass.routine(&[collatz(&pass, 50).0 * pass.argument(2), pass.argument(0)]).expect("it is valid");
    let b = Builder::new(10_000);
    let results = b.call(&routine, &[b.vec2(100.0, 0.0), b.term(2.0)]);
    let sum = results[0] + results[1];
    let expr = b.finish(&[sum]).expect("it is valid");
    assert_eq!(expr.to_string().parse::<Expr>().expect("it parses"), expr);
    assert!(expr.expand(&PassBuilder::new(Size::new(8, 1)), usize::MAX).is_err());

    let mut program = Program::default();
    add_pass(&mut program, size, Target::Output("out".into()), sum);
    assert_eq!(first_output(program), [100.0, 102.0, 114.0, 104.0, 110.0, 116.0, 132.0, 106.0, 138.0]);
}

/// Writes selects of costly values, and loops, within one another. Values are drawn again later, so that some are shared.
struct Writer<'b> {
    pass: &'b PassBuilder,
    random: fastrand::Rng,
    floats: Vec<Float<'b>>,
    masks: Vec<Mask<'b>>,
}

impl<'b> Writer<'b> {
    fn recent(&mut self) -> Float<'b> {
        let reach = if self.random.u8(..4) == 0 { self.floats.len() } else { 2 };
        self.floats[self.floats.len() - 1 - self.random.usize(..reach)]
    }

    fn mask(&mut self) -> Mask<'b> {
        let fresh = self.recent().fract().lt(self.random.f32());
        let old = self.random.choice(self.masks.iter().copied()).unwrap_or(fresh);
        self.masks.push([fresh, fresh, old, !old, old & fresh, old | fresh][self.random.usize(..6)]);
        self.masks[self.masks.len() - 1]
    }

    fn value(&mut self, depth: u32) -> Float<'b> {
        let value = match self.random.u8(..if depth == 0 { 2 } else { 7 }) {
            0 => (self.recent() * 3.0 + self.random.f32()).sin() / (self.recent().abs() + 1.0).sqrt(),
            1 => self.recent() * self.random.f32() - self.recent(),
            2 => self.value(depth - 1) + self.value(depth - 1),
            3 => self.repeat(depth),
            _ => self.mask().select(self.value(depth - 1), self.value(depth - 1)),
        };
        self.floats.push(value);
        value
    }

    fn repeat(&mut self, depth: u32) -> Float<'b> {
        let (active, first) =
            (self.random.bool().then(|| self.mask()), [Scalar::Float(self.recent()), Scalar::Mask(self.mask())]);
        let (open, visible) =
            (self.pass.open_loop(self.random.u32(1..5), active, &first), (self.floats.len(), self.masks.len()));
        let [Scalar::Float(carry), Scalar::Mask(flag)] = open.carries()[..] else { panic!("the types are kept") };
        self.floats.extend([open.counter().to_float(), carry]);
        self.masks.push(flag);
        let step = self.value(depth - 1);
        let updated = [carry + step, carry - step, carry.max(step), step, flag.select(carry + step, carry)];
        let updated = [Scalar::Float(updated[self.random.usize(..5)]), Scalar::Mask(self.mask())];
        let (last, unfinished) = open.close(self.mask(), &updated);
        self.floats.truncate(visible.0);
        self.masks.truncate(visible.1);
        self.masks.push(unfinished);
        float(last[0])
    }
}

fn random_program(seed: u64, has_branches: bool) -> Verified {
    let pass = PassBuilder::new(Size::new(7, 3));
    if has_branches {
        pass.allow_branches();
    }
    let [u, v] = pass.uv();
    let mut writer = Writer {
        pass: &pass,
        random: fastrand::Rng::with_seed(seed),
        floats: vec![u, u + v * 1.7, u * v],
        masks: vec![],
    };
    for name in ["a", "b"] {
        pass.store(Target::Output(name.into()), writer.value(4).value());
    }
    finished(pass).verify().unwrap_or_else(|error| panic!("seed {seed}: {error}"))
}

#[test]
fn branches_early_exits_and_unrolling_change_no_bit() {
    let (mut nested_branches, mut early_exits) = (0, 0);
    for seed in 0..150 {
        let (plain, branched) = (random_program(seed, false), random_program(seed, true));
        let expected = PerTexel.evaluate(&plain.fully_guarded(), Parallelism::Inline).expect("it runs");
        let within_ranges = |pass: usize, value, bits| {
            assert!(branched.kernels()[pass].step(value).range.contains(bits), "seed {seed}: {value}");
        };
        assert_eq!(trace(&branched, &[], within_ranges).expect("it runs"), expected, "seed {seed}");
        let rewritten = [Some(branched.optimised()), branched.unnested(1 << 20), branched.unrolled(1 << 20)];
        let rewritten = rewritten.map(|program| program.expect("it is small").verify().expect("it is valid"));
        assert!(rewritten[1].kernels()[0].loops.iter().all(|span| span.inner.is_empty()));
        assert!(rewritten[2].kernels()[0].loops.is_empty());
        for program in rewritten.iter().chain([&branched]) {
            assert_eq!(Interpreter.evaluate(program, Parallelism::Inline).expect("it runs"), expected, "seed {seed}");
        }
        let loops = || branched.kernels()[0].all_loops();
        nested_branches += loops().filter(|span| span.inner.iter().any(LoopSpan::is_branch)).count();
        early_exits += loops().filter(|span| span.active.is_some() && span.rounds > 1).count();
    }
    assert!(nested_branches > 50 && early_exits > 50, "{nested_branches} and {early_exits}");
}

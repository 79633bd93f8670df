//! Backends whose control flow has the faults that vector code generators have. The harness must catch each.

use std::ops::Range;

use matbake_conformance::{Fuzzer, compare};
use matbake_interp::{Interpreter, PerTexel};
use matbake_ir::cpu::{BandKernel, Plane, Rows, Runner};
use matbake_ir::{Alu, Backend, BackendError, Executable, Kernel, LoopSpan, Op, Parallelism, Type, Verified};

use crate::flawed::caught;
use crate::parse;

const LANES: usize = 4;
type Vector = [u32; LANES];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Flaw {
    /// The round in which the last lane leaves a loop is dropped.
    LeavesARoundEarly,
    /// The test of a branch overlooks the last lane.
    SkipsALonelyLane,
    /// An inner loop's counter goes on from where it was in the outer loop's last round.
    KeepsTheInnerCounter,
    /// Any first carry that is a mask is taken for an active mask.
    TrustsAnyMask,
    /// A loop that is never entered does not hand its carries on.
    LosesTheFirstValues,
    /// Sound control flow, but an exclusive or of 5 and 2 is wrong.
    MiscomputesSeven,
    None,
}

impl Backend for Flaw {
    fn name(&self) -> &str {
        "flawed"
    }

    fn runs_nested_loops(&self) -> bool {
        true
    }

    fn compile(&self, program: &Verified, parallelism: Parallelism) -> Result<Box<dyn Executable>, BackendError> {
        // It is quicker, and no flaw could show.
        if program.kernels().iter().all(|kernel| kernel.loops.is_empty()) {
            return Interpreter.compile(program, parallelism);
        }
        Ok(Box::new(Runner::new(program, |pass| Ok(Walk { flaw: *self, program: program.clone(), pass }))?))
    }
}

struct Walk {
    flaw: Flaw,
    program: Verified,
    pass: usize,
}

/// The first texel of a vector, and the planes.
type Place<'a> = ([u32; 2], &'a [Option<Plane>]);

impl Walk {
    fn kernel(&self) -> &Kernel {
        &self.program.kernels()[self.pass]
    }

    fn steps(&self, steps: Range<usize>, ([left, y], planes): Place<'_>, values: &mut [Vector]) {
        for (at, lane) in steps.flat_map(|at| (0..LANES).map(move |lane| (at, lane))) {
            let (step, x) = (&self.kernel().steps[at], (left + lane as u32).min(self.kernel().size.width - 1));
            let [a, b, c] = [0, 1, 2].map(|arg| step.args().get(arg).map_or(0, |arg| values[arg.index()][lane]));
            values[at][lane] = match step.op() {
                Op::Const(_, bits) => bits,
                Op::X => x,
                Op::Y => y,
                Op::Alu(Alu::Xor) if self.flaw == Flaw::MiscomputesSeven && (a, b) == (5, 2) => 8,
                Op::Alu(alu) => alu.eval(alu.guards(), [a, b, c]),
                Op::Lookup(table) => self.program.tables()[table.index()].lookup(a),
                Op::Load(plane) => Plane::get(planes, plane).load(a, b),
                Op::Tap(plane) => Plane::get(planes, plane).tap([x, y], [a, b])[0],
                Op::Loop(_) if self.flaw == Flaw::KeepsTheInnerCounter => values[at][lane],
                Op::Loop(_) => 0,
                Op::Carry | Op::Next => b,
            };
        }
    }

    fn body(&self, steps: Range<usize>, loops: &[LoopSpan], place: Place<'_>, values: &mut [Vector]) {
        let mut done = steps.start;
        for span in loops {
            self.steps(done..span.body.start, place, values);
            self.rounds(span, place, values);
            done = span.nexts.end;
        }
        self.steps(done..steps.end, place, values);
    }

    fn rounds(&self, span: &LoopSpan, place: Place<'_>, values: &mut [Vector]) {
        let is_trusted = self.flaw == Flaw::TrustsAnyMask && self.kernel().steps[span.carries.start].ty == Type::Mask;
        let tested = LANES - usize::from(self.flaw == Flaw::SkipsALonelyLane && span.is_branch());
        let is_done = |mask: Vector| (span.active.is_some() || is_trusted) && mask[..tested].iter().all(|&on| on == 0);
        if self.flaw == Flaw::LosesTheFirstValues && is_done(values[span.carries.start]) {
            return;
        }
        for _ in 0..span.rounds {
            if is_done(values[span.carries.start]) {
                break;
            }
            self.body(span.body.start..span.nexts.end, &span.inner, place, values);
            if self.flaw == Flaw::LeavesARoundEarly && span.rounds > 1 && is_done(values[span.nexts.start]) {
                values[span.carries.start] = values[span.nexts.start];
                break;
            }
            values.copy_within(span.nexts.clone(), span.carries.start);
            values[span.counter.index()] = values[span.counter.index()].map(|round| round + 1);
        }
        values.copy_within(span.carries.clone(), span.nexts.start);
    }
}

impl BandKernel for Walk {
    type Scratch = ();

    fn scratch(&self) {}

    fn run(&self, (): &mut (), rows: Range<u32>, planes: &[Option<Plane>], stores: &mut [Rows<'_>]) {
        let kernel = self.kernel();
        for (row, y) in rows.enumerate() {
            for x in (0..kernel.size.width).step_by(LANES) {
                let mut values = vec![[0; LANES]; kernel.steps.len()];
                self.body(0..values.len(), &kernel.loops, ([x, y], planes), &mut values);
                let length = LANES.min((kernel.size.width - x) as usize);
                for (rows, store) in stores.iter_mut().zip(&kernel.stores) {
                    rows.write(x as usize, row, &values[store.value.index()][..length]);
                }
            }
        }
    }
}

fn is_caught_and_shrunk(flaw: Flaw) {
    for seed in 1..=4 {
        let (finding, replayed, mismatch) = caught(&flaw, seed, 0..400, 24);
        assert_eq!(mismatch.inst.op(), Op::Next, "{finding}");
        assert_eq!(compare(&replayed, &PerTexel, Parallelism::Inline), Ok(None));
    }
}

#[test]
fn leaving_a_round_early_is_caught() {
    is_caught_and_shrunk(Flaw::LeavesARoundEarly);
}

#[test]
fn skipping_a_branch_that_one_lane_takes_is_caught() {
    is_caught_and_shrunk(Flaw::SkipsALonelyLane);
}

#[test]
fn an_inner_counter_that_is_not_reset_is_caught() {
    is_caught_and_shrunk(Flaw::KeepsTheInnerCounter);
}

#[test]
fn leaving_a_loop_with_no_active_mask_is_caught() {
    is_caught_and_shrunk(Flaw::TrustsAnyMask);
}

#[test]
fn losing_the_first_values_of_a_skipped_loop_is_caught() {
    is_caught_and_shrunk(Flaw::LosesTheFirstValues);
}

#[test]
fn without_a_flaw_nothing_is_found() {
    let report = Fuzzer::new(2).cases(0..100).run(&Flaw::None);
    assert!(report.findings.is_empty(), "{}", report.findings[0]);
}

/// Its exclusive or meets 5 and 2 only in round 2 of the inner loop, in round 1 of the outer, in column 4.
/// The error then spreads to all of the nest.
const NEST: &str = "matbake-ir 1
pass 6x1
  x = x
  zero = const u32 0
  two = const u32 2
  entered = ult two x
  outer = loop 3
  total = carry outer zero
  start = imul total two
  inner = loop 4
  active = carry inner entered
  sum = carry inner start
  doubled = iadd sum sum
  product = imul outer x
  nonzero = umin outer two
  place = iadd product nonzero
  mixed = xor place inner
  added = iadd doubled mixed
  kept = iselect active added sum
  still = next active active
  row = next sum kept
  grown = iadd row total
  result = next total grown
  output out = result
";

#[test]
fn a_wrong_op_is_named_inside_a_nest() {
    let mismatch = compare(&parse(NEST), &Flaw::MiscomputesSeven, Parallelism::Inline).unwrap().unwrap();
    assert_eq!(
        (mismatch.inst.op(), mismatch.texel, mismatch.expected, mismatch.found),
        (Op::Alu(Alu::Xor), [4, 0], 7, 8)
    );
}

#[test]
fn wrong_rounds_are_blamed_on_the_loop_that_takes_them() {
    let program = parse(NEST);
    let mismatch = compare(&program, &Flaw::KeepsTheInnerCounter, Parallelism::Inline).unwrap().unwrap();
    assert!(program.kernels()[0].loops[0].inner[0].nexts.contains(&mismatch.value.index()), "{mismatch}");
}

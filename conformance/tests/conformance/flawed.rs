//! Backends with the faults that real code generators have. The harness must catch each.
//!
//! Like a JIT's, their faults are only in code that runs for each texel.

use std::fmt::Debug;
use std::ops::Range;

use matbake_conformance::{Fault, Finding, Fuzzer, Mismatch, compare, run_suite};
use matbake_interp::Interpreter;
use matbake_ir::cpu::{BandKernel, Plane, Rows, Runner};
use matbake_ir::{Alu, Backend, BackendError, Executable, Kernel, Op, Parallelism, Step, Value, Verified, domain};

use crate::parse;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flaw {
    /// a · b + c rounds once.
    Fuses,
    /// (a + b) + c becomes a + (b + c).
    Reassociates,
    /// A quotient that should round away from 0 does not, and so is 1 ULP off.
    DividesOneUlpOff,
    /// The last vector of a ragged row is moved left to fit, but stored where it was.
    MisplacesLastVector,
    /// The first row of a band reads the row values of the row above.
    KeepsStaleRow,
    /// None, to show that the faults above are all that is wrong.
    None,
}

impl Backend for Flaw {
    fn name(&self) -> &str {
        "flawed"
    }

    fn runs_nested_loops(&self) -> bool {
        true
    }

    fn compile(&self, program: &Verified, _: Parallelism) -> Result<Box<dyn Executable>, BackendError> {
        let compile =
            |pass| Ok(Walk { flaw: *self, program: program.clone(), pass, rates: rates(&program.kernels()[pass]) });
        Ok(Box::new(Runner::new(program, compile)?))
    }
}

const COLUMN: u8 = 1;
const ROW: u8 = 2;
const TEXEL: u8 = COLUMN | ROW;

fn rates(kernel: &Kernel) -> Vec<u8> {
    let mut rates: Vec<u8> = Vec::new();
    for step in &kernel.steps {
        rates.push(match step.op() {
            Op::X => COLUMN,
            Op::Y => ROW,
            Op::Tap(_) | Op::Loop(_) => TEXEL,
            _ => step.args().iter().fold(0, |rate, arg| rate | rates[arg.index()]),
        });
    }
    rates
}

struct Walk {
    flaw: Flaw,
    program: Verified,
    pass: usize,
    rates: Vec<u8>,
}

impl Walk {
    fn kernel(&self) -> &Kernel {
        &self.program.kernels()[self.pass]
    }

    /// The wrong result of a step, if this flaw touches it.
    fn miscompute(&self, step: &Step, values: &[u32]) -> Option<f32> {
        let float = |value: Value| f32::from_bits(values[value.index()]);
        let (Op::Alu(alu), &[left, right]) = (step.op(), step.args()) else { return None };
        let inner = self.kernel().step(left);
        match (self.flaw, alu, inner.op(), inner.args()) {
            (Flaw::Fuses, Alu::Add, Op::Alu(Alu::Mul), &[a, b]) => Some(float(a).mul_add(float(b), float(right))),
            (Flaw::Reassociates, Alu::Add, Op::Alu(Alu::Add), &[a, b]) => Some(float(a) + (float(b) + float(right))),
            (Flaw::DividesOneUlpOff, Alu::Div, ..) => {
                let (rounded, exact) = (float(left) / float(right), f64::from(float(left)) / f64::from(float(right)));
                (f64::from(rounded).abs() > exact.abs()).then(|| f32::from_bits(rounded.to_bits() - 1))
            }
            _ => None,
        }
    }

    fn step(&self, at: usize, [x, y]: [u32; 2], planes: &[Option<Plane>], values: &[u32], hoisted: &[u32]) -> u32 {
        let (step, per_texel) = (&self.kernel().steps[at], self.rates[at] == TEXEL);
        // Away from the guards, so that rounding alone gives the flaw away.
        if per_texel && let Some(wrong) = self.miscompute(step, values).filter(|&x| x != 0.0 && domain::admit(x) == x) {
            return wrong.to_bits();
        }
        let read = |arg: &Value| match hoisted.get(arg.index()) {
            Some(&stale) if per_texel && self.rates[arg.index()] == ROW => stale,
            _ => values[arg.index()],
        };
        let [a, b, c] = std::array::from_fn(|arg| step.args().get(arg).map_or(0, read));
        match step.op() {
            Op::Const(_, bits) => bits,
            Op::X => x,
            Op::Y => y,
            Op::Alu(alu) => alu.eval(alu.guards(), [a, b, c]),
            Op::Lookup(table) => self.program.tables()[table.index()].lookup(a),
            Op::Load(plane) => Plane::get(planes, plane).load(a, b),
            Op::Tap(plane) => Plane::get(planes, plane).tap([x, y], [a, b])[0],
            Op::Loop(_) => 0,
            Op::Carry | Op::Next => b,
        }
    }

    /// Every value at one texel. `hoisted`, unless it is empty, overrides the row values.
    fn texel(&self, texel: [u32; 2], planes: &[Option<Plane>], hoisted: &[u32]) -> Vec<u32> {
        let (mut values, mut at) = (vec![0; self.rates.len()], 0);
        while at < values.len() {
            values[at] = self.step(at, texel, planes, &values, hoisted);
            let closed = self.kernel().loops_around(at).find(|span| at + 1 == span.nexts.end);
            at += 1;
            if let Some(span) = closed.filter(|span| values[span.counter.index()] + 1 < span.rounds) {
                values[span.counter.index()] += 1;
                values.copy_within(span.nexts.clone(), span.carries.start);
                at = span.body.start;
            }
        }
        values
    }
}

impl BandKernel for Walk {
    type Scratch = ();

    fn scratch(&self) {}

    fn run(&self, (): &mut (), rows: Range<u32>, planes: &[Option<Plane>], stores: &mut [Rows<'_>]) {
        const LANES: u32 = 4;
        let width = self.kernel().size.width;
        for (row, y) in rows.enumerate() {
            let is_stale = self.flaw == Flaw::KeepsStaleRow && row == 0 && y > 0;
            let hoisted = if is_stale { self.texel([0, y - 1], planes, &[]) } else { Vec::new() };
            for x in 0..width {
                let values = self.texel([x, y], planes, &hoisted);
                let is_moved = self.flaw == Flaw::MisplacesLastVector && width > LANES && x >= width / LANES * LANES;
                let moved = is_moved.then(|| self.texel([width - LANES + x % LANES, y], planes, &hoisted));
                for (rows, store) in stores.iter_mut().zip(&self.kernel().stores) {
                    let at = store.value.index();
                    rows.write(
                        x as usize,
                        row,
                        &[moved.as_ref().filter(|_| self.rates[at] == TEXEL).unwrap_or(&values)[at]],
                    );
                }
            }
        }
    }
}

/// The first finding among these cases, once it is shrunk, with its program as read back from its text and that one's mismatch.
pub fn caught(
    flaw: &(impl Backend + Debug),
    seed: u64,
    cases: Range<u64>,
    most_ops: usize,
) -> (Finding, Verified, Mismatch) {
    let report = Fuzzer::new(seed).cases(cases).max_findings(1).run(flaw);
    let finding = report.findings.into_iter().next().unwrap_or_else(|| panic!("seed {seed} missed it"));
    println!("{flaw:?}, shrunk to {} ops:\n{finding}", finding.program.ops());
    assert!(finding.program.ops() <= most_ops, "{finding}");

    let replayed = parse(&finding.to_string());
    let mismatch = compare(&replayed, flaw, Parallelism::Inline).unwrap().unwrap();
    (finding, replayed, mismatch)
}

fn is_caught_and_shrunk(flaw: Flaw) {
    for seed in 1..=8 {
        let (finding, replayed, mismatch) = caught(&flaw, seed, 0..200, 10);
        assert_eq!(finding.fault, Fault::Mismatch(mismatch));
        assert_eq!(compare(&replayed, &Interpreter, Parallelism::Inline), Ok(None));
    }
}

#[test]
fn a_fused_multiply_and_add_is_caught() {
    is_caught_and_shrunk(Flaw::Fuses);
}

#[test]
fn a_reassociated_sum_is_caught() {
    is_caught_and_shrunk(Flaw::Reassociates);
}

#[test]
fn a_division_one_ulp_off_is_caught() {
    is_caught_and_shrunk(Flaw::DividesOneUlpOff);
}

#[test]
fn a_misplaced_last_vector_is_caught() {
    is_caught_and_shrunk(Flaw::MisplacesLastVector);
}

#[test]
fn a_stale_hoisted_row_is_caught() {
    is_caught_and_shrunk(Flaw::KeepsStaleRow);
}

#[test]
fn without_a_flaw_nothing_is_found() {
    let report = Fuzzer::new(1).cases(0..100).run(&Flaw::None);
    assert!(report.findings.is_empty(), "{}", report.findings[0]);
}

/// Runs small programs with a flaw, and leaves the costly ones to the interpreter.
struct WhenSmall(Flaw);

impl Backend for WhenSmall {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn compile(&self, program: &Verified, parallelism: Parallelism) -> Result<Box<dyn Executable>, BackendError> {
        let is_small =
            program.program().ops() < 120 && program.outputs().iter().all(|output| output.size.texels() < 5000);
        if is_small { self.0.compile(program, parallelism) } else { Interpreter.compile(program, parallelism) }
    }
}

#[test]
fn the_suite_names_the_op_that_is_fused() {
    let report = run_suite(&WhenSmall(Flaw::Fuses));
    assert!(!report.passed());
    let order = report.cases.iter().find(|case| case.name == "ops/order").unwrap();
    let Err(Fault::Mismatch(mismatch)) = &order.outcome else { panic!("{order:?}") };
    assert_eq!((mismatch.output.as_str(), mismatch.inst.op()), ("multiply-add", Op::Alu(Alu::Add)));
}

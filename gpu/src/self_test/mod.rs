//! Checks what exactness rests on and no API promises, before a device is trusted.
//!
//! The probes are ordinary programs, compiled like any other. Their operands come from tables, so
//! that the driver cannot fold them.

mod arithmetic;
mod control_flow;
mod kernels;
mod operands;

use matbake_ir::{Backend, BackendError, Op, Parallelism, Pass, Program, Target, Value};

/// The result of one part of the self-test.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Probe {
    /// What it checks.
    pub name: &'static str,
    /// How many results it compared.
    pub cases: usize,
    /// How many were wrong, and the first of them. `None` if none was.
    pub failure: Option<String>,
}

impl Probe {
    /// Whether every result was right.
    pub fn passed(&self) -> bool {
        self.failure.is_none()
    }
}

/// What a probe expects of one output.
struct Expectation {
    probe: &'static str,
    /// The bits of the output's first texels.
    texels: Vec<u32>,
    /// The operands at each of those texels, if it has any.
    operands: Vec<Vec<u32>>,
}

/// The probes as one program, with an expectation for each output.
#[derive(Default)]
struct Suite {
    program: Program,
    expectations: Vec<Expectation>,
}

impl Suite {
    fn expect(&mut self, pass: &mut Pass, value: Value, expectation: Expectation) {
        pass.stores.push(matbake_ir::Store { target: self.next_target(), value });
        self.expectations.push(expectation);
    }

    /// The output that the next expectation is about.
    fn next_target(&self) -> Target {
        Target::Output(format!("probe{}", self.expectations.len()))
    }
}

pub(crate) fn run(backend: &dyn Backend) -> Result<Vec<Probe>, BackendError> {
    let mut suite = Suite::default();
    arithmetic::add(&mut suite);
    kernels::add(&mut suite);
    control_flow::add(&mut suite);
    let program = suite.program.verify().map_err(|error| BackendError::Failed(error.to_string()))?;
    // Opening a device must not start a thread pool that the caller never asked for.
    let outputs = backend.evaluate(&program, Parallelism::Inline)?;
    let results: Vec<_> = suite.expectations.iter().zip(outputs).collect();
    Ok(results.chunk_by(|(a, _), (b, _)| a.probe == b.probe).map(judge).collect())
}

/// An error that names the probes which failed, if any did.
pub(crate) fn verdict(probes: &[Probe]) -> Result<(), BackendError> {
    let describe = |probe: &Probe| Some(format!("{} ({})", probe.name, probe.failure.as_ref()?));
    match probes.iter().filter_map(describe).collect::<Vec<_>>() {
        failures if failures.is_empty() => Ok(()),
        failures => Err(BackendError::Unavailable(format!("it failed the self-test of {}", failures.join(", ")))),
    }
}

fn judge(outputs: &[(&Expectation, Vec<u32>)]) -> Probe {
    let cases = outputs.iter().map(|(expected, _)| expected.texels.len()).sum();
    let mut wrong = outputs.iter().flat_map(|(expected, found)| {
        (0..expected.texels.len())
            .filter(|&at| expected.texels[at] != found[at])
            .map(move |at| (expected, at, found[at]))
    });
    let failure = wrong.next().map(|(expected, at, found)| {
        let case =
            expected.operands.get(at).map_or(format!("texel {at}"), |operands| format!("operands {operands:08x?}"));
        format!("{} of {cases} wrong: {case} gave {found:08x}, not {:08x}", wrong.count() + 1, expected.texels[at])
    });
    Probe { name: outputs[0].0.probe, cases, failure }
}

/// The value of an instruction that reads no memory, given those before it, in a pass one row high.
fn evaluate(op: Op, args: &[Value], values: &[u32], x: u32) -> u32 {
    match op {
        Op::Const(_, bits) => bits,
        Op::X => x,
        Op::Alu(alu) => alu.eval(alu.guards(), [0, 1, 2].map(|at| args.get(at).map_or(0, |arg| values[arg.index()]))),
        _ => unreachable!("no probe leaves `{}` to this evaluator", op.name()),
    }
}

//! A whole backend from public items, put through the suite and the fuzzer, and then baked with.
//!
//! It computes one row of each value at a time. `Runner` supplies the rest of an `Executable`:
//! planes, bands, threads and the sink.

use std::io::{self, Write};
use std::ops::Range;
use std::process::ExitCode;
use std::sync::Arc;

use matbake_bake::{BakeError, Baker, Options, Resources, Size, Texture};
use matbake_conformance::{Fuzzer, run_suite};
use matbake_graph::Graph;
use matbake_ir::cpu::{BandKernel, Plane, Rows, Runner};
use matbake_ir::{Backend, BackendError, Executable, Kernel, LoopSpan, Op, Parallelism, Verified};

struct RowAtATime;

impl Backend for RowAtATime {
    fn name(&self) -> &str {
        "row-at-a-time"
    }

    /// Without this, inner loops would be unrolled before `compile` saw them.
    fn runs_nested_loops(&self) -> bool {
        true
    }

    fn compile(&self, program: &Verified, _: Parallelism) -> Result<Box<dyn Executable>, BackendError> {
        Ok(Box::new(Runner::new(program, |pass| Ok(RowKernel { program: program.clone(), pass }))?))
    }
}

struct RowKernel {
    program: Verified,
    pass: usize,
}

impl RowKernel {
    fn kernel(&self) -> &Kernel {
        &self.program.kernels()[self.pass]
    }

    /// Fills the rows of these steps in `values`.
    fn run_steps(&self, steps: Range<usize>, y: u32, planes: &[Option<Plane>], values: &mut [Vec<u32>]) {
        for at in steps {
            let step = &self.kernel().steps[at];
            let (earlier, rest) = values.split_at_mut(at);
            for (x, out) in (0..).zip(&mut rest[0]) {
                let operand = |n: usize| step.args().get(n).map_or(0, |arg| earlier[arg.index()][x as usize]);
                let [a, b, c] = [operand(0), operand(1), operand(2)];
                *out = match step.op() {
                    Op::Const(_, bits) => bits,
                    Op::X => x,
                    Op::Y => y,
                    Op::Alu(alu) => alu.eval(step.guards, [a, b, c]),
                    Op::Lookup(table) => self.program.tables()[table.index()].lookup(a),
                    Op::Load(plane) => Plane::get(planes, plane).load(a, b),
                    Op::Tap(plane) => Plane::get(planes, plane).tap([x, y], [a, b])[0],
                    Op::Loop(_) => 0,
                    Op::Carry | Op::Next => b,
                };
            }
        }
    }

    /// Runs these steps, among which these loops stand.
    fn run_body(
        &self,
        steps: Range<usize>,
        loops: &[LoopSpan],
        y: u32,
        planes: &[Option<Plane>],
        values: &mut [Vec<u32>],
    ) {
        let mut done = steps.start;
        for span in loops {
            let swap_carries_and_nexts = |values: &mut [Vec<u32>]| {
                span.carries.clone().zip(span.nexts.clone()).for_each(|(carry, next)| values.swap(carry, next));
            };
            self.run_steps(done..span.body.start, y, planes, values);
            for round in 0..span.rounds {
                // Leaving is optional: the other rounds would change nothing. This is also how a branch is skipped.
                if span.active.is_some_and(|active| values[active.index()].iter().all(|&mask| mask == 0)) {
                    break;
                }
                values[span.counter.index()].fill(round);
                self.run_body(span.body.start..span.nexts.end, &span.inner, y, planes, values);
                swap_carries_and_nexts(values);
            }
            // The loop's results are what the carries now hold, even if no round ran.
            swap_carries_and_nexts(values);
            done = span.nexts.end;
        }
        self.run_steps(done..steps.end, y, planes, values);
    }
}

impl BandKernel for RowKernel {
    type Scratch = Vec<Vec<u32>>;

    fn scratch(&self) -> Self::Scratch {
        vec![vec![0; self.kernel().size.width as usize]; self.kernel().steps.len()]
    }

    fn run(&self, values: &mut Self::Scratch, rows: Range<u32>, planes: &[Option<Plane>], stores: &mut [Rows<'_>]) {
        for (row, y) in rows.enumerate() {
            self.run_body(0..values.len(), &self.kernel().loops, y, planes, values);
            for (rows, store) in stores.iter_mut().zip(&self.kernel().stores) {
                rows.write(0, row, &values[store.value.index()]);
            }
        }
    }
}

/// The maps of a small material, from this backend or else from matbake's own.
fn bake(backend: Option<Arc<dyn Backend>>) -> Result<Vec<Texture>, BakeError> {
    let graph = Graph::from_ron(r#"(id: "wall", output: (height: Blur(input: Bricks()), normal_strength: 0.02))"#)?;
    let (mut resources, mut options) = (Resources::default(), Options::default());
    (resources.custom_backend, options.size) = (backend, Some(Size::new(128, 128)));
    Ok(Baker::new(&resources)?.prepare(&graph, &options)?.textures()?.0)
}

/// Reports to `out`, and returns whether all is well.
fn conforms(out: &mut impl Write) -> io::Result<bool> {
    let suite = run_suite(&RowAtATime);
    write!(out, "{suite}")?;

    let fuzzed = Fuzzer::new(1).cases(0..200).run(&RowAtATime);
    writeln!(out, "{} random cases, {} failed", fuzzed.cases, fuzzed.findings.len())?;
    fuzzed.findings.iter().try_for_each(|finding| write!(out, "{finding}"))?;

    let bakes_alike =
        bake(Some(Arc::new(RowAtATime))).map_err(io::Error::other)? == bake(None).map_err(io::Error::other)?;
    writeln!(out, "a bake gives {} maps", if bakes_alike { "the same" } else { "other" })?;
    Ok(suite.passed() && fuzzed.findings.is_empty() && bakes_alike)
}

fn main() -> io::Result<ExitCode> {
    Ok(if conforms(&mut io::stdout())? { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

#[test]
fn the_example_backend_conforms() {
    let mut report = Vec::new();
    assert!(conforms(&mut report).unwrap(), "{}", String::from_utf8_lossy(&report));
}

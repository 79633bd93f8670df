//! One texel at a time.

use std::ops::Range;

use matbake_ir::cpu::{BandKernel, Plane, Rows, Runner};
use matbake_ir::{Backend, BackendError, Executable, Kernel, Op, Parallelism, Value, Verified};

/// The backend that evaluates each texel on its own.
///
/// It takes every round of every loop, which is what a loop means. So it shows that other backends lose nothing by leaving one early.
#[derive(Clone, Copy, Debug, Default)]
pub struct PerTexel;

impl Backend for PerTexel {
    fn name(&self) -> &str {
        "per-texel"
    }

    fn runs_nested_loops(&self) -> bool {
        true
    }

    fn compile(&self, program: &Verified, _: Parallelism) -> Result<Box<dyn Executable>, BackendError> {
        Ok(Box::new(Runner::new(program, |pass| Ok(Walk { program: program.clone(), pass, observe: |_, _, _| {} }))?))
    }
}

/// Runs a program on the calling thread, and shows `observe` every value as it is computed: the
/// pass's number, the value and its bits.
pub fn trace(
    program: &Verified,
    inputs: &[&[u32]],
    observe: impl Fn(usize, Value, u32) + Send + Sync,
) -> Result<Vec<Vec<u32>>, BackendError> {
    let outputs = matbake_ir::Collector::new(program);
    let runner = Runner::new(program, |pass| Ok(Walk { program: program.clone(), pass, observe: &observe }))?;
    runner.run(inputs, &outputs, Parallelism::Inline)?;
    Ok(outputs.into_outputs())
}

struct Walk<F> {
    program: Verified,
    pass: usize,
    observe: F,
}

impl<F: Fn(usize, Value, u32) + Send + Sync> Walk<F> {
    fn kernel(&self) -> &Kernel {
        &self.program.kernels()[self.pass]
    }

    fn texel(&self, texel: [u32; 2], planes: &[Option<Plane>], values: &mut [u32]) {
        let kernel = self.kernel();
        let mut at = 0;
        while let Some(step) = kernel.steps.get(at) {
            let args: [u32; 3] = std::array::from_fn(|arg| step.args().get(arg).map_or(0, |arg| values[arg.index()]));
            values[at] = match step.op() {
                Op::Const(_, bits) => bits,
                Op::X => texel[0],
                Op::Y => texel[1],
                Op::Alu(alu) => alu.eval(step.guards, args),
                Op::Lookup(table) => self.program.tables()[table.index()].lookup(args[0]),
                Op::Load(plane) => Plane::get(planes, plane).load(args[0], args[1]),
                Op::Tap(plane) => Plane::get(planes, plane).tap(texel, [args[0], args[1]])[0],
                Op::Loop(_) => 0,
                Op::Carry | Op::Next => args[1],
            };
            (self.observe)(self.pass, Value(at as u32), values[at]);

            let closed = kernel.loops_around(at).find(|span| at + 1 == span.nexts.end);
            at += 1;
            if let Some(span) = closed.filter(|span| values[span.counter.index()] + 1 < span.rounds) {
                values[span.counter.index()] += 1;
                values.copy_within(span.nexts.clone(), span.carries.start);
                at = span.body.start;
            }
        }
    }
}

impl<F: Fn(usize, Value, u32) + Send + Sync> BandKernel for Walk<F> {
    type Scratch = Vec<u32>;

    fn scratch(&self) -> Vec<u32> {
        vec![0; self.kernel().steps.len()]
    }

    fn run(&self, values: &mut Vec<u32>, rows: Range<u32>, planes: &[Option<Plane>], stores: &mut [Rows<'_>]) {
        for (row, y) in rows.enumerate() {
            for x in 0..self.kernel().size.width {
                self.texel([x, y], planes, values);
                for (rows, store) in stores.iter_mut().zip(&self.kernel().stores) {
                    rows.write(x as usize, row, &[values[store.value.index()]]);
                }
            }
        }
    }
}

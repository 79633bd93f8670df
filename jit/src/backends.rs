//! The two generators as backends. Both take a program through the same steps: tabulate lattice
//! cells, plan each pass's loops, generate their code, and hand it to the driver.

use std::fmt::Write;

use matbake_ir::cpu::Runner;
use matbake_ir::parameters::compile_with_prologue;
use matbake_ir::{Backend, BackendError, Collector, Executable, Parallelism, Value, Verified};

use crate::cells;
use crate::code::Generator;
use crate::cranelift::{Compiler, Cranelift};
use crate::driver::CompiledPass;
use crate::plan::{Loop, LoopPlan, Rate, Tuning};
use crate::wide::{Isa, Wide};

/// What a backend's `explain` prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Listing {
    /// The rates, stages and loops.
    Plan,
    /// Cranelift's IR for each loop.
    Clif,
    /// The machine instructions for each loop.
    Asm,
}

impl Cranelift {
    /// How often each value is computed, pass by pass.
    pub fn rates(&self, program: &Verified) -> Vec<Vec<Rate>> {
        plans(program, self.tuning).map(|plan| plan.rates()).collect()
    }

    /// Prints what the compiler makes of a program.
    pub fn explain(&self, program: &Verified, listing: Listing) -> Result<String, BackendError> {
        explain(program, self.tuning, listing, |plan, body| match listing {
            Listing::Clif => Ok(Compiler::new()?.clif(plan, body)),
            _ => Compiler::new()?.asm(plan, body),
        })
    }
}

impl Backend for Cranelift {
    fn name(&self) -> &str {
        "cranelift"
    }

    fn runs_nested_loops(&self) -> bool {
        true
    }

    fn compile(&self, program: &Verified, parallelism: Parallelism) -> Result<Box<dyn Executable>, BackendError> {
        compile(program, self.tuning, &Compiler::new()?, parallelism)
    }
}

impl Wide {
    /// Prints the plan, or for any other listing the machine instructions.
    pub fn explain(&self, program: &Verified, listing: Listing) -> Result<String, BackendError> {
        explain(program, self.tuning, listing, |plan, body| self.asm(plan, body))
    }
}

impl Backend for Wide {
    fn name(&self) -> &str {
        match self.isa {
            Isa::Avx2 => "avx2",
            Isa::Avx512 => "avx512",
        }
    }

    fn runs_nested_loops(&self) -> bool {
        true
    }

    fn compile(&self, program: &Verified, parallelism: Parallelism) -> Result<Box<dyn Executable>, BackendError> {
        if !self.isa.is_supported() {
            let name = if self.isa == Isa::Avx2 { "AVX2" } else { "AVX-512" };
            return Err(BackendError::Unavailable(format!("this processor has no {name}")));
        }
        compile(program, self.tuning, self, parallelism)
    }
}

/// For each pass, about how many plain ops its machine code runs over the whole image.
pub fn planned_work(program: &Verified) -> Vec<f64> {
    let tuning = Tuning::wide();
    let work = |plan: LoopPlan| {
        let (kernel, costs) = (plan.kernel(), cells::costs(plan.kernel(), tuning.tables));
        let cost = |value: &Value| costs[value.index()] as f64 * f64::from(kernel.runs_per_texel(value.index()));
        plan.loops.iter().map(|body| body.values.iter().map(cost).sum::<f64>() * body.texels as f64).sum()
    };
    plans(program, tuning).map(work).collect()
}

fn plans(program: &Verified, tuning: Tuning) -> impl Iterator<Item = LoopPlan> {
    (0..program.kernels().len()).map(move |pass| LoopPlan::new(program, pass, tuning))
}

fn compile(
    program: &Verified,
    tuning: Tuning,
    generator: &dyn Generator,
    parallelism: Parallelism,
) -> Result<Box<dyn Executable>, BackendError> {
    let compile = |program: &Verified| {
        let passes: Vec<usize> = (0..program.kernels().len()).collect();
        let compile = |&pass: &usize| CompiledPass::new(LoopPlan::new(program, pass, tuning), generator, parallelism);
        let mut compiled = parallelism.map(&passes, compile).into_iter();
        Runner::new(program, |_| compiled.next().expect("each pass was compiled"))
    };
    let evaluate = |program: &Verified| {
        let collector = Collector::new(program);
        compile(program)?.run(&[], &collector, parallelism).map(|()| collector.into_outputs())
    };
    compile_with_prologue(program, |program| {
        Ok(Box::new(compile(&cells::tabulated(program, tuning.tables, &evaluate)?)?))
    })
}

/// The plans, or what `print` makes of each loop.
fn explain(
    program: &Verified,
    tuning: Tuning,
    listing: Listing,
    print: impl Fn(&LoopPlan, &Loop) -> Result<String, BackendError>,
) -> Result<String, BackendError> {
    // The backend that is explained may not run here.
    let evaluate = |program: &Verified| Cranelift::default().evaluate(program, Parallelism::Inline);
    let (program, mut text) = (cells::tabulated(program, tuning.tables, &evaluate)?, String::new());
    for (pass, plan) in plans(&program, tuning).enumerate() {
        if listing == Listing::Plan {
            let _ = write!(text, "pass {pass}: {plan}");
            continue;
        }
        for (number, body) in plan.loops.iter().enumerate() {
            let _ = writeln!(text, "; pass {pass}, loop {number}\n{}", print(&plan, body)?);
        }
    }
    Ok(text)
}

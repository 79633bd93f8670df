//! What programs compute, against formulas in plain Rust.
#![allow(clippy::print_stdout, reason = "the tests report the errors that they measure")]

mod control_flow;
mod math;
mod planes;
mod prims;

use matbake_interp::Interpreter;
use matbake_ir::build::PassBuilder;
use matbake_ir::expr::{Builder, Term};
use matbake_ir::{Backend, Parallelism, Program, Size, Target};

/// Appends a pass that stores a float term.
fn add_pass(program: &mut Program, size: Size, target: Target, root: Term<'_>) {
    let pass = PassBuilder::new(size);
    let expr = root.builder().finish(&[root]).expect("a valid term");
    pass.store(target, expr.expand(&pass, usize::MAX).expect("no limit")[0][0].value());
    pass.finish(program);
}

fn first_output(program: Program) -> Vec<f32> {
    let outputs = Interpreter.evaluate(&program.verify().expect("a valid program"), Parallelism::Inline);
    outputs.expect("the program runs")[0].iter().map(|&bits| f32::from_bits(bits)).collect()
}

/// `function` of each row of `inputs`, computed at run time and not by folding.
fn evaluate<const N: usize>(inputs: &[[f32; N]], function: impl for<'b> Fn([Term<'b>; N]) -> Term<'b>) -> Vec<f32> {
    const WIDTH: usize = 1024;
    let b = Builder::new(usize::MAX);
    let index = b.texel().dot(glam::vec2(1.0, WIDTH as f32));
    let root = function(std::array::from_fn(|at| index.lookup(b.table(inputs.iter().map(|row| row[at])))));
    let mut program = Program::default();
    add_pass(
        &mut program,
        Size::new(WIDTH as u32, inputs.len().div_ceil(WIDTH) as u32),
        Target::Output("out".into()),
        root,
    );
    first_output(program)[..inputs.len()].to_vec()
}

//! Has the IR's builder form branches in a program that was written without it.

use matbake_ir::{Op, Program, Type, Verified};

/// The optimised program, in which costly work that only one side of a select needs is in a branch.
pub(crate) fn branched(program: &Verified) -> Program {
    // The optimiser forms branches in the passes that have one already, even if nothing reads it.
    let mut marked = program.program().clone();
    for pass in &mut marked.passes {
        let never = pass.push(Op::Const(Type::Mask, 0), &[]);
        let counter = pass.push(Op::Loop(1), &[]);
        let active = pass.push(Op::Carry, &[counter, never]);
        pass.push(Op::Next, &[active, active]);
    }
    marked.verify().expect("an empty branch can follow any pass").optimised()
}

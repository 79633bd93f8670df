//! Gives each value a strip, and reuses strips so that the working set stays in cache.

use matbake_ir::{Kernel, Op};

pub(super) struct Registers {
    /// The register of each value.
    pub of: Vec<usize>,
    /// For each register, the bits that it always holds, if it is a constant's.
    pub constants: Vec<Option<u32>>,
}

impl Registers {
    pub fn allocate(kernel: &Kernel) -> Self {
        let mut by_death: Vec<(usize, usize)> = last_uses(kernel).into_iter().zip(0..).collect();
        by_death.sort_unstable();
        let mut dying = by_death.into_iter().peekable();

        let mut registers = Self { of: Vec::with_capacity(kernel.steps.len()), constants: Vec::new() };
        let mut free: Vec<usize> = Vec::new();
        for (at, step) in kernel.steps.iter().enumerate() {
            let constant = if let Op::Const(_, bits) = step.op() { Some(bits) } else { None };
            let reused = if constant.is_none() { free.pop() } else { None };
            registers.of.push(reused.unwrap_or(registers.constants.len()));
            if reused.is_none() {
                registers.constants.push(constant);
            }
            // Operands are freed only now, so a result never shares a register with one.
            while let Some((_, value)) = dying.next_if(|&(last_use, _)| last_use == at) {
                free.extend(Some(registers.of[value]).filter(|&register| registers.constants[register].is_none()));
            }
        }
        registers
    }
}

/// The last step at which each value must still be intact.
fn last_uses(kernel: &Kernel) -> Vec<usize> {
    let mut last: Vec<usize> = (0..kernel.steps.len()).collect();
    for (at, step) in kernel.steps.iter().enumerate() {
        let span = kernel.loop_at(at);
        let loop_end = |value: usize| span.filter(|span| !span.body.contains(&value)).map(|span| span.nexts.end - 1);
        // Whatever a loop reads from outside its body, it reads again in the next round.
        for value in step.args().iter().map(|arg| arg.index()).chain([at]) {
            last[value] = last[value].max(loop_end(value).unwrap_or(at));
        }
    }
    for store in &kernel.stores {
        last[store.value.index()] = usize::MAX;
    }
    last
}

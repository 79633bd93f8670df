//! Gives each value a strip, and reuses strips so that the working set stays in cache.

use matbake_ir::{Guards, Kernel, Op};

/// The register that stands in for operands that an op does not have.
const SPARE: usize = 0;

pub(super) struct Registers {
    pub steps: Vec<Decoded>,
    /// For each register, the bits that it always holds, if it is a constant's.
    pub constants: Vec<Option<u32>>,
}

/// A step, with registers in place of values.
pub(super) struct Decoded {
    pub op: Op,
    pub guards: Guards,
    pub result: usize,
    pub operands: [usize; 3],
}

impl Registers {
    pub fn allocate(kernel: &Kernel) -> Self {
        let mut by_death: Vec<(usize, usize)> = last_uses(kernel).into_iter().zip(0..).collect();
        by_death.sort_unstable();
        let mut dying = by_death.into_iter().peekable();

        let mut registers = Self { steps: Vec::with_capacity(kernel.steps.len()), constants: vec![Some(0)] };
        let mut free: Vec<usize> = Vec::new();
        for (at, step) in kernel.steps.iter().enumerate() {
            let constant = if let Op::Const(_, bits) = step.op() { Some(bits) } else { None };
            let reused = if constant.is_none() { free.pop() } else { None };
            let result = reused.unwrap_or_else(|| {
                registers.constants.push(constant);
                registers.constants.len() - 1
            });
            let operands =
                std::array::from_fn(|arg| step.args().get(arg).map_or(SPARE, |arg| registers.of(arg.index())));
            registers.steps.push(Decoded { op: step.op(), guards: step.guards, result, operands });
            // Operands are freed only now, so a result never shares a register with one.
            while let Some((_, value)) = dying.next_if(|&(last_use, _)| last_use == at) {
                free.extend(Some(registers.of(value)).filter(|&register| registers.constants[register].is_none()));
            }
        }
        registers
    }

    /// The register of a step's result.
    pub fn of(&self, step: usize) -> usize {
        self.steps[step].result
    }
}

/// The last step at which each value must still be intact.
fn last_uses(kernel: &Kernel) -> Vec<usize> {
    let mut last: Vec<usize> = (0..kernel.steps.len()).collect();
    for (at, step) in kernel.steps.iter().enumerate() {
        // Whatever a loop reads from outside its body, it reads again in the next round.
        for value in step.args().iter().map(|arg| arg.index()).chain([at]) {
            let rereads = kernel.loops_around(at).find(|span| !span.body.contains(&value));
            last[value] = last[value].max(rereads.map_or(at, |span| span.nexts.end - 1));
        }
    }
    for store in &kernel.stores {
        last[store.value.index()] = usize::MAX;
    }
    last
}

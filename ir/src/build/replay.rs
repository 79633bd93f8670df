//! Writes a verified pass again through a builder, which simplifies it, and can unroll its loops on the way.

use std::ops::Range as Span;

use super::PassBuilder;
use crate::program::MISSING;
use crate::{Inst, Kernel, LoopSpan, Op, Program, Range, Step, TableId, Value, Verified};

/// What becomes of a pass's loops. Branches are always unrolled, since a builder forms its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Loops {
    Kept,
    OnlyOutermost,
    Unrolled,
}

pub(super) struct Replay<'a> {
    builder: &'a PassBuilder,
    kernel: &'a Kernel,
    program: &'a Verified,
    /// Writes a read of a plane, whose operands have been replaced.
    read: &'a dyn Fn(&Step, Inst) -> Value,
    tables: Vec<Option<TableId>>,
    values: Vec<Value>,
    /// How many more instructions may be written.
    room: usize,
}

impl<'a> Replay<'a> {
    pub fn new(
        builder: &'a PassBuilder,
        program: &'a Verified,
        kernel: &'a Kernel,
        read: &'a dyn Fn(&Step, Inst) -> Value,
    ) -> Self {
        let (tables, values) = (vec![None; program.tables().len()], vec![MISSING; kernel.steps.len()]);
        Self { builder, kernel, program, read, tables, values, room: usize::MAX }
    }

    /// Writes the pass, and gives what each of its stores holds, unless it runs out of room.
    pub fn stored(&mut self, loops: Loops) -> Option<Vec<Value>> {
        self.steps(0..self.kernel.steps.len(), &self.kernel.loops, loops)?;
        Some(self.kernel.stores.iter().map(|store| self.values[store.value.index()]).collect())
    }

    fn steps(&mut self, steps: Span<usize>, spans: &[LoopSpan], loops: Loops) -> Option<()> {
        let mut done = steps.start;
        for span in spans {
            self.copy(done..span.counter.index())?;
            let is_never_entered = span.active.is_some_and(|active| {
                self.builder.range(self.values[self.kernel.step(active).args()[1].index()]).constant() == Some(0)
            });
            if span.is_branch() || is_never_entered || loops == Loops::Unrolled {
                self.unroll(span, loops)?;
            } else {
                self.copy(span.counter.index()..span.body.start)?;
                self.steps(span.body.clone(), &span.inner, if loops == Loops::Kept { loops } else { Loops::Unrolled })?;
                self.copy(span.nexts.clone())?;
            }
            done = span.nexts.end;
        }
        self.copy(done..steps.end)
    }

    fn unroll(&mut self, span: &LoopSpan, loops: Loops) -> Option<()> {
        let second_operands = |this: &Self, steps: &Span<usize>| {
            Vec::from_iter(this.kernel.steps[steps.clone()].iter().map(|step| this.values[step.args()[1].index()]))
        };
        let mut carried = second_operands(self, &span.carries);
        for round in 0..span.rounds {
            if span.active.is_some() && self.builder.range(carried[0]).constant() == Some(0) {
                break;
            }
            self.room = self.room.checked_sub(span.carries.len())?;
            self.values[span.counter.index()] = self.builder.int(round).value();
            self.values[span.carries.clone()].copy_from_slice(&carried);
            self.steps(span.body.clone(), &span.inner, loops)?;
            carried = second_operands(self, &span.nexts);
        }
        self.values[span.nexts.clone()].copy_from_slice(&carried);
        Some(())
    }

    fn copy(&mut self, steps: Span<usize>) -> Option<()> {
        self.room = self.room.checked_sub(steps.len())?;
        for at in steps {
            let step = &self.kernel.steps[at];
            let inst = step.inst.map_args(|arg| self.values[arg.index()]);
            self.values[at] = match inst.op() {
                Op::Lookup(id) => {
                    let table = || self.builder.table(&self.program.tables()[id.index()]);
                    self.builder.push(Op::Lookup(*self.tables[id.index()].get_or_insert_with(table)), inst.args())
                }
                Op::Load(_) | Op::Tap(_) => (self.read)(step, inst),
                op => self.builder.push(op, inst.args()),
            };
        }
        Some(())
    }
}

impl Verified {
    /// The program with its constants folded, its repeats shared and its dead code dropped.
    /// Its outputs keep their bits.
    pub fn optimised(&self) -> Program {
        self.replayed(Loops::Kept, usize::MAX).unwrap_or_else(|| self.program().clone())
    }

    /// The [optimised](Self::optimised) program with no branch and no loop within another. There is none if that would take
    /// more than `max_ops` instructions, folded ones included.
    pub fn unnested(&self, max_ops: usize) -> Option<Program> {
        self.replayed(Loops::OnlyOutermost, max_ops)
    }

    /// The same with no loop at all.
    pub fn unrolled(&self, max_ops: usize) -> Option<Program> {
        self.replayed(Loops::Unrolled, max_ops)
    }

    fn replayed(&self, loops: Loops, mut room: usize) -> Option<Program> {
        let Program { inputs, input_bounds, parameters, .. } = self.program();
        let (inputs, input_bounds, parameters) = (inputs.clone(), input_bounds.clone(), parameters.clone());
        let mut program = Program { inputs, input_bounds, parameters, ..Program::default() };
        for kernel in self.kernels() {
            let builder = PassBuilder::with_capacity(kernel.size, kernel.steps.len());
            if loops == Loops::Kept && kernel.all_loops().any(LoopSpan::is_branch) {
                builder.allow_branches();
            }
            let read = |step: &Step, inst: Inst| {
                let range = if self.parameter_of(kernel, step).is_some() { step.range } else { Range::any(step.ty) };
                builder.0.borrow_mut().read(inst, range)
            };
            let mut replay = Replay { room, ..Replay::new(&builder, self, kernel, &read) };
            let stored = replay.stored(loops)?;
            room = replay.room;
            kernel.stores.iter().zip(stored).for_each(|(store, value)| builder.store(store.target.clone(), value));
            builder.finish(&mut program);
        }
        program.prune();
        Some(program)
    }
}

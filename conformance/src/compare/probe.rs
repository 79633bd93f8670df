//! Probes: copies of a program that end early, and put out the values in question.

use std::ops::Range;

use matbake_ir::{Alu, Kernel, LoopSpan, Op, Pass, Program, Store, Target, Type, Value, Verified};

/// Whether a store may name this value, which it cannot if it is inside a loop.
pub(crate) fn is_visible(kernel: &Kernel, value: Value) -> bool {
    kernel.loop_at(value.index()).is_none_or(|span| span.nexts.contains(&value.index()))
}

/// The least program whose outputs are these values of one pass. A mask is shown as its bits.
///
/// A value in a loop is shown as its bits in the last round that the texel takes part in, or as 0 if there is none. A counter is
/// shown plus one, which makes it the number of those rounds.
pub(crate) fn probe(program: &Verified, pass: usize, values: &[Value]) -> Program {
    let mut probe = program.program().clone();
    probe.passes.truncate(pass);
    for earlier in &mut probe.passes {
        earlier.stores.retain(|store| matches!(store.target, Target::Plane(_)));
    }
    let kernel = &program.kernels()[pass];
    let mut writer =
        Writer { kernel, values, new: Pass::new(kernel.size), moved: Vec::new(), carried: vec![None; values.len()] };
    writer.steps(0..kernel.steps.len(), &kernel.loops);
    for (number, &value) in values.iter().enumerate() {
        let is_storable = is_visible(kernel, value) && kernel.step(value).ty != Type::Mask;
        let value = if is_storable { writer.moved[value.index()] } else { writer.bits(number) };
        writer.new.stores.push(Store { target: Target::Output(format!("out{number}")), value });
    }
    probe.passes.push(writer.new);
    probe.prune();
    probe
}

/// Copies a pass, and gives each loop a carry for each of the `values` that is inside it.
struct Writer<'a> {
    kernel: &'a Kernel,
    values: &'a [Value],
    new: Pass,
    /// The copy of each step so far.
    moved: Vec<Value>,
    /// For each of the values, the result of the outermost loop that it has been carried out of so far.
    carried: Vec<Option<Value>>,
}

impl Writer<'_> {
    fn steps(&mut self, steps: Range<usize>, loops: &[LoopSpan]) {
        for span in loops {
            let is_inside =
                |&number: &usize| (span.counter.index()..span.nexts.start).contains(&self.values[number].index());
            let inside = Vec::from_iter((0..self.values.len()).filter(is_inside));
            self.copy_up_to(span.counter.index());
            let zero = self.new.push(Op::int(0), &[]);
            self.copy_up_to(span.body.start);
            let counter = self.moved[span.counter.index()];
            let carries = Vec::from_iter(inside.iter().map(|_| self.new.push(Op::Carry, &[counter, zero])));
            self.steps(span.body.clone(), &span.inner);
            let updates = Vec::from_iter(inside.iter().zip(&carries).map(|(&number, &carry)| {
                let (bits, active) = (self.bits(number), span.active.map(|active| self.moved[active.index()]));
                active.map_or(bits, |active| self.new.push(Op::Alu(Alu::ISelect), &[active, bits, carry]))
            }));
            self.copy_up_to(span.nexts.end);
            for ((number, carry), updated) in inside.into_iter().zip(carries).zip(updates) {
                self.carried[number] = Some(self.new.push(Op::Next, &[carry, updated]));
            }
        }
        self.copy_up_to(steps.end);
    }

    fn copy_up_to(&mut self, end: usize) {
        for step in &self.kernel.steps[self.moved.len()..end] {
            let inst = step.inst.map_args(|arg| self.moved[arg.index()]);
            self.moved.push(self.new.push(inst.op(), inst.args()));
        }
    }

    /// The integer that shows value `number`.
    fn bits(&mut self, number: usize) -> Value {
        if let Some(carried) = self.carried[number] {
            return carried;
        }
        let (step, value) = (self.kernel.step(self.values[number]), self.moved[self.values[number].index()]);
        let [one, on, off] = [1, u32::MAX, 0].map(|bits| self.new.push(Op::int(bits), &[]));
        match (step.ty, step.op()) {
            (_, Op::Loop(_)) => self.new.push(Op::Alu(Alu::IAdd), &[value, one]),
            (Type::F32, _) => self.new.push(Op::Alu(Alu::Bits), &[value]),
            (Type::U32, _) => value,
            (Type::Mask, _) => self.new.push(Op::Alu(Alu::ISelect), &[value, on, off]),
        }
    }
}

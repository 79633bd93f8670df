//! The changes that the shrinker tries. A result need not be valid: the verifier decides.

use matbake_ir::{
    Alu, Inst, Kernel, LoopSpan, Op, Pass, Program, Size, Store, Table, TableId, Target, Type, Value, Verified,
};

/// A loop that would unroll to more instructions is shortened first.
const MAX_UNROLLED: usize = 1000;

/// What takes the place of a value.
pub(super) enum Replacement {
    Value(Value),
    Constant(Type, u32),
    Lookup(Table, Index),
}

/// What a stand-in's table is indexed by.
pub(super) enum Index {
    Column,
    Row,
    /// Their sum: the least that varies with both.
    Diagonal,
}

/// Copies a pass piece by piece, and keeps track of where each value went.
struct Rewriter<'a> {
    old: &'a Pass,
    new: Pass,
    moved: Vec<Value>,
}

impl<'a> Rewriter<'a> {
    fn new(old: &'a Pass) -> Self {
        Self { old, new: Pass::new(old.size), moved: vec![Value(u32::MAX); old.insts.len()] }
    }

    fn copy(&mut self, positions: impl IntoIterator<Item = usize>) {
        for at in positions {
            let inst = self.old.insts[at].map_args(|arg| self.moved[arg.index()]);
            self.moved[at] = self.new.push(inst.op(), inst.args());
        }
    }

    /// `program` with the new pass, and the old one's stores, as pass number `pass`.
    fn finish(mut self, program: &Program, pass: usize) -> Program {
        let moved = |store: &Store| Store { target: store.target.clone(), value: self.moved[store.value.index()] };
        self.new.stores = self.old.stores.iter().map(moved).collect();
        let mut edited = program.clone();
        edited.passes[pass] = self.new;
        edited
    }
}

pub(super) fn keep_outputs(program: &Program, keep: impl Fn(&str) -> bool) -> Program {
    let mut edited = program.clone();
    for pass in &mut edited.passes {
        pass.stores.retain(|store| !matches!(&store.target, Target::Output(name) if !keep(name)));
    }
    edited
}

/// Resizes all passes and inputs of one size together, since a tap needs a plane of its pass's size.
pub(super) fn resize(program: &Program, from: Size, to: Size) -> Program {
    let mut edited = program.clone();
    edited.passes.iter_mut().filter(|pass| pass.size == from).for_each(|pass| pass.size = to);
    let planes = program.parameter_plane().map_or(program.inputs.len(), |parameters| parameters.index());
    edited.inputs[..planes].iter_mut().filter(|input| input.size == from).for_each(|input| input.size = to);
    edited
}

pub(super) fn set_rounds(program: &Program, pass: usize, span: &LoopSpan, rounds: u32) -> Program {
    let mut edited = program.clone();
    edited.passes[pass].insts[span.counter.index()] = Inst::new(Op::Loop(rounds), &[]);
    edited
}

/// Writes out the first so many rounds of a loop in its place. With none, its results are its first values.
pub(super) fn unroll(program: &Program, pass: usize, span: &LoopSpan, rounds: u32) -> Option<Program> {
    if rounds as usize * (span.body.len() + 1) > MAX_UNROLLED {
        return None;
    }
    let insts = &program.passes[pass].insts;
    let mut rewriter = Rewriter::new(&program.passes[pass]);
    let second_operands = |of: &[Inst], moved: &[Value]| of.iter().map(|inst| moved[inst.args()[1].index()]).collect();
    rewriter.copy(0..span.counter.index());
    let mut carried: Vec<Value> = second_operands(&insts[span.carries.clone()], &rewriter.moved);
    for round in 0..rounds {
        rewriter.moved[span.counter.index()] = rewriter.new.push(Op::int(round), &[]);
        rewriter.moved[span.carries.clone()].copy_from_slice(&carried);
        rewriter.copy(span.body.clone());
        carried = second_operands(&insts[span.nexts.clone()], &rewriter.moved);
    }
    rewriter.moved[span.nexts.clone()].copy_from_slice(&carried);
    rewriter.copy(span.nexts.end..insts.len());
    Some(rewriter.finish(program, pass))
}

/// Makes the readers of `value` read the stand-in. Leaves dead code behind.
pub(super) fn replace(program: &Program, pass: usize, value: Value, replacement: &Replacement) -> Program {
    let old = &program.passes[pass];
    let mut rewriter = Rewriter::new(old);
    let new = &mut rewriter.new;
    let [x, y] = [Op::X, Op::Y].map(|op| new.push(op, &[]));
    let fresh = match replacement {
        Replacement::Value(_) => None,
        Replacement::Constant(ty, bits) => Some(new.push(Op::Const(*ty, *bits), &[])),
        Replacement::Lookup(_, index) => {
            let index = match index {
                Index::Column => x,
                Index::Row => y,
                Index::Diagonal => new.push(Op::Alu(Alu::IAdd), &[x, y]),
            };
            Some(new.push(Op::Lookup(TableId(program.tables.len() as u32)), &[index]))
        }
    };
    let prelude = new.insts.clone();

    // A carry names its counter, and a next its carry, as structure and not as an operand.
    let mut structure = rewriter.moved.clone();
    for (at, inst) in old.insts.iter().enumerate() {
        let mut args: Vec<Value> = inst.args().iter().map(|arg| rewriter.moved[arg.index()]).collect();
        if matches!(inst.op(), Op::Carry | Op::Next) {
            args[0] = structure[inst.args()[0].index()];
        }
        let twin = prelude.iter().position(|&early| early == Inst::new(inst.op(), &args));
        structure[at] = twin.map_or_else(|| rewriter.new.push(inst.op(), &args), |at| Value(at as u32));
        rewriter.moved[at] = match replacement {
            Replacement::Value(other) if at == value.index() => rewriter.moved[other.index()],
            _ => fresh.filter(|_| at == value.index()).unwrap_or(structure[at]),
        };
    }
    let mut edited = rewriter.finish(program, pass);
    if let Replacement::Lookup(table, _) = replacement {
        edited.tables.push(table.clone());
    }
    edited
}

/// Removes one instruction, if nothing reads it.
pub(super) fn remove(program: &Program, pass: usize, value: Value) -> Option<Program> {
    let old = &program.passes[pass];
    let stored = old.stores.iter().map(|store| &store.value);
    old.insts.iter().flat_map(Inst::args).chain(stored).all(|&read| read != value).then(|| {
        let mut rewriter = Rewriter::new(old);
        rewriter.copy((0..old.insts.len()).filter(|&at| at != value.index()));
        rewriter.finish(program, pass)
    })
}

/// Removes a parameter, if nothing reads it. Those after it move down, and so get other values in the trials.
pub(super) fn remove_parameter(program: &Verified, removed: usize) -> Option<Program> {
    let read = |pass: usize, value: Value| {
        let kernel = &program.kernels()[pass];
        program.parameter_of(kernel, kernel.step(value))
    };
    let is_read = |kernel: &Kernel| kernel.steps.iter().any(|step| program.parameter_of(kernel, step) == Some(removed));
    if program.kernels().iter().any(is_read) {
        return None;
    }
    let mut kept = program.program().parameters.clone();
    kept.remove(removed);
    let moved = |pass, value| read(pass, value).map(|number| number - usize::from(number > removed));
    Some(program.with_values(&[]).with_parameters(&kept, moved))
}

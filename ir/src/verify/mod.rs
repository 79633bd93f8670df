//! The verifier: checks ids, types and loop structure, and runs the range and dependence analyses.

mod carries;
mod loops;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use self::loops::Nest;
use crate::kernel::Contents;
use crate::range::{self, Range};
use crate::{
    Alu, Bounds, Dependence, Guards, Input, Inst, Kernel, Op, OutputInfo, Pass, PlaneId, PlaneInfo, Program, Size,
    Step, Store, Table, Target, Type, Verified, domain,
};

/// Why a program is not well formed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {reason}")]
#[non_exhaustive]
pub struct VerifyError {
    /// The table, input, pass or instruction at fault, as the text form prints it.
    pub place: String,
    /// What is wrong with it.
    pub reason: String,
}

type Checked<T> = Result<T, String>;

impl Program {
    /// Checks the program, and finds out which of its guards are idle.
    pub fn verify(self) -> Result<Verified, VerifyError> {
        for (number, table) in self.tables.iter().enumerate() {
            check_table(table).map_err(|reason| VerifyError { place: format!("table t{number}"), reason })?;
        }
        let inputs = self.inputs.iter().enumerate().map(|(number, &input)| {
            unread_input(input, self.input_bounds.get(&PlaneId(number as u32)), self.passes.len())
                .map_err(|reason| VerifyError { place: format!("input p{number}"), reason })
        });
        if let Some(plane) = self.input_bounds.keys().find(|plane| plane.index() >= self.inputs.len()) {
            return Err(VerifyError {
                place: format!("input {plane}"),
                reason: "it has bounds, but does not exist".into(),
            });
        }
        check_parameters(&self)?;
        let mut verifier = Verifier {
            tables: &self.tables,
            table_ranges: self.tables.iter().map(Range::of_table).collect(),
            parameters: self.parameters.iter().map(Range::within).collect(),
            parameter_plane: self.parameter_plane(),
            planes: inputs.collect::<Result<_, _>>()?,
            outputs: Vec::new(),
            output_names: FxHashSet::default(),
        };
        let kernels = self.passes.iter().enumerate().map(|(number, pass)| verifier.pass(number, pass));
        let kernels = kernels.collect::<Result<_, _>>()?;
        let Verifier { planes, outputs, .. } = verifier;
        Ok(Verified(Arc::new(Contents { program: self, kernels, planes, outputs })))
    }
}

pub(crate) fn check_table(table: &Table) -> Checked<()> {
    if table.ty == Type::Mask {
        return Err("a table cannot hold masks".into());
    }
    if !(1..=1 << 24).contains(&table.entries.len()) {
        return Err("a table must have from 1 to 2^24 entries".into());
    }
    table.entries.iter().try_for_each(|&bits| check_constant(table.ty, bits))
}

fn check_parameters(program: &Program) -> Result<(), VerifyError> {
    let count = program.parameters.len();
    let row = Input { size: Size::new(count as u32, 1), ty: Type::F32 };
    if count > 0 && program.inputs.last() != Some(&row) {
        let reason = format!("the last input holds their values, so it must be f32 {}", row.size);
        return Err(VerifyError { place: "parameters".into(), reason });
    }
    program.parameters.iter().enumerate().try_for_each(|(number, bounds)| {
        check_bounds(bounds).map_err(|reason| VerifyError { place: format!("parameter {number}"), reason })
    })
}

fn check_bounds(bounds: &Bounds) -> Checked<()> {
    let Bounds { least, greatest, finest } = *bounds;
    [least, greatest].into_iter().try_for_each(|end| check_constant(Type::F32, end.to_bits()))?;
    if !(0.0..=domain::LARGEST).contains(&finest) {
        return Err("its finest magnitude must be from 0 to 2^60".into());
    }
    if ![least, greatest, 0.0].into_iter().any(|value| bounds.admits(value)) {
        return Err("no value is within its bounds".into());
    }
    Ok(())
}

/// An input is alive in no pass until one is found to read it.
fn unread_input(Input { size, ty }: Input, bounds: Option<&Bounds>, passes: usize) -> Checked<PlaneInfo> {
    check_size(size)?;
    if ty == Type::Mask {
        return Err("an input cannot hold masks".into());
    }
    if bounds.is_some() && ty != Type::F32 {
        return Err("only an input of floats can have bounds".into());
    }
    bounds.map_or(Ok(()), check_bounds)?;
    Ok(PlaneInfo { size, ty, writer: passes, last_reader: passes, range: bounds.map_or(Range::any(ty), Range::within) })
}

fn check_size(size: Size) -> Checked<()> {
    if size.is_valid() { Ok(()) } else { Err(format!("each side of {size} must be from 1 to {}", Size::MAX_SIDE)) }
}

fn check_constant(ty: Type, bits: u32) -> Checked<()> {
    let float = f32::from_bits(bits);
    match ty {
        Type::F32 if !domain::contains(float) => Err(format!("{float:?} is outside the number domain")),
        Type::Mask if bits != 0 && bits != u32::MAX => Err("a mask must be 0 or all ones".into()),
        _ => Ok(()),
    }
}

struct Verifier<'a> {
    tables: &'a [Table],
    table_ranges: Vec<Range>,
    parameters: Vec<Range>,
    parameter_plane: Option<PlaneId>,
    planes: Vec<PlaneInfo>,
    outputs: Vec<OutputInfo>,
    output_names: FxHashSet<String>,
}

impl Verifier<'_> {
    fn pass(&mut self, number: usize, pass: &Pass) -> Result<Kernel, VerifyError> {
        let at = |place: String| move |reason: String| VerifyError { place: format!("pass {number}{place}"), reason };
        check_size(pass.size).map_err(at(String::new()))?;
        let first_output = self.outputs.len();
        let mut kernel = Kernel {
            size: pass.size,
            steps: Vec::with_capacity(pass.insts.len()),
            loops: Vec::new(),
            stores: pass.stores.clone(),
            outputs: first_output..first_output,
        };
        let mut nest = Nest::default();
        for (index, &inst) in pass.insts.iter().enumerate() {
            let mut add = || {
                inst.args().iter().try_for_each(|&arg| nest.check_visible(arg))?;
                let step = self.step(number, &kernel, inst)?;
                kernel.steps.push(step);
                nest.follow(&mut kernel)
            };
            add().map_err(|reason| at(format!(", `v{index} = {inst}`"))(reason))?;
        }
        if let Some(counter) = nest.unclosed() {
            return Err(at(format!(", {counter}"))("the loop needs a carry, and a next for each carry".into()));
        }
        carries::narrow_carries(&mut kernel);
        for store in &pass.stores {
            let stored = nest.check_visible(store.value).and_then(|()| self.store(number, &kernel, store));
            stored.map_err(at(format!(", `{store}`")))?;
        }
        kernel.outputs.end = self.outputs.len();
        drop_absorbed_flushes(&mut kernel);
        Ok(kernel)
    }

    fn step(&mut self, pass: usize, kernel: &Kernel, inst: Inst) -> Checked<Step> {
        let args = inst.args();
        let expect = |types: &[Type]| {
            args.iter().zip(types).try_for_each(|(&arg, &wanted)| match kernel.step(arg).ty {
                found if found == wanted => Ok(()),
                found => Err(format!("{arg} is {found}, where {wanted} is needed")),
            })
        };
        let dependence = Dependence::of(inst.op(), args.iter().map(|&arg| kernel.step(arg).dependence));
        let step = |ty: Type, range: Range| {
            let constant = fold(inst, kernel, self.tables);
            Step { inst, ty, guards: Guards::NONE, range, dependence, uniform: dependence.is_uniform(), constant }
        };
        Ok(match inst.op() {
            Op::Const(ty, bits) => {
                check_constant(ty, bits)?;
                step(ty, Range::exactly(ty, bits))
            }
            Op::X => step(Type::U32, Range::below(kernel.size.width)),
            Op::Y => step(Type::U32, Range::below(kernel.size.height)),
            Op::Alu(alu) => {
                expect(alu.operands())?;
                if matches!(alu, Alu::Shl | Alu::Shr) && !matches!(kernel.step(args[1]).op(), Op::Const(_, 0..32)) {
                    return Err("the shift must be a constant below 32".into());
                }
                let (range, guards) = range::of_alu(alu, args, &|arg| (kernel.step(arg).inst, kernel.step(arg).range));
                Step { guards, ..step(alu.result(), range) }
            }
            Op::Lookup(table) => {
                expect(&[Type::U32])?;
                let &range =
                    self.table_ranges.get(table.index()).ok_or_else(|| format!("there is no table {table}"))?;
                step(range.ty(), range)
            }
            Op::Load(plane) | Op::Tap(plane) => {
                expect(&[Type::U32; 2])?;
                let info =
                    self.planes.get_mut(plane.index()).ok_or_else(|| format!("no earlier pass writes {plane}"))?;
                (info.writer, info.last_reader) = (info.writer.min(pass), pass);
                if matches!(inst.op(), Op::Tap(_)) {
                    if info.size != kernel.size {
                        return Err(format!("a tap needs a plane of the pass's size, but {plane} is {}", info.size));
                    }
                    if !args.iter().all(|&arg| kernel.step(arg).uniform) {
                        return Err("a tap's offsets must be the same for every texel".into());
                    }
                }
                let is_parameter = self.parameter_plane == Some(plane);
                step(info.ty, if is_parameter { parameter_range(&self.parameters, kernel, inst)? } else { info.range })
            }
            Op::Loop(rounds @ 1..=Op::MAX_ROUNDS) => step(Type::U32, Range::below(rounds)),
            Op::Loop(_) => return Err(format!("a loop must have from 1 to {} rounds", Op::MAX_ROUNDS)),
            Op::Carry => {
                let ty = kernel.step(args[1]).ty;
                step(ty, Range::any(ty))
            }
            Op::Next => {
                let carry = kernel.step(args[0]);
                expect(&[carry.ty; 2])?;
                step(carry.ty, kernel.step(args[1]).range)
            }
        })
    }

    fn store(&mut self, pass: usize, kernel: &Kernel, store: &Store) -> Checked<()> {
        let (&Step { ty, range, .. }, size) = (kernel.step(store.value), kernel.size);
        if ty == Type::Mask {
            return Err("a mask cannot be stored".into());
        }
        match &store.target {
            Target::Plane(plane) => {
                let expected = PlaneId(self.planes.len() as u32);
                if *plane != expected {
                    return Err(format!("planes are numbered in the order written, so this must be {expected}"));
                }
                self.planes.push(PlaneInfo { size, ty, writer: pass, last_reader: pass, range });
            }
            Target::Output(name) => {
                if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c)) {
                    return Err("an output's name is made of letters, digits, `_`, `-` and `.`".into());
                }
                if !self.output_names.insert(name.clone()) {
                    return Err("another output has this name".into());
                }
                self.outputs.push(OutputInfo { name: name.clone(), size, ty });
            }
        }
        Ok(())
    }
}

/// The bits of a well-typed instruction, if those of its operands are known and settle them.
fn fold(inst: Inst, kernel: &Kernel, tables: &[Table]) -> Option<u32> {
    let mut operands = [0; 3];
    for (operand, &arg) in operands.iter_mut().zip(inst.args()) {
        *operand = kernel.step(arg).constant?;
    }
    inst.op().eval(operands, tables)
}

fn parameter_range(parameters: &[Range], kernel: &Kernel, read: Inst) -> Checked<Range> {
    match (read.op(), [0, 1].map(|axis| kernel.step(read.args()[axis]).op())) {
        (Op::Load(_), [Op::Const(_, number), Op::Const(_, 0)]) => {
            parameters.get(number as usize).copied().ok_or_else(|| format!("there is no parameter {number}"))
        }
        _ => Err("a parameter is read by a load at two constants: its number and 0".into()),
    }
}

/// Clears the flush of each result that is only ever added to something far larger.
///
/// Such a sum rounds to the larger term whether the tiny one was flushed or not.
fn drop_absorbed_flushes(kernel: &mut Kernel) {
    const ABSORBS: f32 = domain::power_of_two(-75);
    let mut seen = vec![false; kernel.steps.len()];
    for store in &kernel.stores {
        seen[store.value.index()] = true;
    }
    for step in &kernel.steps {
        let is_sum = matches!(step.op(), Op::Alu(Alu::Add | Alu::Sub));
        for (at, arg) in step.args().iter().enumerate() {
            let absorbs = |other: &Step| other.range.floats().nearest_zero() >= ABSORBS;
            seen[arg.index()] |= !(is_sum && absorbs(kernel.step(step.args()[1 - at])));
        }
    }
    for (step, seen) in kernel.steps.iter_mut().zip(seen) {
        step.guards.flush &= seen;
    }
}

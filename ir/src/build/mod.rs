//! Builds a pass of the lower level, simplifying as it goes.
//!
//! Constants fold, identical instructions are shared, and identities apply only where they keep
//! every bit. Values are typed handles with the usual operators.

mod branches;
mod error;
mod handles;
mod invariants;
mod loops;
mod math;
mod reads;
mod replay;
mod routine;
mod simplify;
mod substitute;

use std::cell::RefCell;

use rustc_hash::FxHashMap;

pub(crate) use branches::conditional_steps;
pub use error::BuildError;
pub use handles::{Float, Int, Mask, Operand, Scalar};
pub use loops::OpenLoop;
pub use routine::Routine;

use crate::range::{self, Range};
use crate::{Inst, Op, Pass, PlaneId, Program, Size, Store, Table, TableId, Target, Type, Value, domain};

/// A pass under construction.
#[derive(Debug)]
pub struct PassBuilder(RefCell<State>);

#[derive(Debug)]
struct State {
    pass: Pass,
    wraps: [bool; 2],
    has_branches: bool,
    ranges: Vec<Range>,
    shared: FxHashMap<Inst, Value>,
    tables: Vec<Table>,
    table_ranges: Vec<Range>,
    table_ids: FxHashMap<Table, TableId>,
    plane_types: FxHashMap<PlaneId, Type>,
}

impl PassBuilder {
    /// Starts a pass of this size.
    pub fn new(size: Size) -> Self {
        Self::with_capacity(size, 0)
    }

    /// Starts a pass that is expected to have about this many instructions.
    fn with_capacity(size: Size, ops: usize) -> Self {
        Self(RefCell::new(State {
            pass: Pass { insts: Vec::with_capacity(ops), ..Pass::new(size) },
            wraps: [true; 2],
            has_branches: false,
            ranges: Vec::with_capacity(ops),
            shared: FxHashMap::with_capacity_and_hasher(ops, Default::default()),
            tables: Vec::new(),
            table_ranges: Vec::new(),
            table_ids: FxHashMap::default(),
            plane_types: FxHashMap::default(),
        }))
    }

    /// Says whether the pass's image wraps across, and down. By default it does both.
    ///
    /// This is for those who write the pass, and for [`sample`](Self::sample). An [`Op::Tap`] always wraps.
    #[must_use]
    pub fn with_wraps(self, wraps: [bool; 2]) -> Self {
        self.0.borrow_mut().wraps = wraps;
        self
    }

    /// What [`with_wraps`](Self::with_wraps) said.
    pub fn wraps(&self) -> [bool; 2] {
        self.0.borrow().wraps
    }

    /// Has [`finish`](Self::finish) put costly work that only one side of a select needs into a branch, which is skipped
    /// where no texel takes that side. No bit changes.
    pub fn allow_branches(&self) {
        self.0.borrow_mut().has_branches = true;
    }

    /// The size of the pass.
    pub fn size(&self) -> Size {
        self.0.borrow().pass.size
    }

    /// The number of instructions so far, dead ones included.
    pub fn ops(&self) -> usize {
        self.0.borrow().pass.insts.len()
    }

    /// A constant, brought into the domain.
    pub fn float(&self, value: f32) -> Float<'_> {
        self.member(domain::admit(value))
    }

    /// A constant that is in the domain already, and may be too small for [`PassBuilder::float`].
    pub(crate) fn member(&self, value: f32) -> Float<'_> {
        Float::new(self, self.push(Op::float(value), &[]))
    }

    /// A constant.
    pub fn int(&self, value: u32) -> Int<'_> {
        Int::new(self, self.push(Op::int(value), &[]))
    }

    /// A constant.
    pub fn mask(&self, is_set: bool) -> Mask<'_> {
        Mask::new(self, self.push(Op::Const(Type::Mask, u32::from(is_set).wrapping_neg()), &[]))
    }

    /// The instruction that gives a value.
    pub fn definition(&self, value: Value) -> Inst {
        self.0.borrow().known(value).0
    }

    /// The handle of a value of this builder.
    pub fn scalar(&self, value: Value) -> Scalar<'_> {
        match self.range(value).ty() {
            Type::F32 => Scalar::Float(Float::new(self, value)),
            Type::U32 => Scalar::Int(Int::new(self, value)),
            Type::Mask => Scalar::Mask(Mask::new(self, value)),
        }
    }

    /// The texel's column.
    pub fn x(&self) -> Int<'_> {
        Int::new(self, self.push(Op::X, &[]))
    }

    /// The texel's row.
    pub fn y(&self) -> Int<'_> {
        Int::new(self, self.push(Op::Y, &[]))
    }

    /// Adds a table, or finds its twin. The id holds for this builder only.
    pub(crate) fn table(&self, table: &Table) -> TableId {
        let state = &mut *self.0.borrow_mut();
        *state.table_ids.entry(table.clone()).or_insert_with(|| {
            state.tables.push(table.clone());
            state.table_ranges.push(Range::of_table(table));
            TableId(state.tables.len() as u32 - 1)
        })
    }

    /// Writes `value` at every texel.
    pub fn store(&self, target: Target, value: Value) {
        self.0.borrow_mut().pass.stores.push(Store { target, value });
    }

    /// Drops dead code, and appends the pass and its tables to `program`.
    pub fn finish(self, program: &mut Program) {
        let State { mut pass, tables, has_branches, plane_types, .. } = self.0.into_inner();
        pass.drop_dead_code();
        invariants::lift(&mut pass);
        if has_branches {
            branches::form(&mut pass, &tables, &plane_types);
        }
        pass.move_tables(&tables, &mut program.tables, &mut FxHashMap::default());
        program.passes.push(pass);
    }

    /// [`finish`](Self::finish), but with no branches. [`Verified::with_branches`](crate::Verified::with_branches) forms them
    /// later, which leaves equal work in two passes looking equal until then.
    pub fn finish_without_branches(self, program: &mut Program) {
        self.0.borrow_mut().has_branches = false;
        self.finish(program);
    }

    /// Any instruction but a read of a plane, on operands of the right types.
    pub(crate) fn push(&self, op: Op, args: &[Value]) -> Value {
        self.0.borrow_mut().push(Inst::new(op, args))
    }

    /// An [`Op::Load`] or [`Op::Tap`] of a plane that holds `ty`.
    pub(crate) fn read(&self, op: fn(PlaneId) -> Op, plane: PlaneId, ty: Type, at: [Value; 2]) -> Value {
        self.0.borrow_mut().read(Inst::new(op(plane), &at), Range::any(ty))
    }

    fn range(&self, value: Value) -> Range {
        self.0.borrow().ranges[value.index()]
    }
}

impl State {
    fn known(&self, value: Value) -> (Inst, Range) {
        (self.pass.insts[value.index()], self.ranges[value.index()])
    }

    fn append(&mut self, inst: Inst, range: Range) -> Value {
        self.ranges.push(range);
        self.pass.push(inst.op(), inst.args())
    }

    fn share(&mut self, inst: Inst, range: Range) -> Value {
        let inst = range.constant().map_or(inst, |bits| Inst::new(Op::Const(range.ty(), bits), &[]));
        let next = Value(self.pass.insts.len() as u32);
        let value = *self.shared.entry(inst).or_insert(next);
        if value == next { self.append(inst, range) } else { value }
    }

    fn read(&mut self, inst: Inst, range: Range) -> Value {
        self.plane_types.extend(inst.op().plane().map(|plane| (plane, range.ty())));
        self.share(inst, range)
    }

    fn constant(&mut self, ty: Type, bits: u32) -> Value {
        self.push(Inst::new(Op::Const(ty, bits), &[]))
    }

    fn push(&mut self, inst: Inst) -> Value {
        let args = inst.args();
        match inst.op() {
            Op::Const(ty, bits) => self.share(inst, Range::exactly(ty, bits)),
            Op::X => self.share(inst, Range::below(self.pass.size.width)),
            Op::Y => self.share(inst, Range::below(self.pass.size.height)),
            Op::Alu(alu) => {
                // A constant goes last, and otherwise the older value first.
                let order = |value: Value| (self.bits(value).is_some(), value);
                let swapped = alu.commutes() && order(args[1]) < order(args[0]);
                let inst = if swapped { Inst::new(inst.op(), &[args[1], args[0]]) } else { inst };
                self.simplify(alu, inst.args()).unwrap_or_else(|| {
                    let (range, _) = range::of_alu(alu, inst.args(), &|value| self.known(value));
                    self.share(inst, range)
                })
            }
            Op::Lookup(id) => {
                let table = &self.tables[id.index()];
                match self.bits(args[0]) {
                    Some(index) => self.constant(table.ty, table.lookup(index)),
                    None => self.share(inst, self.table_ranges[id.index()]),
                }
            }
            Op::Loop(rounds) => self.append(inst, Range::below(rounds)),
            Op::Carry => self.append(inst, Range::any(self.known(args[1]).1.ty())),
            Op::Next => self.append(inst, self.known(args[1]).1),
            Op::Load(_) | Op::Tap(_) => unreachable!("planes are read through `PassBuilder::read`"),
        }
    }

    fn bits(&self, value: Value) -> Option<u32> {
        match self.known(value).0.op() {
            Op::Const(_, bits) => Some(bits),
            _ => None,
        }
    }
}

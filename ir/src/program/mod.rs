//! The lower level as plain data: passes of scalar instructions.

mod alu;
mod block;
mod bounds;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

pub use self::alu::{Alu, Guards};
pub use self::block::{Block, LANES};
pub use self::bounds::Bounds;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            /// The position in its list.
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, concat!($prefix, "{}"), self.0)
            }
        }
    };
}

id!(
    /// The result of an instruction, named by its position.
    Value "v"
);
id!(
    /// A constant table, named by its position.
    TableId "t"
);
id!(
    /// A [`Routine`](crate::build::Routine) of an expression, named by its position.
    RoutineId "r"
);
id!(
    /// An image that passes read. Planes count from 0: the inputs, then the rest in the order written.
    PlaneId "p"
);

/// The type of a value. Each is 32 bits wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// A member of the [`domain`](crate::domain).
    F32,
    /// An integer.
    U32,
    /// The result of a comparison. It cannot be stored.
    Mask,
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::F32 => "f32",
            Self::U32 => "u32",
            Self::Mask => "mask",
        })
    }
}

/// The width and height of an image, in texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Size {
    /// Texels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
}

impl Size {
    /// The longest side that a pass may have.
    pub const MAX_SIDE: u32 = 16384;

    /// A size, not yet checked.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    /// Whether both sides are from 1 to [`Size::MAX_SIDE`].
    pub fn is_valid(self) -> bool {
        [self.width, self.height].iter().all(|side| (1..=Self::MAX_SIDE).contains(side))
    }

    /// Width times height.
    pub const fn texels(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// The rows in each [`Band`](crate::Band) but the last.
    ///
    /// Encoders cut their streams here, so it depends on nothing but the size.
    pub const fn band_rows(self) -> u32 {
        if self.height >= 1024 { 64 } else { 32 }
    }

    /// How many bands make the image.
    pub const fn bands(self) -> u32 {
        self.height.div_ceil(self.band_rows())
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

/// What an instruction does.
///
/// The set is closed, like [`Alu`]'s, so that a backend which compiles handles every program. New
/// abilities are ops of the upper level, written in these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// These bits. A mask is 0 or all ones.
    Const(Type, u32),
    /// The texel's column, from 0 at the left.
    X,
    /// The texel's row, from 0 at the top.
    Y,
    /// Arithmetic.
    Alu(Alu),
    /// `(index)`: a table's entry. An index past the end reads the last one.
    Lookup(TableId),
    /// `(x, y)`: any texel of a plane. A coordinate past the edge reads the last column or row.
    Load(PlaneId),
    /// `(dx, dy)`: the texel that far right and down from this one, wrapping, in a plane of the
    /// pass's own size. Each offset is first limited to the side less one. Offsets must be the
    /// same for every texel, so they may depend only on constants, tables and the loop's counter.
    Tap(PlaneId),
    /// Opens a loop of this many rounds, and gives the round's number, from 0.
    ///
    /// One or more [`Op::Carry`] follow at once, then the body, then one [`Op::Next`] for each
    /// carry in the same order, which closes the loop. The body may hold other loops. Of a loop's
    /// values only those of its `Next`s can be used after it.
    ///
    /// A loop always means all its rounds. One that [has an active mask](crate::LoopSpan::active) may be left
    /// sooner, and one of a single round that has such a mask is a branch.
    Loop(u32),
    /// `(counter, first)`: a value carried round the loop, which is `first` in round 0.
    Carry,
    /// `(carry, updated)`: sets the carry for the next round, all carries at once. After the loop
    /// it is the last round's `updated`.
    Next,
}

impl Op {
    /// The most rounds that a loop may have.
    pub const MAX_ROUNDS: u32 = 32768;

    /// The most loops that may surround an instruction.
    pub const MAX_NESTING: usize = 24;

    /// The greatest product of the rounds of the loops that surround an instruction.
    pub const MAX_NESTED_ROUNDS: u32 = 1 << 26;

    /// A float constant.
    pub const fn float(value: f32) -> Self {
        Self::Const(Type::F32, value.to_bits())
    }

    /// An integer constant.
    pub const fn int(value: u32) -> Self {
        Self::Const(Type::U32, value)
    }

    /// The name in the text form.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Const(..) => "const",
            Self::X => "x",
            Self::Y => "y",
            Self::Alu(alu) => alu.name(),
            Self::Lookup(_) => "lookup",
            Self::Load(_) => "load",
            Self::Tap(_) => "tap",
            Self::Loop(_) => "loop",
            Self::Carry => "carry",
            Self::Next => "next",
        }
    }

    /// How many operands it takes.
    #[inline]
    pub const fn arity(self) -> usize {
        match self {
            Self::Const(..) | Self::X | Self::Y | Self::Loop(_) => 0,
            Self::Lookup(_) => 1,
            Self::Load(_) | Self::Tap(_) | Self::Carry | Self::Next => 2,
            Self::Alu(alu) => alu.operands().len(),
        }
    }

    /// Its result, with every guard, if its operands and the tables settle that.
    #[inline]
    pub(crate) fn eval(self, operands: [u32; 3], tables: &[Table]) -> Option<u32> {
        match self {
            Self::Const(_, bits) => Some(bits),
            Self::Alu(alu) => Some(alu.eval(alu.guards(), operands)),
            Self::Lookup(table) => Some(tables[table.index()].lookup(operands[0])),
            _ => None,
        }
    }

    /// The plane that it reads, if any.
    pub const fn plane(self) -> Option<PlaneId> {
        match self {
            Self::Load(plane) | Self::Tap(plane) => Some(plane),
            _ => None,
        }
    }

    /// The same op, but if it reads a plane, on the one that `replace` returns.
    pub(crate) fn map_plane(self, replace: impl FnOnce(PlaneId) -> PlaneId) -> Self {
        match self {
            Self::Load(plane) => Self::Load(replace(plane)),
            Self::Tap(plane) => Self::Tap(replace(plane)),
            other => other,
        }
    }
}

/// An op with its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Inst {
    op: Op,
    args: [Value; 3],
}

impl Inst {
    /// Takes as many of `args` as the op needs. The verifier reports any that are missing.
    pub fn new(op: Op, args: &[Value]) -> Self {
        Self { op, args: pad_args(args, op.arity()) }
    }

    /// What it does.
    #[inline]
    pub const fn op(&self) -> Op {
        self.op
    }

    /// Its operands.
    #[inline]
    pub fn args(&self) -> &[Value] {
        &self.args[..self.op.arity()]
    }

    /// The same op on other operands.
    #[must_use]
    pub fn map_args(mut self, mut replace: impl FnMut(Value) -> Value) -> Self {
        for arg in &mut self.args[..self.op.arity()] {
            *arg = replace(*arg);
        }
        self
    }

    /// The bits of its operands, padded with zeros, as [`Alu::eval`] takes them.
    #[inline]
    pub(crate) fn operand_bits(&self, bits_of: impl Fn(Value) -> u32) -> [u32; 3] {
        std::array::from_fn(|at| self.args().get(at).map_or(0, |&arg| bits_of(arg)))
    }

    pub(crate) fn with_op(self, op: Op) -> Self {
        Self::new(op, self.args())
    }
}

pub(crate) const MISSING: Value = Value(u32::MAX);

pub(crate) fn pad_args(args: &[Value], arity: usize) -> [Value; 3] {
    std::array::from_fn(|at| args.get(at).copied().filter(|_| at < arity).unwrap_or(MISSING))
}

/// Where a pass puts a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// A plane, for later passes.
    Plane(PlaneId),
    /// An image for the [`Sink`](crate::Sink). Its name is made of letters, digits, `_`, `-` and `.`.
    Output(String),
}

/// A value that is written at every texel. A float's −0 is written as 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Store {
    /// Where it goes.
    pub target: Target,
    /// What is written.
    pub value: Value,
}

/// A list of constants.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Table {
    /// The type of the entries: `F32` or `U32`.
    pub ty: Type,
    /// Their bits. There is at least one.
    pub entries: Arc<[u32]>,
}

impl Table {
    /// A table of floats, each brought into the domain.
    pub fn floats(entries: impl IntoIterator<Item = f32>) -> Self {
        let bits = |entry: f32| crate::domain::admit(entry).to_bits();
        Self { ty: Type::F32, entries: entries.into_iter().map(bits).collect() }
    }

    /// A table of integers.
    pub fn ints(entries: impl IntoIterator<Item = u32>) -> Self {
        Self { ty: Type::U32, entries: entries.into_iter().collect() }
    }

    /// The meaning of [`Op::Lookup`].
    #[inline]
    pub fn lookup(&self, index: u32) -> u32 {
        self.entries.get(index as usize).or(self.entries.last()).copied().unwrap_or(0)
    }

    /// [`Table::lookup`] of every lane.
    pub fn lookup_block(&self, indices: &Block, out: &mut Block) {
        if let Some(last) = self.entries.len().checked_sub(1) {
            for (out, &index) in out.0.iter_mut().zip(&indices.0) {
                *out = self.entries[(index as usize).min(last)];
            }
        }
    }
}

/// A plane whose texels are given to each [run](crate::Executable::run).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Input {
    /// Its size.
    pub size: Size,
    /// The type of its texels: `F32` or `U32`.
    pub ty: Type,
}

/// Instructions that run once for every texel of an image.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Pass {
    /// The size of everything that the pass stores.
    pub size: Size,
    /// The instructions, each after those that it uses.
    pub insts: Vec<Inst>,
    /// What the pass writes.
    pub stores: Vec<Store>,
}

impl Pass {
    /// A pass with nothing in it.
    pub fn new(size: Size) -> Self {
        Self { size, insts: Vec::new(), stores: Vec::new() }
    }

    /// Appends an instruction as it is. [`PassBuilder`](crate::build::PassBuilder) simplifies.
    pub fn push(&mut self, op: Op, args: &[Value]) -> Value {
        self.insts.push(Inst::new(op, args));
        Value(self.insts.len() as u32 - 1)
    }
}

/// Passes and the tables that they read. Backends take it once it is [verified](Program::verify).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Program {
    /// The constant tables.
    pub tables: Vec<Table>,
    /// The planes that no pass writes. They have the first ids.
    pub inputs: Vec<Input>,
    /// What is promised of the texels of some inputs of floats. Any other input may hold the whole domain.
    pub input_bounds: BTreeMap<PlaneId, Bounds>,
    /// The [run-time parameters](crate::parameters). If there are any, the last input is one row of floats that holds their values.
    pub parameters: Vec<Bounds>,
    /// The passes, each after those whose planes it reads.
    pub passes: Vec<Pass>,
}

impl Program {
    /// The number of instructions in all passes.
    pub fn ops(&self) -> usize {
        self.passes.iter().map(|pass| pass.insts.len()).sum()
    }

    /// The input that holds the values of the parameters, if there are any.
    pub fn parameter_plane(&self) -> Option<PlaneId> {
        let last = self.inputs.len().checked_sub(1).filter(|_| !self.parameters.is_empty())?;
        Some(PlaneId(last as u32))
    }

    /// Gives every plane that is read or written the id that `renumbered` returns.
    pub(crate) fn renumber_planes(&mut self, renumbered: impl Fn(PlaneId) -> PlaneId) {
        for pass in &mut self.passes {
            for inst in &mut pass.insts {
                *inst = inst.with_op(inst.op().map_plane(&renumbered));
            }
            for store in &mut pass.stores {
                if let Target::Plane(plane) = &mut store.target {
                    *plane = renumbered(*plane);
                }
            }
        }
    }
}

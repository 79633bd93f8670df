//! The upper level: pure per-texel expressions over floats and vectors.
//!
//! Graphs lower to this through a [`Builder`]. The domain's guards are implied, and a hash, a sine
//! or a texture sample is one [`Prim`]. What a `Prim` means is how [`Expr::expand`] writes it in
//! scalar ops, and constants fold through that same expansion.
//!
//! ```
//! use matbake_ir::expr::Builder;
//!
//! let b = Builder::new(1000);
//! let wave = (b.uv().lane(0) * 4.0).sin_turns();
//! let shifted = wave.at(b.uv() + glam::vec2(0.125, 0.0));
//! let expr = b.finish(&[wave, shifted])?;
//! assert_eq!(expr.to_string().matches("sin_turns").count(), 2);
//! # Ok::<(), matbake_ir::expr::BuildError>(())
//! ```

mod builder;
mod canonical;
mod expand;
mod hash;
mod molen_hash;
mod prim;
mod rank;
mod term;

use rustc_hash::FxHashMap;

pub use builder::Builder;
pub use prim::{Prim, Shape};
pub use term::{IntoTerm, Term};

pub use crate::build::BuildError;
use crate::build::Routine;
use crate::{PlaneId, RoutineId, Table, TableId, Value};

/// A finished expression, well typed and with no dead code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Expr {
    pub(crate) nodes: Vec<Node>,
    pub(crate) tables: Vec<Table>,
    pub(crate) routines: Vec<Routine>,
    pub(crate) roots: Vec<Value>,
}

impl Expr {
    /// The number of ops.
    pub fn ops(&self) -> usize {
        self.nodes.len()
    }

    /// The same as [`ops`](Self::ops).
    pub fn len(&self) -> usize {
        self.ops()
    }

    /// Whether it has no op, and so no root.
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Every value, each after its operands.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + use<> {
        (0..self.nodes.len() as u32).map(Value)
    }

    /// The op that computes one of its [`values`](Self::values), and that op's operands.
    pub fn op(&self, value: Value) -> (Prim, &[Value]) {
        let node = &self.nodes[value.index()];
        (node.prim, node.args())
    }

    /// The type of one of its [`values`](Self::values).
    pub fn shape(&self, value: Value) -> Shape {
        self.nodes[value.index()].shape
    }

    /// The values that it was built for.
    pub fn roots(&self) -> &[Value] {
        &self.roots
    }

    /// The entries of a table that one of its ops names.
    pub fn table(&self, table: TableId) -> impl ExactSizeIterator<Item = f32> {
        self.tables[table.index()].entries.iter().map(|&bits| f32::from_bits(bits))
    }

    /// A routine that one of its ops names.
    pub fn routine(&self, routine: RoutineId) -> &Routine {
        &self.routines[routine.index()]
    }

    /// Every routine that it calls.
    pub fn routines(&self) -> &[Routine] {
        &self.routines
    }

    /// The plane of each [`Prim::Sample`] and [`Prim::Fetch`], and those of its routines, to be read or renumbered.
    pub fn planes_mut(&mut self) -> impl Iterator<Item = &mut PlaneId> {
        let sampled = self.nodes.iter_mut().filter_map(|node| match &mut node.prim {
            Prim::Sample(plane, _) | Prim::Fetch(plane, _) => Some(plane),
            _ => None,
        });
        sampled.chain(self.routines.iter_mut().flat_map(Routine::planes_mut))
    }

    /// Appends a node of another expression or a builder, with copies of what it names there.
    fn adopt(&mut self, mut node: Node, (tables, routines): (&[Table], &[Routine]), adopted: &mut Adopted) {
        match &mut node.prim {
            Prim::Lookup(id) | Prim::Rank(id) => {
                *id = *adopted.tables.entry(*id).or_insert_with_key(|id| {
                    self.tables.push(tables[id.index()].clone());
                    TableId(self.tables.len() as u32 - 1)
                });
            }
            Prim::Call(id) => {
                *id = *adopted.routines.entry(*id).or_insert_with_key(|id| {
                    self.routines.push(routines[id.index()].clone());
                    RoutineId(self.routines.len() as u32 - 1)
                });
            }
            _ => {}
        }
        self.nodes.push(node);
    }
}

/// The ids that tables and routines have in the expression that they were copied to.
#[derive(Default)]
struct Adopted {
    tables: FxHashMap<TableId, TableId>,
    routines: FxHashMap<RoutineId, RoutineId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    pub prim: Prim,
    pub shape: Shape,
    args: [Value; 3],
}

impl Node {
    /// Checks the operands, which are among `nodes`, against the op and what it names.
    pub fn new(
        prim: Prim,
        args: &[Value],
        nodes: &[Self],
        tables: &[Table],
        routines: &[Routine],
    ) -> Result<Self, String> {
        let shape_of = |arg: &Value| nodes[arg.index()].shape;
        let shapes: [Shape; 3] = std::array::from_fn(|at| args.get(at).map_or(Shape::Float, shape_of));
        let given = &shapes[..args.len().min(3)];
        let shape = prim.result(given).filter(|_| args.len() == prim.arity());
        let shape = shape.ok_or_else(|| format!("`{}` cannot take {given:?}", prim.name()))?;
        prim.check_settings(tables)?;
        match prim {
            Prim::Call(id) if id.index() >= routines.len() => return Err(format!("there is no routine {id}")),
            Prim::Part(number) => match nodes[args[0].index()].prim {
                Prim::Call(id) if (number as usize) < routines[id.index()].results() => {}
                _ => return Err(format!("`part` needs a call that gives more than {number} results")),
            },
            _ => {}
        }
        Ok(Self { prim, shape, args: crate::program::pad_args(args, args.len()) })
    }

    pub fn args(&self) -> &[Value] {
        &self.args[..self.prim.arity()]
    }
}

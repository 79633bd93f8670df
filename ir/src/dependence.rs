//! What each value depends on, and so how seldom it need be computed.
//!
//! Most of a bake's speed comes from not computing a value again where it cannot have changed. A
//! value can change only with its *sources*: the texel's column or row, the contents of a plane, or
//! the progress of a loop. This is a forward dataflow analysis over sets of those. The verifier runs
//! it once and leaves the result in each [`Step`](crate::Step), where the JIT's planner, its cell
//! tables and work sharing all read it.
//!
//! ```text
//! x      = x                  column
//! y      = y                  row
//! v      = from_i32 y         row
//! course = floor v            row, in steps
//! number = to_i32 course      row, in steps
//! brick  = xor x number       column; row, in steps
//! ```

use crate::{Alu, Op};

/// The set of sources that a value can change with. The default is the empty set, that of a constant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dependence(u8);

const COLUMN: u8 = 1;
const ROW: u8 = 1 << 1;
/// The row, but only through a floor, such as the number of a lattice row or of a course of bricks.
/// Such a value usually stays the same for several rows.
const ROW_IN_STEPS: u8 = 1 << 2;
/// The texels of a plane, which are not known until the pass runs.
const PLANE: u8 = 1 << 3;
/// A loop's counter.
const ROUND: u8 = 1 << 4;
/// A value that is carried round a loop. It stands for all that the loop's body may depend on.
const CARRY: u8 = 1 << 5;

/// The coordinates along which a value must be computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axes {
    /// None: one value serves the whole pass.
    Neither,
    /// One value for each column serves every row.
    Column,
    /// One value for each row serves every column.
    Row,
    /// It needs both coordinates, a plane or a loop, so no table along one axis can hold it.
    Both,
}

impl Dependence {
    /// That of an op's result, from those of its operands.
    pub fn of(op: Op, operands: impl IntoIterator<Item = Self>) -> Self {
        let inherited = operands.into_iter().fold(0, |all, operand| all | operand.0);
        Self(match op {
            Op::X => COLUMN,
            Op::Y => ROW,
            Op::Alu(Alu::Floor) if inherited & (ROW | COLUMN | ROUND) == ROW => inherited & !ROW | ROW_IN_STEPS,
            Op::Const(..) | Op::Alu(_) | Op::Lookup(_) | Op::Next => inherited,
            Op::Load(_) => inherited | PLANE,
            Op::Tap(_) => inherited | PLANE | COLUMN | ROW,
            Op::Loop(_) => ROUND,
            Op::Carry => inherited | CARRY,
        })
    }

    /// The coordinates along which the value must be computed.
    pub const fn axes(self) -> Axes {
        match (self.has(COLUMN), self.has(ROW | ROW_IN_STEPS)) {
            _ if self.has(PLANE | ROUND | CARRY) => Axes::Both,
            (false, false) => Axes::Neither,
            (true, false) => Axes::Column,
            (false, true) => Axes::Row,
            (true, true) => Axes::Both,
        }
    }

    /// Whether the value is the same at every texel. It may still change from round to round of a loop.
    pub const fn is_uniform(self) -> bool {
        self.is_uniform_in_a_row() && !self.has(ROW | ROW_IN_STEPS)
    }

    /// Whether the value is the same at every texel of any one row, in any one round.
    pub const fn is_uniform_in_a_row(self) -> bool {
        !self.has(COLUMN | PLANE | CARRY)
    }

    /// Whether the value should be expected to change both along a row and from each row to the
    /// next, as a warped or turned coordinate does. Keeping it from the row above then saves nothing.
    pub const fn changes_across_and_down(self) -> bool {
        (self.has(COLUMN) && self.has(ROW)) || self.has(ROUND)
    }

    /// Whether no table and no memory of the row above can spare a backend from computing the value for each texel.
    pub(crate) const fn is_computed_at_each_texel(self) -> bool {
        !self.is_uniform() && (self.changes_across_and_down() || self.has(PLANE | CARRY))
    }

    const fn has(self, sources: u8) -> bool {
        self.0 & sources != 0
    }
}

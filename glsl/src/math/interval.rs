//! Interval arithmetic, for what the IR's range analysis cannot say: the range of an integer that may have either sign, and a range
//! for each round of a loop.

use matbake_ir::build::{PassBuilder, Scalar};
use matbake_ir::domain::{GREATEST_I32, LEAST_I32};
use matbake_ir::{Alu, Op, Type, Value};

/// How many instructions [`Interval::of`] looks through.
const MOST_FOLLOWED: usize = 48;

const WORDS: f64 = (1u64 << 32) as f64;

/// The least and the greatest of some values. A mask is 0 or 1, and integers are taken modulo 2³².
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Interval {
    pub least: f64,
    pub greatest: f64,
}

impl Interval {
    pub fn new(least: impl Into<f64>, greatest: impl Into<f64>) -> Self {
        Self { least: least.into(), greatest: greatest.into() }
    }

    pub fn exactly(ty: Type, bits: u32) -> Self {
        let value = match ty {
            Type::F32 => f32::from_bits(bits).into(),
            Type::U32 => f64::from(bits as i32),
            Type::Mask => f64::from(bits.min(1)),
        };
        Self::new(value, value)
    }

    /// What the builder itself knows of a value.
    pub fn known(pass: &PassBuilder, value: Value) -> Self {
        match pass.scalar(value) {
            Scalar::Float(float) => Self::new(float.bounds().0, float.bounds().1),
            Scalar::Int(int) => Self::new(int.bounds().0, int.bounds().1),
            Scalar::Mask(mask) => Self::truth(mask.constant() == Some(true), mask.constant() == Some(false)),
        }
    }

    /// The same, narrowed by a look at the instructions that give the value.
    pub fn of(pass: &PassBuilder, value: Value) -> Self {
        Self::follow(pass, value, &mut { MOST_FOLLOWED })
    }

    fn follow(pass: &PassBuilder, value: Value, room: &mut usize) -> Self {
        let (inst, known) = (pass.definition(value), Self::known(pass, value));
        let (Op::Alu(alu), 1..) = (inst.op(), *room) else { return known };
        *room -= 1;
        let mut operands = [known; 3];
        // The last operand is the newest, or a constant.
        for (operand, &arg) in operands.iter_mut().zip(inst.args()).rev() {
            *operand = Self::follow(pass, arg, room);
        }
        Self::apply(alu, operands, known)
    }

    /// The interval of an op's result, which is also `known` to lie in another.
    pub fn apply(alu: Alu, operands: [Self; 3], known: Self) -> Self {
        match (Self::result(alu, operands), alu.result()) {
            (Some(found), Type::U32) if found.width() < known.width() => found,
            (Some(found), Type::F32 | Type::Mask) if found.least <= known.greatest && known.least <= found.greatest => {
                Self::new(found.least.max(known.least), found.greatest.min(known.greatest))
            }
            _ => known,
        }
    }

    fn result(alu: Alu, [a, b, c]: [Self; 3]) -> Option<Self> {
        let on_floats = |a: f64, b: f64| {
            f64::from(f32::from_bits(alu.eval(alu.guards(), [(a as f32).to_bits(), (b as f32).to_bits(), 0])))
        };
        let less = |a: Self, b: Self| Self::truth(a.greatest < b.least, a.least >= b.greatest);
        let apart = |a: Self, b: Self| Self::truth(false, a.greatest < b.least || b.greatest < a.least);
        let truncate = |end: f64| end.clamp(LEAST_I32.into(), GREATEST_I32.into()).trunc();
        Some(match alu {
            Alu::Add | Alu::Sub | Alu::Mul | Alu::Min | Alu::Max => a.corners(b, on_floats),
            Alu::Div if b.least > 0.0 || b.greatest < 0.0 => a.corners(b, on_floats),
            Alu::Neg | Alu::Floor | Alu::Sqrt => a.corners(a, on_floats),
            Alu::Abs => Self::new(a.least.max(-a.greatest).max(0.0), a.greatest.max(-a.least)),
            Alu::Lt => less(a, b),
            Alu::Le => Self::truth(a.greatest <= b.least, a.least > b.greatest),
            Alu::Eq => apart(a, b),
            Alu::Select | Alu::ISelect if a.least == 1.0 => b,
            Alu::Select | Alu::ISelect if a.greatest == 0.0 => c,
            Alu::Select => b.union(c),
            Alu::ISelect => b.signed().union(c.signed()),
            Alu::IAdd => a.corners(b, |a, b| a + b).starting_from(0.0),
            Alu::ISub => a.corners(b, |a, b| a - b).starting_from(0.0),
            // A larger product is not exact in an `f64`.
            Alu::IMul => {
                Some(a.signed().corners(b.signed(), |a, b| a * b)).filter(|all| all.is_within(-WORDS, WORDS))?
            }
            Alu::Shr => a.unsigned().corners(b, |a, by| f64::from((a as u32).wrapping_shr(by as u32))),
            Alu::UMin => a.unsigned().corners(b.unsigned(), f64::min),
            Alu::ULt => less(a.unsigned(), b.unsigned()),
            Alu::IEq => apart(a.signed(), b.signed()),
            Alu::Both => a.corners(b, f64::min),
            Alu::Either => a.corners(b, f64::max),
            Alu::Not => Self::new(1.0 - a.greatest, 1.0 - a.least),
            Alu::ToI32 => Self::new(truncate(a.least), truncate(a.greatest)),
            Alu::FromI32 => Self::new(a.signed().least as f32, a.signed().greatest as f32),
            _ => return None,
        })
    }

    fn truth(always: bool, never: bool) -> Self {
        Self::new(u8::from(always), u8::from(!never))
    }

    /// The results of an operation that is monotonic in each operand.
    fn corners(self, other: Self, operation: impl Fn(f64, f64) -> f64) -> Self {
        let side = |end: f64| {
            let (a, b) = (operation(end, other.least), operation(end, other.greatest));
            Self::new(a.min(b), a.max(b))
        };
        side(self.least).union(side(self.greatest))
    }

    fn union(self, other: Self) -> Self {
        Self::new(self.least.min(other.least), self.greatest.max(other.greatest))
    }

    fn width(self) -> f64 {
        self.greatest - self.least
    }

    pub fn is_within(self, least: f64, greatest: f64) -> bool {
        least <= self.least && self.greatest <= greatest
    }

    /// The integers, read as `int`s.
    pub fn signed(self) -> Self {
        self.wrapped_from(-WORDS / 2.0)
    }

    fn unsigned(self) -> Self {
        self.wrapped_from(0.0)
    }

    /// The same integers, with the least among the 2³² from `first` on.
    fn starting_from(self, first: f64) -> Self {
        let turns = ((self.least - first) / WORDS).floor() * WORDS;
        Self::new(self.least - turns, self.greatest - turns)
    }

    fn wrapped_from(self, first: f64) -> Self {
        let moved = self.starting_from(first);
        if moved.greatest < first + WORDS { moved } else { Self::new(first, first + WORDS - 1.0) }
    }
}

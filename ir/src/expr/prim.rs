//! The ops of the upper level, and their typing rules.

use crate::{PlaneId, RoutineId, Size, Table, TableId, Type, domain};

/// The type of a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// One lane.
    Float = 1,
    /// Two lanes.
    Vec2 = 2,
    /// Three lanes.
    Vec3 = 3,
    /// Any number of floats, on their way to or from a routine. Only [`Prim::Tuple`], [`Prim::Call`] and [`Prim::Part`] take one.
    Tuple = 0,
}

impl Shape {
    /// How many floats it holds. A tuple counts as none.
    pub const fn lanes(self) -> usize {
        self as usize
    }

    /// The shape of a lane-by-lane result. A float fills every lane; two lanes cannot meet three.
    fn meet(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Float, shape) | (shape, Self::Float) => Some(shape),
            _ => (self == other).then_some(self),
        }
    }
}

macro_rules! prims {
    (plain { $($(#[$doc:meta])* $plain:ident $name:literal $arity:literal $cost:literal,)+ }
     with_settings { $($(#[$doc2:meta])* $set:ident ($($field:ty),+) $name2:literal $arity2:literal $cost2:literal,)+ }) => {
        /// An op of the upper level. Unless its description names shapes, it works lane by lane.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Prim {
            $($(#[$doc])* $plain,)+
            $($(#[$doc2])* $set($($field),+),)+
        }

        impl Prim {
            pub(crate) const PLAIN: &[Self] = &[$(Self::$plain),+];

            /// The name in the text form.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$plain => $name,)+ $(Self::$set(..) => $name2,)+ }
            }

            /// How many operands it takes.
            pub const fn arity(self) -> usize {
                match self { $(Self::$plain => $arity,)+ $(Self::$set(..) => $arity2,)+ }
            }

            /// About how many scalar ops one lane of it expands to.
            pub(super) const fn cost(self) -> usize {
                match self { $(Self::$plain => $cost,)+ $(Self::$set(..) => $cost2,)+ }
            }
        }
    };
}

// Each row: the variant, its name, its operands, its cost.
prims! {
    plain {
        /// The coordinate, a vec2 that runs from 0 to 1 across the image and down it.
        Uv "uv" 0 1,
        /// The texel's column and row, a vec2. [`Term::at`](super::Term::at) does not move it.
        Texel "texel" 0 1,
        /// a + b.
        Add "add" 2 1,
        /// a − b.
        Sub "sub" 2 1,
        /// a · b.
        Mul "mul" 2 1,
        /// a ÷ b, or 0 when b is 0.
        Div "div" 2 1,
        /// The lesser operand.
        Min "min" 2 1,
        /// The greater operand.
        Max "max" 2 1,
        /// |a|.
        Abs "abs" 1 1,
        /// The greatest whole number that is not above a.
        Floor "floor" 1 1,
        /// [`Float::fract`](crate::build::Float::fract).
        Fract "fract" 1 3,
        /// √a, or 0 when a is negative.
        Sqrt "sqrt" 1 1,
        /// [`Float::pow`](crate::build::Float::pow).
        Pow "pow" 2 45,
        /// [`Float::exp2`](crate::build::Float::exp2).
        Exp2 "exp2" 1 20,
        /// [`Float::log2`](crate::build::Float::log2).
        Log2 "log2" 1 25,
        /// [`Float::sin`](crate::build::Float::sin).
        Sin "sin" 1 25,
        /// [`Float::cos`](crate::build::Float::cos).
        Cos "cos" 1 25,
        /// [`Float::sin_turns`](crate::build::Float::sin_turns).
        SinTurns "sin_turns" 1 14,
        /// [`Float::cos_turns`](crate::build::Float::cos_turns).
        CosTurns "cos_turns" 1 12,
        /// `(y, x)`: [`Float::atan2`](crate::build::Float::atan2).
        Atan2 "atan2" 2 30,
        /// [`Float::srgb`](crate::build::Float::srgb).
        Srgb "srgb" 1 22,
        /// `(a, b, t)`: a + (b − a) · t.
        Mix "mix" 3 3,
        /// `(edge, x)`: 0 when x is below the edge, else 1.
        Step "step" 2 2,
        /// `(a, b, x)`: t · t · (3 − 2t), where t is (x − a) ÷ (b − a) limited to 0..=1. A step if a = b.
        Smoothstep "smoothstep" 3 8,
        /// `(x, lo, hi)`: min(max(x, lo), hi).
        Clamp "clamp" 3 2,
        /// `(condition, a, b)`: a when the condition, a float, is at least ½, else b.
        Select "select" 3 1,
        /// The sum of the lanes' products, in order: a float.
        Dot "dot" 2 4,
        /// The square root of a · a: a float.
        Length "length" 1 5,
        /// a over its length, or 0 if that is 0.
        Normalize "normalize" 1 3,
        /// Two floats as a vec2.
        Vec2 "vec2" 2 1,
        /// Three floats as a vec3.
        Vec3 "vec3" 3 1,
        /// The lanes of both operands, which may be tuples, one after another as a tuple.
        Tuple "tuple" 2 1,
    }
    with_settings {
        /// The float with these bits.
        Const(u32) "const" 0 1,
        /// The value of this number and shape that a shader is given when it runs. Anywhere else it is 0.
        Input(u32, Shape) "input" 0 1,
        /// One lane as a float. A lane that a vector lacks is 0.
        Lane(u8) "lane" 1 1,
        /// `(point, period)`: a float in 0..=1 for the lattice cell that holds the vec2 or vec3
        /// point, under this seed. Cells repeat after the period, unless it is below 1.
        Hash(u32) "hash" 2 16,
        /// `(cell)`: molen's lattice hash of a whole vec2 under this seed, as a float in 0..1.
        MolenHash(u32) "molen_hash" 1 16,
        /// `(brick)`: molen's tone for a brick's column and row, a whole vec2, as a float in 0..1.
        MolenTone(u32) "molen_tone" 1 16,
        /// `(high, low)`: [`Prim::MolenHash`] of the cell high · 2¹⁶ + low, from two whole vec2s. It is a
        /// vec2, whose lanes add up to all 32 bits of the fraction.
        MolenWideHash(u32) "molen_wide_hash" 2 64,
        /// `(brick)`: [`Prim::MolenTone`] as a vec2, whose lanes add up to all 32 bits of the fraction.
        MolenWideTone(u32) "molen_wide_tone" 1 10,
        /// `(point)`: a float plane of this size, read at a vec2 with bilinear filtering. It wraps where the plane does.
        Sample(PlaneId, Size) "sample" 1 35,
        /// `(texel)`: one texel of a float plane of this size, by its column and row, a whole vec2. One outside
        /// the plane reads the nearest edge.
        Fetch(PlaneId, Size) "fetch" 1 5,
        /// The entry at this index of a table of floats. An index outside it reads the nearer end.
        Lookup(TableId) "lookup" 1 2,
        /// How many entries of a table of floats are below this value.
        Rank(TableId) "rank" 1 10,
        /// The results of a [`Routine`](crate::build::Routine) as a tuple. Its arguments are the operand's lanes, and 0 where those run out.
        Call(RoutineId) "call" 1 1,
        /// The float at this place in the tuple that a call gives.
        Part(u32) "part" 1 1,
    }
}

impl Prim {
    pub(super) fn result(self, operands: &[Shape]) -> Option<Shape> {
        use Shape::{Float, Vec2, Vec3};
        let met = |shapes: &[Shape]| shapes.iter().try_fold(Float, |met, &shape| met.meet(shape));
        match (self, operands) {
            (Self::Tuple | Self::Call(_), _) => Some(Shape::Tuple),
            (Self::Part(_), _) => Some(Float),
            _ if operands.contains(&Shape::Tuple) => None,
            (Self::Uv | Self::Texel, _) => Some(Vec2),
            (Self::Input(_, shape), _) => (shape != Shape::Tuple).then_some(shape),
            (Self::Vec2, _) => (met(operands)? == Float).then_some(Vec2),
            (Self::Vec3, _) => (met(operands)? == Float).then_some(Vec3),
            (Self::Select, [condition, arms @ ..]) => met(arms).filter(|_| *condition == Float),
            (Self::Dot | Self::Length | Self::Lane(_), _) => met(operands).map(|_| Float),
            (Self::Hash(_), [Vec2 | Vec3, _]) => met(operands).map(|_| Float),
            (Self::MolenHash(_) | Self::MolenTone(_) | Self::Sample(..) | Self::Fetch(..), [Vec2]) => Some(Float),
            (Self::MolenWideHash(_), [Vec2, Vec2]) | (Self::MolenWideTone(_), [Vec2]) => Some(Vec2),
            (Self::Hash(_) | Self::MolenHash(_) | Self::MolenTone(_) | Self::Sample(..), _) => None,
            (Self::MolenWideHash(_) | Self::MolenWideTone(_) | Self::Fetch(..), _) => None,
            _ => met(operands),
        }
    }

    pub(super) fn check_settings(self, tables: &[Table]) -> Result<(), String> {
        let is_member = |&bits: &u32| domain::contains(f32::from_bits(bits));
        let holds_floats = |table: &Table| table.ty == Type::F32 && !table.entries.is_empty();
        let fault = match self {
            Self::Const(bits) if !is_member(&bits) => "a constant in the number domain",
            Self::Lane(3..) => "a lane from 0 to 2",
            Self::Sample(_, size) | Self::Fetch(_, size) if !size.is_valid() => "a plane of a valid size",
            Self::Lookup(id) | Self::Rank(id) if !tables.get(id.index()).is_some_and(holds_floats) => {
                "a table of floats"
            }
            _ => return Ok(()),
        };
        Err(format!("`{}` needs {fault}", self.name()))
    }

    /// Whether constant operands make a constant result.
    pub(super) fn folds(self) -> bool {
        use Prim::*;
        self.arity() > 0 && !matches!(self, Sample(..) | Fetch(..) | Vec2 | Vec3 | Tuple | Call(_) | Part(_))
    }
}

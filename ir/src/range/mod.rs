//! Range analysis: what each value can be, and so which guards are idle.

mod carries;
mod float;
mod int;
mod remainders;

pub(crate) use self::carries::of_carry;
use self::float::Floats;
use self::int::Ints;
use crate::domain::{self, GREATEST_I32, LEAST_I32};
use crate::{Alu, Bounds, Guards, Inst, Table, Type, Value};

/// What range analysis knows of a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range(Facts);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Facts {
    Float(Floats),
    Int(Ints),
    /// The mask's value, if it is always the same.
    Mask(Option<bool>),
}

impl Range {
    /// Whether the analysis allows a value with these bits.
    pub fn contains(&self, bits: u32) -> bool {
        match self.0 {
            Facts::Float(floats) => floats.contains(f32::from_bits(bits)),
            Facts::Int(ints) => (ints.lo..=ints.hi).contains(&bits),
            Facts::Mask(known) => known.is_none_or(|on| on == (bits != 0)),
        }
    }

    /// The least and greatest value that a float can have. Other types have none.
    pub fn bounds(&self) -> Option<(f32, f32)> {
        if let Facts::Float(floats) = self.0 { Some((floats.lo, floats.hi)) } else { None }
    }

    /// The least and greatest value of a float that is always a whole number.
    pub fn whole_bounds(&self) -> Option<(f32, f32)> {
        self.bounds().filter(|_| self.floats().quantum >= 0).map(|(lo, hi)| (lo.ceil(), hi.floor()))
    }

    pub(crate) fn any(ty: Type) -> Self {
        Self(match ty {
            Type::F32 => Facts::Float(Floats::ANY),
            Type::U32 => Facts::Int(Ints::ANY),
            Type::Mask => Facts::Mask(None),
        })
    }

    pub(crate) fn exactly(ty: Type, bits: u32) -> Self {
        Self(match ty {
            Type::F32 => Facts::Float(Floats::exactly(f32::from_bits(bits))),
            Type::U32 => Facts::Int(Ints { lo: bits, hi: bits }),
            Type::Mask => Facts::Mask(Some(bits != 0)),
        })
    }

    pub(crate) fn below(count: u32) -> Self {
        Self(Facts::Int(Ints { lo: 0, hi: count.saturating_sub(1) }))
    }

    pub(crate) fn of_table(table: &Table) -> Self {
        let (lo, hi) = table.entries.iter().fold((u32::MAX, 0), |(lo, hi), &bits| (lo.min(bits), hi.max(bits)));
        match table.ty {
            _ if table.entries.is_empty() => Self::any(table.ty),
            Type::F32 => Self(Facts::Float(Floats::one_among(bytemuck::cast_slice(&table.entries)))),
            Type::U32 => Self(Facts::Int(Ints { lo, hi })),
            Type::Mask => Self::any(table.ty),
        }
    }

    pub(crate) fn within(bounds: &Bounds) -> Self {
        Self(Facts::Float(Floats::new(bounds.least, bounds.greatest, bounds.finest, domain::QUANTUM)))
    }

    /// Bounds that admit every float in the range.
    pub(crate) fn as_bounds(self) -> Bounds {
        let Floats { lo, hi, least, .. } = self.floats();
        Bounds::new(lo, hi).no_finer_than(least)
    }

    pub(crate) fn ty(self) -> Type {
        match self.0 {
            Facts::Float(_) => Type::F32,
            Facts::Int(_) => Type::U32,
            Facts::Mask(_) => Type::Mask,
        }
    }

    /// The bits of the only value in the range.
    pub(crate) fn constant(self) -> Option<u32> {
        match self.0 {
            Facts::Float(floats) => (floats.lo == floats.hi).then(|| domain::stored_bits(floats.lo)),
            Facts::Int(ints) => (ints.lo == ints.hi).then_some(ints.lo),
            Facts::Mask(known) => known.map(|on| if on { u32::MAX } else { 0 }),
        }
    }

    pub(crate) fn floats(self) -> Floats {
        match self.0 {
            Facts::Float(floats) => floats,
            _ => Floats::ANY,
        }
    }

    pub(crate) fn ints(self) -> Ints {
        match self.0 {
            Facts::Int(ints) => ints,
            _ => Ints::ANY,
        }
    }

    fn mask(self) -> Option<bool> {
        self.constant().map(|bits| bits != 0)
    }

    fn union(self, other: Self) -> Self {
        Self(match self.0 {
            Facts::Float(floats) => Facts::Float(floats.union(other.floats())),
            Facts::Int(ints) => Facts::Int(ints.union(other.ints())),
            Facts::Mask(known) => Facts::Mask(known.filter(|_| known == other.mask())),
        })
    }
}

/// The range of an op's result and the guards that it needs. `known` describes earlier values.
pub(crate) fn of_alu(alu: Alu, args: &[Value], known: &impl Fn(Value) -> (Inst, Range)) -> (Range, Guards) {
    let range = |at: usize| known(args[at]).1;
    let (float, int) = (|at: usize| range(at).floats(), |at: usize| range(at).ints());
    let closed = |(floats, guards): (Floats, Guards)| (Facts::Float(floats), guards);
    let exact = |floats: Floats| (Facts::Float(floats), Guards::NONE);
    let whole = |ints: Ints| (Facts::Int(ints), Guards::NONE);
    let mask = |always: bool, never: bool| (Facts::Mask((always || never).then_some(always)), Guards::NONE);
    let is = |at: usize, on: bool| range(at).mask() == Some(on);
    let special = |operand: bool| Guards { operand, ..Guards::NONE };
    let (facts, guards) = match alu {
        Alu::Add => closed(float(0).add(float(1))),
        Alu::Sub => match remainders::bounds(args[0], args[1], known) {
            Some((lo, hi)) => exact(float(0).add(float(1).neg()).0.within(lo, hi)),
            None => closed(float(0).add(float(1).neg())),
        },
        Alu::Mul if args[0] == args[1] => closed(float(0).abs().mul(float(0).abs())),
        Alu::Mul => closed(float(0).mul(float(1))),
        Alu::Div => closed(float(0).div(float(1))),
        Alu::Sqrt => (Facts::Float(float(0).sqrt()), special(float(0).lo < 0.0)),
        Alu::Floor => exact(float(0).floor()),
        Alu::Abs => exact(float(0).abs()),
        Alu::Neg => exact(float(0).neg()),
        Alu::Min => exact(float(0).min(float(1))),
        Alu::Max => exact(float(0).neg().min(float(1).neg()).neg()),
        Alu::Lt => mask(float(0).hi < float(1).lo, float(0).lo >= float(1).hi),
        Alu::Le => mask(float(0).hi <= float(1).lo, float(0).lo > float(1).hi),
        Alu::Eq => mask(false, float(0).hi < float(1).lo || float(0).lo > float(1).hi),
        Alu::Select | Alu::ISelect => (range(1).union(range(2)).0, Guards::NONE),
        Alu::IAdd => whole(int(0).add(int(1))),
        Alu::ISub => whole(int(0).sub(int(1))),
        Alu::IMul => whole(int(0).mul(int(1))),
        Alu::And => whole(Ints { lo: 0, hi: int(0).hi.min(int(1).hi) }),
        Alu::Or => whole(Ints { lo: int(0).lo.max(int(1).lo), hi: int(0).bits_used() | int(1).bits_used() }),
        Alu::Xor => whole(Ints { lo: 0, hi: int(0).bits_used() | int(1).bits_used() }),
        Alu::Shl => whole(int(0).shl(int(1).lo)),
        Alu::Shr => whole(int(0).shr(int(1).lo)),
        Alu::UMin => whole(Ints { lo: int(0).lo.min(int(1).lo), hi: int(0).hi.min(int(1).hi) }),
        Alu::ULt => mask(int(0).hi < int(1).lo, int(0).lo >= int(1).hi),
        Alu::IEq => mask(false, int(0).hi < int(1).lo || int(0).lo > int(1).hi),
        Alu::Both => mask(is(0, true) && is(1, true), is(0, false) || is(1, false)),
        Alu::Either => mask(is(0, true) || is(1, true), is(0, false) && is(1, false)),
        Alu::Not => mask(is(0, false), is(0, true)),
        Alu::ToI32 => {
            let Floats { lo, hi, .. } = float(0);
            let convert = |x: f32| x.clamp(LEAST_I32, GREATEST_I32) as i32;
            (Facts::Int(Ints::signed(convert(lo), convert(hi))), special(lo < LEAST_I32 || hi > GREATEST_I32))
        }
        Alu::FromI32 => {
            let (lo, hi) = int(0).as_signed();
            exact(Floats::whole(lo as f32, hi as f32))
        }
        Alu::FromU32 => exact(Floats::whole(int(0).lo as f32, int(0).hi as f32)),
        Alu::Bits => {
            let Floats { lo, hi, .. } = float(0);
            let ints = Ints { lo: domain::stored_bits(lo), hi: domain::stored_bits(hi) };
            (Facts::Int(if lo >= 0.0 { ints } else { Ints::ANY }), special(lo <= 0.0 && hi >= 0.0))
        }
        Alu::FromBits => {
            let Ints { lo, hi } = int(0);
            let changed = lo < domain::FLUSH_BELOW.to_bits() || hi > domain::LARGEST.to_bits();
            (Facts::Float(Floats::from_bits(lo, hi)), special(changed))
        }
    };
    (Range(facts), guards)
}

//! Values of GLSL. Each is a type and a flat list of *lanes*, one instruction for each scalar in it.

use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use matbake_ir::Value as Lane;
use matbake_ir::build::{Float, Int, Mask, Scalar};

use super::types::Ty;
use super::{Compiler, Outcome};
use crate::Value;
use crate::math::{self, int};
use crate::syntax::tree::Base;

/// A list that needs no allocation for a vector, and is shared until it is written if it is longer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Lanes {
    Few(u8, [Lane; 4]),
    Many(Rc<[Lane]>),
}

impl Default for Lanes {
    fn default() -> Self {
        Self::Few(0, [Lane(0); 4])
    }
}

impl FromIterator<Lane> for Lanes {
    fn from_iter<I: IntoIterator<Item = Lane>>(lanes: I) -> Self {
        let (mut lanes, mut count, mut few) = (lanes.into_iter(), 0, [Lane(0); 4]);
        while let Some(lane) = lanes.next() {
            if count == few.len() {
                return Self::Many(few.into_iter().chain([lane]).chain(lanes).collect());
            }
            few[count] = lane;
            count += 1;
        }
        Self::Few(count as u8, few)
    }
}

impl Deref for Lanes {
    type Target = [Lane];

    fn deref(&self) -> &[Lane] {
        match self {
            Self::Few(count, few) => &few[..usize::from(*count)],
            Self::Many(many) => many,
        }
    }
}

impl DerefMut for Lanes {
    fn deref_mut(&mut self) -> &mut [Lane] {
        match self {
            Self::Few(count, few) => &mut few[..usize::from(*count)],
            Self::Many(many) => Rc::make_mut(many),
        }
    }
}

/// A matrix's lanes go column by column. A sampler's one lane is the host's number for it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Val {
    pub ty: Ty,
    pub lanes: Lanes,
}

impl Val {
    pub fn new(ty: Ty, lanes: impl IntoIterator<Item = Lane>) -> Self {
        Self { ty, lanes: lanes.into_iter().collect() }
    }

    pub fn vector(base: Base, lanes: impl IntoIterator<Item = Lane>) -> Self {
        let lanes = Lanes::from_iter(lanes);
        Self { ty: Ty::Vector(base, lanes.len() as u8), lanes }
    }

    pub fn floats<'b>(floats: impl IntoIterator<Item = Float<'b>>) -> Self {
        Self::vector(Base::Float, floats.into_iter().map(Float::value))
    }

    pub fn bool(mask: Mask<'_>) -> Self {
        Self::vector(Base::Bool, [mask.value()])
    }

    /// A lane, or the only one if this is a scalar.
    pub fn spread(&self, lane: usize) -> Lane {
        self.lanes[if self.lanes.len() == 1 { 0 } else { lane }]
    }
}

impl<'b> Compiler<'_, 'b> {
    pub(super) fn float(&self, lane: Lane) -> Float<'b> {
        let Scalar::Float(float) = self.pass.scalar(lane) else { unreachable!("its type says that this is a float") };
        float
    }

    pub(super) fn int(&self, lane: Lane) -> Int<'b> {
        let Scalar::Int(int) = self.pass.scalar(lane) else { unreachable!("its type says that this is an integer") };
        int
    }

    pub(super) fn mask(&self, lane: Lane) -> Mask<'b> {
        let Scalar::Mask(mask) = self.pass.scalar(lane) else { unreachable!("its type says that this is a bool") };
        mask
    }

    pub(super) fn literal(&self, base: Base, bits: u32) -> Lane {
        match base {
            Base::Bool => self.pass.mask(bits != 0).value(),
            Base::Int | Base::Uint => self.pass.int(bits).value(),
            Base::Float => self.pass.float(math::literal(f32::from_bits(bits))).value(),
        }
    }

    /// The bits of a lane that is a constant.
    pub(super) fn bits(&self, lane: Lane) -> Option<u32> {
        if let matbake_ir::Op::Const(_, bits) = self.pass.definition(lane).op() { Some(bits) } else { None }
    }

    pub(super) fn select(&self, mask: Mask<'b>, on: Lane, off: Lane) -> Lane {
        match self.pass.scalar(on) {
            _ if on == off => on,
            Scalar::Float(on) => mask.select(on, self.float(off)).value(),
            Scalar::Int(on) => mask.select_int(on, self.int(off)).value(),
            Scalar::Mask(on) => math::select_mask(mask, on, self.mask(off)).value(),
        }
    }

    /// Both values have one type.
    pub(super) fn select_value(&self, mask: Mask<'b>, on: &Val, off: &Val) -> Val {
        Val::new(on.ty, on.lanes.iter().zip(off.lanes.iter()).map(|(&on, &off)| self.select(mask, on, off)))
    }

    /// What a constructor makes of a scalar of another type.
    pub(super) fn cast(&self, lane: Lane, from: Base, to: Base) -> Lane {
        match (from, to) {
            (Base::Float, Base::Int) => self.float(lane).to_int().value(),
            (Base::Float, Base::Uint) => int::from_float_unsigned(self.float(lane)).value(),
            (Base::Float, Base::Bool) => (!self.float(lane).equals(0.0)).value(),
            (Base::Int, Base::Float) => int::to_float(self.int(lane)).value(),
            (Base::Uint, Base::Float) => self.int(lane).to_float().value(),
            (Base::Int | Base::Uint, Base::Bool) => (!self.int(lane).equals(0)).value(),
            (Base::Bool, Base::Float) => self.mask(lane).select(1.0, 0.0).value(),
            (Base::Bool, Base::Int | Base::Uint) => self.mask(lane).select_int(1, 0).value(),
            _ => lane,
        }
    }

    /// A vector with components of another type. Any other value stays as it is.
    pub(super) fn with_base(&self, value: Val, to: Base) -> Val {
        match value.ty {
            Ty::Vector(from, _) if from != to => {
                Val::vector(to, value.lanes.iter().map(|&lane| self.cast(lane, from, to)))
            }
            _ => value,
        }
    }

    /// An implicit conversion.
    pub(super) fn convert(&self, value: Val, to: Ty) -> Outcome<Val> {
        match to {
            _ if value.ty == to => Ok(value),
            Ty::Vector(base, _) if value.ty.converts_to(to) => Ok(self.with_base(value, base)),
            _ => self.fail(format!("this is `{}`, where `{}` is needed", self.name_of(value.ty), self.name_of(to))),
        }
    }

    pub(super) fn import(&mut self, value: &Value<'b>) -> Outcome<Val> {
        Ok(match value {
            Value::Floats(floats) if (1..=4).contains(&floats.len()) => Val::floats(floats.iter().copied()),
            Value::Ints(ints) if (1..=4).contains(&ints.len()) => {
                Val::vector(Base::Int, ints.iter().map(|int| int.value()))
            }
            Value::Bool(is_set) => Val::bool(self.pass.mask(*is_set)),
            Value::Array { width: width @ 1..=4, floats } if floats.len().is_multiple_of(*width) => {
                let ty = self.array_type(Ty::Vector(Base::Float, *width as u8), floats.len() / width)?;
                Val::new(ty, floats.iter().map(|&float| self.pass.float(float).value()))
            }
            Value::Sampler(number) => Val::new(Ty::Sampler, [self.pass.int(*number).value()]),
            _ => return self.fail("the value that is given for this has no type in GLSL"),
        })
    }

    pub(super) fn export(&self, value: &Val) -> Option<Value<'b>> {
        let lanes = value.lanes.iter().copied();
        Some(match value.ty {
            Ty::Vector(Base::Float, _) => Value::Floats(lanes.map(|lane| self.float(lane)).collect()),
            Ty::Vector(Base::Int | Base::Uint, _) => Value::Ints(lanes.map(|lane| self.int(lane)).collect()),
            Ty::Vector(Base::Bool, 1) => Value::Bool(self.bits(value.lanes[0])? != 0),
            Ty::Sampler => Value::Sampler(self.bits(value.lanes[0])?),
            _ => return None,
        })
    }
}

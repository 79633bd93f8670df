//! The unary and binary operators.

use matbake_ir::Value as Lane;
use matbake_ir::build::{Mask, Scalar};

use super::types::Ty;
use super::value::Val;
use super::{Compiler, Outcome};
use crate::math::{self, int};
use crate::syntax::tree::{Base, Binary, Unary};

impl<'b> Compiler<'_, 'b> {
    pub(super) fn unary(&self, operator: Unary, operand: &Val) -> Outcome<Val> {
        let each =
            |operation: &dyn Fn(Lane) -> Lane| Ok(Val::new(operand.ty, operand.lanes.iter().copied().map(operation)));
        match (operator, operand.ty.base()) {
            (Unary::Plus, Some(Base::Int | Base::Uint | Base::Float)) => Ok(operand.clone()),
            (Unary::Minus, Some(Base::Float)) => each(&|lane| (-self.float(lane)).value()),
            (Unary::Minus, Some(Base::Int | Base::Uint)) => each(&|lane| int::negate(self.int(lane)).value()),
            (Unary::Complement, Some(Base::Int | Base::Uint)) => each(&|lane| (self.int(lane) ^ u32::MAX).value()),
            (Unary::Not, _) if operand.ty == Ty::BOOL => each(&|lane| (!self.mask(lane)).value()),
            _ => self.fail(format!(
                "`{}` cannot take `{}`",
                ["+", "-", "!", "~"][operator as usize],
                self.name_of(operand.ty)
            )),
        }
    }

    /// Any operator but `&&` and `||`.
    pub(super) fn binary(&mut self, operator: Binary, left: Val, right: Val) -> Outcome<Val> {
        self.spend(left.lanes.len() / 4)?;
        let types = [left.ty, right.ty];
        self.try_binary(operator, left, right).map_or_else(
            || {
                let [left, right] = types.map(|ty| self.name_of(ty));
                self.fail(format!("`{}` cannot take `{left}` and `{right}`", operator.symbol()))
            },
            Ok,
        )
    }

    fn try_binary(&self, operator: Binary, left: Val, right: Val) -> Option<Val> {
        use Binary::*;
        if let Eq | Ne | Xor = operator {
            let ty = if left.ty.converts_to(right.ty) { right.ty } else { left.ty };
            if !right.ty.converts_to(ty) || matches!(ty, Ty::Void | Ty::Sampler) || (operator == Xor && ty != Ty::BOOL)
            {
                return None;
            }
            let (left, right) = (self.convert(left, ty).ok()?, self.convert(right, ty).ok()?);
            let pairs = left.lanes.iter().zip(right.lanes.iter());
            let equal = pairs.fold(self.pass.mask(true), |all, (&a, &b)| all & self.equals(a, b));
            return Some(Val::bool(if operator == Eq { equal } else { !equal }));
        }
        let bases = [left.ty.base()?, right.ty.base()?];
        let widest = bases[0].max(bases[1]);
        if bases.contains(&Base::Bool)
            || (widest == Base::Float && matches!(operator, Rem | Shl | Shr | BitAnd | BitOr | BitXor))
        {
            return None;
        }
        let base = if let Shl | Shr = operator { bases[0] } else { widest };
        let (left, right) = (self.with_base(left, base), self.with_base(right, base));
        let ty = match (left.ty, right.ty) {
            (Ty::Vector(_, 1), Ty::Vector(_, 1)) if matches!(operator, Lt | Le | Gt | Ge) => Ty::BOOL,
            _ if matches!(operator, Lt | Le | Gt | Ge) => return None,
            (Ty::Vector(_, 1), ty) | (ty, Ty::Vector(_, 1)) => ty,
            (Ty::Matrix(..), _) | (_, Ty::Matrix(..)) if operator == Mul => return self.product(&left, &right),
            (ty, other) => (ty == other).then_some(ty)?,
        };
        let lanes = (0..self.types.lanes(ty))
            .map(|lane| self.on_scalars(operator, base, left.spread(lane), right.spread(lane)));
        Some(Val::new(ty, lanes))
    }

    pub(super) fn equals(&self, a: Lane, b: Lane) -> Mask<'b> {
        match self.pass.scalar(a) {
            Scalar::Float(a) => a.equals(self.float(b)),
            Scalar::Int(a) => a.equals(self.int(b)),
            Scalar::Mask(a) => math::select_mask(self.mask(b), a, !a),
        }
    }

    /// Arithmetic or a comparison, on numbers of a type that has it.
    pub(super) fn on_scalars(&self, operator: Binary, base: Base, a: Lane, b: Lane) -> Lane {
        use Binary::*;
        match operator {
            Gt => return self.on_scalars(Lt, base, b, a),
            Ge => return self.on_scalars(Le, base, b, a),
            Eq => return self.equals(a, b).value(),
            Ne => return (!self.equals(a, b)).value(),
            _ => {}
        }
        if base == Base::Float {
            let (a, b) = (self.float(a), self.float(b));
            return match operator {
                Add => (a + b).value(),
                Sub => (a - b).value(),
                Mul => (a * b).value(),
                Div => math::divide(a, b).value(),
                Lt => a.lt(b).value(),
                Le => a.le(b).value(),
                _ => unreachable!("floats have no `{}`", operator.symbol()),
            };
        }
        let (a, b, is_signed) = (self.int(a), self.int(b), base == Base::Int);
        match operator {
            Add => (a + b).value(),
            Sub => (a - b).value(),
            Mul => (a * b).value(),
            Div => int::divide(a, b, is_signed).value(),
            Rem => int::remainder(a, b, is_signed).value(),
            Shl => int::shift_left(a, b).value(),
            Shr => int::shift_right(a, b, is_signed).value(),
            BitAnd => (a & b).value(),
            BitOr => (a | b).value(),
            BitXor => (a ^ b).value(),
            Lt => int::less(a, b, is_signed).value(),
            Le => (!int::less(b, a, is_signed)).value(),
            _ => unreachable!("integers have no `{}`", operator.symbol()),
        }
    }

    /// A product of linear algebra. A vector is a row on the left, and a column on the right.
    fn product(&self, left: &Val, right: &Val) -> Option<Val> {
        let (inner, rows) =
            if let Ty::Matrix(columns, rows) = left.ty { (columns, rows) } else { (left.lanes.len() as u8, 1) };
        let (columns, height) =
            if let Ty::Matrix(columns, rows) = right.ty { (columns, rows) } else { (1, right.lanes.len() as u8) };
        if inner != height {
            return None;
        }
        let at = |matrix: &Val, lane: u8| self.float(matrix.lanes[usize::from(lane)]);
        let entry = |lane: u8| {
            let (column, row) = (lane / rows, lane % rows);
            math::dot((0..inner).map(|k| (at(left, k * rows + row), at(right, column * inner + k)))).value()
        };
        let ty =
            if columns == 1 || rows == 1 { Ty::Vector(Base::Float, columns * rows) } else { Ty::Matrix(columns, rows) };
        Some(Val::new(ty, (0..columns * rows).map(entry)))
    }
}

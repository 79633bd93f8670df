//! Runs expressions.

use super::types::Ty;
use super::value::Val;
use super::{Compiler, Outcome};
use crate::syntax::tree::{Base, Binary, Expr, ExprId};

impl Compiler<'_, '_> {
    pub(super) fn expr(&mut self, id: ExprId) -> Outcome<Val> {
        let (expr, at) = &self.tree().exprs[id.0];
        self.descend(*at, |this| this.operation(expr))
    }

    pub(super) fn exprs(&mut self, ids: &[ExprId]) -> Outcome<Vec<Val>> {
        ids.iter().map(|&id| self.expr(id)).collect()
    }

    fn operation(&mut self, expr: &Expr) -> Outcome<Val> {
        match *expr {
            Expr::Literal(base, bits) => Ok(Val::vector(base, [self.literal(base, bits)])),
            Expr::Local { slot, .. } => self.local(slot).cloned(),
            Expr::Global(ref name) => self.global(name).map(|number| self.global_value(number).clone()),
            Expr::Unary(operator, operand) => self.expr(operand).and_then(|operand| self.unary(operator, &operand)),
            Expr::Binary(operator @ (Binary::And | Binary::Or), left, right) => {
                self.short_circuit(operator, left, right)
            }
            Expr::Binary(operator, left, right) => {
                let (left, right) = (self.expr(left)?, self.expr(right)?);
                self.binary(operator, left, right)
            }
            Expr::Ternary(condition, on, off) => self.ternary(condition, on, off),
            Expr::Assign(target, operator, value) => {
                let target = self.locate(target)?;
                let mut value = self.expr(value)?;
                if let Some(operator) = operator {
                    let old = self.read(&target)?;
                    value = self.binary(operator, old, value)?;
                }
                self.write(&target, value)
            }
            Expr::Step { target, by, gives_old } => {
                let target = self.locate(target)?;
                let old = self.read(&target)?;
                let new = self.binary(by, old.clone(), Val::vector(Base::Int, [self.literal(Base::Int, 1)]))?;
                let new = self.write(&target, new)?;
                Ok(if gives_old { old } else { new })
            }
            Expr::Index(whole, index) => {
                let whole = self.expr(whole)?;
                let step = self.index_step(whole.ty, index)?;
                self.project(&whole, &step)
            }
            Expr::Member(whole, ref name) => {
                let whole = self.expr(whole)?;
                let step = self.member_step(whole.ty, name)?;
                self.project(&whole, &step)
            }
            Expr::Length(whole) => {
                let ty = self.expr(whole)?.ty;
                match self.types.elements(ty) {
                    Some((_, length)) => Ok(Val::vector(Base::Int, [self.literal(Base::Int, length as u32)])),
                    None => self.fail(format!("`{}` has no `length()`", self.name_of(ty))),
                }
            }
            Expr::Call(ref name, ref arguments) => self.call_by_name(name, arguments),
            Expr::Construct(ref ty, ref arguments) => self.construct(ty, arguments),
            Expr::List(_) => self.fail("a list in braces can only initialise a variable"),
            Expr::Comma(first, second) => self.expr(first).and_then(|_| self.expr(second)),
        }
    }

    fn short_circuit(&mut self, operator: Binary, left: ExprId, right: ExprId) -> Outcome<Val> {
        let (left, goes_on_if) = (self.condition(left)?, operator == Binary::And);
        let arm = |this: &mut Self, is_set: bool| if is_set == goes_on_if { this.condition(right) } else { Ok(left) };
        Ok(Val::bool(match left.constant() {
            Some(is_set) => arm(self, is_set)?,
            None => {
                let [on, off] = self.branch(left, arm)?;
                if goes_on_if { on & off } else { on | off }
            }
        }))
    }

    fn ternary(&mut self, condition: ExprId, on: ExprId, off: ExprId) -> Outcome<Val> {
        let condition = self.condition(condition)?;
        let arm = |this: &mut Self, is_set: bool| this.expr(if is_set { on } else { off });
        let [on, off] = match condition.constant() {
            None => self.branch(condition, arm)?,
            Some(is_set) => {
                let chosen = arm(self, is_set)?;
                if !matches!(chosen.ty, Ty::Vector(Base::Int | Base::Uint, _)) {
                    return Ok(chosen);
                }
                // The other side's type can still convert this one.
                let checkpoint = self.checkpoint()?;
                let other = arm(self, !is_set)?;
                self.roll_back(&checkpoint);
                if is_set { [chosen, other] } else { [other, chosen] }
            }
        };
        let ty = if on.ty.converts_to(off.ty) { off.ty } else { on.ty };
        self.spend(on.lanes.len())?;
        Ok(self.select_value(condition, &self.convert(on, ty)?, &self.convert(off, ty)?))
    }
}

//! Runs statements.

use matbake_ir::build::Mask;
use rustc_hash::FxHashSet;

use super::flow::{Jump, State};
use super::types::Ty;
use super::value::Val;
use super::{Compiler, Outcome};
use crate::syntax::tree::{Base, ExprId, RESULT, Slot, Statement, StatementId};

impl<'b> Compiler<'_, 'b> {
    /// Runs a statement, unless no texel reaches it.
    pub(super) fn statement(&mut self, id: StatementId) -> Outcome<()> {
        if self.state.is_dead() {
            return Ok(());
        }
        let (statement, at) = &self.tree().statements[id.0];
        self.descend(*at, |this| match statement {
            Statement::Expr(expr) => this.expr(*expr).map(drop),
            Statement::Declare(slot, variable) => this.initial_value(variable).map(|value| this.declare(*slot, value)),
            Statement::Block(statements, first_slot) => {
                for &statement in statements {
                    if this.state.is_dead() {
                        break;
                    }
                    this.statement(statement)?;
                }
                this.state.locals.truncate(first_slot.unwrap_or(usize::MAX));
                Ok(())
            }
            Statement::If(condition, on, off) => {
                let arm = |this: &mut Self, is_on: bool| {
                    if is_on { Some(*on) } else { *off }.map_or(Ok(()), |arm| this.statement(arm))
                };
                let condition = this.condition(*condition)?;
                match condition.constant() {
                    Some(is_on) => arm(this, is_on),
                    None => this.branch(condition, arm).map(drop),
                }
            }
            Statement::Switch(selector, body) => this.switch(*selector, body),
            Statement::Case(_) => Ok(()),
            Statement::Loop(code) => this.run_loop(id, code),
            Statement::Break => this.jump_if(Jump::Break, this.pass.mask(true)),
            Statement::Continue => this.jump_if(Jump::Continue, this.pass.mask(true)),
            Statement::Return(value) => this.leave_function(*value),
            Statement::Discard => this.fail("`discard` is not supported: every texel of a map needs a value"),
        })
    }

    fn declare(&mut self, slot: Slot, value: Val) {
        self.state.locals.resize(self.state.locals.len().max(slot + 1), Val::default());
        self.state.locals[slot] = value;
    }

    pub(super) fn condition(&mut self, expr: ExprId) -> Outcome<Mask<'b>> {
        let value = self.expr(expr)?;
        let value = self.convert(value, Ty::BOOL)?;
        Ok(self.mask(value.lanes[0]))
    }

    fn leave_function(&mut self, value: Option<ExprId>) -> Outcome<()> {
        let value = value.map(|value| self.expr(value)).transpose()?.unwrap_or_default();
        self.state.locals[RESULT] = self.convert(value, self.state.locals[RESULT].ty)?;
        self.jump_if(Jump::Return, self.pass.mask(true))?;
        // The caller sees nothing else, so nothing else needs a select.
        if let (Some(exit), Some((function, ..))) = (self.exits.last_mut(), self.calls.last()) {
            let parameters = &self.unit.tree(function.piece).functions[function.number].parameters;
            exit.state.locals.truncate(RESULT + 1 + parameters.len());
            let given = exit.state.locals[RESULT + 1..].iter_mut().zip(parameters);
            given.filter(|(_, parameter)| !parameter.is_out).for_each(|(value, _)| *value = Val::default());
        }
        Ok(())
    }

    fn switch(&mut self, selector: ExprId, body: &[StatementId]) -> Outcome<()> {
        let selector = self.expr(selector)?;
        let Ty::Vector(Base::Int | Base::Uint, 1) = selector.ty else {
            return self.fail(format!("a `switch` needs an integer, not `{}`", self.name_of(selector.ty)));
        };
        let (selector, start) = (self.int(selector.lanes[0]), self.start());
        let (mut labels, mut seen, mut matches_any) = (Vec::new(), FxHashSet::default(), self.pass.mask(false));
        self.spend(body.len())?;
        for id in body {
            match &self.tree().statements[id.0] {
                (Statement::Case(value), at) => self.descend(*at, |this| {
                    let value = value.map(|value| this.constant_integer(value, "a `case`")).transpose()?;
                    if !seen.insert(value) {
                        return this.fail("the `switch` has this label twice");
                    }
                    let matches = value.map(|value| selector.equals(value));
                    matches_any = matches.map_or(matches_any, |matches| matches_any | matches);
                    labels.push(matches);
                    Ok(())
                })?,
                // A later case can use the variable, though it jumps over the declaration.
                (Statement::Declare(slot, variable), at) if variable.ty.lengths.is_empty() => {
                    let ty = self.descend(*at, |this| this.resolve(&variable.ty))?;
                    self.declare(*slot, self.zero(ty));
                }
                _ => {}
            }
        }
        let entry = self.fork(start.mask)?;
        self.state.mask = self.pass.mask(false);
        let mut labels = labels.into_iter();
        for &id in body {
            match self.tree().statements[id.0].0 {
                Statement::Case(_) => self.enter_case(&entry, labels.next().flatten().unwrap_or(!matches_any))?,
                _ => self.statement(id)?,
            }
        }
        if !seen.contains(&None) {
            self.enter_case(&entry, !matches_any)?;
        }
        self.land(Jump::Break, start)?;
        if !self.state.is_dead() {
            self.state.mask = self.remaining(start);
        }
        Ok(())
    }

    /// Joins the texels that match a label to those that fall through to it.
    fn enter_case(&mut self, entry: &State<'b>, matches: Mask<'b>) -> Outcome<()> {
        self.spend(entry.locals.len())?;
        let (falling, entering) = (self.state.mask, entry.mask & matches);
        self.merge(matches, State { mask: entering, ..entry.clone() })?;
        self.state.mask = falling | entering;
        Ok(())
    }
}

//! Runs expressions: literals, names and operators.

use std::rc::Rc;

use matbake_graph::{Value as Literal, color};
use matbake_ir::domain;

use super::branches::Body;
use super::builtins;
use super::draft::{Draft, Wire};
use super::evaluator::{Evaluator, Failed, MAX_ITEMS, Outcome};
use super::load::Import;
use super::names::is_choice;
use super::value::{Choice, ChoiceOrigin, Items, Operand, Text, Value};
use crate::syntax::{self, Expr, ExprKind, MAX_NESTING, Operation, Operator, RecordField, Span};

impl<'u> Evaluator<'u> {
    pub fn operand(&mut self, expr: &'u Expr) -> Operand<'u> {
        self.nested(expr.span, |this| this.evaluate(expr)).unwrap_or(Value::Error).at(expr.span)
    }

    /// The same where a choice may stand. An unknown name is then for whatever takes the value to judge.
    pub fn operand_or_word(&mut self, expr: &'u Expr) -> Operand<'u> {
        if !matches!(expr.kind, ExprKind::Name) {
            return self.operand(expr);
        }
        let found = self.charge(1, expr.span).and_then(|()| self.find_value(expr.span));
        found.map_or(Value::Error, |value| value.unwrap_or_else(|| self.word(expr.span))).at(expr.span)
    }

    pub fn word(&self, span: Span) -> Value<'u> {
        Value::Choice(Rc::new(Choice { name: self.text(span), origin: ChoiceOrigin::Word(self.site(span)) }))
    }

    fn evaluate(&mut self, expr: &'u Expr) -> Outcome<Value<'u>> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Number => self.number_literal(span),
            ExprKind::Color => {
                let bytes = color::parse_srgb(self.text(span)).ok_or(Failed)?;
                Ok(Wire::from(Literal::Color(bytes.map(color::linear))).into())
            }
            ExprKind::String => {
                self.charge(span.range().len() / 64, span)?;
                let text = syntax::string_value(self.text(span));
                Ok(Value::Text(Rc::new(Text { text, folder: &self.frame.unit.folder, param: None })))
            }
            &ExprKind::Bool(is_true) => Ok(Value::Number(u8::from(is_true).into())),
            ExprKind::Name => self.name(span),
            ExprKind::Paren(inner) => Ok(self.operand(inner).value),
            ExprKind::Tuple(items) => self.sequence(items, span).map(Value::Tuple),
            ExprKind::List(items) => self.sequence(items, span).map(Value::List),
            ExprKind::Record(fields) => self.record(fields, span),
            ExprKind::Block(block) => self.block(block, true),
            ExprKind::Negate(inner) => self.unary(inner, span, |draft, x| draft.minus(Wire::ZERO, x[0])),
            ExprKind::Not(inner) => self.unary(inner, span, |draft, x| draft.minus(Wire::ONE, x[0])),
            ExprKind::Binary { first, rest } => self.operations(first, rest),
            ExprKind::Call { name, arguments } => self.call(*name, None, arguments),
            ExprKind::Glsl { arguments, code } => self.glsl(arguments.as_ref(), *code, span),
            ExprKind::Postfix { base, suffixes } => self.suffixes(base, suffixes),
            ExprKind::If { branches, otherwise } => self.branches(branches, otherwise.as_deref(), true, span),
            ExprKind::Conditional { condition, then, otherwise } => {
                self.choose(&[(condition, Body::Expr(then))], Some(Body::Expr(otherwise)), true)
            }
            ExprKind::Error => Err(Failed),
        }
    }

    fn number_literal(&mut self, span: Span) -> Outcome<Value<'u>> {
        let (written, without_marks) = (self.text(span), |text: &str| text.replace('_', ""));
        let digits = if written.contains('_') { &without_marks(written) } else { written };
        self.charge(digits.len() / 16, span)?;
        if let Ok(whole @ ..0x20_0000_0000_0000) = digits.parse::<u64>() {
            return Ok(Value::Number(whole as f64));
        }
        match digits.parse::<f32>() {
            Ok(number) if number <= domain::LARGEST => Ok(Value::Number(number.into())),
            _ => self.refuse(span, "this number is too large: the greatest is about 1e18"),
        }
    }

    /// The value of a name, if it has one.
    pub fn find_value(&mut self, span: Span) -> Outcome<Option<Value<'u>>> {
        let (name, unit) = (self.text(span), self.frame.unit);
        if let Some(slot) = self.scopes.find(self.frame.file, name) {
            return Ok(Some(self.scopes.get(slot).value.clone()));
        }
        Ok(match unit.imports.get(name) {
            Some(&Import::Module(module)) => Some(Value::Module(self.file_of(&unit.modules[module]) as usize)),
            Some(&Import::Value(module)) => {
                let file = self.file_of(&unit.modules[module]);
                Some(self.scopes.get(self.scopes.global(file, name).ok_or(Failed)?).value.clone())
            }
            Some(&Import::Ambiguous(modules)) => return self.ambiguous(span, modules),
            None => match builtins::constant(name) {
                Some(make) => Some(make(self.draft_at(span)).into()),
                None if self.frame.file == 0 => self.outputs.value(name),
                None => None,
            },
        })
    }

    pub fn ambiguous<T>(&mut self, span: Span, modules: [usize; 2]) -> Outcome<T> {
        let [first, second] = modules.map(|module| &self.frame.unit.modules[module].source.name);
        let error = self.error(span, format!("both `{first}` and `{second}` have `{}`", self.text(span)));
        self.fail(
            error.help(format!("give one of them a name, with `use \"…\" as m`, and write `m.{}`", self.text(span))),
        )
    }

    fn name(&mut self, span: Span) -> Outcome<Value<'u>> {
        match self.find_value(span)? {
            Some(value) => Ok(value),
            None if self.frame.unit.may_lack(self.text(span)) => Err(Failed),
            None if is_choice(self.frame.unit, self.text(span)) => Ok(self.word(span)),
            None => Err(self.unknown_name(self.text(span), self.site(span), false)),
        }
    }

    fn sequence(&mut self, items: &'u [Expr], span: Span) -> Outcome<Rc<Items<'u>>> {
        let values = items.iter().map(|item| self.operand(item).value).collect();
        self.items(Vec::new(), values, span)
    }

    fn record(&mut self, fields: &'u [RecordField], span: Span) -> Outcome<Value<'u>> {
        let mut names: Vec<(&str, Span)> = fields.iter().map(|field| (self.text(field.name), field.name)).collect();
        let in_order = names.iter().map(|name| name.0).collect();
        names.sort_unstable();
        for pair in names.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            self.report(self.error(pair[1].1, format!("the record has `{}` twice", pair[1].0)));
        }
        self.charge(fields.len(), span)?;
        let values = fields.iter().map(|field| match &field.value {
            Some(value) => self.operand(value).value,
            None => self.name(field.name).unwrap_or(Value::Error),
        });
        let values = values.collect();
        self.items(in_order, values, span).map(Value::Record)
    }

    pub fn items(&mut self, names: Vec<&'u str>, values: Vec<Value<'u>>, span: Span) -> Outcome<Rc<Items<'u>>> {
        let items = Items::new(names, values);
        if items.values.len() > MAX_ITEMS {
            self.refuse(span, format!("this has more than the limit of {MAX_ITEMS} items"))
        } else if items.depth > MAX_NESTING {
            self.refuse(
                span,
                format!("lists, tuples and records are nested deeper than the limit of {MAX_NESTING} levels"),
            )
        } else {
            Ok(items)
        }
    }

    fn unary(
        &mut self,
        inner: &'u Expr,
        span: Span,
        formula: fn(&mut Draft<'u>, &[Wire]) -> Wire,
    ) -> Outcome<Value<'u>> {
        let operand = self.operand(inner);
        let wires = self.lane_operands(&[operand], span)?;
        Ok(self.draft_at(span).each_lane(&wires, formula).into())
    }

    fn operations(&mut self, first: &'u Expr, rest: &'u [Operation]) -> Outcome<Value<'u>> {
        let may_be_choice = matches!(rest, [Operation { operator: Operator::Equal | Operator::NotEqual, .. }]);
        let operand =
            |this: &mut Self, expr| if may_be_choice { this.operand_or_word(expr) } else { this.operand(expr) };
        let mut left = operand(self, first);
        for Operation { operator, operand: right, .. } in rest {
            // As in `i < len(list) && list[i] > 0`, what cannot matter may make no sense.
            if let (Value::Number(0.0), Operator::And) | (Value::Number(1.0), Operator::Or) = (&left.value, operator) {
                break;
            }
            // The same where parameters decide it. They are settled only if the right side then has an error.
            let deciding = match (operator, &left.value) {
                (Operator::And, &Value::Signal(signal)) => Some((Wire::Signal(signal), Wire::ZERO)),
                (Operator::Or, &Value::Signal(signal)) => Some((Wire::Signal(signal), Wire::ONE)),
                _ => None,
            };
            let decided = deciding.filter(|&(wire, result)| self.draft.known(wire) == Some(result));
            let (outer, effects) = (self.is_ruled_out, self.effects);
            self.is_ruled_out |= decided.is_some();
            let (span, right) = (first.span.to(right.span), operand(self, right));
            self.is_ruled_out = outer;
            if let Some((wire, result)) = decided.filter(|_| self.effects != effects) {
                self.draft.settle(wire);
                self.effects = effects;
                return Ok(result.into());
            }
            left = self.operate(*operator, [left, right], span).unwrap_or(Value::Error).at(span);
        }
        Ok(left.value)
    }

    pub fn operate(&mut self, operator: Operator, operands: [Operand<'u>; 2], span: Span) -> Outcome<Value<'u>> {
        if matches!(operator, Operator::Equal | Operator::NotEqual)
            && let Some(is_equal) = self.compare_names(&operands)?
        {
            return Ok(Value::Number(u8::from(is_equal == (operator == Operator::Equal)).into()));
        }
        let wires = self.lane_operands(&operands, span)?;
        let draft = self.draft_at(span);
        let result = draft.each_lane(&wires, |draft, x| apply(draft, operator, x[0], x[1]));
        // Two colours or vec2s are equal if all their lanes are.
        let join = match operator {
            Operator::Equal => Draft::min,
            Operator::NotEqual => Draft::max,
            _ => return Ok(result.into()),
        };
        Ok(draft.lanes(result).into_iter().reduce(|a, b| join(draft, a, b)).unwrap_or(result).into())
    }

    /// Whether two strings or two choices are equal, if that is what the operands are.
    fn compare_names(&mut self, [left, right]: &[Operand<'u>; 2]) -> Outcome<Option<bool>> {
        for (one, other) in [(left, right), (right, left)] {
            if let Value::Choice(choice) = &one.value
                && let ChoiceOrigin::Param(position) = choice.origin
            {
                if matches!(&other.value, Value::Choice(other) if matches!(other.origin, ChoiceOrigin::Param(_))) {
                    break;
                }
                let param = &self.outputs.params[position];
                let (choices, what) = (param.choices.clone(), format!("`{}`", param.name));
                self.charge(choices.len(), other.span)?;
                return self.choice(other, &choices, &what).map(|found| Some(choices[found] == choice.name));
            }
        }
        if let Value::Text(text) = &left.value {
            self.charge(text.text.len() / 256, left.span)?;
        }
        let unit = self.frame.unit;
        // A choice that a function was given may have been written in another file.
        let is_sound = |operand: &Operand<'u>, name| is_choice(unit, name) || unit.text(operand.span) != name;
        Ok(match (&left.value, &right.value) {
            (Value::Text(a), Value::Text(b)) => Some(a.text == b.text),
            (Value::Choice(a), Value::Choice(b)) if is_sound(left, a.name) && is_sound(right, b.name) => {
                Some(a.name == b.name)
            }
            (Value::Choice(a), Value::Choice(b)) => {
                let (operand, name) = if is_sound(left, a.name) { (right, b.name) } else { (left, a.name) };
                return Err(self.unknown_name(name, self.site(operand.span), true));
            }
            _ => None,
        })
    }
}

/// A comparison gives a mask, and `&&` and `||` take masks, which count as true from ½ up.
fn apply(draft: &mut Draft<'_>, operator: Operator, a: Wire, b: Wire) -> Wire {
    let opposite = match operator {
        Operator::Add => return draft.plus(a, b),
        Operator::Subtract => return draft.minus(a, b),
        Operator::Multiply => return draft.times(a, b),
        Operator::Divide => return draft.over(a, b),
        Operator::Remainder => return draft.modulo(a, b),
        Operator::And => return draft.min(a, b),
        Operator::Or => return draft.max(a, b),
        Operator::GreaterEqual => return draft.at_least(a, b),
        Operator::LessEqual => return draft.at_least(b, a),
        Operator::Equal => {
            let (at_least, at_most) = (draft.at_least(a, b), draft.at_least(b, a));
            return draft.min(at_least, at_most);
        }
        Operator::Less => Operator::GreaterEqual,
        Operator::Greater => Operator::LessEqual,
        Operator::NotEqual => Operator::Equal,
    };
    let mask = apply(draft, opposite, a, b);
    draft.minus(Wire::ONE, mask)
}

//! The layout of expressions.
//!
//! A long run of operators or of calls fills each line, and goes on before an operator or a dot. What is in brackets
//! stays on its line, or else moves to one line of its own, or else gets a line for each item.

use pretty::DocAllocator;

use super::INDENT;
use super::cursor::{Cursor, Gap, Layout};
use crate::syntax::{Argument, Arguments, Block, Branch, Expr, ExprKind, Span, StatementKind, Suffix, TokenKind};

impl<'a> Cursor<'a> {
    pub(super) fn expression(&mut self, expr: &Expr) -> Layout<'a> {
        match &expr.kind {
            ExprKind::Number | ExprKind::Color | ExprKind::String | ExprKind::Bool(_) | ExprKind::Name => self.token(),
            ExprKind::Paren(inner) => self.enclosed(inner),
            ExprKind::Tuple(items) => self.bracketed(items, |item| item.span, Self::expression, false),
            ExprKind::List(items) => {
                self.bracketed(items, |item| item.span, Self::expression, items.iter().all(is_literal))
            }
            ExprKind::Record(fields) => self.bracketed(
                fields,
                |field| field.name,
                |cursor, field| cursor.token() + field.value.as_ref().map(|value| cursor.after_colon(value)),
                false,
            ),
            ExprKind::Block(block) => self.block(block, true, if reads_as_record(block) { ";" } else { "" }).group(),
            ExprKind::Negate(operand) | ExprKind::Not(operand) => self.token() + self.expression(operand),
            ExprKind::Binary { first, rest } => {
                let first = self.expression(first);
                rest.iter().fold(first, |layout, operation| layout + self.continued(&operation.operand).group())
            }
            ExprKind::Call { arguments, .. } => self.token() + self.arguments(arguments),
            ExprKind::Glsl { arguments, .. } => {
                self.token() + arguments.as_ref().map(|arguments| self.arguments(arguments)) + self.code()
            }
            ExprKind::Postfix { base, suffixes } => self.postfix(base, suffixes),
            ExprKind::If { branches, otherwise } => self.branches(branches, otherwise.as_deref()),
            ExprKind::Conditional { condition, then, otherwise } => {
                self.expression(condition) + (self.continued(then) + self.continued(otherwise)).group()
            }
            ExprKind::Error => self.arena.nil(),
        }
    }

    /// An operator and its operand, which may start a line.
    fn continued(&mut self, operand: &Expr) -> Layout<'a> {
        (self.kept_gap(Gap::SpaceOrLine) + self.token() + self.gap(Gap::Space) + self.expression(operand)).nest(INDENT)
    }

    /// One expression in brackets, which stay beside it.
    fn enclosed(&mut self, inner: &Expr) -> Layout<'a> {
        let layout = self.token() + self.gap(Gap::Nothing).nest(INDENT) + self.expression(inner);
        self.skip(TokenKind::Comma);
        layout + self.close(Gap::Nothing)
    }

    fn after_colon(&mut self, value: &Expr) -> Layout<'a> {
        self.token() + self.gap(Gap::Space).nest(INDENT) + self.expression(value)
    }

    fn postfix(&mut self, base: &Expr, suffixes: &[Suffix]) -> Layout<'a> {
        // A name is not left alone on its line.
        let (mut layout, mut is_name) = (self.expression(base), matches!(base.kind, ExprKind::Name));
        for suffix in suffixes {
            layout += match suffix {
                Suffix::Member { .. } => (self.token() + self.token()).nest(INDENT),
                Suffix::Index { index, .. } => self.enclosed(index),
                Suffix::Call { arguments, .. } => {
                    let is_on_own_line = self.peek().starts_line;
                    let gap = if std::mem::take(&mut is_name) { Gap::Nothing } else { Gap::NothingOrLine };
                    let name = self.kept_gap(gap) + self.token() + self.token();
                    if !is_on_own_line && (gap == Gap::Nothing || ends_in_brackets(arguments)) {
                        name.nest(INDENT).group() + self.arguments(arguments)
                    } else {
                        (name + self.arguments(arguments)).nest(INDENT).group()
                    }
                }
            };
        }
        layout
    }

    fn branches(&mut self, branches: &[Branch], otherwise: Option<&Block>) -> Layout<'a> {
        let mut layout = self.arena.nil();
        for (number, branch) in branches.iter().enumerate() {
            layout = layout + (number > 0).then(|| self.infix()) + self.token() + self.gap(Gap::Space);
            layout = layout + self.expression(&branch.condition) + self.gap(Gap::Space);
            layout += self.block(&branch.body, true, "");
        }
        (layout + otherwise.map(|block| self.infix() + self.block(block, true, ""))).group()
    }

    pub(super) fn arguments(&mut self, arguments: &Arguments) -> Layout<'a> {
        let print = |cursor: &mut Self, argument: &Argument| match argument.name {
            Some(_) => cursor.token() + cursor.after_colon(&argument.value),
            None => cursor.expression(&argument.value),
        };
        if !ends_in_brackets(arguments) {
            return self.bracketed(
                &arguments.items,
                |argument| argument.name.unwrap_or(argument.value.span),
                print,
                false,
            );
        }
        let mut layout = self.token() + self.gap(Gap::Nothing).nest(INDENT);
        for (number, argument) in arguments.items.iter().enumerate() {
            layout =
                layout + (number > 0).then(|| self.token() + self.gap(Gap::Space).nest(INDENT)) + print(self, argument);
        }
        self.skip(TokenKind::Comma);
        layout + self.close(Gap::Nothing)
    }

    /// Items between commas, with their brackets. With `fills`, each line takes as many as fit.
    pub(super) fn bracketed<T>(
        &mut self,
        items: &[T],
        start: impl Fn(&T) -> Span,
        print: impl Fn(&mut Self, &T) -> Layout<'a>,
        fills: bool,
    ) -> Layout<'a> {
        let starts_line = Vec::from_iter(items.iter().map(|item| self.starts_line(start(item))));
        let has_own_lines = matches!(starts_line.split_first(), Some((true, rest)) if rest.contains(&true));
        let padding = match self.peek().kind {
            _ if items.is_empty() => Gap::Nothing,
            _ if has_own_lines => Gap::Line,
            TokenKind::OpenBrace => Gap::SpaceOrLine,
            _ => Gap::NothingOrLine,
        };
        let (opener, mut inside) = (self.token() + self.gap(padding).nest(INDENT), self.arena.nil());
        for (number, item) in items.iter().enumerate() {
            let between = if has_own_lines && starts_line[number] { Gap::Line } else { Gap::SpaceOrLine };
            inside += (number > 0).then(|| self.token());
            let item = self.arena.nil() + (number > 0).then(|| self.gap(between)) + print(self, item);
            inside += if fills || has_own_lines { item.group() } else { item };
        }
        self.skip(TokenKind::Comma);
        let last_comma = (!items.is_empty()).then(|| self.arena.text(",").flat_alt(self.arena.nil()));
        (opener + inside.group().nest(INDENT) + last_comma + self.close(padding)).group()
    }
}

/// Whether a list or a record follows at most one name, so that its brackets can share the lines of the call's.
fn ends_in_brackets(arguments: &Arguments) -> bool {
    let is_bracketed = |last: &Argument| matches!(last.value.kind, ExprKind::List(_) | ExprKind::Record(_));
    match arguments.items.as_slice() {
        [last] => is_bracketed(last),
        [first, last] => matches!(first.value.kind, ExprKind::Name) && is_bracketed(last),
        _ => false,
    }
}

/// Whether it is a number, a colour or a tuple of those, as the points of a curve and the stops of a gradient are.
fn is_literal(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Number | ExprKind::Color => true,
        ExprKind::Negate(operand) => is_literal(operand),
        ExprKind::Tuple(items) => items.iter().all(is_literal),
        _ => false,
    }
}

/// Whether only its `;` makes it a block.
fn reads_as_record(block: &Block) -> bool {
    match block.statements.as_slice() {
        [only] => matches!(&only.kind, StatementKind::Expr(Expr { kind: ExprKind::Name, .. })),
        statements => statements.is_empty(),
    }
}

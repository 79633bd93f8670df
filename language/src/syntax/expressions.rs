//! Reads expressions.

use super::parser::{Failed, Parsed, Parser};
use super::{
    Argument, Arguments, Branch, Expr, ExprKind, Operation, Operator, RecordField, Span, Suffix, SyntaxError, TokenKind,
};

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        let condition = self.binary(0)?;
        if !self.eat(TokenKind::Question) {
            return Ok(condition);
        }
        self.nested(None, |parser| {
            let then = Box::new(parser.expression()?);
            parser.expect(TokenKind::Colon, "`:` and the value where the condition is false")?;
            let otherwise = Box::new(parser.expression()?);
            let span = condition.span.to(otherwise.span);
            Ok(Expr { span, kind: ExprKind::Conditional { condition: Box::new(condition), then, otherwise } })
        })
    }

    /// Operands between operators that bind more tightly than `looser`.
    fn binary(&mut self, looser: u8) -> Parsed<Expr> {
        let mut first = self.unary()?;
        while let Some(precedence) = self.operator().map(Operator::precedence).filter(|&next| next > looser) {
            let mut rest = Vec::new();
            while let Some(operator) = self.operator().filter(|next| next.precedence() == precedence) {
                let span = self.advance();
                if precedence == Operator::Less.precedence() && !rest.is_empty() {
                    self.report(SyntaxError::new(span, "comparisons cannot be chained").help("write `a < b && b < c`"));
                }
                rest.push(Operation { operator, span, operand: self.binary(precedence)? });
            }
            let span = first.span.to(self.previous());
            first = Expr { span, kind: ExprKind::Binary { first: Box::new(first), rest } };
        }
        Ok(first)
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let make = match self.peek().kind {
            TokenKind::Minus => ExprKind::Negate,
            TokenKind::Bang => ExprKind::Not,
            TokenKind::Name if self.word() == "not" && self.ahead(1).kind == TokenKind::Name => {
                self.report(SyntaxError::new(self.peek().span, "the language has no `not`").help("write `!`"));
                ExprKind::Not
            }
            _ => return self.postfix(),
        };
        let sign = self.advance();
        let operand = self.nested(None, Self::unary)?;
        Ok(Expr { span: sign.to(operand.span), kind: make(Box::new(operand)) })
    }

    fn postfix(&mut self) -> Parsed<Expr> {
        let (base, mut suffixes) = (self.primary()?, Vec::new());
        loop {
            if self.eat(TokenKind::Dot) {
                let name = self.expect(TokenKind::Name, "a member's or a function's name")?;
                let is_call = self.follows(TokenKind::OpenParen);
                suffixes.push(if is_call {
                    Suffix::Call { name, arguments: self.arguments()? }
                } else {
                    Suffix::Member { name }
                });
            } else if self.follows(TokenKind::OpenBracket) {
                let (mut items, span) = self.bracketed(TokenKind::CloseBracket, Self::expression)?;
                match items.pop().filter(|_| items.is_empty()) {
                    Some(index) => suffixes.push(Suffix::Index { span, index }),
                    None => return self.fail(SyntaxError::new(span, "an index is one number")),
                }
            } else if suffixes.is_empty() {
                return Ok(base);
            } else {
                let span = base.span.to(self.previous());
                return Ok(Expr { span, kind: ExprKind::Postfix { base: Box::new(base), suffixes } });
            }
        }
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let kind = match self.peek().kind {
            TokenKind::Number => ExprKind::Number,
            TokenKind::Color => ExprKind::Color,
            TokenKind::String => ExprKind::String,
            TokenKind::True => ExprKind::Bool(true),
            TokenKind::False => ExprKind::Bool(false),
            TokenKind::Invalid => ExprKind::Error,
            TokenKind::Name if !self.at_declaration() => ExprKind::Name,
            TokenKind::OpenParen => return self.parenthesised(),
            TokenKind::OpenBracket => {
                let (items, span) = self.bracketed(TokenKind::CloseBracket, Self::expression)?;
                return Ok(Expr { span, kind: ExprKind::List(items) });
            }
            TokenKind::OpenBrace if self.at_record() => {
                let (fields, span) = self.bracketed(TokenKind::CloseBrace, Self::record_field)?;
                return Ok(Expr { span, kind: ExprKind::Record(fields) });
            }
            TokenKind::OpenBrace => {
                return self.block().map(|block| Expr { span: block.span, kind: ExprKind::Block(block) });
            }
            TokenKind::If => return self.nested(None, Self::branches),
            _ => return self.missing_value(),
        };
        let span = self.advance();
        if !matches!(kind, ExprKind::Name) {
            return Ok(Expr { span, kind });
        }
        let kind = match (
            self.follows(TokenKind::OpenParen).then(|| self.arguments()).transpose()?,
            self.eat(TokenKind::Code),
        ) {
            (arguments, true) => ExprKind::Glsl { arguments, code: self.previous() },
            (Some(arguments), false) => ExprKind::Call { name: span, arguments },
            (None, false) => kind,
        };
        Ok(Expr { span: span.to(self.previous()), kind })
    }

    fn missing_value(&mut self) -> Parsed<Expr> {
        let error = self.unexpected("a value");
        let is_percentage = self.previous().of(self.text) == "%";
        self.fail(if is_percentage { error.help("`%` gives a remainder: write 50% as `0.5`") } else { error })
    }

    fn parenthesised(&mut self) -> Parsed<Expr> {
        let (mut items, span) = self.bracketed(TokenKind::CloseParen, Self::expression)?;
        let kind = match items.len() {
            0 => return self.fail(SyntaxError::new(span, "expected a value between these parentheses")),
            1 => ExprKind::Paren(Box::new(items.pop().ok_or(Failed)?)),
            _ => ExprKind::Tuple(items),
        };
        Ok(Expr { span, kind })
    }

    /// Whether the `{` that is next opens a record, and not a block.
    fn at_record(&self) -> bool {
        use TokenKind::{CloseBrace, Colon, Comma, Name};
        matches!((self.ahead(1).kind, self.ahead(2).kind), (CloseBrace, _) | (Name, Colon | Comma | CloseBrace))
    }

    fn record_field(&mut self) -> Parsed<RecordField> {
        let name = self.expect(TokenKind::Name, "a member's name")?;
        Ok(RecordField { name, value: self.eat(TokenKind::Colon).then(|| self.expression()).transpose()? })
    }

    pub(super) fn arguments(&mut self) -> Parsed<Arguments> {
        self.bracketed(TokenKind::CloseParen, Self::argument).map(|(items, span)| Arguments { span, items })
    }

    fn argument(&mut self) -> Parsed<Argument> {
        let (first, second) = (self.peek(), self.ahead(1));
        let is_word = first.kind == TokenKind::Name || first.kind.is_keyword();
        if !(is_word && matches!(second.kind, TokenKind::Colon | TokenKind::Equal)) {
            return Ok(Argument { name: None, value: self.expression()? });
        }
        if second.kind == TokenKind::Equal {
            let help = format!("write `{}: ` and then the value", self.word());
            self.report(SyntaxError::new(second.span, "an argument's name is followed by `:`, not `=`").help(help));
        }
        self.position += 2;
        Ok(Argument { name: Some(first.span), value: self.expression()? })
    }

    /// An `if`, with each `else` after it.
    fn branches(&mut self) -> Parsed<Expr> {
        let (start, mut branches, mut otherwise): (Span, _, _) = (self.advance(), Vec::new(), None);
        loop {
            let condition = self.expression()?;
            if self.at(TokenKind::Equal) {
                return self.fail(self.unexpected("`{`").help("to compare, write `==`"));
            }
            branches.push(Branch { condition, body: self.block()? });
            if self.word() == "elif" {
                let span = self.advance();
                self.report(SyntaxError::new(span, "the language has no `elif`").help("write `else if`"));
            } else if !self.eat(TokenKind::Else) {
                break;
            } else if !self.eat(TokenKind::If) {
                otherwise = Some(Box::new(self.block()?));
                break;
            }
        }
        Ok(Expr { span: start.to(self.previous()), kind: ExprKind::If { branches, otherwise } })
    }
}

//! The integer expressions of `#if` and `#elif`.

use super::lexer::{self, Kind, Token};
use super::tree::Position;
use super::{Read, fault};

const MAX_DEPTH: usize = 256;

/// The binary operators, from the loosest to the tightest.
const LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// A value. There is none after a division by zero, which is an error only if the result needs it.
type Number = Option<i64>;

struct Reader<'t> {
    directive: Position,
    rest: &'t [Token],
    depth: usize,
}

/// Whether an expression, whose macros have been expanded, is not zero. A name that is left counts as zero.
pub(super) fn holds(directive: Position, tokens: &[Token]) -> Read<bool> {
    let mut reader = Reader { directive, rest: tokens, depth: 0 };
    match reader.binary(0)? {
        _ if !reader.rest.is_empty() => reader.unexpected(),
        Some(value) => Ok(value != 0),
        None => fault(directive, "the condition divides by zero"),
    }
}

impl Reader<'_> {
    fn unexpected<T>(&self) -> Read<T> {
        match self.rest.first() {
            Some(token) => fault(token.at, format!("unexpected `{}` in a condition", token.text.escape_debug())),
            None => fault(self.directive, "the condition ends too soon"),
        }
    }

    /// An expression whose operators are at least as tight as `least`.
    fn binary(&mut self, least: usize) -> Read<Number> {
        let mut left = self.unary()?;
        while let Some((operator, rest)) = self.rest.split_first() {
            let operator = operator.text.as_str();
            let Some(level) = (least..LEVELS.len()).find(|&level| LEVELS[level].contains(&operator)) else { break };
            self.rest = rest;
            left = apply(operator, left, self.binary(level + 1)?);
        }
        Ok(left)
    }

    fn unary(&mut self) -> Read<Number> {
        let Some((first, rest)) = self.rest.split_first() else { return self.unexpected() };
        let number = lexer::integer(&first.text).map(|(bits, _)| i64::from(bits));
        if number.is_none() && first.kind != Kind::Word && !["(", "+", "-", "!", "~"].contains(&first.text.as_str()) {
            return self.unexpected();
        }
        if self.depth == MAX_DEPTH {
            return fault(first.at, format!("the condition is nested more than {MAX_DEPTH} deep"));
        }
        (self.rest, self.depth) = (rest, self.depth + 1);
        let value = crate::with_stack(|| match first.text.as_str() {
            "(" => self.bracketed(),
            "+" => self.unary(),
            "-" => Ok(self.unary()?.map(i64::wrapping_neg)),
            "!" => Ok(self.unary()?.map(|value| i64::from(value == 0))),
            "~" => Ok(self.unary()?.map(|value| !value)),
            _ => Ok(number.or(Some(0))),
        });
        self.depth -= 1;
        value
    }

    fn bracketed(&mut self) -> Read<Number> {
        let value = self.binary(0)?;
        match self.rest {
            [close, rest @ ..] if close.is(")") => self.rest = rest,
            _ => return self.unexpected(),
        }
        Ok(value)
    }
}

fn apply(operator: &str, left: Number, right: Number) -> Number {
    let left = left?;
    Some(match operator {
        "||" => i64::from(left != 0 || right? != 0),
        "&&" => i64::from(left != 0 && right? != 0),
        "|" => left | right?,
        "^" => left ^ right?,
        "&" => left & right?,
        "==" => i64::from(left == right?),
        "!=" => i64::from(left != right?),
        "<" => i64::from(left < right?),
        ">" => i64::from(left > right?),
        "<=" => i64::from(left <= right?),
        ">=" => i64::from(left >= right?),
        "<<" => left.wrapping_shl(right? as u32),
        ">>" => left.wrapping_shr(right? as u32),
        "+" => left.wrapping_add(right?),
        "-" => left.wrapping_sub(right?),
        "*" => left.wrapping_mul(right?),
        "/" => left.checked_div(right?)?,
        _ => left.checked_rem(right?)?,
    })
}

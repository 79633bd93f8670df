//! The directives. None of them reads a file.

use std::sync::Arc;

use super::lexer::{Kind, Token};
use super::macros::{self, Expander, Macro, Macros};
use super::tree::Position;
use super::{MAX_TOKENS, Read, condition, fault};

/// The most parameters that a macro may have.
const MAX_PARAMETERS: usize = 256;

/// An `#if` whose `#endif` has not come yet.
struct Conditional {
    at: Position,
    is_active: bool,
    /// Whether no later part of it can be active.
    is_settled: bool,
    has_else: bool,
}

struct Preprocessor<'m> {
    macros: &'m mut Macros,
    expander: Expander,
    open: Vec<Conditional>,
}

/// The tokens that the parser is to see.
pub(super) fn run(tokens: Vec<Token>, macros: &mut Macros) -> Read<Vec<Token>> {
    let mut preprocessor = Preprocessor { macros, expander: Expander::default(), open: Vec::new() };
    let is_directive = |token: &Token| token.starts_line && token.is("#");
    let (mut rest, mut output) = (&tokens[..], Vec::new());
    while let Some(first) = rest.first() {
        let ends = |token: &Token| if is_directive(first) { token.starts_line } else { is_directive(token) };
        let (run, after) = rest.split_at(1 + rest[1..].iter().take_while(|token| !ends(token)).count());
        match run {
            [_, name, operands @ ..] if is_directive(first) => preprocessor.directive(name, operands)?,
            _ if is_directive(first) || !preprocessor.is_active() => {}
            _ => output.append(&mut preprocessor.expander.expand(preprocessor.macros, run)?),
        }
        rest = after;
    }
    match (preprocessor.open.last(), output.get(MAX_TOKENS)) {
        (Some(open), _) => fault(open.at, "this conditional has no `#endif`"),
        (_, Some(extra)) => fault(extra.at, format!("the code expands to more than {MAX_TOKENS} tokens")),
        _ => Ok(output),
    }
}

impl Preprocessor<'_> {
    fn is_active(&self) -> bool {
        self.open.last().is_none_or(|open| open.is_active)
    }

    fn directive(&mut self, name: &Token, operands: &[Token]) -> Read<()> {
        let (at, directive) = (name.at, name.text.as_str());
        match directive {
            "if" | "ifdef" | "ifndef" => {
                let is_active = self.is_active() && self.holds(name, operands)?;
                let is_settled = is_active || !self.is_active();
                self.open.push(Conditional { at, is_active, is_settled, has_else: false });
            }
            "elif" | "else" | "endif" => {
                let Some(open) = self.open.pop() else { return fault(at, format!("this `#{directive}` has no `#if`")) };
                if directive != "endif" {
                    if open.has_else {
                        return fault(at, format!("`#{directive}` cannot follow `#else`"));
                    }
                    let has_else = directive == "else";
                    let is_active = !open.is_settled && (has_else || self.holds(name, operands)?);
                    self.open.push(Conditional {
                        is_active,
                        is_settled: open.is_settled || is_active,
                        has_else,
                        ..open
                    });
                }
            }
            _ if !self.is_active() => {}
            "define" => self.define(macro_name(name, operands)?, &operands[1..])?,
            "undef" => _ = Arc::make_mut(self.macros).remove(&macro_name(name, operands)?.text),
            "error" => {
                let words = operands.iter().flat_map(|token| [if token.follows_space { " " } else { "" }, &token.text]);
                return fault(at, format!("#error{}", String::from_iter(words).escape_debug()));
            }
            "include" => return fault(at, "`#include` is not supported: put the code itself here"),
            // Errors name the real line, whatever `#line` says.
            "version" | "extension" | "pragma" | "line" => {}
            _ => return fault(at, format!("there is no directive `#{}`", directive.escape_debug())),
        }
        Ok(())
    }

    fn is_defined(&self, word: &Token) -> bool {
        self.macros.contains_key(&word.text) || macros::predefined(word).is_some()
    }

    /// Whether the condition of an `#if`, `#elif`, `#ifdef` or `#ifndef` is true.
    fn holds(&mut self, directive: &Token, mut operands: &[Token]) -> Read<bool> {
        if directive.text.ends_with("def") {
            return Ok(self.is_defined(macro_name(directive, operands)?) == directive.is("ifdef"));
        }
        let mut tokens = Vec::new();
        while let Some((first, rest)) = operands.split_first() {
            let (word, rest) = match rest {
                _ if !first.is("defined") => (None, rest),
                [open, word, close, rest @ ..] if open.is("(") && close.is(")") => (Some(word), rest),
                [word, rest @ ..] if word.kind == Kind::Word => (Some(word), rest),
                _ => return fault(first.at, "`defined` needs the name of a macro"),
            };
            let answer = |word| Token {
                kind: Kind::Number,
                text: if self.is_defined(word) { "1" } else { "0" }.into(),
                ..*first
            };
            tokens.push(word.map_or_else(|| first.clone(), answer));
            operands = rest;
        }
        condition::holds(directive.at, &self.expander.expand(self.macros, &tokens)?)
    }

    fn define(&mut self, name: &Token, rest: &[Token]) -> Read<()> {
        let (parameters, body) = match rest {
            [open, rest @ ..] if open.is("(") && !open.follows_space => {
                let close = rest.iter().position(|token| token.is(")"));
                let list = &rest[..close.unwrap_or(0)];
                let is_entry = |entry: &[Token]| matches!(entry, [word] if word.kind == Kind::Word);
                if close.is_none() || !(list.is_empty() || list.split(|token| token.is(",")).all(is_entry)) {
                    return fault(open.at, "a macro's parameters are names with commas between them, and then `)`");
                }
                if list.len() >= 2 * MAX_PARAMETERS {
                    return fault(open.at, format!("a macro may have at most {MAX_PARAMETERS} parameters"));
                }
                (Some(list.iter().step_by(2).map(|word| word.text.clone()).collect()), &rest[list.len() + 1..])
            }
            _ => (None, rest),
        };
        if let Some(paste) = [body.first(), body.last()].into_iter().flatten().find(|token| token.is("##")) {
            return fault(paste.at, "`##` needs a token on each side");
        }
        let is_same = |known: &Macro| {
            known.parameters == parameters
                && known.body.iter().map(|token| &token.text).eq(body.iter().map(|token| &token.text))
        };
        match self.macros.get(&name.text) {
            Some(known) if is_same(known) => {}
            Some(_) => return fault(name.at, format!("the macro `{}` is already defined, in another way", name.text)),
            None => {
                _ = Arc::make_mut(self.macros)
                    .insert(name.text.clone(), Arc::new(Macro { parameters, body: body.to_vec() }))
            }
        }
        Ok(())
    }
}

fn macro_name<'t>(directive: &Token, operands: &'t [Token]) -> Read<&'t Token> {
    match operands.first() {
        Some(word) if word.kind == Kind::Word => Ok(word),
        _ => fault(directive.at, format!("`#{}` needs the name of a macro", directive.text)),
    }
}

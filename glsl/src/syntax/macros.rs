//! Macros, and their expansion.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::{self, Kind, Token};
use super::tree::Name;
use super::{MAX_TOKENS, Read, fault};

/// How deep macros may be used within the arguments of macros.
const MAX_DEPTH: usize = 256;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Macro {
    /// None if it is used without brackets.
    pub parameters: Option<Vec<Name>>,
    pub body: Vec<Token>,
}

/// The macros that are defined. Pieces that define none share one table.
pub(super) type Macros = Arc<FxHashMap<Name, Arc<Macro>>>;

/// The value of a macro that every shader has.
pub(super) fn predefined(word: &Token) -> Option<u32> {
    match word.text.as_str() {
        "__LINE__" => Some(word.at.line),
        "__FILE__" => Some(0),
        "__VERSION__" => Some(450),
        "GL_core_profile" => Some(1),
        _ => None,
    }
}

#[derive(Clone)]
struct Scanned {
    token: Token,
    /// It named a macro within that macro's own expansion, so it is never expanded.
    is_final: bool,
}

enum Pending {
    Token(Scanned),
    /// The expansion of this macro ends here.
    End(Name),
}

#[derive(Default)]
pub(super) struct Expander {
    expanding: FxHashSet<Name>,
    depth: usize,
    /// How many tokens macros have taken and given, in the whole piece.
    work: usize,
}

impl Expander {
    pub fn expand(&mut self, macros: &Macros, tokens: &[Token]) -> Read<Vec<Token>> {
        if macros.is_empty() && tokens.iter().all(|token| predefined(token).is_none()) {
            return Ok(tokens.to_vec());
        }
        let tokens = tokens.iter().map(|token| Scanned { token: token.clone(), is_final: false }).collect();
        Ok(self.scan(macros, tokens)?.into_iter().map(|scanned| scanned.token).collect())
    }

    fn scan(&mut self, macros: &Macros, tokens: Vec<Scanned>) -> Read<Vec<Scanned>> {
        let (mut pending, mut done) = (Vec::from_iter(tokens.into_iter().rev().map(Pending::Token)), Vec::new());
        while let Some(Scanned { token, is_final }) = self.next(&mut pending) {
            let is_final = is_final || self.expanding.contains(&token.text);
            let Some(definition) = macros.get(&token.text).filter(|_| !is_final) else {
                let number = |value: u32| Token { kind: Kind::Number, text: value.to_string().into(), ..token };
                done.push(Scanned { token: predefined(&token).map(number).unwrap_or(token), is_final });
                continue;
            };
            let arguments = match &definition.parameters {
                None => Vec::new(),
                Some(parameters) => match self.next(&mut pending) {
                    Some(open) if open.token.is("(") => self.arguments(&token, parameters.len(), &mut pending)?,
                    other => {
                        pending.extend(other.map(Pending::Token));
                        done.push(Scanned { token, is_final });
                        continue;
                    }
                },
            };
            let body = self.substitute(macros, definition, &token, &arguments)?;
            self.expanding.insert(token.text.clone());
            pending.push(Pending::End(token.text));
            pending.extend(body.into_iter().rev().map(Pending::Token));
        }
        Ok(done)
    }

    fn next(&mut self, pending: &mut Vec<Pending>) -> Option<Scanned> {
        loop {
            match pending.pop()? {
                Pending::Token(token) => return Some(token),
                Pending::End(name) => _ = self.expanding.remove(&name),
            }
        }
    }

    /// Reads from after the opening bracket.
    fn arguments(&mut self, name: &Token, count: usize, pending: &mut Vec<Pending>) -> Read<Vec<Vec<Scanned>>> {
        let (mut arguments, mut argument, mut depth) = (Vec::new(), Vec::new(), 0usize);
        loop {
            let Some(next) = self.next(pending) else {
                return fault(name.at, format!("the arguments of the macro `{}` have no `)`", name.text));
            };
            self.spend(1, name)?;
            match next.token.text.as_str() {
                ")" if depth == 0 => break,
                "," if depth == 0 => arguments.push(std::mem::take(&mut argument)),
                text => {
                    depth = depth + usize::from(text == "(") - usize::from(text == ")");
                    argument.push(next);
                }
            }
        }
        if count > 0 || !argument.is_empty() || !arguments.is_empty() {
            arguments.push(argument);
        }
        if arguments.len() != count {
            let (name, at, given) = (&name.text, name.at, arguments.len());
            return fault(at, format!("the macro `{name}` takes {count} arguments, but is given {given}"));
        }
        Ok(arguments)
    }

    /// The macro's body, with its arguments put in and its `##`s done. Its own tokens take the place of `name`.
    fn substitute(
        &mut self,
        macros: &Macros,
        definition: &Macro,
        name: &Token,
        arguments: &[Vec<Scanned>],
    ) -> Read<Vec<Scanned>> {
        let (mut result, mut operand_start) = (Vec::<Scanned>::new(), 0);
        for (at, token) in definition.body.iter().enumerate().filter(|(_, token)| !token.is("##")) {
            let is_paste = |at: usize| definition.body.get(at).is_some_and(|token| token.is("##"));
            let (joins_left, joins_right) = (is_paste(at.wrapping_sub(1)), is_paste(at + 1));
            let mut part = match definition.parameters.iter().flatten().position(|known| *known == token.text) {
                Some(number) if joins_left || joins_right => arguments[number].clone(),
                Some(number) => self.expand_argument(macros, &arguments[number], name)?,
                None => vec![Scanned { token: Token { at: name.at, ..token.clone() }, is_final: false }],
            };
            self.spend(1 + part.len(), name)?;
            if !joins_left {
                operand_start = result.len();
            } else if let Some(left) = result[operand_start..].last_mut().filter(|_| !part.is_empty()) {
                *left = Scanned { token: pasted(&left.token, &part.remove(0).token)?, is_final: false };
                self.spend(left.token.text.len(), name)?;
            }
            result.append(&mut part);
        }
        Ok(result)
    }

    fn expand_argument(&mut self, macros: &Macros, argument: &[Scanned], name: &Token) -> Read<Vec<Scanned>> {
        if self.depth == MAX_DEPTH {
            return fault(name.at, format!("macros are nested more than {MAX_DEPTH} deep"));
        }
        self.depth += 1;
        let expanded = crate::with_stack(|| self.scan(macros, argument.to_vec()));
        self.depth -= 1;
        expanded
    }

    fn spend(&mut self, tokens: usize, name: &Token) -> Read<()> {
        self.work += tokens;
        if self.work > 4 * MAX_TOKENS {
            return fault(name.at, format!("the macros expand to too many tokens, here in `{}`", name.text));
        }
        Ok(())
    }
}

fn pasted(left: &Token, right: &Token) -> Read<Token> {
    let text = format!("{}{}", left.text, right.text);
    match lexer::first_token(&text) {
        (kind, length) if length == text.len() => Ok(Token { kind, text: text.into(), ..*left }),
        _ => fault(left.at, format!("`##` makes `{text}`, which is not one token")),
    }
}

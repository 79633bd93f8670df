//! Hands tokens to `glsl-lang`'s parser. The "offsets" in its tree are then the numbers of tokens.

use glsl_lang::ast::TranslationUnit;
use glsl_lang::lexer::{HasLexerError, Token as Terminal};
use glsl_lang::parse::{HasParser, LangParser, ParseContext};
use lang_util::error::{LexicalError, ParseErrorKind, error_location};
use lang_util::position::LexerPosition;
use lang_util::{FileId, TextSize};

use super::lexer::{self, Kind, Token};
use super::tree::Basic;
use super::{Fault, Read, fault};

/// The parser's type for errors of the lexer. There are none by then.
#[derive(Debug, thiserror::Error)]
enum NoError {}

impl LexicalError for NoError {
    fn location(&self) -> (LexerPosition, TextSize) {
        match *self {}
    }
}

struct Feed(std::iter::Enumerate<std::vec::IntoIter<Terminal>>);

impl HasLexerError for Feed {
    type Error = NoError;
}

impl Iterator for Feed {
    type Item = Result<(LexerPosition, Terminal, LexerPosition), NoError>;

    fn next(&mut self) -> Option<Self::Item> {
        let position = |number: usize| LexerPosition::new(FileId::new(0), TextSize::from(number as u32));
        self.0.next().map(|(number, terminal)| Ok((position(number), terminal, position(number + 1))))
    }
}

pub(super) fn parse(tokens: &[Token]) -> Read<TranslationUnit> {
    let mut terminals = tokens.iter().map(terminal).collect::<Read<Vec<_>>>()?;
    mark_type_names(&mut terminals);
    let parser = <<TranslationUnit as HasParser>::Parser as LangParser>::new();
    LangParser::parse(&parser, ParseContext::new(), &mut Feed(terminals.into_iter().enumerate())).map_err(|error| {
        let number = usize::from(error_location(&error).1.start());
        let expected = match ParseErrorKind::from(error) {
            ParseErrorKind::UnrecognizedEof { expected } | ParseErrorKind::UnrecognizedToken { expected, .. } => {
                expected
            }
            _ => Vec::new(),
        };
        let mut message = match tokens.get(number) {
            Some(token) => format!("unexpected `{}`", token.text),
            None => "the code ends too soon".to_owned(),
        };
        // The parser lists all that could come. Only a closing token says much.
        let closers = [";", ")", "]", "}"]
            .into_iter()
            .filter(|closer| expected.iter().any(|one| one.trim_matches('"') == *closer));
        if let [closer] = Vec::from_iter(closers)[..] {
            message += &format!("; is a `{closer}` missing?");
        } else if tokens.get(number).is_some_and(|token| token.starts_line && token.kind == Kind::Word) {
            message += "; is a `;` missing?";
        }
        Fault { at: tokens.get(number).or(tokens.last()).map(|token| token.at).unwrap_or_default(), message }
    })
}

/// The grammar needs to know which names are types. That shows in what follows them, so a struct may be defined in any piece.
fn mark_type_names(terminals: &mut [Terminal]) {
    use Terminal::{Identifier, LeftBrace, LeftBracket, LeftParen, RightBrace, RightBracket, RightParen};
    // For each token, the first one from there on that is not part of a `[...]`.
    let (mut after_brackets, mut closers) = (Vec::from_iter(0..=terminals.len()), Vec::new());
    for (at, terminal) in terminals.iter().enumerate().rev() {
        match terminal {
            RightBracket => closers.push(at),
            LeftBracket => after_brackets[at] = closers.pop().map_or(at, |close| after_brackets[close + 1]),
            _ => {}
        }
    }
    let (mut braces, mut is_in_prototype) = (0usize, false);
    for at in 0..terminals.len() {
        let back = |by: usize| terminals.get(at.wrapping_sub(by));
        let names_a_type =
            |terminal: Option<&Terminal>| matches!(terminal, Some(Terminal::TypeName(_) | Terminal::Void));
        match &terminals[at] {
            LeftBrace => braces += 1,
            RightBrace => braces = braces.saturating_sub(1),
            LeftParen => {
                is_in_prototype = braces == 0 && matches!(back(1), Some(Identifier(_))) && names_a_type(back(2))
            }
            RightParen => is_in_prototype = false,
            Identifier(name)
                if !names_a_type(back(1)) && !matches!(back(1), Some(Terminal::Struct | Terminal::Dot)) =>
            {
                let is_type = match terminals.get(after_brackets[at + 1]) {
                    Some(Identifier(_)) => true,
                    Some(LeftParen) => after_brackets[at + 1] > at + 1,
                    Some(Terminal::Comma | RightParen) => is_in_prototype && back(1) != Some(&RightBracket),
                    _ => false,
                };
                if is_type {
                    terminals[at] = Terminal::TypeName(name.clone());
                }
            }
            _ => {}
        }
    }
}

/// Whether a variable can have this name.
pub fn is_name(text: &str) -> bool {
    lexer::first_token(text) == (Kind::Word, text.len()) && keyword(text).is_none() && Basic::named(text).is_none()
}

fn terminal(token: &Token) -> Read<Terminal> {
    let text = token.text.as_str();
    match token.kind {
        Kind::Word => Ok(keyword(text).unwrap_or_else(|| match Basic::named(text) {
            Some(_) => Terminal::TypeName(token.text.clone()),
            None => Terminal::Identifier(token.text.clone()),
        })),
        Kind::Number => {
            number(text).map_or_else(|| fault(token.at, format!("`{text}` is not a number of 32 bits")), Ok)
        }
        Kind::Symbol => {
            symbol(text).map_or_else(|| fault(token.at, format!("unexpected `{}`", text.escape_default())), Ok)
        }
    }
}

fn number(text: &str) -> Option<Terminal> {
    if let Some((bits, is_unsigned)) = lexer::integer(text) {
        return Some(if is_unsigned { Terminal::UIntConstant(bits) } else { Terminal::IntConstant(bits as i32) });
    }
    let digits = ["lf", "LF", "f", "F"].iter().find_map(|suffix| text.strip_suffix(suffix)).unwrap_or(text);
    let is_whole = text.bytes().all(|byte| byte.is_ascii_digit());
    digits.parse().ok().filter(|_| !is_whole).map(Terminal::FloatConstant)
}

/// Words that are reserved only for what a bake cannot have, such as `buffer` and `sample`, are plain names here.
fn keyword(word: &str) -> Option<Terminal> {
    use Terminal::*;
    Some(match word {
        "void" => Void,
        "true" => BoolConstant(true),
        "false" => BoolConstant(false),
        "const" => Const,
        "in" => In,
        "out" => Out,
        "inout" => InOut,
        "uniform" => Uniform,
        "layout" => Layout,
        "struct" => Struct,
        "if" => If,
        "else" => Else,
        "switch" => Switch,
        "case" => Case,
        "default" => Default,
        "for" => For,
        "while" => While,
        "do" => Do,
        "break" => Break,
        "continue" => Continue,
        "return" => Return,
        "discard" => Discard,
        "precise" => Precise,
        "precision" => Precision,
        "highp" => HighPrecision,
        "mediump" => MediumPrecision,
        "lowp" => LowPrecision,
        _ => return None,
    })
}

fn symbol(text: &str) -> Option<Terminal> {
    use Terminal::*;
    Some(match text {
        "(" => LeftParen,
        ")" => RightParen,
        "," => Comma,
        ";" => Semicolon,
        "." => Dot,
        "=" => Equal,
        "*" => Star,
        "+" => Plus,
        "-" => Dash,
        "/" => Slash,
        "%" => Percent,
        "{" => LeftBrace,
        "}" => RightBrace,
        "[" => LeftBracket,
        "]" => RightBracket,
        "<" => LeftAngle,
        ">" => RightAngle,
        "?" => Question,
        ":" => Colon,
        "!" => Bang,
        "~" => Tilde,
        "&" => Ampersand,
        "|" => VerticalBar,
        "^" => Caret,
        "<<" => LeftOp,
        ">>" => RightOp,
        "++" => IncOp,
        "--" => DecOp,
        "<=" => LeOp,
        ">=" => GeOp,
        "==" => EqOp,
        "!=" => NeOp,
        "&&" => AndOp,
        "||" => OrOp,
        "^^" => XorOp,
        "+=" => AddAssign,
        "-=" => SubAssign,
        "*=" => MulAssign,
        "/=" => DivAssign,
        "%=" => ModAssign,
        "&=" => AndAssign,
        "|=" => OrAssign,
        "^=" => XorAssign,
        "<<=" => LeftAssign,
        ">>=" => RightAssign,
        _ => return None,
    })
}

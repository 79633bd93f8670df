//! The text form of both levels: one statement a line, with comments after `;`.
//!
//! Floats print in the fewest digits that read back exactly, or with `{:#}` as their bits.

mod expr;
mod program;

use std::fmt;
use std::str::FromStr;

use rustc_hash::FxHashMap;

use crate::{Size, Table, Type, Value};

/// Why a text is not IR.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {reason}")]
#[non_exhaustive]
pub struct ParseError {
    /// The line at fault, from 1.
    pub line: usize,
    /// What is wrong with it.
    pub reason: String,
}

type Parsed<T> = Result<T, String>;

/// Checks the header, then hands each statement's first word and the rest to `statement`.
fn read<'a>(
    text: &'a str,
    header: &str,
    mut statement: impl FnMut(&'a str, &mut Words<'a>) -> Parsed<()>,
) -> Result<(), ParseError> {
    let code = text.lines().map(|line| line.split(';').next().unwrap_or(line));
    let mut lines = (1..).zip(code).filter(|(_, code)| !code.trim().is_empty());
    let (line, first) = lines.next().unwrap_or((1, ""));
    if !first.split_whitespace().eq(header.split(' ')) {
        return Err(ParseError { line, reason: format!("expected `{header}`") });
    }
    lines.try_for_each(|(line, code)| {
        let mut words = Words(code.split_whitespace());
        let parsed = words.word("a statement").and_then(|first| statement(first, &mut words));
        let whole = parsed.and_then(|()| words.0.next().map_or(Ok(()), |extra| Err(format!("unexpected `{extra}`"))));
        whole.map_err(|reason| ParseError { line, reason })
    })
}

/// What is left of a line.
struct Words<'a>(std::str::SplitWhitespace<'a>);

impl<'a> Words<'a> {
    fn word(&mut self, what: &str) -> Parsed<&'a str> {
        self.0.next().ok_or_else(|| format!("expected {what} at the end of the line"))
    }

    fn convert<T>(&mut self, what: &str, convert: impl FnOnce(&str) -> Option<T>) -> Parsed<T> {
        let word = self.word(what)?;
        convert(word).ok_or_else(|| format!("expected {what}, found `{word}`"))
    }

    fn equals(&mut self) -> Parsed<()> {
        self.convert("`=`", |word| (word == "=").then_some(()))
    }

    fn number<T: FromStr>(&mut self) -> Parsed<T> {
        self.convert("a number", |word| word.parse().ok())
    }

    fn id(&mut self, prefix: char) -> Parsed<u32> {
        self.convert(&format!("an id such as `{prefix}0`"), |word| word.strip_prefix(prefix)?.parse().ok())
    }

    fn size(&mut self) -> Parsed<Size> {
        self.convert("a size such as `64x64`", |word| {
            let (width, height) = word.split_once('x')?;
            Some(Size::new(width.parse().ok()?, height.parse().ok()?))
        })
    }

    fn ty(&mut self) -> Parsed<Type> {
        let types = [Type::F32, Type::U32, Type::Mask];
        self.convert("`f32`, `u32` or `mask`", |word| types.into_iter().find(|ty| ty.to_string() == word))
    }

    fn literal(&mut self, ty: Type) -> Parsed<u32> {
        self.convert("a constant", |word| match (word.strip_prefix("0x"), ty) {
            (Some(hex), _) => u32::from_str_radix(hex, 16).ok(),
            (None, Type::F32) => word.parse().ok().map(f32::to_bits),
            (None, Type::U32) => word.parse().ok(),
            (None, Type::Mask) => word.parse().ok().map(|on: bool| if on { u32::MAX } else { 0 }),
        })
    }

    /// The rest of a `table` statement, which must define table number `expected`.
    fn table(&mut self, expected: usize) -> Parsed<Table> {
        if self.id('t')? as usize != expected {
            return Err(format!("tables are numbered in order, so this must be t{expected}"));
        }
        let ty = self.ty()?;
        let count = self.0.clone().count();
        Ok(Table { ty, entries: (0..count).map(|_| self.literal(ty)).collect::<Parsed<_>>()? })
    }
}

/// The values defined so far. Any word can name one, so that lines can be added by hand.
#[derive(Default)]
struct Names<'a>(FxHashMap<&'a str, Value>);

impl<'a> Names<'a> {
    fn define(&mut self, name: &'a str, value: Value) -> Parsed<()> {
        self.0.insert(name, value).map_or(Ok(()), |_| Err(format!("`{name}` is defined twice")))
    }

    fn read(&self, words: &mut Words<'a>) -> Parsed<Value> {
        words.convert("a value that is defined above", |name| self.0.get(name).copied())
    }

    fn read_many(&self, words: &mut Words<'a>, count: usize) -> Parsed<Vec<Value>> {
        (0..count).map(|_| self.read(words)).collect()
    }
}

fn write_literal(f: &mut fmt::Formatter<'_>, ty: Type, bits: u32) -> fmt::Result {
    match (ty, bits) {
        (Type::F32, _) if !f.alternate() && !f32::from_bits(bits).is_nan() => write!(f, " {:?}", f32::from_bits(bits)),
        (Type::U32, ..65536) => write!(f, " {bits}"),
        (Type::Mask, 0 | u32::MAX) => write!(f, " {}", bits != 0),
        _ => write!(f, " {bits:#010x}"),
    }
}

fn write_head(f: &mut fmt::Formatter<'_>, header: &str, tables: &[Table]) -> fmt::Result {
    writeln!(f, "{header}")?;
    for (number, table) in tables.iter().enumerate() {
        write!(f, "table t{number} {}", table.ty)?;
        table.entries.iter().try_for_each(|&bits| write_literal(f, table.ty, bits))?;
        writeln!(f)?;
    }
    Ok(())
}

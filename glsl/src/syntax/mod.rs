//! Text to a tree. The stages are the lexer, the preprocessor, `glsl-lang`'s parser, and the lowering of its tree to ours.
//!
//! `glsl-lang` has a preprocessor too. It does not expand a macro within that macro's own arguments, as in `SQ(SQ(x))`, and nothing
//! limits how much it expands, so this crate has its own.

mod condition;
mod grammar;
mod lexer;
mod lower;
mod lower_expressions;
mod macros;
mod preprocessor;
pub(crate) mod tree;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use self::grammar::is_name;
use self::macros::Macros;
use self::tree::{Base, Basic, Element, Name, Position, Storage, Tree, TypeName};
use crate::{Error, Place};

/// The most tokens in a piece, before and after its macros are expanded.
const MAX_TOKENS: usize = 1 << 18;

/// A fault in the piece that is being read.
struct Fault {
    at: Position,
    message: String,
}

type Read<T> = Result<T, Fault>;

fn fault<T>(at: Position, message: impl Into<String>) -> Read<T> {
    Err(Fault { at, message: message.into() })
}

/// Parses pieces of source, and remembers them, so that many [`Unit`]s can share one.
#[derive(Debug, Default)]
pub struct Parser {
    parsed: FxHashMap<Box<str>, Vec<Parsed>>,
}

#[derive(Clone, Debug)]
struct Parsed {
    macros_before: Macros,
    macros_after: Macros,
    tree: Arc<Tree>,
}

impl Parser {
    fn parse(&mut self, text: &str, macros: &Macros) -> Read<Parsed> {
        if let Some(known) = self.parsed.get(text).into_iter().flatten().find(|known| known.macros_before == *macros) {
            return Ok(known.clone());
        }
        let mut macros_after = macros.clone();
        let tokens = preprocessor::run(lexer::tokens(text)?, &mut macros_after)?;
        // The parser's tree is dropped by recursion, and can be as deep as there are tokens.
        let stack = (256 << 10) + 512 * tokens.len();
        let tree = stacker::maybe_grow(stack, stack, || lower::unit(&grammar::parse(&tokens)?, &tokens))?;
        let parsed = Parsed { macros_before: macros.clone(), macros_after, tree: Arc::new(tree) };
        self.parsed.entry(text.into()).or_default().push(parsed.clone());
        Ok(parsed)
    }
}

/// A definition: its piece, and its number among those of its kind there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Item {
    pub piece: usize,
    pub number: usize,
}

/// What a global is declared as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declared {
    /// A variable or a constant, whose value the source gives.
    Variable,
    /// A `uniform sampler2D`.
    Sampler,
    /// Any other `uniform`, or an `in`.
    Uniform,
}

/// Pieces of source that share one namespace.
///
/// Macros pass from each piece to those after it. Functions, globals and structs may come in any order. Nothing but their syntax
/// is checked until they are used.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    pieces: Vec<(Arc<str>, Arc<Tree>)>,
    macros: Macros,
    pub(crate) functions: FxHashMap<Name, Vec<Item>>,
    pub(crate) globals: FxHashMap<Name, Vec<Item>>,
    pub(crate) structs: FxHashMap<Name, Vec<Item>>,
}

impl Unit {
    /// Adds whole declarations, and gives the piece's number, from 0. The label is for errors. After an error nothing has changed.
    pub fn add(&mut self, parser: &mut Parser, label: &str, text: &str) -> Result<usize, Error> {
        let piece = self.pieces.len();
        let Parsed { macros_after, tree, .. } = parser.parse(text, &self.macros).map_err(|Fault { at, message }| {
            let place = Place { piece, label: label.to_owned(), line: at.line, column: at.column };
            Error { place, message, calls: Vec::new() }
        })?;
        let list = |items: &mut FxHashMap<Name, Vec<Item>>, number: usize, name: &Name| {
            items.entry(name.clone()).or_default().push(Item { piece, number });
        };
        for (number, function) in tree.functions.iter().enumerate() {
            list(&mut self.functions, number, &function.name);
        }
        for (number, global) in tree.globals.iter().enumerate() {
            list(&mut self.globals, number, &global.variable.name);
        }
        for (number, definition) in tree.structs.iter().enumerate().filter(|(_, definition)| definition.is_global) {
            list(&mut self.structs, number, &definition.name);
        }
        self.macros = macros_after;
        self.pieces.push((label.into(), tree));
        Ok(piece)
    }

    /// Whether some piece defines a function of this name.
    pub fn has_function(&self, name: &str) -> bool {
        self.functions.contains_key(name)
    }

    /// If one function has this name and returns a `float` or a vector of them: how many floats, and how many parameters it has.
    pub fn float_function(&self, name: &str) -> Option<(usize, usize)> {
        let [item] = self.functions.get(name)?[..] else { return None };
        let function = &self.tree(item.piece).functions[item.number];
        let TypeName { element: Element::Basic(Basic::Vector(Base::Float, size)), lengths } = &function.result else {
            return None;
        };
        lengths.is_empty().then_some((usize::from(*size), function.parameters.len()))
    }

    /// How the global of this name is declared, if it is.
    pub fn global(&self, name: &str) -> Option<Declared> {
        let item = self.globals.get(name)?[0];
        let global = &self.tree(item.piece).globals[item.number];
        Some(match (global.storage, &global.variable.ty.element) {
            (Storage::External, Element::Basic(Basic::Sampler)) => Declared::Sampler,
            (Storage::External, _) => Declared::Uniform,
            _ => Declared::Variable,
        })
    }

    pub(crate) fn tree(&self, piece: usize) -> &Tree {
        &self.pieces[piece].1
    }

    pub(crate) fn place(&self, piece: usize, at: Position) -> Place {
        let label = self.pieces.get(piece).map(|(label, _)| label.to_string()).unwrap_or_default();
        Place { piece, label, line: at.line, column: at.column }
    }
}

//! The text form of the upper level. Parsing checks types as the builder does.

use std::fmt;
use std::str::FromStr;

use super::{Names, ParseError, Parsed, Words, read, write_head, write_literal};
use crate::build::Routine;
use crate::expr::{Expr, Node, Prim, Shape};
use crate::{PlaneId, RoutineId, TableId, Type, Value};

const HEADER: &str = "matbake-expr 1";

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_head(f, HEADER, &self.tables)?;
        for (number, routine) in self.routines.iter().enumerate() {
            let text = if f.alternate() { format!("{:#}", routine.program()) } else { routine.program().to_string() };
            text.lines().try_for_each(|line| writeln!(f, "| {line}"))?;
            write!(f, "routine r{number}")?;
            routine.planes().iter().try_for_each(|plane| write!(f, " {plane}"))?;
            writeln!(f)?;
        }
        for (at, node) in self.nodes.iter().enumerate() {
            write!(f, "v{at} = {}", node.prim.name())?;
            match node.prim {
                Prim::Const(bits) => write_literal(f, Type::F32, bits)?,
                Prim::Input(number, shape) => write!(f, " {number} {}", shape.lanes())?,
                Prim::Lane(lane) => write!(f, " {lane}")?,
                Prim::Hash(seed) | Prim::MolenHash(seed) | Prim::MolenTone(seed) => write!(f, " {seed}")?,
                Prim::MolenWideHash(seed) | Prim::MolenWideTone(seed) => write!(f, " {seed}")?,
                Prim::Sample(plane, size) | Prim::Fetch(plane, size) => write!(f, " {plane} {size}")?,
                Prim::Lookup(table) | Prim::Rank(table) => write!(f, " {table}")?,
                Prim::Call(routine) => write!(f, " {routine}")?,
                Prim::Part(number) => write!(f, " {number}")?,
                _ => {}
            }
            node.args().iter().try_for_each(|arg| write!(f, " {arg}"))?;
            writeln!(f)?;
        }
        self.roots.iter().try_for_each(|root| writeln!(f, "root {root}"))
    }
}

impl FromStr for Expr {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let mut expr = Self::default();
        let (mut names, mut routine) = (Names::default(), String::new());
        read(text, HEADER, |first, words| {
            match first {
                "table" => {
                    let table = words.table(expr.tables.len())?;
                    crate::verify::check_table(&table)?;
                    expr.tables.push(table);
                }
                "|" => routine.extend(words.0.by_ref().flat_map(|word| [word, " "]).chain(["\n"])),
                "routine" => {
                    expr.routines.push(read_routine(words, &std::mem::take(&mut routine), expr.routines.len())?)
                }
                "root" => {
                    let root = names.read(words)?;
                    if expr.shape(root) == Shape::Tuple {
                        return Err("a root cannot be a tuple".into());
                    }
                    expr.roots.push(root);
                }
                name => {
                    words.equals()?;
                    let prim = read_prim(words)?;
                    let args = names.read_many(words, prim.arity())?;
                    let node = Node::new(prim, &args, &expr.nodes, &expr.tables, &expr.routines)?;
                    names.define(name, Value(expr.nodes.len() as u32))?;
                    expr.nodes.push(node);
                }
            }
            Ok(())
        })?;
        Ok(expr)
    }
}

/// The rest of a `routine` statement, which names the program that the lines before it hold.
fn read_routine(words: &mut Words<'_>, text: &str, expected: usize) -> Parsed<Routine> {
    if words.id('r')? as usize != expected {
        return Err(format!("routines are numbered in order, so this must be r{expected}"));
    }
    let planes = (0..words.0.clone().count()).map(|_| words.id('p').map(PlaneId)).collect::<Parsed<_>>()?;
    Routine::new(text.parse().map_err(|error| format!("in its program, {error}"))?, planes)
}

fn read_prim(words: &mut Words<'_>) -> Parsed<Prim> {
    Ok(match words.word("an op")? {
        "const" => Prim::Const(words.literal(Type::F32)?),
        "input" => Prim::Input(words.number()?, read_shape(words)?),
        "lane" => Prim::Lane(words.number()?),
        "hash" => Prim::Hash(words.number()?),
        "molen_hash" => Prim::MolenHash(words.number()?),
        "molen_tone" => Prim::MolenTone(words.number()?),
        "molen_wide_hash" => Prim::MolenWideHash(words.number()?),
        "molen_wide_tone" => Prim::MolenWideTone(words.number()?),
        "sample" => Prim::Sample(PlaneId(words.id('p')?), words.size()?),
        "fetch" => Prim::Fetch(PlaneId(words.id('p')?), words.size()?),
        "call" => Prim::Call(RoutineId(words.id('r')?)),
        "part" => Prim::Part(words.number()?),
        "lookup" => Prim::Lookup(TableId(words.id('t')?)),
        "rank" => Prim::Rank(TableId(words.id('t')?)),
        name => *Prim::PLAIN.iter().find(|prim| prim.name() == name).ok_or_else(|| format!("unknown op `{name}`"))?,
    })
}

fn read_shape(words: &mut Words<'_>) -> Parsed<Shape> {
    let lanes: usize = words.number()?;
    let shape = [Shape::Float, Shape::Vec2, Shape::Vec3].into_iter().find(|shape| shape.lanes() == lanes);
    shape.ok_or_else(|| format!("a value has 1, 2 or 3 lanes, not {lanes}"))
}

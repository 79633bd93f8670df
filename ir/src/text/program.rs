//! The text form of the lower level.

use std::fmt;
use std::str::FromStr;

use super::{Names, ParseError, Parsed, Words, read, write_head, write_literal};
use crate::{Alu, Bounds, Guards, Input, Inst, Op, Pass, PlaneId, Program, Store, TableId, Target, Type, Verified};

const HEADER: &str = "matbake-ir 1";

impl fmt::Display for Inst {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.op().name())?;
        match self.op() {
            Op::Const(ty, bits) => {
                write!(f, " {ty}")?;
                write_literal(f, ty, bits)?;
            }
            Op::Lookup(table) => write!(f, " {table}")?,
            Op::Load(plane) | Op::Tap(plane) => write!(f, " {plane}")?,
            Op::Loop(rounds) => write!(f, " {rounds}")?,
            Op::X | Op::Y | Op::Alu(_) | Op::Carry | Op::Next => {}
        }
        self.args().iter().try_for_each(|arg| write!(f, " {arg}"))
    }
}

impl fmt::Display for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.target {
            Target::Plane(plane) => write!(f, "plane {plane} = {}", self.value),
            Target::Output(name) => write!(f, "output {name} = {}", self.value),
        }
    }
}

/// `within`, the least and greatest value, and then the finest magnitude.
impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("within")?;
        self.bits().into_iter().try_for_each(|bits| write_literal(f, Type::F32, bits))
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_program(f, self, |_, _| Guards::NONE)
    }
}

/// The program's text, with the guards that remain as comments.
impl fmt::Display for Verified {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_program(f, self.program(), |pass, at| self.kernels()[pass].steps[at].guards)
    }
}

fn write_program(
    f: &mut fmt::Formatter<'_>,
    program: &Program,
    guards: impl Fn(usize, usize) -> Guards,
) -> fmt::Result {
    write_head(f, HEADER, &program.tables)?;
    for (number, Input { size, ty }) in program.inputs.iter().enumerate() {
        write!(f, "input p{number} {ty} {size}")?;
        if let Some(bounds) = program.input_bounds.get(&PlaneId(number as u32)) {
            f.write_str(" ")?;
            fmt::Display::fmt(bounds, f)?;
        }
        writeln!(f)?;
    }
    for (number, parameter) in program.parameters.iter().enumerate() {
        write!(f, "parameter {number} ")?;
        fmt::Display::fmt(parameter, f)?;
        writeln!(f)?;
    }
    for (number, pass) in program.passes.iter().enumerate() {
        writeln!(f, "pass {}", pass.size)?;
        // For each open loop, how many of its carries still lack a next.
        let mut open: Vec<usize> = Vec::new();
        for (at, inst) in pass.insts.iter().enumerate() {
            let depth = open.len().saturating_sub(usize::from(inst.op() == Op::Next)).min(Op::MAX_NESTING);
            write!(f, "{:indent$}v{at} = ", "", indent = 2 + 2 * depth)?;
            match (inst.op(), open.last_mut()) {
                (Op::Loop(_), _) => open.push(0),
                (Op::Carry, Some(carries)) => *carries += 1,
                (Op::Next, Some(carries @ 2..)) => *carries -= 1,
                (Op::Next, _) => drop(open.pop()),
                _ => {}
            }
            fmt::Display::fmt(inst, f)?;
            match guards(number, at) {
                Guards::NONE => writeln!(f)?,
                guards => writeln!(f, " ; guards: {guards}")?,
            }
        }
        pass.stores.iter().try_for_each(|store| writeln!(f, "  {store}"))?;
    }
    Ok(())
}

impl FromStr for Program {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let mut program = Self::default();
        let mut names = Names::default();
        read(text, HEADER, |first, words| {
            match first {
                "table" => program.tables.push(words.table(program.tables.len())?),
                "input" if program.passes.is_empty() => {
                    let plane = PlaneId(program.inputs.len() as u32);
                    program.inputs.push(read_input(words, plane.index())?);
                    if words.0.clone().next() == Some("within") {
                        program.input_bounds.insert(plane, read_bounds(words)?);
                    }
                }
                "parameter" if program.passes.is_empty() => {
                    program.parameters.push(read_parameter(words, program.parameters.len())?);
                }
                "pass" => {
                    program.passes.push(Pass::new(words.size()?));
                    names = Names::default();
                }
                _ => {
                    let pass = program.passes.last_mut().ok_or("expected `table`, `input`, `parameter` or `pass`")?;
                    read_in_pass(first, words, pass, &mut names)?;
                }
            }
            Ok(())
        })?;
        Ok(program)
    }
}

fn read_input(words: &mut Words<'_>, expected: usize) -> Parsed<Input> {
    if words.id('p')? as usize != expected {
        return Err(format!("inputs are numbered in order, so this must be p{expected}"));
    }
    Ok(Input { ty: words.ty()?, size: words.size()? })
}

fn read_parameter(words: &mut Words<'_>, expected: usize) -> Parsed<Bounds> {
    if words.number::<usize>()? != expected {
        return Err(format!("parameters are numbered in order, so this must be {expected}"));
    }
    read_bounds(words)
}

fn read_bounds(words: &mut Words<'_>) -> Parsed<Bounds> {
    words.convert("`within`", |word| (word == "within").then_some(()))?;
    let mut float = || words.literal(Type::F32).map(f32::from_bits);
    Ok(Bounds { least: float()?, greatest: float()?, finest: float()? })
}

fn read_in_pass<'a>(first: &'a str, words: &mut Words<'a>, pass: &mut Pass, names: &mut Names<'a>) -> Parsed<()> {
    let target = match first {
        "plane" => Some(Target::Plane(PlaneId(words.id('p')?))),
        "output" => Some(Target::Output(words.word("a name")?.to_owned())),
        _ => None,
    };
    words.equals()?;
    if let Some(target) = target {
        pass.stores.push(Store { target, value: names.read(words)? });
        return Ok(());
    }
    let op = read_op(words)?;
    let args = names.read_many(words, op.arity())?;
    names.define(first, pass.push(op, &args))
}

fn read_op(words: &mut Words<'_>) -> Parsed<Op> {
    Ok(match words.word("an op")? {
        "const" => {
            let ty = words.ty()?;
            Op::Const(ty, words.literal(ty)?)
        }
        "lookup" => Op::Lookup(TableId(words.id('t')?)),
        "load" => Op::Load(PlaneId(words.id('p')?)),
        "tap" => Op::Tap(PlaneId(words.id('p')?)),
        "loop" => Op::Loop(words.number()?),
        name => {
            let mut plain = Alu::ALL.iter().map(|&alu| Op::Alu(alu)).chain([Op::X, Op::Y, Op::Carry, Op::Next]);
            plain.find(|op| op.name() == name).ok_or_else(|| format!("unknown op `{name}`"))?
        }
    })
}

impl Program {
    /// Reads programs that follow one another, each under its own header.
    pub fn parse_all(text: &str) -> Result<Vec<Self>, ParseError> {
        let lines: Vec<&str> = text.lines().collect();
        let headers = (0..lines.len()).filter(|&at| lines[at].trim_start().starts_with("matbake-ir"));
        let cuts: Vec<usize> = [0].into_iter().chain(headers.skip(1)).chain([lines.len()]).collect();
        let parse = |&[start, end]: &[usize; 2]| {
            lines[start..end]
                .join("\n")
                .parse()
                .map_err(|error: ParseError| ParseError { line: start + error.line, ..error })
        };
        cuts.array_windows().map(parse).collect()
    }
}

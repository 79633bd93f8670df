//! Runs the tree on values that are instructions.
//!
//! A condition that is constant picks its side. One that *varies*, from texel to texel or from round to round of a loop, has both
//! sides run, and their variables are then merged by selects: see [`flow`]. [`loops`] says when a loop is unrolled.

mod builtins;
mod calls;
mod constructors;
mod expressions;
mod flow;
mod globals;
mod loops;
mod operators;
mod overloads;
mod places;
mod statements;
mod types;
mod value;

use matbake_ir::build::{Float, Mask, PassBuilder};

use self::calls::{Effects, Memo};
use self::flow::{Exit, State};
use self::globals::Globals;
use self::loops::Loops;
use self::overloads::Signatures;
use self::types::Types;
use crate::syntax::tree::{Position, Tree};
use crate::syntax::{Item, Unit};
use crate::{Call, Error, Host, Neighbour, Place, Value};

/// How deep calls, statements and expressions may be nested in all.
const MAX_DEPTH: usize = 1 << 15;

/// How many steps of work are allowed for each instruction of [`Options::max_ops`]. A step runs one node of the tree.
const STEPS_PER_OP: usize = 8;

type Outcome<T> = Result<T, Error>;

/// The compiler's limits, and its choices between speed and size.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The most instructions that a [`Compiler`] may write, dead ones included. It limits the time taken too.
    pub max_ops: usize,
    /// A loop is unrolled if all its rounds take at most this many instructions. A backend can hoist nothing out of a real loop.
    pub unrolled_ops: usize,
    /// The same for a loop that some texels leave before others. Only a real loop can end once all have left.
    pub unrolled_ops_with_exits: usize,
    /// The bound of a loop for which none can be proved. See [`Compiler::unfinished`].
    pub default_rounds: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self { max_ops: 2_000_000, unrolled_ops: 24_000, unrolled_ops_with_exits: 1500, default_rounds: 4096 }
    }
}

/// Where a loop was cut short by a bound that the compiler chose. The results are wrong there.
#[derive(Clone, Debug)]
pub struct Unfinished<'b> {
    /// 0 at texels where every loop ended. Elsewhere it is 1 more than the position in `loops` of one that did not.
    pub which: Float<'b>,
    /// The loops that have no proved bound.
    pub loops: Vec<Place>,
    /// The bound that each was given. Nested ones get less than [`Options::default_rounds`].
    pub rounds: Vec<u32>,
}

/// Compiles calls of a [`Unit`]'s functions into one pass.
pub struct Compiler<'a, 'b> {
    unit: &'a Unit,
    pass: &'b PassBuilder,
    host: &'a dyn Host<'b>,
    options: Options,
    types: Types,
    globals: Globals,
    signatures: Signatures,
    memo: Memo<'b>,
    loops: Loops<'b>,
    /// For each axis, once a derivative needs it: the neighbour, and the values that have been computed there.
    neighbours: [Option<(Neighbour<'b>, rustc_hash::FxHashMap<matbake_ir::Value, matbake_ir::Value>)>; 2],

    piece: usize,
    at: Position,
    /// Each function that is being run, and the piece and position of its call.
    calls: Vec<(Item, usize, Position)>,
    state: State<'b>,
    exits: Vec<Exit<'b>>,
    /// The masks of the callers and of the loops around, which [`State::mask`] leaves out.
    outer_masks: Vec<Mask<'b>>,
    effects: Effects<'b>,

    first_op: usize,
    steps: usize,
    depth: usize,
    failure: Option<Error>,
}

impl<'a, 'b> Compiler<'a, 'b> {
    /// A compiler that has written nothing yet.
    pub fn new(unit: &'a Unit, pass: &'b PassBuilder, host: &'a dyn Host<'b>, options: Options) -> Self {
        Self {
            unit,
            pass,
            host,
            options,
            types: Types::default(),
            globals: Globals::default(),
            signatures: Signatures::default(),
            memo: Memo::default(),
            loops: Loops::new(pass.ops()),
            neighbours: [None, None],
            piece: usize::MAX,
            at: Position::default(),
            calls: Vec::new(),
            state: State::new(pass),
            exits: Vec::new(),
            outer_masks: Vec::new(),
            effects: Effects::none(pass),
            first_op: pass.ops(),
            steps: 0,
            depth: 0,
            failure: None,
        }
    }

    /// Writes a call of a function that returns a `float`, an `int`, or a vector of them.
    ///
    /// Each call starts with the globals' initial values, and shares work with those before it. After an error the pass must be
    /// thrown away, and every later call gives the same error.
    pub fn call(&mut self, function: &str, arguments: &[Value<'b>]) -> Result<Value<'b>, Error> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        self.state = State::new(self.pass);
        self.enter(function, arguments).inspect_err(|error| self.failure = Some(error.clone()))
    }

    fn enter(&mut self, function: &str, arguments: &[Value<'b>]) -> Outcome<Value<'b>> {
        // A fault in the host's own call is best shown at the function.
        if let Some(&Item { piece, number }) = self.unit.functions.get(function).and_then(|items| items.first()) {
            (self.piece, self.at) = (piece, self.unit.tree(piece).functions[number].origin.at);
        }
        let arguments = arguments.iter().map(|argument| self.import(argument)).collect::<Outcome<Vec<_>>>()?;
        let (result, _) = self.apply(function, arguments)?;
        match self.export(&result) {
            Some(result) => Ok(result),
            None => self.fail(format!("`{function}` must return numbers, not `{}`", self.name_of(result.ty))),
        }
    }

    /// Where the calls so far met a loop that did not end within its bound. There is none if every loop has a proved bound.
    ///
    /// A host must check this, or it may bake a wrong picture.
    pub fn unfinished(&self) -> Option<Unfinished<'b>> {
        let mut effects = self.effects.clone();
        self.loops.unfinished_in_globals.iter().for_each(|&which| effects.note_unfinished(self.int(which)));
        let which = effects.unfinished;
        let (loops, rounds) = self.loops.unbounded.iter().cloned().unzip();
        (which.constant() != Some(0)).then(|| Unfinished { which: which.to_float(), loops, rounds })
    }

    /// The work done so far, as it counts against [`Options::max_ops`].
    pub fn work(&self) -> usize {
        (self.steps / STEPS_PER_OP).max(self.pass.ops() - self.first_op)
    }

    fn tree(&self) -> &'a Tree {
        self.unit.tree(self.piece)
    }

    fn place(&self) -> Place {
        self.unit.place(self.piece, self.at)
    }

    fn fail<T>(&self, message: impl Into<String>) -> Outcome<T> {
        let call = |&(Item { piece, number }, caller, at): &(Item, usize, Position)| Call {
            function: self.unit.tree(piece).functions[number].name.to_string(),
            place: self.unit.place(caller, at),
        };
        Err(Error { place: self.place(), message: message.into(), calls: self.calls.iter().rev().map(call).collect() })
    }

    /// Counts work towards the limit.
    fn spend(&mut self, steps: usize) -> Outcome<()> {
        self.steps += steps;
        let max_ops = self.options.max_ops;
        if self.work() > max_ops {
            return self.fail(format!("the code is too large: it takes more than {max_ops} ops to compile"));
        }
        Ok(())
    }

    /// Runs one node of the tree.
    fn descend<T>(&mut self, at: Position, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let outer = std::mem::replace(&mut self.at, at);
        self.spend(1)?;
        if self.depth == MAX_DEPTH {
            return self.fail(format!("calls and expressions are nested more than {MAX_DEPTH} deep"));
        }
        self.depth += 1;
        let result = crate::with_stack(|| work(self));
        (self.at, self.depth) = (outer, self.depth - 1);
        result
    }

    /// Runs a node of any piece.
    fn within<T>(&mut self, piece: usize, at: Position, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let outer = std::mem::replace(&mut self.piece, piece);
        let result = self.descend(at, work);
        self.piece = outer;
        result
    }
}

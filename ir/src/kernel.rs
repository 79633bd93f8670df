//! A verified program, as backends read it.

use std::ops::Range as Span;
use std::sync::Arc;

use crate::{Dependence, Guards, Inst, Op, Program, Range, Size, Store, Table, Type, Value};

/// A program that has passed the verifier. Every id in it is in bounds and every type fits.
///
/// Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct Verified(pub(crate) Arc<Contents>);

#[derive(Clone, Debug)]
pub(crate) struct Contents {
    pub program: Program,
    pub kernels: Vec<Kernel>,
    pub planes: Vec<PlaneInfo>,
    pub outputs: Vec<OutputInfo>,
}

impl Verified {
    /// The program as it was given.
    pub fn program(&self) -> &Program {
        &self.0.program
    }

    /// The constant tables.
    pub fn tables(&self) -> &[Table] {
        &self.0.program.tables
    }

    /// The passes, in the order in which they run.
    pub fn kernels(&self) -> &[Kernel] {
        &self.0.kernels
    }

    /// The planes, by [`PlaneId`](crate::PlaneId).
    pub fn planes(&self) -> &[PlaneInfo] {
        &self.0.planes
    }

    /// The outputs, in the order of their stores.
    pub fn outputs(&self) -> &[OutputInfo] {
        &self.0.outputs
    }

    /// The same program with no guard left out, for checking the range analysis.
    #[must_use]
    pub fn fully_guarded(&self) -> Self {
        let mut contents = Contents::clone(&self.0);
        for step in contents.kernels.iter_mut().flat_map(|kernel| &mut kernel.steps) {
            if let Op::Alu(alu) = step.op() {
                step.guards = alu.guards();
            }
        }
        Self(Arc::new(contents))
    }

    /// The number of the parameter that a step of `kernel` reads, if it reads one.
    pub fn parameter_of(&self, kernel: &Kernel, step: &Step) -> Option<usize> {
        let is_parameter = step.op() == Op::Load(self.program().parameter_plane()?);
        match kernel.step(*step.args().first().filter(|_| is_parameter)?).op() {
            Op::Const(_, number) => Some(number as usize),
            _ => None,
        }
    }

    /// The planes that exist while pass number `pass` runs.
    pub fn planes_alive(&self, pass: usize) -> impl Iterator<Item = &PlaneInfo> {
        self.planes().iter().filter(move |plane| (plane.writer..=plane.last_reader).contains(&pass))
    }

    /// For each pass, the memory of the [planes alive](Verified::planes_alive), where one takes `bytes`.
    pub fn plane_memory(&self, bytes: impl Fn(Size) -> u64) -> Vec<u64> {
        // An input that nothing reads comes and goes after the last pass.
        let mut born_and_freed = vec![(0, 0); self.kernels().len() + 1];
        for plane in self.planes() {
            born_and_freed[plane.writer].0 += bytes(plane.size);
            born_and_freed[plane.last_reader].1 += bytes(plane.size);
        }
        let during = |held: &mut u64, &(born, freed): &(u64, u64)| {
            let alive = *held + born;
            *held = alive - freed;
            Some(alive)
        };
        born_and_freed[..self.kernels().len()].iter().scan(0, during).collect()
    }
}

/// One verified pass.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Kernel {
    /// The size of everything that it stores.
    pub size: Size,
    /// The instructions, by [`Value`].
    pub steps: Vec<Step>,
    /// Its outermost loops, in order.
    pub loops: Vec<LoopSpan>,
    /// What it writes.
    pub stores: Vec<Store>,
    /// The numbers of the outputs among those stores, in [`Verified::outputs`].
    pub outputs: Span<usize>,
}

impl Kernel {
    /// The instruction that gives `value`.
    #[inline]
    pub fn step(&self, value: Value) -> &Step {
        &self.steps[value.index()]
    }

    /// The outermost loop that opens at, closes at or surrounds instruction number `at`.
    #[inline]
    pub fn loop_at(&self, at: usize) -> Option<&LoopSpan> {
        LoopSpan::among(&self.loops, at)
    }

    /// Every loop that opens at, closes at or surrounds instruction number `at`, from the outermost in.
    pub fn loops_around(&self, at: usize) -> impl Iterator<Item = &LoopSpan> {
        std::iter::successors(self.loop_at(at), move |span| LoopSpan::among(&span.inner, at))
    }

    /// Every loop at any depth, in the order in which they open.
    pub fn all_loops(&self) -> impl Iterator<Item = &LoopSpan> {
        let mut pending = Vec::from_iter(self.loops.iter().rev());
        std::iter::from_fn(move || pending.pop().inspect(|span| pending.extend(span.inner.iter().rev())))
    }

    /// The most times that instruction number `at` runs for one texel: once in each round of each loop around it.
    pub fn runs_per_texel(&self, at: usize) -> u32 {
        self.loops_around(at).map(|span| span.rounds).product()
    }

    /// A guess at how often it does run, for estimates. The bound of a loop that can end early is often far above its use.
    pub fn likely_runs_per_texel(&self, at: usize) -> u32 {
        let likely = |span: &LoopSpan| span.active.map_or(span.rounds, |_| span.rounds.min(4 * span.rounds.isqrt()));
        self.loops_around(at).map(likely).product()
    }
}

/// An instruction, with what the verifier found out about it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Step {
    /// The instruction.
    pub inst: Inst,
    /// The type of its result.
    pub ty: Type,
    /// The guards that it needs.
    pub guards: Guards,
    /// What its fully guarded result is known to lie in.
    pub range: Range,
    /// What its result can change with.
    pub dependence: Dependence,
    /// Whether its result is the same for every texel, as [`Dependence::is_uniform`] says.
    pub uniform: bool,
    /// The bits of its result, if that follows from constants and tables alone.
    pub constant: Option<u32>,
}

impl Step {
    /// What it does.
    #[inline]
    pub const fn op(&self) -> Op {
        self.inst.op()
    }

    /// Its operands.
    #[inline]
    pub fn args(&self) -> &[Value] {
        self.inst.args()
    }
}

/// Where the parts of a loop are among a kernel's steps.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoopSpan {
    /// The [`Op::Loop`].
    pub counter: Value,
    /// How many rounds it has: at least one.
    pub rounds: u32,
    /// The [`Op::Carry`]s.
    pub carries: Span<usize>,
    /// What runs in each round.
    pub body: Span<usize>,
    /// The [`Op::Next`]s, in the order of the carries.
    pub nexts: Span<usize>,
    /// The loops that stand directly in its body, in order.
    pub inner: Vec<LoopSpan>,
    /// The carry, a mask, that says for which texels the loop is still at work.
    ///
    /// The verifier has proved that where this is clear it stays clear, and no other carry changes. So before any round in which it
    /// is clear at all the texels in hand, a backend may leave the loop, and give each next the value of its carry.
    pub active: Option<Value>,
}

impl LoopSpan {
    /// Whether it is a branch: code that runs once, and may be skipped where no texel takes it.
    pub fn is_branch(&self) -> bool {
        self.rounds == 1 && self.active.is_some()
    }

    /// All its steps, from the counter to the last next.
    pub fn steps(&self) -> Span<usize> {
        self.counter.index()..self.nexts.end
    }

    /// The one of these loops, which follow one another, that holds step number `at`.
    #[inline]
    fn among(spans: &[Self], at: usize) -> Option<&Self> {
        spans.get(spans.partition_point(|span| span.nexts.end <= at)).filter(|span| span.counter.index() <= at)
    }
}

/// A plane's shape and lifetime.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PlaneInfo {
    /// Its size.
    pub size: Size,
    /// The type of its texels.
    pub ty: Type,
    /// The number of the pass that writes it. For an input it is the first pass that reads it, or
    /// the number of passes if none does.
    pub writer: usize,
    /// The number of the last pass that needs it, which is the writer if none reads it.
    pub last_reader: usize,
    pub(crate) range: Range,
}

/// An image that a program hands to its sink.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OutputInfo {
    /// Its name, which no other output has.
    pub name: String,
    /// Its size.
    pub size: Size,
    /// The type of its texels.
    pub ty: Type,
}

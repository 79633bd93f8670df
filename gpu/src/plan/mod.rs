//! Cuts a program into shaders that fit a device's limits.
//!
//! A pass could be one compute shader with an invocation for each texel. But drivers take more than
//! linear time to compile a long shader, a shader can bind only a few buffers of limited size, and a
//! desktop resets a GPU that is busy for too long. So a pass is cut along each of those lines:
//!
//! | term | meaning |
//! |---|---|
//! | stage | one shader, with a run of the pass's instructions |
//! | tile | a run of texels in reading order, over which the stages run in turn |
//! | slot | a word for each texel of the tile, in a scratch buffer. Values cross from stage to stage there, as raw bits |
//! | repeat | a loop or branch that is too much for one shader. The host dispatches the stages of its body for each round, and a texel that is not active returns from them at once |
//! | poll | a stage that tells the host whether any texel is still active in a repeat, so that it can leave out the other rounds |
//! | page | as much of a plane or table as one binding holds |

mod layout;
mod liveness;
mod slots;
mod split;

use std::ops::Range;

use matbake_ir::{Kernel, LoopSpan, PlaneId, Value, Verified};

pub(crate) use layout::{Layout, Source};
pub(crate) use liveness::Liveness;
pub(crate) use slots::Slots;

use crate::Limits;

/// One piece of a stage's work.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Item {
    /// One instruction.
    Step(Value),
    /// A whole loop, with those in it, by its counter.
    Loop(Value),
    /// Sets a carry of a repeat.
    SetCarry { carry: Value, from: Value },
    /// Gives a next the value of its carry after a repeat, in which the texel may have taken no round.
    Result { next: Value, carry: Value },
    /// Answers a poll.
    RaiseFlag,
    /// Writes a plane.
    Plane { plane: PlaneId, value: Value },
    /// Writes an output, by its number within the pass, which is also its slot.
    Output { number: u32, value: Value },
}

/// What one shader does.
#[derive(Debug)]
pub(crate) struct Stage {
    pub items: Vec<Item>,
    /// Whether it is a single read of a source with more pages than a shader can bind. It is then
    /// dispatched once for each page, and each texel takes its value from the one that has it.
    pub gathers: bool,
    /// The most ops that it runs for a texel, in one round of the repeats around it.
    pub work: u64,
    /// The most rounds that its own loops take meanwhile.
    rounds: u64,
}

/// A loop that is too much for one dispatch, so that the host counts its rounds.
#[derive(Debug)]
pub(crate) struct Repeat {
    pub counter: Value,
    pub active: Option<Value>,
    pub rounds: u32,
    /// More than one only if the body is a single stage.
    pub rounds_per_dispatch: u32,
    /// The stages of its body.
    pub body: Range<usize>,
    /// The repeats that stand directly in its body.
    pub inner: Vec<Repeat>,
    /// The most dispatches that one pass through its body takes.
    pub body_dispatches: u64,
    /// Its poll, which is the stage after its body.
    pub poll: Option<usize>,
}

impl Repeat {
    /// Its body and its poll.
    pub fn stages(&self) -> Range<usize> {
        self.body.start..self.body.end + usize::from(self.poll.is_some())
    }

    /// The most dispatches that it takes from this round on.
    pub fn dispatches_from(&self, round: u32) -> u64 {
        u64::from((self.rounds - round).div_ceil(self.rounds_per_dispatch)) * self.body_dispatches
    }

    /// Those that surround a stage, from the outermost in.
    fn around(outermost: &[Self], stage: usize) -> impl Iterator<Item = &Self> {
        fn among(repeats: &[Repeat], stage: usize) -> Option<&Repeat> {
            let first_unfinished = repeats.get(repeats.partition_point(|repeat| repeat.stages().end <= stage));
            first_unfinished.filter(|repeat| repeat.body.start <= stage)
        }
        std::iter::successors(among(outermost, stage), move |repeat| among(&repeat.inner, stage))
    }
}

/// How one pass runs.
#[derive(Debug)]
pub(crate) struct PassPlan {
    pub liveness: Liveness,
    pub stages: Vec<Stage>,
    /// The outermost repeats, in order.
    pub repeats: Vec<Repeat>,
    pub slots: Slots,
}

impl PassPlan {
    fn new(kernel: &Kernel, layout: &Layout, limits: &Limits) -> Self {
        let liveness = Liveness::new(kernel);
        let (stages, repeats) = split::split(kernel, &liveness, layout, limits);
        let slots = Slots::assign(kernel, &liveness, &stages, &repeats);
        Self { liveness, stages, repeats, slots }
    }

    /// The repeats around stage number `stage`, from the outermost in.
    pub fn repeats_around(&self, stage: usize) -> impl Iterator<Item = &Repeat> {
        Repeat::around(&self.repeats, stage)
    }
}

/// The loop that has this counter.
pub(crate) fn loop_of(kernel: &Kernel, counter: Value) -> &LoopSpan {
    kernel.loops_around(counter.index()).last().expect("a counter opens a loop")
}

/// How a program runs.
#[derive(Debug)]
pub(crate) struct DispatchPlan {
    pub program: Verified,
    pub layout: Layout,
    pub passes: Vec<PassPlan>,
}

impl DispatchPlan {
    pub fn new(program: &Verified, limits: &Limits) -> Self {
        let layout = Layout::new(program, limits.page_words());
        let passes = program.kernels().iter().map(|kernel| PassPlan::new(kernel, &layout, limits)).collect();
        Self { program: program.clone(), layout, passes }
    }
}

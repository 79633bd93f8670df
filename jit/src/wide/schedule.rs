//! Drops a routine's dead instructions, and orders the rest so that few wait for their operands.
//!
//! A graph lowers to one chain of dependent ops after another. A core looks only a few dozen ops
//! ahead, too few to overlap the chains, so they are interleaved here by list scheduling against a
//! rough model of the core's timing. At each point the scheduler takes the first instruction whose
//! operands are ready, or else the one that waits least.
//!
//! The original order holds few values alive, so it is kept as far as possible: an instruction is taken
//! early only from a short window, and only while there are registers for its result. No op's operands
//! change, and so no bit does.

use super::opcode::Opcode;
use super::routine::{Action, Class, Inst, Place, Routine, Temp};

/// How far past the first waiting instruction another may be taken from.
const LOOKAHEAD: usize = 64;
const UNKNOWN: u32 = u32::MAX;

/// An instruction and its result.
type Line = (Inst, Option<Temp>);

/// In half cycles of a core that starts two vector ops a cycle.
struct Timing {
    /// How long each part keeps others from starting.
    issue: u32,
    latency: u32,
    /// How long each part holds the divider.
    divider: u32,
}

fn timing(action: Action) -> Timing {
    use Opcode::*;
    let (issue, latency, divider) = match action {
        Action::Compute(Div | Sqrt) => (3, 38, 18),
        Action::Compute(IMul) => (2, 20, 0),
        Action::Compute(Floor) => (2, 16, 0),
        Action::Compute(IAdd | ISub | And | Or | Xor | ShiftLeft(_) | ShiftRight(_) | UMin | Blend) => (1, 2, 0),
        Action::Compute(Zip { .. } | ZipPairs { .. }) => (2, 2, 0),
        Action::Compute(_) => (1, 8, 0),
        Action::LoadQuads(..) => (6, 30, 0),
        Action::Tap(..) | Action::ReadRow(_) => (0, 12, 0),
        _ => (0, 0, 0),
    };
    Timing { issue, latency, divider }
}

/// Nothing moves across a loop's ends, or across the overwriting of a carried value.
fn is_barrier((inst, result): &Line) -> bool {
    result.is_none() && !matches!(inst.action, Action::Store(_))
}

struct Scheduler<'a> {
    classes: &'a [(Class, Option<Place>)],
    parts: u32,
    /// How many vectors may be alive ahead of their turn.
    most_early: usize,
    /// How many more masks there are registers for.
    free_masks: isize,
    /// When each temporary is ready.
    ready: Vec<u32>,
    uses_left: Vec<u32>,
    clock: u32,
    divider_free: u32,
    order: Vec<Line>,
}

/// `groups` is how many of each class the allocator will have.
pub(super) fn schedule(routine: &mut Routine, parts: usize, groups: [usize; 2]) {
    let mut uses_left = vec![0; routine.temps.len()];
    let mut lines = std::mem::take(&mut routine.insts);
    lines.reverse();
    lines.retain(|(inst, result)| {
        let is_needed = result.is_none_or(|result| uses_left[result.index()] > 0);
        inst.operands.iter().flatten().for_each(|temp| uses_left[temp.index()] += u32::from(is_needed));
        is_needed
    });
    lines.reverse();

    let mut scheduler = Scheduler {
        classes: &routine.temps,
        parts: parts as u32,
        most_early: groups[0] / 3 + 1,
        free_masks: groups[1] as isize,
        ready: routine.temps.iter().map(|(_, place)| if place.is_some() { 0 } else { UNKNOWN }).collect(),
        uses_left,
        clock: 0,
        divider_free: 0,
        order: Vec::with_capacity(lines.len()),
    };
    lines.chunk_by(|a, b| !is_barrier(a) && !is_barrier(b)).for_each(|stretch| scheduler.stretch(stretch));
    routine.insts = scheduler.order;
}

impl Scheduler<'_> {
    /// Schedules the instructions between two barriers.
    fn stretch(&mut self, lines: &[Line]) {
        // Positions: of those not yet taken, and of the live results of those taken early.
        let (mut waiting, mut early): (Vec<usize>, Vec<(usize, Temp)>) = (Vec::new(), Vec::new());
        let mut unseen = 0..lines.len();
        loop {
            let first = waiting.first().copied().unwrap_or(unseen.start);
            let count = (first + LOOKAHEAD).saturating_sub(unseen.start);
            waiting.extend(unseen.by_ref().take(count));
            if waiting.is_empty() {
                return;
            }
            early.retain(|&(at, temp)| at > first && self.uses_left[temp.index()] > 0);
            // The last mask register is left for the first instruction.
            let is_full = [early.len() >= self.most_early, self.free_masks <= 1];

            // The first that need not wait, or else the one that waits least.
            let mut best = (self.start(&lines[first].0), 0);
            for (place, &at) in waiting.iter().enumerate().skip(1) {
                if best.0 <= self.clock {
                    break;
                }
                let start = self.start(&lines[at].0);
                if start < best.0 && !self.adds_a_value(&lines[at]).is_some_and(|class| is_full[class as usize]) {
                    best = (start, place);
                }
            }
            let at = waiting.remove(best.1);
            early.extend(lines[at].1.filter(|&result| !self.is_computed_mask(result)).map(|result| (at, result)));
            self.take(lines[at], best.0);
        }
    }

    fn is_computed_mask(&self, temp: Temp) -> bool {
        self.classes[temp.index()] == (Class::Mask, None)
    }

    /// The earliest time for an instruction, which is [`UNKNOWN`] until its operands have been taken.
    fn start(&self, inst: &Inst) -> u32 {
        let ready = inst.operands.iter().flatten().fold(0, |latest, temp| self.ready[temp.index()].max(latest));
        let divides = matches!(inst.action, Action::Compute(Opcode::Div | Opcode::Sqrt));
        if divides { ready.max(self.divider_free) } else { ready }
    }

    /// The class of its result, unless that takes over the register of an operand.
    fn adds_a_value(&self, (inst, result): &Line) -> Option<Class> {
        let class = self.classes[(*result)?.index()].0;
        let is_spent = |temp: &Temp| {
            let uses = inst.operands.iter().filter(|&&operand| operand == Some(*temp)).count();
            self.classes[temp.index()] == (class, None) && self.uses_left[temp.index()] as usize == uses
        };
        (!inst.operands.iter().flatten().any(is_spent)).then_some(class)
    }

    fn take(&mut self, line @ (inst, result): Line, start: u32) {
        let (timing, start) = (timing(inst.action), start.max(self.clock));
        self.clock = start + timing.issue * self.parts;
        self.divider_free = self.divider_free.max(start + timing.divider * self.parts);
        for &temp in inst.operands.iter().flatten() {
            self.uses_left[temp.index()] -= 1;
            self.free_masks += isize::from(self.uses_left[temp.index()] == 0 && self.is_computed_mask(temp));
        }
        if let Some(result) = result {
            self.free_masks -= isize::from(self.is_computed_mask(result));
            self.ready[result.index()] = start + timing.latency + timing.divider * (self.parts - 1);
        }
        self.order.push(line);
    }
}

//! Chooses registers in one walk over a routine, and has each instruction assembled.
//!
//! The code only repeats or skips stretches, so the next use of every temporary is known, and Belady's rule applies:
//! when no register group is free, the temporary whose next use is farthest is evicted. A temporary never
//! changes, so it is stored at most once, to a spill slot, and not at all if it came from memory. An
//! operand that is in memory stays there if the instruction can read it so.
//!
//! All registers are emptied at both ends of a repeated stretch, so none has to agree from one round to the
//! next. Before a stretch that may be skipped, what is needed after it is stored but stays in its registers.
//! After it, the registers that it left alone are still good.

use super::Isa;
use super::assembler::{Assembler, Operand, RegisterGroup};
use super::opcode::Opcode;
use super::routine::{Action, Class, Inst, PREDICATE, Place, Routine, Temp};

const NEVER: u32 = u32::MAX;
/// A value that is in memory too counts as this much farther, since dropping it takes no store.
const CLEAN_BONUS: u32 = 4;

/// Where a temporary is now. It may be both in memory and in registers.
#[derive(Clone, Copy)]
struct State {
    class: Class,
    place: Option<Place>,
    group: Option<RegisterGroup>,
    next_use: u32,
    last_use: u32,
    /// The position of the instruction that defined it, if its spill slot is the allocator's to reuse.
    defined_at: Option<u32>,
}

struct Allocator<'a, 'b> {
    assembler: &'a mut Assembler<'b>,
    isa: Isa,
    temps: Vec<State>,
    /// What each group holds, by class.
    groups: [Vec<Option<Temp>>; 2],
    spills: u32,
    free_spills: Vec<u32>,
    /// The position of the instruction that is being assembled.
    now: u32,
    /// Where each open loop began. What was defined before that must last through every round.
    repeating_from: Vec<u32>,
    /// The position of the join of each skip that is still to come, with the next one last.
    joins: Vec<u32>,
    /// What the groups held at each skip that has yet to join.
    skipped_with: Vec<[Vec<Option<Temp>>; 2]>,
}

/// Assembles a scheduled routine with so many groups of each class, and returns how many spill slots it needs.
pub(super) fn allocate(routine: &Routine, groups: [usize; 2], assembler: &mut Assembler<'_>) -> u32 {
    let state = |&(class, place)| State { class, place, group: None, next_use: NEVER, last_use: 0, defined_at: None };
    let mut temps: Vec<State> = routine.temps.iter().map(state).collect();

    // Backwards: for each instruction, the next use of each of its operands.
    let mut later = vec![[NEVER; 4]; routine.insts.len()];
    let (mut joins, mut unmatched) = (Vec::new(), Vec::new());
    for (at, (inst, _)) in routine.insts.iter().enumerate().rev() {
        later[at] = inst.operands.map(|operand| operand.map_or(NEVER, |temp| temps[temp.index()].next_use));
        for temp in inst.operands.iter().flatten() {
            let state = &mut temps[temp.index()];
            (state.next_use, state.last_use) = (at as u32, state.last_use.max(at as u32));
        }
        match inst.action {
            Action::Join => unmatched.push(at as u32),
            Action::Skip => joins.extend(unmatched.pop()),
            _ => {}
        }
    }

    let (isa, spills, groups) = (routine.isa, routine.carries, groups.map(|count| vec![None; count]));
    let (free_spills, repeating_from, skipped_with) = Default::default();
    let mut allocator =
        Allocator { assembler, isa, temps, groups, spills, free_spills, now: 0, repeating_from, joins, skipped_with };
    for (&(inst, result), later) in routine.insts.iter().zip(later) {
        allocator.inst(inst, result, later);
        allocator.now += 1;
    }
    allocator.spills
}

impl Allocator<'_, '_> {
    fn inst(&mut self, inst: Inst, result: Option<Temp>, later: [u32; 4]) {
        match (inst.action, inst.operands[0], result) {
            (Action::Compute(opcode), _, Some(result)) => self.compute(opcode, inst, result, later),
            (Action::Store(place) | Action::Overwrite(place), Some(temp), _) => {
                let group = self.in_registers(temp, &[]);
                self.assembler.store(place, group);
                if let Action::Store(_) = inst.action {
                    self.temps[temp.index()].place.get_or_insert(place);
                }
                self.move_past(inst, later);
            }
            (Action::LoadQuads(source, lane), Some(offsets), Some(result)) => {
                let (offsets, to) = (self.in_memory(offsets), self.define(result, &[]));
                self.assembler.load_quads(to, source, offsets, lane);
                self.move_past(inst, later);
            }
            (Action::ReadRow(source), Some(offset), Some(result)) => {
                let (offset, to) = (self.in_memory(offset), self.define(result, &[]));
                self.assembler.read_row(to, source, offset);
                self.move_past(inst, later);
            }
            (Action::Tap(source, shifts), _, Some(result)) => {
                let operands = [0, 1].map(|axis| inst.operands[axis].map(|shift| self.in_memory(shift)));
                let to = self.define(result, &[]);
                self.assembler.tap(to, source, shifts, operands);
                self.move_past(inst, later);
            }
            (Action::Begin(depth), ..) => self.assembler.begin(depth),
            (Action::Repeat, ..) => {
                self.evict_all();
                self.repeating_from.push(self.now);
                self.assembler.repeat();
            }
            (Action::EndRepeat { depth, rounds }, ..) => {
                self.evict_all();
                self.repeating_from.pop();
                self.assembler.end_repeat(depth, rounds);
            }
            (Action::Skip, Some(mask), _) => self.skip(mask, inst, later),
            (Action::Join, ..) => self.join(),
            (Action::Report, ..) => self.assembler.report(),
            _ => unreachable!("{inst:?} lacks an operand or a result"),
        }
    }

    fn skip(&mut self, mask: Temp, inst: Inst, later: [u32; 4]) {
        let (group, join) = (self.in_registers(mask, &[]), self.joins.pop().expect("each skip has a join"));
        for held in self.groups.concat().into_iter().flatten() {
            if self.temps[held.index()].last_use > join {
                self.in_memory(held);
            }
        }
        self.assembler.skip(group);
        self.move_past(inst, later);
        self.skipped_with.push(self.groups.clone());
    }

    /// Whatever is still needed is in memory, so emptying a group takes no store.
    fn join(&mut self) {
        let before = self.skipped_with.pop().expect("each join has a skip");
        for class in [Class::Vector, Class::Mask] {
            for (number, &held) in before[class as usize].iter().enumerate() {
                if self.groups[class as usize][number] != held {
                    self.evict(class, number);
                }
            }
        }
        self.assembler.join();
    }

    fn compute(&mut self, mut opcode: Opcode, inst: Inst, result: Temp, later: [u32; 4]) {
        let mut temps = inst.operands;
        // Only the second operand can be in memory, so exchanging the two may save a load.
        if let (Some(mirrored), [Some(a), Some(b), ..]) = (opcode.mirrored(), temps)
            && self.readable(a).is_some()
            && self.readable(b).is_none()
        {
            (opcode, temps[0], temps[1]) = (mirrored, Some(b), Some(a));
        }
        let first = usize::from(opcode.overwrites());
        let in_memory = opcode.memory_operand();
        let mut operands = [None; 4];
        // The one that may stay in memory goes last, in case it is loaded as another operand too.
        for at in (first..temps.len()).filter(|&at| Some(at) != in_memory) {
            operands[at] = temps[at].map(|temp| Operand::Registers(self.in_registers(temp, &temps)));
        }
        if let Some((at, temp)) = in_memory.and_then(|at| Some((at, temps[at]?))) {
            let place = self.readable(temp);
            operands[at] =
                Some(place.map_or_else(|| Operand::Registers(self.in_registers(temp, &temps)), Operand::Memory));
        }

        let to = if let (true, Some(overwritten)) = (opcode.overwrites(), temps[0]) {
            let (from, to) = (self.whereabouts(overwritten), self.define(result, &temps));
            self.assembler.copy(to, from);
            self.move_past(inst, later);
            to
        } else {
            // A slot that is freed here may be taken by a spill before the instruction has read it.
            let spent = self.advance(inst, later);
            let to = self.define(result, &[]);
            spent.into_iter().flatten().for_each(|temp| self.free_slot(temp));
            to
        };
        self.assembler.compute(opcode, to, &operands[first..PREDICATE], operands[PREDICATE]);
    }

    /// The place of a value that is in no group, if an instruction can read it there.
    fn readable(&self, temp: Temp) -> Option<Place> {
        let state = &self.temps[temp.index()];
        state.place.filter(|place| state.group.is_none() && (self.isa == Isa::Avx512 || !place.is_broadcast()))
    }

    fn whereabouts(&self, temp: Temp) -> Operand {
        let state = &self.temps[temp.index()];
        state.group.map(Operand::Registers).or(state.place.map(Operand::Memory)).expect("a live value is somewhere")
    }

    /// Loads a temporary unless it is in registers, and evicts none of the `pinned` for it if it can help it.
    fn in_registers(&mut self, temp: Temp, pinned: &[Option<Temp>]) -> RegisterGroup {
        let place = match self.whereabouts(temp) {
            Operand::Registers(group) => return group,
            Operand::Memory(place) => place,
        };
        let group = RegisterGroup { shared: place.is_shared(), ..self.take_group(temp, pinned) };
        self.temps[temp.index()].group = Some(group);
        self.assembler.copy(group, Operand::Memory(place));
        group
    }

    /// Spills a temporary unless it is in memory. It stays in its registers.
    fn in_memory(&mut self, temp: Temp) -> Place {
        if let Some(place) = self.temps[temp.index()].place {
            return place;
        }
        let slot = self.free_spills.pop().unwrap_or(self.spills);
        self.spills = self.spills.max(slot + 1);
        let group = self.in_registers(temp, &[]);
        self.assembler.store(Place::Spill(slot), group);
        *self.temps[temp.index()].place.insert(Place::Spill(slot))
    }

    /// Finds registers for the result of the current instruction.
    fn define(&mut self, temp: Temp, pinned: &[Option<Temp>]) -> RegisterGroup {
        let group = self.take_group(temp, pinned);
        let state = &mut self.temps[temp.index()];
        (state.group, state.defined_at) = (Some(group), Some(self.now));
        group
    }

    fn take_group(&mut self, temp: Temp, pinned: &[Option<Temp>]) -> RegisterGroup {
        let class = self.temps[temp.index()].class;
        let groups = &self.groups[class as usize];
        let number = groups.iter().position(Option::is_none).unwrap_or_else(|| {
            let distance = |held: Temp| {
                let state = &self.temps[held.index()];
                (state.next_use - self.now) * if state.place.is_some() { CLEAN_BONUS } else { 1 }
            };
            let rank = |&number: &usize| (!pinned.contains(&groups[number]), groups[number].map(distance));
            (0..groups.len()).max_by_key(rank).expect("there are groups of each class in use")
        });
        self.evict(class, number);
        self.groups[class as usize][number] = Some(temp);
        RegisterGroup { class, number: number as u8, shared: false }
    }

    fn evict(&mut self, class: Class, number: usize) {
        if let Some(held) = self.groups[class as usize][number].take() {
            self.in_memory(held);
            self.temps[held.index()].group = None;
        }
    }

    fn evict_all(&mut self) {
        for class in [Class::Vector, Class::Mask] {
            (0..self.groups[class as usize].len()).for_each(|number| self.evict(class, number));
        }
    }

    /// Moves past an instruction, and frees what it was the last to use.
    fn move_past(&mut self, inst: Inst, later: [u32; 4]) {
        self.advance(inst, later).into_iter().flatten().for_each(|temp| self.free_slot(temp));
    }

    /// Frees the groups of the operands that have no later use, and returns those operands.
    fn advance(&mut self, inst: Inst, later: [u32; 4]) -> [Option<Temp>; 4] {
        std::array::from_fn(|at| {
            let temp = inst.operands[at]?;
            let state = &mut self.temps[temp.index()];
            state.next_use = later[at];
            if let Some(group) = state.group.take_if(|_| later[at] == NEVER) {
                self.groups[group.class as usize][usize::from(group.number)] = None;
            }
            (later[at] == NEVER).then_some(temp)
        })
    }

    /// Frees the spill slot of a dead temporary, unless a later round of the open loop reads it again.
    fn free_slot(&mut self, temp: Temp) {
        let state = &mut self.temps[temp.index()];
        if let (Some(Place::Spill(slot)), Some(defined_at)) = (state.place, state.defined_at.take())
            && self.repeating_from.last().is_none_or(|&start| defined_at >= start)
        {
            self.free_spills.push(slot);
        }
    }
}

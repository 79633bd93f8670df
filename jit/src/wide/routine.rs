//! One loop as a list of vector instructions on temporaries, before registers are chosen.

use rustc_hash::FxHashMap;

use super::Isa;
use super::opcode::Opcode;
use crate::plan::Slot;

/// A vector or a mask. It is given by one instruction, or is in memory from the start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Temp(pub u32);

impl Temp {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The registers that a temporary can be in. AVX2 keeps its masks in vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Class {
    Vector,
    Mask,
}

/// Somewhere in memory that an instruction can name with a base register and a fixed offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Place {
    /// The step's texels in this strip of the working memory.
    Strip(u32),
    /// The same in this strip of the tile's column table.
    Column(u32),
    /// This spill slot, which holds one step.
    Spill(u32),
    /// One word of the row's table, for all lanes.
    Row(u32),
    /// One word of this round's record, for all lanes.
    Record(Slot),
    /// The round of the program loop at this depth, for all lanes.
    Counter(u8),
    /// The constant word at this offset, for all lanes.
    Word(u32),
    /// The constant vector at this offset.
    Vector(u32),
}

impl Place {
    /// Whether all parts of a step read the same thing.
    pub fn is_shared(self) -> bool {
        !matches!(self, Self::Strip(_) | Self::Column(_) | Self::Spill(_))
    }

    pub fn is_broadcast(self) -> bool {
        matches!(self, Self::Row(_) | Self::Record(_) | Self::Counter(_) | Self::Word(_))
    }
}

/// What a read counts its words from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source {
    /// This offset among the constants.
    Constants(u32),
    /// The plane with this place among the sources.
    Plane(u32),
}

/// How many words a tap moves along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Shift {
    Fixed(u32),
    /// As many as this word of the round's record says.
    Record(Slot),
    /// As many as every lane of the axis's operand says.
    Operand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Action {
    Compute(Opcode),
    Store(Place),
    /// Loads a quad, four consecutive words, into each four lanes. The operand has the offsets, and
    /// the number says which of the four lanes' offsets is used.
    LoadQuads(Source, u8),
    /// Reads a plane at the texel's own column, in the row whose offset is in every lane.
    ReadRow(u32),
    /// Reads a plane this far across and down from the texel, wrapping.
    Tap(u32, [Shift; 2]),
    /// Stores to the place of a carry, whose old value is then lost.
    Overwrite(Place),
    /// Sets the counter at this depth to 0.
    Begin(u8),
    /// Starts each round of a program loop.
    Repeat,
    /// Counts a round, and goes back to the matching [`Action::Repeat`] unless it was the last.
    EndRepeat {
        depth: u8,
        rounds: u32,
    },
    /// Goes to the matching [`Action::Join`] if no lane of the operand is set.
    Skip,
    Join,
    /// Tells the driver that the step was not skipped.
    Report,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Inst {
    pub action: Action,
    /// Up to three operands, and last the AVX-512 mask outside which the result is 0.
    pub operands: [Option<Temp>; 4],
}

pub(super) const PREDICATE: usize = 3;

pub(super) struct Routine {
    pub isa: Isa,
    pub insts: Vec<(Inst, Option<Temp>)>,
    /// Each temporary's class, and its place if it is in memory from the start.
    pub temps: Vec<(Class, Option<Place>)>,
    pub constants: Vec<u32>,
    /// The first spill slots hold the values that loops carry.
    pub carries: u32,
    shared: FxHashMap<Inst, Temp>,
    splats: FxHashMap<(Class, u32), Temp>,
}

impl Routine {
    pub fn new(isa: Isa, ops: usize) -> Self {
        let (insts, temps) = (Vec::with_capacity(2 * ops), Vec::with_capacity(3 * ops));
        let shared = FxHashMap::with_capacity_and_hasher(ops, Default::default());
        let (constants, splats) = Default::default();
        Self { isa, insts, temps, constants, carries: 0, shared, splats }
    }

    pub fn mask_class(&self) -> Class {
        if self.isa == Isa::Avx512 { Class::Mask } else { Class::Vector }
    }

    fn temp(&mut self, class: Class, place: Option<Place>) -> Temp {
        self.temps.push((class, place));
        Temp(self.temps.len() as u32 - 1)
    }

    pub fn in_memory(&mut self, class: Class, place: Place) -> Temp {
        self.temp(class, Some(place))
    }

    /// Appends whole vectors to the constants, and returns the offset of the first.
    pub fn add_vectors(&mut self, words: impl IntoIterator<Item = u32>) -> u32 {
        let start = self.constants.len().next_multiple_of(self.isa.lanes());
        self.constants.resize(start, 0);
        self.constants.extend(words);
        self.constants.resize(self.constants.len().next_multiple_of(self.isa.lanes()), 0);
        start as u32
    }

    /// These bits in every lane.
    pub fn splat(&mut self, class: Class, bits: u32) -> Temp {
        if let Some(&known) = self.splats.get(&(class, bits)) {
            return known;
        }
        // Only AVX-512 can broadcast an operand.
        let place = if self.isa == Isa::Avx512 {
            self.constants.push(bits);
            Place::Word(self.constants.len() as u32 - 1)
        } else {
            Place::Vector(self.add_vectors([bits; Isa::Avx2.lanes()]))
        };
        let temp = self.in_memory(class, place);
        self.splats.insert((class, bits), temp);
        temp
    }

    pub fn int(&mut self, bits: u32) -> Temp {
        self.splat(Class::Vector, bits)
    }

    /// Appends an instruction that gives a result, unless an equal one has given it already.
    pub fn give(&mut self, action: Action, given: &[Temp], predicate: Option<Temp>) -> Temp {
        let mut operands = std::array::from_fn(|at| given.get(at).copied());
        operands[PREDICATE] = predicate;
        self.result_of(Inst { action, operands })
    }

    /// [`Routine::give`] for an instruction that is put together already.
    pub fn result_of(&mut self, inst: Inst) -> Temp {
        let (action, next) = (inst.action, Temp(self.temps.len() as u32));
        let temp = *self.shared.entry(inst).or_insert(next);
        if temp == next {
            let is_mask = matches!(action, Action::Compute(opcode) if opcode.gives_mask());
            self.temp(if is_mask { self.mask_class() } else { Class::Vector }, None);
            self.insts.push((inst, Some(temp)));
        }
        temp
    }

    pub fn compute(&mut self, opcode: Opcode, operands: &[Temp]) -> Temp {
        self.give(Action::Compute(opcode), operands, None)
    }

    pub fn with_int(&mut self, opcode: Opcode, a: Temp, bits: u32) -> Temp {
        let b = self.int(bits);
        self.compute(opcode, &[a, b])
    }

    pub fn with_float(&mut self, opcode: Opcode, a: Temp, b: f32) -> Temp {
        self.with_int(opcode, a, b.to_bits())
    }

    /// The result where the mask is set, else 0.
    pub fn compute_where(&mut self, mask: Temp, opcode: Opcode, operands: &[Temp]) -> Temp {
        if self.isa == Isa::Avx512 {
            return self.give(Action::Compute(opcode), operands, Some(mask));
        }
        let result = self.compute(opcode, operands);
        self.keep(mask, result)
    }

    /// `x` where the mask is set, else 0.
    pub fn keep(&mut self, mask: Temp, x: Temp) -> Temp {
        match self.isa {
            Isa::Avx2 => self.compute(Opcode::And, &[x, mask]),
            Isa::Avx512 => self.give(Action::Compute(Opcode::And), &[x, x], Some(mask)),
        }
    }

    pub fn select(&mut self, mask: Temp, on: Temp, off: Temp) -> Temp {
        match self.isa {
            Isa::Avx2 => self.compute(Opcode::Blend, &[off, on, mask]),
            Isa::Avx512 => self.give(Action::Compute(Opcode::Blend), &[off, on], Some(mask)),
        }
    }

    /// Appends an instruction that gives no result.
    pub fn control(&mut self, action: Action, operand: Option<Temp>) {
        self.insts.push((Inst { action, operands: [operand, None, None, None] }, None));
    }

    /// Shares no result so far with later instructions, since the code that gave it may not have run.
    pub fn forget_shared(&mut self) {
        self.shared.clear();
    }
}

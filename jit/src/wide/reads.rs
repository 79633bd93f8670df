//! Reads of tables and planes. Every index is limited here, so no fault in the range analysis can
//! become a stray read.
//!
//! | read | becomes |
//! |---|---|
//! | a short table | permutes of constant vectors |
//! | a tap, or a load at the texel's own column | one vector load, since the lanes lie side by side |
//! | anything else | a *quad*, four consecutive words, loaded for each lane and then transposed |
//!
//! No gather instruction is used: on AMD's cores, and on Intel's with the microcode against gather
//! data sampling, loading and transposing quads is quicker than gathering one word. The other three words
//! are often wanted too. Tables that are read at one index are interleaved so that a quad holds an entry
//! of each, and a bilinear sample finds both of its columns in one.

use matbake_ir::cpu::Plane;
use matbake_ir::{Alu, Op, PlaneId, Step, TableId, Value};
use rustc_hash::FxHashMap;

use super::Isa;
use super::lower::Lowering;
use super::opcode::Opcode;
use super::routine::{Action, Class, Inst, Place, Shift, Source, Temp};
use crate::plan::{Loop, LoopPlan};

/// The words that are loaded for each lane.
const QUAD: usize = 4;
/// Up to this length, fewer than four tables are padded to four, so that no quad straddles two cache
/// lines. Beyond it the padding would cost more, by crowding the table out of the cache.
const MOST_PADDED_ENTRIES: usize = 1 << 16;

/// The tables that one loop reads.
pub(super) struct Tables {
    /// Those of one length that are read at one index, in the order of their use.
    together: FxHashMap<(Value, usize), Vec<TableId>>,
    /// Where the [interleaved](Lowering::interleaved) copy of these tables starts among the constants.
    copies: FxHashMap<Vec<TableId>, u32>,
}

impl Tables {
    pub fn new(plan: &LoopPlan, body: &Loop) -> Self {
        let mut together: FxHashMap<_, Vec<TableId>> = FxHashMap::default();
        for step in body.values.iter().map(|&value| plan.kernel().step(value)) {
            if let Op::Lookup(id) = step.op() {
                let length = plan.program.tables()[id.index()].entries.len();
                together.entry((step.args()[0], length)).or_default().push(id);
            }
        }
        Self { together, copies: FxHashMap::default() }
    }
}

impl Lowering<'_> {
    pub fn lookup(&mut self, id: TableId, index: Value) -> Temp {
        let length = self.plan.program.tables()[id.index()].entries.len();
        let together = &self.tables.together[&(index, length)];
        let place = together.iter().position(|&other| other == id).unwrap_or_default();
        let mut quad = together[place / QUAD * QUAD..].iter().copied().take(QUAD).collect::<Vec<_>>();
        let limited = self.limited(index, length as u32);

        // Each table needs permutes of its own, while one quad serves up to four tables.
        let permutes = length.div_ceil(self.code.isa.permuted_entries());
        if permutes <= 2 || permutes * quad.len() <= QUAD {
            let start = self.interleaved(vec![id]);
            return self.permuted(start, 0..length, limited);
        }
        // Every table of the quad must ask for the same copy, so that one read serves them all.
        let words_each = if length > MOST_PADDED_ENTRIES { quad.len().next_power_of_two() } else { QUAD };
        quad.resize(words_each, quad[0]);
        let start = self.interleaved(quad);
        let offsets = match words_each.ilog2() {
            0 => limited,
            shift => self.code.compute(Opcode::ShiftLeft(shift as u8), &[limited]),
        };
        self.word_of_quad(Source::Constants(start), offsets, place % QUAD)
    }

    /// Copies up to four tables of one length among the constants, unless they are there already: the
    /// first entry of each, then the second of each, and so on. Returns where the copy starts.
    fn interleaved(&mut self, ids: Vec<TableId>) -> u32 {
        let tables: Vec<&[u32]> = ids.iter().map(|id| &*self.plan.program.tables()[id.index()].entries).collect();
        *self.tables.copies.entry(ids).or_insert_with(|| {
            // A quad that is loaded at the last entry must lie within the constants too.
            let words = tables.len() * (tables[0].len() - 1) + QUAD;
            let start = self.code.add_vectors(std::iter::repeat_n(0, words));
            for (column, table) in tables.iter().enumerate() {
                let words = self.code.constants[start as usize + column..].iter_mut().step_by(tables.len());
                words.zip(*table).for_each(|(word, &entry)| *word = entry);
            }
            start
        })
    }

    /// The entry at each index that lies in `entries`. A permute ignores an index's higher bits.
    fn permuted(&mut self, start: u32, entries: std::ops::Range<usize>, index: Temp) -> Temp {
        let (lanes, code) = (self.code.isa.lanes(), &mut self.code);
        if entries.len() > code.isa.permuted_entries() {
            let middle = entries.start + entries.len().next_power_of_two() / 2;
            let [off, on] = [entries.start..middle, middle..entries.end].map(|half| self.permuted(start, half, index));
            let upper = self.code.with_int(Opcode::SignedGreater, index, middle as u32 - 1);
            return self.code.select(upper, on, off);
        }
        let first = code.in_memory(Class::Vector, Place::Vector(start + entries.start as u32));
        if entries.len() <= lanes {
            return code.compute(Opcode::Permute, &[index, first]);
        }
        let second = code.in_memory(Class::Vector, Place::Vector(start + (entries.start + lanes) as u32));
        code.compute(Opcode::PermuteTwo, &[first, index, second])
    }

    /// For each lane, the word that lies `word` after the lane's offset. The routine shares equal
    /// instructions, so asking for the other words of the same quads repeats no load.
    fn word_of_quad(&mut self, source: Source, offsets: Temp, word: usize) -> Temp {
        let pairs = [0, 2].map(|first| {
            let quads =
                [first, first + 1].map(|lane| self.code.give(Action::LoadQuads(source, lane), &[offsets], None));
            self.code.compute(Opcode::Zip { upper: word >= 2 }, &quads)
        });
        self.code.compute(Opcode::ZipPairs { upper: word % 2 == 1 }, &pairs)
    }

    pub fn load(&mut self, plane: PlaneId, step: &Step) -> Temp {
        let (kernel, size) = (self.plan.kernel(), self.plan.program.planes()[plane.index()].size);
        let (source, [x, y]) = (self.plan.plane_source(plane) as u32, [step.args()[0], step.args()[1]]);
        let row = self.limited(y, size.height);
        let row = self.code.with_int(Opcode::IMul, row, size.width + Plane::PADDING as u32);
        if self.plan.reads_along_a_row(step) {
            return self.code.give(Action::ReadRow(source), &[row], None);
        }
        // A row's padding repeats its start, so the next column is always the next word.
        let (column, word) = match self.column_before(kernel.step(x), size.width) {
            Some(before) => (before, 1),
            None => (self.operand(x), 0),
        };
        let column = self.code.with_int(Opcode::UMin, column, size.width - 1);
        let offsets = self.code.compute(Opcode::IAdd, &[row, column]);
        self.word_of_quad(Source::Plane(source), offsets, word)
    }

    /// `x`, if this is `x + 1` wrapped to the width by a select or a mask, as in a bilinear sample.
    fn column_before(&mut self, wrapped: &Step, width: u32) -> Option<Temp> {
        let kernel = self.plan.kernel();
        let with_constant = |step: &Step, alu: Alu, bits: u32| {
            (step.op() == Op::Alu(alu) && self.constant(*step.args().last()?) == Some(bits)).then(|| step.args()[0])
        };
        let selected = with_constant(wrapped, Alu::ISelect, 0)
            .and_then(|inside| with_constant(kernel.step(inside), Alu::ULt, width))
            .filter(|&after| after == wrapped.args()[1]);
        let masked = with_constant(wrapped, Alu::And, width - 1).filter(|_| width.is_power_of_two());
        let before = with_constant(kernel.step(selected.or(masked)?), Alu::IAdd, 1).filter(|&x| self.is_at_hand(x))?;
        let before = self.operand(before);
        Some(if masked.is_some() { self.code.with_int(Opcode::And, before, width - 1) } else { before })
    }

    pub fn tap(&mut self, plane: PlaneId, step: &Step) -> Temp {
        let size = self.plan.kernel().size;
        let (mut shifts, mut operands) = ([Shift::Operand; 2], [None; 4]);
        for (axis, side, factor) in [(0, size.width, 1), (1, size.height, size.width + Plane::PADDING as u32)] {
            let offset = step.args()[axis];
            match (self.constant(offset), self.plan.records.shift(offset, axis, size)) {
                (Some(offset), _) => shifts[axis] = Shift::Fixed(offset.min(side - 1) * factor),
                (_, Some(slot)) => shifts[axis] = Shift::Record(slot),
                _ => {
                    let limited = self.limited(offset, side);
                    operands[axis] = Some(self.code.with_int(Opcode::IMul, limited, factor));
                }
            }
        }
        self.code.result_of(Inst { action: Action::Tap(self.plan.plane_source(plane) as u32, shifts), operands })
    }

    fn limited(&mut self, index: Value, count: u32) -> Temp {
        let index = self.operand(index);
        self.code.with_int(Opcode::UMin, index, count - 1)
    }
}

impl Isa {
    /// The entries that one permute chooses among.
    fn permuted_entries(self) -> usize {
        match self {
            Self::Avx2 => self.lanes(),
            Self::Avx512 => 2 * self.lanes(),
        }
    }
}

//! Computes the values that follow from the counters of program loops alone, for every round.
//!
//! Such a value, like a filter's weight or a splat's position, is the same at every texel. Values that depend on the same
//! counters share a table, with a *record* for each combination of rounds, and a *field* in it for each value that
//! other code reads. A table that would be too large is not made, and the loops compute its values like any others.

use matbake_ir::cpu::{Block, LANES, Plane};
use matbake_ir::{Kernel, LoopSpan, Op, Size, Value, Verified};
use rustc_hash::FxHashMap;

use super::{Home, Rate};

/// How many ops may be evaluated for each word that the tables may have.
const OPS_PER_WORD: usize = 32;

/// One word of a record: `value`, limited to `most` and then times `factor`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Field {
    value: Value,
    most: u32,
    factor: u32,
}

impl Field {
    fn whole(value: Value) -> Self {
        Self { value, most: u32::MAX, factor: 1 }
    }

    /// A tap's offset along an axis, in words of the plane.
    fn shift(value: Value, axis: usize, size: Size) -> Self {
        let (side, factor) = [(size.width, 1), (size.height, size.width + Plane::PADDING as u32)][axis];
        Self { value, most: side - 1, factor }
    }
}

/// Where a field is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slot {
    /// Its table's place in [`Records::layouts`].
    pub table: u32,
    /// Its place in [`Records::words`] when every counter is 0.
    pub word: u32,
}

/// A program loop's counter.
#[derive(Clone, Copy)]
pub(crate) struct Counter {
    /// How many loops surround its own.
    pub depth: usize,
    pub rounds: u32,
}

/// The order of a table's records.
pub(crate) struct Layout {
    /// From the outermost in. They are the digits of a record's number.
    pub counters: Vec<Counter>,
    /// The words in a record.
    pub fields: usize,
}

impl Layout {
    fn records(&self) -> usize {
        self.counters.iter().map(|counter| counter.rounds as usize).product()
    }

    /// The words from the first record to that of these rounds, which are by depth.
    fn offset(&self, rounds: &[u32]) -> usize {
        let digit =
            |number: usize, counter: &Counter| number * counter.rounds as usize + rounds[counter.depth] as usize;
        self.counters.iter().fold(0, digit) * self.fields
    }

    fn rounds(&self, mut record: usize) -> [u32; Op::MAX_NESTING] {
        let mut rounds = [0; Op::MAX_NESTING];
        for counter in self.counters.iter().rev() {
            rounds[counter.depth] = (record % counter.rounds as usize) as u32;
            record /= counter.rounds as usize;
        }
        rounds
    }
}

/// The values that depend on the same counters.
struct Group {
    counters: Vec<Counter>,
    values: Vec<Value>,
    fields: Vec<Field>,
}

/// The tables of one pass.
#[derive(Default)]
pub(crate) struct Records {
    pub layouts: Vec<Layout>,
    pub words: Vec<u32>,
    slots: FxHashMap<Field, Slot>,
}

impl Records {
    /// Makes tables of up to `most_words` in all, and sets the rates and homes of their values and of the counters.
    pub(super) fn new(
        program: &Verified,
        kernel: &Kernel,
        most_words: usize,
        rates: &mut [Rate],
        homes: &mut [Home],
    ) -> Self {
        let (mut records, mut ops_left) = (Self::default(), most_words * OPS_PER_WORD);
        let mut groups = if kernel.loops.is_empty() { Vec::new() } else { groups(kernel, homes) };
        // A group reads only those with fewer counters.
        groups.sort_by_key(|group| group.counters.len());
        for Group { counters, values, fields } in groups.into_iter().filter(|group| !group.fields.is_empty()) {
            let layout = Layout { counters, fields: fields.len() };
            let (words, ops) = (layout.records() * fields.len(), layout.records() * values.len());
            let is_known = |arg: &Value| homes[arg.index()] != Home::Nowhere || values.binary_search(arg).is_ok();
            let can_be_computed = values.iter().all(|&value| kernel.step(value).args().iter().all(is_known));
            if !can_be_computed || records.words.len() + words > most_words || ops > ops_left {
                continue;
            }
            ops_left -= ops;
            let (table, first) = (records.layouts.len() as u32, records.words.len() as u32);
            let filled = records.fill(program, kernel, homes, &layout, &values, &fields);
            records.words.extend(filled);
            records.layouts.push(layout);
            for (&field, word) in fields.iter().zip(first..) {
                records.slots.insert(field, Slot { table, word });
                if field == Field::whole(field.value) {
                    homes[field.value.index()] = Home::Record(Slot { table, word });
                }
            }
            values.iter().for_each(|value| rates[value.index()] = Rate::Round);
        }
        records
    }

    /// Where a tap's offset along an axis is, if in a record. It is within the plane, and counts words.
    pub fn shift(&self, offset: Value, axis: usize, size: Size) -> Option<Slot> {
        self.slots.get(&Field::shift(offset, axis, size)).copied()
    }

    /// Whether every field lies within the words, in any round.
    pub fn are_whole(&self) -> bool {
        self.slots.values().all(|slot| {
            let layout = &self.layouts[slot.table as usize];
            slot.word as usize + (layout.records() - 1) * layout.fields < self.words.len()
        })
    }

    /// The words of a new table, computed a block of records at a time.
    fn fill(
        &self,
        program: &Verified,
        kernel: &Kernel,
        homes: &[Home],
        layout: &Layout,
        values: &[Value],
        fields: &[Field],
    ) -> Vec<u32> {
        let operands = values.iter().flat_map(|&value| kernel.step(value).args());
        let mut all = Vec::from_iter(operands.chain(values).chain(fields.iter().map(|field| &field.value)).copied());
        all.sort_unstable();
        all.dedup();
        let place = |value: Value| all.partition_point(|&earlier| earlier < value);
        let (mut blocks, count) = (vec![Block::splat(0); all.len()], layout.records());
        let mut words = Vec::with_capacity(count * fields.len());
        for first in (0..count).step_by(LANES) {
            let rounds = Vec::from_iter((first..count).take(LANES).map(|record| layout.rounds(record)));
            for (at, &value) in all.iter().enumerate() {
                let (step, (earlier, rest)) = (kernel.step(value), blocks.split_at_mut(at));
                let operand = |number: usize| {
                    std::slice::from_ref(&earlier[step.args().get(number).map_or(0, |&arg| place(arg))])
                };
                let lanes = rest[0].0.iter_mut().zip(&rounds);
                match (homes[value.index()], step.op()) {
                    (Home::Constant(bits), _) => rest[0] = Block::splat(bits),
                    (Home::Counter(depth), _) => lanes.for_each(|(lane, rounds)| *lane = rounds[depth]),
                    (Home::Record(Slot { table, word }), _) => lanes.for_each(|(lane, rounds)| {
                        *lane = self.words[word as usize + self.layouts[table as usize].offset(rounds)];
                    }),
                    (_, Op::Alu(alu)) => alu.eval_strip(step.guards, [0, 1, 2].map(operand), &mut rest[..1]),
                    (_, Op::Lookup(id)) => program.tables()[id.index()].lookup_block(&operand(0)[0], &mut rest[0]),
                    (_, op) => unreachable!("`{}` differs from texel to texel", op.name()),
                }
            }
            let sources = Vec::from_iter(fields.iter().map(|field| (&blocks[place(field.value)], field)));
            for lane in 0..rounds.len() {
                words.extend(sources.iter().map(|(block, field)| block.0[lane].min(field.most) * field.factor));
            }
        }
        words
    }
}

/// Groups the values that depend on counters alone, and gives each counter its home.
fn groups(kernel: &Kernel, homes: &mut [Home]) -> Vec<Group> {
    let (mut groups, mut numbers) = (Vec::<Group>::new(), FxHashMap::default());
    // For each value, its counters as a bit for each depth, and its group.
    let mut known: Vec<Option<(u32, usize)>> = vec![None; kernel.steps.len()];
    // The latest loop at each depth.
    let (mut around, mut spans): (Vec<&LoopSpan>, _) = (Vec::new(), kernel.all_loops());
    for (at, step) in kernel.steps.iter().enumerate() {
        let mut depths = step.args().iter().filter_map(|arg| known[arg.index()]).fold(0, |all, own| all | own.0);
        if let Op::Loop(_) = step.op() {
            around.retain(|span| span.nexts.end > at);
            (depths, homes[at]) = (1 << around.len(), Home::Counter(around.len()));
            around.extend(spans.next());
        }
        if step.uniform && depths != 0 {
            let number = *numbers.entry((depths, around[depths.ilog2() as usize].counter)).or_insert_with(|| {
                let own = around.iter().enumerate().filter(|(depth, _)| depths >> depth & 1 != 0);
                let counters = own.map(|(depth, span)| Counter { depth, rounds: span.rounds }).collect();
                groups.push(Group { counters, values: Vec::new(), fields: Vec::new() });
                groups.len() - 1
            });
            known[at] = Some((depths, number));
            groups[number].values.extend((homes[at] == Home::Nowhere).then_some(Value(at as u32)));
        }
        for (axis, &arg) in step.args().iter().enumerate() {
            let Some((_, number)) = known[arg.index()].filter(|&other| Some(other) != known[at]) else { continue };
            let is_counter = homes[arg.index()] != Home::Nowhere;
            groups[number].fields.extend((!is_counter).then_some(Field::whole(arg)));
            groups[number].fields.extend(matches!(step.op(), Op::Tap(_)).then(|| Field::shift(arg, axis, kernel.size)));
        }
    }
    for Group { fields, .. } in &mut groups {
        fields.sort_unstable_by_key(|field| (field.value, field.most, field.factor));
        fields.dedup();
    }
    groups
}

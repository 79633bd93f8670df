//! Forms branches around work that only one side of a select needs.
//!
//! A sweep from the end finds each value's *conditions*: masks that must be set, or clear, for it to reach any store. Values
//! that share a condition are gathered, and become a loop of one round whose [active mask](crate::LoopSpan::active) is that
//! condition. Where the mask is clear the branch gives zeros, which no store then sees.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::cost::Cost;
use crate::program::MISSING;
use crate::{Alu, Dependence, Inst, Op, Pass, PlaneId, Table, Type, Value, Verified, VerifyError};

/// The most conditions that are kept for a value, and so the most branches that surround it.
const MOST_CONDITIONS: usize = 6;
/// What a branch costs in plain ops, with the spills around it and the times that it is mispredicted.
const BRANCH_COST: u64 = 48;
/// What it costs to hand one value out of a branch.
const RESULT_COST: u64 = 4;

/// A mask, and whether it must be set.
type Condition = (Value, bool);

/// An instruction, or a whole loop.
type Item = Range<usize>;

/// Adds the branches that are worth their cost. The pass has no dead code, and no branches yet.
pub(super) fn form(pass: &mut Pass, tables: &[Table], planes: &FxHashMap<PlaneId, Type>) {
    let Some(facts) = Facts::of(pass, tables, planes) else { return };
    let moved = vec![MISSING; pass.insts.len()];
    let mut writer = Writer { facts: &facts, old: &pass.insts, new: Pass::new(pass.size), moved, room: facts.room };
    writer.items(facts.items(0..pass.insts.len()), &mut Vec::new());
    let Writer { new, moved, .. } = writer;
    pass.insts = new.insts;
    pass.stores.iter_mut().for_each(|store| store.value = moved[store.value.index()]);
    pass.drop_dead_code();
}

impl Verified {
    /// The program with branches around costly work that only one side of a select needs. No bit changes.
    pub fn with_branches(&self) -> Result<Self, VerifyError> {
        let planes = (0..).map(PlaneId).zip(self.planes().iter().map(|plane| plane.ty)).collect();
        let loops = |pass: &Pass| pass.insts.iter().filter(|inst| matches!(inst.op(), Op::Loop(_))).count();
        let mut changed = None;
        for (number, original) in self.program().passes.iter().enumerate() {
            let mut pass = original.clone();
            form(&mut pass, self.tables(), &planes);
            if loops(&pass) > loops(original) {
                changed.get_or_insert_with(|| self.program().clone()).passes[number] = pass;
            }
        }
        changed.map_or_else(|| Ok(self.clone()), crate::Program::verify)
    }
}

/// For each step of the pass with this number, whether it has a condition, so that a branch may skip it.
pub(crate) fn conditional_steps(program: &Verified, pass: usize) -> Vec<bool> {
    let kernel = &program.kernels()[pass];
    let mut ends = Vec::from_iter(1..=kernel.steps.len());
    kernel.all_loops().for_each(|span| ends[span.counter.index()] = span.nexts.end);
    let dependences = Vec::from_iter(kernel.steps.iter().map(|step| step.dependence));
    conditions(&program.program().passes[pass], &dependences, &ends).iter().map(|own| !own.is_empty()).collect()
}

/// What is known of each instruction.
struct Facts {
    types: Vec<Type>,
    /// Where the item that it starts ends.
    ends: Vec<usize>,
    /// The cost of that item.
    costs: Vec<u64>,
    /// Its conditions, in order. A loop's counter has those of the whole loop.
    conditions: Vec<Vec<Condition>>,
    /// How many operands, stores and conditions name it.
    uses: Vec<u32>,
    /// How many more loops may surround the deepest one.
    room: usize,
}

impl Facts {
    /// Nothing, if the pass is not well formed.
    fn of(pass: &Pass, tables: &[Table], planes: &FxHashMap<PlaneId, Type>) -> Option<Self> {
        let count = pass.insts.len();
        let (mut types, mut dependences) = (Vec::with_capacity(count), Vec::<Dependence>::with_capacity(count));
        let (mut ends, mut costs, mut uses) = (Vec::from_iter(1..=count), vec![0; count], vec![0; count]);
        // For each open loop: its counter, its rounds, and how many of its carries still lack a next.
        let (mut open, mut deepest): (Vec<(usize, u32, usize)>, _) = (Vec::new(), 0);
        for (at, inst) in pass.insts.iter().enumerate() {
            inst.args().iter().try_for_each(|arg| (arg.index() < at).then(|| uses[arg.index()] += 1))?;
            dependences.push(Dependence::of(inst.op(), inst.args().iter().map(|arg| dependences[arg.index()])));
            types.push(match inst.op() {
                Op::Const(ty, _) => ty,
                Op::Alu(alu) => alu.result(),
                Op::Lookup(table) => tables.get(table.index())?.ty,
                Op::Load(plane) | Op::Tap(plane) => *planes.get(&plane)?,
                Op::Carry | Op::Next => types[inst.args()[1].index()],
                Op::X | Op::Y | Op::Loop(_) => Type::U32,
            });
            costs[at] = u64::from(Cost::of(inst.op()).cpu);
            let mut ended = Some(at);
            match inst.op() {
                Op::Loop(rounds) => {
                    open.push((at, rounds, 0));
                    (deepest, ended) = (deepest.max(open.len()), None);
                }
                Op::Carry => open.last_mut()?.2 += 1,
                Op::Next => {
                    let lacking = &mut open.last_mut()?.2;
                    *lacking = lacking.checked_sub(1)?;
                    if let Some((counter, rounds, _)) = open.pop_if(|open| open.2 == 0) {
                        (ends[counter], ended) = (at + 1, Some(counter));
                        costs[counter] = costs[counter].saturating_mul(rounds.into());
                    }
                }
                _ => {}
            }
            if let (Some(ended), Some(&(counter, ..))) = (ended, open.last()) {
                costs[counter] = costs[counter].saturating_add(costs[ended]);
            }
        }
        pass.stores.iter().try_for_each(|store| uses.get_mut(store.value.index()).map(|uses| *uses += 1))?;
        let (conditions, room) = (conditions(pass, &dependences, &ends), Op::MAX_NESTING.saturating_sub(deepest));
        // A branch on a mask is one more use of it.
        conditions.iter().flatten().for_each(|condition| uses[condition.0.index()] += 1);
        open.is_empty().then_some(Self { types, ends, costs, conditions, uses, room })
    }

    fn items(&self, within: Range<usize>) -> Vec<Item> {
        let item = |start: usize| (start < within.end).then(|| start..self.ends[start]);
        std::iter::successors(item(within.start), |before| item(before.end)).collect()
    }
}

/// The conditions of every instruction.
fn conditions(pass: &Pass, dependences: &[Dependence], ends: &[usize]) -> Vec<Vec<Condition>> {
    let mut found: Vec<Option<Vec<Condition>>> = vec![None; pass.insts.len()];
    let narrow = |known: &mut Option<Vec<Condition>>, to: &[Condition]| match known {
        Some(known) => known.retain(|condition| to.contains(condition)),
        None => *known = Some(to.to_vec()),
    };
    pass.stores.iter().for_each(|store| found[store.value.index()] = Some(Vec::new()));
    let counter_of =
        |next: &Inst| pass.insts[next.args()[0].index()].args().first().map_or(0, |counter| counter.index());
    for (at, inst) in pass.insts.iter().enumerate().rev() {
        let mut own = match inst.op() {
            // A loop moves as a whole, so all its results have the conditions that they share.
            Op::Next => {
                let counter = counter_of(inst);
                if ends[counter] == at + 1 {
                    let is_own =
                        |&next: &usize| pass.insts[next].op() == Op::Next && counter_of(&pass.insts[next]) == counter;
                    let mut shared = None;
                    (counter..=at).rev().take_while(is_own).filter_map(|next| found[next].as_ref()).for_each(
                        |of_next| {
                            narrow(&mut shared, of_next);
                        },
                    );
                    let before = shared.into_iter().flatten().filter(|condition| condition.0.index() < counter);
                    found[counter] = Some(before.collect());
                }
                found[counter].clone()
            }
            Op::Carry => found[inst.args()[0].index()].clone(),
            Op::Loop(_) => continue,
            _ => found[at].take(),
        }
        .unwrap_or_default();
        // A branch would keep the backend from computing the value less often than at each texel.
        let can_move = dependences[at].is_computed_at_each_texel();
        own.retain(|condition| can_move && condition.0.index() < at);
        for (place, arg) in inst.args().iter().enumerate() {
            match (inst.op(), pass.insts[arg.index()].op()) {
                (_, Op::Loop(_)) => {}
                // The selects that end a loop's round are how the verifier knows its active mask, so they stay as they are.
                (Op::Alu(Alu::Select | Alu::ISelect), _)
                    if place > 0 && pass.insts[inst.args()[0].index()].op() != Op::Carry =>
                {
                    narrow(&mut found[arg.index()], &with(&own, (inst.args()[0], place == 1), pass));
                }
                _ => narrow(&mut found[arg.index()], &own),
            }
        }
        found[at] = Some(own);
    }
    found.into_iter().map(Option::unwrap_or_default).collect()
}

/// These conditions, and the simplest ones that together make another.
fn with(conditions: &[Condition], another: Condition, pass: &Pass) -> Vec<Condition> {
    let (mut all, mut pending) = (conditions.to_vec(), vec![another]);
    for _ in 0..4 * MOST_CONDITIONS {
        let Some((mask, is_set)) = pending.pop().filter(|_| all.len() < MOST_CONDITIONS) else { break };
        let inst = pass.insts[mask.index()];
        match (inst.op(), is_set) {
            (Op::Alu(Alu::Not), _) => pending.push((inst.args()[0], !is_set)),
            (Op::Alu(Alu::Both), true) | (Op::Alu(Alu::Either), false) => {
                pending.extend(inst.args().iter().rev().map(|&part| (part, is_set)));
            }
            // A loop has tested its active mask already.
            (Op::Carry, _) => {}
            _ if all.contains(&(mask, is_set)) => {}
            _ => all.push((mask, is_set)),
        }
    }
    all.sort_unstable();
    all
}

struct Writer<'a> {
    facts: &'a Facts,
    old: &'a [Inst],
    new: Pass,
    /// The value that now stands for each old one.
    moved: Vec<Value>,
    room: usize,
}

impl Writer<'_> {
    /// Writes items that all have the `settled` conditions. Each waits, with those that share its next condition, until one is needed.
    fn items(&mut self, items: Vec<Item>, settled: &mut Vec<Condition>) {
        let mut waiting: FxHashMap<Condition, Vec<Item>> = FxHashMap::default();
        let mut waits_for: FxHashMap<usize, Condition> = FxHashMap::default();
        for item in items {
            let next = self.facts.conditions[item.start].iter().find(|own| !settled.contains(own)).copied();
            let (old, facts) = (self.old, self.facts);
            let operands = old[item.clone()].iter().flat_map(Inst::args).copied();
            for operand in operands.chain(facts.conditions[item.start].iter().map(|condition| condition.0)) {
                if let Some(&condition) = waits_for.get(&operand.index()).filter(|&&condition| Some(condition) != next)
                {
                    let group = waiting.remove(&condition).unwrap_or_default();
                    group.iter().cloned().flatten().for_each(|at| _ = waits_for.remove(&at));
                    self.group(condition, group, settled);
                }
            }
            match next {
                Some(condition) => {
                    waits_for.extend(item.clone().map(|at| (at, condition)));
                    waiting.entry(condition).or_default().push(item);
                }
                None => self.item(item, settled),
            }
        }
        let mut rest = Vec::from_iter(waiting);
        rest.sort_unstable_by_key(|(_, group)| group[0].start);
        rest.into_iter().for_each(|(condition, group)| self.group(condition, group, settled));
    }

    fn item(&mut self, item: Item, settled: &mut Vec<Condition>) {
        if item.len() == 1 {
            return self.copy(item);
        }
        let carries = self.old[item.start + 1..].iter().take_while(|inst| inst.op() == Op::Carry).count();
        let body = item.start + 1 + carries..item.end - carries;
        self.copy(item.start..body.start);
        self.items(self.facts.items(body.clone()), settled);
        self.copy(body.end..item.end);
    }

    fn copy(&mut self, old: Range<usize>) {
        for at in old {
            let inst = self.old[at].map_args(|arg| self.moved[arg.index()]);
            self.moved[at] = self.new.push(inst.op(), inst.args());
        }
    }

    /// Writes items that share a condition, in a branch if that pays.
    fn group(&mut self, condition: Condition, group: Vec<Item>, settled: &mut Vec<Condition>) {
        let cost = group.iter().fold(0u64, |cost, item| cost.saturating_add(self.facts.costs[item.start]));
        let results = (cost > BRANCH_COST && self.room > 0).then(|| self.results(&group));
        settled.push(condition);
        match results.filter(|results| cost > BRANCH_COST + RESULT_COST * results.len() as u64) {
            Some(results) => self.branch(condition, &results, |writer| writer.items(group, settled)),
            None => self.items(group, settled),
        }
        settled.pop();
    }

    /// The values of a group that are used outside it.
    fn results(&self, group: &[Item]) -> Vec<usize> {
        let members = || group.iter().cloned().flatten();
        let mut uses_within: FxHashMap<usize, u32> = FxHashMap::default();
        members().flat_map(|at| self.old[at].args()).for_each(|arg| *uses_within.entry(arg.index()).or_default() += 1);
        members().filter(|at| self.facts.uses[*at] > uses_within.get(at).copied().unwrap_or(0)).collect()
    }

    fn branch(&mut self, (mask, is_set): Condition, results: &[usize], body: impl FnOnce(&mut Self)) {
        let alu = |writer: &mut Self, alu: Alu, args: &[Value]| writer.new.push(Op::Alu(alu), args);
        let mask = self.moved[mask.index()];
        let taken = if is_set { mask } else { alu(self, Alu::Not, &[mask]) };
        let [no_float, zero, one] = [Op::float(0.0), Op::int(0), Op::int(1)].map(|op| self.new.push(op, &[]));
        let types = Vec::from_iter(results.iter().map(|&at| self.facts.types[at]));

        let counter = self.new.push(Op::Loop(1), &[]);
        let firsts = types.iter().map(|&ty| if ty == Type::F32 { no_float } else { zero });
        let carries =
            Vec::from_iter([taken].into_iter().chain(firsts).map(|first| self.new.push(Op::Carry, &[counter, first])));
        let active = carries[0];
        self.room -= 1;
        body(self);
        self.room += 1;
        let mut updated = vec![active];
        for ((&at, &ty), &carry) in results.iter().zip(&types).zip(&carries[1..]) {
            let value = self.moved[at];
            let value = if ty == Type::Mask { alu(self, Alu::ISelect, &[value, one, zero]) } else { value };
            updated.push(alu(self, if ty == Type::F32 { Alu::Select } else { Alu::ISelect }, &[active, value, carry]));
        }
        let nexts = Vec::from_iter(
            carries.iter().zip(updated).map(|(&carry, updated)| self.new.push(Op::Next, &[carry, updated])),
        );
        for ((&at, &ty), &next) in results.iter().zip(&types).zip(&nexts[1..]) {
            self.moved[at] = if ty == Type::Mask { alu(self, Alu::ULt, &[zero, next]) } else { next };
        }
    }
}

//! Makes a failing program small, by trying edits and keeping those after which it still fails.

mod edits;

use std::mem::discriminant;

use matbake_interp::Interpreter;
use matbake_ir::{Backend, Op, Parallelism, Program, Size, Table, Type, Value, Verified};

use self::edits::{Index, Replacement};
use crate::compare::{first_difference, is_visible, probe};
use crate::generate::inputs::with_trial;

/// Bounds the time spent on a fault that needs a large program, such as one in spilling.
const MAX_ATTEMPTS: usize = 3000;

/// How many values of a pass are tried as a new end, in one sweep.
const ENDS_PER_SWEEP: usize = 48;

/// In a program this small, every earlier value is tried in the place of every later one.
const SMALL: usize = 24;

/// A smaller program that `backend` gets wrong in the same way: by its bits, an error, a panic or
/// a breach of contract. `None` means that it gets `program` right.
///
/// The result displays as IR text. Its values are not the original's.
pub fn shrink(program: &Verified, backend: &dyn Backend, parallelism: Parallelism) -> Option<Verified> {
    let failure = |program: &Verified| match first_difference(program, backend, parallelism) {
        Ok(difference) => {
            difference.map(|difference| (None, Place { texel: difference.texel, trial: difference.trial }))
        }
        Err(fault) => Some((Some(discriminant(&fault)), Place::default())),
    };
    let (kind, place) = failure(program)?;
    Some(shrink_while(program, place, &|candidate| failure(candidate).filter(|f| f.0 == kind).map(|f| f.1)))
}

/// The texel at which a program fails, and the trial of its parameters.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    texel: [u32; 2],
    trial: u32,
}

/// Gives the place at which a program fails, if it does.
type Fails<'a> = &'a dyn Fn(&Verified) -> Option<Place>;

pub(crate) fn shrink_while(program: &Verified, place: Place, fails: Fails<'_>) -> Verified {
    let mut shrinker = Shrinker { best: program.clone(), place, fails, attempts_left: MAX_ATTEMPTS };
    loop {
        let before = cost(shrinker.program());
        shrinker.drop_stores();
        shrinker.crop();
        shrinker.end_early();
        shrinker.simplify_loops();
        shrinker.replace_values();
        shrinker.shorten_tables();
        shrinker.drop_unused();
        shrinker.drop_parameters();
        if cost(shrinker.program()) == before {
            return shrinker.best;
        }
    }
}

/// Every kept edit lowers this, so shrinking ends. Loops come first, as they hide their values.
fn cost(program: &Program) -> [usize; 7] {
    let insts = || program.passes.iter().flat_map(|pass| &pass.insts);
    [
        insts().map(|inst| if let Op::Loop(rounds) = inst.op() { rounds as usize } else { 0 }).sum(),
        program.ops(),
        insts().map(|inst| inst.args().len()).sum(),
        program.passes.iter().map(|pass| pass.stores.len()).sum(),
        program.passes.iter().map(|pass| pass.size.texels()).sum(),
        program.tables.iter().map(|table| table.entries.len()).sum(),
        program.parameters.len(),
    ]
}

/// Numbers from 1 up to but not including `count`: the smallest, then ever closer to `count`.
fn fewer(count: u32) -> impl Iterator<Item = u32> {
    let closer = (1..u32::BITS).map(move |halvings| count - (count >> halvings)).filter(|&number| number > 5);
    (1..=5).chain(closer).filter(move |&number| number < count)
}

struct Shrinker<'a> {
    best: Verified,
    /// Where `best` fails.
    place: Place,
    fails: Fails<'a>,
    attempts_left: usize,
}

impl Shrinker<'_> {
    fn program(&self) -> &Program {
        self.best.program()
    }

    /// Keeps a candidate that is smaller, is valid and still fails.
    fn attempt(&mut self, candidate: Program) -> bool {
        if self.attempts_left == 0 || cost(&candidate) >= cost(self.program()) {
            return false;
        }
        let Ok(candidate) = candidate.verify() else { return false };
        self.attempts_left -= 1;
        (self.fails)(&candidate).map(|place| (self.best, self.place) = (candidate, place)).is_some()
    }

    fn attempt_pruned(&mut self, mut candidate: Program) -> bool {
        candidate.prune();
        self.attempt(candidate)
    }

    fn drop_stores(&mut self) {
        let names: Vec<String> = self.best.outputs().iter().map(|output| output.name.clone()).collect();
        if !names.iter().any(|kept| self.attempt_pruned(edits::keep_outputs(self.program(), |name| name == kept))) {
            for dropped in &names {
                self.attempt_pruned(edits::keep_outputs(self.program(), |name| name != dropped));
            }
        }
    }

    fn crop(&mut self) {
        for pass in 0..self.program().passes.len() {
            let from = self.program().passes[pass].size;
            fewer(from.height).any(|height| self.attempt(edits::resize(self.program(), from, Size { height, ..from })));
            let from = self.program().passes[pass].size;
            fewer(from.width).any(|width| self.attempt(edits::resize(self.program(), from, Size { width, ..from })));
        }
    }

    /// Makes the earliest value that shows the fault the only output.
    fn end_early(&mut self) {
        let program = self.best.clone();
        for (pass, kernel) in program.kernels().iter().enumerate() {
            let sampled = (0..kernel.steps.len() as u32).step_by(kernel.steps.len() / ENDS_PER_SWEEP + 1).map(Value);
            let ends = sampled.chain(kernel.stores.iter().map(|store| store.value));
            if ends.filter(|&end| is_visible(kernel, end)).any(|end| self.attempt(probe(&program, pass, &[end]))) {
                return;
            }
        }
    }

    /// Removes, unrolls or shortens each loop, from the outermost in.
    fn simplify_loops(&mut self) {
        let mut settled = 0;
        while self.attempts_left > 0 {
            let program = self.best.clone();
            let kernels = program.kernels().iter().enumerate();
            let mut loops = kernels.flat_map(|(pass, kernel)| kernel.all_loops().map(move |span| (pass, span)));
            let Some((pass, span)) = loops.nth(settled) else { return };
            let unrolled = [0, 1].into_iter().chain((span.rounds > 1).then_some(span.rounds));
            let unrolled = unrolled.filter_map(|rounds| edits::unroll(program.program(), pass, span, rounds));
            let shortened = fewer(span.rounds).map(|rounds| edits::set_rounds(program.program(), pass, span, rounds));
            settled += usize::from(!unrolled.chain(shortened).any(|candidate| self.attempt_pruned(candidate)));
        }
    }

    /// Works back from the end, where one replacement cuts off the most.
    fn replace_values(&mut self) {
        let mut from_end = 0;
        while let Some((pass, value)) = self.value_from_end(from_end) {
            let mut replacements = self.replacements(pass, value).into_iter();
            if !replacements
                .any(|replacement| self.attempt_pruned(edits::replace(self.program(), pass, value, &replacement)))
            {
                from_end += 1;
            }
        }
    }

    fn value_from_end(&self, from_end: usize) -> Option<(usize, Value)> {
        let passes = self.program().passes.iter().enumerate();
        let values = passes.flat_map(|(number, pass)| (0..pass.insts.len() as u32).map(move |at| (number, Value(at))));
        values.rev().nth(from_end).filter(|_| self.attempts_left > 0)
    }

    /// What might do instead of a value, the simplest first.
    fn replacements(&self, pass: usize, value: Value) -> Vec<Replacement> {
        let kernel = &self.best.kernels()[pass];
        let step = kernel.step(value);
        let others: Vec<Value> =
            if self.program().ops() <= SMALL { (0..value.0).map(Value).collect() } else { step.args().to_vec() };
        let others = others.into_iter().filter(|&other| kernel.step(other).ty == step.ty).map(Replacement::Value);
        let recordings = if step.args().is_empty() { Vec::new() } else { self.recordings(pass, value) };
        recordings.into_iter().chain(others).collect()
    }

    /// Stand-ins that keep what the value is at the failing texel, one for each rate. A backend
    /// may treat the rates differently, so the fault may need any of them.
    fn recordings(&self, pass: usize, value: Value) -> Vec<Replacement> {
        let kernel = &self.best.kernels()[pass];
        let ty = kernel.step(value).ty;
        let Some(image) = self.image(pass, value) else { return Vec::new() };
        let Size { width, height } = kernel.size;
        let (x, y) = (self.place.texel[0].min(width - 1), self.place.texel[1].min(height - 1));
        let at = |x: u32, y: u32| image[(y * width + x) as usize];
        let mut replacements = vec![Replacement::Constant(ty, at(x, y))];
        // In a loop the recording is of one round, which may not be the one that the fault needs.
        if !is_visible(kernel, value) {
            let one = if ty == Type::F32 { 1f32.to_bits() } else { u32::MAX };
            replacements.extend([0, one].map(|bits| Replacement::Constant(ty, bits)));
        }
        if ty != Type::Mask {
            let lookup = |index, entries: Vec<u32>| Replacement::Lookup(Table { ty, entries: entries.into() }, index);
            replacements.extend([
                lookup(Index::Column, (0..width).map(|x| at(x, y)).collect()),
                lookup(Index::Row, (0..height).map(|y| at(x, y)).collect()),
                lookup(Index::Diagonal, (0..width + y).map(|sum| at(sum.saturating_sub(y), y)).collect()),
            ]);
        }
        replacements
    }

    fn image(&self, pass: usize, value: Value) -> Option<Vec<u32>> {
        let probe = probe(&self.best, pass, &[value]).verify().ok()?;
        let evaluate = |inputs: &[&[u32]]| Interpreter.evaluate_on(&probe.fully_guarded(), inputs, Parallelism::Inline);
        with_trial(&probe, self.place.trial, evaluate).ok()?.pop()
    }

    fn shorten_tables(&mut self) {
        for table in 0..self.program().tables.len() {
            let entries = self.program().tables[table].entries.clone();
            let lengths = fewer(entries.len() as u32).map(|length| length as usize);
            // Keeping the end moves the entry that matters to an earlier texel, for the next crop.
            lengths.flat_map(|length| [&entries[..length], &entries[entries.len() - length..]]).any(|kept| {
                let mut candidate = self.program().clone();
                candidate.tables[table].entries = kept.into();
                self.attempt(candidate)
            });
        }
    }

    /// A parameter that the fault does not need has been replaced by its value, like any other read.
    fn drop_parameters(&mut self) {
        for number in (0..self.program().parameters.len()).rev() {
            if let Some(candidate) = edits::remove_parameter(&self.best, number) {
                self.attempt_pruned(candidate);
            }
        }
    }

    /// For a fault that needs dead code, which the other edits would remove all at once.
    fn drop_unused(&mut self) {
        let mut from_end = 0;
        while let Some((pass, value)) = self.value_from_end(from_end) {
            if !edits::remove(self.program(), pass, value).is_some_and(|candidate| self.attempt(candidate)) {
                from_end += 1;
            }
        }
    }
}

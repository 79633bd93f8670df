//! Follows a wrong output back to its op. A backend shows nothing but outputs, so this runs [probes](probe).

use matbake_ir::{Backend, Inst, Kernel, LoopSpan, Op, Parallelism, Step, Target, Value, Verified};

use super::{Difference, Mismatch, first_difference, probe};

/// Each output of a probe costs the backend a band of memory for each thread.
const OUTPUTS_PER_PROBE: usize = 16;

/// A value that is wrong, and how.
type Culprit = (Value, Difference);

pub(crate) fn locate(
    program: &Verified,
    difference: Difference,
    backend: &dyn Backend,
    parallelism: Parallelism,
) -> Mismatch {
    let search = |pass: usize| Search { program: program.clone(), pass, backend, parallelism };
    let kernels = program.kernels();
    let output = program.outputs()[difference.output].name.clone();
    let target = Target::Output(output.clone());
    let mut stores = kernels.iter().enumerate().flat_map(|(pass, kernel)| kernel.stores.iter().map(move |s| (pass, s)));
    let (last, store) = stores.find(|(_, store)| store.target == target).expect("every output has a store");

    let wrong_plane = (0..last).find_map(|pass| {
        let planes = kernels[pass].stores.iter().filter(|store| matches!(store.target, Target::Plane(_)));
        Some((pass, search(pass).first_wrong(planes.map(|store| store.value))?))
    });
    let (pass, culprit) = wrong_plane.unwrap_or((last, (store.value, difference)));

    let (value, Difference { texel, expected, found, .. }) = search(pass).earliest(0, &kernels[pass].loops, culprit);
    let &Step { inst, ty, .. } = kernels[pass].step(value);
    Mismatch { output, pass, value, inst, ty, texel, expected, found }
}

/// A search of one pass.
struct Search<'a> {
    program: Verified,
    pass: usize,
    backend: &'a dyn Backend,
    parallelism: Parallelism,
}

impl Search<'_> {
    fn kernel(&self) -> &Kernel {
        &self.program.kernels()[self.pass]
    }

    fn first_wrong(&self, values: impl IntoIterator<Item = Value>) -> Option<Culprit> {
        Vec::from_iter(values).chunks(OUTPUTS_PER_PROBE).find_map(|values| {
            let probe = probe(&self.program, self.pass, values).verify().ok()?;
            let difference = first_difference(&probe, self.backend, self.parallelism).ok()??;
            Some((values[difference.output], difference))
        })
    }

    /// Where the fault begins among the steps from `start` to the culprit, in which these loops stand.
    ///
    /// It bisects for a cut that only right values cross, next to one that a wrong value crosses.
    fn earliest(&self, start: usize, loops: &[LoopSpan], mut culprit: Culprit) -> Culprit {
        let (kernel, last_uses) = (self.kernel(), last_uses(self.kernel()));
        let is_between_loops =
            |&at: &usize| kernel.loops_around(at).all(|span| !(start..at).contains(&span.counter.index()));
        let cuts: Vec<usize> = (start + 1..=culprit.0.index()).filter(is_between_loops).collect();
        let mut cuts = &cuts[..];
        while let Some(&cut) = cuts.get(cuts.len() / 2) {
            let crosses = |&at: &usize| last_uses[at] >= cut && !matches!(kernel.steps[at].op(), Op::Const(..));
            cuts = match self.first_wrong((start..cut).filter(crosses).map(|at| Value(at as u32))) {
                Some(earlier) => {
                    culprit = earlier;
                    &cuts[..cuts.partition_point(|&cut| cut <= culprit.0.index())]
                }
                None => &cuts[cuts.len() / 2 + 1..],
            };
        }
        let gives_it = loops.iter().find(|span| span.nexts.contains(&culprit.0.index()));
        gives_it.and_then(|span| self.within(span)).unwrap_or(culprit)
    }

    /// The culprit in the body of a loop with a wrong result. There is none if the backend takes the wrong rounds.
    fn within(&self, span: &LoopSpan) -> Option<Culprit> {
        // In the first round that goes wrong the carries are still right, and so is all that comes before the fault.
        let nexts = || span.nexts.clone().map(|at| Value(at as u32));
        let is_right =
            |&rounds: &u32| self.shortened(span, rounds).is_some_and(|short| short.first_wrong(nexts()).is_none());
        let right_rounds = Vec::from_iter(1..span.rounds).partition_point(is_right);
        let search = self.shortened(span, right_rounds as u32 + 1)?;
        // The first result keeps the first carry in the probe, which a backend may take for an active mask.
        if search
            .first_wrong([span.counter].into_iter().chain(nexts().take(1)))
            .is_some_and(|wrong| wrong.0 == span.counter)
        {
            return None;
        }
        let updates = nexts().map(|next| self.kernel().step(next).args()[1]);
        let wrong = search.first_wrong(updates.filter(|updated| span.body.contains(&updated.index())))?;
        Some(search.earliest(span.body.start, &span.inner, wrong))
    }

    /// The same search with fewer rounds in one loop. Every value keeps its number.
    fn shortened(&self, span: &LoopSpan, rounds: u32) -> Option<Self> {
        let mut program = self.program.program().clone();
        program.passes[self.pass].insts[span.counter.index()] = Inst::new(Op::Loop(rounds), &[]);
        Some(Self { program: program.verify().ok()?, ..*self })
    }
}

/// The position of each value's last reader, where stores come after everything.
fn last_uses(kernel: &Kernel) -> Vec<usize> {
    let mut last = vec![0; kernel.steps.len()];
    for (at, step) in kernel.steps.iter().enumerate() {
        step.args().iter().for_each(|arg| last[arg.index()] = at);
    }
    kernel.stores.iter().for_each(|store| last[store.value.index()] = usize::MAX);
    last
}

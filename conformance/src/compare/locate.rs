//! Follows a wrong output back to its op. A backend shows nothing but outputs, so this runs
//! probes: copies of the program that end early and output the values in question.

use matbake_ir::{Alu, Backend, Kernel, Op, Parallelism, Program, Step, Store, Target, Type, Value, Verified};

use super::{Difference, Mismatch, first_difference};

/// Each output of a probe costs the backend a band of memory for each thread.
const OUTPUTS_PER_PROBE: usize = 16;

pub(crate) fn locate(
    program: &Verified,
    difference: Difference,
    backend: &dyn Backend,
    parallelism: Parallelism,
) -> Mismatch {
    let first_wrong = |pass: usize, values: &[Value]| {
        values.chunks(OUTPUTS_PER_PROBE).find_map(|values| {
            let probe = probe(program, pass, values).verify().ok()?;
            let difference = first_difference(&probe, backend, parallelism).ok()??;
            Some((values[difference.output], difference))
        })
    };
    let kernels = program.kernels();
    let output = program.outputs()[difference.output].name.clone();
    let target = Target::Output(output.clone());
    let mut stores = kernels.iter().enumerate().flat_map(|(pass, kernel)| kernel.stores.iter().map(move |s| (pass, s)));
    let (last, store) = stores.find(|(_, store)| store.target == target).expect("every output has a store");

    let wrong_plane = (0..last).find_map(|pass| {
        let planes = kernels[pass].stores.iter().filter(|store| matches!(store.target, Target::Plane(_)));
        Some((pass, first_wrong(pass, &planes.map(|store| store.value).collect::<Vec<_>>())?))
    });
    let (pass, mut culprit) = wrong_plane.unwrap_or((last, (store.value, difference)));

    // Bisects for a cut that only right values cross, next to one that a wrong value crosses.
    let kernel = &kernels[pass];
    let last_uses = last_uses(kernel);
    let between_loops = |&at: &usize| kernel.loop_at(at).is_none_or(|span| span.counter.index() == at);
    let cuts: Vec<usize> = (1..=culprit.0.index()).filter(between_loops).collect();
    let mut cuts = &cuts[..];
    while let Some(&cut) = cuts.get(cuts.len() / 2) {
        let crossing = (0..cut).filter(|&at| last_uses[at] >= cut && !matches!(kernel.steps[at].op(), Op::Const(..)));
        cuts = match first_wrong(pass, &crossing.map(|at| Value(at as u32)).collect::<Vec<_>>()) {
            Some(earlier) => {
                culprit = earlier;
                &cuts[..cuts.partition_point(|&cut| cut <= culprit.0.index())]
            }
            None => &cuts[cuts.len() / 2 + 1..],
        };
    }

    let (value, Difference { texel, expected, found, .. }) = culprit;
    let &Step { inst, ty, .. } = kernel.step(value);
    Mismatch { output, pass, value, inst, ty, texel, expected, found }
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

/// Whether a store may name this value, which it cannot if it is inside a loop.
pub(crate) fn is_visible(kernel: &Kernel, value: Value) -> bool {
    kernel.loop_at(value.index()).is_none_or(|span| span.nexts.contains(&value.index()))
}

/// The least program whose outputs are these visible values of one pass. A mask is shown as its bits.
pub(crate) fn probe(program: &Verified, pass: usize, values: &[Value]) -> Program {
    let mut probe = program.program().clone();
    probe.passes.truncate(pass + 1);
    for earlier in &mut probe.passes {
        earlier.stores.retain(|store| matches!(store.target, Target::Plane(_)));
    }
    let last = &mut probe.passes[pass];
    for (number, &value) in values.iter().enumerate() {
        let value = if program.kernels()[pass].step(value).ty == Type::Mask {
            let [on, off] = [u32::MAX, 0].map(|bits| last.push(Op::int(bits), &[]));
            last.push(Op::Alu(Alu::ISelect), &[value, on, off])
        } else {
            value
        };
        last.stores.push(Store { target: Target::Output(format!("out{number}")), value });
    }
    probe.prune();
    probe
}

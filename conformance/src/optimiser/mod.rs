//! Checks what every backend takes on trust.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use matbake_interp::{Interpreter, trace};
use matbake_ir::{Backend, Kernel, Op, Parallelism, Program, Step, Type, Value, Verified, domain};

use crate::fault::{Fault, catching};
use crate::generate::inputs::{folded, trials, with_inputs, with_trial};

/// The most instructions that a program is unrolled to.
const MOST_UNROLLED: usize = 20_000;

/// Checks matbake's own compiler on one program, against a run with every guard and every round, texel by texel:
///
/// - each value is in the number domain, and in the range that the analysis gave it;
/// - the strip interpreter gives the same bits, with every guard and with the idle ones left out;
/// - so do the [optimised](Verified::optimised) program, that [with branches](Verified::with_branches), and the
///   [unnested](Verified::unnested) and [unrolled](Verified::unrolled) ones, unless they would be very long;
/// - so does the [folded](Verified::with_values) program, if it has parameters, for each of several values;
/// - the program's text reads back as the program.
///
/// It is slow and holds the outputs whole, so it suits small images.
///
/// # Errors
/// [`Fault::Compiler`] or [`Fault::Panic`], for the first check that fails.
pub fn check_optimiser(program: &Verified) -> Result<(), Fault> {
    catching(|| {
        let check_trial = |trial| with_trial(program, trial, |inputs| check_forms(program, trial, inputs));
        check_text(program).and_then(|()| trials(program).try_for_each(check_trial)).map_err(Fault::Compiler)
    })
}

fn check_text(program: &Verified) -> Result<(), String> {
    for text in [program.to_string(), format!("{:#}", program.program())] {
        if text.parse::<Program>().map_err(|error| format!("the text does not parse: {error}"))? != *program.program() {
            return Err("the text reads back as another program".into());
        }
    }
    Ok(())
}

fn check_forms(program: &Verified, trial: u32, inputs: &[&[u32]]) -> Result<(), String> {
    let guarded = program.fully_guarded();
    let expected = trace_within_ranges(&guarded, inputs)?;
    let as_written = [("in strips", guarded), ("without its idle guards", program.clone())];
    for (form, variant) in as_written.into_iter().chain(rewritten(program)?) {
        let found =
            Interpreter.evaluate_on(&variant, inputs, Parallelism::Inline).map_err(|error| error.to_string())?;
        same_outputs(program, &expected, &found).map_err(|difference| format!("{form}, {difference}"))?;
    }
    if program.program().parameters.is_empty() {
        return Ok(());
    }
    let folded = folded(program, trial).optimised().verify().map_err(|error| format!("the folded program: {error}"))?;
    let found = with_inputs(&folded, |inputs| Interpreter.evaluate_on(&folded, inputs, Parallelism::Inline));
    same_outputs(program, &expected, &found.map_err(|error| error.to_string())?)
        .map_err(|difference| format!("folded, {difference}"))
}

/// Each form that the optimiser can give the program, by name.
fn rewritten(program: &Verified) -> Result<Vec<(&'static str, Verified)>, String> {
    let depth = |program: &Verified| {
        let depths =
            |kernel: &Kernel| kernel.all_loops().map(|span| kernel.loops_around(span.counter.index()).count()).max();
        program.kernels().iter().filter_map(depths).max().unwrap_or(0)
    };
    let branched = program.with_branches().map_err(|error| format!("with branches, the program is broken: {error}"))?;
    // Each with the deepest nest that it may hold.
    let forms = [
        ("optimised", Some(program.optimised()), Op::MAX_NESTING),
        ("with branches", Some(branched.program().clone()), Op::MAX_NESTING),
        ("unnested", (depth(program) > 1).then(|| program.unnested(MOST_UNROLLED)).flatten(), 1),
        ("unrolled", (depth(program) > 0).then(|| program.unrolled(MOST_UNROLLED)).flatten(), 0),
    ];
    let mut verified: Vec<(&str, Verified)> = Vec::new();
    for (form, variant, deepest) in forms {
        let Some(variant) = variant else { continue };
        let variant = variant.verify().map_err(|error| format!("{form}, the program is broken: {error}"))?;
        if depth(&variant) > deepest {
            return Err(format!("{form}, the program has loops {} deep", depth(&variant)));
        }
        if verified
            .iter()
            .map(|(_, earlier)| earlier)
            .chain([program])
            .all(|earlier| earlier.program() != variant.program())
        {
            verified.push((form, variant));
        }
    }
    Ok(verified)
}

fn trace_within_ranges(guarded: &Verified, inputs: &[&[u32]]) -> Result<Vec<Vec<u32>>, String> {
    let (kernels, stray) = (guarded.kernels(), OnceLock::new());
    let check = |pass: usize, value: Value, bits: u32| {
        let step = kernels[pass].step(value);
        if let Some(bound) = broken_bound(step, bits) {
            stray.get_or_init(|| format!("pass {pass}, `{value} = {}` gave {bits:#010x}, outside {bound}", step.inst));
        }
    };
    let zeros = |kernel: &Kernel| Vec::from_iter(kernel.steps.iter().map(|_| AtomicU32::new(0)));
    let times_seen = Vec::from_iter(kernels.iter().map(zeros));
    let outputs = trace(guarded, inputs, |pass, value, bits| {
        check(pass, value, bits);
        // The trace shows a carry only in round 0. In the others it is what its next was in the round before.
        let kernel = &kernels[pass];
        if let (Op::Next, &[carry, _]) = (kernel.step(value).op(), kernel.step(value).args())
            && let Op::Loop(rounds) = kernel.step(kernel.step(carry).args()[0]).op()
            && times_seen[pass][value.index()].fetch_add(1, Ordering::Relaxed) % rounds + 1 < rounds
        {
            check(pass, carry, bits);
        }
    });
    stray.into_inner().map_or(outputs.map_err(|error| error.to_string()), Err)
}

fn broken_bound(step: &Step, bits: u32) -> Option<String> {
    let is_member = match step.ty {
        Type::F32 => domain::contains(f32::from_bits(bits)),
        Type::U32 => true,
        Type::Mask => bits == 0 || bits == u32::MAX,
    };
    if !is_member {
        return Some(format!("the domain of {}", step.ty));
    }
    (!step.range.contains(bits)).then(|| format!("{:?}", step.range))
}

fn same_outputs(program: &Verified, expected: &[Vec<u32>], found: &[Vec<u32>]) -> Result<(), String> {
    if !expected.iter().map(Vec::len).eq(found.iter().map(Vec::len)) {
        return Err("the outputs differ in number or size".into());
    }
    for (output, (expected, found)) in program.outputs().iter().zip(expected.iter().zip(found)) {
        if let Some((at, (expected, found))) = (0..).zip(expected.iter().zip(found)).find(|(_, (a, b))| a != b) {
            let (name, x, y) = (&output.name, at % output.size.width, at / output.size.width);
            return Err(format!("`{name}` at ({x}, {y}) is {found:#010x}, not {expected:#010x}"));
        }
    }
    Ok(())
}

#[cfg(test)]
mod boundaries;

#[cfg(test)]
mod tests {
    use super::*;

    fn ramp() -> Verified {
        let text = "matbake-ir 1\npass 3x2\nx = x\nf = from_u32 x\noutput ramp = f";
        text.parse::<Program>().unwrap().verify().unwrap()
    }

    #[test]
    fn a_stray_value_is_noticed() {
        let step = ramp().kernels()[0].steps[1];
        assert_eq!(broken_bound(&step, 2f32.to_bits()), None);
        assert!(broken_bound(&step, 3f32.to_bits()).unwrap().starts_with("Range"));
        assert_eq!(broken_bound(&step, 1).unwrap(), "the domain of f32");
    }

    #[test]
    fn a_changed_output_is_noticed() {
        let difference = same_outputs(&ramp(), &[vec![0; 6]], &[vec![0, 0, 0, 0, 1, 0]]);
        assert_eq!(difference.unwrap_err(), "`ramp` at (1, 1) is 0x00000001, not 0x00000000");
        assert!(same_outputs(&ramp(), &[vec![0; 6]], &[]).is_err());
    }
}

//! Runs a program from the values that the cache has, and leaves there those that look worth keeping.
//!
//! [`matbake_ir::share::Split`] has the method. Here its two parts are joined into one executable
//! that stands for the whole program, so that the executor's checks and fallbacks need know nothing of it.

use std::sync::Arc;

use matbake_ir::share::{Limits, Numbered, Origin, Part, Split, ValueId};
use matbake_ir::{BackendError, Band, Executable, Parallelism, Sink, Size, Verified};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::kernels::Compiler;
use crate::planning::schedule::Output;
use crate::runtime::cache::BakeCache;
use crate::runtime::plane::Plane;
use crate::runtime::whole_outputs::WholeOutputs;

/// The most planes that one program adds to the cache.
const MOST_PLANES: u64 = 16;
/// They also take at most one part in this many of its budget, or they would drive each other out.
const BUDGET_DIVISOR: u64 = 4;

/// The values that a run has computed for the cache. They wait here until the run has passed its checks.
#[derive(Clone, Default)]
pub(crate) struct NewValues(Arc<Mutex<Vec<(ValueId, Plane)>>>);

impl NewValues {
    pub fn move_to(&self, cache: &BakeCache) {
        self.0.lock().drain(..).for_each(|(id, plane)| cache.keep_value(id, &plane));
    }
}

/// Code that takes the program's inputs, and gives those of its outputs that are wanted.
pub(crate) fn compile(
    compiler: &mut Compiler<'_>,
    cache: &BakeCache,
    (program, outputs): (&Verified, &[Output]),
    numbered: &Numbered,
    new_values: &NewValues,
) -> Result<Arc<dyn Executable>, BackendError> {
    let wanted: Vec<usize> = (0..outputs.len()).filter(|&at| !matches!(outputs[at], Output::Unwanted)).collect();
    let (is_whole, is_new) = (wanted.len() == outputs.len(), wanted.iter().any(|&output| numbered.is_new(output)));
    if let Some(executable) = (is_whole && !is_new).then(|| compiler.find(program)).flatten() {
        return Ok(executable);
    }

    // A program that only repeats an earlier one does not show which of its values will go on being steady.
    let size = program.kernels()[0].size;
    let room = cache.budget() / BUDGET_DIVISOR / plane_bytes(size);
    let limits = Limits { extra_planes: if is_new { room.min(MOST_PLANES) } else { 0 }, ..Limits::default() };
    let mut kept = FxHashMap::default();
    let is_kept = |id: ValueId| cache.value(id).map(|plane| kept.insert(id, plane)).is_some();
    let Split { steady, rest } = numbered
        .split(|output| wanted.contains(&output), is_kept, limits)
        .map_err(|error| BackendError::Failed(format!("splitting broke the program: {error}")))?;
    if is_whole && steady.is_none() && kept.is_empty() {
        return compiler.compile(program);
    }

    let mut compile = |part: Part| compiler.compile(&part.program).map(|code| CompiledPart { code, part });
    let steady = steady.map(|(part, ids)| compile(part).map(|part| (part, ids))).transpose()?;
    Ok(Arc::new(CompiledSplit { steady, rest: compile(rest)?, wanted, kept, size, new_values: new_values.clone() }))
}

fn plane_bytes(size: Size) -> u64 {
    4 * size.texels() as u64
}

struct CompiledPart {
    part: Part,
    code: Arc<dyn Executable>,
}

impl CompiledPart {
    fn run(
        &self,
        (inputs, kept): (&[&[u32]], &FxHashMap<ValueId, Plane>),
        sink: &dyn Sink,
        parallelism: Parallelism,
    ) -> Result<(), BackendError> {
        let texels = |origin: &Origin| match origin {
            Origin::Input(number) => inputs.get(*number).copied(),
            Origin::Kept(id) => kept.get(id)?.bits().next(),
        };
        // The backend refuses the run if one is missing.
        self.code.run(&Vec::from_iter(self.part.inputs.iter().filter_map(texels)), sink, parallelism)
    }
}

struct CompiledSplit {
    /// With the id of each of its outputs.
    steady: Option<(CompiledPart, Vec<ValueId>)>,
    rest: CompiledPart,
    /// For each output of the rest, its number in the whole program.
    wanted: Vec<usize>,
    /// The values that the cache had. They are held, since another bake may drive them out.
    kept: FxHashMap<ValueId, Plane>,
    size: Size,
    new_values: NewValues,
}

impl CompiledSplit {
    fn parts(&self) -> impl Iterator<Item = &dyn Executable> {
        self.steady.iter().map(|(part, _)| part).chain([&self.rest]).map(|part| &*part.code)
    }
}

impl Executable for CompiledSplit {
    fn run(&self, inputs: &[&[u32]], sink: &dyn Sink, parallelism: Parallelism) -> Result<(), BackendError> {
        let mut kept = self.kept.clone();
        if let Some((steady, ids)) = &self.steady {
            let should_stop = || {
                // Only a call of the caller's progress gives it the chance to cancel.
                sink.advance(0, 0);
                sink.should_stop()
            };
            let collector = WholeOutputs::new(&steady.part.program, &should_stop);
            steady.run((inputs, &kept), &collector, parallelism)?;
            for (&id, texels) in ids.iter().zip(collector.finish()?) {
                let plane = Plane::new(self.size, vec![texels]);
                self.new_values.0.lock().push((id, plane.clone()));
                kept.insert(id, plane);
            }
        }
        self.rest.run((inputs, &kept), &RestSink { wanted: &self.wanted, onward: sink }, parallelism)
    }

    fn peak_memory(&self, threads: usize) -> u64 {
        let new_planes = self.steady.as_ref().map_or(0, |(_, ids)| ids.len() as u64) * plane_bytes(self.size);
        let working = self.parts().map(|code| code.peak_memory(threads).saturating_sub(code.resident_memory())).max();
        self.resident_memory() + new_planes + working.unwrap_or(0)
    }

    fn resident_memory(&self) -> u64 {
        self.kept.values().map(Plane::bytes).chain(self.parts().map(|code| code.resident_memory())).sum()
    }
}

/// Gives the outputs of the rest the numbers that they have in the whole program.
struct RestSink<'a> {
    wanted: &'a [usize],
    onward: &'a dyn Sink,
}

impl Sink for RestSink<'_> {
    fn accept(&self, band: Band<'_>) {
        self.onward.accept(Band { output: self.wanted.get(band.output).copied().unwrap_or(usize::MAX), ..band });
    }

    fn should_stop(&self) -> bool {
        self.onward.should_stop()
    }
}

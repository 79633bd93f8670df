//! Gives a node's inputs to its code, and compiles that to a routine.

use matbake_glsl::{Compiler, Host, Neighbour, Options, Place, Unit, Value, math};
use matbake_ir::Size;
use matbake_ir::build::{Float, Int, PassBuilder, Routine};
use matbake_ir::expr::Term;
use rustc_hash::FxHashSet;

use super::{MAIN, in_code};
use crate::material::kind::Fault;
use crate::plan::PlanePlan;

/// The name of the coordinate. An input of this name takes its place.
pub(super) const UV: &str = "uv";

/// The steps, in texels across and down, at which a routine can take its arguments. The first and second derivatives need those
/// after the first.
const STEPS: [[u8; 2]; 6] = [[0, 0], [1, 0], [0, 1], [2, 0], [1, 1], [0, 2]];

/// Where an input's value comes from.
pub(super) enum Source {
    Constant(Vec<f32>),
    /// So many of the routine's arguments.
    Varying(usize),
    /// A plane of the plan, which the code reads through a sampler.
    Plane {
        position: usize,
        lanes: usize,
    },
}

pub(super) struct Surroundings {
    /// That of planes.
    pub size: Size,
    pub wraps: [bool; 2],
    pub seed: u32,
    pub options: Options,
}

pub(super) struct Compiled {
    /// Its results are those of `main`, and then, if any loop is `unbounded`, the number of one that was cut short.
    pub routine: Routine,
    /// Each comes with the bound that it was given.
    pub unbounded: Vec<(Place, u32)>,
    /// What compiling took, in ops.
    pub work: usize,
}

impl Compiled {
    /// The routine's arguments: the lanes of the coordinate and of the varying inputs, at each of [`STEPS`]. Those that it does not
    /// read are 0.
    pub fn arguments<'b>(&self, varying: &[Term<'b>], size: Size) -> Vec<Term<'b>> {
        let (builder, program) = (varying[0].builder(), self.routine.verified());
        let kernel = &program.kernels()[0];
        let read = FxHashSet::from_iter(kernel.steps.iter().filter_map(|step| program.parameter_of(kernel, step)));
        let lanes = || varying.iter().flat_map(|&term| (0..term.shape().lanes() as u8).map(move |lane| (term, lane)));
        let all = STEPS.into_iter().flat_map(|step| lanes().map(move |lane| (step, lane)));
        let argument = |(number, (step, (term, lane))): (usize, ([u8; 2], (Term<'b>, u8)))| match step {
            _ if !read.contains(&number) => builder.term(0.0),
            [0, 0] => term.lane(lane),
            [across, down] => {
                let by = glam::vec2(f32::from(across) / size.width as f32, f32::from(down) / size.height as f32);
                term.lane(lane).at(builder.uv() + by)
            }
        };
        all.take(self.routine.arguments()).enumerate().map(argument).collect()
    }
}

struct Inputs<'a, 'p> {
    pass: &'p PassBuilder,
    sources: &'a [(&'a str, Source)],
    surroundings: &'a Surroundings,
}

pub(super) fn compile(unit: &Unit, sources: &[(&str, Source)], surroundings: &Surroundings) -> Result<Compiled, Fault> {
    let pass = PassBuilder::new(Size::new(1, 1));
    let inputs = Inputs { pass: &pass, sources, surroundings };
    let mut compiler = Compiler::new(unit, &pass, &inputs, surroundings.options);
    let takes_uv = unit.float_function(MAIN).is_some_and(|(_, parameters)| parameters > 0);
    let arguments = Vec::from_iter(inputs.global(UV).filter(|_| takes_uv));
    let mut results = compiler.call(MAIN, &arguments).map_err(in_code)?.floats().to_vec();
    let unfinished = compiler.unfinished();
    results.extend(unfinished.as_ref().map(|unfinished| unfinished.which));
    let routine = pass.routine(&results).map_err(|error| Fault::field("code", error.to_string()))?;
    Ok(Compiled {
        routine,
        unbounded: unfinished.into_iter().flat_map(|found| found.loops.into_iter().zip(found.rounds)).collect(),
        work: compiler.work(),
    })
}

impl<'p> Inputs<'_, 'p> {
    /// How many arguments, at one step, come before the input at this position.
    fn arguments_before(&self, position: usize) -> usize {
        let lanes = |(_, source): &(&str, Source)| if let Source::Varying(lanes) = source { *lanes } else { 0 };
        2 + self.sources[..position].iter().map(lanes).sum::<usize>()
    }

    fn arguments(&self, first: usize, count: usize) -> Value<'p> {
        Value::Floats((first..first + count).map(|number| self.pass.argument(number as u32)).collect())
    }

    /// The colour that a sampler gives, from a way to read one lane of its plane. A number is a grey.
    fn read(&self, sampler: u32, read: impl Fn(matbake_ir::PlaneId) -> Float<'p>) -> Option<[Float<'p>; 4]> {
        let &(_, Source::Plane { position, lanes }) = self.sources.get(sampler as usize)? else { return None };
        Some(std::array::from_fn(|lane| match (lane, lanes) {
            (3, _) => self.pass.float(1.0),
            (2, 2) => self.pass.float(0.0),
            _ => read(PlanePlan::lane_id(position, lane % lanes)),
        }))
    }

    fn sides(&self) -> [u32; 2] {
        [self.surroundings.size.width, self.surroundings.size.height]
    }
}

impl<'p> Host<'p> for Inputs<'_, 'p> {
    fn global(&self, name: &str) -> Option<Value<'p>> {
        let constants = |floats: &[f32]| Value::Floats(floats.iter().map(|&float| self.pass.float(float)).collect());
        Some(match (self.sources.iter().position(|source| source.0 == name), name) {
            (Some(position), _) => match &self.sources[position].1 {
                Source::Constant(lanes) => constants(lanes),
                Source::Varying(lanes) => self.arguments(self.arguments_before(position), *lanes),
                Source::Plane { .. } => Value::Sampler(position as u32),
            },
            (None, UV) => self.arguments(0, 2),
            (None, "seed") => Value::Ints(vec![self.pass.int(self.surroundings.seed)]),
            (None, "resolution") => constants(&self.sides().map(|side| side as f32)),
            _ => return None,
        })
    }

    fn texture(&self, sampler: u32, uv: [Float<'p>; 2]) -> Option<[Float<'p>; 4]> {
        self.read(sampler, |plane| self.pass.sample_with(plane, self.surroundings.size, self.surroundings.wraps, uv))
    }

    fn texel(&self, sampler: u32, at: [Int<'p>; 2]) -> Option<[Float<'p>; 4]> {
        let within = |axis: usize| {
            let (at, side) = (at[axis].to_float_signed(), self.pass.float(self.sides()[axis] as f32));
            // A load past the last texel reads that texel.
            if self.surroundings.wraps[axis] { math::modulo(at, side) } else { at.max(0.0) }.to_int()
        };
        self.read(sampler, |plane| self.pass.load(plane, [within(0), within(1)]))
    }

    fn texture_size(&self, _: u32) -> Option<[u32; 2]> {
        Some(self.sides())
    }

    /// A routine has no column or row, so it looks one texel ahead.
    fn neighbour(&self, pass: &'p PassBuilder, axis: usize) -> Neighbour<'p> {
        let count = self.arguments_before(self.sources.len());
        let argument = |step: usize, lane: usize| pass.argument((step * count + lane) as u32).value();
        let mut moves = Vec::new();
        for (from, mut step) in STEPS.into_iter().enumerate() {
            step[axis] += 1;
            if let Some(to) = STEPS.iter().position(|&known| known == step) {
                moves.extend((0..count).map(|lane| (argument(from, lane), argument(to, lane))));
            }
        }
        Neighbour { moves, is_before: pass.mask(false) }
    }
}

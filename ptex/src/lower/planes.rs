//! Stores what a pass computes, in as few planes as will hold it.

use matbake_graph::GraphError;
use matbake_graph::plan::{Check, PlanBuilder, PlanePlan};
use matbake_ir::build::{Float, PassBuilder};
use matbake_ir::expr::{BuildError, Builder, Term};
use matbake_ir::{Op, PlaneId, Size};
use rustc_hash::{FxHashMap, FxHashSet};

use super::sampling::{Filter, Lane, Point, Texture, mean, truncated_to_half};

/// The planes from this id on do not exist. Each stands for a refusal.
const FIRST_REFUSED: u32 = 1 << 31;

/// A value that cannot be had. If a routine still reads it once dead code is gone, a map needs it, and is refused.
pub(super) fn refused(pass: &PassBuilder, refusal: usize) -> Float<'_> {
    pass.load(PlaneId(FIRST_REFUSED + refusal as u32), [pass.int(0); 2])
}

/// The loops of a pass that have no proved bound.
pub(super) struct Unbounded<'p> {
    /// 0 where they all ended, and elsewhere 1 more than the position of one that did not.
    pub unfinished: Float<'p>,
    pub errors: Vec<GraphError>,
}

pub(super) enum Failure {
    Refused(usize),
    Build(BuildError),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Precision {
    Half,
    Full,
}

pub(super) struct Planes<'b> {
    builder: &'b Builder,
    pub plan: PlanBuilder<'b>,
    /// The lanes that hold only half floats.
    halves: FxHashSet<PlaneId>,
    resampled: FxHashMap<(Texture, Size, Filter), Texture>,
}

impl<'b> Planes<'b> {
    pub fn new(builder: &'b Builder, plan: PlanBuilder<'b>) -> Self {
        Self { builder, plan, halves: FxHashSet::default(), resampled: FxHashMap::default() }
    }

    /// Counts work that no routine shows against the limit of ops.
    pub fn charge(&self, ops: usize) {
        self.builder.charge(ops);
    }

    pub fn check(&self) -> Result<(), Failure> {
        self.builder.check().map_err(Failure::Build)
    }

    /// The terms of a routine that computes these values, and the check that its loops have ended.
    pub fn terms<'p>(
        &self,
        pass: &'p PassBuilder,
        values: &[Float<'p>],
        unbounded: Option<Unbounded<'p>>,
    ) -> Result<(Vec<Term<'b>>, Option<Check<'b>>), Failure> {
        let results = Vec::from_iter(values.iter().copied().chain(unbounded.as_ref().map(|loops| loops.unfinished)));
        let routine = pass.routine(&results).map_err(Failure::Build)?;
        if let Some(refusal) = routine.planes().iter().find_map(|plane| plane.0.checked_sub(FIRST_REFUSED)) {
            return Err(Failure::Refused(refusal as usize));
        }
        let mut terms = self.builder.call(&routine, &[]);
        let check = unbounded.and_then(|loops| Some(Check::new(terms.pop()?, loops.errors)));
        self.check().map(|()| (terms, check))
    }

    /// The position of a plane that has a lane for each value.
    pub fn rasterise<'p>(
        &mut self,
        pass: &'p PassBuilder,
        values: &[Float<'p>],
        unbounded: Option<Unbounded<'p>>,
        precision: Precision,
    ) -> Result<usize, Failure> {
        let rounded = Vec::from_iter(values.iter().map(|&value| self.rounded(value, precision)));
        let plane = self.add(pass, &rounded, unbounded)?;
        self.note(plane, values.len(), precision);
        Ok(plane)
    }

    fn add<'p>(
        &mut self,
        pass: &'p PassBuilder,
        values: &[Float<'p>],
        unbounded: Option<Unbounded<'p>>,
    ) -> Result<usize, Failure> {
        let plane = match self.terms(pass, values, unbounded)? {
            (terms, Some(check)) => self.plan.rasterise_checked(&terms, pass.size(), check),
            (terms, None) => self.plan.rasterise_lanes(&terms, pass.size()),
        };
        self.check().map(|()| plane)
    }

    /// Says what the first lanes of a plane have been rounded to.
    pub fn note(&mut self, plane: usize, lanes: usize, precision: Precision) {
        if precision == Precision::Half {
            self.halves.extend((0..lanes).map(|lane| PlanePlan::lane_id(plane, lane)));
        }
    }

    fn rounded<'p>(&self, value: Float<'p>, precision: Precision) -> Float<'p> {
        let read = value.builder().definition(value.value()).op().plane();
        let is_half = read.is_some_and(|plane| self.halves.contains(&plane));
        if precision == Precision::Full || is_half { value } else { truncated_to_half(value) }
    }

    /// A texture of these values. One that is constant, or equal to another, or a copy of a plane, takes no room.
    pub fn store<'p>(
        &mut self,
        pass: &'p PassBuilder,
        values: [Float<'p>; 4],
        unbounded: Option<Unbounded<'p>>,
        precision: Precision,
    ) -> Result<Texture, Failure> {
        let values = values.map(|value| self.rounded(value, precision));
        let held = |value: Float<'p>| {
            let inst = pass.definition(value.value());
            match inst.op() {
                Op::Const(_, bits) => Some(Lane::Constant(bits)),
                Op::Tap(plane) if inst.args() == [pass.int(0).value(); 2] => Some(Lane::Plane(plane)),
                _ => None,
            }
        };
        let place =
            |stored: &[Float<'p>], value: Float<'p>| stored.iter().position(|other| other.value() == value.value());
        let mut stored = Vec::new();
        for value in values {
            stored.extend((held(value).is_none() && place(&stored, value).is_none()).then_some(value));
        }
        let rounded = stored.len();
        // Three equal halves add exactly. Any other mean takes a spare lane, which a bake drops if nothing reads it.
        let is_grey = precision == Precision::Half && values[1..3].iter().all(|lane| lane.value() == values[0].value());
        let mean = if is_grey { values[0] } else { mean(values) };
        if !is_grey && values[1].constant().is_none() && (1..PlanePlan::MAX_LANES).contains(&rounded) {
            stored.push(mean);
        }
        let plane = if stored.is_empty() { 0 } else { self.add(pass, &stored, unbounded)? };
        self.note(plane, rounded, precision);
        let lane = |value| held(value).or_else(|| Some(Lane::Plane(PlanePlan::lane_id(plane, place(&stored, value)?))));
        Ok(Texture {
            size: pass.size(),
            lanes: values.map(|value| lane(value).unwrap_or(Lane::Constant(0))),
            mean: lane(mean),
        })
    }

    pub fn has_resampled(&self, texture: Texture, size: Size, filter: Filter) -> bool {
        self.resampled.contains_key(&(texture, size, filter))
    }

    /// What a texture gives at the centres of the texels of another size.
    pub fn resampled(&mut self, texture: Texture, size: Size, filter: Filter) -> Option<Texture> {
        if let Some(&known) = self.resampled.get(&(texture, size, filter)) {
            return Some(known);
        }
        let pass = PassBuilder::new(size);
        let resampled = self.store(&pass, texture.sample(Point::new(pass.uv()), filter), None, Precision::Full).ok()?;
        self.resampled.insert((texture, size, filter), resampled);
        Some(resampled)
    }
}

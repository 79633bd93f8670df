//! The buffered filters, written as passes so that every backend runs them.
//!
//! Each takes its radius in UV. It wraps on an axis along which its plane tiles. On any other it gives what it would if
//! the texels at the edges went on for ever. The reads in [`taps`] see to both.

mod detail;
mod differences;
mod directional;
mod distance;
mod flood;
mod gaussian;
mod hard_edge;
mod morphology;
mod occlusion;
mod reach;
mod resize;
mod slope;
mod stencil;
mod taps;
#[cfg(test)]
mod tests;

use matbake_graph::plan::Filter;
use matbake_ir::build::{Float, PassBuilder};
use matbake_ir::{PlaneId, Program, Size, Target, Value};

pub(crate) use self::differences::normal;
use self::morphology::Extreme;

/// A program under construction, which numbers its planes.
#[derive(Debug)]
pub(crate) struct Passes {
    program: Program,
    planes: u32,
    ops: usize,
    /// Whether the passes that a filter adds wrap across, and down.
    pub wraps: [bool; 2],
}

impl Passes {
    /// Continues `program`, in which the first `planes` ids are taken.
    pub fn new(program: Program, planes: u32) -> Self {
        Self { ops: program.ops(), program, planes, wraps: [true; 2] }
    }

    /// Appends `pass`, with a new plane for each of `values`, beside any outputs that it stores.
    pub fn push(&mut self, pass: PassBuilder, values: &[Value]) -> Vec<PlaneId> {
        let planes: Vec<PlaneId> = (self.planes..).take(values.len()).map(PlaneId).collect();
        for (&plane, &value) in planes.iter().zip(values) {
            pass.store(Target::Plane(plane), value);
        }
        self.planes += planes.len() as u32;
        pass.finish_without_branches(&mut self.program);
        self.ops += self.program.passes.last().map_or(0, |pass| pass.insts.len());
        planes
    }

    /// The instructions in all passes so far.
    pub fn ops(&self) -> usize {
        self.ops
    }

    pub fn finish(self) -> Program {
        self.program
    }

    /// Appends a pass that writes one plane.
    fn plane(&mut self, size: Size, texel: impl FnOnce(&PassBuilder) -> Value) -> PlaneId {
        let pass = PassBuilder::new(size).with_wraps(self.wraps);
        let value = texel(&pass);
        self.push(pass, &[value])[0]
    }

    /// Appends a pass that writes a plane for each lane.
    fn lanes(&mut self, size: Size, texel: impl FnOnce(&PassBuilder) -> Vec<Float<'_>>) -> Vec<PlaneId> {
        let pass = PassBuilder::new(size).with_wraps(self.wraps);
        let values: Vec<Value> = texel(&pass).into_iter().map(Float::value).collect();
        self.push(pass, &values)
    }
}

/// Appends the passes of `filter` over the lanes in `input`, and returns the lanes of the result.
///
/// All planes have this size. Only a slope blur reads `guide`. A filter that changes nothing adds
/// no pass, and returns `input`.
pub(crate) fn apply(
    passes: &mut Passes,
    filter: &Filter,
    size: Size,
    input: &[PlaneId],
    guide: Option<PlaneId>,
) -> Vec<PlaneId> {
    // Lanes go through one after another, so that only one lane's intermediate planes are alive.
    let lanes = input.iter().copied();
    match *filter {
        Filter::Gaussian { radius } => lanes.map(|lane| gaussian::blur(passes, size, lane, radius)).collect(),
        Filter::Detail { radius, ceiling } => {
            lanes.map(|lane| detail::of(passes, size, lane, radius, ceiling)).collect()
        }
        Filter::Directional { radius, radians } => directional::blur(passes, size, input, radius, radians),
        Filter::Slope { radius, steps, mode, .. } => match guide {
            Some(guide) => slope::Walk { guide, radius, steps, mode }.blur(passes, size, input),
            None => input.to_vec(),
        },
        Filter::Occlusion { radius, strength } => {
            passes.lanes(size, |pass| lanes.map(|lane| occlusion::open_sky(pass, lane, radius, strength)).collect())
        }
        Filter::Laplacian { radius, ceiling } => {
            passes.lanes(size, |pass| lanes.map(|lane| differences::laplacian(pass, lane, radius, ceiling)).collect())
        }
        Filter::Edge { radius, ceiling } => {
            passes.lanes(size, |pass| lanes.map(|lane| differences::edge(pass, lane, radius, ceiling)).collect())
        }
        Filter::Normal { strength } => {
            passes.lanes(size, |pass| lanes.flat_map(|lane| normal(pass, lane, strength)).collect())
        }
        Filter::Distance { threshold, range } => {
            lanes.map(|lane| distance::to_mask(passes, size, lane, threshold, range)).collect()
        }
        Filter::Erode { radius } => lanes.map(|lane| Extreme::Least.in_square(passes, size, lane, radius)).collect(),
        Filter::Dilate { radius } => {
            lanes.map(|lane| Extreme::Greatest.in_square(passes, size, lane, radius)).collect()
        }
    }
}

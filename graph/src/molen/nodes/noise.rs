//! `noise`.
//!
//! The sums are arranged so that as much as possible depends only on the column and the lattice
//! row, which the JIT computes once for each band of rows.

use matbake_ir::expr::{Prim, Term};

use super::{Inputs, Kind, SCALE, UNIT};
use crate::molen::json::{Json, Limits, Read, SAFE_INTEGERS};
use crate::molen::lower::Sampler;
use crate::molen::real::Real;
use crate::molen::signal::Signal;

#[derive(Debug)]
struct Noise {
    /// The format calls this `simplex`, but it is gradient noise on a square lattice.
    gradients: bool,
    seed_offset: f64,
    octaves: Vec<Octave>,
}

#[derive(Debug)]
struct Octave {
    frequency: f64,
    /// Its share of the result.
    weight: f64,
}

pub(super) fn read(params: &Json<'_>) -> Read<Box<dyn Kind>> {
    let params = params.object(&["kind", "octaves", "lacunarity", "gain", "scale", "seedOffset"])?;
    let gradients = params.choice("kind", &[("simplex", true), ("value", false)])?;
    let count = params.integer("octaves", 4, 1..=8)?;
    let lacunarity = params.number("lacunarity", 2.0, Limits::PositiveUpTo(16.0))?;
    let gain = params.number("gain", 0.5, UNIT)?;
    let first = Octave { frequency: params.number("scale", 4.0, SCALE)?, weight: 1.0 };
    let next = |last: &Octave| Some(Octave { frequency: last.frequency * lacunarity, weight: last.weight * gain });
    let mut octaves: Vec<Octave> = std::iter::successors(Some(first), next).take(count as usize).collect();
    let total: f64 = octaves.iter().map(|octave| octave.weight).sum();
    octaves.iter_mut().for_each(|octave| octave.weight /= total);
    Ok(Box::new(Noise { gradients, seed_offset: params.integer("seedOffset", 0, SAFE_INTEGERS)? as f64, octaves }))
}

impl Kind for Noise {
    fn inputs(&self) -> Inputs {
        Inputs::Point
    }

    fn lower<'b>(&self, at: &mut Sampler<'_, '_, 'b>) -> Signal<'b> {
        let point = at.point();
        // Both sums are about ½, which keeps them small and so precise.
        let (mut per_band, mut per_texel) = (at.builder().term(0.0), at.builder().term(0.0));
        for (number, octave) in (0u32..).zip(&self.octaves) {
            // The format adds these in `f64`, where they can round.
            let seed = (f64::from(at.seed()) + self.seed_offset + f64::from(1013 * number)) as i64 as u32;
            let cell = Cell::new(point.map(|along| (along * octave.frequency).term(at.builder())));
            let [across, down] = cell.within.map(|t| snap(t * t * (3.0 - t * 2.0)));
            if self.gradients {
                let [top, bottom] = [0.0, 1.0].map(|row| cell.gradient_edge(row, across, seed));
                let weight = (-0.5 * octave.weight) as f32;
                per_texel = per_texel + (top * ((1.0 - down) * weight) + bottom * (down * weight));
            } else {
                let [top, bottom] =
                    [0.0, 1.0].map(|row| cell.hash([0.0, row], seed).mix(cell.hash([1.0, row], seed), across));
                per_band = per_band + (top - 0.5) * octave.weight as f32;
                per_texel = per_texel + (bottom - top) * (down * octave.weight as f32);
            }
        }
        Signal::Scalar(Real::Field((per_band + per_texel + 0.5).saturate()))
    }
}

/// A point's lattice cell, and its place within it.
pub(super) struct Cell<'b> {
    corner: [Term<'b>; 2],
    pub within: [Term<'b>; 2],
}

impl<'b> Cell<'b> {
    pub fn new(point: [Term<'b>; 2]) -> Self {
        Self { corner: point.map(Term::floor), within: point.map(|along| snap(along - along.floor())) }
    }

    /// The hash of the lattice point that is `step` from the cell's top left.
    pub fn hash(&self, step: [f32; 2], seed: u32) -> Term<'b> {
        self.corner[0].builder().vec2(self.corner[0] + step[0], self.corner[1] + step[1]).apply(Prim::MolenHash(seed))
    }

    /// The blend of the two gradients on the cell's top or bottom edge, negated: each is taken
    /// half a turn back, where the sine needs no reduction.
    fn gradient_edge(&self, row: f32, across: Term<'b>, seed: u32) -> Term<'b> {
        let [x, y] = self.within;
        let [left, right] = [0.0, 1.0].map(|column| self.hash([column, row], seed) - 0.5);
        let along = snap((left.cos_turns() * x).mix(right.cos_turns() * (x - 1.0), across));
        along + snap(left.sin_turns().mix(right.sin_turns(), across)) * (y - row)
    }
}

/// Rounds to a multiple of 2⁻²⁴, from which the range analysis can tell that later products need
/// no flush. It changes bits, so it is part of the noise's definition.
fn snap(x: Term<'_>) -> Term<'_> {
    (x + 1.0) - 1.0
}

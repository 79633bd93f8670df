//! How much of the sky a height field hides from each texel.

use std::f64::consts::TAU;

use matbake_ir::PlaneId;
use matbake_ir::build::{Float, PassBuilder};

use super::taps::{Axis, Stencil, heading};

const DIRECTIONS: u32 = 8;
const STOPS: u32 = 8;
/// A slope whose sine rounds to 1, and whose square is still in the number domain.
const SHEER: f32 = 65_536.0;

pub(super) fn open_sky(pass: &PassBuilder, height: PlaneId, radius: f32, strength: f32) -> Float<'_> {
    if radius <= 0.0 {
        return pass.float(1.0);
    }
    let hidden = (0..DIRECTIONS).fold(pass.float(0.0), |hidden, direction| {
        let heading = heading(TAU * f64::from(direction) / f64::from(DIRECTIONS));
        let distances = (1..=STOPS).map(|stop| f64::from(radius) * f64::from(stop) / f64::from(STOPS));
        let slopes = distances.map(|distance| slope(pass, height, heading, distance));
        let steepest = slopes.fold(pass.float(0.0), Float::max).min(SHEER);
        hidden + steepest / (steepest * steepest + 1.0).sqrt()
    });
    (1.0 - hidden * (strength / DIRECTIONS as f32)).clamp(0.0, 1.0)
}

/// The rise over the run, from the texel to a point at this distance in UV.
fn slope(pass: &PassBuilder, height: PlaneId, heading: [f64; 2], distance: f64) -> Float<'_> {
    let size = pass.size();
    let mut stencil = Stencil::new(size);
    let point = Axis::BOTH.map(|axis| heading[axis as usize] * distance * f64::from(axis.side(size)));
    stencil.add_bilinear(point, distance.recip());
    // Subtracting before weighing leaves level ground exactly level, however short the run.
    let here = pass.tap(height, [0, 0]);
    stencil.taps().fold(pass.float(0.0), |sum, (offset, weight)| sum + (pass.tap(height, offset) - here) * weight)
}

//! The blur along one line, as a direct sum.

use matbake_ir::{PlaneId, Size};

use super::taps::{Axis, Stencil, heading, reach};
use super::{Passes, gaussian};

pub(super) fn blur(passes: &mut Passes, size: Size, input: &[PlaneId], radius: f32, radians: f32) -> Vec<PlaneId> {
    // The angle is in UV. Steps of one texel of the longer side skip no texel of either.
    let longer = size.width.max(size.height);
    let reach = reach(radius, longer);
    if reach == 0 {
        return input.to_vec();
    }
    let heading = heading(f64::from(radians));
    let step = Axis::BOTH.map(|axis| heading[axis as usize] * f64::from(axis.side(size)) / f64::from(longer));
    let mut stencil = Stencil::new(size);
    for (steps, weight) in gaussian::weights(reach) {
        stencil.add_bilinear(step.map(|step| step * f64::from(steps)), weight);
    }
    passes.lanes(size, |pass| input.iter().map(|&lane| stencil.sum(pass, lane)).collect())
}

//! The filters that read four texels in a cross.

use matbake_ir::PlaneId;
use matbake_ir::build::{Float, PassBuilder};

use super::taps::{Axis, reach, tap};

/// Two squares of this add up within the number domain, so a normal keeps its unit length.
const STEEPEST: f32 = (1 << 29) as f32;

/// The texel less the mean of the four at the radius.
pub(super) fn laplacian(pass: &PassBuilder, plane: PlaneId, radius: f32) -> Float<'_> {
    let [across, down] = Axis::BOTH.map(|axis| {
        let [ahead, behind] = either_side(pass, plane, axis, reach(radius, axis.side(pass.size())));
        ahead + behind
    });
    tap(pass, plane, [0, 0]) - (across + down) * 0.25
}

/// The length of the differences across the radius, which is at least one texel.
pub(super) fn edge(pass: &PassBuilder, plane: PlaneId, radius: f32) -> Float<'_> {
    let [across, down] = Axis::BOTH.map(|axis| {
        let [ahead, behind] = either_side(pass, plane, axis, reach(radius, axis.side(pass.size())).max(1));
        ahead - behind
    });
    (across * across + down * down).sqrt()
}

/// The unit normal at the pass's texel, of a height field of the pass's size. Its y runs down.
pub(crate) fn normal(pass: &PassBuilder, height: PlaneId, strength: f32) -> [Float<'_>; 3] {
    let [x, y] = Axis::BOTH.map(|axis| {
        let [ahead, behind] = either_side(pass, height, axis, 1);
        ((behind - ahead) * (0.5 * axis.side(pass.size()) as f32 * strength)).clamp(-STEEPEST, STEEPEST)
    });
    let length = (x * x + (y * y + 1.0)).sqrt();
    [x, y, pass.float(1.0)].map(|lane| lane / length)
}

fn either_side(pass: &PassBuilder, plane: PlaneId, axis: Axis, reach: u32) -> [Float<'_>; 2] {
    [reach as i32, -(reach as i32)].map(|by| tap(pass, plane, axis.offset(by)))
}

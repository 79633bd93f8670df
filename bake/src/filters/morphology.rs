//! Erosion and dilation. Windows may overlap, so a long one is made exactly from a few short ones.

use matbake_ir::build::Float;
use matbake_ir::{PlaneId, Size};

use super::Passes;
use super::taps::{Axis, reach, tap};

/// A pass doubles the window up to three times, since a tap costs far less than a plane.
const MOST_TAPS: u32 = 8;

#[derive(Clone, Copy, Debug)]
pub(super) enum Extreme {
    Least,
    Greatest,
}

impl Extreme {
    pub fn in_square(self, passes: &mut Passes, size: Size, input: PlaneId, radius: f32) -> PlaneId {
        Axis::BOTH.into_iter().fold(input, |plane, axis| self.in_line(passes, size, plane, axis, radius))
    }

    fn in_line(self, passes: &mut Passes, size: Size, mut plane: PlaneId, axis: Axis, radius: f32) -> PlaneId {
        let reach = reach(radius, axis.side(size));
        // Each texel of `plane` stands for a run of `covered`, which the first pass starts a reach back.
        let (window, mut covered, mut back) = (2 * reach + 1, 1, reach as i32);
        while covered < window {
            let grown = window.min(covered * MOST_TAPS);
            let offsets = (0..grown.div_ceil(covered)).map(|run| (run * covered).min(grown - covered) as i32 - back);
            plane = passes.plane(size, |pass| {
                let run = |by: i32| tap(pass, plane, axis.offset(by));
                offsets.map(run).fold(run(-back), |a, b| self.of(a, b)).value()
            });
            (covered, back) = (grown, 0);
        }
        plane
    }

    fn of<'b>(self, a: Float<'b>, b: Float<'b>) -> Float<'b> {
        match self {
            Self::Least => a.min(b),
            Self::Greatest => a.max(b),
        }
    }
}

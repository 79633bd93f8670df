//! Reads at fixed offsets, which backends turn into vector loads, and sums of them.

use std::collections::BTreeMap;

use matbake_ir::build::{Float, Int, PassBuilder};
use matbake_ir::{PlaneId, Size};

/// Up to this many rounds are written out. That folds their tables and drops the guards of a carry.
const MOST_UNROLLED: u32 = 20;
/// The taps in one round of a weighted sum.
const TAPS_PER_ROUND: u32 = 4;

/// Texels right and down.
pub(super) type Offset = [i32; 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Axis {
    U,
    V,
}

impl Axis {
    pub const BOTH: [Self; 2] = [Self::U, Self::V];

    pub fn side(self, size: Size) -> u32 {
        [size.width, size.height][self as usize]
    }

    pub fn resized(self, size: Size, side: u32) -> Size {
        match self {
            Self::U => Size::new(side, size.height),
            Self::V => Size::new(size.width, side),
        }
    }

    pub fn offset(self, by: i32) -> Offset {
        match self {
            Self::U => [by, 0],
            Self::V => [0, by],
        }
    }

    /// The texel's column or row.
    pub fn position(self, pass: &PassBuilder) -> Int<'_> {
        match self {
            Self::U => pass.x(),
            Self::V => pass.y(),
        }
    }
}

/// A radius in whole texels, at most half way round.
pub(super) fn reach(radius: f32, side: u32) -> u32 {
    (libm::roundf(radius * side as f32) as u32).min(side / 2)
}

/// The same offset, going only right and down.
pub(super) fn wrapped(offset: Offset, size: Size) -> [u32; 2] {
    Axis::BOTH.map(|axis| offset[axis as usize].rem_euclid(axis.side(size).max(1) as i32) as u32)
}

pub(super) fn tap(pass: &PassBuilder, plane: PlaneId, offset: Offset) -> Float<'_> {
    pass.tap(plane, wrapped(offset, pass.size()))
}

/// The unit vector at an angle. A right angle is exact, so that its taps stay in one row or column.
pub(super) fn heading(radians: f64) -> [f64; 2] {
    match [libm::cos(radians), libm::sin(radians)] {
        [across, down] if across.abs() < 1e-6 => [0.0, down.signum()],
        [across, down] if down.abs() < 1e-6 => [across.signum(), 0.0],
        oblique => oblique,
    }
}

/// The sum of `term` over the rounds, from round 0 up.
pub(super) fn sum<'b>(pass: &'b PassBuilder, rounds: u32, term: impl Fn(Int<'b>) -> Float<'b>) -> Float<'b> {
    let zero = pass.float(0.0);
    if rounds <= MOST_UNROLLED {
        return (0..rounds).fold(zero, |sum, round| sum + term(pass.int(round)));
    }
    pass.repeat(rounds, &[zero], |round, sum| vec![sum[0] + term(round)])[0]
}

/// Weights on the texels around one. Those that fall on the same texel are merged.
#[derive(Clone, Debug)]
pub(super) struct Stencil {
    size: Size,
    /// By row and then column, which is the order of memory.
    weights: BTreeMap<(u32, u32), f64>,
}

impl Stencil {
    pub fn new(size: Size) -> Self {
        Self { size, weights: BTreeMap::new() }
    }

    pub fn add(&mut self, offset: Offset, weight: f64) {
        if weight > 0.0 {
            let [x, y] = wrapped(offset, self.size);
            *self.weights.entry((y, x)).or_default() += weight;
        }
    }

    /// Shares `weight` among the four texels round a point this many texels away.
    pub fn add_bilinear(&mut self, point: [f64; 2], weight: f64) {
        // Counting outwards keeps the precision of a tiny negative offset.
        let [columns, rows] = point.map(|at| {
            let (near, beyond) = (at as i32, at.fract().abs());
            [(near, 1.0 - beyond), (near.saturating_add(at.signum() as i32), beyond)]
        });
        for (y, down) in rows {
            for (x, across) in columns {
                self.add([x, y], weight * across * down);
            }
        }
    }

    /// Each offset, with its weight.
    pub fn taps(&self) -> impl Iterator<Item = ([u32; 2], f32)> {
        self.weights.iter().map(|(&(y, x), &weight)| ([x, y], weight as f32))
    }

    /// The weighted sum of a plane round the pass's texel.
    pub fn sum<'b>(&self, pass: &'b PassBuilder, plane: PlaneId) -> Float<'b> {
        let (offsets, weights): (Vec<[u32; 2]>, Vec<f32>) = self.taps().unzip();
        let offsets = [0, 1].map(|axis| offsets.iter().map(|offset| offset[axis]).collect::<Vec<u32>>());
        let add_tap = |sum: Float<'b>, index: Int<'b>| {
            let offset = offsets.each_ref().map(|along| pass.lookup_int(along, index));
            sum + pass.tap(plane, offset) * pass.lookup(&weights, index)
        };
        let count = weights.len() as u32;
        let whole_rounds = sum(pass, count / TAPS_PER_ROUND, |round| {
            (0..TAPS_PER_ROUND).map(|tap| round * TAPS_PER_ROUND + tap).fold(pass.float(0.0), add_tap)
        });
        (count - count % TAPS_PER_ROUND..count).map(|tap| pass.int(tap)).fold(whole_rounds, add_tap)
    }
}

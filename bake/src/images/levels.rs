//! Chooses the sizes that an image is read at.
//!
//! A footprint that does not fold to a constant is often one all the same: a copy that is turned at random, or mirrored,
//! is no more shrunken for it. So it is computed at a few thousand places, in the interpreter, and judged by those.

use matbake_interp::Interpreter;
use matbake_ir::build::PassBuilder;
use matbake_ir::expr::{Prim, Term};
use matbake_ir::{Backend, Parallelism, Program, Size, Target};

/// The sides are prime, so that the places fall in step with no lattice.
const PROBES: Size = Size::new(61, 67);
/// A footprint whose greatest value is within this factor of its least is taken as its greatest.
const STEADY: f32 = 1.25;
/// A footprint of up to this many texels is not worth the blur of a second filtering.
const UNSHRUNK: f32 = 1.02;
/// So many halvings leave one texel of any side.
const MOST_HALVINGS: u32 = Size::MAX_SIDE.ilog2();

/// The sizes at which one sample reads its image.
#[derive(Clone, Debug)]
pub(super) enum Levels {
    One(Size),
    Atlas(Atlas),
}

/// A chain of mip levels, laid out in one plane.
#[derive(Clone, Debug)]
pub(super) struct Atlas {
    pub size: Size,
    /// The size of each level, and the column and row at which it starts.
    pub levels: Vec<(Size, [u32; 2])>,
    /// For each axis, how many levels pass before it is first halved. The other is usually that much more shrunken.
    pub delays: [u32; 2],
    /// How many of the finest levels are left out.
    pub skipped: u32,
}

impl Levels {
    /// For an image of this size, and the footprint along each of its axes in its texels.
    pub fn new(image: Size, footprint: [Term<'_>; 2], pass: Size) -> Self {
        let Some(probed) = probe(footprint).filter(|probed| !probed.is_empty()) else {
            let plain = [image.width as f32 / pass.width as f32, image.height as f32 / pass.height as f32];
            return Self::Atlas(Atlas::new(image, delays(&[plain]), 0));
        };
        let along = |axis: usize| probed.iter().map(move |footprint| footprint[axis].max(1.0));
        let greatest = [0, 1].map(|axis| along(axis).fold(1.0, f32::max));
        if (0..2).all(|axis| along(axis).all(|footprint| footprint * STEADY >= greatest[axis])) {
            let shrunk =
                |side: u32, by: f32| if by <= UNSHRUNK { side } else { ((side as f32 / by).round() as u32).max(1) };
            return Self::One(Size::new(shrunk(image.width, greatest[0]), shrunk(image.height, greatest[1])));
        }
        let finest = probed.iter().map(|&[across, down]| halvings(across.max(down))).min().unwrap_or(0);
        // An axis that is nowhere shrunk waits for as many levels as the other can need.
        let delays = match (0..2).find(|&axis| greatest[axis] <= 1.001) {
            Some(whole) => {
                [0, 1].map(|axis| if axis == whole { halvings(greatest[1 - axis]).min(MOST_HALVINGS) + 1 } else { 0 })
            }
            None => delays(&probed),
        };
        Self::Atlas(Atlas::new(image, delays, finest))
    }
}

/// The footprint at some places, if it depends on no plane. Where the coordinate stands still, as it does past a clamped
/// edge, any level will do, so those places are left out.
fn probe(footprint: [Term<'_>; 2]) -> Option<Vec<[f32; 2]>> {
    if let [Some(across), Some(down)] = footprint.map(Term::constant) {
        return Some(vec![[across.x, down.x]]);
    }
    let builder = footprint[0].builder();
    let expr = builder.finish(&footprint).ok()?;
    builder.charge(expr.ops());
    let samples = expr.values().any(|value| matches!(expr.op(value).0, Prim::Sample(..) | Prim::Fetch(..)));
    if samples || expr.routines().iter().any(|routine| !routine.planes().is_empty()) {
        return None;
    }
    let (pass, mut program) = (PassBuilder::new(PROBES), Program::default());
    for (name, lanes) in ["across", "down"].into_iter().zip(expr.expand(&pass, usize::MAX).ok()?) {
        pass.store(Target::Output(name.into()), lanes[0].value());
    }
    pass.finish(&mut program);
    let outputs = Interpreter.evaluate(&program.verify().ok()?, Parallelism::Inline).ok()?;
    let probed = outputs[0].iter().zip(&outputs[1]).map(|(&across, &down)| [across, down].map(f32::from_bits));
    Some(probed.filter(|footprint| footprint.iter().all(|&texels| texels > 0.0)).collect())
}

/// How many times a footprint can be halved and still cover a texel.
fn halvings(footprint: f32) -> u32 {
    (footprint as u32).max(1).ilog2()
}

/// The delays that suit the middle one of these footprints.
fn delays(footprints: &[[f32; 2]]) -> [u32; 2] {
    let mut ratios: Vec<f32> = footprints.iter().map(|[across, down]| across / down).collect();
    ratios.sort_unstable_by(f32::total_cmp);
    let ratio = ratios[ratios.len() / 2];
    [1.0 / ratio, ratio].map(|ratio| halvings(ratio * std::f32::consts::SQRT_2).min(MOST_HALVINGS))
}

impl Atlas {
    /// The levels from number `skipped` down to one texel, or from a later one if they would not fit in a plane.
    fn new(image: Size, delays: [u32; 2], skipped: u32) -> Self {
        let size_of = |level: u32| {
            let side = |side: u32, delay: u32| side.div_ceil(1 << level.saturating_sub(delay).min(31));
            Size::new(side(image.width, delays[0]), side(image.height, delays[1]))
        };
        let (mut levels, mut corner, mut size) = (Vec::new(), [0; 2], Size::new(1, 1));
        for number in skipped.. {
            let (level, next) = (size_of(number), size_of(number + 1));
            levels.push((level, corner));
            size = Size::new(size.width.max(corner[0] + level.width), size.height.max(corner[1] + level.height));
            if level.texels() == 1 {
                break;
            }
            // The next goes beside this one or below it, whichever leaves the whole smaller and lets it fit.
            let beside = (size.width.max(corner[0] + level.width + next.width), size.height);
            let below = (size.width, size.height.max(corner[1] + level.height + next.height));
            let cost = |(width, height): (u32, u32)| {
                (width.max(height) > Size::MAX_SIDE, u64::from(width) * u64::from(height))
            };
            if cost(beside) <= cost(below) { corner[0] += level.width } else { corner[1] += level.height }
        }
        if size.is_valid() { Self { size, levels, delays, skipped } } else { Self::new(image, delays, skipped + 1) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_levels_of_an_atlas_lie_apart_and_waste_little() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let [width, height] =
                [0; 2].map(|_| random.u32(1..=Size::MAX_SIDE) >> random.u32(0..12)).map(|side| side.max(1));
            let delays = [[0, 0], [random.u32(0..5), 0], [0, random.u32(0..5)]][random.usize(0..3)];
            let Atlas { size, levels, .. } = Atlas::new(Size::new(width, height), delays, 0);
            let used: usize = levels.iter().map(|(level, _)| level.texels()).sum();
            assert!(size.is_valid() && size.texels() <= 2 * used + 64, "{width}x{height} {delays:?}");
            for (at, &(level, [x, y])) in levels.iter().enumerate() {
                assert!(x + level.width <= size.width && y + level.height <= size.height);
                assert!(
                    levels[at + 1..].iter().all(|&(_, [left, top])| left >= x + level.width || top >= y + level.height)
                );
            }
        }
        assert_eq!(Atlas::new(Size::new(4096, 4096), [0; 2], 0).size.texels(), 4096 * 6144);
    }
}

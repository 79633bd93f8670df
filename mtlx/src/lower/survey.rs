//! What can be known of a network before a size is chosen: which values are constant, their bounds, and whether they repeat.

use matbake_graph::Tiling;
use matbake_ir::Size;
use matbake_ir::build::PassBuilder;

use super::frame::Frame;
use super::pass::{Lowering, Mode, Shared};
use super::{Failure, Quantity};
use crate::network::Network;

/// Twice what a bake allows by default.
const MOST_OPS: usize = 4_000_000;

/// The texels' centres at this size span those at every other.
const FINEST: Size = Size::new(Size::MAX_SIDE, Size::MAX_SIDE);

/// Texels of [`FINEST`], spread so that they lie on no common lattice.
const PROBES: [[u32; 2]; 8] = [
    [8191, 8273],
    [12367, 2203],
    [3449, 13679],
    [15731, 11003],
    [613, 5801],
    [10111, 15901],
    [5987, 431],
    [1777, 9631],
];

/// The least and greatest value of each lane, or bounds on them.
#[derive(Clone, Debug)]
pub struct Bounds(pub Vec<(f32, f32)>);

impl Bounds {
    pub fn constant(&self) -> Option<Vec<f32>> {
        self.0.iter().map(|&(least, greatest)| (least == greatest).then_some(least + 0.0)).collect()
    }

    /// Those of all lanes together.
    pub fn hull(&self) -> (f32, f32) {
        self.0.iter().copied().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
    }
}

/// Lends a function that bounds any quantity of a network. Its calls share their work.
pub fn survey<T>(network: &Network, visit: impl FnOnce(&dyn Fn(&Quantity) -> Result<Bounds, Failure>) -> T) -> T {
    let (shared, pass) = (Shared::new(network, Mode::Survey, 0, MOST_OPS), PassBuilder::new(FINEST));
    let lowering = Lowering::new(&shared, &pass, Frame::of(FINEST));
    visit(&|quantity| Ok(Bounds(lowering.quantity(quantity)?.iter().map(|lane| lane.bounds()).collect())))
}

/// Bounds a quantity as [`survey`] does, but with the images of floats decoded.
pub fn measured(network: &Network, quantity: &Quantity) -> Option<Bounds> {
    bounds_in(Mode::Measure, network, quantity, MOST_OPS)
}

/// The least and greatest value of a quantity at texels that are spread evenly, the corners among them.
pub fn sampled(network: &Network, quantity: &Quantity) -> Option<(f32, f32)> {
    const SAMPLES: u32 = 512;
    const LAST: u32 = Size::MAX_SIDE - 1;
    // These steps are the side over the plastic number and its square, so no pattern's lattice lines up with them.
    let inner = (1..=SAMPLES).map(|number| [12_367, 9_337].map(|step| number * step % Size::MAX_SIDE));
    let mut texels = inner.chain([[0, 0], [LAST, 0], [0, LAST], [LAST, LAST]]);
    texels.try_fold((f32::MAX, f32::MIN), |(least, greatest), texel| {
        let here = bounds_in(Mode::Probe(texel), network, quantity, MOST_OPS / 100)?.hull();
        Some((least.min(here.0), greatest.max(here.1)))
    })
}

fn bounds_in(mode: Mode<'_>, network: &Network, quantity: &Quantity, max_ops: usize) -> Option<Bounds> {
    let (shared, pass) = (Shared::new(network, mode, 0, max_ops), PassBuilder::new(FINEST));
    let lanes = Lowering::new(&shared, &pass, Frame::of(FINEST)).quantity(quantity).ok()?;
    Some(Bounds(lanes.iter().map(|lane| lane.bounds()).collect()))
}

/// The axes along which the quantities are the same one unit of UV further on, at each of a few places.
pub fn tiling(network: &Network, quantities: &[&Quantity]) -> Tiling {
    let at = |texel: [u32; 2]| {
        let (shared, pass) = (Shared::new(network, Mode::Probe(texel), 0, MOST_OPS), PassBuilder::new(FINEST));
        let lowering = Lowering::new(&shared, &pass, Frame::of(FINEST));
        let lanes = quantities.iter().filter_map(|quantity| lowering.quantity(quantity).ok()).flatten();
        Vec::from_iter(lanes.map(|lane| lane.bounds().0))
    };
    let mut repeats = [true; 2];
    for texel in PROBES {
        if repeats == [false; 2] {
            break;
        }
        let here = at(texel);
        for (axis, repeats) in repeats.iter_mut().enumerate().filter(|(_, repeats)| **repeats) {
            let beyond = at([0, 1].map(|own| texel[own] + u32::from(own == axis) * Size::MAX_SIDE));
            *repeats = here.iter().zip(&beyond).all(|(a, b)| (a - b).abs() <= 2e-3 * a.abs().max(1.0));
        }
    }
    Tiling::of_axes(repeats)
}

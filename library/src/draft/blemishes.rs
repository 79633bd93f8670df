//! Small marks that mineral surfaces share.

use matbake_graph::Input;
use matbake_graph::nodes::{Noise, Voronoi, VoronoiOutput};

use super::{Draft, Expr, Field, Wire, across, cell_ids, down, expr, perlin, value, vec2};

/// One round spot in each cell of a grid, at a tenth of a Voronoi's cost. The grid shows unless most are left out.
#[derive(Clone, Copy)]
pub(crate) struct Spots {
    pub id: Wire,
    /// From the spot's centre. It is 1 at the largest radius that always fits, a quarter of a cell.
    pub distance: Wire,
}

impl Draft {
    pub fn spots(&self, name: &'static str, cells: [u32; 2], seed: u32) -> Spots {
        let g = self.scoped(name);
        let id = g.node("id", cell_ids(cells, seed));
        let x = g.node("x", (across() * cells[0] as f32).fract() * 4.0 - id.roll(0).span(1.0, 3.0));
        let y = g.node("y", (down() * cells[1] as f32).fract() * 4.0 - id.roll(1).span(1.0, 3.0));
        Spots { id, distance: g.node("distance", x.hypot(y)) }
    }
}

impl Spots {
    /// Rises from 0 at the rim of `share` of the spots, to at most 1 in the largest. `ragged`, which is not
    /// negative, eats into them.
    pub fn cones(self, share: impl Into<Input>, ragged: impl Into<Input>) -> Expr {
        let rank = 1.0 - (self.id + 1e-6) / share.max(1e-6);
        (rank - self.distance - ragged).max(0.0)
    }
}

/// The distance in UV to a wandering network of cracks, `cells` to the repeat.
pub(crate) fn crack_distance(cells: u32, seed: u32) -> Expr {
    let wander = |seed| mottling([8, 8], 4, 0.34, seed);
    let network = Voronoi::new().period(cells).seed(seed).output(VoronoiOutput::Edge);
    network.warp(vec2(wander(seed + 10), wander(seed + 20)), 0.1) / cells as f32
}

/// Noise about 0 with a standard deviation near 0.1, at half the cost of Perlin octaves. Its layers have 1, 4, 12
/// and 36 times `period` cells. The first is Perlin noise, which hides the grid of the value noise after it.
pub(crate) fn mottling([u, v]: [u32; 2], layers: u32, persistence: f32, seed: u32) -> Expr {
    let weights =
        || std::iter::successors(Some(persistence), |last| Some(last * persistence)).take(layers as usize - 1);
    let scale = 0.5 / (1.0 + weights().map(|weight| weight * weight).sum::<f32>()).sqrt();
    let fine = Noise::value().periods(4 * u, 4 * v).lacunarity(3).octaves(layers - 1).persistence(persistence);
    let fine = (expr(fine.seed(seed + 1)) - 0.5) * (weights().sum::<f32>() * scale);
    (perlin([u, v], 1, 0.5, seed) - 0.5) * scale + fine
}

/// Sand grains, within 0.17 of 0. A wave of a noise has finer detail than the noise's lattice.
pub(crate) fn sand_grains(seed: u32) -> Expr {
    // Read on the diagonal, so that its grid does not add to that of other noises.
    let grains = || value([512, 512], 1, 0.5, seed).warp(vec2(down(), across().invert()), 1.0);
    (grains() - 0.5) * 0.28 + (grains() * 11.0).sin() * 0.03
}

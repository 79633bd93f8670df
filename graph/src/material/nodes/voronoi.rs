//! Cells around scattered points.

use glam::Vec2;
use matbake_ir::expr::Term;

use super::geometry::lanes;
use super::lattice::{IDENTITY, Lattice, generated, neighbours, snap};
use crate::material::kind::{Fault, Kind};
use crate::material::lower::Context;
use crate::material::macros::{choices, node};
use crate::material::{Signal, ValueType};

choices! {
    /// How [`Voronoi`] measures distance.
    VoronoiMetric {
        /// In a straight line, which gives round contours.
        Euclidean,
        /// As the sum of both axes, which gives diamonds.
        Manhattan,
        /// As the greater axis, which gives squares.
        Chebyshev,
    }
}

choices! {
    /// What [`Voronoi`] gives.
    VoronoiOutput {
        /// The distance to the nearest point, in cells, up to 1.
        Distance,
        /// A random value from 0 to 1 for each cell.
        Cell,
        /// Half of how much farther the second point is than the nearest, in cells. It is 0 on borders.
        Edge,
        /// 1 on the borders, falling to 0 over the width.
        Border,
        /// The way to the nearest point, as a vec2 in UV.
        Offset,
    }
}

node! {
    /// Divides the image among points, one in each cell of a grid.
    Voronoi {
        fields {
            /// The cells, across and down.
            own period: [u32; 2] = [4, 4], Count;
            /// Chooses the points.
            set seed: u32 = 0;
            /// How distance is measured.
            set metric: VoronoiMetric = VoronoiMetric::Euclidean;
            /// How far a point strays: 0 keeps it at its cell's centre, and 1 allows the whole cell.
            set jitter: f32 = 1.0, Unit;
            /// How far Border reaches on each side, in cells.
            set width: f32 = 0.05, Unit;
            /// What it gives.
            set output: VoronoiOutput = VoronoiOutput::Distance;
        }
    }
}

impl Voronoi {
    /// The distance to the nearest of 4×4 points.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the cells on both axes.
    #[must_use]
    pub fn period(self, cells: u32) -> Self {
        self.periods(cells, cells)
    }

    /// Sets the cells across and down.
    #[must_use]
    pub fn periods(self, u: u32, v: u32) -> Self {
        Self { period: [u, v], ..self }
    }
}

impl Kind for Voronoi {
    fn infer(&self, _: &[Signal]) -> Result<Signal, Fault> {
        let value_type = if self.output == VoronoiOutput::Offset { ValueType::Vec2 } else { ValueType::Float };
        Ok(Signal { value_type, ..generated(self.period, self.period) })
    }

    fn lower<'b>(&self, cx: &mut Context<'_, 'b>) -> Result<Term<'b>, Fault> {
        let lattice = Lattice::new(self.period, cx.seed(self.seed));
        let (cell, within) = lattice.locate(cx.uv());
        let within = snap(within);
        let nearest = Nearest::search(self.metric, |step| Site {
            offset: lattice.signed_pair(cell + step) * (self.jitter * 0.5) + (step + 0.5) - within,
            id: lattice.salted(IDENTITY).random(cell + step),
        });
        Ok(match self.output {
            VoronoiOutput::Distance => nearest.distance.min(1.0),
            VoronoiOutput::Cell => nearest.site.id,
            VoronoiOutput::Edge => nearest.edge.min(1.0),
            VoronoiOutput::Border => 1.0 - nearest.edge.smoothstep(0.0, self.width),
            VoronoiOutput::Offset => nearest.site.offset / lattice.counts,
        })
    }
}

/// A cell's point, as a texel sees it.
#[derive(Clone, Copy)]
pub(super) struct Site<'b> {
    /// From the texel to the point.
    pub offset: Term<'b>,
    /// Hashed before the search, where it is the same for a whole band of rows.
    pub id: Term<'b>,
}

pub(super) struct Nearest<'b> {
    pub site: Site<'b>,
    pub distance: Term<'b>,
    /// Half of how much farther the second nearest site is.
    pub edge: Term<'b>,
}

impl<'b> Nearest<'b> {
    /// Searches the texel's cell and the eight around it. The later site wins a tie.
    pub fn search(metric: VoronoiMetric, site_at: impl Fn(Vec2) -> Site<'b>) -> Self {
        let mut site = site_at(Vec2::NEG_ONE);
        let mut first = metric.rank(site.offset);
        let mut second = first.builder().term(1e9);
        for other in neighbours(1).skip(1).map(site_at) {
            let rank = metric.rank(other.offset);
            let wins = first.at_least(rank);
            site = Site { offset: wins.select(other.offset, site.offset), id: wins.select(other.id, site.id) };
            (first, second) = (first.min(rank), second.min(first.max(rank)));
        }
        let [first, second] = [first, second].map(|rank| metric.distance(rank));
        Self { site, distance: first, edge: (second - first) * 0.5 }
    }
}

impl VoronoiMetric {
    /// What orders offsets as their distances do. It leaves the square root until after the search.
    fn rank(self, offset: Term<'_>) -> Term<'_> {
        let [x, y] = lanes(offset);
        match self {
            Self::Euclidean => x * x + y * y,
            Self::Manhattan => x.abs() + y.abs(),
            Self::Chebyshev => x.abs().max(y.abs()),
        }
    }

    fn distance(self, rank: Term<'_>) -> Term<'_> {
        if self == Self::Euclidean { rank.sqrt() } else { rank }
    }
}

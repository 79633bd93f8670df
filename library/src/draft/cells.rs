//! Scattered things, one to each cell of a Voronoi pattern.

use super::*;

/// One Voronoi pattern. Lengths are in cells, and an output gets its node when it is first read.
pub(crate) struct Cells {
    draft: Draft,
    voronoi: Voronoi,
    count: f32,
}

impl Draft {
    pub fn cells(&self, name: &'static str, count: u16, seed: u32) -> Cells {
        let voronoi = Voronoi::new().period(count.into()).seed(seed);
        Cells { draft: self.scoped(name), voronoi, count: count.into() }
    }
}

impl Cells {
    pub fn id(&self) -> Wire {
        self.draft.node("id", self.voronoi.clone().output(VoronoiOutput::Cell))
    }

    /// The cell's `n`th further random number, from the low digits of its id.
    pub fn random(&self, n: usize) -> Expr {
        (self.id() * [37.0, 113.0, 283.0, 619.0, 1021.0, 1777.0, 2741.0, 4099.0][n]).fract()
    }

    /// The distance to the cell's point.
    pub fn distance(&self) -> Wire {
        self.draft.node("distance", self.voronoi.clone())
    }

    /// The distance to the next cell.
    pub fn edge(&self) -> Wire {
        self.draft.node("edge", self.voronoi.clone().output(VoronoiOutput::Edge))
    }

    /// A round grain in each cell, from -1 to 1 on a ground of 0. Unlike noise, it stays sharp in a large bake.
    pub fn grains(&self) -> Expr {
        self.distance().ramp(0.6, 0.3) * self.id().span(-1.0, 1.0)
    }

    /// The way from the cell's point to here, across and down.
    pub fn outward(&self) -> [Wire; 2] {
        let g = &self.draft;
        let offset = g.node("offset", self.voronoi.clone().output(VoronoiOutput::Offset));
        [g.node("x", offset.u() * -self.count), g.node("y", offset.v() * -self.count)]
    }

    /// [`outward`](Self::outward), along axes that each cell turns at random.
    pub fn turned(&self) -> [Wire; 2] {
        let (g, [x, y]) = (&self.draft, self.outward());
        let turn = g.node("turn", self.random(7));
        let (cos, sin) = (g.node("cos", turn.cos()), g.node("sin", turn.sin()));
        [g.node("along", x * cos + y * sin), g.node("athwart", y * cos - x * sin)]
    }
}

//! Finds a value's place among a table's entries, in few ops however many there are.

use crate::build::{Float, Int, PassBuilder};
use crate::domain::{self, LARGEST};
use crate::{Table, TableId};

/// Up to this many entries, comparing with each is quicker than reading tables.
const MOST_COMPARED: usize = 8;
const MOST_CELLS: usize = 4096;

#[derive(Debug)]
pub(super) enum Ranking {
    Compare(Vec<f32>),
    /// An even grid gives the rank at the start of each cell, and a binary search does the rest.
    Search {
        grid: Grid,
        starts: TableId,
        sorted: TableId,
        probes: u32,
    },
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    origin: f32,
    cells_per_unit: f32,
    cells: usize,
}

impl Grid {
    fn over(sorted: &[f32], cells: usize) -> Self {
        let span = sorted[sorted.len() - 1] - sorted[0];
        Self { origin: sorted[0], cells_per_unit: domain::admit(cells as f32 / span), cells }
    }

    /// This must round as [`Grid::cell`] does.
    fn host_cell(self, x: f32) -> usize {
        ((domain::clamp(x - self.origin) * self.cells_per_unit) as usize).min(self.cells - 1)
    }

    fn cell(self, x: Float<'_>) -> Int<'_> {
        ((x - x.builder.member(self.origin)) * self.cells_per_unit).clamp(0.0, (self.cells - 1) as f32).to_int()
    }

    /// The probes that a binary search of the fullest cell takes.
    fn probes(self, sorted: &[f32]) -> u32 {
        let fullest = sorted.chunk_by(|&a, &b| self.host_cell(a) == self.host_cell(b)).map(<[f32]>::len).max();
        fullest.unwrap_or(1).ilog2() + 1
    }
}

impl Ranking {
    pub fn new(pass: &PassBuilder, table: &Table) -> Self {
        let mut sorted: Vec<f32> = table.entries.iter().map(|&bits| f32::from_bits(bits)).collect();
        sorted.sort_unstable_by(f32::total_cmp);
        if sorted.len() <= MOST_COMPARED {
            return Self::Compare(sorted);
        }
        let grids = (4..=MOST_CELLS.ilog2()).step_by(2).map(|power| Grid::over(&sorted, 1 << power));
        let grid = grids.min_by_key(|grid| grid.probes(&sorted)).unwrap_or(Grid::over(&sorted, MOST_CELLS));
        let starts = (0..grid.cells).map(|cell| sorted.partition_point(|&entry| grid.host_cell(entry) < cell) as u32);
        // Probes past the end land on a last entry that is below no value.
        let entries = sorted.iter().chain([&LARGEST]).map(|entry| entry.to_bits()).collect();
        Self::Search {
            grid,
            starts: pass.table(&Table::ints(starts)),
            sorted: pass.table(&Table { ty: table.ty, entries }),
            probes: grid.probes(&sorted),
        }
    }

    pub fn rank<'b>(&self, x: Float<'b>) -> Int<'b> {
        let pass = x.builder;
        match *self {
            Self::Compare(ref sorted) => {
                let ranked = (1..).zip(sorted);
                ranked.fold(pass.int(0), |below, (rank, &entry)| pass.member(entry).lt(x).select_int(rank, below))
            }
            Self::Search { grid, starts, sorted, probes } => {
                let start = Int::new(pass, grid.cell(x).lookup(starts));
                (0..probes).rev().fold(start, |rank, probe| {
                    let stride: u32 = 1 << probe;
                    rank + Float::new(pass, (rank + (stride - 1)).lookup(sorted)).lt(x).select_int(stride, 0)
                })
            }
        }
    }
}

//! The planner: decides how often each value is computed, and where it waits in between.
//!
//! This is loop-invariant code motion over an image's two axes, and then one step further.
//!
//! - A value that depends on x alone, or on y alone, is *hoisted*: it is computed here, once, into a
//!   table with an entry for each column or row.
//! - What is left depends on both. But with the row values in hand, the planner knows on exactly which
//!   rows each of them changes. A value that reads only row values which seldom change, such as the
//!   number of a lattice row, is kept from one row to the next and computed again only on those rows.
//!   That is how a noise's hashes come to be computed once for each lattice row, although the planner
//!   knows nothing of noises.
//! - A value that depends only on the counters of the program's loops is computed here too, for every round.
//!
//! All this is memoisation, so no bit changes.
//!
//! | term | meaning |
//! |---|---|
//! | tile | a run of columns. A band of rows is walked one tile at a time, so that what is kept stays in cache |
//! | strip | one value at every column of a tile, in the thread's working memory |
//! | stage | the values that change on the same rows. It runs on those, and on the first row of each band |
//! | loop | a piece of a stage that becomes one function, which runs across one row of a tile. Short loops spill less, and compile side by side |
//! | program loop | an [`Op::Loop`] of the pass, such as a filter's sum or a branch. A short one stays whole, inside one loop |
//! | driven loop | a program loop whose body is too long for that. The body is cut into loops, the driver repeats them, and the carries wait in strips |
//! | record | the values of one round that are the same at every texel |
//! | home | where a loop finds a value that it does not compute |
//!
//! `matbake explain --emit plan` prints a plan.

mod axes;
mod loops;
mod pieces;
mod print;
mod records;
mod row_sets;
mod stages;

use std::collections::BTreeSet;
use std::ops::Range;

use matbake_ir::cpu::{Block, Plane};
use matbake_ir::{Kernel, Op, PlaneId, Step, TableId, Value, Verified};

use self::axes::Hoisted;
pub(crate) use self::pieces::{Carried, Piece};
use self::records::Records;
pub(crate) use self::records::{Counter, Layout, Slot};
pub(crate) use self::row_sets::RowSet;
use crate::cells::Prices;

/// The most lanes in a vector. A tile is a power of two, and no narrower than this.
const WIDEST_VECTOR: usize = 16;

/// How often a value is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rate {
    /// Once.
    Constant,
    /// Once for each column.
    Column,
    /// Once for each row.
    Row,
    /// Once for each column in each band of rows over which its operands stay the same.
    Band,
    /// At every texel.
    Texel,
    /// Once for each round of the loops whose counters it follows from.
    Round,
}

/// The sizes that suit one generator. No bit depends on them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tuning {
    /// The least and greatest width of a tile.
    pub tiles: [usize; 2],
    /// The bytes of strips that the loops which run on every row may touch. It sets the width of a tile.
    pub cache_bytes: usize,
    /// About how many ops a loop has. Longer ones spill, and take longer per op to compile.
    pub loop_ops: usize,
    /// The most bytes for the values of one axis. Beyond that they are left to the loops.
    pub axis_bytes: usize,
    /// The most words for the records of a pass. Beyond that their values are left to the loops.
    pub record_words: usize,
    /// A loop that runs for this many texels repays the compile time of interleaved vectors.
    pub hot_texels: usize,
    /// How many vectors such a loop computes side by side, to hide their latency. A power of two.
    /// More than two gain nothing, since more values then spill.
    pub interleave: usize,
    /// What cell tables cost.
    pub tables: Prices,
    /// Whether the code runs on copies of its buffers, between guard pages.
    pub guard_pages: bool,
}

impl Tuning {
    /// So tight that small test programs meet every boundary.
    pub const STARVED: Self = Self {
        tiles: [16, 16],
        cache_bytes: 0,
        loop_ops: 12,
        axis_bytes: 8 << 10,
        record_words: 64,
        hot_texels: 0,
        interleave: 2,
        tables: Prices { read: 0, entry: 1, grid: 0 },
        guard_pages: false,
    };
    pub const STARVED_WIDE: Self = Self { tiles: [64, 64], loop_ops: 40, interleave: 4, ..Self::STARVED };

    /// For the wide generator, which compiles quickly enough for longer loops. The default is Cranelift's.
    pub fn wide() -> Self {
        Self {
            tiles: [256, 256],
            loop_ops: 1000,
            hot_texels: 4096,
            tables: Prices { read: 32, entry: 600, grid: 10_000_000 },
            ..Self::default()
        }
    }
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            tiles: [64, 256],
            cache_bytes: 24 << 10,
            loop_ops: 250,
            axis_bytes: 64 << 20,
            record_words: 2 << 20,
            hot_texels: 400_000,
            interleave: 2,
            tables: Prices { read: 24, entry: 200, grid: 20_000_000 },
            guard_pages: false,
        }
    }
}

/// Where a loop finds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Home {
    Constant(u32),
    /// In this strip of the tile's column table.
    Column(usize),
    /// At this place among the row's values, which the run's parameters follow.
    Row(usize),
    /// In this strip of the thread's working memory, once its own loop has put it there.
    Strip(usize),
    /// In the call, as the round of the program loop at this depth.
    Counter(usize),
    /// In the record of the current round.
    Record(Slot),
    /// Only where it is computed.
    Nowhere,
}

/// How one pass runs.
pub(crate) struct LoopPlan {
    pub program: Verified,
    pass: usize,
    pub tuning: Tuning,
    /// The columns in a tile.
    pub tile: usize,
    pub homes: Vec<Home>,
    /// In an order in which each reads only earlier ones.
    pub stages: Vec<Stage>,
    pub loops: Vec<Loop>,
    /// How many strips a thread needs.
    pub strips: usize,
    /// The tables and the planes that the pass reads, each in ascending order.
    pub tables_read: Vec<TableId>,
    pub planes_read: Vec<PlaneId>,
    pub records: Records,
    hoisted: Hoisted,
    has_early_exits: bool,
    /// For each tile, for each column value, a strip.
    columns: Vec<Block>,
    /// For each row, its values.
    rows: Vec<u32>,
}

/// Values that change on the same rows.
pub(crate) struct Stage {
    /// The rows on which they differ from the row above, or nothing for every row.
    pub changes: Option<RowSet>,
    pub loops: Range<usize>,
    /// The order in which those run.
    pub tasks: Vec<Task>,
}

/// What the driver does for one row of a tile.
pub(crate) enum Task {
    /// Calls the loop of this number.
    Call(usize),
    /// Runs the rounds of a driven loop, until one of its calls finds no lane active.
    Repeat { counter: Counter, loops: Range<usize>, body: Vec<Task> },
}

/// Code that runs across one row of a tile.
pub(crate) struct Loop {
    pub values: Vec<Value>,
    /// For how many texels it runs, over the whole image.
    pub texels: usize,
    /// The active masks of the driven loops around it, from the outermost in. It skips the texels where one is clear.
    pub masks: Vec<Value>,
}

impl LoopPlan {
    pub fn new(program: &Verified, pass: usize, tuning: Tuning) -> Self {
        let kernel = &program.kernels()[pass];
        let mut hoisted = Hoisted::new(program, kernel, tuning.axis_bytes);
        let mut homes = hoisted.homes(kernel);
        let records = Records::new(program, kernel, tuning.record_words, &mut hoisted.rates, &mut homes);
        let rows = hoisted.row_table(program, kernel);
        let groups = stages::group(kernel, &hoisted, &homes, &rows);
        let (stages, loops) = loops::split(kernel, groups, tuning.loop_ops);
        let strips = loops::assign_strips(kernel, &stages, &loops, &mut homes);
        let tile = loops::tile_width(kernel, &stages, &loops, &homes, tuning);
        let columns = hoisted.column_table(program, kernel, tile);
        let ops = || kernel.steps.iter().map(Step::op);
        let tables = ops().filter_map(|op| if let Op::Lookup(table) = op { Some(table) } else { None });
        let tables_read = BTreeSet::from_iter(tables).into_iter().collect();
        let planes_read = BTreeSet::from_iter(ops().filter_map(Op::plane)).into_iter().collect();
        Self {
            program: program.clone(),
            pass,
            tuning,
            tile,
            homes,
            stages,
            loops,
            strips,
            tables_read,
            planes_read,
            records,
            hoisted,
            has_early_exits: kernel.all_loops().any(|span| span.active.is_some()),
            columns,
            rows,
        }
    }

    pub fn kernel(&self) -> &Kernel {
        &self.program.kernels()[self.pass]
    }

    /// How many vectors of so many lanes a loop computes side by side. Together they divide the tile,
    /// and are no wider than a plane's padding, so that a tap reads them all from one row.
    pub fn parts(&self, body: &Loop, lanes: usize) -> usize {
        // If all loops step alike, the lanes past the edge repeat the last texel, and keep no program loop going.
        let texels = if self.has_early_exits { self.kernel().size.texels() } else { body.texels };
        let wanted = if texels >= self.tuning.hot_texels { self.tuning.interleave } else { 1 };
        wanted.min(self.tile.min(Plane::PADDING) / lanes)
    }

    /// A table's place among the sources of a call.
    pub fn table_source(&self, table: TableId) -> usize {
        self.tables_read.partition_point(|&earlier| earlier < table)
    }

    /// A plane's place among the sources of a call, which is after the tables.
    pub fn plane_source(&self, plane: PlaneId) -> usize {
        self.tables_read.len() + self.planes_read.partition_point(|&earlier| earlier < plane)
    }

    /// Whether a step loads the texel's own column of one row, so that its lanes lie side by side.
    pub fn reads_along_a_row(&self, step: &Step) -> bool {
        let (Op::Load(plane), &[x, y]) = (step.op(), step.args()) else { return false };
        let is_wide_enough = self.program.planes()[plane.index()].size.width >= self.kernel().size.width;
        is_wide_enough && self.kernel().step(x).op() == Op::X && self.kernel().step(y).dependence.is_uniform_in_a_row()
    }

    /// The words from one strip to the next.
    pub fn stride(&self) -> usize {
        stride(self.tile)
    }

    /// The column strips of a tile.
    pub fn columns(&self, tile: usize) -> &[u32] {
        let words = self.hoisted.columns.len() * self.stride();
        &Block::lanes(&self.columns)[tile * words..][..words]
    }

    pub fn row(&self, y: usize) -> &[u32] {
        &self.rows[y * self.hoisted.rows.len()..][..self.hoisted.rows.len()]
    }

    /// The number of each parameter that the loops expect after a row's values.
    pub fn parameters(&self) -> impl ExactSizeIterator<Item = u32> {
        self.hoisted.parameters.iter().map(|&(_, number)| number)
    }

    /// The places that [`Home::Row`] can name.
    pub fn row_slots(&self) -> usize {
        self.hoisted.rows.len() + self.hoisted.parameters.len()
    }

    pub fn table_bytes(&self) -> usize {
        size_of_val(&self.columns[..]) + size_of_val(&self.rows[..]) + size_of_val(&self.records.words[..])
    }

    pub fn rates(&self) -> Vec<Rate> {
        let mut rates = self.hoisted.rates.clone();
        for stage in self.stages.iter().filter(|stage| stage.changes.is_some()) {
            for value in self.loops[stage.loops.clone()].iter().flat_map(|body| &body.values) {
                rates[value.index()] = Rate::Band;
            }
        }
        rates
    }
}

/// A cache line of slack keeps the strips from all falling into the same cache sets.
fn stride(tile: usize) -> usize {
    tile + 16
}

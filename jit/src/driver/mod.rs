//! Walks a band tile by tile and row by row, and calls the loops that each row needs.
//!
//! Generated code checks no length, so this is where its memory safety is established: the plan is
//! checked against the buffers that it sizes when a pass is compiled, and the buffers themselves before
//! each band. The loops write only to working memory, from which safe code copies the stores.
#![allow(unsafe_code)]

#[cfg(test)]
mod tests;

use std::ops::{Deref, Range};

use matbake_ir::cpu::{BandKernel, Block, LANES, Plane, Rows};
use matbake_ir::{BackendError, Op, Parallelism, Step};

use crate::code::{Call, Code, Function, Generator};
use crate::guarded::{Edge, Guarded};
use crate::plan::{Home, LoopPlan, Task};

/// A plan and the machine code that was generated from it.
pub(crate) struct CompiledPass {
    plan: LoopPlan,
    code: Code,
    /// For each loop.
    constants: Vec<Vec<Block>>,
    spill_words: usize,
    /// The size of the code and its constants.
    code_bytes: usize,
}

impl CompiledPass {
    pub fn new(plan: LoopPlan, generator: &dyn Generator, parallelism: Parallelism) -> Result<Self, BackendError> {
        if !stays_within_its_buffers(&plan) {
            return Err(BackendError::Failed("the plan of a pass reaches outside its buffers".into()));
        }
        let functions = parallelism.map(&plan.loops, |body| generator.function(&plan, body));
        let functions: Vec<Function> = functions.into_iter().collect::<Result<_, _>>()?;
        let spill_words = functions.iter().map(|function| function.spill_words).max().unwrap_or(0);
        // The code reaches its strips and tables by 32-bit offsets.
        let reached = [
            plan.strips * plan.stride(),
            plan.columns(0).len(),
            plan.row_slots(),
            plan.records.words.len(),
            spill_words,
        ];
        if reached.into_iter().any(|words| words > i32::MAX as usize / 4) {
            return Err(BackendError::Failed("the pass keeps too many values to compile".into()));
        }
        let code_bytes = functions.iter().map(|made| made.bytes.len() + size_of_val(&made.constants[..])).sum();
        let code = Code::load(&functions, generator.convention())?;
        let constants = functions.into_iter().map(|function| function.constants).collect();
        Ok(Self { plan, code, constants, spill_words, code_bytes })
    }

    fn scratch_words(&self) -> usize {
        // One more strip is the spare.
        (self.plan.strips + 1) * self.plan.stride() + self.spill_words
    }

    /// The words of each table that the pass reads, and then of each plane.
    fn sources<'a>(&'a self, planes: &'a [Option<Plane>]) -> Vec<&'a [u32]> {
        let program = &self.plan.program;
        let tables = self.plan.tables_read.iter().map(|id| &*program.tables()[id.index()].entries);
        let planes = self.plan.planes_read.iter().map(|&id| {
            let (plane, size) = (Plane::get(planes, id), program.planes()[id.index()].size);
            assert_eq!(plane.size(), size, "the code has the plane's size built in");
            &plane.texels()[..(size.width as usize + Plane::PADDING) * size.height as usize]
        });
        tables.chain(planes).collect()
    }

    /// Room for a row's values, and then the parameters of this run, if the pass reads any.
    fn row_with_parameters(&self, planes: &[Option<Plane>]) -> Option<Vec<u32>> {
        let plane = self.plan.program.program().parameter_plane().filter(|_| self.plan.parameters().len() > 0)?;
        let values = self.plan.parameters().map(|number| Plane::get(planes, plane).load(number, 0));
        Some(self.plan.row(0).iter().copied().chain(values).collect())
    }

    /// [`CompiledPass::walk`] on copies of the buffers, each with a guard page against one of its ends.
    /// The stores need none, since only safe code writes them.
    fn walk_guarded(
        &self,
        edge: Edge,
        given: &mut Buffers<'_, Vec<Block>>,
        sources: &[&[u32]],
        rows: Range<u32>,
        stores: &mut [Rows<'_>],
    ) {
        let guarded = |words: &[u32]| Guarded::new(words, edge);
        let sources: Vec<Guarded<u32>> = sources.iter().copied().map(guarded).collect();
        let addresses: Vec<*const u32> = sources.iter().map(|source| source.as_ptr()).collect();
        let constants: Vec<Guarded<Block>> = given.constants.iter().map(|blocks| Guarded::new(blocks, edge)).collect();
        let buffers = Buffers {
            strips: &mut guarded(given.strips),
            spare: given.spare,
            spills: &mut guarded(given.spills),
            sources: &Guarded::new(&addresses, edge),
            constants: &constants,
            records: &guarded(given.records),
            column_copy: Some(&mut guarded(self.plan.columns(0))),
            row_copy: Some(&mut guarded(given.row_copy.as_deref().unwrap_or(self.plan.row(0)))),
        };
        self.walk(buffers, rows, stores);
    }

    fn walk(&self, buffers: Buffers<'_, impl Deref<Target = [Block]>>, rows: Range<u32>, stores: &mut [Rows<'_>]) {
        let Buffers { strips, spare, spills, sources, constants, records, mut column_copy, mut row_copy } = buffers;
        let (plan, kernel) = (&self.plan, self.plan.kernel());
        let (width, stride) = (kernel.size.width as usize, plan.stride());
        assert!(rows.end <= kernel.size.height);
        assert_eq!(row_copy.as_deref().unwrap_or(plan.row(0)).len(), plan.row_slots());
        assert_eq!(records.len(), plan.records.words.len());
        assert!(strips.len() >= plan.strips * stride && spills.len() >= self.spill_words);
        assert!(
            [&*strips, &*spills, plan.columns(0)]
                .iter()
                .all(|words| words.is_empty() || words.as_ptr().addr() % 16 == 0)
        );

        for (tile, left) in (0..width).step_by(plan.tile).enumerate() {
            let (columns, right) = (staged(plan.columns(tile), &mut column_copy), width.min(left + plan.tile));
            for (band_row, y) in (rows.start as usize..rows.end as usize).enumerate() {
                let row = staged(plan.row(y), &mut row_copy);
                let mut call = Call {
                    strips: strips.as_mut_ptr(),
                    spills: spills.as_mut_ptr(),
                    columns: columns.as_ptr(),
                    row: row.as_ptr(),
                    constants: std::ptr::null(),
                    sources: sources.as_ptr(),
                    records: records.as_ptr(),
                    left,
                    right,
                    y,
                    rounds: [0; Op::MAX_NESTING],
                    has_run: 0,
                };
                for stage in &plan.stages {
                    if band_row > 0 && stage.changes.as_ref().is_some_and(|changes| !changes.contains(y)) {
                        continue;
                    }
                    perform(plan, &stage.tasks, &mut call, &|number, call| {
                        call.constants = constants[number].as_ptr().cast();
                        // SAFETY: the loop was generated from `plan`, by a backend that first found
                        // its instructions on this processor, and these are its own constants.
                        // - It steps from `left` while below `right`, by a divisor of the tile's width,
                        //   so it stays within one tile's width of the start of each strip.
                        // - It touches only the strips and row slots that `plan.homes` names, and
                        //   `stays_within_its_buffers` found that `strips`, `columns` and `row` hold
                        //   them all. The lengths and alignments were asserted above.
                        // - It limits every table index and plane coordinate itself, whatever the range
                        //   analysis found, to the sizes that `sources` checked. A tap starts at a
                        //   column and row inside the plane, as `left < right <= width` and
                        //   `y < height`, and reads no further than the row's padding.
                        // - It finds a record from the counters of the program loops around the read,
                        //   which it or `perform` keeps below their rounds, and `records` was found to
                        //   hold a record for all of those.
                        // - It writes only to `call`, to `strips` and to `spill_words` of `spills`, which
                        //   are borrowed exclusively.
                        unsafe { self.code.call(number, call) };
                    });
                }
                for (target, store) in stores.iter_mut().zip(&kernel.stores) {
                    let values = match plan.homes[store.value.index()] {
                        Home::Strip(slot) => &strips[slot * stride..],
                        Home::Column(slot) => &columns[slot * stride..],
                        Home::Row(slot) => repeated(row[slot], spare),
                        Home::Constant(bits) => repeated(bits, spare),
                        Home::Counter(_) | Home::Record(_) | Home::Nowhere => {
                            unreachable!("a stored value has a home outside all loops")
                        }
                    };
                    target.write(left, band_row, &values[..right - left]);
                }
            }
        }
    }
}

/// Has `run` call the loops of these tasks. It stops at one that finds no lane active, as the rest would too, and then returns false.
fn perform(plan: &LoopPlan, tasks: &[Task], call: &mut Call, run: &impl Fn(usize, &mut Call)) -> bool {
    tasks.iter().all(|task| match task {
        Task::Call(number) => {
            call.has_run = u32::from(plan.loops[*number].masks.is_empty());
            run(*number, call);
            call.has_run != 0
        }
        Task::Repeat { counter, body, .. } => {
            for round in 0..counter.rounds {
                call.rounds[counter.depth] = round;
                if !perform(plan, body, call, run) {
                    break;
                }
            }
            true
        }
    })
}

/// What the loops of a band read and write.
struct Buffers<'a, C> {
    strips: &'a mut [u32],
    /// Holds a stored value that is the same along the row.
    spare: &'a mut [u32],
    spills: &'a mut [u32],
    /// The address of each of [`CompiledPass::sources`].
    sources: &'a [*const u32],
    /// For each loop.
    constants: &'a [C],
    records: &'a [u32],
    /// Where the loops read a tile's columns and a row's values, if not in the plan's own tables.
    column_copy: Option<&'a mut [u32]>,
    row_copy: Option<&'a mut [u32]>,
}

/// Whether all that the generators take from a plan lies within the buffers that it sizes.
fn stays_within_its_buffers(plan: &LoopPlan) -> bool {
    let (kernel, program, stride) = (plan.kernel(), &plan.program, plan.stride());
    let has_room = |home: &Home| match *home {
        Home::Strip(slot) => slot < plan.strips,
        Home::Column(slot) => (slot + 1) * stride <= plan.columns(0).len(),
        Home::Row(slot) => slot < plan.row_slots(),
        Home::Counter(depth) => depth < Op::MAX_NESTING,
        Home::Record(_) | Home::Constant(_) | Home::Nowhere => true,
    };
    let is_source = |plane| plan.planes_read.get(plan.plane_source(plane) - plan.tables_read.len()) == Some(&plane);
    let can_be_read = |step: &Step| match step.op() {
        Op::Lookup(table) => {
            plan.tables_read.get(plan.table_source(table)) == Some(&table)
                && !program.tables()[table.index()].entries.is_empty()
        }
        Op::Load(plane) => is_source(plane),
        Op::Tap(plane) => is_source(plane) && program.planes()[plane.index()].size == kernel.size,
        _ => true,
    };
    // A step is a power of two no wider than the tile, so it then divides the tile.
    let tile_fits = plan.tile.is_power_of_two() && plan.tile <= stride && stride.is_multiple_of(4);
    tile_fits && plan.records.are_whole() && plan.homes.iter().all(has_room) && kernel.steps.iter().all(can_be_read)
}

impl BandKernel for CompiledPass {
    type Scratch = Vec<Block>;

    fn scratch(&self) -> Vec<Block> {
        vec![Block::splat(0); self.scratch_words().div_ceil(LANES)]
    }

    fn memory(&self, threads: usize) -> u64 {
        (self.code_bytes + self.plan.table_bytes() + threads * 4 * self.scratch_words()) as u64
    }

    fn run(&self, scratch: &mut Vec<Block>, rows: Range<u32>, planes: &[Option<Plane>], stores: &mut [Rows<'_>]) {
        let (words, stride) = (Block::lanes_mut(scratch), self.plan.stride());
        assert!(words.len() >= self.scratch_words(), "the working memory is too short for the pass");
        let (strips, rest) = words.split_at_mut(self.plan.strips * stride);
        let (spare, rest) = rest.split_at_mut(stride);
        let sources = self.sources(planes);
        let addresses: Vec<*const u32> = sources.iter().map(|source| source.as_ptr()).collect();
        let mut row = self.row_with_parameters(planes);
        let mut buffers = Buffers {
            strips,
            spare,
            spills: &mut rest[..self.spill_words],
            sources: &addresses,
            constants: &self.constants,
            records: &self.plan.records.words,
            column_copy: None,
            row_copy: row.as_deref_mut(),
        };
        if !self.plan.tuning.guard_pages {
            return self.walk(buffers, rows, stores);
        }
        for edge in [Edge::Start, Edge::End] {
            self.walk_guarded(edge, &mut buffers, &sources, rows.clone(), stores);
        }
    }
}

/// `words`, or their copy if there is a place for one. What follows them in that place stays.
fn staged<'a>(words: &'a [u32], copy: &'a mut Option<&mut [u32]>) -> &'a [u32] {
    let Some(copy) = copy else { return words };
    copy[..words.len()].copy_from_slice(words);
    copy
}

fn repeated(bits: u32, strip: &mut [u32]) -> &[u32] {
    strip.fill(bits);
    strip
}

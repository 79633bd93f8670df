//! Walks a band tile by tile and row by row, and calls the loops that each row needs.
#![allow(unsafe_code)]

use std::ops::Range;

use matbake_ir::cpu::{BandKernel, Block, LANES, Plane, Rows};
use matbake_ir::{BackendError, Parallelism, PlaneId};

use crate::Generator;
use crate::code::{Call, Code, Function};
use crate::plan::{Home, Plan};

/// A plan and the machine code that was generated from it.
pub(crate) struct CompiledPass {
    plan: Plan,
    code: Code,
    /// For each loop.
    constants: Vec<Vec<Block>>,
    spill_words: usize,
    /// The size of the code and its constants.
    code_bytes: usize,
    planes_read: Vec<PlaneId>,
}

impl CompiledPass {
    pub fn new(plan: Plan, generator: &dyn Generator, parallelism: Parallelism) -> Result<Self, BackendError> {
        let functions = parallelism.map(&plan.loops, |body| generator.function(&plan, body));
        let functions: Vec<Function> = functions.into_iter().collect::<Result<_, _>>()?;
        let spill_words = functions.iter().map(|function| function.spill_words).max().unwrap_or(0);
        // The code reaches its strips and tables by 32-bit offsets.
        let reached = [plan.strips * plan.stride(), plan.columns(0).len(), plan.row(0).len(), spill_words];
        if reached.into_iter().any(|words| words > i32::MAX as usize / 4) {
            return Err(BackendError::Failed("the pass keeps too many values to compile".into()));
        }
        let mut planes_read: Vec<PlaneId> = plan.kernel().steps.iter().filter_map(|step| step.op().plane()).collect();
        planes_read.sort_unstable();
        planes_read.dedup();
        let code_bytes = functions.iter().map(|made| made.bytes.len() + size_of_val(&made.constants[..])).sum();
        let code = Code::load(&functions, generator.convention())?;
        let constants = functions.into_iter().map(|function| function.constants).collect();
        Ok(Self { plan, code, constants, spill_words, code_bytes, planes_read })
    }

    fn scratch_words(&self) -> usize {
        // One more strip holds a stored value that is the same along the row.
        (self.plan.strips + 1) * self.plan.stride() + self.spill_words
    }

    /// The address of every table, and of every plane that the pass reads.
    fn sources(&self, planes: &[Option<Plane>]) -> Vec<*const u32> {
        let program = &self.plan.program;
        let mut sources: Vec<*const u32> = program.tables().iter().map(|table| table.entries.as_ptr()).collect();
        sources.resize(program.tables().len() + program.planes().len(), std::ptr::null());
        for &id in &self.planes_read {
            let plane = Plane::get(planes, id);
            assert_eq!(plane.size(), program.planes()[id.index()].size, "the code has the plane's size built in");
            sources[self.plan.source(id)] = plane.texels().as_ptr();
        }
        sources
    }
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
        let (plan, kernel) = (&self.plan, self.plan.kernel());
        let (width, stride) = (kernel.size.width as usize, plan.stride());
        assert!(rows.end <= kernel.size.height);
        let (strips, rest) = Block::lanes_mut(scratch).split_at_mut(plan.strips * stride);
        let (spare, spills) = rest.split_at_mut(stride);
        let sources = self.sources(planes);

        for (tile, left) in (0..width).step_by(plan.tile).enumerate() {
            let (columns, right) = (plan.columns(tile), width.min(left + plan.tile));
            for (band_row, y) in (rows.start as usize..rows.end as usize).enumerate() {
                let row = plan.row(y);
                let mut call = Call {
                    strips: strips.as_mut_ptr(),
                    spills: spills.as_mut_ptr(),
                    columns: columns.as_ptr(),
                    row: row.as_ptr(),
                    constants: std::ptr::null(),
                    sources: sources.as_ptr(),
                    left,
                    right,
                    y,
                };
                for stage in &plan.stages {
                    if band_row > 0 && stage.changes.as_ref().is_some_and(|changes| !changes.contains(y)) {
                        continue;
                    }
                    for number in stage.loops.clone() {
                        call.constants = self.constants[number].as_ptr().cast();
                        // SAFETY: the loop was generated from `plan`, by a backend that first found
                        // its instructions on this processor, and these are its own constants.
                        // - It steps from `left` while below `right`, by a divisor of the tile's width,
                        //   so it stays within one tile's width of the start of each strip.
                        // - It touches only the strips and row slots that `plan.homes` names, and
                        //   `strips`, `columns` and `row` are sliced to hold them all, aligned to 16.
                        // - It limits every table index and plane coordinate itself, whatever the range
                        //   analysis found, to the sizes that `sources` checked. A tap starts at a
                        //   column and row inside the plane, as `left < right <= width` and
                        //   `y < height`, and reads no further than the row's padding.
                        // - It writes only to `strips` and to `spill_words` of `spills`, which are
                        //   borrowed exclusively.
                        unsafe { self.code.call(number, &call) };
                    }
                }
                for (target, store) in stores.iter_mut().zip(&kernel.stores) {
                    let values = match plan.homes[store.value.index()] {
                        Home::Strip(slot) => &strips[slot * stride..],
                        Home::Column(slot) => &columns[slot * stride..],
                        Home::Row(slot) => repeated(row[slot], spare),
                        Home::Constant(bits) => repeated(bits, spare),
                        Home::Nowhere => unreachable!("a stored value has a home"),
                    };
                    target.write(left, band_row, &values[..right - left]);
                }
            }
        }
    }
}

fn repeated(bits: u32, strip: &mut [u32]) -> &[u32] {
    strip.fill(bits);
    strip
}

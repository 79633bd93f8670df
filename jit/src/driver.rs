//! Walks a band tile by tile and row by row, and calls the loops that each row needs.
#![allow(unsafe_code)]

use std::ops::Range;

use matbake_ir::cpu::{BandKernel, Block, LANES, Plane, Rows};
use matbake_ir::{BackendError, Parallelism, PlaneId};

use crate::code::Code;
use crate::cranelift::Generator;
use crate::plan::{Home, Plan};

/// A plan and the machine code that was generated from it.
pub(crate) struct CompiledPass {
    plan: Plan,
    code: Code,
    code_bytes: usize,
    planes_read: Vec<PlaneId>,
}

impl CompiledPass {
    pub fn new(plan: Plan, generator: &Generator, parallelism: Parallelism) -> Result<Self, BackendError> {
        // The code reaches its strips and tables by 32-bit offsets.
        if (plan.strips * plan.stride()).max(plan.columns(0).len()).max(plan.row(0).len()) > i32::MAX as usize / 4 {
            return Err(BackendError::Failed("the pass keeps too many values to compile".into()));
        }
        let functions = parallelism.map(&plan.loops, |body| generator.machine_code(&plan, body));
        let functions: Vec<Vec<u8>> = functions.into_iter().collect::<Result<_, _>>()?;
        let mut planes_read: Vec<PlaneId> = plan.kernel().steps.iter().filter_map(|step| step.op().plane()).collect();
        planes_read.sort_unstable();
        planes_read.dedup();
        let code_bytes = functions.iter().map(Vec::len).sum();
        Ok(Self { code: Code::load(generator.isa(), &functions)?, plan, code_bytes, planes_read })
    }

    fn scratch_words(&self) -> usize {
        // One more strip holds a stored value that is the same along the row.
        (self.plan.strips + 1) * self.plan.stride()
    }

    /// The address of every table, and of every plane that the pass reads.
    fn sources(&self, planes: &[Option<Plane>]) -> Vec<*const u32> {
        let program = &self.plan.program;
        let mut sources: Vec<*const u32> = program.tables().iter().map(|table| table.entries.as_ptr()).collect();
        sources.resize(program.tables().len() + program.planes().len(), std::ptr::null());
        for &id in &self.planes_read {
            let plane = Plane::get(planes, id);
            assert_eq!(plane.size(), program.planes()[id.index()].size, "the code has the plane's size built in");
            sources[program.tables().len() + id.index()] = plane.texels().as_ptr();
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
        let (strips, spare) = Block::lanes_mut(scratch).split_at_mut(plan.strips * stride);
        let sources = self.sources(planes);

        for (tile, left) in (0..width).step_by(plan.tile).enumerate() {
            let (columns, right) = (plan.columns(tile), width.min(left + plan.tile));
            for (band_row, y) in (rows.start as usize..rows.end as usize).enumerate() {
                let row = plan.row(y);
                for stage in &plan.stages {
                    if band_row > 0 && stage.changes.as_ref().is_some_and(|changes| !changes.contains(y)) {
                        continue;
                    }
                    for entry in &self.code.entries()[stage.loops.clone()] {
                        // SAFETY: `entry` was generated from `plan`, and `self.code` keeps it alive.
                        // - It steps from `left` while below `right`, by a divisor of the tile's width,
                        //   so it stays within one tile's width of the start of each strip.
                        // - It touches only the strips and row slots that `plan.homes` names, and
                        //   `strips`, `columns` and `row` are sliced to hold them all, aligned to 16.
                        // - It limits every table index and plane coordinate itself, whatever the range
                        //   analysis found, to the sizes that `sources` checked. A tap starts at a
                        //   column and row inside the plane, as `left < right <= width` and
                        //   `y < height`, and reads no further than the row's padding.
                        // - It writes only to `strips`, which is borrowed exclusively.
                        unsafe {
                            entry(strips.as_mut_ptr(), columns.as_ptr(), row.as_ptr(), sources.as_ptr(), left, right, y)
                        };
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

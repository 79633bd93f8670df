//! A strip of texels at a time, so that each op is one vectorised loop.

mod registers;

use std::ops::Range;

use matbake_ir::cpu::{BandKernel, Block, LANES, Plane, Rows, Runner};
use matbake_ir::parameters::compile_with_prologue;
use matbake_ir::{Backend, BackendError, Executable, Kernel, LoopSpan, Op, Parallelism, Value, Verified};

use self::registers::{Decoded, Registers};

/// Long enough to spread the cost of dispatching an op, and short enough for the first-level cache.
const STRIP_BLOCKS: usize = 8;

/// The backend that interprets strips of texels. It runs wherever Rust does.
#[derive(Clone, Copy, Debug, Default)]
pub struct Interpreter;

impl Backend for Interpreter {
    fn name(&self) -> &str {
        "interp"
    }

    fn runs_nested_loops(&self) -> bool {
        true
    }

    fn compile(&self, program: &Verified, _: Parallelism) -> Result<Box<dyn Executable>, BackendError> {
        compile_with_prologue(program, |program| {
            let compile = |pass: usize| {
                let kernel = &program.kernels()[pass];
                let blocks = (kernel.size.width as usize).div_ceil(LANES).min(STRIP_BLOCKS);
                Ok(Strips { program: program.clone(), pass, registers: Registers::allocate(kernel), blocks })
            };
            Ok(Box::new(Runner::new(program, compile)?))
        })
    }
}

struct Strips {
    program: Verified,
    pass: usize,
    registers: Registers,
    blocks: usize,
}

/// Where a strip lies: its first texel, and its length in blocks.
#[derive(Clone, Copy)]
struct Place {
    x: u32,
    y: u32,
    blocks: usize,
}

impl Strips {
    fn kernel(&self) -> &Kernel {
        &self.program.kernels()[self.pass]
    }

    /// Runs these steps, among which are these loops.
    fn body(
        &self,
        steps: Range<usize>,
        loops: &[LoopSpan],
        place: Place,
        planes: &[Option<Plane>],
        file: &mut [Vec<Block>],
    ) {
        let mut done = steps.start;
        for span in loops {
            self.steps(done..span.body.start, place, planes, file);
            for round in 1..=span.rounds {
                let lanes = |mask: Value| Block::lanes(&file[self.registers.of(mask.index())][..place.blocks]);
                if span.active.is_some_and(|active| lanes(active).iter().fold(0, |any, lane| any | lane) == 0) {
                    break;
                }
                self.body(span.body.start..span.nexts.end, &span.inner, place, planes, file);
                file[self.registers.of(span.counter.index())].fill(Block::splat(round));
                self.swap_carries_and_nexts(span, file);
            }
            self.swap_carries_and_nexts(span, file);
            done = span.nexts.end;
        }
        self.steps(done..steps.end, place, planes, file);
    }

    fn swap_carries_and_nexts(&self, span: &LoopSpan, file: &mut [Vec<Block>]) {
        for (carry, next) in span.carries.clone().zip(span.nexts.clone()) {
            file.swap(self.registers.of(carry), self.registers.of(next));
        }
    }

    fn steps(&self, steps: Range<usize>, place: Place, planes: &[Option<Plane>], file: &mut [Vec<Block>]) {
        for &Decoded { op, guards, result: register, operands } in &self.registers.steps[steps] {
            if matches!(op, Op::Const(..)) {
                continue;
            }
            let mut result = std::mem::take(&mut file[register]);
            let out = &mut result[..place.blocks];
            let args = operands.map(|operand| &file[operand][..]);
            match op {
                Op::Alu(alu) => alu.eval_strip(guards, args, out),
                op => {
                    for (at, out) in out.iter_mut().enumerate() {
                        let [a, b] = [args[0], args[1]].map(|strip| block(strip, at));
                        self.fetch(op, [place.x + (at * LANES) as u32, place.y], [a, b], planes, out);
                    }
                }
            }
            file[register] = result;
        }
    }

    /// One block of an op that is not arithmetic.
    fn fetch(&self, op: Op, texel: [u32; 2], [a, b]: [&Block; 2], planes: &[Option<Plane>], out: &mut Block) {
        match op {
            Op::X => out.0 = std::array::from_fn(|lane| texel[0] + lane as u32),
            Op::Y => *out = Block::splat(texel[1]),
            Op::Lookup(table) => self.program.tables()[table.index()].lookup_block(a, out),
            Op::Load(plane) if self.program.program().parameter_plane() == Some(plane) => {
                *out = Block::splat(Plane::get(planes, plane).load(a.0[0], 0));
            }
            Op::Load(plane) => {
                let plane = Plane::get(planes, plane);
                out.0 = std::array::from_fn(|lane| plane.load(a.0[lane], b.0[lane]));
            }
            Op::Tap(plane) => out.0.copy_from_slice(&Plane::get(planes, plane).tap(texel, [a.0[0], b.0[0]])[..LANES]),
            Op::Loop(_) => *out = Block::splat(0),
            Op::Carry | Op::Next => *out = *b,
            Op::Const(..) | Op::Alu(_) => {}
        }
    }
}

/// A constant's register is one block, which stands for all of them.
fn block(strip: &[Block], at: usize) -> &Block {
    &strip[at.min(strip.len() - 1)]
}

impl BandKernel for Strips {
    type Scratch = Vec<Vec<Block>>;

    fn scratch(&self) -> Self::Scratch {
        let register = |constant: &Option<u32>| match *constant {
            Some(bits) => vec![Block::splat(bits)],
            None => vec![Block::splat(0); self.blocks],
        };
        self.registers.constants.iter().map(register).collect()
    }

    fn memory(&self, threads: usize) -> u64 {
        let blocks: usize = self.registers.constants.iter().map(|constant| constant.map_or(self.blocks, |_| 1)).sum();
        (threads * blocks * size_of::<Block>()) as u64
    }

    fn run(&self, file: &mut Self::Scratch, rows: Range<u32>, planes: &[Option<Plane>], stores: &mut [Rows<'_>]) {
        let width = self.kernel().size.width as usize;
        for (row, y) in rows.enumerate() {
            for x in (0..width).step_by(self.blocks * LANES) {
                let blocks = (width - x).div_ceil(LANES).min(self.blocks);
                let place = Place { x: x as u32, y, blocks };
                self.body(0..self.kernel().steps.len(), &self.kernel().loops, place, planes, file);
                for (rows, store) in stores.iter_mut().zip(&self.kernel().stores) {
                    let strip = &file[self.registers.of(store.value.index())];
                    for at in 0..blocks {
                        rows.write(x + at * LANES, row, &block(strip, at).0);
                    }
                }
            }
        }
    }
}

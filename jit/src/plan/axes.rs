//! Finds the values that depend on one axis at most, and computes them.

use matbake_ir::cpu::{Block, LANES};
use matbake_ir::{Kernel, Op, Step, Value, Verified};

use super::{Home, Rate, WIDEST_VECTOR, stride};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Depends {
    Constant(u32),
    Column,
    Row,
    /// On both axes, or on something that is known only while the pass runs.
    More,
}

pub(super) struct Axes {
    pub depends: Vec<Depends>,
    /// Whether each value is the same all along a row.
    pub level: Vec<bool>,
    /// The column values that loops or stores read.
    pub columns: Vec<Value>,
    /// The row values that loops or stores read.
    pub rows: Vec<Value>,
}

impl Axes {
    pub fn classify(program: &Verified, kernel: &Kernel, most_bytes: usize) -> Self {
        let axes = Self::hoisting(program, kernel, [true; 2]);
        let fits = |axis: Depends, kept: &[Value], side: u32| {
            let working = axes.depends.iter().filter(|&&depends| depends == axis).count() * size_of::<Block>();
            working + kept.len() * side as usize * 4 <= most_bytes
        };
        match [
            fits(Depends::Column, &axes.columns, kernel.size.width),
            fits(Depends::Row, &axes.rows, kernel.size.height),
        ] {
            [true, true] => axes,
            hoist => Self::hoisting(program, kernel, hoist),
        }
    }

    fn hoisting(program: &Verified, kernel: &Kernel, hoist: [bool; 2]) -> Self {
        let mut depends: Vec<Depends> = Vec::with_capacity(kernel.steps.len());
        let (mut read, mut level) = (vec![false; kernel.steps.len()], Vec::with_capacity(kernel.steps.len()));
        for step in &kernel.steps {
            let own = dependence(program, step, &depends, hoist);
            if own == Depends::More {
                step.args().iter().for_each(|arg| read[arg.index()] = true);
            }
            depends.push(own);
            let is_plain = matches!(step.op(), Op::Const(..) | Op::Y | Op::Loop(_) | Op::Alu(_) | Op::Lookup(_));
            level.push(is_plain && step.args().iter().all(|arg| level[arg.index()]));
        }
        kernel.stores.iter().for_each(|store| read[store.value.index()] = true);
        let kept = |axis: Depends| {
            (0..depends.len()).filter(|&at| read[at] && depends[at] == axis).map(|at| Value(at as u32)).collect()
        };
        Self { columns: kept(Depends::Column), rows: kept(Depends::Row), depends, level }
    }

    pub fn homes(&self) -> Vec<Home> {
        let constant = |depends: &Depends| {
            if let Depends::Constant(bits) = *depends { Home::Constant(bits) } else { Home::Nowhere }
        };
        let mut homes: Vec<Home> = self.depends.iter().map(constant).collect();
        self.columns.iter().zip(0..).for_each(|(value, slot)| homes[value.index()] = Home::Column(slot));
        self.rows.iter().zip(0..).for_each(|(value, slot)| homes[value.index()] = Home::Row(slot));
        homes
    }

    pub fn rates(&self) -> impl Iterator<Item = Rate> {
        self.depends.iter().map(|depends| match depends {
            Depends::Constant(_) => Rate::Constant,
            Depends::Column => Rate::Column,
            Depends::Row => Rate::Row,
            Depends::More => Rate::Texel,
        })
    }

    pub fn row_table(&self, program: &Verified, kernel: &Kernel) -> Vec<u32> {
        let (height, slots) = (kernel.size.height as usize, self.rows.len());
        let mut table = vec![0; height * slots];
        self.evaluate(program, kernel, Depends::Row, |top, slot, block| {
            for (y, &bits) in (top..height).zip(&block.0) {
                table[y * slots + slot] = bits;
            }
        });
        table
    }

    pub fn column_table(&self, program: &Verified, kernel: &Kernel, tile: usize) -> Vec<Block> {
        let (width, slots) = (kernel.size.width as usize, self.columns.len());
        let mut table = vec![Block::splat(0); (width.div_ceil(tile) * slots * stride(tile)).div_ceil(LANES)];
        let words = Block::lanes_mut(&mut table);
        self.evaluate(program, kernel, Depends::Column, |left, slot, block| {
            for (x, piece) in (left..width).step_by(WIDEST_VECTOR).zip(block.0.chunks(WIDEST_VECTOR)) {
                words[(x / tile * slots + slot) * stride(tile) + x % tile..][..WIDEST_VECTOR].copy_from_slice(piece);
            }
        });
        table
    }

    /// Computes an axis's values a block at a time, and hands `keep` the first position, the slot
    /// and the block of each one that is read. Lanes past the edge repeat the last position.
    fn evaluate(&self, program: &Verified, kernel: &Kernel, axis: Depends, mut keep: impl FnMut(usize, usize, &Block)) {
        let (side, kept) =
            if axis == Depends::Row { (kernel.size.height, &self.rows) } else { (kernel.size.width, &self.columns) };
        let mut places = vec![0; self.depends.len()];
        let (mut blocks, mut steps) = (vec![Block::splat(0)], Vec::new());
        for (at, step) in kernel.steps.iter().enumerate().filter(|&(at, _)| self.depends[at] == axis) {
            let mut operands = [0; 3];
            for (operand, arg) in operands.iter_mut().zip(step.args()) {
                if let (Depends::Constant(bits), 0) = (self.depends[arg.index()], places[arg.index()]) {
                    places[arg.index()] = blocks.len();
                    blocks.push(Block::splat(bits));
                }
                *operand = places[arg.index()];
            }
            places[at] = blocks.len();
            blocks.push(Block::splat(0));
            steps.push((step, operands, places[at]));
        }

        for first in (0..side).step_by(LANES) {
            for &(step, operands, place) in &steps {
                let (earlier, out) = blocks.split_at_mut(place);
                match step.op() {
                    Op::Alu(alu) => alu.eval_strip(step.guards, operands.map(|at| &earlier[at..=at]), &mut out[..1]),
                    Op::Lookup(table) => {
                        program.tables()[table.index()].lookup_block(&earlier[operands[0]], &mut out[0])
                    }
                    _ => out[0].0 = std::array::from_fn(|lane| (first + lane as u32).min(side - 1)),
                }
            }
            for (slot, value) in kept.iter().enumerate() {
                keep(first as usize, slot, &blocks[places[value.index()]]);
            }
        }
    }
}

fn dependence(program: &Verified, step: &Step, earlier: &[Depends], [columns, rows]: [bool; 2]) -> Depends {
    let mut constants = [0; 3];
    let mut axis = None;
    for (constant, arg) in constants.iter_mut().zip(step.args()) {
        match earlier[arg.index()] {
            Depends::Constant(bits) => *constant = bits,
            other => axis = Some(if axis.is_none_or(|axis| axis == other) { other } else { Depends::More }),
        }
    }
    match (step.op(), axis) {
        (Op::Const(_, bits), _) => Depends::Constant(bits),
        (Op::X, _) => Depends::Column,
        (Op::Y, _) => Depends::Row,
        (Op::Alu(alu), None) => Depends::Constant(alu.eval(step.guards, constants)),
        (Op::Lookup(table), None) => Depends::Constant(program.tables()[table.index()].lookup(constants[0])),
        (Op::Alu(_) | Op::Lookup(_), Some(Depends::Column)) if columns => Depends::Column,
        (Op::Alu(_) | Op::Lookup(_), Some(Depends::Row)) if rows => Depends::Row,
        _ => Depends::More,
    }
}

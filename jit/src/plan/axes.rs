//! Hoists the values that depend on one axis at most out of the loops, and computes them into tables.

use matbake_ir::cpu::{Block, LANES};
use matbake_ir::{Axes, Kernel, Op, Step, Value, Verified};

use super::{Home, Rate, WIDEST_VECTOR, stride};

/// Which values of a pass the planner computes itself.
pub(super) struct Hoisted {
    /// For each value. All that is left to the loops has [`Rate::Texel`] here.
    pub rates: Vec<Rate>,
    /// The column values that loops or stores read.
    pub columns: Vec<Value>,
    /// The row values that loops or stores read.
    pub rows: Vec<Value>,
    /// The reads of parameters, each with its parameter's number. The loops find them after the row values.
    pub parameters: Vec<(Value, u32)>,
}

impl Hoisted {
    /// An axis whose values would take more than `most_bytes` is left to the loops.
    pub fn new(program: &Verified, kernel: &Kernel, most_bytes: usize) -> Self {
        let hoisted = Self::along(program, kernel, [true; 2]);
        let fits = |axis: Rate, kept: &[Value], side: u32| {
            let working = hoisted.rates.iter().filter(|&&rate| rate == axis).count() * size_of::<Block>();
            working + kept.len() * side as usize * 4 <= most_bytes
        };
        match [
            fits(Rate::Column, &hoisted.columns, kernel.size.width),
            fits(Rate::Row, &hoisted.rows, kernel.size.height),
        ] {
            [true, true] => hoisted,
            axes => Self::along(program, kernel, axes),
        }
    }

    fn along(program: &Verified, kernel: &Kernel, [columns, rows]: [bool; 2]) -> Self {
        // The loops cannot compute the coordinates themselves, so those are always hoisted.
        let rate = |step: &Step| match step.dependence.axes() {
            _ if step.constant.is_some() || program.parameter_of(kernel, step).is_some() => Rate::Constant,
            Axes::Column if columns || step.op() == Op::X => Rate::Column,
            Axes::Row if rows || step.op() == Op::Y => Rate::Row,
            _ => Rate::Texel,
        };
        let rates: Vec<Rate> = kernel.steps.iter().map(rate).collect();
        let mut is_read = vec![false; rates.len()];
        for (step, _) in kernel.steps.iter().zip(&rates).filter(|&(_, &rate)| rate == Rate::Texel) {
            step.args().iter().for_each(|arg| is_read[arg.index()] = true);
        }
        kernel.stores.iter().for_each(|store| is_read[store.value.index()] = true);
        let kept = |axis: Rate| {
            (0..rates.len()).filter(|&at| is_read[at] && rates[at] == axis).map(|at| Value(at as u32)).collect()
        };
        let parameter = |(step, at): (&Step, u32)| Some((Value(at), program.parameter_of(kernel, step)? as u32));
        let parameters = kernel.steps.iter().zip(0..).filter_map(parameter).collect();
        Self { columns: kept(Rate::Column), rows: kept(Rate::Row), parameters, rates }
    }

    /// The home of each hoisted value that is read. The others have none yet.
    pub fn homes(&self, kernel: &Kernel) -> Vec<Home> {
        let mut homes: Vec<Home> =
            kernel.steps.iter().map(|step| step.constant.map_or(Home::Nowhere, Home::Constant)).collect();
        self.columns.iter().zip(0..).for_each(|(value, slot)| homes[value.index()] = Home::Column(slot));
        let in_rows = self.rows.iter().chain(self.parameters.iter().map(|(value, _)| value));
        in_rows.zip(0..).for_each(|(value, slot)| homes[value.index()] = Home::Row(slot));
        homes
    }

    pub fn row_table(&self, program: &Verified, kernel: &Kernel) -> Vec<u32> {
        let (height, slots) = (kernel.size.height as usize, self.rows.len());
        let mut table = vec![0; height * slots];
        self.evaluate(program, kernel, Rate::Row, |top, slot, block| {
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
        self.evaluate(program, kernel, Rate::Column, |left, slot, block| {
            for (x, piece) in
                (left..width.next_multiple_of(tile)).step_by(WIDEST_VECTOR).zip(block.0.chunks(WIDEST_VECTOR))
            {
                words[(x / tile * slots + slot) * stride(tile) + x % tile..][..WIDEST_VECTOR].copy_from_slice(piece);
            }
        });
        table
    }

    /// Computes an axis's values a block at a time, and hands `keep` the first position, the slot
    /// and the block of each one that is read. Lanes past the edge repeat the last position.
    fn evaluate(&self, program: &Verified, kernel: &Kernel, axis: Rate, mut keep: impl FnMut(usize, usize, &Block)) {
        let (side, kept) =
            if axis == Rate::Row { (kernel.size.height, &self.rows) } else { (kernel.size.width, &self.columns) };
        let mut places = vec![0; self.rates.len()];
        let (mut blocks, mut steps) = (vec![Block::splat(0)], Vec::new());
        for (at, step) in kernel.steps.iter().enumerate().filter(|&(at, _)| self.rates[at] == axis) {
            let mut operands = [0; 3];
            for (operand, arg) in operands.iter_mut().zip(step.args()) {
                if let (Some(bits), 0) = (kernel.step(*arg).constant, places[arg.index()]) {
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

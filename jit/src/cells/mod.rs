//! Computes once for each lattice cell what the planner cannot hoist.
//!
//! A noise divides the image into the cells of a lattice, and most of its work, the hashes and
//! gradients, is the same all over a cell. The planner finds that out for an upright lattice. Under a
//! warp or a turn, though, a texel's cell depends on both axes, and the work would be done at every texel.
//!
//! It still depends on nothing besides the cell: on one or two whole numbers, usually floors, for which
//! the range analysis allows only so many values. Such a number is a *key*, and all the combinations of one
//! or two keys are a *grid*. Where a grid is small beside the image, a small pass of its own computes the values for
//! every cell before the bake, and the real pass reads them from tables. This is memoisation too, so no
//! bit changes.

mod fill;
mod find;

use matbake_ir::{Alu, BackendError, Kernel, Op, Pass, Program, Table, TableId, Target, Value, Verified};
use rustc_hash::FxHashMap;

use self::fill::{Key, with_float};
pub(crate) use self::find::Prices;
use self::find::Tabulation;

/// The texels of each output of a program.
pub(crate) type Evaluate<'a> = &'a dyn Fn(&Verified) -> Result<Vec<Vec<u32>>, BackendError>;

/// The program with tables wherever they pay. Its passes, planes and outputs are the same.
pub(crate) fn tabulated(program: &Verified, prices: Prices, evaluate: Evaluate<'_>) -> Result<Verified, BackendError> {
    let tabulations: Vec<Tabulation> = program.kernels().iter().map(|kernel| Tabulation::new(kernel, prices)).collect();
    if tabulations.iter().all(|tabulation| tabulation.grids.is_empty()) {
        return Ok(program.clone());
    }
    let mut filling = Program::default();
    filling.tables = program.tables().to_vec();
    // One noise is often read at many coordinates. Equal grids are filled once, and share their tables.
    let (mut firsts, mut types, mut distinct) = (Vec::new(), Vec::new(), FxHashMap::default());
    for (kernel, tabulation) in program.kernels().iter().zip(&tabulations) {
        for grid in &tabulation.grids {
            firsts.push(*distinct.entry(&grid.filling).or_insert_with_key(|pass| {
                let first = types.len();
                types.extend(grid.kept.iter().map(|&value| kernel.step(value).ty));
                let stores = filling.passes.push_mut(Pass::clone(pass)).stores.iter_mut().zip(first..);
                stores.for_each(|(store, number)| store.target = Target::Output(number.to_string()));
                (program.tables().len() + first) as u32
            }));
        }
    }
    let (mut result, mut firsts) = (program.program().clone(), firsts.into_iter());
    let filled = types.into_iter().zip(evaluate(&verified(filling)?)?);
    result.tables.extend(filled.map(|(ty, entries)| Table { ty, entries: entries.into() }));

    for ((pass, kernel), tabulation) in result.passes.iter_mut().zip(program.kernels()).zip(&tabulations) {
        let mut tables = FxHashMap::default();
        for ((number, grid), first) in tabulation.grids.iter().enumerate().zip(&mut firsts) {
            tables.extend(grid.kept.iter().zip(first..).map(|(&value, table)| (value, (number, TableId(table)))));
        }
        if !tables.is_empty() {
            *pass = reading_pass(kernel, tabulation, &tables);
        }
    }
    verified(result)
}

/// About how many plain ops each step takes the time of, once there are tables.
pub(crate) fn costs(kernel: &Kernel, prices: Prices) -> Vec<usize> {
    let tabulation = Tabulation::new(kernel, prices);
    let mut costs: Vec<usize> = kernel
        .steps
        .iter()
        .zip(tabulation.needed)
        .map(|(step, needed)| if needed { step.cpu_cost() as usize } else { 0 })
        .collect();
    tabulation.grids.iter().flat_map(|grid| &grid.kept).for_each(|value| costs[value.index()] = prices.read / 4);
    costs
}

fn verified(program: Program) -> Result<Verified, BackendError> {
    program.verify().map_err(|error| BackendError::Failed(format!("tabulating broke the program: {error}")))
}

/// The pass, with each value in `tables` read from there, by its grid's number and its table.
fn reading_pass(kernel: &Kernel, tabulation: &Tabulation, tables: &FxHashMap<Value, (usize, TableId)>) -> Pass {
    let (mut pass, mut cells) = (Pass::new(kernel.size), FxHashMap::default());
    let mut moved = vec![Value(0); kernel.steps.len()];
    for (at, step) in kernel.steps.iter().enumerate().filter(|&(at, _)| tabulation.needed[at]) {
        if step.op() == Op::Next {
            // A cell's number may have been worked out in the loop that ends here.
            cells.clear();
        }
        moved[at] = match tables.get(&Value(at as u32)) {
            Some(&(grid, table)) => {
                let cell =
                    *cells.entry(grid).or_insert_with(|| cell_number(&mut pass, &tabulation.grids[grid].keys, &moved));
                pass.push(Op::Lookup(table), &[cell])
            }
            None => pass.push(step.op(), step.inst.map_args(|arg| moved[arg.index()]).args()),
        };
    }
    pass.stores = kernel.stores.clone();
    pass.stores.iter_mut().for_each(|store| store.value = moved[store.value.index()]);
    pass
}

/// Row by row. The floats are small and whole, so the sums are exact.
fn cell_number(pass: &mut Pass, keys: &[Key], moved: &[Value]) -> Value {
    let mut from_zero = |key: &Key| match moved[key.value.index()] {
        value if key.least == 0.0 => value,
        value => with_float(pass, Alu::Sub, value, key.least),
    };
    let mut number = from_zero(&keys[0]);
    if let Some(row) = keys.get(1).map(from_zero) {
        let row = with_float(pass, Alu::Mul, row, keys[0].count as f32);
        number = pass.push(Op::Alu(Alu::Add), &[row, number]);
    }
    pass.push(Op::Alu(Alu::ToI32), &[number])
}

//! Programs with run-time parameters. Each is compiled once, and must give the folded program's bits in every trial.

use matbake_ir::{Alu, Backend, BackendError, Bounds, Collector, Op, Parallelism, Size, Table, Type, Verified, domain};

use crate::compare::compile;
use crate::fault::Fault;
use crate::generate::random_open_program;
use crate::raw_builder::RawBuilder;

const RANDOM_PROGRAMS: u64 = 6;
const UNIT: Bounds = Bounds::new(0.0, 1.0);
const SIGNED: Bounds = Bounds::new(-8.0, 8.0).no_finer_than(1e-6);
const ANY: Bounds = Bounds::new(-domain::LARGEST, domain::LARGEST);

pub(super) fn cases() -> Vec<(String, Verified)> {
    let written = [("ops", ops()), ("rates", rates()), ("passes", passes()), ("many", many())];
    let written = written.into_iter().map(|(name, program)| (format!("parameters/{name}"), program));
    let random =
        (0..RANDOM_PROGRAMS).map(|case| (format!("parameters/random/{case}"), random_open_program(0, 14 + case)));
    written.chain(random).collect()
}

/// Every op on floats, with a parameter as either operand and as both.
fn ops() -> Verified {
    let s = RawBuilder::new(Size::new(19, 3));
    let read = s.parameters(&[UNIT, SIGNED, ANY, ANY]);
    let texel = s.with_float(Alu::Sub, s.fraction(s.noise(0)), 0.5);
    for &alu in Alu::ALL.iter().filter(|alu| alu.operands().iter().all(|&ty| ty == Type::F32)) {
        let pairs = (0..4).flat_map(|at| [[read(at), texel], [texel, read(at)], [read(at), read((at + 1) % 4)]]);
        s.output(alu.name(), s.checksum(pairs.map(|operands| s.alu(alu, &operands))));
    }
    drop(read);
    s.finish()
}

/// Parameters that are stored as they are, and that meet columns, rows, lattice cells, masks and tables.
fn rates() -> Verified {
    let s = RawBuilder::new(Size::new(261, 35));
    let read = s.parameters(&[UNIT, SIGNED, SIGNED]);
    let scaled = |whole, number| s.alu(Alu::Mul, &[s.alu(Alu::FromI32, &[whole]), read(number)]);
    let (column, row) = (scaled(s.x(), 0), scaled(s.y(), 1));
    s.output("itself", read(1));
    s.output("derived", s.alu(Alu::Div, &[s.alu(Alu::Sqrt, &[read(0)]), read(2)]));
    s.output("column", column);
    s.output("row", row);
    s.output("band", scaled(s.alu(Alu::IAdd, &[s.x(), s.with_int(Alu::Shr, s.y(), 3)]), 2));

    let warped = s.with_float(Alu::Mul, s.alu(Alu::Add, &[column, row]), 0.01);
    let hash = s.fraction(s.scramble(s.alu(Alu::ToI32, &[s.alu(Alu::Floor, &[warped])])));
    s.output("cell", s.alu(Alu::Mul, &[hash, read(1)]));
    s.output("chosen", s.alu(Alu::Select, &[s.alu(Alu::Lt, &[read(1), read(2)]), column, row]));
    let entry = s.lookup(Table::floats([3.0, -2.0, 0.5]), s.alu(Alu::ToI32, &[read(2)]));
    s.output("entry", s.checksum([s.alu(Alu::Add, &[entry, column]), s.scramble(s.as_int(read(0)))]));
    drop(read);
    s.finish()
}

/// Parameters beside an input plane, in a loop, as the place of a load, and in passes of two sizes.
fn passes() -> Verified {
    let size = Size::new(37, 34);
    let s = RawBuilder::new(size);
    let given = s.input(size, Type::F32);
    let read = s.parameters(&[UNIT, SIGNED, ANY, UNIT]);
    let sums = s.repeat(3, &[read(1)], |round, carries| {
        let weight = s.alu(Alu::Mul, &[s.alu(Alu::FromI32, &[round]), s.with_float(Alu::Add, read(0), 0.25)]);
        let tap = s.push(Op::Tap(given), &[round, s.int(1)]);
        vec![s.alu(Alu::Add, &[carries[0], s.alu(Alu::Mul, &[tap, weight])])]
    });
    let blurred = s.plane(sums[0]);
    s.begin_pass(Size::new(9, 5));
    let column = s.alu(Alu::ToI32, &[s.with_float(Alu::Mul, read(3), 40.0)]);
    s.output("loaded", s.alu(Alu::Add, &[s.push(Op::Load(blurred), &[column, s.diagonal(7)]), read(3)]));
    drop(read);
    s.finish()
}

/// More parameters than there are registers, or lanes in a strip.
fn many() -> Verified {
    const COUNT: u32 = 150;
    let s = RawBuilder::new(Size::new(21, 2));
    let read = s.parameters(&[SIGNED; COUNT as usize]);
    let texel = s.fraction(s.noise(0));
    let term = |sum, number| s.alu(Alu::Add, &[s.alu(Alu::Mul, &[sum, texel]), read(number)]);
    s.output("polynomial", (0..COUNT).fold(texel, term));
    drop(read);
    s.finish()
}

/// A run must refuse a value outside a parameter's bounds, since guards were left out on that promise.
pub(super) fn refuses_stray_values(backend: &dyn Backend) -> Result<u64, Fault> {
    let s = RawBuilder::new(Size::new(4, 4));
    s.output("scaled", s.alu(Alu::Mul, &[s.parameters(&[SIGNED])(0), s.fraction(s.noise(0))]));
    let program = s.finish();
    let executable = compile(&program, backend, Parallelism::Inline)?;
    for stray in [8f32.next_up(), -9.0, 1e-7, f32::NAN] {
        if executable.run(&[&[stray.to_bits()]], &Collector::new(&program), Parallelism::Inline).is_ok() {
            return Err(BackendError::Failed(format!("it ran with {stray:?} for a parameter {SIGNED}")).into());
        }
    }
    Ok(0)
}

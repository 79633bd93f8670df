//! Constant propagation through planes.
//!
//! A plane is *flat* if it holds the same value at every texel, as when a filter's input is left at a
//! constant. Each read of a flat plane becomes that constant. If the reading pass then no longer depends
//! on the texel, its own planes are flat too, so a whole chain of filters can fold away.
//!
//! A filter's sums round, so a blur of 0.3 need not be 0.3. To keep the bits, the value is found by
//! running the pass's own ops once.

use rustc_hash::FxHashMap;

use crate::{Inst, Op, Pass, PlaneId, Program, Table, Target, Type, Value, Verified, VerifyError, domain};

/// What a filter makes of this plane if it is flat, but for rounding.
#[derive(Clone, Copy, Debug)]
pub enum OfFlat {
    /// The same value, as a blur does.
    Same(PlaneId),
    /// Zero, as a slope does.
    Zero(PlaneId),
}

/// The program with a constant for each read of a flat plane. Its outputs keep their bits.
pub fn folded(program: Verified) -> Result<Verified, VerifyError> {
    folded_through(program, &FxHashMap::default())
}

/// Also folds the planes in `filtered`, whose rounding may differ from texel to texel. That can move the last bits.
pub fn folded_through(program: Verified, filtered: &FxHashMap<PlaneId, OfFlat>) -> Result<Verified, VerifyError> {
    propagated(program.program(), filtered).map_or(Ok(program), |changed| changed.verify()?.optimised().verify())
}

/// Whether [`folded_through`] is sure to leave these stores of the last pass, by their positions, other than constant.
///
/// This takes a small part of the time. Folding keeps a pass's bits whatever the planes that are
/// not flat hold, so it cannot make a constant of a value that differs at two texels of made-up planes.
///
/// # Panics
/// It may if the program would not verify.
#[doc(hidden)]
pub fn surely_vary(program: &Program, filtered: &FxHashMap<PlaneId, OfFlat>, stores: &[usize]) -> bool {
    const SAMPLES: u32 = 8;
    let changed = propagated(program, filtered);
    let Some(pass) = changed.as_ref().unwrap_or(program).passes.last() else { return false };
    let stored = |sample: u32| {
        let bits = run_on_made_up_planes(pass, &program.tables, sample)?;
        // Without the sign, the two zeros count as one value.
        Some(Vec::from_iter(stores.iter().map(|&store| bits[pass.stores[store].value.index()] << 1)))
    };
    let Some(first) = stored(0) else { return false };
    let mut varies = vec![false; stores.len()];
    (1..SAMPLES).filter_map(stored).any(|other| {
        varies.iter_mut().zip(first.iter().zip(other)).for_each(|(varies, (&first, other))| *varies |= first != other);
        !varies.contains(&false)
    })
}

/// The bits of every instruction at one texel, where each plane holds noise from 0 to 1. A pass with a loop gives none.
fn run_on_made_up_planes(pass: &Pass, tables: &[Table], sample: u32) -> Option<Vec<u32>> {
    let mix = |bits: u32, more: u32| {
        let product = (bits ^ more).wrapping_add(1).wrapping_mul(0x9e37_79b1);
        product ^ product >> 15
    };
    let (x, y) = (mix(sample, 1) % pass.size.width, mix(mix(sample, 2), 3) % pass.size.height);
    let mut bits: Vec<u32> = Vec::with_capacity(pass.insts.len());
    for inst in &pass.insts {
        let operands = inst.operand_bits(|arg| bits[arg.index()]);
        bits.push(match inst.op() {
            Op::X => x,
            Op::Y => y,
            // Equal reads give equal bits, which is all that folding assumes of a plane.
            Op::Load(plane) | Op::Tap(plane) => {
                let noise = [plane.0, operands[0], operands[1]].into_iter().fold(sample, mix);
                ((noise >> 8) as f32 / (1 << 24) as f32).to_bits()
            }
            op => op.eval(operands, tables)?,
        });
    }
    Some(bits)
}

/// The program with a constant for each read of a flat plane, if it has such a read. It is not yet simplified.
fn propagated(program: &Program, filtered: &FxHashMap<PlaneId, OfFlat>) -> Option<Program> {
    let mut constants: FxHashMap<PlaneId, Op> = FxHashMap::default();
    let mut changed: Option<Program> = None;
    for (number, original) in program.passes.iter().enumerate() {
        let constant = |inst: &Inst| inst.op().plane().and_then(|plane| constants.get(&plane)).copied();
        let mut values: Vec<Op> =
            original.stores.iter().map(|store| original.insts[store.value.index()].op()).collect();
        if original.insts.iter().any(|inst| constant(inst).is_some()) {
            let pass = &mut changed.get_or_insert_with(|| program.clone()).passes[number];
            for inst in &mut pass.insts {
                *inst = constant(inst).map_or(*inst, |op| Inst::new(op, &[]));
            }
            values = constant_stores(pass, &program.tables).unwrap_or(values);
            for (at, &op) in values.iter().enumerate().filter(|(_, op)| matches!(op, Op::Const(..))) {
                pass.stores[at].value = pass.push(op, &[]);
            }
        }
        for (store, op) in original.stores.iter().zip(values) {
            let Target::Plane(plane) = store.target else { continue };
            let constant = match (op, filtered.get(&plane)) {
                (Op::Const(..), _) => Some(op),
                (_, Some(OfFlat::Same(input))) => constants.get(input).copied(),
                (_, Some(OfFlat::Zero(input))) => constants.get(input).map(|_| Op::float(0.0)),
                (_, None) => None,
            };
            constants.extend(constant.map(|constant| (plane, constant)));
        }
    }
    changed
}

/// The constant that each store of `pass` writes, if no store depends on the texel.
fn constant_stores(pass: &Pass, tables: &[Table]) -> Option<Vec<Op>> {
    // Coordinates that only the folded reads used are dead now, and must not count.
    let mut pass = pass.clone();
    pass.drop_dead_code();
    let bits = run_once(&pass.insts, tables)?;
    let type_of = |mut value: Value| loop {
        match pass.insts[value.index()].op() {
            Op::Const(ty, _) => return ty,
            Op::Alu(alu) => return alu.result(),
            Op::Lookup(table) => return tables[table.index()].ty,
            Op::Carry | Op::Next => value = pass.insts[value.index()].args()[1],
            // Nothing else has run but a loop's counter.
            _ => return Type::U32,
        }
    };
    let constants = pass.stores.iter().map(|store| match (type_of(store.value), bits[store.value.index()]) {
        (Type::F32, bits) => Op::Const(Type::F32, domain::stored_bits(f32::from_bits(bits))),
        (ty, bits) => Op::Const(ty, bits),
    });
    Some(constants.collect())
}

/// The last bits of every instruction of a well-formed pass, or nothing if one of them needs a texel or a plane.
fn run_once(insts: &[Inst], tables: &[Table]) -> Option<Vec<u32>> {
    // More than any filter takes. Nested loops could take hours.
    const MOST_STEPS: usize = 1 << 25;
    let mut bits = vec![0; insts.len()];
    // For each open loop: its counter, its rounds and its carries.
    let mut open: Vec<(usize, u32, std::ops::Range<usize>)> = Vec::new();
    let mut at = 0;
    for _ in 0..MOST_STEPS.max(insts.len() + 1) {
        let Some(inst) = insts.get(at) else { return Some(bits) };
        let operands = inst.operand_bits(|arg| bits[arg.index()]);
        bits[at] = match inst.op() {
            Op::Loop(rounds) => {
                open.push((at, rounds, at + 1..at + 1));
                0
            }
            Op::Carry => {
                open.last_mut()?.2.end += 1;
                operands[1]
            }
            Op::Next => operands[1],
            op => op.eval(operands, tables)?,
        };
        at += 1;
        let ends_a_round = |open: &mut (usize, u32, std::ops::Range<usize>)| {
            inst.op() == Op::Next && inst.args()[0].index() + 1 == open.2.end
        };
        if let Some((counter, rounds, carries)) = open.pop_if(ends_a_round)
            && bits[counter] + 1 < rounds
        {
            bits[counter] += 1;
            bits.copy_within(at - carries.len()..at, carries.start);
            at = carries.end;
            open.push((counter, rounds, carries));
        }
    }
    None
}

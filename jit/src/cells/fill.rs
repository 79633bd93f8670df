//! Writes the pass that fills a grid's tables.

use matbake_ir::{Alu, Kernel, Op, Pass, Size, Store, Target, Value};
use rustc_hash::FxHashMap;

/// A whole number that takes `count` values, from `least` up.
#[derive(Clone, Copy)]
pub(super) struct Key {
    pub value: Value,
    pub least: f32,
    pub count: u32,
}

pub(super) fn with_float(pass: &mut Pass, alu: Alu, a: Value, b: f32) -> Value {
    let b = pass.push(Op::float(b), &[]);
    pass.push(Op::Alu(alu), &[a, b])
}

/// A pass with a texel for each cell, and an output, as yet unnamed, for each table.
pub(super) fn filling_pass(kernel: &Kernel, keys: &[Key], cone: &[Value], kept: &[Value]) -> Pass {
    let [across, down] = [0, 1].map(|axis| keys.get(axis).map_or(1, |key| key.count));
    let (mut pass, mut moved) = (Pass::new(Size::new(across, down)), FxHashMap::default());
    for (key, axis) in keys.iter().zip([Op::X, Op::Y]) {
        let position = pass.push(axis, &[]);
        let position = pass.push(Op::Alu(Alu::FromI32), &[position]);
        moved.insert(key.value, with_float(&mut pass, Alu::Add, position, key.least));
    }
    for &value in cone {
        let inst = kernel.step(value).inst.map_args(|arg| moved[&arg]);
        moved.insert(value, pass.push(inst.op(), inst.args()));
    }
    let store = |value: &Value| Store { target: Target::Output(String::new()), value: moved[value] };
    pass.stores = kept.iter().map(store).collect();
    pass
}

//! Writes programs instruction by instruction, with nothing simplified.

use matbake_ir::{Alu, Op, Pass, PlaneId, Program, Size, Store, Table, TableId, Target, Value, Verified};

#[derive(Default)]
pub struct RawBuilder {
    program: Program,
    planes: u32,
    outputs: u32,
}

impl RawBuilder {
    pub fn new(size: Size) -> Self {
        let mut builder = Self::default();
        builder.pass(size);
        builder
    }

    /// Starts another pass.
    pub fn pass(&mut self, size: Size) {
        self.program.passes.push(Pass::new(size));
    }

    fn last(&mut self) -> &mut Pass {
        self.program.passes.last_mut().expect("a pass is open")
    }

    pub fn op(&mut self, op: Op, args: &[Value]) -> Value {
        self.last().push(op, args)
    }

    pub fn alu(&mut self, alu: Alu, args: &[Value]) -> Value {
        self.op(Op::Alu(alu), args)
    }

    pub fn int(&mut self, constant: u32) -> Value {
        self.op(Op::int(constant), &[])
    }

    pub fn with_int(&mut self, alu: Alu, value: Value, constant: u32) -> Value {
        let constant = self.int(constant);
        self.alu(alu, &[value, constant])
    }

    pub fn with_float(&mut self, alu: Alu, value: Value, constant: f32) -> Value {
        let constant = self.op(Op::float(constant), &[]);
        self.alu(alu, &[value, constant])
    }

    /// A different integer for each texel: its column, and its row from bit `shift` up.
    pub fn position(&mut self, shift: u32) -> Value {
        let [x, y] = [Op::X, Op::Y].map(|op| self.op(op, &[]));
        let row = self.with_int(Alu::Shl, y, shift);
        self.alu(Alu::Or, &[row, x])
    }

    /// An integer that depends on both operands, and on their order.
    pub fn mix(&mut self, a: Value, b: Value) -> Value {
        let distribution = self.with_int(Alu::IMul, a, 0x9e37_79b1);
        let high = self.with_int(Alu::Shr, distribution, 15);
        let folded = self.alu(Alu::Xor, &[distribution, high]);
        self.alu(Alu::IAdd, &[folded, b])
    }

    /// Random bits for each texel.
    pub fn noise(&mut self, seed: u32) -> Value {
        let (position, seed) = (self.position(14), self.int(seed));
        let once = self.mix(position, seed);
        self.mix(once, seed)
    }

    /// A random float in 0..1 for each texel.
    pub fn unit_noise(&mut self, seed: u32) -> Value {
        let bits = self.noise(seed);
        let whole = self.alu(Alu::FromU32, &[bits]);
        self.with_float(Alu::Mul, whole, 0.5f32.powi(32))
    }

    pub fn lookup(&mut self, table: Table, index: Value) -> Value {
        self.program.tables.push(table);
        self.op(Op::Lookup(TableId(self.program.tables.len() as u32 - 1)), &[index])
    }

    pub fn tap(&mut self, plane: PlaneId, offsets: [u32; 2]) -> Value {
        let offsets = offsets.map(|offset| self.int(offset));
        self.op(Op::Tap(plane), &offsets)
    }

    /// A loop whose `body` takes the counter and the carries, and gives the updated carries.
    pub fn repeat(
        &mut self,
        rounds: u32,
        first: &[Value],
        body: impl FnOnce(&mut Self, Value, &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let counter = self.op(Op::Loop(rounds), &[]);
        let carries: Vec<Value> = first.iter().map(|&first| self.op(Op::Carry, &[counter, first])).collect();
        let updated = body(self, counter, &carries);
        carries.into_iter().zip(updated).map(|(carry, updated)| self.op(Op::Next, &[carry, updated])).collect()
    }

    /// A loop of one integer with an active mask. `body` gives where it goes on, and the updated carry.
    pub fn repeat_while(
        &mut self,
        rounds: u32,
        enters: Value,
        first: Value,
        body: impl FnOnce(&mut Self, Value, Value) -> (Value, Value),
    ) -> Value {
        self.repeat(rounds, &[enters, first], |builder, counter, carries| {
            let (goes_on, updated) = body(builder, counter, carries[1]);
            vec![
                builder.alu(Alu::Both, &[carries[0], goes_on]),
                builder.alu(Alu::ISelect, &[carries[0], updated, carries[1]]),
            ]
        })[1]
    }

    pub fn plane(&mut self, value: Value) -> PlaneId {
        let plane = PlaneId(self.planes);
        self.planes += 1;
        self.last().stores.push(Store { target: Target::Plane(plane), value });
        plane
    }

    /// 1 where the mask is set, else 0.
    pub fn bit(&mut self, mask: Value) -> Value {
        let [on, off] = [1, 0].map(|constant| self.int(constant));
        self.alu(Alu::ISelect, &[mask, on, off])
    }

    pub fn output(&mut self, value: Value) {
        let target = Target::Output(format!("out{}", self.outputs));
        self.outputs += 1;
        self.last().stores.push(Store { target, value });
    }

    pub fn finish(self) -> Verified {
        self.program.verify().expect("the test's program is well formed")
    }
}

/// A pass with `outputs` outputs of noise.
pub fn noise(size: Size, outputs: u32) -> Verified {
    let mut builder = RawBuilder::new(size);
    for seed in 0..outputs {
        let noise = builder.noise(seed);
        builder.output(noise);
    }
    builder.finish()
}

/// Passes that each shift and stir the plane of the one before.
pub fn chain_of_planes(size: Size, planes: u32) -> Verified {
    let mut builder = RawBuilder::new(size);
    let mut value = builder.noise(1);
    for _ in 0..planes {
        let plane = builder.plane(value);
        builder.pass(size);
        let [here, there] = [[0, 0], [3, size.height - 1]].map(|offsets| builder.tap(plane, offsets));
        value = builder.mix(here, there);
    }
    builder.output(value);
    builder.finish()
}

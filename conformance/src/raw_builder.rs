//! Writes programs exactly as told. The IR's own builder would simplify away what is under test.

use std::cell::{Ref, RefCell};

use matbake_ir::{
    Alu, Bounds, Input, Op, Pass, PlaneId, Program, Size, Store, Table, TableId, Target, Type, Value, Verified,
};

/// A program under construction. Instructions go into its last pass.
#[derive(Default)]
pub(crate) struct RawBuilder {
    program: RefCell<Program>,
    /// The type of each value of the last pass.
    types: RefCell<Vec<Type>>,
    planes: RefCell<Vec<(Size, Type)>>,
}

impl RawBuilder {
    pub fn new(size: Size) -> Self {
        let builder = Self::default();
        builder.begin_pass(size);
        builder
    }

    pub fn begin_pass(&self, size: Size) {
        self.program.borrow_mut().passes.push(Pass::new(size));
        self.types.borrow_mut().clear();
    }

    pub fn program(&self) -> Ref<'_, Program> {
        self.program.borrow()
    }

    pub fn pass(&self) -> Ref<'_, Pass> {
        Ref::map(self.program(), |program| program.passes.last().expect("a pass has begun"))
    }

    fn edit_pass<T>(&self, edit: impl FnOnce(&mut Pass) -> T) -> T {
        edit(self.program.borrow_mut().passes.last_mut().expect("a pass has begun"))
    }

    pub fn finish(self) -> Verified {
        self.program.into_inner().verify().expect("the program is well formed")
    }

    pub fn ty(&self, value: Value) -> Type {
        self.types.borrow()[value.index()]
    }

    pub fn push(&self, op: Op, args: &[Value]) -> Value {
        let ty = match op {
            Op::Const(ty, _) => ty,
            Op::X | Op::Y | Op::Loop(_) => Type::U32,
            Op::Alu(alu) => alu.result(),
            Op::Lookup(table) => self.program().tables[table.index()].ty,
            Op::Load(plane) | Op::Tap(plane) => self.planes.borrow()[plane.index()].1,
            Op::Carry | Op::Next => self.ty(args[1]),
        };
        self.types.borrow_mut().push(ty);
        self.edit_pass(|pass| pass.push(op, args))
    }

    pub fn alu(&self, alu: Alu, args: &[Value]) -> Value {
        self.push(Op::Alu(alu), args)
    }

    /// An integer op whose second operand is a constant.
    pub fn with_int(&self, alu: Alu, value: Value, constant: u32) -> Value {
        self.alu(alu, &[value, self.int(constant)])
    }

    /// A float op whose second operand is a constant.
    pub fn with_float(&self, alu: Alu, value: Value, constant: f32) -> Value {
        self.alu(alu, &[value, self.float(constant)])
    }

    pub fn int(&self, value: u32) -> Value {
        self.push(Op::int(value), &[])
    }

    pub fn float(&self, value: f32) -> Value {
        self.push(Op::float(value), &[])
    }

    pub fn mask(&self, is_set: bool) -> Value {
        self.push(Op::Const(Type::Mask, u32::from(is_set).wrapping_neg()), &[])
    }

    /// A select between floats, or between integers.
    pub fn select(&self, mask: Value, on: Value, off: Value) -> Value {
        self.alu(if self.ty(on) == Type::F32 { Alu::Select } else { Alu::ISelect }, &[mask, on, off])
    }

    pub fn x(&self) -> Value {
        self.push(Op::X, &[])
    }

    pub fn y(&self) -> Value {
        self.push(Op::Y, &[])
    }

    /// x + `slope` · y.
    pub fn diagonal(&self, slope: u32) -> Value {
        self.alu(Alu::IAdd, &[self.x(), self.with_int(Alu::IMul, self.y(), slope)])
    }

    pub fn lookup(&self, table: Table, index: Value) -> Value {
        let id = TableId(self.program().tables.len() as u32);
        self.program.borrow_mut().tables.push(table);
        self.push(Op::Lookup(id), &[index])
    }

    /// Spreads an integer's bits. No two inputs give the same result.
    pub fn scramble(&self, value: Value) -> Value {
        let product = self.with_int(Alu::IMul, value, 0x9e37_79b1);
        self.alu(Alu::Xor, &[product, self.with_int(Alu::Shr, product, 15)])
    }

    /// Random-looking bits at each texel.
    pub fn noise(&self, salt: u32) -> Value {
        self.scramble(self.with_int(Alu::IAdd, self.diagonal(0x0085_eb6b), salt))
    }

    /// An integer's top bits as a float in 0..1.
    pub fn fraction(&self, bits: Value) -> Value {
        self.with_float(Alu::Div, self.alu(Alu::FromI32, &[self.with_int(Alu::Shr, bits, 8)]), 16_777_216.0)
    }

    /// Any value as an integer, with nothing lost.
    pub fn as_int(&self, value: Value) -> Value {
        match self.ty(value) {
            Type::F32 => self.alu(Alu::Bits, &[value]),
            Type::U32 => value,
            Type::Mask => self.alu(Alu::ISelect, &[value, self.int(u32::MAX), self.int(0)]),
        }
    }

    /// An integer that changes whenever one of the values does.
    pub fn checksum(&self, values: impl IntoIterator<Item = Value>) -> Value {
        // Scrambling between terms keeps two equal faults, such as two wrong signs, from cancelling.
        let terms = values.into_iter().map(|value| self.as_int(value));
        terms.reduce(|sum, term| self.alu(Alu::IAdd, &[self.scramble(sum), term])).unwrap_or_else(|| self.int(0))
    }

    /// A loop. `body` is given the counter and the carries, and returns the carries' updates.
    pub fn repeat(
        &self,
        rounds: u32,
        firsts: &[Value],
        body: impl FnOnce(Value, &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let counter = self.push(Op::Loop(rounds), &[]);
        let carries: Vec<Value> = firsts.iter().map(|&first| self.push(Op::Carry, &[counter, first])).collect();
        let updates = body(counter, &carries);
        carries.iter().zip(updates).map(|(&carry, updated)| self.push(Op::Next, &[carry, updated])).collect()
    }

    /// A loop with an active mask, which starts as `enters` and is the first result. `body` also says where the loop goes on.
    pub fn repeat_while(
        &self,
        rounds: u32,
        enters: Value,
        firsts: &[Value],
        body: impl FnOnce(Value, &[Value]) -> (Value, Vec<Value>),
    ) -> Vec<Value> {
        self.repeat(rounds, &[&[enters], firsts].concat(), |counter, carries| {
            let (active, (goes_on, updates)) = (carries[0], body(counter, &carries[1..]));
            let kept =
                updates.into_iter().zip(&carries[1..]).map(|(updated, &carry)| self.select(active, updated, carry));
            [self.alu(Alu::Both, &[active, goes_on])].into_iter().chain(kept).collect()
        })
    }

    pub fn output(&self, name: impl ToString, value: Value) {
        self.store(Target::Output(name.to_string()), value);
    }

    /// An input plane. They all come before the first plane that is written.
    pub fn input(&self, size: Size, ty: Type) -> PlaneId {
        self.program.borrow_mut().inputs.push(Input { size, ty });
        self.planes.borrow_mut().push((size, ty));
        PlaneId(self.planes.borrow().len() as u32 - 1)
    }

    /// Declares the parameters, after every other input, and returns what reads one of them.
    pub fn parameters(&self, parameters: &[Bounds]) -> impl Fn(u32) -> Value + use<'_> {
        let plane = self.input(Size::new(parameters.len() as u32, 1), Type::F32);
        self.program.borrow_mut().parameters = parameters.to_vec();
        move |number| self.push(Op::Load(plane), &[self.int(number), self.int(0)])
    }

    pub fn plane(&self, value: Value) -> PlaneId {
        let id = PlaneId(self.planes.borrow().len() as u32);
        let ty = self.store(Target::Plane(id), value);
        self.planes.borrow_mut().push((self.pass().size, ty));
        id
    }

    fn store(&self, target: Target, value: Value) -> Type {
        let value = if self.ty(value) == Type::Mask { self.as_int(value) } else { value };
        self.edit_pass(|pass| pass.stores.push(Store { target, value }));
        self.ty(value)
    }
}

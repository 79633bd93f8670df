//! Fresh values of a given type and rate: constants, coordinates, tables and planes.

use matbake_ir::{Alu, Op, PlaneId, Table, Type, Value};

use super::edges;
use super::kernel::Writer;
use super::pool::Rate;

impl Writer<'_> {
    /// A new value that varies at this rate.
    pub(super) fn source(&mut self, ty: Type, rate: Rate) -> Value {
        if rate == Rate::UNIFORM {
            return self.constant(ty);
        }
        let sketch = self.sketch;
        let value = match ty {
            Type::Mask => {
                let bits = sketch.scramble(self.coordinate(rate));
                sketch.with_int(Alu::ULt, bits, self.dice.roll(1 << 30..=3 << 30))
            }
            _ if self.dice.percent(20 + self.edge_percent) => {
                let (coordinate, index_bits) = (self.coordinate(rate), self.dice.roll(2..=5));
                let index = sketch.with_int(Alu::Shr, sketch.scramble(coordinate), 32 - index_bits);
                let length = self.dice.roll(3 << (index_bits - 2)..=1 << index_bits);
                sketch.lookup(self.table(ty, length), index)
            }
            Type::U32 if self.dice.percent(50) => self.coordinate(rate),
            Type::U32 => sketch.scramble(self.coordinate(rate)),
            Type::F32 if self.dice.percent(self.edge_percent / 2) => {
                sketch.alu(Alu::FromBits, &[sketch.scramble(self.coordinate(rate))])
            }
            Type::F32 => {
                let whole = sketch.alu(self.dice.pick(&[Alu::FromI32, Alu::FromU32]), &[self.coordinate(rate)]);
                let shifted = sketch.with_float(Alu::Sub, whole, self.dice.float(-2..=4));
                sketch.with_float(Alu::Mul, shifted, self.dice.float(-5..=0))
            }
        };
        self.pool.offer(value)
    }

    pub(super) fn constant(&mut self, ty: Type) -> Value {
        let bits = self.literal(ty);
        self.pool.offer(self.sketch.push(Op::Const(ty, bits), &[]))
    }

    fn literal(&mut self, ty: Type) -> u32 {
        let edge = self.dice.percent(self.edge_percent);
        self.dice.literal(ty, edge)
    }

    fn table(&mut self, ty: Type, length: u32) -> Table {
        if self.dice.percent(self.edge_percent) {
            let span = self.dice.roll(2..=8);
            let first = self.dice.roll(0..=edges::COUNT as u32 - span);
            let neighbours = &edges::ascending(ty)[first as usize..][..span as usize];
            return Table { ty, entries: (0..length).map(|_| self.dice.pick(neighbours)).collect() };
        }
        Table { ty, entries: (0..length).map(|_| self.literal(ty)).collect() }
    }

    /// A small integer that varies at this rate.
    fn coordinate(&mut self, rate: Rate) -> Value {
        let sketch = self.sketch;
        match rate {
            Rate::COLUMN => sketch.x(),
            Rate::ROW => sketch.y(),
            Rate::SLOW_ROW => self.slow_row(),
            Rate::COLUMN_AND_SLOW_ROW => sketch.alu(Alu::IAdd, &[sketch.x(), self.slow_row()]),
            _ => sketch.diagonal(self.dice.roll(1..=7)),
        }
    }

    /// A row's lattice cell, in one of the ways that graphs find it.
    fn slow_row(&mut self) -> Value {
        let sketch = self.sketch;
        let cell = if self.dice.percent(50) {
            // With the offset, a cell can straddle two bands.
            let row = sketch.with_int(Alu::IAdd, sketch.y(), self.dice.roll(0..=7));
            sketch.with_int(Alu::Shr, row, self.dice.roll(1..=4))
        } else {
            let v = sketch.with_float(Alu::Mul, sketch.alu(Alu::FromI32, &[sketch.y()]), self.dice.magnitude(-4..=-2));
            sketch.alu(Alu::ToI32, &[sketch.alu(Alu::Floor, &[v])])
        };
        self.pool.mark_slow(cell)
    }

    /// An integer that is mostly below `count`, and now and then anything at all.
    fn index(&mut self, count: u32, rate: Rate) -> Value {
        let any = self.operand(Type::U32, rate);
        let in_bounds = self.pool.known(any).samples.iter().all(|&sample| sample <= count);
        if in_bounds || self.dice.percent(15) {
            return any;
        }
        self.sketch.with_int(Alu::And, any, count.next_power_of_two() - 1)
    }

    pub(super) fn lookup(&mut self, rate: Rate) -> Value {
        let lengths = self.dice.weighted(&[(6, 1..=9), (3, 10..=33), (1, 34..=300)]);
        let (ty, length) = (self.dice.pick(&[Type::F32, Type::F32, Type::U32]), self.dice.roll(lengths));
        let index = self.index(length, rate);
        // A ramp reads several tables with one index, and a backend may share the work.
        while self.dice.percent(25) {
            let length = length + self.dice.pick(&[0, 0, 1]);
            let sibling = self.sketch.lookup(self.table(Type::F32, length), index);
            self.pool.offer(sibling);
        }
        let value = self.sketch.lookup(self.table(ty, length), index);
        self.pool.offer(value)
    }

    /// A load or a tap, of a plane that must exist.
    pub(super) fn read_plane(&mut self, rate: Rate) -> Value {
        let (sketch, last) = (self.sketch, self.planes.len() as u32 - 1);
        let plane = PlaneId(self.dice.roll(0..=last).max(self.dice.roll(0..=last)));
        let size = self.planes[plane.index()].size;
        let sides = [size.width, size.height];
        let value = if size == sketch.pass().size && self.dice.percent(55) {
            let offsets = sides.map(|side| match self.dice.percent(50) {
                true => sketch.int(self.dice.roll(0..=side)),
                false => self.index(side, Rate::UNIFORM),
            });
            sketch.push(Op::Tap(plane), &offsets)
        } else if self.dice.percent(25) {
            sketch.push(Op::Load(plane), &[sketch.x(), sketch.y()])
        } else {
            sketch.push(Op::Load(plane), &sides.map(|side| self.index(side, rate)))
        };
        self.pool.offer(value)
    }
}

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
        let builder = self.builder;
        let value = match ty {
            Type::Mask => {
                let bits = builder.scramble(self.coordinate(rate));
                builder.with_int(Alu::ULt, bits, self.random.int(1 << 30..=3 << 30))
            }
            _ if self.random.percent(20 + self.edge_percent) => {
                let (coordinate, index_bits) = (self.coordinate(rate), self.random.int(2..=5));
                let index = builder.with_int(Alu::Shr, builder.scramble(coordinate), 32 - index_bits);
                let length = self.random.int(3 << (index_bits - 2)..=1 << index_bits);
                builder.lookup(self.table(ty, length), index)
            }
            Type::U32 if self.random.percent(50) => self.coordinate(rate),
            Type::U32 => builder.scramble(self.coordinate(rate)),
            Type::F32 if self.random.percent(self.edge_percent / 2) => {
                builder.alu(Alu::FromBits, &[builder.scramble(self.coordinate(rate))])
            }
            Type::F32 => {
                let whole = builder.alu(self.random.pick(&[Alu::FromI32, Alu::FromU32]), &[self.coordinate(rate)]);
                let shifted = builder.with_float(Alu::Sub, whole, self.random.float(-2..=4));
                builder.with_float(Alu::Mul, shifted, self.random.float(-5..=0))
            }
        };
        self.pool.offer(value)
    }

    pub(super) fn constant(&mut self, ty: Type) -> Value {
        let bits = self.literal(ty);
        self.pool.offer(self.builder.push(Op::Const(ty, bits), &[]))
    }

    fn literal(&mut self, ty: Type) -> u32 {
        let edge = self.random.percent(self.edge_percent);
        self.random.literal(ty, edge)
    }

    pub(super) fn table(&mut self, ty: Type, length: u32) -> Table {
        if self.random.percent(self.edge_percent) {
            let span = self.random.int(2..=8);
            let first = self.random.int(0..=edges::COUNT as u32 - span);
            let neighbours = &edges::ascending(ty)[first as usize..][..span as usize];
            return Table { ty, entries: (0..length).map(|_| self.random.pick(neighbours)).collect() };
        }
        Table { ty, entries: (0..length).map(|_| self.literal(ty)).collect() }
    }

    /// A small integer that varies at this rate.
    fn coordinate(&mut self, rate: Rate) -> Value {
        let builder = self.builder;
        match rate {
            Rate::COLUMN => builder.x(),
            Rate::ROW => builder.y(),
            Rate::SLOW_ROW => self.slow_row(),
            Rate::COLUMN_AND_SLOW_ROW => builder.alu(Alu::IAdd, &[builder.x(), self.slow_row()]),
            _ => builder.diagonal(self.random.int(1..=7)),
        }
    }

    /// A row's lattice cell, in one of the ways that graphs find it.
    fn slow_row(&mut self) -> Value {
        let builder = self.builder;
        let cell = if self.random.percent(50) {
            // With the offset, a cell can straddle two bands.
            let row = builder.with_int(Alu::IAdd, builder.y(), self.random.int(0..=7));
            builder.with_int(Alu::Shr, row, self.random.int(1..=4))
        } else {
            let v =
                builder.with_float(Alu::Mul, builder.alu(Alu::FromI32, &[builder.y()]), self.random.magnitude(-4..=-2));
            builder.alu(Alu::ToI32, &[builder.alu(Alu::Floor, &[v])])
        };
        self.pool.mark_slow(cell)
    }

    /// An integer that is mostly below `count`, and now and then anything at all.
    fn index(&mut self, count: u32, rate: Rate) -> Value {
        let any = self.operand(Type::U32, rate);
        let in_bounds = self.pool.known(any).samples.iter().all(|&sample| sample <= count);
        if in_bounds || self.random.percent(15) {
            return any;
        }
        self.builder.with_int(Alu::And, any, count.next_power_of_two() - 1)
    }

    pub(super) fn lookup(&mut self, rate: Rate) -> Value {
        let lengths = self.random.weighted(&[(6, 1..=9), (3, 10..=33), (1, 34..=300)]);
        let (ty, length) = (self.random.pick(&[Type::F32, Type::F32, Type::U32]), self.random.int(lengths));
        let index = self.index(length, rate);
        // A ramp reads several tables with one index, and a backend may share the work.
        while self.random.percent(25) {
            let length = length + self.random.pick(&[0, 0, 1]);
            let sibling = self.builder.lookup(self.table(Type::F32, length), index);
            self.pool.offer(sibling);
        }
        let value = self.builder.lookup(self.table(ty, length), index);
        self.pool.offer(value)
    }

    /// A load or a tap, of a plane that must exist.
    pub(super) fn read_plane(&mut self, rate: Rate) -> Value {
        let (builder, last) = (self.builder, self.planes.len() as u32 - 1);
        let plane = PlaneId(self.random.int(0..=last).max(self.random.int(0..=last)));
        let size = self.planes[plane.index()].size;
        let sides = [size.width, size.height];
        let value = if size == builder.pass().size && self.random.percent(55) {
            let offsets = sides.map(|side| match self.random.percent(50) {
                true => builder.int(self.random.int(0..=side)),
                false => self.index(side, Rate::UNIFORM),
            });
            builder.push(Op::Tap(plane), &offsets)
        } else if self.random.percent(25) {
            builder.push(Op::Load(plane), &[builder.x(), builder.y()])
        } else {
            builder.push(Op::Load(plane), &sides.map(|side| self.index(side, rate)))
        };
        self.pool.offer(value)
    }
}

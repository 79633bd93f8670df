//! Finds the values that are affine in the texel's column and row.
//!
//! Their derivatives are constants, so an image that is read at such a coordinate needs one mip level or two, chosen
//! when compiling.

use matbake_ir::build::{Float, PassBuilder, Scalar};
use matbake_ir::{Alu, Op, Value};
use rustc_hash::FxHashMap;

/// `slope · (column, row) + offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Affine {
    pub slope: [f64; 2],
    pub offset: f64,
}

impl Affine {
    pub fn scaled(self, by: f64) -> Self {
        Self { slope: self.slope.map(|slope| slope * by), offset: self.offset * by }
    }

    fn plus(self, other: Self) -> Self {
        Self { slope: [0, 1].map(|axis| self.slope[axis] + other.slope[axis]), offset: self.offset + other.offset }
    }

    fn constant(self) -> Option<f64> {
        (self.slope == [0.0; 2]).then_some(self.offset)
    }
}

/// What is known of the values of one pass.
#[derive(Default)]
pub struct Affines(FxHashMap<Value, Option<Affine>>);

impl Affines {
    /// Says that a value is the column, or the row.
    pub fn add_axis(&mut self, value: Float<'_>, axis: usize) {
        self.0.insert(value.value(), Some(Affine { slope: [0, 1].map(|own| f64::from(own == axis)), offset: 0.0 }));
    }

    pub fn of(&mut self, pass: &PassBuilder, value: Value) -> Option<Affine> {
        if let Some(&known) = self.0.get(&value) {
            return known;
        }
        let found = stacker::maybe_grow(64 << 10, 1 << 20, || self.derive(pass, value));
        *self.0.entry(value).or_insert(found.filter(|found| found.slope.iter().all(|slope| slope.abs() < 1e9)))
    }

    fn derive(&mut self, pass: &PassBuilder, value: Value) -> Option<Affine> {
        let Scalar::Float(float) = pass.scalar(value) else { return None };
        if let Some(constant) = float.constant() {
            return Some(Affine { slope: [0.0; 2], offset: constant.into() });
        }
        let inst = pass.definition(value);
        let Op::Alu(alu @ (Alu::Add | Alu::Sub | Alu::Mul | Alu::Div | Alu::Neg)) = inst.op() else { return None };
        let a = self.of(pass, inst.args()[0])?;
        if alu == Alu::Neg {
            return Some(a.scaled(-1.0));
        }
        let b = self.of(pass, inst.args()[1])?;
        match alu {
            Alu::Add => Some(a.plus(b)),
            Alu::Sub => Some(a.plus(b.scaled(-1.0))),
            Alu::Mul => b.constant().map(|b| a.scaled(b)).or_else(|| a.constant().map(|a| b.scaled(a))),
            _ => b.constant().filter(|&b| b != 0.0).map(|b| a.scaled(1.0 / b)),
        }
    }
}

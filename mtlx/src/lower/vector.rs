//! From one to four numbers. One of a single lane meets a longer one in every lane.

use std::ops;

use matbake_ir::build::{Mask, PassBuilder};

use super::number::{Number, ToNumber, choose};

#[derive(Clone, Copy, Debug)]
pub struct Vector<'b> {
    /// Spare lanes repeat the last.
    lanes: [Number<'b>; 4],
    len: usize,
}

/// A vector, or what stands for one of a single lane.
pub trait ToVector<'b>: Copy {
    fn to_vector(self, pass: &'b PassBuilder) -> Vector<'b>;
}

impl<'b> ToVector<'b> for Vector<'b> {
    fn to_vector(self, _: &'b PassBuilder) -> Self {
        self
    }
}

impl<'b> ToVector<'b> for Number<'b> {
    fn to_vector(self, _: &'b PassBuilder) -> Vector<'b> {
        self.into()
    }
}

impl<'b> ToVector<'b> for f32 {
    fn to_vector(self, pass: &'b PassBuilder) -> Vector<'b> {
        self.to_number(pass).into()
    }
}

impl<'b, const N: usize> ToVector<'b> for [f32; N] {
    fn to_vector(self, pass: &'b PassBuilder) -> Vector<'b> {
        self.map(|lane| lane.to_number(pass)).into()
    }
}

impl<'b> From<Number<'b>> for Vector<'b> {
    fn from(number: Number<'b>) -> Self {
        Self { lanes: [number; 4], len: 1 }
    }
}

impl<'b, const N: usize> From<[Number<'b>; N]> for Vector<'b> {
    fn from(lanes: [Number<'b>; N]) -> Self {
        Self::from_fn(N, |lane| lanes[lane])
    }
}

impl<'b> Vector<'b> {
    pub fn from_fn(len: usize, mut lane: impl FnMut(usize) -> Number<'b>) -> Self {
        let mut lanes = [lane(0); 4];
        for at in 1..4 {
            lanes[at] = if at < len { lane(at) } else { lanes[at - 1] };
        }
        Self { lanes, len: len.clamp(1, 4) }
    }

    pub fn lanes(&self) -> &[Number<'b>] {
        &self.lanes[..self.len]
    }

    pub fn pass(self) -> &'b PassBuilder {
        self[0].pass()
    }

    /// Its first lanes, or its only lane repeated.
    pub fn first(self, len: usize) -> Self {
        Self::from_fn(len, |lane| self[lane])
    }

    /// Its first lanes, and then a 0 for a third and a 1 for a fourth that it lacks.
    pub fn padded(self, len: usize) -> Self {
        Self::from_fn(
            len,
            |lane| if lane < self.len { self[lane] } else { f32::from(lane == 3).to_number(self.pass()) },
        )
    }

    /// The same with other red, green and blue. An alpha stays.
    pub fn with_rgb(self, change: impl FnOnce(Self) -> Self) -> Self {
        let rgb = change(self.first(3));
        Self::from_fn(self.len, |lane| if lane < 3 { rgb[lane] } else { self[lane] })
    }

    pub fn map(self, mut function: impl FnMut(Number<'b>) -> Number<'b>) -> Self {
        Self::from_fn(self.len, |lane| function(self[lane]))
    }

    pub fn zip(self, other: impl ToVector<'b>, function: impl Fn(Number<'b>, Number<'b>) -> Number<'b>) -> Self {
        let other = other.to_vector(self.pass());
        Self::from_fn(self.len.max(other.len), |lane| function(self[lane], other[lane]))
    }

    pub fn zip3(self, b: Self, c: Self, function: impl Fn(Number<'b>, Number<'b>, Number<'b>) -> Number<'b>) -> Self {
        Self::from_fn(self.len.max(b.len).max(c.len), |lane| function(self[lane], b[lane], c[lane]))
    }

    /// Itself where the mask is set, else `other`.
    pub fn or_else(self, mask: Mask<'b>, other: impl ToVector<'b>) -> Self {
        self.zip(other, |on, off| choose(mask, on, off))
    }

    pub fn mix(self, other: Self, share: impl ToVector<'b>) -> Self {
        self.zip3(other, share.to_vector(self.pass()), Number::mix)
    }

    pub fn sum(self) -> Number<'b> {
        self.lanes()[1..].iter().fold(self[0], |sum, &lane| sum + lane)
    }

    pub fn dot(self, other: impl ToVector<'b>) -> Number<'b> {
        (self * other).sum()
    }

    pub fn length(self) -> Number<'b> {
        self.dot(self).map(|square| square.sqrt())
    }

    /// It is NaN if the length is 0.
    pub fn normalize(self) -> Self {
        let length = self.length();
        // One division serves every lane, but would leave a constant's unit lane a hair from 1.
        let is_constant = length.constant().is_some();
        let inverse = length.zip(1.0, |length, one| one / length).after(length.zip(0.0, |_, zero| zero) / length);
        self.map(|lane| if is_constant { lane / length } else { (lane * inverse).map(|lane| lane.clamp(-1.0, 1.0)) })
    }

    pub fn cross(self, other: Self) -> Self {
        Self::from_fn(3, |lane| {
            let [a, b] = [(lane + 1) % 3, (lane + 2) % 3];
            self[a] * other[b] - self[b] * other[a]
        })
    }

    /// Turned from y towards x, as `rotate2d` does.
    pub fn rotated(self, degrees: Number<'b>) -> Self {
        let [sin, cos] = sin_cos(degrees);
        [self[0] * cos + self[1] * sin, self[1] * cos - self[0] * sin].into()
    }

    /// As `rotate3d`.
    pub fn rotated_about(self, axis: Self, degrees: Number<'b>) -> Self {
        let ([sin, cos], axis) = (sin_cos(degrees), axis.normalize());
        self * cos + self.cross(axis) * sin + axis * (axis.dot(self) * (1.0 - cos))
    }
}

/// They are exact at right angles.
fn sin_cos(degrees: Number<'_>) -> [Number<'_>; 2] {
    let turns = degrees / 360.0;
    [turns.map(|turns| turns.sin_turns()), turns.map(|turns| turns.cos_turns())]
}

impl<'b> ops::Index<usize> for Vector<'b> {
    type Output = Number<'b>;
    fn index(&self, lane: usize) -> &Number<'b> {
        &self.lanes[lane]
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident),+) => {$(
        impl<'b, R: ToVector<'b>> ops::$trait<R> for Vector<'b> {
            type Output = Self;
            fn $method(self, other: R) -> Self {
                self.zip(other, |a, b| ops::$trait::$method(a, b))
            }
        }
    )+};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl<'b> ops::Sub<Vector<'b>> for f32 {
    type Output = Vector<'b>;
    fn sub(self, other: Vector<'b>) -> Vector<'b> {
        other.map(|lane| self - lane)
    }
}

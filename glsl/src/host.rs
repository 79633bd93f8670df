//! What the program that uses the compiler gives to the GLSL, and gets from it.

use matbake_ir::build::{Float, Int, Mask, PassBuilder};

/// A value that passes between the host and the GLSL.
#[derive(Clone, Debug)]
pub enum Value<'b> {
    /// A `float`, or a `vec2` to `vec4`.
    Floats(Vec<Float<'b>>),
    /// An `int`, or an `ivec2` to `ivec4`.
    Ints(Vec<Int<'b>>),
    /// A constant `bool`.
    Bool(bool),
    /// A constant array of `float`s or vectors, which must not be empty.
    Array {
        /// The number of floats in an element, from 1 to 4.
        width: usize,
        /// Those of every element, in order.
        floats: Vec<f32>,
    },
    /// A `sampler2D`, by a number that means something to the host.
    Sampler(u32),
}

impl<'b> Value<'b> {
    /// The components of a [`Value::Floats`]. Other values have none.
    pub fn floats(&self) -> &[Float<'b>] {
        if let Self::Floats(floats) = self { floats } else { &[] }
    }
}

/// The texel that a derivative compares this one with.
#[derive(Clone, Debug)]
pub struct Neighbour<'b> {
    /// Each input of the code that differs there, and what it is there.
    pub moves: Vec<(matbake_ir::Value, matbake_ir::Value)>,
    /// Where the neighbour is to the left of this texel, or above it.
    pub is_before: Mask<'b>,
}

/// Supplies what the source does not define.
///
/// A method may be called inside a loop, and for code that is later thrown away. So it should compute its result from its
/// arguments alone.
pub trait Host<'b> {
    /// The value of a name that the source does not define, or declares as a `uniform`. That may have another type of
    /// components, to which the value is cast.
    fn global(&self, _name: &str) -> Option<Value<'b>> {
        None
    }

    /// The result of a function that is neither in the source nor built in.
    fn call(&self, _name: &str, _arguments: &[Value<'b>]) -> Option<Value<'b>> {
        None
    }

    /// A filtered read. There are no mip levels.
    fn texture(&self, _sampler: u32, _uv: [Float<'b>; 2]) -> Option<[Float<'b>; 4]> {
        None
    }

    /// One texel. The column and row may be out of range.
    fn texel(&self, _sampler: u32, _at: [Int<'b>; 2]) -> Option<[Float<'b>; 4]> {
        None
    }

    /// The width and height in texels.
    fn texture_size(&self, _sampler: u32) -> Option<[u32; 2]> {
        None
    }

    /// The neighbour across (axis 0) or down (axis 1). By default it is the other texel of a 2×2 quad, as on a GPU.
    fn neighbour(&self, pass: &'b PassBuilder, axis: usize) -> Neighbour<'b> {
        let (at, side) = if axis == 0 { (pass.x(), pass.size().width) } else { (pass.y(), pass.size().height) };
        // The last texel of an odd side has no partner, so it takes the one before it.
        let is_before = (at & 1).equals(1) | at.equals(side - 1);
        let other = is_before.select_int(at - 1, at + 1).min(side - 1);
        Neighbour { moves: vec![(at.value(), other.value())], is_before }
    }
}

impl Host<'_> for () {}

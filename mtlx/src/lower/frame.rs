//! Where a pass's texels lie on the surface.
//!
//! Columns count from the left, and rows from the bottom, as V does. A *quad* is an aligned block of 2×2 texels, within
//! which derivatives are taken.

use matbake_ir::Size;

/// The texels of a pass. Those of a blur's input reach past the square from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub size: Size,
    /// The texels in one unit of u, and of v.
    pub density: [f32; 2],
    /// The columns before u = 0, and the rows below v = 0.
    pub margin: [f32; 2],
}

impl Frame {
    /// The square itself.
    pub fn of(size: Size) -> Self {
        Self { size, density: [size.width as f32, size.height as f32], margin: [0.0; 2] }
    }

    pub fn sides(self) -> [u32; 2] {
        [self.size.width, self.size.height]
    }

    /// Whether every texel's quad lies within it.
    pub fn has_whole_quads(self) -> bool {
        self.sides().iter().all(|side| side.is_multiple_of(2))
    }

    /// Equal for equal frames.
    pub fn key(self) -> [[u32; 2]; 3] {
        [self.sides(), self.density.map(f32::to_bits), self.margin.map(f32::to_bits)]
    }
}

/// Which texel of its quad a value is computed for: whether that of the other column, and of the other row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Partner(pub [bool; 2]);

impl Partner {
    /// The texel beside this one along an axis.
    pub fn across(mut self, axis: usize) -> Self {
        self.0[axis] ^= true;
        self
    }
}

//! The reference backend of matbake.
//!
//! [`PerTexel`] walks the instructions once for each texel, and is short enough to trust by
//! reading. [`Interpreter`] applies each instruction to a strip of texels, and is the one that
//! bakes. Both take the meaning of an op from [`matbake_ir::Alu`].

mod strips;
mod texel;

pub use strips::Interpreter;
pub use texel::{PerTexel, trace};

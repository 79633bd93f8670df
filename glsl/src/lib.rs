//! GLSL for matbake: compiles shader code to its IR.
//!
//! The compiler *runs* the code, on values that are instructions of a [`PassBuilder`](matbake_ir::build::PassBuilder). So every
//! call is inlined, whatever is constant folds, and code that is never reached is never checked.
//!
//! | folder | its job |
//! |---|---|
//! | `syntax` | text to a tree: the preprocessor, the parser, and the [`Unit`] that gathers pieces of source |
//! | [`math`] | GLSL's arithmetic, written in ops |
//! | `compiler` | runs the tree: types, control flow, calls and the built-in functions |
//!
//! ```
//! use matbake_glsl::{Compiler, Options, Parser, Unit, Value};
//! use matbake_ir::{Size, build::PassBuilder};
//!
//! let mut unit = Unit::default();
//! unit.add(&mut Parser::default(), "ring", "float ring(vec2 uv) { return abs(length(uv) - 1.0); }")?;
//!
//! let pass = PassBuilder::new(Size::new(64, 64));
//! let mut compiler = Compiler::new(&unit, &pass, &(), Options::default());
//! let at_a_point = compiler.call("ring", &[Value::Floats(vec![pass.float(3.0), pass.float(4.0)])])?;
//! assert_eq!(at_a_point.floats()[0].constant(), Some(4.0));
//! # Ok::<(), matbake_glsl::Error>(())
//! ```

mod compiler;
mod error;
mod host;
pub mod math;
mod syntax;

pub use compiler::{Compiler, Options, Unfinished};
pub use error::{Call, Error, Place};
pub use host::{Host, Neighbour, Value};
pub use syntax::{Declared, Parser, Unit, is_name};

/// Runs `work` with enough stack for one more level of a walk over the source.
fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, work)
}

//! The intermediate representation of matbake, and the interface that backends implement.
//!
//! There are two levels. Graphs lower to the upper one, [`expr`]: typed expressions over floats
//! and vectors, in which a hash or a sine is one op. [`expr::Expr::expand`] writes those in the
//! lower one, a [`Program`] of scalar [`Op`]s, which is all that a [`Backend`] sees.
//!
//! Every float stays in the closed [`domain`], and every op has one definition, [`Alu::eval`].
//! Two backends that follow it give the same bits.
//!
//! ```
//! use matbake_ir::{Program, Size, Target, build::PassBuilder};
//!
//! let pass = PassBuilder::new(Size::new(4, 1));
//! let ramp = pass.x().to_float() * 0.25;
//! pass.store(Target::Output("ramp".into()), ramp.value());
//! let mut program = Program::default();
//! pass.finish(&mut program);
//!
//! assert_eq!(program.to_string().parse::<Program>()?, program);
//! assert_eq!(program.verify()?.kernels().len(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod backend;
pub mod build;
pub mod cost;
pub mod cpu;
mod dependence;
pub mod domain;
pub mod expr;
pub mod flat;
mod kernel;
mod key;
pub mod parameters;
mod program;
mod prune;
mod range;
pub mod share;
mod text;
mod vectors;
mod verify;

pub use backend::{Backend, BackendError, Band, Collector, Executable, Parallelism, Sink};
pub use dependence::{Axes, Dependence};
pub use kernel::{Kernel, LoopSpan, OutputInfo, PlaneInfo, Step, Verified};
pub use program::{
    Alu, Bounds, Guards, Input, Inst, Op, Pass, PlaneId, Program, RoutineId, Size, Store, Table, TableId, Target, Type,
    Value,
};
pub use range::Range;
pub use text::ParseError;
#[doc(hidden)]
pub use vectors::with_widest_vectors;
pub use verify::VerifyError;

//! The graph formats of matbake: reading, validation, and lowering to the IR's upper level.
//!
//! Each format is a folder that implements [`FrontEnd`], and ends in a [`plan`].

mod choice;
#[doc(hidden)]
pub mod color;
mod error;
mod file;
mod files;
mod graph;
mod material;
mod molen;
mod option;
mod param_value;
mod place;
pub mod plan;
mod text;

pub use error::{GraphError, GraphErrorKind, GraphWarning, keyed, printable, refusal, steers_a_terminal, suggestion};
pub use file::GraphFile;
pub use files::{File, FilePath, Files};
pub use graph::{Evaluate, FrontEnd, Graph};
pub use material::{Alpha, AntiTiling, Bake, MaterialDefinition, MaterialLibrary, StrandSettings, Surface};
pub use material::{Compilation, GraphSource};
pub use material::{
    Exposure, Input, MAX_PERIOD, Material, MaterialGraph, MaterialGraphBuilder, MaterialGraphLibrary, Param, PbrOutput,
    Period, Signal, StrandLayer, StrandProfile, SurfaceOutput, Value, ValueType, nodes,
};
pub use material::{MapOutput, MapSpace};
#[doc(hidden)]
pub use material::{authoring, describe};
pub use material::{check_colors, live, lower_layer};
pub use option::OptionId;
pub use param_value::{ParamText, ParamValue};
pub use place::{Place, Span};
pub use plan::{AlphaMode, Request, Tiling};
pub use text::{GraphText, Syntax};

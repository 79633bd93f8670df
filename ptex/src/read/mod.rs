//! Reads Material Maker's files: their JSON, the shader models in them, and the folders of definitions.

mod definitions;
mod installations;
pub(crate) mod json;
mod model;
mod source;

pub use self::definitions::Definitions;
pub(crate) use self::model::{Field, Model, PortType, Template};
pub(crate) use self::source::Source;

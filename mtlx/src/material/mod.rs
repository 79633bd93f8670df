//! A document's bakes: its parameters, its materials, and which channel holds each input of a shader.

mod channels;
mod description;
mod document;
mod front_end;
mod parameters;
mod resolved;
mod surface;

pub use description::{Description, Held, Input, Shader};
pub use document::Document;
pub use front_end::Mtlx;
pub use parameters::Parameter;

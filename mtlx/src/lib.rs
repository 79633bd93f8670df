//! MaterialX documents as a front end of matbake.
//!
//! A [`Document`] is read once, and gives an [`Mtlx`] for each of its materials and UDIM tiles. That is a
//! [`FrontEnd`](matbake_graph::FrontEnd), which any bake takes.
//!
//! | folder | its job |
//! |---|---|
//! | `xml` | files to one tree of elements: includes, libraries, and the upgrade from older versions |
//! | `standard` | the types, colour spaces and units of MaterialX, and the signatures of its nodes |
//! | `network` | the tree to a graph of standard nodes alone, with links, nodedefs, tokens and files resolved |
//! | `lower` | that graph to passes: what each node computes, derivatives, image filtering and blurs |
//! | `material` | the document's bakes: its parameters, and which channel holds each input of a shader |
//! | `baked` | a material again as images and values, and the document that names them |

mod baked;
mod lower;
mod material;
mod network;
mod standard;
mod xml;

pub use baked::{BakedMaterial, Stored};
pub use material::{Description, Document, Held, Input, Mtlx, Parameter, Shader};
#[doc(hidden)]
pub use standard::signatures_json;

//! Material Maker graphs as a front end of matbake.
//!
//! A `.ptex` file names its nodes' types, and each type is an `.mmg` file of the user's own installation, which holds
//! templates of GLSL. In the order that a graph goes through them:
//!
//! - `read` parses both kinds of file, and finds the definitions.
//! - `network` puts every node of every subgraph in one list, with its wires, its values and its seed.
//! - `code` expands the templates to one GLSL function for each output.
//! - `values` writes gradients, curves and pixel pictures directly in ops.
//! - `lower` compiles each buffer, and the maps, to a pass of a plan.
//! - `api` declares the channels and the parameters.
//!
//! ```
//! use matbake_graph::{Files, Graph};
//! use matbake_ptex::{Definitions, Ptex};
//!
//! let ramp = r#"{"shader_model": {"outputs": [{"f": "$uv.x"}]}}"#;
//! let text = r#"{
//!     "nodes": [{"name": "a", "type": "ramp"}, {"name": "b", "type": "export", "parameters": {"suffix": "mask"}}],
//!     "connections": [{"from": "a", "from_port": 0, "to": "b", "to_port": 0}]
//! }"#;
//! let ptex = Ptex::parse(text, &Definitions::new().with_text("ramp", ramp), &Files::default())?;
//! assert_eq!(Graph::from(ptex).maps(), ["mask"]);
//! # Ok::<(), matbake_graph::GraphError>(())
//! ```

mod api;
mod code;
mod lower;
mod network;
mod read;
mod values;

pub use api::{Parameter, Ptex};
pub use read::Definitions;

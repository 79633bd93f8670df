//! The graph formats of matbake: reading, validation, and lowering to the IR's upper level.

mod error;
mod molen;
pub mod plan;

use matbake_ir::Size;
use matbake_ir::expr::{BuildError, Expr};

pub use error::{GraphError, GraphWarning};

/// A graph that has been read and found valid.
#[derive(Debug)]
pub struct Graph(molen::Document);

/// How a renderer should treat the base colour's alpha. It changes no texel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Alpha {
    /// Alpha is written, but the material is meant to be drawn opaque.
    Opaque,
    /// Texels with an alpha below the cutoff are cut out: molen's `alphaTest`.
    Mask {
        /// From 0 to 1.
        cutoff: f64,
    },
    /// Alpha is blended coverage: molen's `alphaCoverage`.
    Blend,
}

impl Graph {
    /// Reads a `molen/matgraph@1` document.
    pub fn from_json(text: &str) -> Result<Self, GraphError> {
        molen::Document::parse(text).map(Self)
    }

    /// The width and height that the graph asks to be baked at.
    pub fn size(&self) -> Size {
        self.0.size
    }

    /// The names of the maps that it defines, such as `baseColor`.
    pub fn maps(&self) -> Vec<&str> {
        self.0.outputs.iter().map(|&(slot, _)| slot).collect()
    }

    /// What its alpha means.
    pub fn alpha(&self) -> Alpha {
        self.0.alpha
    }

    /// What is valid but probably not meant, such as a node that no output reads.
    pub fn warnings(&self) -> &[GraphWarning] {
        &self.0.warnings
    }
}

/// The expression for some of a graph's maps at one size. Each map has four roots in turn: red,
/// green, blue and alpha.
pub fn lower(graph: &Graph, maps: &[&str], size: Size, max_ops: usize) -> Result<Expr, GraphError> {
    molen::lower(&graph.0, maps, size, max_ops)
}

/// Checks that the graph has a map of this name.
pub fn check_map(graph: &Graph, name: &str) -> Result<(), GraphError> {
    graph.0.output(name).map(drop)
}

/// The error for a graph whose expression could not be built or expanded at `path`.
pub fn refusal(path: &str, error: &BuildError) -> GraphError {
    match error {
        BuildError::TooManyOps { limit } => {
            GraphError::new(path, format!("the graph expands to more than the limit of {limit} ops (--max-ops)"))
        }
        other => GraphError::new(path, other.to_string()),
    }
}

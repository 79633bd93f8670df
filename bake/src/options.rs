//! What to bake.

use matbake_graph::Graph;
use matbake_ir::Size;

use crate::BakeError;

/// The name of the one map, and the one port, of a node bake.
pub(crate) const NODE: &str = "node";

/// What to bake. With the graph, this decides every byte of the result.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The size of the maps. The default is the graph's own.
    pub size: Option<Size>,
    /// The maps to bake. The default, an empty list, means all that the graph has.
    pub only: Vec<String>,
    /// Reseeds everything random in the graph. The default, 0, changes nothing.
    pub seed: u64,
    /// The id of a node to bake instead of the maps, as one map named `node`.
    pub node: Option<String>,
    /// A graph that expands to more ops than this, in all its passes, is refused. The default is
    /// two million.
    pub max_ops: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { size: None, only: Vec::new(), seed: 0, node: None, max_ops: 2_000_000 }
    }
}

impl Options {
    /// The maps that a bake of `graph` makes, in order.
    pub fn maps<'g>(&self, graph: &'g Graph) -> Result<Vec<&'g str>, BakeError> {
        if self.node.is_some() {
            let conflict =
                BakeError::Unsupported("a node is baked instead of the maps, so none can be chosen (--only)");
            return if self.only.is_empty() { Ok(vec![NODE]) } else { Err(conflict) };
        }
        self.only.iter().try_for_each(|name| matbake_graph::check_map(graph, name))?;
        let wanted = |map: &&str| self.only.is_empty() || self.only.iter().any(|name| name == map);
        Ok(graph.maps().into_iter().filter(wanted).collect())
    }
}

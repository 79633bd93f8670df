//! Finds how a graph uses the coordinate, which is the one signal that periods say nothing of.

use super::infer::Instance;
use super::structure::{Structure, Wire};
use crate::material::nodes::{MathOp, Node};

/// What a graph does with its `Uv` nodes. Each is more likely to leave a seam than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::material) enum UvUse {
    /// No output depends on one.
    None,
    /// Only their fractions are read. So the graph repeats, though it may jump where it does.
    Wrapped,
    /// They are read as they are, or a `Glsl` node reads the coordinate.
    Unwrapped,
}

impl UvUse {
    pub(super) fn of(structure: &Structure) -> Self {
        let used = structure.used();
        // The `Uv` nodes, and their lanes.
        let mut is_coordinate = vec![false; used.len()];
        let any_coordinate = |is_coordinate: &[bool], wires: &mut dyn Iterator<Item = Wire>| {
            wires.filter_map(Wire::node).any(|source| is_coordinate[source])
        };
        for &position in structure.order.iter().filter(|&&position| used[position]) {
            let reads_one = any_coordinate(&is_coordinate, &mut structure.wires_read(position));
            match structure.node(position) {
                Node::Uv(_) => is_coordinate[position] = true,
                Node::Glsl(_) => return Self::Unwrapped,
                Node::Decompose(_) => is_coordinate[position] = reads_one,
                Node::Math(math) if math.op == MathOp::Fract => {}
                _ if reads_one => return Self::Unwrapped,
                _ => {}
            }
        }
        if any_coordinate(&is_coordinate, &mut structure.ends()) {
            Self::Unwrapped
        } else if is_coordinate.contains(&true) {
            Self::Wrapped
        } else {
            Self::None
        }
    }
}

impl Instance {
    /// The names of the channels and maps that depend on a `Uv` node, of its own graph or of a subgraph.
    pub(in crate::material) fn outputs_reading_uv(&self) -> Vec<&str> {
        let structure = &self.structure;
        let mut reads = vec![false; structure.ids.len()];
        for &position in &structure.order {
            reads[position] = matches!(structure.node(position), Node::Uv(_) | Node::Glsl(_))
                || self.children.get(&position).is_some_and(|child| child.uv_use != UvUse::None)
                || structure.wires_read(position).filter_map(Wire::node).any(|source| reads[source]);
        }
        let output = &structure.graph.output;
        let ports = output.ports().into_iter().map(|port| port.0).zip(&structure.outputs);
        let reading =
            ports.filter(|(name, wire)| wire.node().is_some_and(|at| reads[at]) && !output.extra.contains_key(*name));
        reading.map(|(name, _)| name).collect()
    }
}

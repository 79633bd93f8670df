//! The *network*: every node of a file and of its subgraphs in one list, with their wires, values and seeds.
//!
//! A subgraph is a node too, but no wire ends at it. Its wires end at its children `gen_inputs` and `gen_outputs`, which
//! hand each input on as the output of the same number.

mod load;
mod remotes;
mod wires;

use std::collections::BTreeMap;
use std::sync::Arc;

use matbake_graph::{GraphError, keyed, printable};
use matbake_ir::Size;
use rustc_hash::FxHashMap;
use serde_json::Value;

pub(crate) use self::load::{Loaded, load};
pub(crate) use self::remotes::{Control, Widget};
pub(crate) use self::wires::Feed;
use crate::read::{Model, json};

pub(crate) type NodeId = usize;

/// The file's own graph.
pub(crate) const TOP: NodeId = 0;

/// An output of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Port {
    pub node: NodeId,
    pub index: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Network {
    /// In the file's order, with each graph before its children.
    pub nodes: Vec<Node>,
    /// What the outputs that only hand on an input give.
    followed: FxHashMap<Port, Feed>,
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub name: String,
    /// Its type, if a definition of that name gave its contents.
    pub defined_as: Option<String>,
    pub parent: Option<NodeId>,
    pub kind: Kind,
    /// The values of its parameters. One that is missing has its default.
    pub values: BTreeMap<String, Value>,
    /// The sum of its own seed and those of the graphs around it, as far as one that is locked.
    pub seed: f64,
    /// Whether no lock keeps a bake's seed from it.
    pub is_reseeded: bool,
    /// What is wired to each input.
    pub inputs: BTreeMap<usize, Port>,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Shader(Arc<Model>),
    Graph(Arc<Children>),
    /// The inputs or the outputs of a subgraph.
    Ports,
    Remote(Arc<[Widget]>),
    /// The number of its outputs is fixed when the wires are made, so that no later value can close a cycle.
    Switch {
        outputs: usize,
    },
    Reroute,
    Portal {
        is_exit: bool,
    },
    Buffer {
        has_options: bool,
    },
    IterateBuffer,
    Image,
    Export,
    /// It has no outputs.
    Inert,
    /// It cannot be baked, for this reason.
    Refused(&'static str),
    /// No definition has this type's name. Material Maker leaves such a node out, but here a folder is more likely missing.
    Undefined(Arc<str>),
}

#[derive(Debug, Default)]
pub(crate) struct Children {
    pub in_order: Vec<NodeId>,
    pub by_name: FxHashMap<String, NodeId>,
    /// The remote of each named parameter, and the position of its widget.
    pub named_parameters: FxHashMap<String, (NodeId, usize)>,
}

impl Node {
    pub fn value(&self, name: &str) -> Option<&Value> {
        self.values.get(name).filter(|value| !value.is_null())
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.value(name).and_then(json::as_number)
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.number(name).map(|number| number != 0.0)
    }

    /// The value of a shader's parameter, or else its default.
    pub fn setting(&self, name: &str) -> Option<Value> {
        let declared = self.model()?.parameter(name)?;
        let default = || {
            let default = json::get(&declared.json, "default")?;
            Some(match json::as_number(default).filter(|_| declared.kind() == "size") {
                Some(exponent) => (exponent - json::number(&declared.json, "first").unwrap_or(0.0)).into(),
                None => default.clone(),
            })
        };
        self.value(name).cloned().or_else(default)
    }

    /// Its seed in a bake that has this one.
    pub fn seed_in_bake(&self, bake: u64) -> f32 {
        if bake == 0 || !self.is_reseeded {
            return self.seed as f32;
        }
        // A sum would not do: an old seed is so large that a float keeps only 8 bits of what is added. This is SplitMix64's finaliser.
        let mixed = |x: u64| {
            let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
            x ^ (x >> 31)
        };
        (mixed(mixed(bake) ^ (self.seed + 0.0).to_bits()) >> 40) as f32 / 16_777_216.0
    }

    /// The side that a buffer states.
    pub fn side(&self) -> Result<u32, String> {
        const DEFAULT_EXPONENT: f64 = 9.0;
        let (exponent, greatest) = (self.number("size").unwrap_or(DEFAULT_EXPONENT), Size::MAX_SIDE.ilog2());
        if !(0.0..=f64::from(greatest)).contains(&exponent) {
            return Err(format!("its `size` is an exponent from 0 to {greatest}, not {exponent}"));
        }
        Ok(1 << exponent as u32)
    }

    pub fn model(&self) -> Option<&Arc<Model>> {
        if let Kind::Shader(model) = &self.kind { Some(model) } else { None }
    }
}

/// Why a node of a type that nothing defines cannot be baked.
pub(crate) fn undefined(type_name: &str) -> String {
    format!(
        "there is no definition of its type, `{}`; give `--library` both Material Maker's folder `nodes` and any folder of your own nodes",
        printable(type_name)
    )
}

impl Network {
    pub fn children(&self, graph: NodeId) -> Option<&Children> {
        if let Kind::Graph(children) = &self.nodes[graph].kind { Some(children) } else { None }
    }

    pub fn child(&self, graph: NodeId, name: &str) -> Option<NodeId> {
        self.children(graph)?.by_name.get(name).copied()
    }

    /// The node and the graphs around it, from the outermost that is not the file's own.
    fn lineage(&self, node: NodeId) -> Vec<&Node> {
        let upwards = std::iter::successors(Some(&self.nodes[node]), |node| Some(&self.nodes[node.parent?]));
        let mut lineage = Vec::from_iter(upwards.filter(|node| node.parent.is_some()));
        lineage.reverse();
        lineage
    }

    /// As errors give it: `nodes[group].nodes[blend]`.
    pub fn path(&self, node: NodeId) -> String {
        let steps = Vec::from_iter(self.lineage(node).iter().map(|node| keyed("nodes", &node.name)));
        if steps.is_empty() { "document".to_owned() } else { steps.join(".") }
    }

    /// As options give it: `group/blend`.
    pub fn id(&self, node: NodeId) -> String {
        Vec::from_iter(self.lineage(node).iter().map(|node| &*node.name)).join("/")
    }

    /// The node that has an [`id`](Self::id). A name may itself hold a slash.
    pub fn find(&self, id: &str) -> Option<NodeId> {
        let (mut graph, mut rest) = (TOP, id);
        loop {
            if let Some(node) = self.child(graph, rest) {
                return Some(node);
            }
            let step = |(at, _)| Some((self.child(graph, &rest[..at])?, &rest[at + 1..]));
            (graph, rest) = rest.match_indices('/').find_map(step)?;
        }
    }

    pub fn error(&self, node: NodeId, reason: impl Into<String>) -> GraphError {
        GraphError::new(self.path(node), reason)
    }
}

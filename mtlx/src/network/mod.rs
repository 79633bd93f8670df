//! A tree to a *network*: a graph of standard nodes alone, with every link, nodedef, token, unit and file resolved.
//!
//! Only what lies upstream of the ports that are asked for is resolved. A mistake becomes a node, so that it fails only
//! a bake that computes it.

mod index;
mod links;
mod matching;
mod nodes;
mod paths;
mod values;

use matbake_graph::plan::Picture;

pub use self::index::Index;
pub use self::links::{Resolver, Scope};
pub use self::paths::Given;
use crate::standard::{Geometry, Signature, Space, Type};
use crate::xml::{Fault, Id};

/// One output of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Link {
    pub node: usize,
    pub output: usize,
    pub ty: Type,
}

#[derive(Clone, Debug)]
pub enum Node {
    Numbers(Vec<f32>),
    /// A literal colour, and the space that it is in.
    Color(Vec<f32>, Space),
    Text(String),
    Image(Image),
    /// An image file that no folder has. A node that states its own default may give that instead.
    Missing(Image, Fault),
    Geometry(Geometry),
    /// Lanes of another node, in any order.
    Picked(Link, Vec<Pick>),
    Standard(Instance),
    /// A shader that is not given.
    Nothing,
    Failed(Fault),
}

#[derive(Clone, Copy, Debug)]
pub enum Pick {
    Lane(usize),
    Number(f32),
}

/// The value of a port of type `filename`.
#[derive(Clone, Debug)]
pub struct Image {
    /// None if the name is empty.
    pub picture: Option<Picture>,
    /// The port that names it.
    pub at: Id,
    /// The port whose colour space holds for it.
    pub space_at: Id,
    pub space: Space,
}

/// A standard node.
#[derive(Clone, Debug)]
pub struct Instance {
    pub signature: &'static Signature,
    /// One for each of the signature's.
    pub inputs: Vec<Link>,
    /// A bit for each input that the document gives.
    pub given: u64,
    pub at: Id,
    pub scope: Scope,
}

impl Instance {
    pub fn input(&self, name: &str) -> Option<Link> {
        self.signature.position(name).map(|at| self.inputs[at])
    }

    pub fn gives(&self, name: &str) -> bool {
        self.signature.position(name).is_some_and(|at| self.given >> at & 1 == 1)
    }
}

/// Each node comes after those that it reads.
#[derive(Clone, Debug, Default)]
pub struct Network {
    nodes: Vec<Node>,
    /// For each node, the most links in a row that lead to it.
    depths: Vec<usize>,
    /// For each node, whether it or one upstream is a noise or reads an image.
    costly: Vec<bool>,
    pub warnings: Vec<Fault>,
}

impl Network {
    pub fn node(&self, link: Link) -> &Node {
        &self.nodes[link.node]
    }

    pub fn instance(&self, link: Link) -> Option<&Instance> {
        if let Node::Standard(instance) = self.node(link) { Some(instance) } else { None }
    }

    /// Whether storing it costs less than computing it three times.
    pub fn is_costly(&self, link: Link) -> bool {
        self.costly[link.node]
    }

    /// The first mistake of any node, whether or not a bake would compute it.
    pub fn first_fault(&self) -> Option<&Fault> {
        self.nodes.iter().find_map(|node| if let Node::Failed(fault) = node { Some(fault) } else { None })
    }

    /// The images that it names, some perhaps twice.
    pub fn pictures(&self) -> impl Iterator<Item = &Picture> {
        self.nodes.iter().filter_map(|node| if let Node::Image(image) = node { image.picture.as_ref() } else { None })
    }

    fn push(&mut self, node: Node, ty: Type) -> Link {
        let (inputs, is_costly) = match &node {
            Node::Standard(Instance { inputs, signature, .. }) => {
                (&inputs[..], ["noise", "fractal", "blur"].iter().any(|word| signature.kind.contains(word)))
            }
            Node::Picked(source, _) => (std::slice::from_ref(source), false),
            other => (&[][..], matches!(other, Node::Image(Image { picture: Some(_), .. }))),
        };
        self.depths.push(inputs.iter().map(|input| self.depths[input.node] + 1).max().unwrap_or(0));
        self.costly.push(is_costly || inputs.iter().any(|&input| self.is_costly(input)));
        self.nodes.push(node);
        Link { node: self.nodes.len() - 1, output: 0, ty }
    }
}

//! What a bake asks the resolver for: a port by its path, and the shaders of a material as the document writes them.

use std::collections::BTreeSet;

use super::index::Index;
use super::links::{Resolver, Scope, Target};
use super::matching::Nodedef;
use super::{Link, Node};
use crate::standard::{Fallback, Geometry, Space, Type};
use crate::xml::{Element, Id, Tree};

/// The most outputs and interfaces between a material and its shader.
const MOST_HOPS: usize = 100;

/// An input that a shader's node gives.
#[derive(Clone, Debug)]
pub struct Given {
    pub name: String,
    pub link: Link,
    pub at: Id,
    /// Whether it is a normal or a tangent in the space of a mesh, as its default shows.
    pub is_direction: bool,
}

impl Index {
    /// The element at a path of names between slashes.
    pub fn find<'t>(&self, tree: &'t Tree, path: &str) -> Option<Element<'t>> {
        path.trim_start_matches('/').split('/').try_fold(tree.root(), |parent, name| {
            if parent.is_root() || parent.tag() == "nodegraph" {
                self.child(parent, name, tree.root()).map(|id| tree.get(id))
            } else {
                parent.children().find(|child| child.name() == name)
            }
        })
    }

    /// The names and types of the inputs that a node can have.
    pub fn inputs_of(&self, node: Element<'_>) -> Vec<(&str, Type)> {
        let inputs = self.nodedef(node).into_iter().flat_map(|nodedef| &nodedef.signature().inputs);
        inputs.map(|port| (&*port.name, port.ty)).collect()
    }

    /// The user's nodedefs and graphs that a node needs.
    fn needed_by(&self, tree: &Tree, node: Element<'_>) -> BTreeSet<Id> {
        let (mut needed, mut pending) = (BTreeSet::new(), vec![node]);
        while let Some(element) = pending.pop() {
            if element.tag() == "nodegraph" {
                pending.extend(element.children());
            } else if element.is_node()
                && let Some(Nodedef::Own(definition)) = self.nodedef(element)
            {
                needed.extend(&definition.lineage);
                pending.extend(definition.graph.filter(|&graph| needed.insert(graph)).map(|graph| tree.get(graph)));
            }
        }
        needed
    }

    /// Whether the text of a node's definitions means the same in another document, of version 1.39, in another folder.
    fn is_portable(&self, tree: &Tree, node: Element<'_>) -> bool {
        const UPGRADED: [&str; 5] = ["swizzle", "channels", "atan2", "switch", "normalmap"];
        self.needed_by(tree, node).into_iter().map(|id| tree.get(id)).all(|element| {
            let mentions = |words: &[&str]| words.iter().any(|word| element.text().contains(word));
            let around = |attribute| element.parent().and_then(|parent| parent.inherited(attribute));
            let is_current = element.version() > 38 || (element.version() == 38 && !mentions(&UPGRADED));
            let is_linear = around("colorspace").and_then(Space::named).is_none_or(|space| space == Space::LINEAR);
            is_current && is_linear && around("namespace").is_none() && !mentions(&["filename", "nodegraph="])
        })
    }

    /// The name and the kind of a node's nodedef, and the text of all that the user defines for it.
    pub fn definitions_of(&self, tree: &Tree, node: Element<'_>) -> (String, String, String) {
        let needed = self.needed_by(tree, node);
        let joins = |element: &Element<'_>| {
            let graph = element.get("nodegraph").and_then(|name| self.child(tree.root(), name, *element));
            element.tag() == "implementation" && graph.is_some_and(|graph| needed.contains(&graph))
        };
        let all = needed.iter().map(|&id| tree.get(id)).chain(tree.top().chain(tree.library()).filter(joins));
        let signature = self.nodedef(node).map(Nodedef::signature);
        let (name, kind) = signature.map(|own| (own.name.clone(), own.kind.clone())).unwrap_or_default();
        (name, kind, Vec::from_iter(all.map(Element::text)).join("\n"))
    }
}

impl<'t> Resolver<'t> {
    /// What is at a path: an input, even one that has its default; an output; a node; or an output of a node.
    pub fn at_path(&mut self, path: &str) -> Option<(Link, Element<'t>)> {
        if let Some(element) = self.index.find(self.tree, path) {
            match element.tag() {
                "input" | "output" if element.parent().is_some_and(|parent| parent.is_root() || !parent.is_node()) => {
                    return Some((self.own_port(element), element));
                }
                "nodegraph" => {
                    let output = self.graph_output(element, None, element).ok()?;
                    return Some((self.own_port(output), output));
                }
                _ if element.is_node() => return Some((self.output(Scope::DOCUMENT, element, None, element), element)),
                _ => {}
            }
        }
        let (node, name) = path.rsplit_once('/')?;
        let node = self.index.find(self.tree, node).filter(|node| node.is_node())?;
        let signature = self.index.nodedef(node).map(Nodedef::signature);
        let port = signature.and_then(|signature| signature.inputs.iter().find(|port| port.name == name));
        match (self.input_of(node, name), port) {
            (input, Some(port)) => {
                let link = input.and_then(|input| self.port(Scope::DOCUMENT, input, port.ty));
                Some((link.unwrap_or_else(|| self.fallback(Scope::DOCUMENT, port)), input.unwrap_or(node)))
            }
            (Some(input), None) => Some((self.own_port(input), input)),
            (None, None) => {
                signature?.outputs.iter().find(|port| port.name == name)?;
                Some((self.output(Scope::DOCUMENT, node, Some(name), node), node))
            }
        }
    }

    /// A port as the type that it states.
    pub fn own_port(&mut self, port: Element<'t>) -> Link {
        let ty = Type::named(port.get("type").unwrap_or_default());
        self.port(Scope::DOCUMENT, port, ty).unwrap_or_else(|| {
            let node = if ty.lanes() == 0 { Node::Nothing } else { Node::Numbers(vec![0.0; ty.lanes()]) };
            self.network.push(node, ty)
        })
    }

    /// The node that feeds a port, past any outputs, interfaces and dots.
    pub fn node_behind(&self, mut scope: Scope, mut port: Element<'t>) -> Option<(Scope, Element<'t>)> {
        for _ in 0..MOST_HOPS {
            (scope, port) = match self.target(scope, port).ok()? {
                Target::Node(scope, node, _) if node.tag() == "dot" => (scope, node.input("in")?),
                Target::Node(scope, node, _) => return Some((scope, node)),
                Target::Port(scope, next) => (scope, next),
                Target::Interface(_, _, given) => given?,
                Target::Value => return None,
            };
        }
        None
    }

    /// The node that feeds an input of another.
    pub fn node_at_input(&self, scope: Scope, node: Id, input: &str) -> Option<(Scope, Element<'t>)> {
        self.node_behind(scope, self.input_of(self.tree.get(node), input)?)
    }

    /// Whether a node's nodedef is the user's.
    pub fn is_own(&self, node: Element<'t>) -> bool {
        matches!(self.index.nodedef(node), Some(Nodedef::Own(_)))
    }

    /// The node that a baked document has for a shader: itself, or the standard one that it wraps if its definitions cannot
    /// be copied there.
    pub fn portable(&self, shader: (Scope, Element<'t>), link: Link) -> (Scope, Element<'t>) {
        let wrapped = self.network.instance(link).filter(|_| !self.index.is_portable(self.tree, shader.1));
        wrapped.map_or(shader, |wrapped| (wrapped.scope, self.tree.get(wrapped.at)))
    }

    /// The inputs that a node gives, in its nodedef's order.
    pub fn given(&mut self, scope: Scope, node: Element<'t>) -> Vec<Given> {
        let ports = self.index.nodedef(node).into_iter().flat_map(|nodedef| &nodedef.signature().inputs);
        let mut given = Vec::new();
        for port in ports {
            let Some(input) = self.input_of(node, &port.name) else { continue };
            let Some(link) = self.port(scope, input, port.ty) else { continue };
            let default = match port.fallback {
                Fallback::Standard(text) => text.strip_prefix('@'),
                Fallback::Element(id) => self.tree.get(id).get("defaultgeomprop"),
            };
            let is_direction = matches!(
                default.and_then(Geometry::named),
                Some(Geometry::Normal | Geometry::Tangent | Geometry::Bitangent)
            );
            given.push(Given { name: port.name.clone(), link, at: input.id, is_direction });
        }
        given
    }
}

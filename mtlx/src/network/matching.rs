//! Which nodedef a node is an instance of.

use matbake_graph::suggestion;

use super::index::{Definition, Index, LONGEST_LINEAGE, MOST_PORTS};
use crate::standard::{Signature, Type, refusal, signature_named, signatures, signatures_of};
use crate::xml::{Element, Fault, Tree, quoted};

/// Of one kind. Each node of the kind is compared with them in turn.
const MOST_OVERLOADS: usize = 128;

#[derive(Clone, Copy)]
pub enum Nodedef<'i> {
    Standard(&'static Signature),
    Own(&'i Definition),
}

impl<'i> Nodedef<'i> {
    pub fn signature(self) -> &'i Signature {
        match self {
            Self::Standard(signature) => signature,
            Self::Own(definition) => &definition.signature,
        }
    }
}

impl Index {
    /// A node, and then those that it inherits from.
    pub fn lineage<'t>(&self, tree: &'t Tree, node: Element<'t>) -> Vec<Element<'t>> {
        let base = |node: &Element<'t>| Some(tree.get(self.child(node.parent()?, node.get("inherit")?, *node)?));
        std::iter::successors(Some(node), base).take(LONGEST_LINEAGE).collect()
    }

    /// A node's nodedef. If there is none, [`mismatch`](Self::mismatch) says why.
    pub fn nodedef(&self, node: Element<'_>) -> Option<Nodedef<'_>> {
        let named = node.get("nodedef").and_then(|name| match self.definition_named(name, node) {
            Some(at) => Some(Nodedef::Own(&self.definitions[at])),
            None => signature_named(name).map(Nodedef::Standard),
        });
        if named.is_some() || node.children().nth(MOST_PORTS).is_some() {
            return named.filter(|_| node.children().nth(MOST_PORTS).is_none());
        }
        let fitting = || self.candidates(node).filter(|nodedef| misfits(nodedef.signature(), node).next().is_none());
        let has_version = |nodedef: &Nodedef<'_>| match node.get("version") {
            Some(version) => nodedef.signature().version.as_deref() == Some(version),
            None => nodedef.signature().is_default,
        };
        // The standard nodes have only their newest versions, which serve for the older ones.
        let serves = |nodedef: &Nodedef<'_>| match nodedef {
            Nodedef::Standard(signature) => signature.is_default,
            Nodedef::Own(_) => node.get("version").is_none(),
        };
        fitting().find(has_version).or_else(|| fitting().find(serves))
    }

    fn candidates(&self, node: Element<'_>) -> impl Iterator<Item = Nodedef<'_>> {
        let own = self.by_kind.get(&node.qualified(node.tag())).or_else(|| self.by_kind.get(node.tag()));
        let own = own.into_iter().flatten().take(MOST_OVERLOADS).map(|&at| Nodedef::Own(&self.definitions[at]));
        own.chain(signatures_of(node.tag()).map(Nodedef::Standard))
    }

    /// Why a node has no nodedef.
    pub fn mismatch(&self, node: Element<'_>) -> Fault {
        let kind = quoted(node.tag());
        if node.children().nth(MOST_PORTS).is_some() {
            return node.fault(format!("it has more ports than the limit of {MOST_PORTS}"));
        }
        if let Some(reason) = refusal(node.tag()) {
            return node.fault(format!("{kind} cannot be baked: {reason}"));
        }
        if node.tag() == "mix" && node.get("type").is_some_and(|ty| ty.ends_with("shader")) {
            return node.fault("a `mix` of shaders cannot be baked, since maps describe one shader; mix their inputs");
        }
        let candidates = Vec::from_iter(self.candidates(node).map(Nodedef::signature));
        let distance = |signature: &&Signature| {
            misfits(signature, node).map(|at| 1 + 9 * usize::from(at.id == node.id)).sum::<usize>()
        };
        let Some(nearest) = candidates.iter().copied().min_by_key(distance) else {
            let own = self.definitions.iter().map(|definition| &definition.signature);
            let mut kinds = Vec::from_iter(signatures().iter().chain(own.take(1000)).map(|signature| &*signature.kind));
            kinds.dedup();
            let hint = Some(suggestion(node.tag(), &kinds)).filter(|hint| !hint.is_empty());
            let hint = hint.unwrap_or_else(|| "; include its nodedef, or give the library that has it".into());
            return node.fault(format!("there is no kind of node {kind}{hint}"));
        };
        let Some(at) = misfits(nearest, node).next() else {
            return node.fault(format!("{kind} has no version {}", quoted(node.get("version").unwrap_or_default())));
        };
        let ty = quoted(at.get("type").unwrap_or_default());
        at.fault(match nearest.position(at.name()) {
            _ if at.id == node.id => format!("{kind} of type {ty} cannot be baked: there is no such nodedef"),
            Some(port) => format!(
                "the input {} of this {kind} is a `{}`, not a {ty}; add a `convert` node",
                quoted(at.name()),
                nearest.inputs[port].ty.name()
            ),
            None => {
                let names = Vec::from_iter(nearest.inputs.iter().map(|port| &*port.name));
                format!("{kind} has no input {}{}", quoted(at.name()), suggestion(at.name(), &names))
            }
        })
    }

    /// Whether the document uses a node, a graph or a unit that it does not define, and that a library may.
    pub fn lacks_definitions(&self, tree: &Tree) -> bool {
        let mut pending = Vec::from_iter(tree.top());
        while let Some(element) = pending.pop() {
            let lacks_unit = |port: Element<'_>| {
                port.get("unit").is_some_and(|unit| self.unit(unit, port.get("unittype")).is_none())
            };
            let is_lacking = element.is_node()
                && match self.nodedef(element) {
                    Some(Nodedef::Own(own)) => own.fault.is_some() || (own.graph.is_none() && own.base.is_none()),
                    other => other.is_none(),
                };
            if is_lacking || element.children().any(lacks_unit) {
                return true;
            }
            if element.tag() == "nodegraph" {
                pending.extend(element.children());
            }
        }
        false
    }
}

/// The node if its type is not the signature's, and each of its inputs that the signature lacks or types otherwise.
fn misfits<'t>(signature: &Signature, node: Element<'t>) -> impl Iterator<Item = Element<'t>> {
    let is_its_type = |name: &str| match &signature.outputs[..] {
        [only] => only.ty == Type::named(name),
        _ => name == "multioutput",
    };
    let fits = |input: &Element<'_>| {
        let port = signature.position(input.name()).map(|at| signature.inputs[at].ty);
        let stated = input.get("type").map(Type::named);
        port.is_some_and(|ty| stated.is_none_or(|stated| stated == ty || (stated.is_text() && ty.is_text())))
    };
    let own = node.get("type").is_some_and(|name| !is_its_type(name)).then_some(node);
    own.into_iter().chain(node.all("input").filter(move |input| !fits(input)))
}

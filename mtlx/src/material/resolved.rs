//! The network of one bake, and where its shaders and outputs are in it.

use super::document::Document;
use crate::network::{Given, Link, Network, Node, Resolver, Scope};
use crate::standard::Type;
use crate::xml::{Element, Fault, Id};

/// What a bake is of.
#[derive(Clone, Debug)]
pub enum Subject {
    /// A material or a shader, and its name.
    Material(Id, String),
    Outputs,
    /// What is at this path.
    Node(String),
}

/// A shader of a material.
#[derive(Debug)]
pub struct ShaderNode {
    /// The node that the material links, which may be of a user's nodedef.
    pub at: Id,
    /// The node whose kind a baked document has in its place, and the inputs that this gives.
    pub written: Id,
    pub given: Vec<Given>,
    /// The standard shader that it is or that it wraps. There is none if its nodedef builds a shader in another way.
    pub standard: Option<Link>,
}

#[derive(Debug)]
pub struct Resolved {
    pub network: Network,
    pub surface: Option<ShaderNode>,
    pub displacement: Option<ShaderNode>,
    /// Each is named by its path.
    pub outputs: Vec<Given>,
}

impl Resolved {
    pub fn new(document: &Document, subject: &Subject, udim: Option<u32>) -> Result<Self, Fault> {
        let mut resolver = document.resolver(udim);
        // Exporters write a `default` on every image, so in a material it is no sign that the file may be absent.
        resolver.requires_images = matches!(subject, Subject::Material(..));
        let output = |(link, at): (Link, Element<'_>)| Given { name: at.path(), link, at: at.id, is_direction: false };
        let (shaders, outputs) = match subject {
            Subject::Material(id, _) => (shaders(&mut resolver, document.tree.get(*id)), Vec::new()),
            Subject::Node(path) => (Ok([None, None]), resolver.at_path(path).map(output).into_iter().collect()),
            Subject::Outputs => (
                Ok([None, None]),
                document.outputs().into_iter().map(|at| output((resolver.own_port(at), at))).collect(),
            ),
        };
        let (network, [surface, displacement]) = (resolver.finish()?, shaders?);
        Ok(Self { network, surface, displacement, outputs })
    }

    /// What a `normalmap` reads, if that is the last node before a link.
    pub fn before_normal_map(&self, link: Link) -> Option<Link> {
        self.network.instance(link).filter(|last| last.signature.kind == "normalmap")?.input("in")
    }
}

/// The surface and the displacement of a material, or a shader by itself.
fn shaders<'t>(resolver: &mut Resolver<'t>, root: Element<'t>) -> Result<[Option<ShaderNode>; 2], Fault> {
    let link = resolver.output(Scope::DOCUMENT, root, None, root);
    if root.get("type") == Some(Type::Surface.name()) {
        return Ok([shader(resolver, link, Some((Scope::DOCUMENT, root)))?, None]);
    }
    if root.get("type") == Some(Type::Displacement.name()) {
        return Ok([None, shader(resolver, link, Some((Scope::DOCUMENT, root)))?]);
    }
    let material = match resolver.network.node(link) {
        Node::Standard(material) if material.signature.kind == "surfacematerial" => material.clone(),
        Node::Failed(fault) => return Err(fault.clone()),
        _ => return Err(root.fault("it does not come to a `surfacematerial`")),
    };
    if material.gives("backsurfaceshader") {
        resolver.warn(root.fault("its back has a shader of its own, which is not baked"));
    }
    let [surface, displacement] = ["surfaceshader", "displacementshader"].map(|input| {
        let node = resolver.node_at_input(material.scope, material.at, input);
        material.input(input).map_or(Ok(None), |link| shader(resolver, link, node))
    });
    match [surface?, displacement?] {
        [None, None] => Err(root.fault("it links no shader")),
        shaders => Ok(shaders),
    }
}

fn shader<'t>(
    resolver: &mut Resolver<'t>,
    link: Link,
    node: Option<(Scope, Element<'t>)>,
) -> Result<Option<ShaderNode>, Fault> {
    let standard = match resolver.network.node(link) {
        Node::Standard(_) => Some(link),
        Node::Failed(fault) => {
            // A user's shader may be made of BSDFs or of source code. Its inputs can still be baked.
            let fault = fault.clone();
            if !(fault.reason.contains("cannot be baked") && node.is_some_and(|(_, node)| resolver.is_own(node))) {
                return Err(fault);
            }
            None
        }
        _ => return Ok(None),
    };
    Ok(node.map(|linked| {
        let (scope, written) = resolver.portable(linked, link);
        ShaderNode { at: linked.1.id, written: written.id, given: resolver.given(scope, written), standard }
    }))
}

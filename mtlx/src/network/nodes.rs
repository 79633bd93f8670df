//! Resolves a node: a standard one becomes a node of the network, and a user's is replaced by its graph.

use matbake_graph::suggestion;

use super::index::{Definition, MOST_PORTS};
use super::links::{Expansion, Resolver, Scope};
use super::matching::Nodedef;
use super::values::names_tiles;
use super::{Instance, Link, Node};
use crate::standard::{Geometry, Signature, Type, refusal};
use crate::xml::{Element, quoted};

/// The most nodedefs whose graphs hold each other.
const DEEPEST_NODEDEF: usize = 200;

/// The inputs that choose among a few words, and those words.
const CHOICES: [(&[&str], &[&str]); 2] = [
    (&["uaddressmode", "vaddressmode"], &["periodic", "clamp", "mirror", "constant", "black"]),
    (&["wrapS", "wrapT"], &["periodic", "clamp", "mirror", "black", "constant", "repeat", "useMetadata"]),
];

impl<'t> Resolver<'t> {
    /// An output of a node, by its name or else the first. `from` is the port that links it.
    pub fn output(&mut self, scope: Scope, node: Element<'t>, name: Option<&str>, from: Element<'t>) -> Link {
        // Matching a node's inputs with a nodedef's takes time with the square of their number.
        self.steps += node.children().take(MOST_PORTS).count().pow(2) / 32;
        let Some(nodedef) = self.index.nodedef(node) else {
            return self.fail(self.index.mismatch(node), Type::Other);
        };
        let outputs = &nodedef.signature().outputs;
        let name = name.filter(|_| outputs.len() > 1).map(|name| match (node.tag(), name) {
            // Those of a `color2`.
            ("separate2", "outr") => "outx",
            ("separate2", "outa" | "outg") => "outy",
            _ => name,
        });
        let Some(output) = name.map_or(Some(0), |name| outputs.iter().position(|port| port.name == name)) else {
            let (name, names) = (name.unwrap_or_default(), Vec::from_iter(outputs.iter().map(|port| &*port.name)));
            let reason = format!("{} has no output {}{}", quoted(node.name()), quoted(name), suggestion(name, &names));
            return self.fail(from.fault(reason), Type::Other);
        };
        let ty = outputs[output].ty;
        match nodedef {
            Nodedef::Standard(signature) => self.standard(scope, node, signature, signature, output),
            Nodedef::Own(Definition { fault: Some(fault), .. }) => self.fail(fault.clone(), ty),
            Nodedef::Own(Definition { graph: None, base: Some(base), signature, .. })
                if output < base.outputs.len() =>
            {
                self.standard(scope, node, base, signature, output)
            }
            Nodedef::Own(definition) => self.expand(scope, node, definition, output),
        }
    }

    /// `defaults` is the signature, or that of a user's nodedef which inherits from it.
    fn standard(
        &mut self,
        scope: Scope,
        node: Element<'t>,
        signature: &'static Signature,
        defaults: &'t Signature,
        output: usize,
    ) -> Link {
        let ty = signature.outputs[output].ty;
        let link = self.instances.get(&(scope, node.id)).copied().unwrap_or_else(|| {
            let (mut inputs, mut given) = (Vec::new(), 0);
            for (at, (port, standard)) in defaults.inputs.iter().zip(&signature.inputs).enumerate() {
                let link = self.input_of(node, &port.name).and_then(|input| self.port(scope, input, standard.ty));
                given |= u64::from(link.is_some()) << at;
                let port = if port.ty == standard.ty { port } else { standard };
                inputs.push(link.unwrap_or_else(|| self.fallback(scope, port)));
            }
            self.check_inputs(node, defaults);
            let link = self.simplified(Instance { signature, inputs, given, at: node.id, scope }, node);
            self.instances.insert((scope, node.id), link);
            link
        });
        match self.network.instance(link) {
            Some(instance) if instance.at == node.id && instance.scope == scope => Link { output, ty, ..link },
            _ => Link { ty, ..link },
        }
    }

    /// A node that names its nodedef may have inputs which that lacks.
    fn check_inputs(&mut self, node: Element<'t>, signature: &Signature) {
        for input in node.all("input").filter(|input| signature.position(input.name()).is_none()) {
            let reason = format!("{} has no input {}, so it is ignored", quoted(node.tag()), quoted(input.name()));
            self.warn(input.fault(reason));
        }
    }

    /// The link for a standard node. Those that only pass something on, or read the geometry, are no nodes of their own.
    fn simplified(&mut self, mut instance: Instance, node: Element<'t>) -> Link {
        let (kind, ty) = (&*instance.signature.kind, instance.signature.outputs[0].ty);
        if let Some(geometry) = Geometry::of_kind(kind) {
            return self.network.push(Node::Geometry(geometry), ty);
        }
        match kind {
            "constant" | "dot" | "transformpoint" | "transformvector" => return instance.inputs[0],
            "geompropvalueuniform" | "UsdPrimvarReader" if ty.is_text() => return instance.inputs[1],
            "geompropvalue" | "UsdPrimvarReader" => return self.property(self.text(instance.inputs[0]), node, ty),
            "geomcolor" => return self.property("geomcolor".into(), node, ty),
            _ => {}
        }
        let filters: &[&str] = if kind == "blur" { &["box", "gaussian"] } else { &["linear", "closest", "cubic"] };
        for (inputs, words) in CHOICES.into_iter().chain([(&["filtertype"][..], filters)]) {
            for link in inputs.iter().filter_map(|name| instance.input(name)) {
                let word = self.text(link);
                if !word.is_empty() && !words.iter().any(|known| known.eq_ignore_ascii_case(&word)) {
                    let reason = format!("there is no mode {}{}", quoted(&word), suggestion(&word, words));
                    return self.fail(node.fault(reason), ty);
                }
            }
        }
        let has_default = instance.gives("default") || instance.gives("fallback");
        for input in instance.inputs.iter_mut().filter(|_| has_default) {
            if let Node::Missing(image, fault) = self.network.node(*input).clone()
                && (!self.requires_images || names_tiles(self.tree.get(image.at).get("value").unwrap_or_default()))
            {
                self.warn(self.tree.get(fault.at).fault(fault.reason + "; the node's default is baked in its place"));
                *input = self.network.push(Node::Image(image), Type::Filename);
            }
        }
        if let Some(layer) = instance.input("layer").map(|layer| self.text(layer)).filter(|layer| !layer.is_empty()) {
            self.warn(node.fault(format!("the layer {} is ignored, and the file's own image is read", quoted(&layer))));
        }
        self.network.push(Node::Standard(instance), ty)
    }

    fn text(&self, link: Link) -> String {
        if let Node::Text(text) = self.network.node(link) { text.trim().to_owned() } else { String::new() }
    }

    /// A property of a mesh, of which the baked square has only its coordinate.
    pub(super) fn property(&mut self, name: String, at: Element<'t>, ty: Type) -> Link {
        if Geometry::is_texcoord(&name) && matches!(ty, Type::Vector2 | Type::Vector3) {
            return self.network.push(Node::Geometry(Geometry::Texcoord), ty);
        }
        self.warn(at.fault(format!("a bake has no mesh, so the property {} is 0", quoted(&name))));
        self.network.push(Node::Numbers((0..ty.lanes()).map(|lane| f32::from(lane == 3)).collect()), ty)
    }

    fn expand(&mut self, outer: Scope, node: Element<'t>, definition: &'t Definition, output: usize) -> Link {
        let (port, kind) = (&definition.signature.outputs[output], quoted(node.tag()));
        let Some(graph) = definition.graph.map(|id| self.tree.get(id)) else {
            let reason = refusal(node.tag()).unwrap_or("no graph implements it, and source code is not read");
            return self.fail(node.fault(format!("{kind} cannot be baked: {reason}")), port.ty);
        };
        let scope = match self.scopes.get(&(outer, node.id)) {
            Some(&scope) => scope,
            None => {
                let depth = self.expansion(outer).map_or(0, |outer| outer.depth + 1);
                let mut around = std::iter::successors(self.expansion(outer), |inner| self.expansion(inner.outer));
                if around.any(|expansion| expansion.definition.graph == definition.graph) {
                    return self.fail(node.fault(format!("the graph that implements {kind} uses {kind}")), port.ty);
                }
                if depth == DEEPEST_NODEDEF {
                    let reason = format!("nodedefs are nested deeper than the limit of {DEEPEST_NODEDEF}");
                    return self.fail(node.fault(reason), port.ty);
                }
                self.check_inputs(node, &definition.signature);
                self.expansions.push(Expansion { outer, node, definition, depth });
                *self.scopes.entry((outer, node.id)).or_insert(Scope(self.expansions.len()))
            }
        };
        // A graph's only output need not have the name of the nodedef's.
        let is_only = definition.signature.outputs.len() == 1
            && self.index.outputs.get(&graph.id).is_some_and(|all| all.len() == 1);
        match self.graph_output(graph, (!is_only).then_some(&port.name), node) {
            Ok(output) => self.port(scope, output, port.ty).unwrap_or_else(|| self.fallback(scope, port)),
            Err(fault) => self.fail(fault, port.ty),
        }
    }
}

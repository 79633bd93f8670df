//! Follows a port's link to what feeds it.

use matbake_graph::suggestion;
use rustc_hash::FxHashMap;

use super::index::{Definition, Index};
use super::{Link, Network, Node, Pick};
use crate::standard::{Port, Type};
use crate::xml::{Element, Fault, Id, SearchPath, Tree, quoted};

/// The most ports that one bake resolves, with those of a nodedef's graph counted for each instance.
const MOST_STEPS: usize = 250_000;
/// The most links in a row.
const LONGEST_CHAIN: usize = 5000;
const MOST_WARNINGS: usize = 50;
/// The most names that an unknown one is compared with.
const MOST_SUGGESTED: usize = 200;

/// Which instance of its graph an element is resolved for. [`DOCUMENT`](Self::DOCUMENT) is for all that implements no nodedef.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scope(pub(super) usize);

impl Scope {
    pub const DOCUMENT: Self = Self(0);
}

/// A node of a user's nodedef, whose graph is resolved in a scope of its own.
#[derive(Clone, Copy)]
pub(super) struct Expansion<'t> {
    /// The scope that the node is in.
    pub outer: Scope,
    pub node: Element<'t>,
    pub definition: &'t Definition,
    pub depth: usize,
}

/// Where one link leads.
pub(super) enum Target<'t> {
    /// A node, and the name of its output if the link gives one.
    Node(Scope, Element<'t>, Option<&'t str>),
    Port(Scope, Element<'t>),
    /// An input of a nodedef, which this port of its node may give.
    Interface(Scope, &'t Port, Option<(Scope, Element<'t>)>),
    /// There is no link.
    Value,
}

/// Builds a [`Network`].
pub struct Resolver<'t> {
    pub(super) tree: &'t Tree,
    pub(super) index: &'t Index,
    pub(super) search: &'t SearchPath,
    pub(super) udim: Option<u32>,
    /// Whether a missing image is an error even where its node states a default. A missing tile still takes that.
    pub requires_images: bool,
    pub network: Network,
    /// That of each scope but the first.
    pub(super) expansions: Vec<Expansion<'t>>,
    pub(super) scopes: FxHashMap<(Scope, Id), Scope>,
    pub(super) instances: FxHashMap<(Scope, Id), Link>,
    /// The outer `None` marks a port that is being resolved.
    ports: FxHashMap<(Scope, Id), Option<Option<Link>>>,
    pub(super) steps: usize,
    depth: usize,
    /// What everything resolves to once a limit is passed.
    pub(super) exhausted: Option<Link>,
}

impl<'t> Resolver<'t> {
    pub fn new(tree: &'t Tree, index: &'t Index, search: &'t SearchPath, udim: Option<u32>) -> Self {
        let (network, expansions, scopes, instances, ports) = Default::default();
        Self {
            tree,
            index,
            search,
            udim,
            requires_images: false,
            network,
            expansions,
            scopes,
            instances,
            ports,
            steps: 0,
            depth: 0,
            exhausted: None,
        }
    }

    /// The network, unless it passed a limit.
    pub fn finish(self) -> Result<Network, Fault> {
        match self.exhausted.map(|link| self.network.node(link)) {
            Some(Node::Failed(fault)) => Err(fault.clone()),
            _ => Ok(self.network),
        }
    }

    pub(super) fn expansion(&self, scope: Scope) -> Option<Expansion<'t>> {
        scope.0.checked_sub(1).map(|at| self.expansions[at])
    }

    pub(super) fn fail(&mut self, fault: Fault, ty: Type) -> Link {
        // Wording a mistake takes far longer than following a link.
        self.steps += MOST_STEPS / 2000;
        self.network.push(Node::Failed(fault), ty)
    }

    pub fn warn(&mut self, fault: Fault) {
        if self.network.warnings.len() < MOST_WARNINGS && !self.network.warnings.contains(&fault) {
            self.network.warnings.push(fault);
        }
    }

    /// What an input or an output gives, as a value of type `ty`. It gives nothing if it has neither a link nor a value.
    pub fn port(&mut self, scope: Scope, port: Element<'t>, ty: Type) -> Option<Link> {
        self.steps += 1;
        if self.exhausted.is_none() && (self.steps > MOST_STEPS || self.depth > LONGEST_CHAIN) {
            self.exhaust(port);
        }
        if let Some(link) = self.exhausted {
            return Some(Link { ty, ..link });
        }
        let link = match self.ports.get(&(scope, port.id)) {
            Some(&Some(known)) => known,
            Some(None) => Some(self.fail(port.fault("the links form a cycle: this port depends on itself"), ty)),
            None => {
                self.ports.insert((scope, port.id), None);
                self.depth += 1;
                let link = stacker::maybe_grow(128 << 10, 2 << 20, || self.resolve(scope, port, ty));
                self.depth -= 1;
                self.ports.insert((scope, port.id), Some(link));
                link
            }
        }?;
        if self.network.depths[link.node] > LONGEST_CHAIN {
            self.exhaust(port);
        }
        Some(self.typed(link, port, ty))
    }

    fn exhaust(&mut self, port: Element<'t>) {
        let failures = self.network.nodes.iter().filter(|node| matches!(node, Node::Failed(_))).count();
        let fault = match self.network.first_fault() {
            Some(fault) if failures > 1000 => fault.clone(),
            _ if self.steps > MOST_STEPS => {
                port.fault(format!("the graph expands to more than the limit of {MOST_STEPS} ports"))
            }
            _ => port.fault(format!("there are more links in a row than the limit of {LONGEST_CHAIN}")),
        };
        self.exhausted = Some(self.fail(fault, Type::Other));
    }

    fn resolve(&mut self, scope: Scope, port: Element<'t>, ty: Type) -> Option<Link> {
        let channels = port.get("channels").filter(|_| ty.fits_a_texel());
        let stated = |port: Element<'_>| port.get("type").map_or(ty, Type::named);
        let source = match self.target(scope, port) {
            Err(fault) => self.fail(fault, ty),
            Ok(Target::Node(scope, node, output)) => self.output(scope, node, output, port),
            Ok(Target::Port(scope, next)) => self.port(scope, next, stated(next))?,
            Ok(Target::Interface(scope, input, given)) => {
                let given = given.and_then(|(outer, given)| self.port(outer, given, input.ty));
                given.unwrap_or_else(|| self.fallback(scope, input))
            }
            Ok(Target::Value) => self.value(scope, port, port.get("sourcetype").map_or(ty, Type::named))?,
        };
        Some(match channels {
            Some(channels) if source.ty.fits_a_texel() => self.pick(source, channels, port, ty),
            _ if ty == Type::Filename => self.with_own_space(source, port),
            _ => source,
        })
    }

    fn pick(&mut self, source: Link, channels: &str, port: Element<'t>, ty: Type) -> Link {
        let pick = |letter: Option<char>| match letter {
            Some('0') => Pick::Number(0.0),
            Some('1') => Pick::Number(1.0),
            // The second lane of a `color2` was its alpha.
            Some('a') if source.ty == Type::Vector2 && port.version() < 38 => Pick::Lane(1),
            _ => {
                let lane = letter.and_then(|letter| "rgbaxyzw".find(letter)).map(|at| at % 4);
                Pick::Lane(lane.filter(|&lane| lane < source.ty.lanes()).unwrap_or(0))
            }
        };
        let picks = (0..ty.lanes()).map(|lane| pick(channels.chars().nth(lane))).collect();
        self.network.push(Node::Picked(source, picks), ty)
    }

    fn typed(&mut self, link: Link, port: Element<'t>, ty: Type) -> Link {
        let mismatch = || format!("it is a `{}`, and is linked to a `{}`", ty.name(), link.ty.name());
        match self.network.node(link) {
            _ if link.ty == ty => link,
            Node::Failed(_) => Link { ty, ..link },
            Node::Text(name) if ty == Type::Filename => {
                let name = name.clone();
                self.image(Scope::DOCUMENT, port, &name)
            }
            // Shaders take a colour for a vector of its length, so such documents are about.
            _ if ty.lanes() == link.ty.lanes() && matches!(ty.lanes(), 3 | 4) => {
                self.warn(port.fault(mismatch() + "; its lanes are taken as they are"));
                Link { ty, ..link }
            }
            _ => self.fail(port.fault(mismatch() + "; add a `convert` node"), ty),
        }
    }

    pub(super) fn target(&self, scope: Scope, port: Element<'t>) -> Result<Target<'t>, Fault> {
        let container = port.ancestors().nth(if port.tag() == "output" { 1 } else { 2 }).unwrap_or(self.tree.root());
        let output = port.get("output");
        if let Some(name) = port.get("interfacename") {
            return self.interface(scope, container, name, port);
        }
        let (name, what) = match (port.get("nodegraph"), port.get("nodename"), output) {
            (Some(name), ..) => (name, "graph"),
            (None, Some(name), _) => (name, "node"),
            (None, None, Some(name)) if port.tag() != "output" => (name, "output"),
            _ => return Ok(Target::Value),
        };
        let beside = self.index.child(container, name, port).map(|id| (scope, id));
        let at_root = || self.index.child(self.tree.root(), name, port).map(|id| (Scope::DOCUMENT, id));
        let is_graph = |&(_, id): &(Scope, Id)| self.tree.get(id).tag() == "nodegraph";
        let found = match what {
            "graph" => beside.filter(is_graph).or_else(at_root).filter(is_graph),
            "output" => at_root().filter(|&(_, id)| self.tree.get(id).tag() == "output").or(beside),
            _ => beside,
        };
        let Some((scope, id)) = found else {
            let siblings = container.children().chain(self.tree.top().take_while(|_| container.is_root()));
            let names = Vec::from_iter(siblings.take(MOST_SUGGESTED).map(Element::name));
            let hint = Some(suggestion(name, &names)).filter(|hint| hint.starts_with("; did")).unwrap_or_default();
            return Err(port.fault(format!("there is no {what} {} here{hint}", quoted(name))));
        };
        let source = self.tree.get(id);
        Ok(match source.tag() {
            "nodegraph" => Target::Port(scope, self.graph_output(source, output, port)?),
            "input" | "output" => Target::Port(scope, source),
            _ => Target::Node(scope, source, output),
        })
    }

    /// The output of this name, or with no name the only one.
    pub(super) fn graph_output(
        &self,
        graph: Element<'t>,
        name: Option<&str>,
        from: Element<'t>,
    ) -> Result<Element<'t>, Fault> {
        let named = name.and_then(|name| self.index.child(graph, name, from)).map(|id| self.tree.get(id));
        if let Some(output) = named.filter(|output| output.tag() == "output") {
            return Ok(output);
        }
        let outputs = self.index.outputs.get(&graph.id).into_iter().flatten().take(MOST_SUGGESTED);
        let (outputs, graph) = (Vec::from_iter(outputs.map(|&id| self.tree.get(id))), quoted(graph.name()));
        let names = Vec::from_iter(outputs.iter().map(|output| output.name()));
        Err(from.fault(match (name, &outputs[..]) {
            (None, &[only]) => return Ok(only),
            (_, []) => format!("the graph {graph} has no output"),
            (None, _) => format!("the graph {graph} has several outputs, so name one with `output`"),
            (Some(name), _) => format!("the graph {graph} has no output {}{}", quoted(name), suggestion(name, &names)),
        }))
    }

    fn interface(&self, scope: Scope, graph: Element<'t>, name: &str, port: Element<'t>) -> Result<Target<'t>, Fault> {
        let expansion = self.expansion(scope).filter(|expansion| expansion.definition.graph == Some(graph.id));
        // A nodedef's graph that is baked by itself has the nodedef's defaults.
        let by_itself = || self.index.implemented.get(&graph.id).map(|&at| &self.index.definitions[at]);
        if let Some(definition) = expansion.map(|expansion| expansion.definition).or_else(by_itself)
            && let Some(at) = definition.signature.position(name)
        {
            let given = expansion.and_then(|Expansion { outer, node, .. }| Some((outer, self.input_of(node, name)?)));
            return Ok(Target::Interface(scope, &definition.signature.inputs[at], given));
        }
        match self.index.child(graph, name, port).map(|id| self.tree.get(id)) {
            Some(input) if matches!(input.tag(), "input" | "token") => Ok(Target::Port(scope, input)),
            _ => Err(port.fault(format!("neither its graph nor a nodedef has an input {}", quoted(name)))),
        }
    }

    /// The element by which a node, or one that it inherits from, gives an input.
    pub(super) fn input_of(&self, node: Element<'t>, name: &str) -> Option<Element<'t>> {
        let inherited = || self.index.lineage(self.tree, node).into_iter().find_map(|base| base.input(name));
        node.input(name).or_else(|| node.get("inherit").and_then(|_| inherited()))
    }
}

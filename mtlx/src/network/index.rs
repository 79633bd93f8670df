//! A tree's elements by name, and the nodedefs and units that it defines.

use std::collections::HashMap;

use crate::standard::{Fallback, Port, Signature, Type, UNITS, signature_named};
use crate::xml::{Element, Fault, Id, Tree, quoted};

/// The most nodedefs or nodes in one line of inheritance.
pub const LONGEST_LINEAGE: usize = 16;
/// Of one nodedef or node. They are found by a linear search.
pub const MOST_PORTS: usize = 512;

/// What an element's name is unique in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Container {
    Document,
    Library,
    Graph(Id),
}

/// A nodedef of the document or of a library, with what it inherits.
#[derive(Debug)]
pub struct Definition {
    pub signature: Signature,
    /// Its element, and then those that it inherits from.
    pub lineage: Vec<Id>,
    pub graph: Option<Id>,
    /// The standard nodedef at the end of its lineage.
    pub base: Option<&'static Signature>,
    /// Why it cannot be used.
    pub fault: Option<Fault>,
}

#[derive(Debug, Default)]
pub struct Index {
    named: HashMap<Container, HashMap<String, Id>>,
    /// The root's children, without those whose names were taken.
    pub top: Vec<Id>,
    pub definitions: Vec<Definition>,
    pub(super) by_name: HashMap<String, usize>,
    pub(super) by_kind: HashMap<String, Vec<usize>>,
    /// Those of each graph.
    pub(super) outputs: HashMap<Id, Vec<Id>>,
    /// The definition that each graph implements.
    pub(super) implemented: HashMap<Id, usize>,
    /// The type and size of each unit of a name.
    units: HashMap<String, Vec<(String, f64)>>,
    /// The tokens of the `geominfo` elements.
    pub(super) geometry_tokens: HashMap<String, String>,
    pub warnings: Vec<Fault>,
}

impl Index {
    pub fn new(tree: &Tree) -> Self {
        let mut index = Self::default();
        index.top = index.name(Container::Document, Vec::from_iter(tree.top()));
        index.name(Container::Library, Vec::from_iter(tree.library()));
        let all = || tree.top().chain(tree.library());
        let mut graphs = Vec::from_iter(all().filter(|element| element.tag() == "nodegraph"));
        while let Some(graph) = graphs.pop() {
            index.name(Container::Graph(graph.id), graph.children().collect());
            index.outputs.insert(graph.id, graph.all("output").map(|output| output.id).collect());
            graphs.extend(graph.all("nodegraph"));
        }
        index.define(tree, Vec::from_iter(all().filter(|element| element.tag() == "nodedef")));
        all().for_each(|element| index.implement(element));
        index.inherit_graphs();

        let own = all().filter(|element| element.tag() == "unitdef").flat_map(|units| {
            let ty = units.get("unittype").unwrap_or_default();
            units.all("unit").filter_map(move |unit| Some((ty, unit.name(), unit.get("scale")?.trim().parse().ok()?)))
        });
        for (ty, name, scale) in own.chain(UNITS) {
            index.units.entry(name.to_owned()).or_default().push((ty.to_owned(), scale));
        }
        for token in tree.top().filter(|element| element.tag() == "geominfo").flat_map(|info| info.all("token")) {
            index.geometry_tokens.entry(token.name().into()).or_insert(token.raw("value").unwrap_or_default().into());
        }
        index
    }

    /// Of elements with one name the first counts, so an included file's come before the document's own.
    fn name(&mut self, container: Container, elements: Vec<Element<'_>>) -> Vec<Id> {
        let (names, mut kept) = (self.named.entry(container).or_default(), Vec::new());
        let is_graph = matches!(container, Container::Graph(_));
        for element in elements.iter().filter(|element| !element.name().is_empty()) {
            let name = if is_graph { element.name().to_owned() } else { element.qualified(element.name()) };
            if *names.entry(name).or_insert(element.id) == element.id {
                kept.push(element.id);
            } else if !element.is_of_library() && self.warnings.len() < 10 {
                let reason = format!("an earlier element is called {} too, so this is ignored", quoted(element.name()));
                self.warnings.push(element.fault(reason));
            }
        }
        // A namespace may be left out where that is not ambiguous.
        for element in elements {
            names.entry(element.name().to_owned()).or_insert(element.id);
        }
        kept
    }

    /// The child of a graph, or of the merged root if `container` is the root of any file. `from` is what names it.
    pub fn child(&self, container: Element<'_>, name: &str, from: Element<'_>) -> Option<Id> {
        let find = |container, name: &str| self.named.get(&container)?.get(name).copied();
        if !container.is_root() {
            return find(Container::Graph(container.id), name);
        }
        let at_root = |container| find(container, &from.qualified(name)).or_else(|| find(container, name));
        from.is_of_library().then(|| at_root(Container::Library)).flatten().or_else(|| at_root(Container::Document))
    }

    /// The position of the user's nodedef that `from` names.
    pub(super) fn definition_named(&self, name: &str, from: Element<'_>) -> Option<usize> {
        self.by_name.get(&from.qualified(name)).or_else(|| self.by_name.get(name)).copied()
    }

    pub fn is_implementation(&self, graph: Element<'_>) -> bool {
        graph.get("nodedef").is_some() || self.implemented.contains_key(&graph.id)
    }

    /// How many metres or degrees a unit is, or how many of whichever unit of a user's type has the scale 1.
    pub fn unit(&self, name: &str, ty: Option<&str>) -> Option<f64> {
        self.units.get(name)?.iter().find(|unit| ty.is_none_or(|ty| ty == unit.0)).map(|unit| unit.1)
    }

    fn define(&mut self, tree: &Tree, mut nodedefs: Vec<Element<'_>>) {
        // A document may carry a copy of the standard library, whose nodes are then still ours.
        nodedefs.retain(|nodedef| {
            let (name, next) = (nodedef.qualified(nodedef.name()), self.by_name.len());
            signature_named(&name).is_none() && !self.by_name.contains_key(&name) && {
                self.by_name.insert(name, next);
                true
            }
        });
        for (at, nodedef) in nodedefs.iter().enumerate() {
            self.by_name.entry(nodedef.name().to_owned()).or_insert(at);
        }
        for (at, &nodedef) in nodedefs.iter().enumerate() {
            let definition = self.definition(tree, nodedef, &nodedefs);
            let (kind, plain) = (definition.signature.kind.clone(), nodedef.get("node").unwrap_or_default());
            for kind in [(kind != plain).then(|| plain.to_owned()), Some(kind)].into_iter().flatten() {
                self.by_kind.entry(kind).or_default().push(at);
            }
            self.definitions.push(definition);
        }
    }

    fn definition(&self, tree: &Tree, nodedef: Element<'_>, all: &[Element<'_>]) -> Definition {
        let (mut lineage, mut base, mut fault, mut last) = (vec![nodedef.id], None, None, nodedef);
        while let Some(name) = last.get("inherit").filter(|_| base.is_none() && fault.is_none()) {
            match self.definition_named(name, last) {
                Some(_) if lineage.len() == LONGEST_LINEAGE => {
                    let reason = format!("it inherits from itself, or from more than {LONGEST_LINEAGE} nodedefs");
                    fault = Some(nodedef.fault(reason));
                }
                Some(at) => {
                    last = all[at];
                    lineage.push(last.id);
                }
                None => {
                    base = signature_named(name);
                    fault = base.is_none().then(|| last.fault(format!("there is no nodedef {}", quoted(name))));
                }
            }
        }
        let (mut inputs, mut outputs) =
            base.map(|base| (base.inputs.clone(), base.outputs.clone())).unwrap_or_default();
        for element in lineage.iter().rev().flat_map(|&id| tree.get(id).children()) {
            let ports = match element.tag() {
                "input" => &mut inputs,
                "output" => &mut outputs,
                _ => continue,
            };
            let ty = Type::named(element.get("type").unwrap_or_default());
            let port = Port { name: element.name().to_owned(), ty, fallback: Fallback::Element(element.id) };
            match ports.iter().position(|known| known.name == port.name) {
                Some(at) => ports[at] = port,
                None if ports.len() < MOST_PORTS => ports.push(port),
                None => {
                    fault = Some(nodedef.fault(format!("it has more ports than the limit of {MOST_PORTS}")));
                    break;
                }
            }
        }
        if outputs.is_empty() {
            let ty = Type::named(nodedef.get("type").unwrap_or_default());
            outputs.push(Port { name: "out".into(), ty, fallback: Fallback::Standard("") });
        }
        let version = nodedef.get("version").map(str::to_owned);
        let signature = Signature {
            name: nodedef.qualified(nodedef.name()),
            kind: nodedef.qualified(nodedef.get("node").unwrap_or_default()),
            is_default: version.is_none() || nodedef.get("isdefaultversion") == Some("true"),
            version,
            inputs,
            outputs,
        };
        Definition { signature, lineage, graph: None, base, fault }
    }

    fn implement(&mut self, element: Element<'_>) {
        let graph = match (element.tag(), element.parent()) {
            ("nodegraph", _) => Some(element.id),
            ("implementation", Some(root)) => element.get("nodegraph").and_then(|name| self.child(root, name, element)),
            _ => None,
        };
        let definition = element.get("nodedef").and_then(|name| self.definition_named(name, element));
        if let (Some(graph), Some(definition)) = (graph, definition) {
            self.definitions[definition].graph.get_or_insert(graph);
            self.implemented.entry(graph).or_insert(definition);
        }
    }

    /// A nodedef with no graph takes that of the nearest one that it inherits from.
    fn inherit_graphs(&mut self) {
        let own: HashMap<Id, Id> =
            self.definitions.iter().filter_map(|definition| Some((definition.lineage[0], definition.graph?))).collect();
        for definition in &mut self.definitions {
            definition.graph = definition.lineage.iter().find_map(|nodedef| own.get(nodedef)).copied();
        }
    }
}

//! Makes the wires that close no cycle, and follows them to the nodes that really compute.

use matbake_graph::GraphError;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Kind, Network, NodeId, Port};
use crate::read::json;

/// The most steps that the search for the wires which close cycles may take.
const MAX_STEPS: usize = 20_000_000;

#[derive(Clone, Copy, Debug)]
pub(super) struct Wire {
    pub from: Port,
    pub to: NodeId,
    pub input: usize,
}

/// What an input gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Feed {
    /// Nothing, so it has its own default.
    Unconnected,
    /// Zero in every lane, from a switch, a reroute or a portal that has no input.
    Zero,
    /// The output of a node that does more than hand it on.
    From(Port),
}

/// A part of a node whose outputs depend on all its inputs. Each port of a subgraph is one, and each output of a switch. An iterate buffer has two: what
/// comes before its loop, which is input 0 and output 1, and what comes after.
type Vertex = (NodeId, usize);

impl Network {
    fn vertex_of_output(&self, Port { node, index }: Port) -> Vertex {
        match self.nodes[node].kind {
            Kind::Ports => (node, index),
            Kind::Switch { outputs } => (node, index % outputs),
            Kind::IterateBuffer => (node, usize::from(index != 1)),
            _ => (node, 0),
        }
    }

    fn vertex_of_input(&self, node: NodeId, input: usize) -> Vertex {
        match self.nodes[node].kind {
            Kind::Ports | Kind::IterateBuffer => (node, input),
            Kind::Switch { outputs } => (node, input % outputs),
            _ => (node, 0),
        }
    }

    /// The vertices that one depends on directly.
    fn sources_of(&self, (node, part): Vertex) -> Vec<Vertex> {
        let inputs = &self.nodes[node].inputs;
        let vertex = |port: &Port| self.vertex_of_output(*port);
        match self.nodes[node].kind {
            Kind::Ports => inputs.get(&part).map(vertex).into_iter().collect(),
            Kind::IterateBuffer => {
                inputs.get(&part).map(vertex).into_iter().chain((part == 1).then_some((node, 0))).collect()
            }
            Kind::Switch { outputs } => {
                inputs.iter().filter(|(input, _)| *input % outputs == part).map(|(_, port)| vertex(port)).collect()
            }
            _ => inputs.values().map(vertex).collect(),
        }
    }

    /// What an input of a node gets.
    pub fn feed(&self, node: NodeId, input: usize) -> Feed {
        self.nodes[node].inputs.get(&input).map_or(Feed::Unconnected, |&port| self.follow(port))
    }

    /// What an output gives.
    pub fn follow(&self, port: Port) -> Feed {
        self.trace(port, &mut Vec::new())
    }

    /// Follows every wire, so that no chain of reroutes is gone over twice. A switch's new value needs this again.
    pub fn follow_all(&mut self) {
        self.followed.clear();
        for port in Vec::from_iter(self.nodes.iter().flat_map(|node| node.inputs.values().copied())) {
            let mut path = Vec::new();
            self.trace(port, &mut path);
            self.followed.extend(path);
        }
    }

    /// It also lists each output on the way that had not been followed, with what that gives.
    fn trace(&self, mut port: Port, path: &mut Vec<(Port, Feed)>) -> Feed {
        // No cycle of wires is left, and a portal is a wire.
        let mut feed = loop {
            if let Some(&known) = self.followed.get(&port) {
                break known;
            }
            let node = &self.nodes[port.node];
            let input = |input: usize| node.inputs.get(&input).copied();
            let source = match node.kind {
                Kind::Graph(_) => self.child(port.node, "gen_outputs").map(|node| Port { node, ..port }),
                Kind::Ports => input(port.index),
                Kind::Switch { outputs } => {
                    let first = node.value("source").and_then(json::as_index).unwrap_or(0).checked_mul(outputs);
                    first.and_then(|first| input(first.checked_add(port.index)?))
                }
                Kind::Reroute | Kind::Portal { .. } => input(0),
                _ => break Feed::From(port),
            };
            path.push((port, Feed::Unconnected));
            let Some(source) = source else { break Feed::Unconnected };
            port = source;
        };
        for (port, given) in path.iter_mut().rev() {
            if feed == Feed::Unconnected && !matches!(self.nodes[port.node].kind, Kind::Graph(_) | Kind::Ports) {
                feed = Feed::Zero;
            }
            *given = feed;
        }
        feed
    }
}

/// Joins the portals, and then makes each wire in turn, unless it would close a cycle.
pub(super) fn connect(network: &mut Network, wires: &[Wire]) -> Result<(), GraphError> {
    for node in &mut network.nodes {
        if let Kind::Switch { .. } = node.kind {
            node.kind = Kind::Switch { outputs: node.value("outputs").and_then(json::as_index).unwrap_or(2).max(1) };
        }
    }
    let is_exit = |node: NodeId| matches!(network.nodes[node].kind, Kind::Portal { is_exit: true });
    let wires =
        Vec::from_iter(portals(network).into_iter().chain(wires.iter().copied().filter(|wire| !is_exit(wire.to))));
    let (suspects, mut steps) = (on_or_after_cycles(network, &wires), 0);
    for wire in wires {
        let (from, to) = (network.vertex_of_output(wire.from), network.vertex_of_input(wire.to, wire.input));
        let (mut pending, mut seen) = (Vec::from_iter(suspects.contains(&to).then_some(from)), FxHashSet::default());
        while let Some(vertex) = pending.pop_if(|vertex| *vertex != to) {
            if suspects.contains(&vertex) && seen.insert(vertex) {
                steps += 1 + if matches!(network.nodes[vertex.0].kind, Kind::Ports) {
                    0
                } else {
                    network.nodes[vertex.0].inputs.len()
                };
                pending.extend(network.sources_of(vertex));
            }
        }
        if steps > MAX_STEPS {
            return Err(network.error(wire.to, "it is on or after a cycle of wires, in a graph too large to untangle"));
        }
        if pending.is_empty() {
            network.nodes[wire.to].inputs.insert(wire.input, wire.from);
        }
    }
    Ok(())
}

/// A wire to each exit, from the first entrance of its graph that has the same link.
fn portals(network: &Network) -> Vec<Wire> {
    let portals = |wanted: bool| {
        let all = network.nodes.iter().enumerate();
        let all = all.filter(move |(_, node)| matches!(node.kind, Kind::Portal { is_exit } if is_exit == wanted));
        all.map(|(id, node)| ((node.parent, node.value("link").and_then(|link| link.as_str())), id))
    };
    let entrances = FxHashMap::from_iter(portals(false).rev());
    let wire = |(link, to)| Some(Wire { from: Port { node: *entrances.get(&link)?, index: 0 }, to, input: 0 });
    portals(true).filter_map(wire).collect()
}

/// The vertices that no topological order could place, if all the wires were made. Almost always there are none.
fn on_or_after_cycles(network: &Network, wires: &[Wire]) -> FxHashSet<Vertex> {
    let loops = network.nodes.iter().enumerate().filter(|(_, node)| matches!(node.kind, Kind::IterateBuffer));
    let edges =
        wires.iter().map(|wire| (network.vertex_of_output(wire.from), network.vertex_of_input(wire.to, wire.input)));
    let mut readers: FxHashMap<Vertex, Vec<Vertex>> = FxHashMap::default();
    let mut waiting: FxHashMap<Vertex, usize> = FxHashMap::default();
    for (from, to) in edges.chain(loops.map(|(node, _)| ((node, 0), (node, 1)))) {
        readers.entry(from).or_default().push(to);
        *waiting.entry(to).or_default() += 1;
    }
    let mut ready = Vec::from_iter(readers.keys().copied().filter(|vertex| !waiting.contains_key(vertex)));
    while let Some(vertex) = ready.pop() {
        for &reader in readers.get(&vertex).into_iter().flatten() {
            if *waiting.entry(reader).and_modify(|count| *count -= 1).or_default() == 0 {
                ready.push(reader);
            }
        }
    }
    waiting.into_iter().filter_map(|(vertex, count)| (count > 0).then_some(vertex)).collect()
}

//! Walks a material's nodes, and inlines each subgraph once for each distinct use.

use matbake_ir::expr::{Builder, Term};
use rustc_hash::FxHashMap;

use super::context::{Context, Shared, World};
use super::planes::Planes;
use crate::material::build::{Instance, Wire};
use crate::material::kind::widen;
use crate::material::nodes::{Node, Subgraph};
use crate::material::{Material, keyed};
use crate::{GraphError, Request};

/// Even a node that folds away takes time, which the op limit must bound.
const OPS_PER_NODE: usize = 4;
const ROOT: usize = 0;

/// An instance with terms for its parameters and inputs, and the nodes lowered so far.
struct Frame<'m, 'b> {
    instance: &'m Instance,
    params: Vec<Term<'b>>,
    terms: FxHashMap<usize, Term<'b>>,
}

/// An instance, and then the terms of its parameters and of the inputs that are wired in.
type Use<'b> = (*const Instance, Vec<Term<'b>>);

pub(in crate::material) struct Lowering<'m, 'b> {
    pub shared: Shared<'b>,
    frames: Vec<Frame<'m, 'b>>,
    uses: FxHashMap<Use<'b>, usize>,
}

impl<'m, 'b> Lowering<'m, 'b> {
    pub fn new(builder: &'b Builder, material: &'m Material, request: &Request<'_>, world: Option<World<'b>>) -> Self {
        let params = material.params().iter().map(|param| param.value.literal().term(builder)).collect();
        let (size, seed) = (request.size, request.seed_offset());
        Self {
            shared: Shared {
                builder,
                size,
                seed,
                world,
                planes: Planes::default(),
                cut_flag: false,
                warnings: Vec::new(),
            },
            frames: vec![Frame { instance: &material.root, params, terms: FxHashMap::default() }],
            uses: FxHashMap::default(),
        }
    }

    pub fn finish(self) -> Shared<'b> {
        self.shared
    }

    /// One of the material's own outputs, by its position among the ports.
    pub fn root_output(&mut self, port: usize) -> Result<Term<'b>, GraphError> {
        self.output(ROOT, port)
    }

    pub fn root_wire(&mut self, wire: Wire) -> Result<Term<'b>, GraphError> {
        self.wire(ROOT, wire)
    }

    fn output(&mut self, frame: usize, port: usize) -> Result<Term<'b>, GraphError> {
        let structure = &self.frames[frame].instance.structure;
        let term = self.wire(frame, structure.outputs[port])?;
        Ok(structure.graph.output.ports()[port].1.convert(term))
    }

    /// Lowers what a wire needs, with a stack of its own, since a chain may be of any length.
    fn wire(&mut self, frame: usize, wire: Wire) -> Result<Term<'b>, GraphError> {
        let structure = &self.frames[frame].instance.structure;
        let mut pending = Vec::from_iter(wire.node().map(|position| (position, false)));
        while let Some((position, inputs_done)) = pending.pop() {
            if inputs_done {
                let term = self.node(frame, position)?;
                self.frames[frame].terms.insert(position, term);
            } else if !self.frames[frame].terms.contains_key(&position) {
                pending.push((position, true));
                let first = pending.len();
                pending.extend(structure.wires_read(position).filter_map(Wire::node).map(|source| (source, false)));
                pending[first..].reverse();
            }
        }
        Ok(self.lowered(frame, wire))
    }

    fn lowered(&self, frame: usize, wire: Wire) -> Term<'b> {
        match wire {
            Wire::Literal(value) => value.term(self.shared.builder),
            Wire::Param(position) => self.frames[frame].params[position],
            Wire::Node(position) => self.frames[frame].terms[&position],
        }
    }

    fn node(&mut self, frame: usize, position: usize) -> Result<Term<'b>, GraphError> {
        let (instance, builder) = (self.frames[frame].instance, self.shared.builder);
        let (structure, node) = (&instance.structure, instance.structure.node(position));
        let ports = node.kind().ports().into_iter().zip(&structure.wires[position]);
        let input = |((port, accepts, _), &wire): ((&str, crate::material::kind::Accepts, _), &Wire)| {
            if node.kind().reads(port) { accepts.convert(self.lowered(frame, wire)) } else { builder.term(0.0) }
        };
        let inputs: Vec<Term<'b>> = ports.map(input).collect();
        builder.charge(OPS_PER_NODE + inputs.len());

        let term = match node {
            Node::Subgraph(subgraph) => {
                let within = || format!("{}.{}", structure.path(position), keyed("graphs", &subgraph.graph));
                self.subgraph(subgraph, &instance.children[&position], &inputs)
                    .map_err(|error| error.within(&within()))?
            }
            _ => {
                let lowered = node.kind().lower(&mut Context { shared: &mut self.shared, inputs: &inputs });
                lowered.map_err(|fault| fault.at(&structure.path(position)))?
            }
        };
        builder.check().map_err(|error| crate::refusal(&structure.path(position), &error))?;
        // A formula that ignores its only colour operand gives a float where a colour was inferred.
        Ok(instance.signals[position].map_or(term, |signal| widen(term, signal.value_type.shape())))
    }

    /// Recurses once for each level of subgraphs, of which there are at most 64.
    fn subgraph(
        &mut self,
        subgraph: &Subgraph,
        instance: &'m Instance,
        inputs: &[Term<'b>],
    ) -> Result<Term<'b>, GraphError> {
        let (structure, builder) = (&instance.structure, self.shared.builder);
        let values =
            structure.graph.params.iter().map(|param| subgraph.params.get(&param.name).unwrap_or(&param.value));
        let params: Vec<Term<'b>> = values.map(|value| value.literal().term(builder)).collect();
        builder.charge(params.len() + structure.outputs.len());

        let frame = *self.uses.entry((std::ptr::from_ref(instance), [&params, inputs].concat())).or_insert_with(|| {
            let declared = subgraph.inputs.keys().filter_map(|name| structure.input(name));
            let terms =
                declared.zip(inputs).map(|((position, accepts), &term)| (position, accepts.convert(term))).collect();
            self.frames.push(Frame { instance, params, terms });
            self.frames.len() - 1
        });
        self.output(frame, structure.port_of(&subgraph.output).expect("building checked the channel"))
    }
}

//! Walks a material's nodes, and inlines each subgraph once for each distinct use.

use matbake_ir::expr::{Builder, Term};
use rustc_hash::FxHashMap;

use super::live;
use super::strands::{self, Purpose};
use crate::material::build::{ImageUses, Instance, Wire};
use crate::material::context::{Context, Shared, Usage, World};
use crate::material::kind::{Accepts, Wiring, widen};
use crate::material::nodes::{GraphInput, Node, StrandRelief, Subgraph};
use crate::material::{Material, ParamValue, keyed};
use crate::plan::{Check, Scatter};
use crate::{GraphError, Request};

/// Even a node that folds away takes time, which the op limit must bound.
const OPS_PER_NODE: usize = 4;
const ROOT: usize = 0;

/// An instance with terms for its parameters and inputs, and the nodes lowered so far.
struct Frame<'m, 'b> {
    instance: &'m Instance,
    params: Vec<Term<'b>>,
    terms: FxHashMap<usize, Term<'b>>,
    /// The frame and the position of the `Subgraph` node that first used it.
    caller: Option<(usize, usize)>,
    /// Whether its terms are for a strand layer's inputs, under which planes have a size of their own.
    scatters: bool,
}

/// An instance, and then the terms of its parameters and of the inputs that are wired in, and
/// whether it is under a strand layer.
type Use<'b> = (*const Instance, Vec<Term<'b>>, bool);

pub(in crate::material) struct Lowering<'m, 'b> {
    pub shared: Shared<'b>,
    frames: Vec<Frame<'m, 'b>>,
    /// The material's own parameters, as its strand layers read them.
    strand_params: Vec<Term<'b>>,
    uses: FxHashMap<Use<'b>, usize>,
    /// For a frame, the one in which its nodes are lowered again for strand layers.
    twins: FxHashMap<usize, usize>,
    /// By frame and layer.
    scatters: FxHashMap<(usize, &'m str), Scatter>,
    image_uses: ImageUses,
}

impl<'m, 'b> Lowering<'m, 'b> {
    pub fn new(builder: &'b Builder, material: &'m Material, request: &Request<'_>, world: Option<World<'b>>) -> Self {
        let params: Vec<_> = material.params().iter().map(|param| param.value.literal().term(builder)).collect();
        Self {
            shared: Shared::new(builder, &Request { tiling: material.root.tiling, ..*request }, world),
            strand_params: params.clone(),
            frames: vec![Frame {
                instance: &material.root,
                params,
                terms: FxHashMap::default(),
                caller: None,
                scatters: false,
            }],
            twins: FxHashMap::default(),
            scatters: FxHashMap::default(),
            uses: FxHashMap::default(),
            image_uses: ImageUses::default(),
        }
    }

    /// Replaces the value of the material's own parameter at this position.
    pub fn set_param(&mut self, position: usize, term: Term<'b>, under_strands: Term<'b>) {
        (self.frames[ROOT].params[position], self.strand_params[position]) = (term, under_strands);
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

    /// One of the material's own strand layers.
    pub fn root_layer(&mut self, name: &str) -> Result<Scatter, GraphError> {
        self.scatter(ROOT, name, Purpose::Strands)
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
        // Whatever the caller rasterises next is of this frame, and not of the last subgraph that it went into.
        self.shared.planes.set_tiling(self.frames[frame].instance.tiling);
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
        let input = |((port, accepts, _), &wire): ((&str, Accepts, _), &Wire)| {
            if node.kind().reads(port) { accepts.convert(self.lowered(frame, wire)) } else { builder.term(0.0) }
        };
        let inputs: Vec<Term<'b>> = ports.map(input).collect();
        builder.charge(OPS_PER_NODE + inputs.len());

        if self.frames[frame].scatters {
            strands::check_scatterable(node).map_err(|fault| fault.at(&structure.path(position)))?;
        }

        self.shared.planes.set_tiling(instance.tiling);
        let term = match node {
            Node::StrandRelief(relief) => self.relief(frame, relief)?,
            Node::GraphInput(input) if let Some((caller, wire)) = self.wired_in(frame, input) => {
                let outside = |error| GraphError::new(structure.path(position), format!("through this input, {error}"));
                Accepts::exactly(input.value_type).convert(self.wire(caller, wire).map_err(outside)?)
            }
            Node::Subgraph(subgraph) => {
                let within = || format!("{}.{}", structure.path(position), keyed("graphs", &subgraph.graph));
                self.subgraph((frame, position), subgraph, &instance.children[&position], &inputs)
                    .map_err(|error| error.within(&within()))?
            }
            _ => {
                let known = self.shared.planes.all().len();
                let reports_later = structure.file_readers.contains(&position) || matches!(node, Node::Glsl(_));
                let usage = reports_later.then(|| self.usage(frame, position));
                let lowered = node.kind().lower(&mut Context { shared: &mut self.shared, inputs: &inputs, usage });
                live::check_static(&self.shared.planes.all()[known..], structure, position)?;
                lowered.map_err(|fault| fault.at(&structure.path(position)))?
            }
        };
        builder.check().map_err(|error| crate::refusal(&structure.path(position), &error))?;
        // A formula that ignores its only colour operand gives a float where a colour was inferred.
        Ok(instance.signals[position].map_or(term, |signal| widen(term, signal.value_type.shape())))
    }

    /// Whether it is a number is decided within the node's own graph, so that no caller can change its texels.
    fn usage(&mut self, mut frame: usize, position: usize) -> Usage {
        let instance = self.frames[frame].instance;
        let mut own = self.image_uses.of(instance, position).showing(instance.tiling.axes());
        let mut path = instance.structure.path(position);
        while let Some((caller, position)) = self.frames[frame].caller {
            let outer = self.frames[caller].instance;
            if let Node::Subgraph(subgraph) = outer.structure.node(position) {
                path = format!("{}.{}.{path}", outer.structure.path(position), keyed("graphs", &subgraph.graph));
            }
            own = own.showing(self.image_uses.of(outer, position).showing(outer.tiling.axes()).shows_seams);
            frame = caller;
        }
        Usage { path, is_number: !own.is_colour, shows_seams: own.shows_seams }
    }

    /// Recurses once for each level of subgraphs, of which there are at most 64.
    fn subgraph(
        &mut self,
        caller: (usize, usize),
        subgraph: &Subgraph,
        instance: &'m Instance,
        inputs: &[Term<'b>],
    ) -> Result<Term<'b>, GraphError> {
        let (structure, builder) = (&instance.structure, self.shared.builder);
        let params = self.params(caller, instance)?;
        builder.charge(params.len() + structure.outputs.len());

        let scatters = self.frames[caller.0].scatters;
        let frame = *self
            .uses
            .entry((std::ptr::from_ref(instance), [&params, inputs].concat(), scatters))
            .or_insert_with(|| {
                let declared = subgraph.inputs.keys().map(|name| structure.input(name)).zip(inputs);
                let terms = declared
                    .filter_map(|(input, &term)| input.map(|(position, accepts)| (position, accepts.convert(term))))
                    .collect();
                self.frames.push(Frame { instance, params, terms, caller: Some(caller), scatters });
                self.frames.len() - 1
            });
        self.output(frame, structure.port_of(&subgraph.output).expect("building checked the channel"))
    }

    /// The parameters of `instance`, as the `Subgraph` node at this position of this frame sets them.
    fn params(&mut self, (frame, position): (usize, usize), instance: &Instance) -> Result<Vec<Term<'b>>, GraphError> {
        let (outer, inner, builder) =
            (&self.frames[frame].instance.structure, &instance.structure, self.shared.builder);
        let Node::Subgraph(subgraph) = outer.node(position) else { return Ok(Vec::new()) };
        let values = inner.graph.params.iter().map(|param| subgraph.params.get(&param.name).unwrap_or(&param.value));
        let term = |value: &ParamValue| match value {
            ParamValue::Param(name) => self.frames[frame].params[outer.params[&**name]],
            value => value.literal().term(builder),
        };
        let mut params: Vec<Term<'b>> = values.map(term).collect();
        for (name, &wire) in subgraph.inputs.keys().zip(&outer.wires[position]) {
            if let Some(&param) = inner.params.get(name).filter(|_| !inner.inputs.contains_key(name)) {
                let accepts = Accepts::exactly(inner.graph.params[param].value.value_type());
                params[param] = accepts.convert(self.wire(frame, wire)?);
            }
        }
        Ok(params)
    }

    fn relief(&mut self, frame: usize, relief: &'m StrandRelief) -> Result<Term<'b>, GraphError> {
        let key = (frame, relief.layer.as_str());
        if !self.scatters.contains_key(&key) {
            let scatter = self.scatter(frame, &relief.layer, Purpose::Relief)?;
            self.scatters.insert(key, scatter);
        }
        Ok(self.shared.relief(relief, self.scatters[&key].clone()))
    }

    fn scatter(&mut self, frame: usize, name: &str, purpose: Purpose) -> Result<Scatter, GraphError> {
        let structure = &self.frames[frame].instance.structure;
        let (layer, path) = (&structure.graph.strands[name], keyed("strands", name));
        strands::check_size(layer, &path)?;

        let (twin, size) = (self.twin(frame)?, self.shared.size);
        if purpose == Purpose::Relief {
            self.shared.size = strands::FILTER_SIZE;
        }
        let mut terms = [self.shared.builder.term(0.0); 10];
        for ((term, (_, accepts, _)), &wire) in terms.iter_mut().zip(layer.ports()).zip(&structure.layers[name]) {
            *term = accepts.convert(self.wire(twin, wire)?);
        }
        self.shared.size = size;
        if let Some(error) = self.shared.planes.check_of_calls(&terms).as_ref().and_then(Check::first_error) {
            let reason = "this loop has no known bound, which it needs under a strand layer; give it a constant one";
            return Err(GraphError::new(&error.path, reason));
        }
        let path = if frame == ROOT { path } else { format!("{}.{path}", keyed("graphs", &structure.graph.id)) };
        Ok(self.shared.scatter(layer, path, terms, purpose))
    }

    /// A twin begins with no terms, so it asks its caller's twin for just the inputs that it needs.
    fn twin(&mut self, frame: usize) -> Result<usize, GraphError> {
        if let Some(&twin) = self.twins.get(&frame) {
            return Ok(twin);
        }
        let instance = self.frames[frame].instance;
        let (caller, params) = match self.frames[frame].caller {
            Some((caller, position)) => {
                let caller = (self.twin(caller)?, position);
                (Some(caller), self.params(caller, instance)?)
            }
            None => (None, self.strand_params.clone()),
        };
        self.frames.push(Frame { instance, params, terms: FxHashMap::default(), caller, scatters: true });
        self.twins.insert(frame, self.frames.len() - 1);
        Ok(self.frames.len() - 1)
    }

    /// The frame that wires something into this input, and that wire.
    fn wired_in(&self, frame: usize, input: &GraphInput) -> Option<(usize, Wire)> {
        let (caller, position) = self.frames[frame].caller?;
        let structure = &self.frames[caller].instance.structure;
        let port = structure.node(position).kind().ports().iter().position(|port| port.0 == input.name)?;
        Some((caller, structure.wires[position][port]))
    }
}

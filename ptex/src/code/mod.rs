//! Turns nodes into GLSL: one function for each output, from a coordinate to a value.
//!
//! The text is in *pieces*, each of which knows its node and the pieces that it needs. What GLSL cannot say, or says at a
//! greater cost, is an [`External`]: a name that the lowering answers for. Every name is made of numbers, so none of a
//! user's reaches the compiler.

mod errors;
mod parameters;
mod ports;
mod template;
mod text;
mod variations;

use std::rc::Rc;
use std::sync::Arc;

use matbake_graph::GraphError;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::ports::Function;
use self::text::{Cell, Origins};
use crate::network::{Loaded, Network, NodeId, Port};
use crate::read::{Model, PortType};
use crate::values::{Curve, Gradient, Pixels};

pub(crate) const PRELUDE: &str = include_str!("prelude.glsl");
/// What the compiler calls it. It knows any other piece by its number.
pub(crate) const PRELUDE_LABEL: &str = "prelude";

/// The GLSL of a network, which is written as it is asked for.
pub(crate) struct Code<'n> {
    network: &'n Network,
    loaded: &'n Loaded,
    /// The bake's.
    seed: u64,
    time: f32,
    pub pieces: Vec<Piece>,
    pub externals: Vec<External>,
    /// Why some nodes cannot be baked. Each is an error only if a map turns out to need it.
    pub refusals: Vec<GraphError>,
    functions: FxHashMap<Port, Result<Function, GraphError>>,
    instances: FxHashMap<NodeId, Result<Rc<ports::Instance>, GraphError>>,
    globals: FxHashMap<Arc<str>, usize>,
    /// The external of each parameter that has one, and of each picture, or of its mean.
    parameters: FxHashMap<(NodeId, usize), usize>,
    pictures: FxHashMap<(Port, bool), usize>,
    types: FxHashMap<Port, PortType>,
    /// The bytes that expansion has gone over.
    work: usize,
}

/// Some whole declarations.
pub(crate) struct Piece {
    pub text: Arc<str>,
    node: NodeId,
    /// The model that it is written in. That of an included global is not the node's.
    model: Option<Arc<Model>>,
    /// None for a global, which is as it was written.
    origins: Option<Origins>,
    needs: Vec<Need>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Need {
    Piece(usize),
    Picture(Port),
}

pub(crate) enum External {
    Gradient(Gradient),
    Curve(Curve),
    Pixels(Pixels),
    /// The lanes of each element, and all of them.
    Array(usize, Vec<f32>),
    /// The output of a buffer or an image. It is a sampler, and also a function that reads it as its node says.
    Picture(Port),
    /// The same function, which gives the mean of red, green and blue.
    Mean(Port),
    /// The round that the iterate buffer of this output is in.
    Round(Port),
    /// A float that cannot be had, for the refusal of this number.
    Refused(usize),
}

impl<'n> Code<'n> {
    pub fn new(network: &'n Network, loaded: &'n Loaded, seed: u64, time: f32) -> Self {
        let (pieces, externals, refusals, functions, instances, globals, parameters, pictures, types) =
            Default::default();
        Self {
            network,
            loaded,
            seed,
            time,
            pieces,
            externals,
            refusals,
            functions,
            instances,
            globals,
            parameters,
            pictures,
            types,
            work: 0,
        }
    }

    /// The number of the external that GLSL calls by this name.
    pub fn external_named(name: &str) -> Option<usize> {
        name.strip_prefix("mb_external")?.parse().ok()
    }

    fn name_of_external(number: usize) -> String {
        format!("mb_external{number}")
    }

    fn add_external(&mut self, external: External) -> usize {
        self.externals.push(external);
        self.externals.len() - 1
    }

    fn add_piece(&mut self, node: NodeId, text: &[Cell], needs: Vec<Need>) -> usize {
        let (model, origins) = (self.network.nodes[node].model().cloned(), Some(Origins::of(text)));
        self.pieces.push(Piece { text: text::string(text).into(), node, model, origins, needs });
        self.pieces.len() - 1
    }

    /// The pieces that these functions need, each after those that it needs itself, and the pictures that they read.
    pub fn closure(&self, functions: &[Function]) -> (Vec<usize>, Vec<Port>) {
        let (mut pieces, mut pictures, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
        let mut pending = Vec::from_iter(functions.iter().rev().map(|function| (Need::Piece(function.piece), false)));
        while let Some((need, is_ready)) = pending.pop() {
            match need {
                Need::Piece(piece) if is_ready => pieces.push(piece),
                _ if !seen.insert(need) => {}
                Need::Picture(port) => pictures.push(port),
                Need::Piece(piece) => {
                    pending.push((need, true));
                    pending.extend(self.pieces[piece].needs.iter().rev().map(|&need| (need, false)));
                }
            }
        }
        (pieces, pictures)
    }
}

/// Runs a step of a recursion that is as deep as the graph.
pub(crate) fn deeper<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, step)
}

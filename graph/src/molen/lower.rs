//! Lowers a document: each node once for every point at which it is sampled.

use std::rc::Rc;

use matbake_ir::expr::{Builder, Term};
use rustc_hash::FxHashMap;

use super::document::{Document, Node};
use super::json::Read;
use super::real::Real;
use super::signal::Signal;
use super::wiring::wires_read;
use crate::Request;
use crate::plan::Plan;

/// Filling this many entries of a table takes about as long as building one op.
const ENTRIES_PER_OP: usize = 32;

pub(crate) fn lower(document: &Document, request: &Request<'_>) -> Read<Plan> {
    let builder = Builder::new(request.max_ops);
    let mut lowering = Lowering {
        builder: &builder,
        nodes: &document.nodes,
        seed: request.seed_offset(),
        axes: [request.size.width, request.size.height].map(Axis::new),
        has_edges: vec![None; document.nodes.len()],
        done: FxHashMap::default(),
        overflowed_at: None,
    };
    let mut roots: Vec<(&str, Term<'_>)> = Vec::new();
    if let Some(id) = request.node {
        roots.push(("node", lowering.signal(document.position(id)?, [Place::CENTRE; 2]).term(&builder)));
    } else {
        for &(slot, node) in
            request.maps.iter().filter_map(|map| document.outputs.iter().find(|output| output.0 == *map))
        {
            let channels = lowering.signal(node, [Place::CENTRE; 2]).color();
            roots.extend(channels.map(|channel| (slot, channel.for_storing(&builder))));
        }
    }
    let (ports, terms): (Vec<String>, Vec<Term<'_>>) =
        roots.into_iter().map(|(name, term)| (name.to_owned(), term)).unzip();
    let expr = builder.finish(&terms).map_err(|error| {
        let path = lowering.overflowed_at.map_or("outputs".to_owned(), |node| document.nodes[node].path());
        crate::refusal(&path, &error)
    })?;
    Ok(Plan {
        size: request.size,
        planes: Vec::new(),
        expr,
        ports,
        relief: None,
        cut_flag: false,
        warnings: Vec::new(),
    })
}

/// Where a node is sampled along one axis.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    /// Texels from the one being baked.
    offset: i32,
    /// Which of the axis's tracks has the coordinates. Kept only above a node with hard edges.
    track: usize,
}

impl Place {
    const CENTRE: Self = Self { offset: 0, track: 0 };
}

/// The format steps to a neighbour by adding 1/side in `f64`. That rounds, and the last bit decides
/// which side of a hard edge a sample falls on, so each route has its own track of coordinates.
struct Axis {
    side: u32,
    tracks: Vec<Rc<[u64]>>,
    track_numbers: FxHashMap<Rc<[u64]>, usize>,
    steps: FxHashMap<(usize, i32), usize>,
}

impl Axis {
    fn new(side: u32) -> Self {
        let centres: Rc<[u64]> = (0..side).map(|at| ((f64::from(at) + 0.5) / f64::from(side)).to_bits()).collect();
        let track_numbers = FxHashMap::from_iter([(centres.clone(), 0)]);
        Self { side, tracks: vec![centres], track_numbers, steps: FxHashMap::default() }
    }

    fn step(&mut self, track: usize, direction: i32, builder: &Builder) -> usize {
        *self.steps.entry((track, direction)).or_insert_with(|| {
            builder.charge(4 * self.side as usize / ENTRIES_PER_OP);
            let step = f64::from(direction) / f64::from(self.side);
            let moved: Rc<[u64]> = self.tracks[track].iter().map(|&at| (f64::from_bits(at) + step).to_bits()).collect();
            *self.track_numbers.entry(moved).or_insert_with_key(|moved| {
                self.tracks.push(moved.clone());
                self.tracks.len() - 1
            })
        })
    }
}

struct Lowering<'d, 'b> {
    builder: &'b Builder,
    nodes: &'d [Node],
    /// What the bake's seed adds to every node's.
    seed: u32,
    axes: [Axis; 2],
    has_edges: Vec<Option<bool>>,
    done: FxHashMap<(usize, [Place; 2]), Signal<'b>>,
    overflowed_at: Option<usize>,
}

impl<'b> Lowering<'_, 'b> {
    /// Recurses once for each node of a chain, which has at most 64.
    fn signal(&mut self, node: usize, mut places: [Place; 2]) -> Signal<'b> {
        if self.overflowed_at.is_some() {
            return Signal::Scalar(Real::Exact(0.0));
        }
        if !self.has_edges(node) {
            places = places.map(|place| Place { track: 0, ..place });
        }
        if let Some(&signal) = self.done.get(&(node, places)) {
            return signal;
        }
        // Even a node that folds on the host takes time.
        self.builder.charge(24);
        let nodes = self.nodes;
        let signal = nodes[node].kind.lower(&mut Sampler { lowering: self, node, places });
        if self.builder.check().is_err() {
            self.overflowed_at.get_or_insert(node);
        }
        self.done.insert((node, places), signal);
        signal
    }

    /// Whether the node, or any that it reads, takes `f64` coordinates.
    fn has_edges(&mut self, at: usize) -> bool {
        let node = &self.nodes[at];
        let known = self.has_edges[at];
        let has =
            known.unwrap_or_else(|| node.kind.has_edges() || wires_read(node).any(|wire| self.has_edges(wire.source)));
        *self.has_edges[at].insert(has)
    }
}

/// What a node sees while it is lowered at one point.
pub(super) struct Sampler<'l, 'd, 'b> {
    lowering: &'l mut Lowering<'d, 'b>,
    node: usize,
    places: [Place; 2],
}

impl<'b> Sampler<'_, '_, 'b> {
    pub fn builder(&self) -> &'b Builder {
        self.lowering.builder
    }

    pub fn seed(&self) -> u32 {
        self.lowering.nodes[self.node].seed.wrapping_add(self.lowering.seed)
    }

    /// The texels along an axis.
    pub fn side(&self, axis: usize) -> u32 {
        self.lowering.axes[axis].side
    }

    fn texel(&self, axis: usize) -> Term<'b> {
        self.builder().texel().lane(axis as u8)
    }

    pub fn uv(&self) -> [Real<'b>; 2] {
        [0, 1].map(|axis| {
            Real::Field((self.texel(axis) + (self.places[axis].offset as f32 + 0.5)) / self.side(axis) as f32)
        })
    }

    /// A function of u or v alone, worked out here in `f64` for every column or row.
    pub fn tabulate(&self, axis: usize, function: impl Fn(f64) -> f64) -> Term<'b> {
        let track = &self.lowering.axes[axis].tracks[self.places[axis].track];
        self.builder().charge(track.len() / ENTRIES_PER_OP);
        self.texel(axis).lookup(self.builder().table(track.iter().map(|&at| function(f64::from_bits(at)) as f32)))
    }

    fn read(&mut self, second: bool, places: [Place; 2]) -> Option<Signal<'b>> {
        let source = self.lowering.nodes[self.node].input(second)?.source;
        Some(self.lowering.signal(source, places))
    }

    fn read_or_zero(&mut self, second: bool, places: [Place; 2]) -> Signal<'b> {
        self.read(second, places).unwrap_or(Signal::Scalar(Real::Exact(0.0)))
    }

    pub fn input(&mut self) -> Signal<'b> {
        self.read_or_zero(false, self.places)
    }

    pub fn second_input(&mut self) -> Signal<'b> {
        self.read_or_zero(true, self.places)
    }

    /// The main input as a point, or the coordinate if there is none.
    pub fn point(&mut self) -> [Real<'b>; 2] {
        self.read(false, self.places).map_or_else(|| self.uv(), Signal::point)
    }

    /// The main input one texel along an axis, in the direction −1 or 1.
    pub fn neighbour(&mut self, axis: usize, direction: i32) -> Signal<'b> {
        let mut places = self.places;
        places[axis].offset += direction;
        if self.lowering.has_edges(self.node) {
            places[axis].track = self.lowering.axes[axis].step(places[axis].track, direction, self.lowering.builder);
        }
        self.read_or_zero(false, places)
    }
}

//! How each plane is made, in a form that owes nothing to the rest of its graph.

use std::ops::Index;
use std::sync::Arc;

use matbake_graph::GraphError;
use matbake_graph::plan::{Filter, Iteration, PlanePlan, RegionFill, Scatter, Source, Splat, Tiling};
use matbake_ir::Size;
use matbake_ir::expr::Expr;
use rustc_hash::FxHashMap;

use crate::error::BakeError;
use crate::images::{ImageReads, Texels};
use crate::planning::iteration::Rounds;
use crate::planning::plane_key::PlaneKey;

#[derive(Clone, Debug)]
pub(crate) enum Method {
    /// The lanes of all its roots. It samples planes by their place in the definition's `reads`.
    Expr(Expr),
    /// A filter over the first plane read. The second is a slope blur's guide.
    Filter(Filter),
    /// Drawn on the host, between programs. Its fields name planes by their place in `reads`.
    Strands(Box<Splat>),
    /// A flood fill of the one plane read, on the host.
    Regions(RegionFill),
    /// Filled on the host, from an image.
    Image(Box<Texels>),
    /// The host runs the programs of its body again and again.
    Iterated(Box<Rounds>),
    /// Given in each round of an iteration at this depth. Equal bodies of two iterations share their definitions.
    Previous(u32),
    /// Likewise. It is of the iteration whose previous picture it reads.
    Round,
}

#[derive(Debug)]
pub(crate) struct PlaneDefinition {
    pub size: Size,
    pub lanes: usize,
    pub tiling: Tiling,
    pub method: Method,
    /// The positions of the planes that it is made from, all before its own.
    pub reads: Vec<usize>,
    /// A bit for the depth of each iteration in whose body it lies. With none it has one value for the whole bake.
    pub within: u64,
    pub key: PlaneKey,
    /// Those of its check. If there are any, its expression has one lane more than it does.
    pub errors: Vec<GraphError>,
}

impl PlaneDefinition {
    pub fn bytes(&self) -> u64 {
        4 * self.size.texels() as u64 * self.lanes as u64
    }

    /// Whether the host draws or iterates it from other planes, between programs.
    pub fn is_drawn(&self) -> bool {
        matches!(self.method, Method::Strands(_) | Method::Regions(_) | Method::Iterated(_))
    }

    pub fn rounds(&self) -> Option<&Rounds> {
        if let Method::Iterated(rounds) = &self.method { Some(rounds) } else { None }
    }

    pub fn fill(&self) -> Option<RegionFill> {
        if let Method::Regions(fill) = self.method { Some(fill) } else { None }
    }

    pub fn splat(&self) -> Option<&Splat> {
        if let Method::Strands(splat) = &self.method { Some(splat) } else { None }
    }

    /// What it is of an image, if the host fills it from one.
    pub fn texels(&self) -> Option<&Texels> {
        if let Method::Image(texels) = &self.method { Some(texels) } else { None }
    }

    /// Whether the host makes it, and not a program.
    pub fn is_made_on_host(&self) -> bool {
        self.is_drawn() || self.texels().is_some()
    }

    /// Whether both are drawn from one scatter or one search for regions, at one size, so that they can share the work.
    pub fn is_drawn_with(&self, other: &Self) -> bool {
        let same_scatter = self.splat().zip(other.splat()).is_some_and(|(a, b)| a.scatter == b.scatter);
        let same_search = self.fill().zip(other.fill()).is_some_and(|(a, b)| a.connectivity == b.connectivity);
        (same_scatter || same_search)
            && (self.size, self.tiling, &self.reads) == (other.size, other.tiling, &other.reads)
    }
}

/// The planes of a workload. No two are equal.
#[derive(Debug, Default)]
pub(crate) struct PlaneGraph {
    list: Vec<PlaneDefinition>,
    /// The position here of each plane of the plan but its images, and of each that is made from those.
    planned: FxHashMap<usize, usize>,
    known: FxHashMap<(Arc<str>, Vec<usize>), usize>,
}

impl PlaneGraph {
    pub fn new(planes: &[PlanePlan], images: &mut ImageReads<'_>) -> Result<Self, BakeError> {
        let mut plane_graph = Self::default();
        for (planned, plane) in planes.iter().enumerate() {
            let layout = (plane.size, plane.lanes, plane.tiling);
            let position = match &plane.source {
                Source::Image(_) => continue,
                Source::Stored(stored) => {
                    plane_graph.add(layout, Method::Image(Box::new(Texels::stored(stored))), Vec::new())
                }
                &Source::Previous(depth) => plane_graph.add(layout, Method::Previous(depth), Vec::new()),
                &Source::Round(previous) => {
                    let reads = vec![plane_graph.of_plan(previous)?];
                    plane_graph.add(layout, Method::Round, reads)
                }
                Source::Iterated(Iteration { first, previous, next, rounds, threshold, .. }) => {
                    let [first, previous, next] = [first, previous, next].map(|&plane| plane_graph.of_plan(plane));
                    let (rounds, reads) =
                        Rounds::new(&plane_graph, [first?, previous?, next?], rounds.clone(), *threshold);
                    plane_graph.add(layout, Method::Iterated(Box::new(rounds)), reads)
                }
                Source::Expr(expr) => {
                    let expr = plane_graph.read_images(expr.clone(), plane.size, images)?;
                    let (expr, reads) = plane_graph.localise(expr.canonical())?;
                    plane_graph.add(layout, Method::Expr(expr), reads)
                }
                Source::Strands(splat) => {
                    let (mut splat, mut reads) = (splat.clone(), Reads::new(&plane_graph));
                    splat.scatter.visit_planes(|plane| *plane = reads.place(*plane));
                    let reads = reads.finish()?;
                    plane_graph.add(layout, Method::Strands(splat), reads)
                }
                &Source::Regions(mask, fill) => {
                    let reads = vec![plane_graph.of_plan(mask)?];
                    plane_graph.add(layout, Method::Regions(fill), reads)
                }
                &Source::Filter(input, mut filter) => {
                    let mut reads = vec![plane_graph.of_plan(input)?];
                    if let Filter::Slope { guide, .. } = &mut filter {
                        // Its position in the plan must stay out of the key.
                        reads.push(plane_graph.of_plan(std::mem::take(guide))?);
                    }
                    plane_graph.add(layout, Method::Filter(filter), reads)
                }
            };
            let position = position?;
            plane_graph.list[position].errors.clone_from(&plane.errors);
            plane_graph.planned.insert(planned, position);
        }
        Ok(plane_graph)
    }

    pub fn all(&self) -> &[PlaneDefinition] {
        &self.list
    }

    /// The position here of the plane at this position in the plan.
    pub fn of_plan(&self, position: usize) -> Result<usize, BakeError> {
        let missing = || BakeError::Internal(format!("plane {position} is read before it is made"));
        self.planned.get(&position).copied().ok_or_else(missing)
    }

    /// Adds a plane, or finds its twin.
    fn add(&mut self, layout: (Size, usize, Tiling), method: Method, reads: Vec<usize>) -> Result<usize, BakeError> {
        let (size, lanes, tiling) = layout;
        // Each form prints a float so that no other float reads the same.
        let text = match &method {
            Method::Expr(expr) => format!("{size} {lanes} {expr:#}"),
            Method::Filter(filter) => format!("{size} {lanes} filter {filter:?}"),
            Method::Regions(fill) => format!("{size} {lanes} regions {fill:?}"),
            Method::Image(texels) => format!("{size} {lanes} image {}", texels.key()?),
            Method::Iterated(rounds) => format!("{size} {lanes} rounds {:?} {:?}", rounds.numbers, rounds.threshold),
            Method::Previous(depth) => format!("{size} {lanes} previous {depth}"),
            Method::Round => format!("{size} {lanes} round"),
            Method::Strands(splat) => {
                let Splat { scatter: Scatter { layer, inputs, path: _ }, output, repeat_metres } = &**splat;
                format!("{size} {lanes} strands {layer:?} {inputs:?} {output:?} {repeat_metres:?}")
            }
        };
        let text = if tiling.is_both() { text } else { format!("tiling {tiling} {text}") };
        let (named, own_depth) = match &method {
            Method::Iterated(rounds) => (vec![reads[0], rounds.previous, rounds.next], 0),
            Method::Previous(depth) => (Vec::new(), 1 << depth),
            _ => (reads.clone(), 0),
        };
        let within = reads.iter().fold(own_depth, |within, &read| within | self.list[read].within);
        Ok(*self.known.entry((text.into(), named)).or_insert_with_key(|(text, named)| {
            let key = PlaneKey::new(text.clone(), named.iter().map(|&read| self.list[read].key.clone()).collect());
            self.list.push(PlaneDefinition { size, lanes, tiling, method, reads, within, key, errors: Vec::new() });
            self.list.len() - 1
        }))
    }

    /// An expression for a pass of this size, in which each image is read from planes. Those are added.
    pub fn read_images(&mut self, expr: Expr, size: Size, images: &mut ImageReads<'_>) -> Result<Expr, BakeError> {
        let expr = images.rewrite(expr, size)?;
        for (planned, texels) in images.take_new() {
            let position = self.add((texels.size(), 1, Tiling::Both), Method::Image(Box::new(texels)), Vec::new())?;
            self.planned.insert(planned, position);
        }
        Ok(expr)
    }

    /// An expression of the plan as one over a list of its own, and that list.
    pub fn localise(&self, mut expr: Expr) -> Result<(Expr, Vec<usize>), BakeError> {
        let mut reads = Reads::new(self);
        for id in expr.planes_mut() {
            let (planned, lane) = PlanePlan::of_lane_id(*id);
            *id = PlanePlan::lane_id(reads.place(planned), lane);
        }
        Ok((expr, reads.finish()?))
    }

    /// Marks `wanted` and all that they are made from, but looks behind no plane that is `at_hand`.
    pub fn closure(&self, wanted: &[usize], mut at_hand: impl FnMut(usize) -> bool) -> Vec<bool> {
        let mut needed = vec![false; self.list.len()];
        wanted.iter().for_each(|&position| needed[position] = true);
        for (position, definition) in self.list.iter().enumerate().rev() {
            if needed[position] && !at_hand(position) {
                definition.reads.iter().for_each(|&read| needed[read] = true);
            }
        }
        needed
    }
}

/// The planes that one definition reads, in the order of their first use.
struct Reads<'a> {
    plane_graph: &'a PlaneGraph,
    positions: Vec<Result<usize, BakeError>>,
    places: FxHashMap<Option<usize>, usize>,
}

impl<'a> Reads<'a> {
    fn new(plane_graph: &'a PlaneGraph) -> Self {
        Self { plane_graph, positions: Vec::new(), places: FxHashMap::default() }
    }

    /// The place among them of the plane at this position in the plan.
    fn place(&mut self, planned: usize) -> usize {
        let position = self.plane_graph.of_plan(planned);
        *self.places.entry(position.as_ref().ok().copied()).or_insert_with(|| {
            self.positions.push(position);
            self.positions.len() - 1
        })
    }

    fn finish(self) -> Result<Vec<usize>, BakeError> {
        self.positions.into_iter().collect()
    }
}

impl Index<usize> for PlaneGraph {
    type Output = PlaneDefinition;

    fn index(&self, position: usize) -> &PlaneDefinition {
        &self.list[position]
    }
}

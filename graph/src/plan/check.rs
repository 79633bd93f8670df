//! Checks a plan, since a front end may be anyone's, and a bake indexes by what the plan says.

use matbake_ir::build::Routine;
use matbake_ir::expr::{Expr, Prim};
use matbake_ir::{Op, PlaneId, Size};
use rustc_hash::FxHashMap;

use super::iteration::Within;
use super::{
    CHECKS, Declaration, Filter, Iteration, MAX_OPEN_ITERATIONS, Meaning, NODE, PLANE_SOURCES, Plan, PlanePlan,
    Request, Source,
};
use crate::error::{GraphError, keyed, printable};
use crate::option::OptionId;

impl Plan {
    /// Refuses a plan that is not well formed, or is no answer to the request.
    pub(crate) fn check_answers(&self, declaration: &Declaration, request: &Request<'_>) -> Result<(), GraphError> {
        self.check()?;
        if self.size != request.size {
            return Err(GraphError::new("plan", "it must have the size that was asked for"));
        }
        self.check_ports(declaration, request)
    }

    /// Refuses a plan that is not well formed.
    pub fn check(&self) -> Result<(), GraphError> {
        let mut within = Vec::with_capacity(self.planes.len());
        for (position, plane) in self.planes.iter().enumerate() {
            let refusal = |reason| GraphError::new(format!("plan.planes[{position}]"), reason);
            check_plane(plane, &self.planes[..position]).map_err(refusal)?;
            within.push(iterations_around(&plane.source, &self.planes[..position], &within).map_err(refusal)?);
        }
        let refusal = |reason| GraphError::new("plan", reason);
        if !self.size.is_valid() || self.ports.len() != self.expr.roots().len() {
            return Err(refusal("it must have a valid size, and a port for each root"));
        }
        if self.ports.last().is_some_and(|port| port == CHECKS) == self.errors.is_empty() {
            return Err(refusal("it must have errors if its last port is a check, and not otherwise"));
        }
        if let Some(relief) = self.relief {
            let height = self.planes.get(relief.plane).filter(|plane| (plane.size, plane.lanes) == (self.size, 1));
            if height.is_none() || !relief.strength.is_finite() {
                return Err(refusal("a relief needs a plane of one lane and the plan's size, and a finite strength"));
            }
        }
        check_reads(&self.expr, self.size, &self.planes).map_err(refusal)?;
        let mut read = planes_read(&self.expr).chain(self.relief.map(|relief| relief.plane));
        read.try_for_each(|position| within[position].check_is_outside()).map_err(refusal)
    }

    fn check_ports(&self, declaration: &Declaration, request: &Request<'_>) -> Result<(), GraphError> {
        let refusal = |port: &str, reason: &str| Err(GraphError::new(keyed("channels", port), reason));
        let roots = Vec::from_iter(self.ports.iter().zip(self.expr.roots()));
        let mut given: FxHashMap<&str, usize> = FxHashMap::default();
        for run in roots.chunk_by(|a, b| a.0 == b.0) {
            let (port, lanes) = (run[0].0.as_str(), run.iter().map(|root| self.expr.shape(*root.1).lanes()).sum());
            if given.insert(port, lanes).is_some() {
                return refusal(port, "the plan gives it twice");
            }
            let fits = match declaration.channel(port) {
                _ if port == PLANE_SOURCES => true,
                _ if port == CHECKS => lanes == 1,
                _ if request.node.is_some() && port == NODE => lanes <= PlanePlan::MAX_LANES,
                Some(channel) if channel.is_bound => {
                    lanes == channel.lanes || (lanes == 1 && channel.meaning != Meaning::Normal)
                }
                _ => return refusal(port, "the plan gives it, but it is not declared as bound"),
            };
            if !fits {
                return refusal(port, &format!("the plan gives it {lanes} lanes, which is not what was declared"));
            }
        }
        let is_derived = |name: &str| declaration.channel(name).is_some_and(|own| own.meaning == Meaning::Normal);
        if let Some(id) = request.node.filter(|_| !given.contains_key(NODE)) {
            return Err(GraphError::new("nodes", format!("unknown node `{}`", printable(id))).about(OptionId::Node));
        }
        let wanted = if request.node.is_some() { &[] } else { request.channels };
        let missing = wanted.iter().find(|&name| !given.contains_key(name) && !is_derived(name));
        missing.map_or(Ok(()), |name| refusal(name, "it was asked for, and the plan does not give it"))
    }
}

fn check_plane(plane: &PlanePlan, earlier: &[PlanePlan]) -> Result<(), &'static str> {
    if !plane.size.is_valid() || !(1..=PlanePlan::MAX_LANES).contains(&plane.lanes) {
        return Err("a plane must have a valid size, and from 1 to 4 lanes");
    }
    let lanes_of = |position: usize| {
        let input = earlier.get(position).filter(|input| input.size == plane.size && !is_image(input));
        input.map(|input| input.lanes).ok_or("a filter must read earlier planes of its own size")
    };
    let lanes = match &plane.source {
        Source::Expr(expr) => {
            check_reads(expr, plane.size, earlier)?;
            let lanes: usize = expr.roots().iter().map(|&root| expr.shape(root).lanes()).sum();
            lanes.saturating_sub(usize::from(!plane.errors.is_empty()))
        }
        _ if !plane.errors.is_empty() => return Err("only a plane of an expression can have a check"),
        Source::Filter(_, filter) if !filter.is_valid() => return Err("a setting of its filter is out of range"),
        &Source::Filter(_, Filter::Slope { guide, .. }) if lanes_of(guide)? != 1 => {
            return Err("a slope blur's guide must have one lane");
        }
        &Source::Filter(input, filter) => filter.lanes(lanes_of(input)?),
        Source::Strands(splat) => splat.lanes(),
        &Source::Regions(mask, fill) if fill.is_valid() && lanes_of(mask)? == 1 => fill.lanes(),
        Source::Regions(..) => return Err("a flood fill needs finite settings, and a mask of one lane"),
        Source::Image(image) if image.picture.size() != plane.size => {
            return Err("an image's plane must have its size");
        }
        Source::Image(_) => PlanePlan::MAX_LANES,
        Source::Stored(stored) if stored.fits(plane.size) => 1,
        Source::Stored(_) => {
            return Err("a plane of stored texels must have a channel of its image, and its levels' size");
        }
        &Source::Previous(depth) if depth < MAX_OPEN_ITERATIONS => plane.lanes,
        Source::Previous(_) => return Err("at most 64 iterations may be open at once"),
        &Source::Round(previous) if plane.size.texels() == 1 && depth_of(previous, earlier).is_some() => 1,
        Source::Round(_) => return Err("a round's number is one texel, and must name a previous picture"),
        Source::Iterated(iteration @ Iteration { first, previous, next, rounds, threshold }) => {
            if iteration.count() == 0 || *rounds.end() > 1 << f32::MANTISSA_DIGITS {
                return Err("an iteration needs a round, and numbers that a float can hold");
            }
            if [first, previous, next].into_iter().any(|&position| lanes_of(position) != Ok(plane.lanes)) {
                return Err("the pictures of an iteration must be earlier planes of one size, with the same lanes");
            }
            if threshold.is_some_and(f32::is_nan) {
                return Err("an iteration's threshold must be a number");
            }
            plane.lanes
        }
    };
    if lanes == plane.lanes { Ok(()) } else { Err("its source gives another number of lanes") }
}

/// An image can only be sampled.
fn is_image(plane: &PlanePlan) -> bool {
    matches!(plane.source, Source::Image(_))
}

fn depth_of(previous: usize, planes: &[PlanePlan]) -> Option<u32> {
    if let Source::Previous(depth) = planes.get(previous)?.source { Some(depth) } else { None }
}

/// The iterations in whose bodies a checked plane lies, given those of the earlier planes.
fn iterations_around(source: &Source, earlier: &[PlanePlan], within: &[Within]) -> Result<Within, &'static str> {
    let mut reads = Vec::new();
    match source {
        &Source::Previous(depth) => return Ok(Within::of_previous(depth, earlier.len())),
        Source::Iterated(iteration) => {
            let depth = depth_of(iteration.previous, earlier).ok_or("an iteration must name a previous picture")?;
            return Within::after(iteration, depth, within);
        }
        Source::Expr(expr) => reads.extend(planes_read(expr)),
        _ => source.clone().visit_planes(&mut |position| reads.push(*position)),
    }
    let mut around = Within::default();
    for position in reads {
        around.add(within.get(position).ok_or("a plane is read before it is made")?)?;
    }
    if matches!(source, Source::Strands(_) | Source::Regions(..)) && around.check_is_outside().is_err() {
        return Err("strands and flood fills cannot be in an iteration's body");
    }
    Ok(around)
}

/// The position of each plane that an expression reads, as often as it does.
fn planes_read(expr: &Expr) -> impl Iterator<Item = usize> {
    let sampled = expr.values().filter_map(|value| match expr.op(value).0 {
        Prim::Sample(id, _) | Prim::Fetch(id, _) => Some(id),
        _ => None,
    });
    sampled.chain(expr.routines().iter().flat_map(Routine::planes).copied()).map(|id| PlanePlan::of_lane_id(id).0)
}

/// Checks what an expression reads in a pass of this size.
fn check_reads(expr: &Expr, pass: Size, planes: &[PlanePlan]) -> Result<(), &'static str> {
    let plane_of = |id: PlaneId| {
        let (position, lane) = PlanePlan::of_lane_id(id);
        planes.get(position).filter(|plane| lane < plane.lanes)
    };
    let is_sound = |value| match expr.op(value).0 {
        Prim::Sample(id, size) => plane_of(id).is_some_and(|plane| plane.size == size),
        Prim::Fetch(id, size) => plane_of(id).is_some_and(|plane| plane.size == size && !is_image(plane)),
        _ => true,
    };
    if !expr.values().all(is_sound) {
        return Err("it samples a lane that no earlier plane of that size has");
    }
    for routine in expr.routines() {
        let read: Option<Vec<&PlanePlan>> = routine.planes().iter().map(|&id| plane_of(id)).collect();
        let read = read.ok_or("a routine reads a lane that no earlier plane has")?;
        if read.iter().any(|plane| is_image(plane)) {
            return Err("a routine reads an image that can only be sampled, and not its stored texels");
        }
        let kernel = &routine.verified().kernels()[0];
        for step in &kernel.steps {
            match step.op() {
                Op::X | Op::Y | Op::Tap(_) if kernel.size != pass => {
                    return Err("it calls a routine that was written for a pass of another size");
                }
                Op::Tap(place) if read.get(place.index()).is_none_or(|plane| plane.size != pass) => {
                    return Err("a routine taps a plane that has not the size of its pass");
                }
                _ => {}
            }
        }
    }
    Ok(())
}

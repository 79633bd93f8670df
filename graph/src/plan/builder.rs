//! Builds a plan. Equal planes are shared, and unread ones dropped.

use std::ops::RangeInclusive;

use matbake_ir::Size;
use matbake_ir::build::Routine;
use matbake_ir::expr::{BuildError, Builder, Expr, Prim, Term};
use rustc_hash::FxHashMap;

use super::pruning::needed_planes;
use super::texel_check::CheckedCalls;
use super::{
    Address, CHECKS, Check, Coordinates, Filter, ImagePlane, Iteration, OpenIteration, PLANE_SOURCES, Plan, PlanePlan,
    RegionFill, Relief, Request, Source, Splat, Tiling,
};
use crate::error::GraphError;

/// What a pass over a plane costs at the least, in ops.
const PASS_OPS: usize = 64;

/// A [`Plan`] under construction, over the terms of one [`Builder`].
///
/// A term is computed afresh wherever it is read. To filter one, [`rasterise`](Self::rasterise) it
/// into a plane, [`filter`](Self::filter) that, and [`sample`](Self::sample) the result. A plane is
/// known by its position. As with terms, a mistake does not interrupt the caller, and
/// [`finish`](Self::finish) gives the error.
#[derive(Debug)]
pub struct PlanBuilder<'b> {
    builder: &'b Builder,
    size: Size,
    coordinates: Option<Coordinates>,
    /// That of the maps, and that which new planes get.
    declared_tiling: Tiling,
    tiling: Tiling,
    planes: Vec<PlanePlan>,
    /// The plane that holds some terms at a size.
    holding: FxHashMap<(Vec<Term<'b>>, Size, Tiling), usize>,
    /// For each plane, those that filters and flood fills have made of it.
    filtered: Vec<Vec<usize>>,
    /// The planes that strands are drawn in.
    splats: Vec<usize>,
    /// The planes that are images, by their picture.
    images: FxHashMap<usize, Vec<usize>>,
    /// The previous picture of each iteration that is open, from the outermost in.
    open: Vec<usize>,
    roots: Vec<(String, Term<'b>)>,
    check: Option<Check<'b>>,
    checked_calls: CheckedCalls,
    relief: Option<Relief>,
    error: Option<BuildError>,
}

impl<'b> PlanBuilder<'b> {
    /// Starts the answer to a request.
    pub fn new(builder: &'b Builder, request: &Request<'_>) -> Self {
        let (planes, holding, filtered, splats, images, roots, relief, error) = Default::default();
        let Request { size, coordinates, tiling, .. } = *request;
        Self {
            builder,
            size,
            coordinates,
            declared_tiling: tiling,
            tiling,
            planes,
            holding,
            filtered,
            splats,
            images,
            open: Vec::new(),
            roots,
            check: None,
            checked_calls: CheckedCalls::default(),
            relief,
            error,
        }
    }

    /// The tiling that new planes get. It starts as that of the graph's declaration.
    pub fn tiling(&self) -> Tiling {
        self.tiling
    }

    /// Gives the planes that are rasterised from now on this tiling. A filter's plane has that of its input.
    pub fn set_tiling(&mut self, tiling: Tiling) {
        self.tiling = tiling;
    }

    /// The plane that holds a term at the centre of each texel of this size.
    pub fn rasterise(&mut self, term: Term<'b>, size: Size) -> usize {
        self.rasterise_lanes(&[term], size)
    }

    /// The plane that holds the lanes of several terms, four at most, such as a colour and its alpha.
    pub fn rasterise_lanes(&mut self, terms: &[Term<'b>], size: Size) -> usize {
        let key = (terms.to_vec(), size, self.tiling);
        if let Some(&plane) = self.holding.get(&key) {
            return plane;
        }
        let plane = match self.check_of_calls(terms) {
            Some(check) => self.rasterise_checked(terms, size, check),
            None => self.of_roots(terms, terms, size),
        };
        self.holding.insert(key, plane);
        plane
    }

    /// [`rasterise_lanes`](Self::rasterise_lanes), with a check at each of the plane's texels. It is dropped with the plane, if
    /// nothing reads that.
    pub fn rasterise_checked(&mut self, terms: &[Term<'b>], size: Size, check: Check<'b>) -> usize {
        if check.errors.is_empty() {
            return self.rasterise_lanes(terms, size);
        }
        let plane = self.of_roots(terms, &[terms, &[check.term]].concat(), size);
        self.planes[plane].errors = check.errors;
        plane
    }

    /// Adds a check at each texel of the maps.
    pub fn check(&mut self, check: Check<'b>) {
        if !check.errors.is_empty() {
            self.check = self.check.take().into_iter().chain([check]).reduce(Check::and);
        }
    }

    /// Makes the last result of a routine a check with these errors, wherever a plane or a map is computed from a call of it. So
    /// the check follows the call through any resampler.
    pub(crate) fn check_calls(&mut self, routine: &Routine, errors: Vec<GraphError>) {
        self.checked_calls.add(self.builder, routine, errors);
    }

    /// The check that the calls in these terms need, if any does.
    pub(crate) fn check_of_calls(&self, terms: &[Term<'b>]) -> Option<Check<'b>> {
        self.checked_calls.check(self.builder, terms)
    }

    /// The plane with the lanes of `terms`, whose expression has these roots.
    fn of_roots(&mut self, terms: &[Term<'b>], roots: &[Term<'b>], size: Size) -> usize {
        let expr = self.builder.finish(roots).unwrap_or_else(|error| {
            self.error.get_or_insert(error);
            Expr::default()
        });
        self.builder.charge(expr.ops());
        self.add(size, terms.iter().map(|term| term.shape().lanes()).sum(), Source::Expr(expr))
    }

    /// The plane that a filter makes of another.
    pub fn filter(&mut self, input: usize, filter: Filter) -> usize {
        if let Filter::Slope { guide, .. } = filter {
            self.layout_of(guide);
        }
        self.derived(input, |lanes| filter.lanes(lanes), Source::Filter(input, filter))
    }

    /// The plane that a flood fill makes of a mask.
    pub(crate) fn regions(&mut self, mask: usize, fill: RegionFill) -> usize {
        self.derived(mask, |_| fill.lanes(), Source::Regions(mask, fill.normalised()))
    }

    /// The plane that `source` makes of `input`, at its size. `lanes` is given the input's.
    fn derived(&mut self, input: usize, lanes: impl FnOnce(usize) -> usize, source: Source) -> usize {
        let Some((size, input_lanes)) = self.layout_of(input) else { return input };
        if let Some(&plane) = self.filtered[input].iter().find(|&&plane| self.planes[plane].source == source) {
            return plane;
        }
        let plane = self.add(size, lanes(input_lanes), source);
        self.planes[plane].tiling = self.planes[input].tiling;
        self.filtered[input].push(plane);
        plane
    }

    pub(crate) fn splat(&mut self, splat: Splat, size: Size) -> usize {
        let (lanes, source) = (splat.lanes(), Source::Strands(Box::new(splat)));
        let is_same = |known: &PlanePlan| (known.size, known.tiling) == (size, self.tiling) && known.source == source;
        if let Some(&plane) = self.splats.iter().find(|&&plane| is_same(&self.planes[plane])) {
            return plane;
        }
        let plane = self.add(size, lanes, source);
        self.splats.push(plane);
        plane
    }

    /// The red, green, blue and alpha of an image at the coordinate, which runs from 0 to 1 over it. Colours are in linear
    /// light, and are not multiplied by the alpha. Wherever a term that reads them shrinks the image, it is averaged.
    pub fn image(&mut self, image: ImagePlane) -> [Term<'b>; 4] {
        let (address, size, id) = (image.address, image.picture.size(), image.picture.id());
        let plane = self.of_picture(id, size, PlanePlan::MAX_LANES, Source::Image(Box::new(image)));
        self.planes[plane].tiling = Tiling::of_axes(address.map(|address| address == Address::Repeat));
        let mut point = self.builder.uv();
        if address.contains(&Address::Mirror) {
            let mirrored = 1.0 - ((point * 0.5).fract() * 2.0 - 1.0).abs();
            let [u, v] =
                [0, 1].map(|axis| if address[axis] == Address::Mirror { mirrored } else { point }.lane(axis as u8));
            point = self.builder.vec2(u, v);
        }
        std::array::from_fn(|lane| point.apply(Prim::Sample(PlanePlan::lane_id(plane, lane), size)))
    }

    /// The plane that `source` makes of the picture with this id.
    pub(super) fn of_picture(&mut self, id: usize, size: Size, lanes: usize, source: Source) -> usize {
        let known = self.images.get(&id).into_iter().flatten().copied().find(|&at| self.planes[at].source == source);
        known.unwrap_or_else(|| {
            let plane = self.add(size, lanes, source);
            self.images.entry(id).or_default().push(plane);
            plane
        })
    }

    /// Begins a plane that starts as the plane `first`, and is computed again in a round for each of these numbers.
    ///
    /// Make the next picture from [`OpenIteration::previous`], through any number of planes, and give it to
    /// [`close_iteration`](Self::close_iteration). A plane that depends on the previous picture or on the round's number cannot
    /// be read after that. Iterations nest, and are closed from the innermost out.
    ///
    /// All rounds have one size. Where the first few differ in size, write each of those as a plane of its own.
    pub fn open_iteration(&mut self, first: usize, rounds: RangeInclusive<u32>) -> OpenIteration {
        let (size, lanes) = self.layout_of(first).unwrap_or((self.size, 1));
        let previous = self.add(size, lanes, Source::Previous(self.open.len() as u32));
        self.open.push(previous);
        OpenIteration { first, previous, round: self.add(Size::new(1, 1), 1, Source::Round(previous)), rounds }
    }

    /// The plane that holds an iteration's last picture, where the plane `next` is the picture after each round. That must
    /// have the size and lanes of the first.
    ///
    /// With a `threshold`, it ends after a round in which no lane of any texel moved by that much.
    pub fn close_iteration(&mut self, open: OpenIteration, next: usize, threshold: Option<f32>) -> usize {
        let OpenIteration { first, previous, rounds, .. } = open;
        if self.open.pop() != Some(previous) {
            self.fail("iterations must be closed from the innermost out".into());
        }
        match self.layout_of(next) {
            Some((size, lanes)) if !rounds.is_empty() => {
                self.add(size, lanes, Source::Iterated(Iteration { first, previous, next, rounds, threshold }))
            }
            _ => first,
        }
    }

    /// A plane of up to three lanes, read at the coordinate with bilinear filtering. It wraps where it tiles.
    pub fn sample(&mut self, plane: usize) -> Term<'b> {
        let term = match self.read(plane)[..] {
            [x] => x,
            [x, y] => self.builder.vec2(x, y),
            [x, y, z] => self.builder.vec3(x, y, z),
            _ => {
                self.fail("a term has at most three lanes, so a wider plane is sampled lane by lane".into());
                return self.builder.term(0.0);
            }
        };
        // A filter over this term can read the plane itself, and needs no copy.
        self.holding.insert((vec![term], self.planes[plane].size, self.planes[plane].tiling), plane);
        term
    }

    /// Each lane of any plane, read as [`sample`](Self::sample) does.
    pub fn sample_lanes(&mut self, plane: usize) -> Vec<Term<'b>> {
        let lanes = self.read(plane);
        if let Some((size, _)) = self.layout_of(plane) {
            self.holding.insert((lanes.clone(), size, self.planes[plane].tiling), plane);
        }
        lanes
    }

    /// Gives the channel of this name: the lanes of these terms, in order.
    pub fn output(&mut self, port: &str, terms: &[Term<'b>]) {
        self.roots.extend(terms.iter().map(|&term| (port.to_owned(), term)));
    }

    /// Has the normal derived from a height, and gives the plane that holds the height. `strength`
    /// is the length of a height of 1, as a share of the repeat.
    pub fn relief(&mut self, height: Term<'b>, strength: f32) -> usize {
        let plane = self.rasterise(height, self.size);
        self.relief = Some(Relief { plane, strength });
        plane
    }

    /// The plan, or the first mistake that was made in it or in its terms.
    pub fn finish(mut self) -> Result<Plan, BuildError> {
        if let Some(check) = self.check_of_calls(&Vec::from_iter(self.roots.iter().map(|root| root.1))) {
            self.check(check);
        }
        if let Some(coordinates) = self.coordinates {
            self.output(PLANE_SOURCES, &self.held());
            let uv = coordinates(self.builder);
            self.roots.iter_mut().for_each(|(_, term)| *term = term.at(uv));
            (self.relief, self.check) = (None, None);
        }
        self.roots.extend(self.check.as_ref().map(|check| (CHECKS.to_owned(), check.term)));
        let (ports, terms): (Vec<String>, Vec<Term<'_>>) = std::mem::take(&mut self.roots).into_iter().unzip();
        let mut expr = self.builder.finish(&terms)?;
        self.error.take().map_or(Ok(()), Err)?;
        let planes = needed_planes(self.planes, &mut expr, &mut self.relief)?;
        Ok(Plan {
            size: self.size,
            tiling: self.declared_tiling,
            planes,
            expr,
            ports,
            relief: self.relief,
            cut_flag: false,
            errors: self.check.map_or_else(Vec::new, |check| check.errors),
            warnings: Vec::new(),
        })
    }

    /// All planes so far, read or not.
    pub(crate) fn all(&self) -> &[PlanePlan] {
        &self.planes
    }

    fn add(&mut self, size: Size, lanes: usize, source: Source) -> usize {
        if !(1..=PlanePlan::MAX_LANES).contains(&lanes) {
            self.fail(format!("a plane has from 1 to {} lanes, not {lanes}", PlanePlan::MAX_LANES));
        }
        let lanes = lanes.clamp(1, PlanePlan::MAX_LANES);
        self.planes.push(PlanePlan { size, lanes, source, tiling: self.tiling, errors: Vec::new() });
        self.filtered.push(Vec::new());
        self.planes.len() - 1
    }

    fn fail(&mut self, reason: String) {
        self.error.get_or_insert(BuildError::IllFormed(reason));
    }

    /// The size and lanes of a plane. It is an error if there is none.
    fn layout_of(&mut self, plane: usize) -> Option<(Size, usize)> {
        if plane >= self.planes.len() {
            self.fail(format!("there is no plane {plane}"));
        }
        self.planes.get(plane).map(|plane| (plane.size, plane.lanes))
    }

    fn read(&mut self, plane: usize) -> Vec<Term<'b>> {
        let Some((size, lanes)) = self.layout_of(plane) else { return Vec::new() };
        self.builder.charge(PASS_OPS);
        (0..lanes).map(|lane| self.builder.uv().apply(Prim::Sample(PlanePlan::lane_id(plane, lane), size))).collect()
    }

    /// The terms that planes hold, in the order of the planes.
    fn held(&self) -> Vec<Term<'b>> {
        let mut held: Vec<_> = self.holding.iter().map(|((terms, ..), &plane)| (plane, terms)).collect();
        held.sort_by_key(|&(plane, _)| plane);
        held.into_iter().flat_map(|(_, terms)| terms).copied().collect()
    }
}

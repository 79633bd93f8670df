//! Writes one pass. A node's value is remembered for each texel of the quad that it has been computed for.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use matbake_graph::plan::{MipLevels, Picture, PlanePlan, StoredTexels};
use matbake_ir::Size;
use matbake_ir::build::{Float, Int, PassBuilder, Routine};
use matbake_ir::expr::BuildError;
use rustc_hash::FxHashMap;

use super::affine::{Affine, Affines};
use super::call::Call;
use super::frame::{Frame, Partner};
use super::number::{Number, ToNumber};
use super::vector::Vector;
use super::{Failure, nodes};
use crate::network::{Link, Network, Node, Pick};
use crate::standard::Geometry;
use crate::xml::Id;

/// What a pass over a plane is charged beside its own ops.
const PASS_OPS: usize = 256;

/// The plan that passes are added to.
pub trait Planes {
    /// The position of the plane that holds a routine's results.
    fn rasterise(&self, routine: &Routine, size: Size) -> usize;

    fn texels(&self, picture: &Picture, at: Id, levels: MipLevels) -> StoredTexels;
}

#[derive(Clone, Copy)]
pub enum Mode<'s> {
    Bake(&'s dyn Planes),
    /// Only the bounds of values matter, and no plane is made.
    Survey,
    /// A survey that decodes images of floats, to bound them.
    Measure,
    /// Everything folds to its value at this column and row, with a stand-in for each image.
    Probe([u32; 2]),
}

/// One lane of a value that a pass of its own has computed.
#[derive(Clone, Copy, Debug)]
pub struct Stored {
    /// The plane's position and lane. There is none for a constant.
    pub place: Option<(usize, usize)>,
    pub bounds: (f32, f32),
}

type Rasters = FxHashMap<(Link, [[u32; 2]; 3]), Result<Rc<[Stored]>, Failure>>;

/// What all the passes of a plan share.
pub struct Shared<'s> {
    pub network: &'s Network,
    pub mode: Mode<'s>,
    pub seed: u32,
    max_ops: usize,
    /// The ops of the passes that are finished.
    spent: Cell<usize>,
    rasters: RefCell<Rasters>,
}

impl<'s> Shared<'s> {
    pub fn new(network: &'s Network, mode: Mode<'s>, seed: u32, max_ops: usize) -> Self {
        Self { network, mode, seed, max_ops, spent: Cell::new(0), rasters: RefCell::default() }
    }

    /// Makes a plane of those results of a pass that vary.
    pub fn store(&self, pass: &PassBuilder, results: &[Float<'_>]) -> Result<Vec<Stored>, Failure> {
        self.spent.set(self.spent.get() + pass.ops() + PASS_OPS);
        let varying = Vec::from_iter(results.iter().copied().filter(|result| result.constant().is_none()));
        let plane = match self.mode {
            Mode::Bake(planes) if !varying.is_empty() => {
                planes.rasterise(&pass.routine(&varying).map_err(Failure::Build)?, pass.size())
            }
            _ => 0,
        };
        let mut lanes = 0..;
        let stored = |result: &Float<'_>| Stored {
            place: result.constant().is_none().then(|| (plane, lanes.next().unwrap_or(0))),
            bounds: result.bounds(),
        };
        Ok(results.iter().map(stored).collect())
    }

    /// A value at every texel of a frame.
    pub fn raster(&self, link: Link, frame: Frame) -> Result<Rc<[Stored]>, Failure> {
        if let Some(known) = self.rasters.borrow().get(&(link, frame.key())) {
            return known.clone();
        }
        let pass = PassBuilder::new(frame.size);
        let lanes = Lowering::new(self, &pass, frame).attempt(|lowering| lowering.value(link, Partner::default()));
        let stored = lanes.and_then(|lanes| self.store(&pass, &Vec::from_iter(lanes.iter().map(|lane| lane.stored()))));
        self.rasters.borrow_mut().entry((link, frame.key())).or_insert(stored.map(Rc::from)).clone()
    }
}

impl Stored {
    /// What `read` gets from its plane, within the bounds that it had.
    pub fn read<'b>(self, pass: &'b PassBuilder, read: impl FnOnce(matbake_ir::PlaneId) -> Float<'b>) -> Float<'b> {
        let (least, greatest) = self.bounds;
        let plane = self.place.map(|(position, lane)| PlanePlan::lane_id(position, lane));
        plane.map_or_else(|| pass.float(least), |plane| read(plane).clamp(least, greatest))
    }
}

/// The lanes of all of a node's outputs, and why they are not to be trusted.
type Computed<'b> = (Rc<[Number<'b>]>, Option<Rc<Failure>>);

/// A failure does not interrupt the caller, who is given zeros. [`attempt`](Self::attempt) reports it.
pub struct Lowering<'b> {
    pub shared: &'b Shared<'b>,
    pub pass: &'b PassBuilder,
    pub frame: Frame,
    computed: RefCell<FxHashMap<(usize, Partner), Computed<'b>>>,
    failure: RefCell<Option<Rc<Failure>>>,
    affines: RefCell<Affines>,
}

impl<'b> Lowering<'b> {
    pub fn new(shared: &'b Shared<'b>, pass: &'b PassBuilder, frame: Frame) -> Self {
        let (computed, failure, affines) = Default::default();
        Self { shared, pass, frame, computed, failure, affines }
    }

    pub fn attempt<T>(&self, compute: impl FnOnce(&Self) -> T) -> Result<T, Failure> {
        let result = compute(self);
        self.failure.take().map_or(Ok(result), |failure| Err(Failure::clone(&failure)))
    }

    pub fn fail(&self, failure: Failure) {
        self.failure.borrow_mut().get_or_insert_with(|| Rc::new(failure));
    }

    pub fn zeros(&self, lanes: usize) -> Vec<Number<'b>> {
        vec![0.0.to_number(self.pass); lanes]
    }

    /// The column and the row of a texel of the quad.
    pub fn texel(&self, partner: Partner) -> [Int<'b>; 2] {
        let own = match self.shared.mode {
            Mode::Probe(texel) => texel.map(|at| self.pass.int(at)),
            _ => [self.pass.x(), self.pass.int(self.frame.size.height - 1) - self.pass.y()],
        };
        [0, 1].map(|axis| own[axis] ^ u32::from(partner.0[axis]))
    }

    /// How a value changes from texel to texel, if that is the same everywhere.
    pub fn affine(&self, number: Number<'b>) -> Option<Affine> {
        // Along a side of one texel, or in a probe, the position itself has folded to a constant.
        let has_axes = self.texel(Partner::default()).iter().all(|at| at.constant().is_none());
        has_axes.then(|| self.affines.borrow_mut().of(self.pass, number.float.value()))?
    }

    pub fn geometry(&self, geometry: Geometry, partner: Partner) -> Vector<'b> {
        let (Frame { density, margin, .. }, texel) = (self.frame, self.texel(partner));
        let uv = Vector::from_fn(2, |axis| {
            let at = texel[axis].to_float_signed();
            self.affines.borrow_mut().add_axis(at, axis);
            ((at + (0.5 - margin[axis])) / density[axis]).into()
        });
        let unit = |axis| Vector::from_fn(3, |lane| f32::from(lane == axis).to_number(self.pass));
        match geometry {
            Geometry::Texcoord => uv,
            Geometry::Position => (uv * 2.0 - 1.0).padded(3),
            Geometry::Tangent => unit(0),
            Geometry::Bitangent => unit(1),
            Geometry::Normal => unit(2),
        }
    }

    /// The lanes of one output.
    pub fn value(&self, link: Link, partner: Partner) -> Vec<Number<'b>> {
        let known = self.computed.borrow().get(&(link.node, partner)).cloned();
        let (lanes, failure) = known.unwrap_or_else(|| {
            let earlier = self.failure.take();
            let lanes = stacker::maybe_grow(256 << 10, 4 << 20, || self.compute(link, partner));
            let computed = (Rc::from(lanes), self.failure.replace(earlier));
            self.computed.borrow_mut().insert((link.node, partner), computed.clone());
            computed
        });
        self.failure.replace_with(|earlier| earlier.take().or(failure));
        let before = self.shared.network.instance(link).map(|instance| &instance.signature.outputs[..link.output]);
        let first: usize = before.into_iter().flatten().map(|output| output.ty.lanes()).sum();
        lanes.get(first..first + link.ty.lanes()).map_or_else(|| self.zeros(link.ty.lanes()), <[_]>::to_vec)
    }

    /// The same for a value whose derivatives are wanted. A costly one is computed once, into a plane, and not at three texels.
    pub fn differenced(&self, link: Link, partner: Partner) -> Vec<Number<'b>> {
        let has_planes = matches!(self.shared.mode, Mode::Bake(_)) && self.frame.has_whole_quads();
        if !(has_planes && link.ty.fits_a_texel() && self.shared.network.is_costly(link)) {
            return self.value(link, partner);
        }
        let ([width, height], pass) = (self.frame.sides(), self.pass);
        let [is_left, is_lower] = self.texel(Partner::default()).map(|at| (at & 1).equals(0));
        let in_row = |plane, down: u32| match partner.0[0] {
            true => is_left.select(pass.tap(plane, [1, down]), pass.tap(plane, [width - 1, down])),
            false => pass.tap(plane, [0, down]),
        };
        let in_quad = |plane| match partner.0[1] {
            true => is_lower.select(in_row(plane, height - 1), in_row(plane, 1)),
            false => in_row(plane, 0),
        };
        match self.shared.raster(link, self.frame) {
            Ok(lanes) => lanes.iter().map(|lane| lane.read(pass, in_quad).into()).collect(),
            Err(failure) => {
                self.fail(failure);
                self.zeros(link.ty.lanes())
            }
        }
    }

    fn compute(&self, link: Link, partner: Partner) -> Vec<Number<'b>> {
        let Shared { network, max_ops, spent, .. } = self.shared;
        if spent.get() + self.pass.ops() > *max_ops {
            self.fail(Failure::Build(BuildError::TooManyOps { limit: *max_ops }));
            return Vec::new();
        }
        let literal = |number: f32| number.to_number(self.pass);
        match network.node(link) {
            Node::Numbers(numbers) => numbers.iter().copied().map(literal).collect(),
            &Node::Color(ref color, space) => {
                nodes::to_linear(Vector::from_fn(color.len(), |lane| literal(color[lane])), space).lanes().to_vec()
            }
            &Node::Geometry(geometry) => self.geometry(geometry, partner).padded(4).lanes().to_vec(),
            &Node::Picked(source, ref picks) => {
                let lanes = self.value(source, partner);
                let picked = |pick: &Pick| match *pick {
                    Pick::Lane(lane) => lanes[lane],
                    Pick::Number(number) => literal(number),
                };
                picks.iter().map(picked).collect()
            }
            Node::Standard(instance) => nodes::compute(Call::new(self, instance, partner)),
            Node::Failed(fault) | Node::Missing(_, fault) => {
                self.fail(Failure::Fault(fault.clone()));
                Vec::new()
            }
            Node::Text(_) | Node::Image(_) | Node::Nothing => Vec::new(),
        }
    }
}

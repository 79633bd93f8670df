//! Writes the upper level in scalar ops. This is the definition of every [`Prim`].

use rustc_hash::FxHashMap;

use super::rank::Ranking;
use super::{BuildError, Expr, Node, Prim, Shape, hash, molen_hash};
use crate::build::{Float, PassBuilder};
use crate::{PlaneId, Size, Table, TableId, Value};

impl Expr {
    /// Writes the expression into `pass`, and returns the lanes of each root.
    ///
    /// It stops once the pass holds more than `max_ops` instructions.
    pub fn expand<'b>(&self, pass: &'b PassBuilder, max_ops: usize) -> Result<Vec<Vec<Float<'b>>>, BuildError> {
        self.expand_with(pass, max_ops, &|_| [true; 2])
    }

    /// [`expand`](Self::expand), where `wraps` says whether each plane wraps across and down, or draws its edges out.
    pub fn expand_with<'b>(
        &self,
        pass: &'b PassBuilder,
        max_ops: usize,
        wraps: &dyn Fn(PlaneId) -> [bool; 2],
    ) -> Result<Vec<Vec<Float<'b>>>, BuildError> {
        let mut expansion = Expansion { pass, tables: &self.tables, wraps, cache: &mut TableCache::default() };
        let mut values: Vec<Lanes<'b>> = Vec::with_capacity(self.nodes.len());
        let (mut operands, mut results) = (Vec::new(), FxHashMap::default());
        for (value, &node) in self.values().zip(&self.nodes) {
            operands.clear();
            operands.extend(node.args().iter().map(|arg| values[arg.index()]));
            values.push(match (node.prim, node.args()) {
                (Prim::Call(id), &[arguments]) => {
                    let arguments = self.lanes_in(arguments, &values, &results, self.routine(id).arguments());
                    results.insert(value, pass.call(self.routine(id), &arguments).map_err(BuildError::IllFormed)?);
                    Lanes { shape: Shape::Tuple, ..operands[0] }
                }
                (Prim::Tuple, _) => Lanes { shape: Shape::Tuple, ..operands[0] },
                (Prim::Part(number), [call]) => Lanes::from_fn(Shape::Float, |_| results[call][number as usize]),
                _ => expansion.node(node, &operands),
            });
            if pass.ops() > max_ops {
                return Err(BuildError::TooManyOps { limit: max_ops });
            }
        }
        Ok(self.roots.iter().map(|root| values[root.index()].as_slice().to_vec()).collect())
    }

    /// The first `most` lanes of a value that may be a tuple, given those of every plain value and of every call.
    fn lanes_in<'b>(
        &self,
        tuple: Value,
        values: &[Lanes<'b>],
        results: &FxHashMap<Value, Vec<Float<'b>>>,
        most: usize,
    ) -> Vec<Float<'b>> {
        let (mut lanes, mut pending) = (Vec::new(), vec![tuple]);
        while let Some(value) = pending.pop().filter(|_| lanes.len() < most) {
            match self.op(value) {
                (Prim::Tuple, parts) => pending.extend(parts.iter().rev()),
                (Prim::Call(_), _) => lanes.extend(&results[&value]),
                _ => lanes.extend(values[value.index()].as_slice()),
            }
        }
        lanes
    }
}

/// The scalar values of one term.
#[derive(Clone, Copy)]
pub(super) struct Lanes<'b> {
    shape: Shape,
    /// Spare lanes repeat the first, which is how a float meets a vector.
    lanes: [Float<'b>; 3],
}

impl<'b> Lanes<'b> {
    pub fn from_fn(shape: Shape, mut lane: impl FnMut(usize) -> Float<'b>) -> Self {
        let mut lanes = [lane(0); 3];
        for (at, value) in lanes.iter_mut().enumerate().take(shape.lanes()).skip(1) {
            *value = lane(at);
        }
        Self { shape, lanes }
    }

    pub fn as_slice(&self) -> &[Float<'b>] {
        &self.lanes[..self.shape.lanes()]
    }

    fn dot(&self, other: &Self) -> Float<'b> {
        let product = |at: usize| self.lanes[at] * other.lanes[at];
        (1..self.shape.lanes().max(other.shape.lanes())).fold(product(0), |sum, at| sum + product(at))
    }
}

/// What has been made of the expression's tables in one pass.
#[derive(Debug, Default)]
pub(super) struct TableCache {
    ids: FxHashMap<TableId, TableId>,
    rankings: FxHashMap<TableId, Ranking>,
}

pub(super) struct Expansion<'a, 'b> {
    pub pass: &'b PassBuilder,
    pub tables: &'a [Table],
    pub wraps: &'a dyn Fn(PlaneId) -> [bool; 2],
    pub cache: &'a mut TableCache,
}

impl<'b> Expansion<'_, 'b> {
    pub fn node(&mut self, node: Node, operands: &[Lanes<'b>]) -> Lanes<'b> {
        Lanes::from_fn(node.shape, |lane| self.lane(node.prim, operands, lane))
    }

    fn lane(&mut self, prim: Prim, operands: &[Lanes<'b>], lane: usize) -> Float<'b> {
        let pass = self.pass;
        let arg = |at: usize| operands[at].lanes[lane];
        let point = || [operands[0].lanes[0], operands[0].lanes[1]];
        match prim {
            Prim::Const(bits) => pass.member(f32::from_bits(bits)),
            Prim::Input(..) => pass.float(0.0),
            Prim::Uv => pass.centre(lane),
            Prim::Texel => pass.position(lane).0.to_float(),
            Prim::Add => arg(0) + arg(1),
            Prim::Sub => arg(0) - arg(1),
            Prim::Mul => arg(0) * arg(1),
            Prim::Div => arg(0) / arg(1),
            Prim::Min => arg(0).min(arg(1)),
            Prim::Max => arg(0).max(arg(1)),
            Prim::Abs => arg(0).abs(),
            Prim::Floor => arg(0).floor(),
            Prim::Fract => arg(0).fract(),
            Prim::Sqrt => arg(0).sqrt(),
            Prim::Pow => arg(0).pow(arg(1)),
            Prim::Exp2 => arg(0).exp2(),
            Prim::Log2 => arg(0).log2(),
            Prim::Sin => arg(0).sin(),
            Prim::Cos => arg(0).cos(),
            Prim::SinTurns => arg(0).sin_turns(),
            Prim::CosTurns => arg(0).cos_turns(),
            Prim::Atan2 => arg(0).atan2(arg(1)),
            Prim::Srgb => arg(0).srgb(),
            Prim::Mix => arg(0).mix(arg(1), arg(2)),
            Prim::Step => step(arg(0), arg(1)),
            Prim::Smoothstep => {
                let t = ((arg(2) - arg(0)) / (arg(1) - arg(0))).clamp(0.0, 1.0);
                arg(0).equals(arg(1)).select(step(arg(0), arg(2)), t * t * (3.0 - t * 2.0))
            }
            Prim::Clamp => arg(0).clamp(arg(1), arg(2)),
            Prim::Select => arg(0).lt(0.5).select(arg(2), arg(1)),
            Prim::Dot => operands[0].dot(&operands[1]),
            Prim::Length => operands[0].dot(&operands[0]).sqrt(),
            Prim::Normalize => arg(0) / operands[0].dot(&operands[0]).sqrt(),
            Prim::Vec2 | Prim::Vec3 => arg(lane),
            Prim::Lane(_) if operands[0].shape == Shape::Float => arg(0),
            Prim::Lane(at) => operands[0].as_slice().get(usize::from(at)).copied().unwrap_or_else(|| pass.float(0.0)),
            Prim::Hash(seed) => hash::lattice(operands[0].as_slice(), &operands[1].lanes, seed),
            Prim::MolenHash(seed) => molen_hash::fraction(molen_hash::lattice(point(), seed), 0),
            Prim::MolenTone(seed) => molen_hash::fraction(molen_hash::tone(point(), seed), 0),
            Prim::MolenWideHash(seed) => {
                let low = [operands[1].lanes[0], operands[1].lanes[1]];
                molen_hash::fraction(molen_hash::far_lattice(point(), low, seed), lane)
            }
            Prim::MolenWideTone(seed) => molen_hash::fraction(molen_hash::tone(point(), seed), lane),
            Prim::Sample(plane, size) => pass.sample_with(plane, size, (self.wraps)(plane), point()),
            Prim::Fetch(plane, size) => fetch(pass, plane, size, point()),
            Prim::Lookup(id) => {
                let table = *self.cache.ids.entry(id).or_insert_with(|| pass.table(&self.tables[id.index()]));
                Float::new(pass, arg(0).max(0.0).to_int().lookup(table))
            }
            Prim::Tuple | Prim::Call(_) | Prim::Part(_) => unreachable!("`{}` has no lanes of its own", prim.name()),
            Prim::Rank(id) => {
                let ranking =
                    self.cache.rankings.entry(id).or_insert_with(|| Ranking::new(pass, &self.tables[id.index()]));
                ranking.rank(arg(0)).to_float()
            }
        }
    }
}

/// The pass's own texel is a tap, which needs no address.
fn fetch<'b>(pass: &'b PassBuilder, plane: PlaneId, size: Size, texel: [Float<'b>; 2]) -> Float<'b> {
    if size == pass.size() && (0..2).all(|axis| texel[axis].value() == pass.position(axis).0.to_float().value()) {
        return pass.tap(plane, [0, 0]);
    }
    let within = |at: Float<'b>, side: u32| at.clamp(0.0, (side - 1) as f32).to_int();
    pass.load(plane, [within(texel[0], size.width), within(texel[1], size.height)])
}

fn step<'b>(edge: Float<'b>, x: Float<'b>) -> Float<'b> {
    edge.le(x).select(1.0, 0.0)
}

//! Walks an expression, and replaces each sample of an image.

use std::cell::RefCell;

use matbake_graph::GraphError;
use matbake_graph::plan::{ImagePlane, PlanePlan, Source};
use matbake_ir::expr::{Builder, Expr, Prim, Shape, Term};
use matbake_ir::{Size, TableId, Value};
use rustc_hash::FxHashMap;

use super::derivatives::{self, apply};
use super::sampling::{Detail, Sampler};
use super::texels::Texels;

/// The planes that a plan's images are read from. Each gets a position after the plan's own planes.
pub(crate) struct ImageReads<'a> {
    planes: &'a [PlanePlan],
    detail: Detail,
    max_ops: usize,
    /// The size that the expressions from now on are filtered down to, if a fine lattice has them computed at another.
    pub maps: Option<Size>,
    /// The position of each, by its picture and its view of that.
    positions: FxHashMap<(usize, String), usize>,
    /// Those that have not been taken.
    new: Vec<(usize, Texels)>,
}

impl<'a> ImageReads<'a> {
    pub fn new(planes: &'a [PlanePlan], detail: Detail, max_ops: usize) -> Self {
        Self { planes, detail, max_ops, maps: None, positions: FxHashMap::default(), new: Vec::new() }
    }

    /// The planes that the expressions since the last call read for the first time, with their positions.
    pub fn take_new(&mut self) -> Vec<(usize, Texels)> {
        std::mem::take(&mut self.new)
    }

    /// The image, and the lane of it, that an op samples.
    fn sampled(planes: &'a [PlanePlan], prim: Prim) -> Option<(usize, &'a ImagePlane, usize)> {
        let Prim::Sample(id, _) = prim else { return None };
        let (position, lane) = PlanePlan::of_lane_id(id);
        if let Source::Image(image) = &planes.get(position)?.source { Some((position, image, lane)) } else { None }
    }

    /// The same expression for a pass of this size, with no sample of an image.
    pub fn rewrite(&mut self, expr: Expr, pass: Size) -> Result<Expr, GraphError> {
        let (planes, detail, maps) = (self.planes, self.detail, self.maps);
        let Some((_, first, _)) = expr.values().find_map(|value| Self::sampled(planes, expr.op(value).0)) else {
            return Ok(expr);
        };
        let (builder, is_followed) = (Builder::new(self.max_ops), followed(planes, &expr));
        let this = RefCell::new(self);
        let fetcher = |texels: Texels| this.borrow_mut().fetch(texels);

        let zero = builder.term(0.0);
        // For each value, its term, and how that changes over one texel across and one down.
        let mut values: Vec<(Term<'_>, [Term<'_>; 2])> = Vec::with_capacity(expr.ops());
        let mut samplers: FxHashMap<(usize, Value), Sampler<'_, '_>> = FxHashMap::default();
        // A tuple has no change of its own. These are its values one step behind and ahead, across and down.
        let mut neighbours: FxHashMap<Value, [[Term<'_>; 2]; 2]> = FxHashMap::default();
        let mut tables: FxHashMap<TableId, TableId> = FxHashMap::default();
        for value in expr.values() {
            let mut copied = |table| *tables.entry(table).or_insert_with(|| builder.table(expr.table(table)));
            let (prim, args) = match expr.op(value) {
                (Prim::Lookup(table), args) => (Prim::Lookup(copied(table)), args),
                (Prim::Rank(table), args) => (Prim::Rank(copied(table)), args),
                (Prim::Call(routine), args) => (Prim::Call(builder.routine(expr.routine(routine))), args),
                op => op,
            };
            let operands = Vec::from_iter(args.iter().map(|arg| values[arg.index()].0));
            let image = Self::sampled(planes, prim).map(|(position, image, lane)| {
                let new = || Sampler::new(image, detail, (pass, maps), operands[0], values[args[0].index()].1);
                (&*samplers.entry((position, args[0])).or_insert_with(new), lane)
            });
            let compute = |operands: &[_]| match image {
                Some((sampler, lane)) => sampler.lane(lane, operands[0], &fetcher),
                None => apply(&builder, prim, operands),
            };
            let term = compute(&operands);
            if is_followed[value.index()] && expr.shape(value) == Shape::Tuple {
                let moved = |axis: usize, side: usize| {
                    let operand = |arg: &Value| match (neighbours.get(arg), values[arg.index()]) {
                        (Some(tuple), _) => tuple[axis][side],
                        (None, (term, steps)) if side == 0 => term - steps[axis],
                        (None, (term, steps)) => term + steps[axis],
                    };
                    compute(&Vec::from_iter(args.iter().map(operand)))
                };
                let moved = [0, 1].map(|axis| [0, 1].map(|side| moved(axis, side)));
                neighbours.insert(value, moved);
            }
            let steps = [0, 1].map(|axis| {
                let changes = Vec::from_iter(args.iter().map(|arg| values[arg.index()].1[axis]));
                let is_still =
                    || changes.iter().all(|change| change.constant().is_some_and(|by| by.to_array() == [0.0; 3]));
                match prim {
                    _ if !is_followed[value.index()] || derivatives::is_stepped(prim) => zero,
                    Prim::Uv if axis == 0 => builder.vec2(1.0 / pass.width as f32, 0.0),
                    Prim::Uv => builder.vec2(0.0, 1.0 / pass.height as f32),
                    Prim::Tuple | Prim::Call(_) => zero,
                    Prim::Part(_) => {
                        let [behind, ahead] = neighbours[&args[0]][axis].map(|results| compute(&[results]));
                        derivatives::change_between(behind, term, ahead)
                    }
                    _ if is_still() => zero,
                    Prim::Sample(..) => {
                        let [behind, ahead] =
                            [operands[0] - changes[0], operands[0] + changes[0]].map(|at| compute(&[at]));
                        derivatives::change_between(behind, term, ahead)
                    }
                    _ => derivatives::change(prim, term, &operands, &changes),
                }
            });
            values.push((term, steps));
        }
        let roots = Vec::from_iter(expr.roots().iter().map(|root| values[root.index()].0));
        builder.finish(&roots).map_err(|error| matbake_graph::refusal(&first.path, &error))
    }

    fn fetch(&mut self, texels: Texels) -> Prim {
        let (next, size) = (self.planes.len() + self.positions.len(), texels.size());
        let position = *self.positions.entry((texels.picture.id(), format!("{:?}", texels.view))).or_insert(next);
        if position == next {
            self.new.push((position, texels));
        }
        Prim::Fetch(PlanePlan::lane_id(position, 0), size)
    }
}

/// For each value, whether the footprint of some image depends on how it changes.
fn followed(planes: &[PlanePlan], expr: &Expr) -> Vec<bool> {
    let mut is_followed = vec![false; expr.ops()];
    for value in expr.values().rev() {
        let (prim, args) = expr.op(value);
        if ImageReads::sampled(planes, prim).is_some() || (is_followed[value.index()] && !derivatives::is_stepped(prim))
        {
            args.iter().for_each(|arg| is_followed[arg.index()] = true);
        }
    }
    is_followed
}

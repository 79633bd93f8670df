//! The planes that a lowering asks for. Equal ones are shared, and unread ones dropped.

use matbake_ir::Size;
use matbake_ir::expr::{Builder, Expr, Prim, Shape, Term};
use rustc_hash::FxHashMap;

use crate::plan::{Filter, PlanePlan, Relief, Source, Splat};

/// What a pass over a plane costs at the least, in ops.
const PASS_OPS: usize = 64;

#[derive(Default)]
pub(in crate::material) struct Planes<'b> {
    plans: Vec<PlanePlan>,
    /// The plane that holds a term at a size.
    holding: FxHashMap<(Term<'b>, Size), usize>,
    /// For each plane, the filters that have been run over it, and their planes.
    filtered: Vec<Vec<(Filter, usize)>>,
    /// The planes that strands are drawn in.
    splats: Vec<usize>,
}

impl<'b> Planes<'b> {
    pub fn all(&self) -> &[PlanePlan] {
        &self.plans
    }

    pub fn add(&mut self, plan: PlanePlan) -> usize {
        self.plans.push(plan);
        self.filtered.push(Vec::new());
        self.plans.len() - 1
    }

    pub fn rasterise(&mut self, term: Term<'b>, size: Size) -> usize {
        if let Some(&plane) = self.holding.get(&(term, size)) {
            return plane;
        }
        // If the builder has failed, the lowering reports that and never uses this.
        let expr = term.builder().finish(&[term]).unwrap_or_default();
        term.builder().charge(expr.ops());
        let plane = self.add(PlanePlan::new(size, term.shape(), Source::Expr(expr)));
        self.holding.insert((term, size), plane);
        plane
    }

    pub fn filter(&mut self, input: usize, filter: Filter) -> usize {
        if let Some(&(_, plane)) = self.filtered[input].iter().find(|(known, _)| *known == filter) {
            return plane;
        }
        let PlanePlan { size, shape, .. } = self.plans[input];
        let shape = if matches!(filter, Filter::Normal { .. }) { Shape::Vec3 } else { shape };
        let plane = self.add(PlanePlan::new(size, shape, Source::Filter(input, filter)));
        self.filtered[input].push((filter, plane));
        plane
    }

    pub fn splat(&mut self, splat: Splat, size: Size) -> usize {
        let plan = PlanePlan::new(size, splat.shape(), Source::Strands(Box::new(splat)));
        if let Some(&plane) = self.splats.iter().find(|&&plane| self.plans[plane] == plan) {
            return plane;
        }
        let plane = self.add(plan);
        self.splats.push(plane);
        plane
    }

    /// A plane read at the coordinate.
    pub fn sample(&mut self, builder: &'b Builder, plane: usize) -> Term<'b> {
        builder.charge(PASS_OPS);
        let PlanePlan { size, shape, .. } = self.plans[plane];
        let lane = |lane: usize| builder.uv().apply(Prim::Sample(PlanePlan::lane_id(plane, lane), size));
        let term = match shape {
            Shape::Float => lane(0),
            Shape::Vec2 => builder.vec2(lane(0), lane(1)),
            Shape::Vec3 => builder.vec3(lane(0), lane(1), lane(2)),
        };
        // A filter over this term can read the plane itself, and needs no copy.
        self.holding.insert((term, size), plane);
        term
    }

    /// The terms that planes hold, in the order of the planes.
    pub fn held(&self) -> Vec<Term<'b>> {
        let mut held: Vec<_> = self.holding.iter().map(|(&(term, _), &plane)| (plane, term)).collect();
        held.sort_by_key(|&(plane, _)| plane);
        held.into_iter().map(|(_, term)| term).collect()
    }

    /// The planes that the expression and the relief need, renumbered in all three.
    pub fn finish(mut self, expr: &mut Expr, relief: &mut Option<Relief>) -> Vec<PlanePlan> {
        let mut needed = vec![false; self.plans.len()];
        visit_sampled(expr, &mut |plane| needed[*plane] = true);
        relief.iter().for_each(|relief| needed[relief.plane] = true);
        for (position, plan) in self.plans.iter_mut().enumerate().rev() {
            if needed[position] {
                visit_inputs(&mut plan.source, &mut |plane| needed[*plane] = true);
            }
        }

        let moved: Vec<usize> =
            needed.iter().scan(0, |next, &kept| Some(std::mem::replace(next, *next + usize::from(kept)))).collect();
        let renumber = &mut |plane: &mut usize| *plane = moved[*plane];
        let mut plans: Vec<PlanePlan> =
            self.plans.into_iter().zip(needed).filter_map(|(plan, kept)| kept.then_some(plan)).collect();
        plans.iter_mut().for_each(|plan| visit_inputs(&mut plan.source, renumber));
        visit_sampled(expr, renumber);
        relief.iter_mut().for_each(|relief| renumber(&mut relief.plane));
        plans
    }
}

fn visit_sampled(expr: &mut Expr, visit: &mut impl FnMut(&mut usize)) {
    for id in expr.planes_mut() {
        let (mut position, lane) = PlanePlan::of_lane_id(*id);
        visit(&mut position);
        *id = PlanePlan::lane_id(position, lane);
    }
}

fn visit_inputs(source: &mut Source, visit: &mut impl FnMut(&mut usize)) {
    match source {
        Source::Expr(expr) => visit_sampled(expr, visit),
        Source::Strands(splat) => splat.scatter.visit_planes(visit),
        Source::Filter(input, filter) => {
            visit(input);
            if let Filter::Slope { guide, .. } = filter {
                visit(guide);
            }
        }
    }
}

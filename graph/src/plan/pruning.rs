//! Drops the planes that nothing reads.

use matbake_ir::expr::{BuildError, Expr};

use super::{Filter, Iteration, PlanePlan, Relief, Source};

/// The planes that the expression and the relief need, renumbered in all three.
pub(super) fn needed_planes(
    mut planes: Vec<PlanePlan>,
    expr: &mut Expr,
    relief: &mut Option<Relief>,
) -> Result<Vec<PlanePlan>, BuildError> {
    let (mut needed, mut is_sound) = (vec![false; planes.len()], true);
    // A sample that was not made by this builder may name any plane.
    let mut mark = |earlier: &mut [bool], plane: usize| match earlier.get_mut(plane) {
        Some(is_needed) => *is_needed = true,
        None => is_sound = false,
    };
    visit_sampled(expr, &mut |plane| mark(&mut needed, *plane));
    relief.iter().for_each(|relief| mark(&mut needed, relief.plane));
    for (position, plan) in planes.iter_mut().enumerate().rev() {
        if needed[position] {
            plan.source.visit_planes(&mut |plane| mark(&mut needed[..position], *plane));
        }
    }
    if !is_sound {
        return Err(BuildError::IllFormed("a plane is read before it is made".into()));
    }

    let moved: Vec<usize> =
        needed.iter().scan(0, |next, &kept| Some(std::mem::replace(next, *next + usize::from(kept)))).collect();
    let renumber = &mut |plane: &mut usize| *plane = moved[*plane];
    let mut plans: Vec<PlanePlan> =
        planes.into_iter().zip(needed).filter_map(|(plan, kept)| kept.then_some(plan)).collect();
    plans.iter_mut().for_each(|plan| plan.source.visit_planes(renumber));
    visit_sampled(expr, renumber);
    relief.iter_mut().for_each(|relief| renumber(&mut relief.plane));
    Ok(plans)
}

impl Source {
    /// Calls `visit` with the position of each plane that it names, to be read or changed.
    pub(super) fn visit_planes(&mut self, visit: &mut impl FnMut(&mut usize)) {
        match self {
            Self::Expr(expr) => visit_sampled(expr, visit),
            Self::Strands(splat) => splat.scatter.visit_planes(visit),
            Self::Regions(plane, _) | Self::Round(plane) => visit(plane),
            Self::Image(_) | Self::Stored(_) | Self::Previous(_) => {}
            Self::Iterated(Iteration { first, previous, next, .. }) => {
                [first, previous, next].into_iter().for_each(visit)
            }
            Self::Filter(input, filter) => {
                visit(input);
                if let Filter::Slope { guide, .. } = filter {
                    visit(guide);
                }
            }
        }
    }
}

fn visit_sampled(expr: &mut Expr, visit: &mut impl FnMut(&mut usize)) {
    for id in expr.planes_mut() {
        let (mut position, lane) = PlanePlan::of_lane_id(*id);
        visit(&mut position);
        *id = PlanePlan::lane_id(position, lane);
    }
}

//! How a value changes over one step of the pass, from how its operands do.
//!
//! A jump counts as no change. That is what a coordinate needs: where a fraction wraps, or one tile gives way to the next,
//! the image is no more shrunken than anywhere else.

use matbake_ir::expr::{Builder, Prim, Term};

/// Any op, on operands of any number.
pub(super) fn apply<'b>(builder: &'b Builder, prim: Prim, operands: &[Term<'b>]) -> Term<'b> {
    match *operands {
        [] => builder.apply(prim, []),
        [a] => builder.apply(prim, [a]),
        [a, b] => builder.apply(prim, [a, b]),
        [a, b, c, ..] => builder.apply(prim, [a, b, c]),
    }
}

/// Whether the op is constant between its jumps.
pub(super) fn is_stepped(prim: Prim) -> bool {
    use Prim::*;
    let is_hash = matches!(prim, Hash(_) | MolenHash(_) | MolenTone(_) | MolenWideHash(_) | MolenWideTone(_));
    is_hash || matches!(prim, Floor | Step | Lookup(_) | Rank(_) | Fetch(..))
}

/// The change of `result`, which is `prim` of `operands`, when those change by `changes`.
///
/// The ops that move and scale a coordinate have exact rules, so that a constant footprint folds to a constant.
pub(super) fn change<'b>(prim: Prim, result: Term<'b>, operands: &[Term<'b>], changes: &[Term<'b>]) -> Term<'b> {
    let builder = result.builder();
    match (prim, operands, changes) {
        (Prim::Add | Prim::Sub | Prim::Vec2 | Prim::Vec3 | Prim::Lane(_), ..) => apply(builder, prim, changes),
        (Prim::Fract, _, &[da]) => da,
        (Prim::Mul, &[a, b], &[da, db]) => da * b + a * db,
        (Prim::Dot, &[a, b], &[da, db]) => (da + a * 0.0).dot(b) + a.dot(db + b * 0.0),
        (Prim::Div, &[_, b], &[da, db]) => (da - result * db) / b,
        (Prim::Abs, &[a], &[da]) => da * (a.at_least(0.0) * 2.0 - 1.0),
        (Prim::Min, &[a, b], &[da, db]) => db.mix(da, b.at_least(a)),
        (Prim::Max, &[a, b], &[da, db]) => db.mix(da, a.at_least(b)),
        (Prim::Clamp, &[x, lo, hi], &[dx, dlo, dhi]) => dhi.mix(dlo.mix(dx, x.at_least(lo)), hi.at_least(x)),
        (Prim::Mix, &[a, b, t], &[da, db, dt]) => da.mix(db, t) + (b - a) * dt,
        (Prim::Select, &[condition, ..], &[_, da, db]) => condition.select(da, db),
        (Prim::Atan2, &[y, x], &[dy, dx]) => (x * dy - y * dx) / (x * x + y * y),
        _ => {
            let moved: Vec<Term<'b>> = operands.iter().zip(changes).map(|(&operand, &by)| operand + by).collect();
            apply(builder, prim, &moved) - result
        }
    }
}

/// The change of what is read from a plane or computed by a routine, given its values one step behind and ahead. A jump
/// lies on one side only, so the smaller change is taken.
pub(super) fn change_between<'b>(behind: Term<'b>, here: Term<'b>, ahead: Term<'b>) -> Term<'b> {
    let (before, after) = (here - behind, ahead - here);
    before.abs().at_least(after.abs()).select(after, before)
}

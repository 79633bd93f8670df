//! Copies parts of a finished expression into a builder, with some values replaced.
//!
//! That is how one expression becomes two: the fragment's, in which each bound value is replaced by a
//! texture read, and the bake's, whose roots are the bound values.

use matbake_graph::plan::PlanePlan;
use matbake_ir::expr::{Builder, Expr, Prim, Term};
use matbake_ir::{PlaneId, RoutineId, Size, TableId, Value};
use rustc_hash::FxHashMap;

/// Marks what `roots` depend on, and looks behind no value that `is_leaf`.
pub(crate) fn reached(expr: &Expr, roots: &[Value], is_leaf: impl Fn(Value) -> bool) -> Vec<bool> {
    let mut reached = vec![false; expr.ops()];
    roots.iter().for_each(|root| reached[root.index()] = true);
    for value in expr.values().rev() {
        if reached[value.index()] && !is_leaf(value) {
            expr.op(value).1.iter().for_each(|operand| reached[operand.index()] = true);
        }
    }
    reached
}

/// The planes that a value's own op reads.
pub(crate) fn planes_read(expr: &Expr, value: Value) -> impl Iterator<Item = usize> {
    let (sampled, loaded) = match expr.op(value).0 {
        Prim::Sample(lane, _) => (Some(lane), &[][..]),
        Prim::Call(id) => (None, expr.routine(id).planes()),
        _ => (None, &[][..]),
    };
    sampled.into_iter().chain(loaded.iter().copied()).map(|lane| PlanePlan::of_lane_id(lane).0)
}

/// Whether it is a number, or a vector of numbers.
pub(crate) fn is_literal(expr: &Expr, value: Value) -> bool {
    match expr.op(value) {
        (Prim::Const(_), _) => true,
        (Prim::Vec2 | Prim::Vec3, lanes) => lanes.iter().all(|&lane| is_literal(expr, lane)),
        _ => false,
    }
}

/// The terms of `roots`. Those that are `given` stand in for their values, and `sample` gives each sample
/// of a plane of this size at this point. A routine reads, for each of its planes, the one that `moved` gives.
pub(crate) fn replay<'b>(
    builder: &'b Builder,
    expr: &Expr,
    roots: &[Value],
    given: &FxHashMap<Value, Term<'b>>,
    sample: impl Fn(PlaneId, Size, Term<'b>) -> Term<'b>,
    moved: impl Fn(PlaneId) -> PlaneId,
) -> Vec<Term<'b>> {
    let needed = reached(expr, roots, |value| given.contains_key(&value));
    let mut terms = vec![builder.term(0.0); expr.ops()];
    let mut tables: FxHashMap<TableId, TableId> = FxHashMap::default();
    let mut copied = |table| *tables.entry(table).or_insert_with(|| builder.table(expr.table(table)));
    let mut routines: FxHashMap<RoutineId, RoutineId> = FxHashMap::default();
    for value in expr.values().filter(|value| needed[value.index()]) {
        let (prim, operands) = expr.op(value);
        let prim = match prim {
            Prim::Lookup(table) => Prim::Lookup(copied(table)),
            Prim::Rank(table) => Prim::Rank(copied(table)),
            Prim::Call(id) => Prim::Call(*routines.entry(id).or_insert_with(|| {
                let mut routine = expr.routine(id).clone();
                routine.planes_mut().for_each(|plane| *plane = moved(*plane));
                builder.routine(&routine)
            })),
            other => other,
        };
        let operand = |at: usize| terms[operands[at].index()];
        terms[value.index()] = given.get(&value).copied().unwrap_or_else(|| match operands.len() {
            1 if let Prim::Sample(plane, size) = prim => sample(plane, size, operand(0)),
            0 => builder.apply(prim, []),
            1 => builder.apply(prim, [0].map(operand)),
            2 => builder.apply(prim, [0, 1].map(operand)),
            _ => builder.apply(prim, [0, 1, 2].map(operand)),
        });
    }
    roots.iter().map(|root| terms[root.index()]).collect()
}

/// So many planes with consecutive ids, read at the coordinate as the lanes of one term.
pub(crate) fn read(builder: &Builder, first: PlaneId, lanes: usize, size: Size) -> Term<'_> {
    let lane = |lane: u32| builder.uv().apply(Prim::Sample(PlaneId(first.0 + lane), size));
    match lanes {
        1 => lane(0),
        2 => builder.vec2(lane(0), lane(1)),
        _ => builder.vec3(lane(0), lane(1), lane(2)),
    }
}

/// The plane at this position in a plan, read at the coordinate.
pub(crate) fn read_plane<'b>(builder: &'b Builder, planes: &[PlanePlan], position: usize) -> Term<'b> {
    read(builder, PlanePlan::lane_id(position, 0), planes[position].lanes, planes[position].size)
}

//! Decides which values a fragment computes, and which it reads from textures.
//!
//! The walk starts at the outputs and goes back through operands. It computes each runtime value, and
//! stops at the first static one, which it binds. There are three exceptions, in which it computes a
//! static value and goes on:
//!
//! - The value takes fewer ops than a texture read would.
//! - The value is an *address*: the fragment goes on to take its floor, fraction, hash or sine, or to
//!   sample at it. Those magnify small errors, and a texture would round it and smear its jumps.
//! - There are too many images, and the value takes only a few ops beside what the fragment has anyway.

use std::collections::BTreeSet;

use matbake_graph::plan::{Plan, PlanePlan, Source};
use matbake_ir::Value;
use matbake_ir::expr::{Expr, Prim};
use rustc_hash::FxHashSet;

use crate::replay::{is_literal, planes_read};

/// A static value of no more ops than this costs less than reading it.
const CHEAPER_THAN_A_READ: u32 = 6;
/// An address of no more ops than this is computed, to keep it exact. No noise is this cheap.
const CHEAP_ADDRESS: u32 = 48;
/// What a hash counts as. Any other op counts 1, since a GPU has an instruction for most.
const HASH_OPS: u32 = 16;

/// Something static that a fragment reads from a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Binding {
    /// The plane at this position in the plan, which may be read anywhere.
    Plane(usize),
    /// A value of the plan's expression, at the fragment's own coordinate.
    Value(Value),
}

/// What becomes of a static value from which the fragment works out a position, a cell or a phase.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Addresses {
    /// Coordinates and the random numbers of cells stay in the fragment. In a texture they would
    /// lose half their bits, and filtering would smear their jumps.
    Computed,
    /// It is bound like any other, which can take fewer images.
    Bound,
}

#[derive(Clone, Copy, Default)]
struct Traits {
    is_runtime: bool,
    /// It is the coordinate, moved, scaled or folded.
    is_coordinate: bool,
    /// It is the same all over each cell of a lattice.
    is_per_cell: bool,
    /// The ops that it would take if none were shared.
    cost: u32,
}

/// An expression, and what is known of each of its values.
pub(super) struct Analysis<'a> {
    expr: &'a Expr,
    planes: &'a [PlanePlan],
    traits: Vec<Traits>,
}

impl<'a> Analysis<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let expr = &plan.expr;
        let mut all: Vec<Traits> = Vec::with_capacity(expr.ops());
        for value in expr.values() {
            let (prim, operands) = expr.op(value);
            let operands = || operands.iter().map(|operand| all[operand.index()]);
            let traits = Traits {
                is_runtime: matches!(prim, Prim::Input(..)) || operands().any(|of| of.is_runtime),
                is_coordinate: prim == Prim::Uv || (keeps_a_coordinate(prim) && operands().any(|of| of.is_coordinate)),
                is_per_cell: match prim {
                    Prim::Uv | Prim::Sample(..) => false,
                    Prim::Floor | Prim::Hash(_) => operands().all(|of| of.is_coordinate || of.is_per_cell),
                    _ => operands().all(|of| of.is_per_cell),
                },
                cost: operands().fold(own_cost(expr, value), |sum, of| sum.saturating_add(of.cost)),
            };
            all.push(traits);
        }
        Self { expr, planes: &plan.planes, traits: all }
    }

    /// Whether it depends on a live parameter or a runtime input.
    pub fn is_runtime(&self, value: Value) -> bool {
        self.traits[value.index()].is_runtime
    }

    /// What must be bound for a fragment to give `roots`. It computes a value instead if that takes
    /// no more than `spare_ops` beside what it has anyway.
    pub fn frontier(&self, roots: &[Value], addresses: Addresses, spare_ops: u32) -> BTreeSet<Binding> {
        let (mut needed, mut is_address) = (vec![false; self.expr.ops()], vec![false; self.expr.ops()]);
        roots.iter().for_each(|root| needed[root.index()] = true);
        let mut bindings = BTreeSet::new();
        for value in self.expr.values().rev() {
            if !needed[value.index()] {
                continue;
            }
            if !self.is_computed(value, is_address[value.index()] && addresses == Addresses::Computed) {
                bindings.insert(Binding::Value(value));
                continue;
            }
            let (prim, operands) = self.expr.op(value);
            bindings.extend(planes_read(self.expr, value).map(Binding::Plane));
            let reads_addresses = is_address[value.index()] || takes_addresses(prim);
            for operand in operands {
                needed[operand.index()] = true;
                is_address[operand.index()] |= reads_addresses;
            }
        }
        // What one value brings into the fragment can make an earlier one cheap, so each is asked twice.
        for _ in 0..2 {
            bindings.retain(|&binding| match binding {
                Binding::Value(value) => !self.absorb(value, spare_ops, &mut needed),
                Binding::Plane(_) => true,
            });
        }
        bindings
    }

    /// Marks all that `value` is made from as `at_hand`, unless that takes more than `spare_ops`.
    fn absorb(&self, value: Value, mut spare_ops: u32, at_hand: &mut [bool]) -> bool {
        let (mut pending, mut added) = (vec![value], FxHashSet::default());
        while let Some(value) = pending.pop() {
            let Some(left) = spare_ops.checked_sub(own_cost(self.expr, value)) else { return false };
            spare_ops = left;
            pending.extend(self.expr.op(value).1.iter().filter(|&&of| !at_hand[of.index()] && added.insert(of)));
        }
        added.into_iter().for_each(|value| at_hand[value.index()] = true);
        true
    }

    fn is_computed(&self, value: Value, is_address: bool) -> bool {
        let Traits { is_runtime, is_coordinate, is_per_cell, cost } = self.traits[value.index()];
        let is_free = match self.expr.op(value) {
            // Its plane is a texture already. An image may be of any size, and is better baked to that of the others.
            (Prim::Sample(lane, _), &[point]) => {
                let is_image = matches!(self.planes[PlanePlan::of_lane_id(lane).0].source, Source::Image(_));
                self.expr.op(point).0 == Prim::Uv && !is_image
            }
            // Binding the one lane that varies takes fewer channels than binding the vector.
            (Prim::Vec2 | Prim::Vec3, lanes) => {
                lanes.iter().filter(|&&lane| !is_literal(self.expr, lane)).collect::<BTreeSet<_>>().len() <= 1
            }
            // No texture holds a tuple. Its parts are bound or computed.
            (Prim::Tuple | Prim::Call(_), _) => true,
            _ => cost <= CHEAPER_THAN_A_READ,
        };
        is_runtime || is_free || (is_address && (is_coordinate || is_per_cell || cost <= CHEAP_ADDRESS))
    }
}

/// The ops of a value without its operands. A sample is never cheap, since it needs an image too, and nor is a loop.
fn own_cost(expr: &Expr, value: Value) -> u32 {
    match expr.op(value).0 {
        _ if is_literal(expr, value) => 0,
        Prim::Uv | Prim::Tuple => 0,
        Prim::Call(id) => match expr.routine(id) {
            routine if routine.planes().is_empty() && routine.verified().kernels()[0].loops.is_empty() => {
                routine.ops() as u32
            }
            _ => u32::MAX,
        },
        Prim::Hash(_) => HASH_OPS,
        Prim::Sample(..) => u32::MAX,
        _ => 1,
    }
}

/// Whether the op only moves, scales or folds a coordinate.
fn keeps_a_coordinate(prim: Prim) -> bool {
    use Prim::{Abs, Add, Div, Dot, Fract, Lane, Mul, Sub, Vec2};
    matches!(prim, Add | Sub | Mul | Div | Dot | Lane(_) | Vec2 | Fract | Abs)
}

/// Whether the op's operands are addresses. A routine may take any of its own for one.
fn takes_addresses(prim: Prim) -> bool {
    use Prim::{Call, Cos, CosTurns, Floor, Fract, Hash, Sample, Sin, SinTurns};
    matches!(prim, Floor | Fract | Hash(_) | Sample(..) | Call(_) | Sin | Cos | SinTurns | CosTurns)
}

//! Builds expressions: folds constants, shares repeats, and drops dead code.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::expand::{Expansion, Lanes, TableCache};
use super::{Adopted, BuildError, Expr, IntoTerm, Node, Prim, Shape, Term};
use crate::build::{PassBuilder, Routine};
use crate::{RoutineId, Size, Table, TableId, Value, domain};

/// An expression under construction.
///
/// A mistake or a spent budget does not interrupt the caller. From then on every term is 0, and
/// [`Builder::check`] and [`Builder::finish`] give the error.
#[derive(Debug)]
pub struct Builder(RefCell<State>);

#[derive(Debug)]
struct State {
    nodes: Vec<Node>,
    follows_uv: Vec<bool>,
    shared: FxHashMap<Node, Value>,
    tables: Vec<Table>,
    table_ids: FxHashMap<Table, TableId>,
    routines: Vec<Routine>,
    routine_ids: FxHashMap<Routine, RoutineId>,
    /// Where ops on constants are expanded, to be read back as constants.
    folder: (PassBuilder, TableCache),
    spent: usize,
    limit: usize,
    error: Option<BuildError>,
}

const ZERO: Value = Value(0);

impl Builder {
    /// A builder that gives up after about `max_ops` scalar ops.
    ///
    /// Ops count when they are asked for, folded and shared ones too, so the limit bounds the time
    /// spent building as well as the size of the result.
    pub fn new(max_ops: usize) -> Self {
        let mut state = State {
            nodes: Vec::new(),
            follows_uv: Vec::new(),
            shared: FxHashMap::default(),
            tables: Vec::new(),
            table_ids: FxHashMap::default(),
            routines: Vec::new(),
            routine_ids: FxHashMap::default(),
            folder: (PassBuilder::new(Size::new(1, 1)), TableCache::default()),
            spent: 0,
            limit: max_ops,
            error: None,
        };
        state.constant(&[0.0]);
        Self(RefCell::new(state))
    }

    /// [`Prim::Uv`].
    pub fn uv(&self) -> Term<'_> {
        self.apply(Prim::Uv, [])
    }

    /// [`Prim::Texel`].
    pub fn texel(&self) -> Term<'_> {
        self.apply(Prim::Texel, [])
    }

    /// A float or a glam vector as a term, brought into the domain.
    pub fn term<'b>(&'b self, value: impl IntoTerm<'b>) -> Term<'b> {
        value.into_term(self)
    }

    /// [`Prim::Vec2`].
    pub fn vec2<'b>(&'b self, x: impl IntoTerm<'b>, y: impl IntoTerm<'b>) -> Term<'b> {
        self.apply(Prim::Vec2, [self.term(x), self.term(y)])
    }

    /// [`Prim::Vec3`].
    pub fn vec3<'b>(&'b self, x: impl IntoTerm<'b>, y: impl IntoTerm<'b>, z: impl IntoTerm<'b>) -> Term<'b> {
        self.apply(Prim::Vec3, [self.term(x), self.term(y), self.term(z)])
    }

    /// Any op.
    pub fn apply<const N: usize>(&self, prim: Prim, operands: [Term<'_>; N]) -> Term<'_> {
        let state = &mut *self.0.borrow_mut();
        let value = if operands.iter().all(|term| std::ptr::eq(term.builder, self)) {
            state.push(prim, &operands.map(|term| term.value))
        } else {
            state.fail(BuildError::IllFormed("a term belongs to another builder".into()))
        };
        Term { builder: self, value }
    }

    /// A table for [`Prim::Lookup`] and [`Prim::Rank`], its entries brought into the domain.
    pub fn table(&self, entries: impl IntoIterator<Item = f32>) -> TableId {
        let table = Table::floats(entries);
        let state = &mut *self.0.borrow_mut();
        *state.table_ids.entry(table).or_insert_with_key(|table| {
            state.tables.push(table.clone());
            TableId(state.tables.len() as u32 - 1)
        })
    }

    /// A routine for [`Prim::Call`].
    pub fn routine(&self, routine: &Routine) -> RoutineId {
        let state = &mut *self.0.borrow_mut();
        *state.routine_ids.entry(routine.clone()).or_insert_with(|| {
            state.routines.push(routine.clone());
            RoutineId(state.routines.len() as u32 - 1)
        })
    }

    /// Each result of a routine, whose arguments are the lanes of these terms.
    pub fn call<'b>(&'b self, routine: &Routine, arguments: &[Term<'b>]) -> Vec<Term<'b>> {
        let arguments = arguments.iter().copied().reduce(|before, last| self.apply(Prim::Tuple, [before, last]));
        let results = arguments.unwrap_or_else(|| self.term(0.0)).apply(Prim::Call(self.routine(routine)));
        (0..routine.results() as u32).map(|number| results.apply(Prim::Part(number))).collect()
    }

    /// The calls that some terms are computed from, in order: each one's routine, and the tuple of its results.
    pub fn calls_in<'b>(&'b self, terms: &[Term<'b>]) -> Vec<(RoutineId, Term<'b>)> {
        let state = self.0.borrow();
        let own = terms.iter().filter(|term| std::ptr::eq(term.builder, self));
        let call = |value: Value| match state.nodes[value.index()].prim {
            Prim::Call(id) => Some((id, Term { builder: self, value })),
            _ => None,
        };
        state.reached(own.map(|term| term.value).collect(), |_| true).into_iter().filter_map(call).collect()
    }

    /// Counts work done on the host, such as filling a table, against the limit.
    pub fn charge(&self, ops: usize) {
        self.0.borrow_mut().charge(ops);
    }

    /// The first error so far, if there was one.
    pub fn check(&self) -> Result<(), BuildError> {
        self.0.borrow().error.clone().map_or(Ok(()), Err)
    }

    /// The expression that computes `roots`, and nothing else.
    pub fn finish(&self, roots: &[Term<'_>]) -> Result<Expr, BuildError> {
        self.check()?;
        if roots.iter().any(|root| !std::ptr::eq(root.builder, self)) {
            return Err(BuildError::IllFormed("a root belongs to another builder".into()));
        }
        if roots.iter().any(|root| root.shape() == Shape::Tuple) {
            return Err(BuildError::IllFormed("a root cannot be a tuple".into()));
        }
        let state = self.0.borrow();
        let live = state.reached(roots.iter().map(|root| root.value).collect(), |_| true);
        let moved = |value: Value| Value(live.partition_point(|&kept| kept < value) as u32);

        let mut expr = Expr::default();
        let mut adopted = Adopted::default();
        for mut node in live.iter().map(|value| state.nodes[value.index()]) {
            node.args[..node.prim.arity()].iter_mut().for_each(|arg| *arg = moved(*arg));
            expr.adopt(node, (&state.tables, &state.routines), &mut adopted);
        }
        expr.roots = roots.iter().map(|root| moved(root.value)).collect();
        Ok(expr)
    }

    pub(super) fn literal(&self, lanes: &[f32]) -> Term<'_> {
        let admitted: [f32; 3] = std::array::from_fn(|at| lanes.get(at).map_or(0.0, |&lane| domain::admit(lane)));
        Term { builder: self, value: self.0.borrow_mut().constant(&admitted[..lanes.len()]) }
    }

    pub(super) fn shape(&self, value: Value) -> Shape {
        self.0.borrow().nodes[value.index()].shape
    }

    pub(super) fn constant_lanes(&self, value: Value) -> Option<[f32; 3]> {
        self.0.borrow().lanes(value)
    }

    pub(super) fn reemit(&self, root: Value, uv: Term<'_>) -> Term<'_> {
        let state = &mut *self.0.borrow_mut();
        let value = if std::ptr::eq(uv.builder, self) && state.nodes[uv.value.index()].shape == Shape::Vec2 {
            state.reemit(root, uv.value)
        } else {
            state.fail(BuildError::IllFormed("a coordinate must be a vec2 of the same builder".into()))
        };
        Term { builder: self, value }
    }
}

impl State {
    fn fail(&mut self, error: BuildError) -> Value {
        self.error.get_or_insert(error);
        ZERO
    }

    fn charge(&mut self, ops: usize) {
        self.spent = self.spent.saturating_add(ops);
        if self.spent > self.limit {
            self.fail(BuildError::TooManyOps { limit: self.limit });
        }
    }

    fn push(&mut self, prim: Prim, args: &[Value]) -> Value {
        let node = match Node::new(prim, args, &self.nodes, &self.tables, &self.routines) {
            Ok(node) => node,
            Err(reason) => return self.fail(BuildError::IllFormed(reason)),
        };
        self.charge(match prim {
            Prim::Call(id) => self.routines[id.index()].ops(),
            _ => prim.cost() * node.shape.lanes().max(1),
        });
        if self.error.is_some() {
            return ZERO;
        }
        self.identity(node).or_else(|| self.fold(node)).unwrap_or_else(|| self.share(node))
    }

    fn share(&mut self, node: Node) -> Value {
        *self.shared.entry(node).or_insert_with(|| {
            let follows = node.prim == Prim::Uv || node.args().iter().any(|arg| self.follows_uv[arg.index()]);
            self.follows_uv.push(follows);
            self.nodes.push(node);
            Value(self.nodes.len() as u32 - 1)
        })
    }

    fn constant(&mut self, lanes: &[f32]) -> Value {
        let mut args = crate::program::pad_args(&[], 0);
        let (prim, shape) = match *lanes {
            [x] => (Prim::Const(domain::stored_bits(x)), Shape::Float),
            [_, _] => (Prim::Vec2, Shape::Vec2),
            _ => (Prim::Vec3, Shape::Vec3),
        };
        for at in 0..prim.arity() {
            args[at] = self.constant(&lanes[at..=at]);
        }
        self.share(Node { prim, shape, args })
    }

    /// The lanes of a constant. Those that it lacks are 0.
    fn lanes(&self, value: Value) -> Option<[f32; 3]> {
        let node = &self.nodes[value.index()];
        let mut lanes = [0.0; 3];
        match node.prim {
            Prim::Const(bits) => lanes[0] = f32::from_bits(bits),
            Prim::Vec2 | Prim::Vec3 => {
                for (lane, &arg) in lanes.iter_mut().zip(node.args()) {
                    *lane = self.lanes(arg)?[0];
                }
            }
            _ => return None,
        }
        Some(lanes)
    }

    /// Only identities that hold for every member of the domain. x · 1 is not one: it can flush.
    fn identity(&mut self, node: Node) -> Option<Value> {
        let is_zero = |value: Value| self.lanes(value) == Some([0.0; 3]);
        let same = match (node.prim, node.args()) {
            (Prim::Add | Prim::Sub, &[a, b]) if is_zero(b) => a,
            (Prim::Add, &[a, b]) if is_zero(a) => b,
            (Prim::Sub, &[a, b]) if a == b => return Some(self.constant(&[0.0; 3][..node.shape.lanes()])),
            (Prim::Mul, &[a, b]) if is_zero(a) || is_zero(b) => {
                return Some(self.constant(&[0.0; 3][..node.shape.lanes()]));
            }
            (Prim::Mix, &[a, b, t]) if a == b || is_zero(t) => a,
            (Prim::Select, &[condition, a, b]) => {
                if a == b || self.lanes(condition)?[0] >= 0.5 {
                    a
                } else {
                    b
                }
            }
            (Prim::Lane(lane), &[of]) => match &self.nodes[of.index()] {
                parts @ Node { prim: Prim::Vec2 | Prim::Vec3, .. } => *parts.args().get(usize::from(lane))?,
                _ => of,
            },
            _ => return None,
        };
        (self.nodes[same.index()].shape == node.shape).then_some(same)
    }

    fn fold(&mut self, node: Node) -> Option<Value> {
        if !node.prim.folds() || node.args().iter().any(|&arg| self.lanes(arg).is_none()) {
            return None;
        }
        let constants = node.args().iter().filter_map(|&arg| Some((self.nodes[arg.index()].shape, self.lanes(arg)?)));
        let constants: Vec<(Shape, [f32; 3])> = constants.collect();
        let (pass, cache) = &mut self.folder;
        let operands = constants.iter().map(|&(shape, lanes)| Lanes::from_fn(shape, |at| pass.member(lanes[at])));
        let operands: Vec<Lanes<'_>> = operands.collect();
        let result = Expansion { pass, tables: &self.tables, wraps: &|_| [true; 2], cache }.node(node, &operands);
        let lanes: Vec<f32> = result.as_slice().iter().map(|lane| lane.bounds().0).collect();
        Some(self.constant(&lanes))
    }

    /// In order, the values that `pending` depend on by way of values that `follow` accepts. The
    /// time it takes follows their number, and not the builder's size.
    fn reached(&self, mut pending: Vec<Value>, follow: impl Fn(Value) -> bool) -> Vec<Value> {
        let mut reached: FxHashSet<Value> = FxHashSet::default();
        while let Some(value) = pending.pop() {
            if follow(value) && reached.insert(value) {
                pending.extend(self.nodes[value.index()].args());
            }
        }
        let mut order: Vec<Value> = reached.into_iter().collect();
        order.sort_unstable();
        order
    }

    fn reemit(&mut self, root: Value, uv: Value) -> Value {
        let order = self.reached(vec![root], |value| self.error.is_none() && self.follows_uv[value.index()]);
        let mut copies: FxHashMap<Value, Value> = FxHashMap::default();
        for value in order {
            let node = self.nodes[value.index()];
            let args = node.args.map(|arg| copies.get(&arg).copied().unwrap_or(arg));
            let copy = if node.prim == Prim::Uv { uv } else { self.push(node.prim, &args[..node.prim.arity()]) };
            copies.insert(value, copy);
        }
        copies.get(&root).copied().unwrap_or(root)
    }
}

//! Value numbering across passes.
//!
//! Two instructions have the same bits at every texel if they are the same op on the same operands, in
//! passes of the same size. Each such class is one [`Node`], and a [`Value`] here is the number of a node,
//! not a position in a pass. A pass is held as a [`Body`], the list of the nodes that it has, so moving
//! work from one pass to another is copying numbers. Changed bodies are then written out as passes.
//! An outermost loop is one node, which cannot be stored, and each of its results is another.

use std::rc::Rc;

use super::loops::{self, WholeLoop};
use crate::program::MISSING;
use crate::{Axes, Inst, Kernel, LoopSpan, Op, Pass, PlaneId, Size, Store, Table, TableId, Type, Value, Verified};
use rustc_hash::{FxHashMap, FxHashSet};

/// A value that has the same bits in every pass that computes it. Its operands are other nodes.
pub(super) struct Node {
    pub inst: Inst,
    pub kind: Kind,
    pub ty: Type,
    pub axes: Axes,
    /// What computing it once costs, in plain ops.
    pub cost: u32,
    pub size: Size,
    /// Whether more than one pass computes it.
    pub is_repeated: bool,
}

pub(super) enum Kind {
    Plain,
    Loop(Rc<WholeLoop>),
    /// A result of the loop that is its operand, so many instructions after that loop's counter.
    Next(u32),
}

impl Node {
    fn args(&self) -> &[Value] {
        match &self.kind {
            Kind::Plain => self.inst.args(),
            Kind::Loop(whole) => &whole.operands,
            Kind::Next(_) => &self.inst.args()[..1],
        }
    }

    /// Whether it reads any such plane.
    pub fn reads(&self, is_such: impl Fn(PlaneId) -> bool) -> bool {
        match &self.kind {
            Kind::Loop(whole) => whole.planes().any(is_such),
            _ => self.inst.op().plane().is_some_and(is_such),
        }
    }
}

/// A pass whose values are nodes.
pub(super) struct Body {
    pub pass: usize,
    pub size: Size,
    /// The node of each step that the pass had, but for those within a loop.
    pub numbers: Vec<Value>,
    /// Each after its operands.
    pub values: Vec<Value>,
    /// Where each is in `values`.
    pub places: FxHashMap<Value, usize>,
    /// The values that are read from a plane, and so have no operands here.
    pub loads: FxHashMap<Value, PlaneId>,
    pub stores: Vec<Store>,
    pub is_changed: bool,
}

/// The nodes of these passes, and their bodies.
pub(super) fn number(program: &Verified, passes: &[usize]) -> (Vec<Node>, Vec<Body>) {
    // Equal tables count as the first of them, since each pass was given copies of its own.
    let mut first_twins: FxHashMap<&Table, TableId> = FxHashMap::default();
    let tables = program.tables().iter().zip(0..);
    let tables = tables.map(|(table, id)| *first_twins.entry(table).or_insert(TableId(id))).collect();
    let mut numbering = Numbering { tables, ..Numbering::default() };
    let bodies = passes.iter().map(|&pass| numbering.body(pass, &program.kernels()[pass])).collect();
    (numbering.nodes, bodies)
}

#[derive(Default)]
struct Numbering {
    tables: Vec<TableId>,
    nodes: Vec<Node>,
    known: FxHashMap<(Size, Inst), Value>,
    known_loops: FxHashMap<(Size, Rc<WholeLoop>), Value>,
}

impl Numbering {
    fn body(&mut self, pass: usize, kernel: &Kernel) -> Body {
        let (size, earlier_nodes) = (kernel.size, self.nodes.len());
        let (mut numbers, mut spans) = (Vec::with_capacity(kernel.steps.len()), kernel.loops.iter().peekable());
        while numbers.len() < kernel.steps.len() {
            match spans.next_if(|span| span.counter.index() == numbers.len()) {
                Some(span) => self.whole_loop(kernel, span, &mut numbers),
                None => {
                    let inst = self.inst(kernel, numbers.len()).map_args(|arg| numbers[arg.index()]);
                    let key = match (inst.op(), inst.args()) {
                        (Op::Alu(alu), &[a, b]) if b < a && alu.commutes() => Inst::new(inst.op(), &[b, a]),
                        _ => inst,
                    };
                    numbers.push(self.node(key, (inst, Kind::Plain), kernel, numbers.len()));
                }
            }
        }
        let renumbered = |store: &Store| Store { value: numbers[store.value.index()], ..store.clone() };
        let (stores, (values, places, loads)) = (kernel.stores.iter().map(renumbered).collect(), Default::default());
        let mut body = Body { pass, size, numbers: Vec::new(), values, places, loads, stores, is_changed: false };
        for &value in numbers.iter().filter(|&&value| value != MISSING) {
            self.nodes[value.index()].is_repeated = value.index() < earlier_nodes;
            body.push(value);
        }
        Body { numbers, ..body }
    }

    fn inst(&self, kernel: &Kernel, at: usize) -> Inst {
        let inst = kernel.steps[at].inst;
        if let Op::Lookup(table) = inst.op() { inst.with_op(Op::Lookup(self.tables[table.index()])) } else { inst }
    }

    /// The node with this key. A new one is priced as step number `at`.
    fn node(&mut self, key: Inst, (inst, kind): (Inst, Kind), kernel: &Kernel, at: usize) -> Value {
        *self.known.entry((kernel.size, key)).or_insert_with(|| {
            let (step, size) = (&kernel.steps[at], kernel.size);
            let (axes, cost) = (step.dependence.axes(), step.cpu_cost());
            self.nodes.push(Node { inst, kind, ty: step.ty, axes, cost, size, is_repeated: false });
            Value(self.nodes.len() as u32 - 1)
        })
    }

    fn whole_loop(&mut self, kernel: &Kernel, span: &LoopSpan, numbers: &mut Vec<Value>) {
        let (size, start) = (kernel.size, span.counter.index());
        let whole = Rc::new(WholeLoop::new(span.steps().map(|at| self.inst(kernel, at)), start, numbers));
        let node = *self.known_loops.entry((size, whole.clone())).or_insert_with(|| {
            let (inst, kind, cost) = (kernel.steps[start].inst, Kind::Loop(whole), loops::cost(kernel, span));
            self.nodes.push(Node { inst, kind, ty: Type::U32, axes: Axes::Both, cost, size, is_repeated: false });
            Value(self.nodes.len() as u32 - 1)
        });
        numbers.push(node);
        numbers.resize(span.nexts.start, MISSING);
        for at in span.nexts.clone() {
            let place = (at - start) as u32;
            let [key, inst] = [Value(place), node].map(|second| Inst::new(Op::Next, &[node, second]));
            numbers.push(self.node(key, (inst, Kind::Next(place)), kernel, at));
        }
    }
}

impl Body {
    pub fn has(&self, value: Value) -> bool {
        self.places.contains_key(&value)
    }

    pub fn args<'n>(&self, value: Value, nodes: &'n [Node]) -> &'n [Value] {
        if self.loads.contains_key(&value) { &[] } else { nodes[value.index()].args() }
    }

    /// Those of its values that `other` computes.
    pub fn computed_by<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a Value> {
        self.values.iter().filter(|&&value| other.has(value) && !other.loads.contains_key(&value))
    }

    /// The `roots` and what they are made from, in order, up to but without the values `at_hand`.
    pub fn cone(
        &self,
        roots: impl Iterator<Item = Value>,
        nodes: &[Node],
        mut at_hand: impl FnMut(Value) -> bool,
    ) -> Vec<Value> {
        let (mut wanted, mut cone): (FxHashSet<Value>, _) = (roots.collect(), Vec::new());
        for &value in self.values.iter().rev() {
            if wanted.remove(&value) && !at_hand(value) {
                wanted.extend(self.args(value, nodes));
                cone.push(value);
            }
        }
        cone.reverse();
        cone
    }

    pub fn stored(&self) -> impl Iterator<Item = Value> {
        self.stores.iter().map(|store| store.value)
    }

    /// Adds the values `wanted` and their missing operands, each computed or loaded as `other` does it.
    pub fn adopt(&mut self, wanted: impl Iterator<Item = Value>, other: &Self, nodes: &[Node]) {
        for value in other.cone(wanted, nodes, |value| self.has(value)) {
            self.loads.extend(other.loads.get_key_value(&value));
            self.push(value);
        }
    }

    /// Reads these values from planes, and drops what only they needed.
    pub fn load(&mut self, loads: Vec<(Value, PlaneId)>, nodes: &[Node]) {
        self.loads.extend(loads);
        self.values = self.cone(self.stored(), nodes, |_| false);
        self.places = self.values.iter().copied().zip(0..).collect();
        self.is_changed = true;
    }

    /// The body as a pass again.
    pub fn written(&self, nodes: &[Node]) -> Pass {
        let mut pass = Pass::new(self.size);
        let zero = pass.push(Op::int(0), &[]);
        let mut written: FxHashMap<Value, Value> = FxHashMap::default();
        // A load waits for its first use, so that it holds no register until then.
        let fetch = |pass: &mut Pass, written: &mut FxHashMap<Value, Value>, value: Value| {
            *written.entry(value).or_insert_with(|| pass.push(Op::Tap(self.loads[&value]), &[zero; 2]))
        };
        for &value in self.values.iter().filter(|value| !self.loads.contains_key(value)) {
            let node = &nodes[value.index()];
            let operands = Vec::from_iter(node.args().iter().map(|&arg| fetch(&mut pass, &mut written, arg)));
            let moved = match &node.kind {
                Kind::Plain => pass.push(node.inst.op(), &operands),
                Kind::Loop(whole) => whole.write(&mut pass, &operands),
                Kind::Next(place) => Value(operands[0].0 + place),
            };
            written.insert(value, moved);
        }
        for store in &self.stores {
            let value = fetch(&mut pass, &mut written, store.value);
            pass.stores.push(Store { value, ..store.clone() });
        }
        pass
    }

    fn push(&mut self, value: Value) {
        self.places.entry(value).or_insert_with(|| {
            self.values.push(value);
            self.values.len() - 1
        });
    }
}

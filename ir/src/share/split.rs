//! Spares a program the work that earlier runs have done.
//!
//! A numbered program is split in two. The *steady part* computes steady values, which the caller
//! then keeps as planes. The *rest* reads those planes, and any that were kept before, in place of
//! all that lies behind them. Once the planes exist a later program has no steady part, and its rest
//! is only what its own constants reach. As between passes, a minimum cut chooses the values.

use super::costs::{self, OP};
use super::flow::{Network, SINK, UNLIMITED};
use super::history::{Numbered, ValueId};
use super::values::{Kind, Node};
use super::{Fuel, Limits, MOST_DOUBLINGS, STEPS_PER_OP};
use crate::kernel::{Kernel, Verified};
use crate::program::{Bounds, Input, Inst, Op, Pass, PlaneId, Program, Store, Target, Type, Value};
use crate::verify::VerifyError;

/// Two programs that give some outputs of one, with the same bits.
#[derive(Clone, Debug)]
pub struct Split {
    /// It runs first, if there is one. Its outputs are to be kept under these ids.
    pub steady: Option<(Part, Vec<ValueId>)>,
    /// Its outputs are those that were wanted, in their order.
    pub rest: Part,
}

/// A program, and where each of its inputs comes from.
#[derive(Clone, Debug)]
pub struct Part {
    /// It has one pass.
    pub program: Verified,
    /// One for each of its inputs.
    pub inputs: Vec<Origin>,
}

/// What an input of a [`Part`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The input of this number of the program that was split.
    Input(usize),
    /// The plane that is kept under this id.
    Kept(ValueId),
}

impl Numbered {
    /// Splits the program for the outputs that are wanted. It reads each plane that `is_kept` and that
    /// it has a use for, and has at most [`Limits::extra_planes`] more kept.
    pub fn split(
        &self,
        is_wanted: impl Fn(usize) -> bool,
        mut is_kept: impl FnMut(ValueId) -> bool,
        limits: Limits,
    ) -> Result<Split, VerifyError> {
        let kernel = self.kernel();
        let wanted = kernel.stores.iter().enumerate().filter(|&(output, _)| is_wanted(output));
        let stores: Vec<Store> = wanted.map(|(_, store)| store.clone()).collect();
        let mut is_loaded = vec![false; kernel.steps.len()];
        let needed = self.needed(&stores, |value| {
            is_loaded[value.index()] = kernel.step(value).constant.is_none() && is_kept(self.ids[value.index()]);
            is_loaded[value.index()]
        });
        let cut = if kernel.size.texels() < limits.least_texels {
            Vec::new()
        } else {
            self.cut(&stores, &needed, &is_loaded, limits).unwrap_or_default()
        };

        let to_keep =
            |(value, number): (&Value, u32)| Store { target: Target::Output(number.to_string()), value: *value };
        let kept: Vec<Store> = cut.iter().zip(0..).map(to_keep).collect();
        let steady = (!kept.is_empty()).then(|| self.part(kept, &is_loaded)).transpose()?;
        cut.iter().for_each(|value| is_loaded[value.index()] = true);
        Ok(Split {
            steady: steady.map(|part| (part, cut.iter().map(|value| self.ids[value.index()]).collect())),
            rest: self.part(stores, &is_loaded)?,
        })
    }

    fn kernel(&self) -> &Kernel {
        &self.program.kernels()[0]
    }

    /// In order, the values of `stores` and all that they are computed from, with nothing behind a value that is loaded.
    fn needed(&self, stores: &[Store], mut is_loaded: impl FnMut(Value) -> bool) -> Vec<Value> {
        let (mut is_needed, mut needed) = (vec![false; self.ids.len()], Vec::new());
        stores.iter().for_each(|store| is_needed[store.value.index()] = true);
        for value in (0..self.ids.len() as u32).rev().map(Value) {
            if is_needed[value.index()] {
                needed.push(value);
                if !is_loaded(value) {
                    self.kernel().step(value).args().iter().for_each(|arg| is_needed[arg.index()] = true);
                }
            }
        }
        needed.reverse();
        needed
    }

    /// The steady values that are best kept from now on, unless finding them takes too long or too many planes.
    fn cut(&self, stores: &[Store], needed: &[Value], is_loaded: &[bool], limits: Limits) -> Option<Vec<Value>> {
        if limits.extra_planes == 0 || !needed.iter().any(|value| self.is_steady[value.index()]) {
            return None;
        }
        let mut places = vec![Value(0); self.ids.len()];
        needed.iter().zip(0..).for_each(|(value, place)| places[value.index()] = Value(place));
        let nodes: Vec<Node> = needed.iter().map(|&value| self.node(value, &places, is_loaded)).collect();
        let prices = costs::estimate(&nodes, self.program.tables());

        let (plane_price, mut fuel) = (limits.plane_ops.min(u32::MAX.into()) * OP, Fuel(STEPS_PER_OP * self.ids.len()));
        for doublings in 0..=MOST_DOUBLINGS {
            // Each steady value is two vertices: whether the rest computes it, and whether the rest needs it.
            let (mut network, mut vertices) = (Network::new(), Vec::<Option<[u32; 2]>>::with_capacity(nodes.len()));
            for ((node, price), value) in nodes.iter().zip(&prices).zip(needed) {
                let is_open = self.is_steady[value.index()] && price.each_texel > 0;
                let own = is_open.then(|| {
                    let is_loaded = is_loaded[value.index()];
                    let to_compute = if is_loaded { plane_price } else { price.each_texel };
                    let [computed, read] = [to_compute, 0].map(|cost| network.vertex(cost));
                    let can_be_kept = price.is_storable && !is_loaded;
                    network.connect(computed, read, if can_be_kept { plane_price << doublings } else { UNLIMITED });
                    [computed, read]
                });
                let operands = if is_loaded[value.index()] { &[] } else { node.inst.args() };
                for [_, read] in operands.iter().filter_map(|arg| vertices[arg.index()]) {
                    network.connect(read, own.map_or(SINK, |[computed, _]| computed), UNLIMITED);
                }
                vertices.push(own);
            }
            let vertices_of = |value: Value| vertices[places[value.index()].index()];
            for [_, read] in stores.iter().filter_map(|store| vertices_of(store.value)) {
                network.connect(read, SINK, UNLIMITED);
            }

            let is_with_sink = network.sink_side(&mut fuel)?;
            let is_cut = |value: Value| {
                !is_loaded[value.index()]
                    && vertices_of(value).is_some_and(|[computed, _]| !is_with_sink[computed as usize])
            };
            let mut cut = self.needed(stores, |value| is_loaded[value.index()] || is_cut(value));
            cut.retain(|&value| is_cut(value));
            if cut.len() as u64 <= limits.extra_planes {
                return Some(cut);
            }
        }
        None
    }

    /// A value as it is priced. Its operands are named by their `places`.
    fn node(&self, value: Value, places: &[Value], is_loaded: &[bool]) -> Node {
        let step = self.kernel().step(value);
        let inst = match is_loaded[value.index()] {
            // A tap changes on every row. Its offsets play no part, so the value itself stands in for them.
            true => Inst::new(Op::Tap(PlaneId(0)), &[places[value.index()]; 2]),
            false => step.inst.map_args(|arg| places[arg.index()]),
        };
        let (axes, cost, size) = (step.dependence.axes(), step.cpu_cost(), self.kernel().size);
        Node { inst, kind: Kind::Plain, ty: step.ty, axes, cost, size, is_repeated: false }
    }

    /// The program that makes these stores, and reads the values that are loaded from their planes.
    fn part(&self, stores: Vec<Store>, is_loaded: &[bool]) -> Result<Part, VerifyError> {
        let mut writer = PartWriter::new(self);
        for value in self.needed(&stores, |value| is_loaded[value.index()]) {
            if !is_loaded[value.index()] {
                writer.compute(value);
            }
        }
        writer.finish(stores)
    }
}

/// Copies instructions into a new pass, and declares each input as it is first read.
struct PartWriter<'a> {
    from: &'a Numbered,
    program: Program,
    origins: Vec<Origin>,
    pass: Pass,
    /// Where each value of `from` is in `pass`.
    moved: Vec<Option<Value>>,
}

impl<'a> PartWriter<'a> {
    fn new(from: &'a Numbered) -> Self {
        let (pass, moved) = (Pass::new(from.kernel().size), vec![None; from.ids.len()]);
        Self { from, program: Program::default(), origins: Vec::new(), pass, moved }
    }

    fn compute(&mut self, value: Value) {
        let (step, original) = (self.from.kernel().step(value), self.from.program.program());
        let operands = step.inst.map_args(|arg| self.operand(arg));
        let op = step.op().map_plane(|plane| {
            let bounds = original.input_bounds.get(&plane).copied();
            self.input(Origin::Input(plane.index()), original.inputs[plane.index()], bounds)
        });
        self.moved[value.index()] = Some(self.pass.push(op, operands.args()));
    }

    /// A value that has not been computed is loaded. That waits for its first use, so that it holds no register until then.
    fn operand(&mut self, value: Value) -> Value {
        if let Some(moved) = self.moved[value.index()] {
            return moved;
        }
        let step = self.from.kernel().step(value);
        let bounds = (step.ty == Type::F32).then(|| step.range.as_bounds());
        let input = Input { size: self.pass.size, ty: step.ty };
        let plane = self.input(Origin::Kept(self.from.ids[value.index()]), input, bounds);
        let zero = self.pass.push(Op::int(0), &[]);
        *self.moved[value.index()].insert(self.pass.push(Op::Tap(plane), &[zero; 2]))
    }

    fn input(&mut self, origin: Origin, input: Input, bounds: Option<Bounds>) -> PlaneId {
        let number = self.origins.iter().position(|&known| known == origin).unwrap_or_else(|| {
            self.program.input_bounds.extend(bounds.map(|bounds| (PlaneId(self.origins.len() as u32), bounds)));
            self.program.inputs.push(input);
            self.origins.push(origin);
            self.origins.len() - 1
        });
        PlaneId(number as u32)
    }

    fn finish(mut self, mut stores: Vec<Store>) -> Result<Part, VerifyError> {
        stores.iter_mut().for_each(|store| store.value = self.operand(store.value));
        self.pass.stores = stores;
        self.pass.move_tables(self.from.program.tables(), &mut self.program.tables, &mut Default::default());
        self.program.passes.push(self.pass);
        Ok(Part { program: self.program.verify()?, inputs: self.origins })
    }
}

//! A front end whose plan a closure writes.

use std::fmt;

use matbake_bake::{Backend, BakeError, Size};
use matbake_graph::plan::{Channel, ColorSpace, Declaration, Meaning, Plan, PlanBuilder, PlanePlan};
use matbake_graph::{FrontEnd, Graph, GraphError, Request};
use matbake_ir::build::{Float, PassBuilder};
use matbake_ir::expr::{Builder, Term};

use crate::support::baker;

/// The backends that run anywhere, with their threads.
pub const BACKENDS: [(Backend, usize); 3] = [(Backend::Interp, 1), (Backend::Auto, 3), (Backend::Cranelift, 2)];

type Write = dyn for<'b> Fn(&mut Writer<'b>) + Send + Sync;

struct Written(Declaration, Box<Write>);

pub struct Writer<'b> {
    pub builder: &'b Builder,
    pub plan: PlanBuilder<'b>,
    pub size: Size,
}

impl<'b> Writer<'b> {
    /// The results of a routine for a whole pass.
    pub fn call(&self, size: Size, texel: impl FnOnce(&PassBuilder) -> Vec<Float<'_>>) -> Vec<Term<'b>> {
        let pass = PassBuilder::new(size);
        self.builder.call(&pass.routine(&texel(&pass)).unwrap(), &[])
    }

    pub fn plane(&mut self, size: Size, texel: impl FnOnce(&PassBuilder) -> Vec<Float<'_>>) -> usize {
        let terms = self.call(size, texel);
        self.plan.rasterise_lanes(&terms, size)
    }

    pub fn output(&mut self, port: &str, texel: impl FnOnce(&PassBuilder) -> Vec<Float<'_>>) {
        let terms = self.call(self.size, texel);
        self.plan.output(port, &terms);
    }

    /// Gives the first lane of a plane of the maps' size as `out`.
    pub fn show(&mut self, plane: usize) {
        self.output("out", |pass| vec![here(pass, plane)]);
    }
}

/// The first lane of a plane, at the pass's texel.
pub fn here(pass: &PassBuilder, plane: usize) -> Float<'_> {
    pass.tap(PlanePlan::lane_id(plane, 0), [0, 0])
}

impl fmt::Debug for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Written")
    }
}

impl FrontEnd for Written {
    fn declare(&self) -> Declaration {
        self.0.clone()
    }

    fn lower(&self, request: &Request<'_>) -> Result<Plan, GraphError> {
        let builder = Builder::new(request.max_ops);
        let mut writer = Writer { builder: &builder, plan: PlanBuilder::new(&builder, request), size: request.size };
        (self.1)(&mut writer);
        writer.plan.finish().map_err(|error| GraphError::new("outputs", error.to_string()))
    }
}

pub fn declared(declaration: Declaration, write: impl Fn(&mut Writer<'_>) + Send + Sync + 'static) -> Graph {
    Graph::new(Written(declaration, Box::new(write)))
}

/// A graph of this size with one channel of data, `out`.
pub fn written(size: Size, lanes: usize, write: impl Fn(&mut Writer<'_>) + Send + Sync + 'static) -> Graph {
    let mut declaration =
        Declaration::new(vec![Channel::new("out", Meaning::Data, ColorSpace::Linear).with_lanes(lanes)]);
    declaration.size = size;
    declared(declaration, write)
}

/// The lanes of `out`, which must be the same on every backend.
pub fn lanes(graph: &Graph) -> Vec<Vec<f32>> {
    let [first, others @ ..] = BACKENDS.map(|(backend, threads)| {
        baker(backend, threads).prepare(graph, &Default::default()).unwrap().planes().unwrap().0.remove("out").unwrap()
    });
    assert!(others.iter().all(|other| *other == first), "the backends differ");
    first.lanes().into_iter().map(<[f32]>::to_vec).collect()
}

pub fn refusal(graph: &Graph) -> String {
    match baker(Backend::Interp, 1).prepare(graph, &Default::default()) {
        Err(BakeError::Graph(error)) => error.to_string(),
        other => panic!("it gave {:?}", other.map(drop)),
    }
}

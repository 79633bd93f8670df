//! A network to passes: each is a routine in scalar ops, in which a node is computed once for each place that needs it.

mod affine;
mod blur;
mod call;
mod frame;
mod nodes;
mod number;
mod pass;
mod quantity;
mod sampler;
mod survey;
mod vector;

use std::cell::RefCell;

use matbake_graph::plan::{MipLevels, Picture, PlanBuilder, Request, StoredTexels};
use matbake_ir::Size;
use matbake_ir::build::{PassBuilder, Routine};
use matbake_ir::expr::{BuildError, Builder, Term};

use self::frame::Frame;
use self::pass::{Lowering, Mode, Planes, Shared};
pub use self::quantity::Quantity;
pub use self::survey::{Bounds, measured, sampled, survey, tiling};
use crate::network::Network;
use crate::xml::{Fault, Id, Tree};

/// Why something could not be lowered.
#[derive(Clone, Debug)]
pub enum Failure {
    Fault(Fault),
    Build(BuildError),
}

struct Plan<'p, 'e> {
    tree: &'p Tree,
    builder: &'e Builder,
    plan: RefCell<&'p mut PlanBuilder<'e>>,
}

impl Planes for Plan<'_, '_> {
    fn rasterise(&self, routine: &Routine, size: Size) -> usize {
        self.plan.borrow_mut().rasterise_lanes(&self.builder.call(routine, &[]), size)
    }

    fn texels(&self, picture: &Picture, at: Id, levels: MipLevels) -> StoredTexels {
        self.plan.borrow_mut().stored_texels(picture, &self.tree.get(at).shown_path(), levels)
    }
}

/// The lanes of each quantity at the request's size. The planes that they need are added to `plan`.
pub fn terms<'e>(
    (tree, network): (&Tree, &Network),
    quantities: &[&Quantity],
    (builder, plan): (&'e Builder, &mut PlanBuilder<'e>),
    request: &Request<'_>,
) -> Result<Vec<Vec<Term<'e>>>, Failure> {
    let planes = Plan { tree, builder, plan: RefCell::new(plan) };
    let shared = Shared::new(network, Mode::Bake(&planes), request.seed_offset(), request.max_ops);
    let pass = PassBuilder::new(request.size);
    let lowering = Lowering::new(&shared, &pass, Frame::of(request.size));
    let lanes = quantities.iter().map(|quantity| lowering.quantity(quantity)).collect::<Result<Vec<_>, _>>()?;
    if lanes.iter().all(Vec::is_empty) {
        return Ok(vec![Vec::new(); lanes.len()]);
    }
    let mut results = builder.call(&pass.routine(&lanes.concat()).map_err(Failure::Build)?, &[]).into_iter();
    Ok(lanes.iter().map(|lanes| results.by_ref().take(lanes.len()).collect()).collect())
}

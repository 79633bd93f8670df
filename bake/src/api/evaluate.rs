//! Computes the small plans by which a graph is judged. They run on the calling thread, in the interpreter.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use matbake_graph::plan::Plan;
use web_time::Instant;

use super::baker::Baker;
use super::prepared_bake::PreparedBake;
use crate::error::BakeError;
use crate::images::Detail;
use crate::maps::layout::Layout;
use crate::planning::workload::Workload;
use crate::runtime::backends::Backend;
use crate::runtime::plane::Plane;
use crate::runtime::resources::Resources;

/// The floats of each port.
pub(super) fn evaluate(plan: Plan, detail: Detail, max_ops: usize) -> Result<BTreeMap<String, Plane>, BakeError> {
    let resources = Resources { backend: Backend::Interp, threads: Some(NonZeroUsize::MIN), ..Resources::default() };
    let layout = Layout::of_floats(plan.size)?;
    // The bake that it is for looks after the images.
    let workload =
        Workload { images: Vec::new(), pictures: Vec::new(), ..Workload::of_plan(plan, layout, detail, max_ops)? };
    let bake = PreparedBake::new(&Baker::new(&resources)?, workload, max_ops, Instant::now())?;
    Ok(bake.planes()?.0)
}

/// [`evaluate`], as a front end takes it.
pub(super) fn for_review(max_ops: usize) -> impl Fn(Plan) -> Option<BTreeMap<String, Vec<Vec<f32>>>> {
    move |plan| {
        plan.check().ok()?;
        let lanes = |plane: Plane| plane.lanes().into_iter().map(<[f32]>::to_vec).collect();
        Some(
            evaluate(plan, Detail::Blank, max_ops)
                .ok()?
                .into_iter()
                .map(|(port, plane)| (port, lanes(plane)))
                .collect(),
        )
    }
}

//! The programs of a bake, for tools that compare, print or time backends.

use matbake_graph::Graph;
use matbake_ir::Verified;

use super::evaluate::for_review;
use crate::error::BakeError;
use crate::options::Options;
use crate::planning::schedule::{DraftSchedule, internal};
use crate::planning::workload::Workload;

/// The programs that bake `graph`, in order. There is one, unless a plane is made on the host or iterated.
/// Those of an iteration's body are given once.
pub fn programs(graph: &Graph, options: &Options) -> Result<Vec<Verified>, BakeError> {
    let mut workload = Workload::new(graph, options, &for_review(options.max_ops))?;
    let mut schedule = DraftSchedule::whole(&mut workload, options.max_ops)?.finished()?;
    schedule.share_work(&workload)?;
    let (programs, has_branches) = (schedule.runs(&workload.plane_graph).into_iter(), workload.has_branches());
    programs
        .map(|(program, _)| if has_branches { program.with_branches().map_err(internal) } else { Ok(program) })
        .collect()
}

/// The last of the [`programs`]. Each map is an output of its name, with its first channel in the
/// low bits; wider texels go on in further outputs. So do the lanes that mip levels are made from,
/// and what the report measures.
pub fn lower(graph: &Graph, options: &Options) -> Result<Verified, BakeError> {
    programs(graph, options)?.pop().ok_or_else(|| BakeError::Internal("the bake has no program".into()))
}

//! The planes under a graph's filters, for a caller that keeps them itself.
//!
//! A plane is an image that is computed whole before anything reads it: the input of a filter, its
//! result, or the height under a normal map. Each has a position in its [`PreparedBake`], after the planes
//! that it is made from.

use matbake_graph::GraphError;

use crate::api::prepared_bake::PreparedBake;
use crate::error::BakeError;
pub use crate::planning::plane_key::PlaneKey;
use crate::planning::schedule::Goal;
pub use crate::runtime::cache::BakeCache;
pub use crate::runtime::plane::Plane;
use crate::runtime::report::Report;

/// The key of each plane, by position. No texel is computed.
pub fn plane_keys(bake: &PreparedBake<'_>) -> Vec<PlaneKey> {
    bake.workload.plane_graph.all().iter().map(|definition| definition.key.clone()).collect()
}

/// The positions of the `wanted` planes and of all that they are made from, in rising order.
pub fn plane_closure(bake: &PreparedBake<'_>, wanted: &[usize]) -> Result<Vec<usize>, BakeError> {
    check_positions(bake, wanted)?;
    let needed = bake.workload.plane_graph.closure(wanted, |_| false);
    Ok((0..needed.len()).filter(|&position| needed[position]).collect())
}

/// Computes the `wanted` planes, and nothing outside their closure. They come back in the order asked.
pub fn rasterise_wanted(mut bake: PreparedBake<'_>, wanted: &[usize]) -> Result<(Vec<Plane>, Report), BakeError> {
    check_positions(&bake, wanted)?;
    if let Some(&position) = wanted.iter().find(|&&position| bake.workload.plane_graph[position].within != 0) {
        let reason = "it lies in the body of an iteration, so it has other texels in each round";
        return Err(GraphError::new(format!("planes[{position}]"), reason).into());
    }
    let held = bake.run(Goal::Planes(wanted), None, 0)?;
    Ok((wanted.iter().map(|position| held.planes[position].clone()).collect(), bake.report))
}

fn check_positions(bake: &PreparedBake<'_>, wanted: &[usize]) -> Result<(), BakeError> {
    let planes = bake.workload.plane_graph.all().len();
    wanted
        .iter()
        .find(|&&position| position >= planes)
        .map_or(Ok(()), |&position| Err(BakeError::NoSuchPlane { position, planes }))
}

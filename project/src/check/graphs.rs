//! Checks one graph.

use matbake_bake::{BakeError, Baker, Options};
use matbake_graph::{Graph, Material, Period, keyed, live};
use matbake_shader::partition::{Partition, RuntimeInputs, partition_with};

use super::report::GraphFacts;
use crate::display::escaped;
use crate::report::{ParamFacts, params_of};

pub fn facts(graph: &Graph, options: &Options, baker: &Baker) -> Result<GraphFacts, BakeError> {
    let material = graph.material();
    let whole = material.filter(|_| options.node.is_none() && options.only.is_empty());
    let (report, shader_only) = match (baker.check(graph, options), whole) {
        // What bakes once it is given a place in the world is meant for a shader.
        (Err(refusal), Some(material)) => {
            let placed = baker.prepare(&live::with_inputs(material, &RuntimeInputs::default()), options);
            let report = placed.map_err(|_| refusal)?.report().clone();
            (report, Some(partition_with(material, &[], options)?.report().to_string()))
        }
        (report, _) => (report?, None),
    };
    let owned = |names: Vec<&str>| names.into_iter().map(str::to_owned).collect();
    Ok(GraphFacts {
        graph: graph.clone(),
        params: params_of(graph),
        parameters: ParamFacts::of_graph(graph),
        inputs: owned(material.map(Material::inputs).unwrap_or_default()),
        outputs: owned(material.map_or_else(|| graph.maps(), Material::outputs)),
        maps: owned(graph.maps()),
        alpha: graph.alpha().into(),
        // Only a material promises to tile, and any other graph bakes at any size.
        period: material.map_or(Period::Free, Material::period),
        size: [report.size.width, report.size.height],
        smallest_size: material.map_or([1; 2], Material::finest_lattice),
        ops: report.ops,
        shader_only,
        warnings: report.warnings,
    })
}

/// What is odd about a live material at its size, and the parameters that will not move.
pub fn partition_warnings(material: &Material, partition: &Partition) -> Vec<String> {
    let frozen = partition.report().frozen.iter().map(|name| {
        let why = match partition.params().iter().any(|param| param.name == *name) {
            _ if material.is_settled(name) => "it is settled when the graph is compiled, so it is frozen at its value",
            true => "it is frozen in the strands that read it, and live elsewhere",
            false => "it reaches a filter, so it is frozen at its value",
        };
        match material.locate(None, &keyed("params", name)) {
            Some(place) => format!("{place}: `{}`: {why}", escaped(name)),
            None => format!("params[{}]: {why}", escaped(name)),
        }
    });
    partition.warnings().iter().map(ToString::to_string).chain(frozen).collect()
}

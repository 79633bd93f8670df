//! No parameter is for show.

use matbake::{MaterialGraph, Param, ParamValue};

use crate::support::{Outputs, each_graph, extra, graph, outputs, with_varied_inputs};

/// Halfway to the further end of its range.
fn moved(param: &Param) -> ParamValue {
    let shift = |value: f32| {
        let (least, greatest) = param.range.expect("a number has a range");
        f32::midpoint(value, if value - least > greatest - value { least } else { greatest })
    };
    match param.value {
        ParamValue::Float(value) => ParamValue::Float(shift(value)),
        ParamValue::Int(value) => ParamValue::Int(shift(value as f32) as i32),
        ParamValue::Color(channels) => ParamValue::Color(channels.map(|channel| 0.5 * channel + 0.1)),
        other => panic!("the library has no such parameter as {other:?}"),
    }
}

/// A layout has only extras.
fn results(graph: &MaterialGraph) -> Outputs {
    if graph.id.starts_with("layouts:") {
        graph.output.extra.keys().map(|name| (name.clone(), vec![extra(graph, name, 0)])).collect()
    } else {
        outputs(graph)
    }
}

#[test]
fn each_parameter_changes_the_output() {
    each_graph("", |key| {
        // On a flat substrate there is no edge to wear and no hollow to fill.
        let graph = with_varied_inputs(graph(key, &[]), |_| key.starts_with("weathering:"));
        let before = results(&graph);
        let is_idle = |param: &&Param| {
            results(&graph.with_params(&[(param.name.clone(), moved(param))].into()).unwrap()) == before
        };
        graph.params.iter().filter(is_idle).map(|param| format!("{} changes nothing", param.name)).collect()
    });
}

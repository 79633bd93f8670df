//! One module for each command.

pub mod bake;
pub mod batch;
pub mod check;
pub mod completions;
pub mod devices;
pub mod explain;
pub mod export;
pub mod fuzz;
pub mod inspect;
pub mod list;
pub mod man;
pub mod preview;
pub mod prune;
pub mod shader;
pub mod show;
pub mod verify;

use std::path::Path;

use matbake::{AlphaMode, Graph, ParamValue};
use serde_json::{Value, json};

/// A path as reports give it: with `/` on every system.
pub fn report_path(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

fn report_alpha(alpha: AlphaMode) -> Value {
    match alpha {
        AlphaMode::Mask { cutoff } => json!({"mode": "mask", "cutoff": cutoff}),
        AlphaMode::Blend => json!({"mode": "blend"}),
        _ => json!({"mode": "opaque"}),
    }
}

/// The shortest decimal that is this `f32`. As an `f64` it would trail digits that mean nothing.
pub fn report_float(value: f32) -> Value {
    value.to_string().parse::<f64>().map_or(Value::Null, Value::from)
}

fn report_param(value: ParamValue) -> Value {
    match value {
        ParamValue::Float(number) => report_float(number),
        ParamValue::Color(channels) => channels.map(report_float).into(),
        ParamValue::Int(number) => number.into(),
        ParamValue::Bool(on) => on.into(),
        _ => Value::Null,
    }
}

/// Each parameter's value, by name.
pub fn report_params(graph: &Graph) -> Value {
    let params = graph.material().into_iter().flat_map(|material| material.params());
    Value::Object(params.map(|param| (param.name.clone(), report_param(param.value))).collect())
}

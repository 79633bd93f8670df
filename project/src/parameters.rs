//! The parameters of a graph of any format, in one form.

use matbake_graph::color::three;
use matbake_graph::{Graph, Param, ParamValue};
use matbake_mtlx::{BakedMaterial, Document, Mtlx};
use matbake_ptex::Ptex;

/// In the order in which the graph declares them, with the values that they have been given.
pub fn of(graph: &Graph) -> Vec<Param> {
    if let Some(material) = graph.material() {
        return material.params().to_vec();
    }
    if let Some(ptex) = graph.downcast_ref::<Ptex>() {
        return of_ptex(ptex);
    }
    let baked = || graph.downcast_ref().map(BakedMaterial::document);
    graph.downcast_ref().map(Mtlx::document).or_else(baked).map(of_document).unwrap_or_default()
}

/// Gradients, curves and their like cannot be set, and are left out.
fn of_ptex(ptex: &Ptex) -> Vec<Param> {
    let params = ptex.parameters().into_iter().filter_map(|parameter| {
        let mut param = Param::new(parameter.name, parameter.value?).doc(parameter.label);
        (param.range, param.choices) = (parameter.range, parameter.choices);
        Some(param)
    });
    params.collect()
}

/// A vector or a matrix is its text.
pub fn of_document(document: &Document) -> Vec<Param> {
    let params = document.parameters().into_iter().map(|parameter| {
        let text = parameter.value.trim();
        let value = match &*parameter.ty {
            "float" => text.parse().ok().map(ParamValue::Float),
            "integer" => text.parse().ok().map(ParamValue::Int),
            "boolean" => text.parse().ok().map(ParamValue::Bool),
            "color3" => three(text).map(ParamValue::Color),
            _ => None,
        };
        Param::new(&*parameter.path, value.unwrap_or_else(|| ParamValue::text(text)))
    });
    params.collect()
}

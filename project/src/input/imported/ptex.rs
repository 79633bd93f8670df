//! What a job needs to know of a Material Maker file.

use matbake_graph::color::parse_srgb;
use matbake_graph::{GraphError, ParamValue};
use matbake_ptex::Ptex;

use crate::digest;

/// Changes with the contents of the definitions that it uses, wherever they were found.
pub fn fingerprint(ptex: &Ptex) -> String {
    let definitions = ptex.definitions();
    digest::of(format!("{:?}", Vec::from_iter(definitions.iter().map(|file| file.digest().ok()))))
}

pub fn param_like(ptex: &Ptex, name: &str) -> Option<ParamValue> {
    ptex.parameter(name).ok().map(|parameter| parameter.value.unwrap_or(ParamValue::text("")))
}

/// Text as the type of a parameter. A colour in sRGB may be spelt as for any other graph.
pub fn value(ptex: &Ptex, name: &str, text: &str) -> Result<ParamValue, GraphError> {
    let is_color = |_: &[u8; 3]| ptex.parameter(name).is_ok_and(|parameter| parameter.kind == "color");
    let hex = parse_srgb(text.trim()).filter(is_color).map(|bytes| format!("#{}", hex::encode(bytes)));
    ptex.parse_value(name, hex.as_deref().unwrap_or(text))
}

//! What a job needs to know of a Material Maker file.

use matbake_graph::ParamValue;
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

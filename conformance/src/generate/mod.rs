//! Seeded programs and graphs, the same on every platform.

pub(crate) mod edges;
mod graph;
pub(crate) mod inputs;
mod kernel;
mod loops;
pub(crate) mod material;
mod parameters;
mod pool;
mod program;
mod random;
mod sources;

use std::collections::BTreeMap;

use matbake_bake::Options;
use matbake_graph::{Graph, MaterialGraphLibrary, Param, ParamValue};
use matbake_ir::{Size, Verified};
use serde_json::json;

pub use self::inputs::with_inputs;
pub use self::material::MaterialCase;
pub(crate) use self::random::Random;
use crate::Fault;

/// A small, well-typed program that depends on nothing but the two numbers and this crate's version.
///
/// One in five has input planes, which [`with_inputs`] fills.
pub fn random_program(seed: u64, case: u64) -> Verified {
    program::generate(&mut Random::new(seed, case), case % 20 >= 16)
}

/// [`random_program`], with run-time parameters in the place of some of its floats.
pub fn random_open_program(seed: u64, case: u64) -> Verified {
    parameters::opened(&mut Random::new(!seed, case), &random_program(seed, case))
}

/// A small, valid molen graph, as JSON, that depends on nothing but the two numbers and this
/// crate's version.
pub fn random_graph(seed: u64, case: u64) -> String {
    graph::generate(&mut Random::new(seed, case)).to_string()
}

/// A small, valid material graph that depends on nothing but the two numbers and this crate's version.
///
/// Any node may be in it. Those that a bake refuses are there unread.
pub fn random_material(seed: u64, case: u64) -> MaterialCase {
    material::generate(&mut Random::new(seed, case))
}

/// A value for each parameter that its declaration allows, and that depends on nothing but the two
/// numbers and this crate's version. Many are 0, −0, 1 or an end of the range.
pub fn random_values(params: &[Param], seed: u64, case: u64) -> BTreeMap<String, ParamValue> {
    material::values::generate(&mut Random::new(seed, case), params)
}

/// The programs of a material that is known to be valid, under [`MaterialCase::KEY`].
pub(crate) fn lower_material(library: &MaterialGraphLibrary, options: &Options) -> Result<Vec<Verified>, Fault> {
    let refused = |error: String| Fault::Compiler(format!("a valid graph was refused: {error}\n{}", json!(library)));
    let material = library.build(MaterialCase::KEY).map_err(|error| refused(error.to_string()))?;
    matbake_bake::programs(&Graph::from(material), options).map_err(|error| refused(error.to_string()))
}

/// The program of a graph that is known to be valid.
pub(crate) fn lower_graph(json: &str, size: Option<Size>) -> Result<Verified, Fault> {
    let refused = |error: String| Fault::Compiler(format!("a valid graph was refused: {error}\n{json}"));
    let graph = Graph::from_json(json).map_err(|error| refused(error.to_string()))?;
    let mut options = Options::default();
    options.size = size;
    matbake_bake::lower(&graph, &options).map_err(|error| refused(error.to_string()))
}

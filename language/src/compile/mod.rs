//! From a file's tree to a graph.
//!
//! A file is *run* once, from top to bottom. Loops are unrolled, functions are written out at each call, and whatever is
//! constant is computed. Any other value is a signal, and using one adds a node to the draft. What is left at the end is
//! the graph.
//!
//! | step | modules |
//! |---|---|
//! | read the files that it uses | `load`, `paths` |
//! | run it | `evaluator` holds the state, and `statements`, `expressions`, `calls` and their neighbours add methods to it |
//! | match a call to its node | `catalog`, `signatures`, `misuse` |
//! | write the nodes | `draft`, `named` |
//! | check the names that the run did not reach | `names` |
//! | tie the graph to its source | `compilation`, `source_map`, `wording` |

mod branches;
mod builtins;
mod calls;
mod catalog;
mod compilation;
mod declarations;
mod draft;
mod evaluator;
mod expressions;
mod glsl;
mod hints;
mod load;
mod members;
mod misuse;
mod named;
mod names;
mod nodes;
mod operands;
mod outputs;
mod paths;
mod records;
mod resample;
mod scope;
pub(crate) mod signatures;
mod source_map;
mod statements;
mod subgraphs;
mod surfaces;
mod value;
mod wording;

use std::collections::BTreeMap;
use std::sync::Arc;

use matbake_graph::{GraphError, Material, MaterialGraph, MaterialGraphLibrary};

pub use self::builtins::{Builtin, builtins, constants};
pub(crate) use self::catalog::variants;
pub use self::catalog::{node_functions, snake_case};
use self::compilation::Run;
pub use self::evaluator::{MAX_DEPTH, MAX_ITEMS, MAX_NODES, MAX_STEPS};
use self::load::{Loading, Unit};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::source::{Loader, Source};
use crate::syntax::Span;

/// A material that has been compiled.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// Its graph, with each parameter at its default. `with_params` gives it others, and compiles again if it must.
    pub graph: MaterialGraph,
    /// What is probably a mistake.
    pub warnings: Vec<Diagnostic>,
    run: Arc<Run>,
}

impl Compiled {
    /// Builds the graph, which finds what compiling cannot: above all a seam.
    pub fn build_in(&self, library: &MaterialGraphLibrary) -> Result<Material, Diagnostics> {
        self.graph.build_in(library).map_err(|error| self.explain(&error))
    }

    /// The errors of building or baking the graph, at their places in the file and in the language's words.
    pub fn explain(&self, error: &GraphError) -> Diagnostics {
        let mut diagnostics: Vec<Diagnostic> = error.all().map(|error| self.run.diagnostic(error)).collect();
        diagnostics.sort_by_key(|diagnostic| (diagnostic.location.source.name.clone(), diagnostic.location.span));
        Diagnostics(diagnostics)
    }
}

/// What an editor can know of a material or a module, whether or not it compiles.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Analysis {
    /// The material, unless it has errors or is a module.
    pub compiled: Option<Compiled>,
    /// Its errors and warnings, but for those that [`Compiled::build_in`] finds.
    pub diagnostics: Vec<Diagnostic>,
    /// The file's names that got a value, in order.
    pub bindings: Vec<Binding>,
}

/// A name that a `let`, `var`, `for`, `param`, `input` or a function's parameter gives to a value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binding {
    /// The name, where it is declared.
    pub span: Span,
    /// The type of the first value that it had, such as `float`, `color` or `surface`.
    pub type_name: &'static str,
    /// That value, if it is a constant number, colour or vec2.
    pub constant: Option<String>,
    /// What may follow it after a dot, other than functions.
    pub members: Vec<String>,
}

/// Compiles a material.
pub fn compile(source: &Source, loader: &dyn Loader) -> Result<Compiled, Diagnostics> {
    let (unit, mut diagnostics) = load(source, loader);
    let is_module = unit.summary.is_module;
    match run_first(unit, loader, &mut diagnostics, None) {
        Some(_) if is_module => {
            let error = Diagnostic::error(
                source.at(Span::default()),
                "this file puts nothing out, so it is a module and not a material",
            );
            Err(Diagnostics(vec![error.help("add an output, such as `out base_color = #808080`")]))
        }
        compiled => compiled.ok_or(Diagnostics(diagnostics)),
    }
}

/// Compiles a material or checks a module, and keeps what an editor shows.
pub fn analyze(source: &Source, loader: &dyn Loader) -> Analysis {
    let ((unit, mut diagnostics), mut bindings) = (load(source, loader), Vec::new());
    let is_module = unit.summary.is_module;
    let compiled = run_first(unit, loader, &mut diagnostics, Some(&mut bindings)).filter(|_| !is_module);
    Analysis { compiled, diagnostics, bindings }
}

fn load(source: &Source, loader: &dyn Loader) -> (Arc<Unit>, Vec<Diagnostic>) {
    let mut loading = Loading::new(loader);
    (loading.unit(source, String::new(), false), loading.diagnostics)
}

/// Runs a file with the defaults of its parameters, after the `diagnostics` of loading it.
fn run_first(
    unit: Arc<Unit>,
    loader: &dyn Loader,
    diagnostics: &mut Vec<Diagnostic>,
    bindings: Option<&mut Vec<Binding>>,
) -> Option<Compiled> {
    let of_names = names::check(&unit).into();
    let (graph, run) =
        compilation::run(unit, (&BTreeMap::new(), false), of_names, diagnostics, bindings, Some(loader))?;
    Some(Compiled { graph, warnings: run.warnings.clone(), run })
}

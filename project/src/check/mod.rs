//! Validates graphs and definitions without writing anything. See [`Context::check`].

mod definitions;
mod graphs;
mod report;

use std::path::Path;

use matbake_graph::Graph;

use self::definitions::DefinitionChecker;
pub(crate) use self::graphs::partition_warnings;
pub use self::report::{CheckEntry, CheckReport, DefinitionFacts, GraphFacts, ModuleFacts, Verdict};
use crate::context::{Context, Threads, deny};
use crate::error::{Error, OptionKey, Result, message};
use crate::input::{Definitions, Libraries, Origin, language};
use crate::job::{JobSpec, Loaded};

impl Context {
    /// Validates the graphs, definitions and modules that a job's inputs hold, and finds all that a bake would warn of. Those
    /// of its options that say how maps are packed and stored play no part.
    ///
    /// The paths in definitions start from `assets`, or else from their file's folder. An input that is invalid is an entry
    /// of the report, and [`CheckReport::result`] makes an error of those. An error here is in the options or the libraries.
    pub fn check(&self, job: &JobSpec, assets: Option<&Path>) -> Result<CheckReport> {
        let (options, baker) = (job.texel_options(), self.baker(job.backend, Threads::Own)?);
        let (mut inputs, mut definitions, mut modules) = (Vec::new(), Vec::new(), Vec::new());
        for input in &job.inputs {
            match (Definitions::if_held_by(input), language::module_in(input)) {
                (Some(held), _) => definitions.push(held),
                (_, Some(source)) => modules.push((input, source)),
                _ => inputs.push(input.clone()),
            }
        }
        if let Some((first, option)) = definitions.first().zip(job.graph_only_option()) {
            return Err(first.input.refusal(message![option, " applies to graphs, not to definitions"]));
        }
        if definitions.is_empty() && assets.is_some() {
            // An input may be definitions that cannot be read.
            job.graphs()?;
            return Err(Error::invalid(message![OptionKey::Assets, " applies to a definitions file"]));
        }

        let mut report = CheckReport::default();
        for Loaded { origin, graph, .. } in job.without_preset().load(&inputs, job.node.is_some())? {
            self.cancel.check()?;
            let found =
                graph.and_then(|graph| graphs::facts(&graph, &options, &baker).map_err(|error| origin.error(error)));
            let result = found.as_ref().map_err(Error::clone);
            let verdict = result.and_then(|facts| deny(&origin, &facts.warnings, job.deny_warnings)).into();
            report.graphs.push(CheckEntry::new(origin.name(), origin, found.ok(), verdict));
        }
        if definitions.is_empty() && modules.is_empty() {
            return Ok(report);
        }
        let libraries = Libraries::read(&job.libraries)?;
        for (input, source) in modules {
            let (origin, verdict) = (Origin::of(input), language::check_module(input, &source, &libraries).into());
            report.modules.push(CheckEntry::new(origin.name(), origin, None, verdict));
        }
        for held in &definitions {
            let assets = assets.unwrap_or(held.input.folder());
            let graphs = &Definitions::graphs_of(&held.library, &libraries)?;
            let checker = DefinitionChecker { held, assets, graphs, options: &options, baker: &baker };
            if let Err(error) = held.check_not_empty() {
                let origin = Origin::of(held.input);
                report.definitions.push(CheckEntry::new(origin.name(), origin, None, Verdict::Failed { error }));
            }
            for (key, definition) in &held.library.materials {
                self.cancel.check()?;
                let mut warnings = Vec::new();
                let checked = checker.check(key, definition, &mut warnings);
                let is_valid = checked.is_ok();
                let verdict = checked.and_then(|()| deny(held.input, &warnings, job.deny_warnings)).into();
                let facts = DefinitionFacts { warnings, is_valid };
                report.definitions.push(CheckEntry::new(key.clone(), Origin::of(held.input), Some(facts), verdict));
            }
        }
        Ok(report)
    }

    /// Tells, as events, all that [`check`](Self::check) would warn of in one of a job's [graphs](JobSpec::graphs), and
    /// fails if the job denies that. It is for callers that use a graph without baking its maps.
    pub fn warn_of(&self, job: &JobSpec, origin: &Origin, graph: &Graph) -> Result<()> {
        self.warn_all(origin, &self.warnings_of(job, origin, graph)?, job.deny_warnings)
    }

    pub(crate) fn warnings_of(&self, job: &JobSpec, origin: &Origin, graph: &Graph) -> Result<Vec<String>> {
        let facts = graphs::facts(graph, &job.texel_options(), &self.baker(job.backend, Threads::Own)?);
        Ok(facts.map_err(|error| origin.error(error))?.warnings)
    }
}

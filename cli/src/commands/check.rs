//! `matbake check`.

use std::path::PathBuf;

use matbake::project::check::{CheckReport, GraphFacts, Verdict};
use matbake::project::report::{ParamFacts, nearest_srgb, value_text};
use matbake::{AlphaMode, Material, Param, Resources, Size};

use super::conclude;
use crate::console::{self, escaped};
use crate::failure::{Failure, flag};
use crate::options::{GraphArgs, WarningArgs, context};

#[derive(clap::Args)]
pub struct Arguments {
    /// Files of any format that bake takes, or keys such as library:brick
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    graph: GraphArgs,
    /// The folder that a definition's paths start from [default: that of its file]
    #[arg(long, value_name = "DIR")]
    assets: Option<PathBuf>,
    #[command(flatten)]
    warnings: WarningArgs,
    /// Print a JSON report on stdout
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Arguments) -> Result<(), Failure> {
    let job = args.graph.job(&args.inputs, args.warnings)?;
    let mut report = context(Resources::default()).check(&job, args.assets.as_deref())?;
    let of_graphs = report.graphs.iter_mut().map(|entry| &mut entry.verdict);
    let of_modules = report.modules.iter_mut().map(|entry| &mut entry.verdict);
    for verdict in of_graphs.chain(of_modules).chain(report.definitions.iter_mut().map(|entry| &mut entry.verdict)) {
        if let Verdict::Failed { error } = verdict {
            error.name_options(flag);
        }
    }
    let unprinted = if args.json { None } else { console::print(text(&report)).err() };
    let result = Failure::gather(report.result().err().map(Failure::from).into_iter().chain(unprinted));
    conclude(result, args.json.then_some(&report))
}

/// What is valid. The errors go to stderr.
fn text(report: &CheckReport) -> String {
    let graphs = report
        .graphs
        .iter()
        .filter_map(|entry| Some(format!("{}: valid\n{}", entry.origin, graph_text(entry.facts.as_ref()?))));
    let definitions = report.definitions.iter().filter_map(|entry| {
        let facts = entry.facts.as_ref().filter(|facts| facts.is_valid)?;
        let warnings: String = facts.warnings.iter().map(|warning| format!("  warning: {warning}\n")).collect();
        Some(format!("{}: materials[{}]: valid\n{warnings}", entry.origin, escaped(&entry.name)))
    });
    let modules = report.modules.iter().filter(|entry| matches!(entry.verdict, Verdict::Ok));
    graphs.chain(definitions).chain(modules.map(|entry| format!("{}: a valid module\n", entry.origin))).collect()
}

fn graph_text(facts: &GraphFacts) -> String {
    let params_of = |material: &Material| material.params().iter().map(|param| param_text(material, param)).collect();
    let of_import = || facts.parameters.iter().map(import_param_text).collect();
    let params: Vec<String> = facts.graph.material().map_or_else(of_import, params_of);
    let alpha = match facts.graph.alpha() {
        AlphaMode::Mask { cutoff } => format!("cut out below {cutoff}"),
        AlphaMode::Blend => "blended".to_owned(),
        _ => "opaque".to_owned(),
    };
    let list = |items: &[String]| if items.is_empty() { "none".to_owned() } else { items.join(", ") };
    let size = |[width, height]: [u32; 2]| Size::new(width, height).to_string();
    let rows = [
        ("parameters", list(&params)),
        ("inputs", list(&facts.inputs)),
        ("outputs", list(&facts.outputs)),
        ("maps", facts.maps.join(", ")),
        ("alpha", alpha),
        ("period", facts.period.to_string()),
        ("size", size(facts.size)),
        ("smallest size", size(facts.smallest_size)),
        ("ops", facts.ops.to_string()),
    ];
    let shader_only = facts.shader_only.iter().map(|verdict| ("shader only", verdict.clone()));
    let notes = shader_only.chain(facts.warnings.iter().map(|warning| ("warning", warning.clone())));
    let line = |(name, value): (&str, String)| format!("  {:<15}{}\n", format!("{name}:"), escaped(&value));
    rows.into_iter().chain(notes).map(line).chain(facts.graph.material().map(comments)).collect()
}

/// A line for each parameter and input of a source file that has a comment.
fn comments(material: &Material) -> String {
    let Some(source) = material.graph().compilation() else { return String::new() };
    let params = material.params().iter().map(|param| (&*param.name, param.doc.clone()));
    let inputs = material.inputs().into_iter().map(|name| (name, source.input_doc(name)));
    let commented: Vec<(&str, String)> = params.chain(inputs).filter(|(_, doc)| !doc.is_empty()).collect();
    let width = commented.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    let line = |(name, doc): &(&str, String)| format!("    {name:<width$}  {}\n", escaped(&doc.replace('\n', " ")));
    let lines: String = commented.iter().map(line).collect();
    if lines.is_empty() { lines } else { format!("  comments:\n{lines}") }
}

fn param_text(material: &Material, param: &Param) -> String {
    let range = param.range.map_or_else(String::new, |(least, greatest)| format!(" ({least} to {greatest})"));
    let range = if param.choices.is_empty() { range } else { format!(" ({})", param.choices.join(" | ")) };
    let value = value_text(material, param.value);
    let nearest = nearest_srgb(param.value).filter(|hex| material.graph().source.is_some() && *hex != value);
    format!("{} = {value}{range}{}", param.name, nearest.map_or_else(String::new, |hex| format!(" (about {hex})")))
}

/// Material Maker's names are often just `param0`, so a label follows its name.
fn import_param_text(param: &ParamFacts) -> String {
    let label =
        if param.doc.is_empty() || param.doc == param.name { String::new() } else { format!(" [{}]", param.doc) };
    let range = param.range.map_or_else(String::new, |[least, greatest]| format!(" ({least} to {greatest})"));
    let range = if param.choices.is_empty() { range } else { format!(" ({})", param.choices.join(" | ")) };
    format!("{}{label} = {}{range}", param.name, param.value)
}

//! `matbake check`.

use std::path::Path;

use matbake::{Alpha, Graph, Options, Size};
use serde_json::{Value, json};

use super::{report_alpha, report_path};
use crate::args::CheckArgs;
use crate::failure::Failure;
use crate::{console, input, names};

/// A valid graph. Molen's have no parameters, promise no tiling, and bake at any size.
struct Checked {
    graph: Graph,
    size: Size,
    ops: usize,
    warnings: Vec<String>,
}

pub fn run(args: &CheckArgs) -> Result<(), Failure> {
    let options = args.graph.options();
    let (mut entries, mut failures) = (Vec::new(), Vec::new());
    for input in &args.inputs {
        let mut entry = json!({});
        let result = check(input, &options).and_then(|checked| {
            entry = checked.json();
            if !args.json {
                console::print(checked.text(input))?;
            }
            match checked.warnings.first().filter(|_| args.deny_warnings) {
                Some(first) => Err(Failure::bad_input(input, format!("{first} (--deny-warnings)"))),
                None => Ok(()),
            }
        });
        entry["name"] = names::of(input).into();
        entry["path"] = report_path(input).into();
        entry["status"] = if result.is_ok() { "ok" } else { "failed" }.into();
        if let Err(failure) = result {
            entry["error"] = failure.message().into();
            failures.push(failure);
        }
        entries.push(entry);
    }
    if args.json {
        failures.extend(console::print_json(&json!({"graphs": entries})).err());
    }
    Failure::gather(failures)
}

fn check(input: &Path, options: &Options) -> Result<Checked, Failure> {
    let graph = input::graph(input)?;
    let ops = input::lower(input, &graph, options)?.program().ops();
    let warnings = graph.warnings().iter().map(ToString::to_string).collect();
    Ok(Checked { size: options.size.unwrap_or(graph.size()), ops, warnings, graph })
}

impl Checked {
    fn text(&self, input: &Path) -> String {
        let alpha = match self.graph.alpha() {
            Alpha::Mask { cutoff } => format!("cut out below {cutoff}"),
            Alpha::Blend => "blended".to_owned(),
            _ => "opaque".to_owned(),
        };
        let facts = [
            ("parameters", "none".to_owned()),
            ("outputs", self.graph.maps().join(", ")),
            ("alpha", alpha),
            ("period", "free".to_owned()),
            ("size", self.size.to_string()),
            ("smallest size", "1x1".to_owned()),
            ("ops", self.ops.to_string()),
        ];
        let warnings = self.warnings.iter().map(|warning| ("warning", warning.clone()));
        let lines =
            facts.into_iter().chain(warnings).map(|(name, value)| format!("  {:<15}{value}\n", format!("{name}:")));
        format!("{}: valid\n{}", console::shown(input), lines.collect::<String>())
    }

    fn json(&self) -> Value {
        json!({
            "params": {},
            "outputs": self.graph.maps(),
            "alpha": report_alpha(self.graph.alpha()),
            "period": null,
            "size": [self.size.width, self.size.height],
            "smallest_size": [1, 1],
            "ops": self.ops,
            "warnings": self.warnings,
        })
    }
}

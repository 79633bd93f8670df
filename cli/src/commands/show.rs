//! `matbake show`.

use std::path::PathBuf;

use matbake::project::{self, JobSpec, Notation, OptionKey};

use crate::console;
use crate::failure::Failure;
use crate::options::inputs;

#[derive(clap::Args)]
pub struct Arguments {
    /// A key from `matbake list`, a file, or - for stdin
    input: PathBuf,
    /// Print the .mbk, .ptex or .mtlx file, with its comments, instead of RON
    #[arg(long, conflicts_with_all = ["json", "set", "graph"])]
    source: bool,
    /// Print JSON instead of RON
    #[arg(long)]
    json: bool,
    /// Set a parameter first; repeatable
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// Just this graph of a library
    #[arg(long, value_name = "KEY")]
    graph: Option<String>,
    /// More graphs and modules for keys to name: a file, or a folder of them; repeatable
    #[arg(long, value_name = "FILE|DIR")]
    library: Vec<PathBuf>,
}

pub fn run(args: &Arguments) -> Result<(), Failure> {
    let mut job = JobSpec::default();
    args.set.iter().try_for_each(|setting| job.set_option(OptionKey::Params, setting))?;
    (job.inputs, job.libraries) = (inputs(std::slice::from_ref(&args.input))?, inputs(&args.library)?);
    job.graph = args.graph.clone();
    let notation = match (args.source, args.json) {
        (true, _) => Notation::Source,
        (_, true) => Notation::Json,
        _ => Notation::Ron,
    };
    console::print(project::show(&job, notation)?)
}

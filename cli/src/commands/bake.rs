//! `matbake bake`.

use std::path::{Path, PathBuf};

use matbake::Size;
use matbake::project::report::{BakeEntry, NodeReport, SetReport};
use matbake::project::{Context, JobSpec};
use serde_json::json;

use super::conclude;
use crate::failure::{Failure, flag};
use crate::options::{GraphArgs, OutputArgs, ResourceArgs, WarningArgs};
use crate::{console, watch};

#[derive(clap::Args)]
pub struct Arguments {
    /// Files (.mbk; Material Maker's .ptex; MaterialX .mtlx; graphs, libraries and definitions in RON or JSON; molen), keys such as library:brick, or - for stdin
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The folder to write into
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    graph: GraphArgs,
    #[command(flatten)]
    files: OutputArgs,
    #[command(flatten)]
    resources: ResourceArgs,
    #[command(flatten)]
    warnings: WarningArgs,
    /// Bake again whenever an input, or a file that it uses, is saved
    #[arg(long)]
    watch: bool,
    /// Print a JSON report on stdout
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Arguments) -> Result<(), Failure> {
    let job = || args.files.add_to(args.graph.job(&args.inputs, args.warnings)?);
    let context = args.resources.context()?;
    if !args.watch {
        return bake(args, &job()?, &context);
    }
    watch::check(&args.inputs, &args.graph.library)?;
    let (job, context) = (job()?, context.keeping_planes(watch::KEPT_PLANES));
    watch::repeat(&args.inputs, &args.graph.library, &job, || bake(args, &job, &context))
}

fn bake(args: &Arguments, job: &JobSpec, context: &Context) -> Result<(), Failure> {
    let mut entries = Vec::new();
    let result = context.bake_each(job, &args.output, |mut entry| {
        match &mut entry {
            BakeEntry::Done(set) => announce(set, &args.output),
            BakeEntry::Failed(set) => set.error.name_options(flag),
            BakeEntry::Pending(_) => {}
        }
        entries.push(entry);
    });
    conclude(result, (args.json && !entries.is_empty()).then(|| json!({"bakes": entries})))
}

fn announce(set: &SetReport, output: &Path) {
    let maps = Vec::from_iter(set.files.iter().map(|file| &*file.map)).join(", ");
    let (folder, size) = (console::shown(&output.join(&set.name)), Size::new(set.size[0], set.size[1]));
    console::note(format_args!("{folder}: {maps} at {size}, {:.0} ms on {}", set.ms.total, set.backend));
    set.frames.inspect(|frames| console::note(format_args!("{folder}: {frames}")));
    set.advice().for_each(|advice| console::note(format_args!("{folder}: {advice}")));
    if let Some(NodeReport { id, min, mean, max, .. }) = &set.node {
        console::note(format_args!("{}: least {min}, mean {mean}, greatest {max}", console::escaped(id)));
    }
}

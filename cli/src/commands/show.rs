//! `matbake show`.

use matbake::stdlib;
use ron::ser::PrettyConfig;

use crate::console;
use crate::failure::Failure;

#[derive(clap::Args)]
pub struct Arguments {
    /// A key from `matbake list`
    key: String,
    /// Print JSON instead of RON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Arguments) -> Result<(), Failure> {
    let library = stdlib::graphs();
    let graph = library.find(&args.key).map_err(|error| Failure::usage(error.reason))?;
    let text = if args.json {
        serde_json::to_string_pretty(graph).map_err(Failure::failed)?
    } else {
        // Each node has a line for each field, and an inline node stays on its port's line.
        let layout = PrettyConfig::new().depth_limit(3).new_line("\n");
        ron::Options::default().without_recursion_limit().to_string_pretty(graph, layout).map_err(Failure::failed)?
    };
    console::print(text + "\n")
}

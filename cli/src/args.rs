//! The arguments. Their doc comments are the `--help` text.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use matbake::{Backend, Options, Size};

/// Bakes procedural material graphs into PBR textures: the same bytes on every backend, machine and
/// thread count.
#[derive(Parser)]
#[command(name = "matbake", version, after_help = EXIT_STATUS)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

const EXIT_STATUS: &str = "Exit status: 0 done; 1 a bake, a comparison or a write failed; 2 bad usage or bad input.";

#[derive(Subcommand)]
pub enum Command {
    /// Bake graphs to DIR/NAME/MAP.png
    Bake(BakeArgs),
    /// Validate graphs, and print their outputs and warnings
    Check(CheckArgs),
    /// Print what the compiler makes of a graph
    Explain(ExplainArgs),
}

#[derive(Args)]
pub struct BakeArgs {
    /// Graph files, in molen/matgraph@1
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// The folder to write into
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    #[command(flatten)]
    pub graph: GraphArgs,
    /// What computes the texels. A named backend that cannot run is an error
    #[arg(long, value_enum, default_value_t = BackendName::Auto)]
    pub backend: BackendName,
    #[command(flatten)]
    pub machine: MachineArgs,
    /// Refuse a bake that needs more, such as 512M [default: the memory that is free]
    #[arg(long, value_name = "BYTES", value_parser = parse_bytes)]
    pub max_memory: Option<u64>,
    /// Print a JSON report on stdout
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct CheckArgs {
    /// Graph files
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    #[command(flatten)]
    pub graph: GraphArgs,
    /// Fail if there is a warning
    #[arg(long)]
    pub deny_warnings: bool,
    /// Print a JSON report on stdout
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct ExplainArgs {
    /// A graph file, or IR text in a file that ends in .ir
    pub input: PathBuf,
    /// What to print
    #[arg(long, value_enum, default_value_t = Emit::Plan)]
    pub emit: Emit,
    #[command(flatten)]
    pub graph: GraphArgs,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Emit {
    /// The scalar program that every backend runs
    Ir,
    /// What is computed per column, row, band and texel
    Plan,
    /// Cranelift's IR
    Clif,
    /// The machine code for this processor
    Asm,
}

/// The options that decide the texels.
#[derive(Args)]
pub struct GraphArgs {
    /// N for a square, or WxH; each side from 1 to 16384 [default: the graph's own]
    #[arg(long, value_parser = parse_size)]
    size: Option<Size>,
    /// Just these maps
    #[arg(long, value_name = "MAP,...", value_delimiter = ',')]
    only: Vec<String>,
    /// Refuse a graph that expands to more ops
    #[arg(long, value_name = "N", default_value_t = Options::default().max_ops)]
    max_ops: usize,
}

impl GraphArgs {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.size = self.size;
        options.only = self.only.clone();
        options.max_ops = self.max_ops;
        options
    }
}

/// The options that say what to run on.
#[derive(Args)]
pub struct MachineArgs {
    /// How many threads to use [default: the cores that the process may use]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

impl MachineArgs {
    pub fn threads(&self) -> NonZeroUsize {
        self.threads.or_else(|| std::thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum BackendName {
    /// The quickest for the job, compile time included
    Auto,
    /// The interpreter
    Interp,
    /// Machine code from Cranelift
    Cranelift,
}

impl From<BackendName> for Backend {
    fn from(name: BackendName) -> Self {
        match name {
            BackendName::Auto => Self::Auto,
            BackendName::Interp => Self::Interp,
            BackendName::Cranelift => Self::Cranelift,
        }
    }
}

fn parse_size(text: &str) -> Result<Size, String> {
    let (width, height) = text.split_once(['x', 'X']).unwrap_or((text, text));
    let size = width.parse().ok().zip(height.parse().ok()).map(|(width, height)| Size::new(width, height));
    size.filter(|size| size.is_valid())
        .ok_or_else(|| format!("expected N or WxH, with each side from 1 to {}", Size::MAX_SIDE))
}

fn parse_bytes(text: &str) -> Result<u64, String> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text);
    bytes.map_err(|_| "expected a number of bytes, such as 512M or 4G".to_owned())
}

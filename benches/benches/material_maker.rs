//! Times real Material Maker graphs, for `docs/material-maker.md`. Each ratio is of times taken in turn in this one run.
//!
//! `MATBAKE_PTEX_NODES` names Material Maker's folder `nodes`, and `MATBAKE_PTEX_EXAMPLES` a folder of graphs. The arguments
//! name the tables to print (`speed`, `unrolled`, `files`), and may be `side=N`, `threads=N`, `rounds=N` and `only=WORD,...`.
//! `files` times the graphs of the folder `MATBAKE_PTEX_FILES`, which by default is the same.
#![allow(clippy::print_stdout, reason = "the tables are its result")]

use std::env;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use matbake::{Backend, BakeError, Baker, Files, Graph, Report, Resources};
use matbake_benches::{baker, ms, square, widest, write_files};
use matbake_ir::{BackendError, Executable, Parallelism, Verified};
use matbake_ptex::{Definitions, Ptex};

/// How many graphs the table `unrolled` has.
const HEAVIEST: usize = 5;
const MOST_UNROLLED_OPS: usize = 1 << 24;

struct Settings {
    nodes: PathBuf,
    side: u32,
    threads: usize,
    rounds: usize,
    only: String,
}

/// A backend that is given every program with its loops unrolled, and so with selects for its branches.
struct Unrolling(Box<dyn matbake_ir::Backend>);

impl matbake_ir::Backend for Unrolling {
    fn name(&self) -> &str {
        "unrolled"
    }

    fn compile(&self, program: &Verified, parallelism: Parallelism) -> Result<Box<dyn Executable>, BackendError> {
        let unrolled =
            program.unrolled(MOST_UNROLLED_OPS).ok_or_else(|| BackendError::Failed("it is too long".into()))?;
        self.0.compile(&unrolled.verify().map_err(|error| BackendError::Failed(error.to_string()))?, parallelism)
    }

    fn runs_nested_loops(&self) -> bool {
        true
    }
}

/// One bake, from the files to the maps in memory.
struct Timed {
    whole: Duration,
    /// Reading the graph and its definitions.
    reading: Duration,
    report: Report,
}

impl Timed {
    fn compiling(&self) -> Duration {
        self.reading + self.report.timings.lower + self.report.timings.compile
    }
}

impl Settings {
    fn graphs(&self, folder: &Path) -> Vec<PathBuf> {
        let mut paths =
            Vec::from_iter(folder.read_dir().expect("a folder of graphs").flatten().map(|entry| entry.path()));
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "ptex"));
        paths.retain(|path| self.only.split(',').any(|word| name(path).contains(word)));
        paths.sort();
        paths
    }

    /// Nothing is kept from one reading to the next.
    fn read(&self, path: &Path) -> Result<Graph, BakeError> {
        let (text, folder) = (std::fs::read_to_string(path).expect("a graph"), path.parent().expect("a folder"));
        Ok(Ptex::parse(&text, &Definitions::new().with_folder(&self.nodes), &Files::in_folder(folder))?.into())
    }

    fn bake(&self, path: &Path, baker: &Baker) -> Result<Timed, BakeError> {
        let start = Instant::now();
        let (graph, reading) = (self.read(path)?, start.elapsed());
        let (_, report) = baker.prepare(&graph, &square(self.side))?.textures()?;
        Ok(Timed { whole: start.elapsed(), reading, report })
    }

    /// The quickest bake on each baker. They take turns.
    fn best<const N: usize>(&self, path: &Path, bakers: [&Baker; N]) -> Result<[Timed; N], BakeError> {
        let mut runs = bakers.map(|_| Vec::new());
        for at in (0..N).cycle().take(N * self.rounds) {
            runs[at].push(self.bake(path, bakers[at])?);
        }
        Ok(runs.map(|runs| runs.into_iter().min_by_key(|run| run.whole).expect("at least one round")))
    }

    fn on(&self, backend: Arc<dyn matbake_ir::Backend>) -> Baker {
        let mut resources = Resources::default();
        (resources.custom_backend, resources.threads) = (Some(backend), NonZeroUsize::new(self.threads));
        Baker::new(&resources).expect("the threads start")
    }

    /// The default backend against the interpreter.
    fn speed(&self, paths: &[PathBuf]) {
        heading("speed", &["graph", "ops", "interpreter, ms", "default, ms", "ratio", "compiling, ms", "share"]);
        let [interpreter, default] = [Backend::Interp, Backend::Auto].map(|backend| baker(backend, self.threads));
        let (mut ratios, mut shares, mut sums) = (Vec::new(), Vec::new(), [0.0; 2]);
        for path in paths {
            let [slow, quick] = match self.best(path, [&interpreter, &default]) {
                Ok(timed) => timed,
                Err(error) => {
                    println!("| {} | refused: {error} |", name(path));
                    continue;
                }
            };
            let [before, whole, compiling] = [slow.whole, quick.whole, quick.compiling()].map(ms);
            let (ratio, share, ops) = (before / whole, compiling / whole, quick.report.ops);
            println!(
                "| {} | {ops} | {before:.0} | {whole:.0} | {ratio:.1} | {compiling:.1} | {share:.2} |",
                name(path)
            );
            ratios.push(ratio);
            shares.push(share);
            sums = [sums[0] + compiling, sums[1] + whole];
        }
        println!("| geometric mean | | | | {:.1} | | {:.2} |", geometric_mean(&ratios), geometric_mean(&shares));
        println!("| sum | | | {:.0} | | {:.0} | {:.2} |", sums[1], sums[0], sums[0] / sums[1]);
    }

    /// Real control flow against none, on the graphs that have the most ops once they are unrolled.
    fn unrolled(&self, paths: &[PathBuf]) {
        heading(
            "unrolled",
            &["graph", "ops unrolled", "unrolled, ms", "control flow, ms", "ratio", "ratio of running alone"],
        );
        let weigh = |path: &PathBuf| {
            let programs = matbake_bake::programs(&self.read(path).ok()?, &square(self.side)).ok()?;
            let ops =
                |program: &Verified| program.unrolled(MOST_UNROLLED_OPS).map_or(MOST_UNROLLED_OPS, |flat| flat.ops());
            Some((programs.iter().map(ops).sum::<usize>(), path.clone()))
        };
        let mut weighed = Vec::from_iter(paths.iter().filter_map(weigh));
        weighed.sort_by(|a, b| b.cmp(a));
        let (flat, real) = (self.on(Arc::new(Unrolling(widest()))), self.on(widest().into()));
        let (mut ratios, mut running) = (Vec::new(), Vec::new());
        for (ops, path) in weighed.iter().take(HEAVIEST) {
            let [slow, quick] = self.best(path, [&flat, &real]).expect("the graph bakes");
            let (before, after) = (ms(slow.whole), ms(quick.whole));
            let alone = ms(slow.whole - slow.compiling()) / ms(quick.whole - quick.compiling());
            println!("| {} | {ops} | {before:.0} | {after:.0} | {:.1} | {alone:.1} |", name(path), before / after);
            ratios.push(before / after);
            running.push(alone);
        }
        println!("| geometric mean | | | | {:.1} | {:.1} |", geometric_mean(&ratios), geometric_mean(&running));
    }

    /// From a graph's file to its PNG files, as Material Maker's export is timed.
    fn files(&self, paths: &[PathBuf]) {
        heading("files", &["graph", "processor time, s", "wall time, s"]);
        let folder = tempfile::tempdir().expect("a temporary folder");
        for path in paths {
            if self.read(path).is_ok_and(|graph| matbake_bake::programs(&graph, &square(self.side)).is_ok()) {
                let once = |_| {
                    let (processor, wall) = (ProcessTime::now(), Instant::now());
                    let graph = self.read(path).expect("the graph is valid");
                    write_files(&baker(Backend::Auto, self.threads), &graph, self.side, folder.path());
                    (processor.elapsed(), wall.elapsed())
                };
                let (processor, wall) = (0..self.rounds).map(once).min().expect("at least one round");
                println!("| {} | {:.2} | {:.2} |", name(path), processor.as_secs_f64(), wall.as_secs_f64());
            }
        }
    }
}

fn name(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn heading(table: &str, columns: &[&str]) {
    println!("\n## {table}\n\n| {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len() - 1));
}

fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

fn main() {
    let arguments: Vec<String> = env::args().collect();
    let has = |word: &str| arguments.iter().any(|argument| argument == word);
    // `cargo test --all-targets` runs this too, without the flag.
    if !has("--bench") {
        return;
    }
    let [Some(nodes), Some(examples)] = ["MATBAKE_PTEX_NODES", "MATBAKE_PTEX_EXAMPLES"].map(env::var_os) else {
        return println!(
            "skipped: MATBAKE_PTEX_NODES and MATBAKE_PTEX_EXAMPLES must name the definitions and the graphs"
        );
    };
    let given = |key: &str| arguments.iter().find_map(|argument| argument.strip_prefix(key)?.strip_prefix('='));
    let number = |key: &str, default: usize| given(key).map_or(default, |text| text.parse().expect("a number"));
    let settings = Settings {
        nodes: nodes.into(),
        side: number("side", 2048) as u32,
        threads: number("threads", std::thread::available_parallelism().map_or(1, usize::from)),
        rounds: number("rounds", 2).max(1),
        only: given("only").unwrap_or_default().to_owned(),
    };
    let is_wanted = |table: &str| has(table) || !["speed", "unrolled", "files"].into_iter().any(has);
    let paths = settings.graphs(Path::new(&examples));
    if is_wanted("speed") {
        settings.speed(&paths);
    }
    if is_wanted("unrolled") {
        settings.unrolled(&paths);
    }
    if is_wanted("files") {
        settings.files(&settings.graphs(Path::new(&env::var_os("MATBAKE_PTEX_FILES").unwrap_or(examples))));
    }
}

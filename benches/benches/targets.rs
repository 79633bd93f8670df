//! Prints the tables of `docs/performance.md`. Each ratio is of times taken in turn in this one run.
#![allow(clippy::print_stdout, reason = "the tables are its result")]

use std::fs;
use std::path::{Path, PathBuf};

use matbake_benches::{Workload, baker, best_times, graph_to_file, ms, run};
use matbake_interp::Interpreter;
use matbake_ir::Backend;
use matbake_ir::Parallelism::{Inline, Pool};
use matbake_jit::Cranelift;

const SIDE: u32 = 1024;
const TEXELS: f64 = (SIDE * SIDE) as f64;

fn main() {
    // `cargo test --all-targets` runs this too, without the flag.
    if !std::env::args().any(|arg| arg == "--bench") {
        return;
    }
    let folder = tempfile::tempdir().expect("a temporary folder");
    peak_memory(folder.path());
    run_times();
    match std::env::var_os("MATBAKE_REAL_GRAPHS") {
        Some(real) => against_the_reference(&PathBuf::from(real), folder.path()),
        None => println!("Set MATBAKE_REAL_GRAPHS to compare with the reference baker."),
    }
}

/// It goes first, while the process's peak is still its own.
fn peak_memory(folder: &Path) {
    graph_to_file(&baker(matbake::Backend::Cranelift, 2), &Workload::schema_example().text, 16384, folder);
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).map_or("unknown on this system", str::trim);
    println!("Peak memory for the schema's example at 16384², two threads: {peak}\n");
}

fn run_times() {
    let two_threads = rayon::ThreadPoolBuilder::new().num_threads(2).build().expect("the threads start");
    println!(
        "| work at 1024² | ops | interp, ms | its ns per op | compile, ms | Cranelift, ms | against interp | two threads |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for workload in Workload::kernels() {
        let program = workload.program(SIDE);
        let compile = |backend: &dyn Backend| backend.compile(&program, Inline).expect("the program compiles");
        let (interp, jit) = (compile(&Interpreter), compile(&Cranelift::default()));
        let [interpreting, compiling, running] = best_times(
            7,
            [&|| run(&*interp, Inline), &|| drop(compile(&Cranelift::default())), &|| run(&*jit, Inline)],
        )
        .map(ms);
        let [one, two] = two_threads.install(|| best_times(25, [&|| run(&*jit, Inline), &|| run(&*jit, Pool)])).map(ms);
        let ops = program.program().ops();
        println!(
            "| {} | {ops} | {interpreting:.1} | {:.2} | {compiling:.1} | {running:.1} | {:.1}× | {:.2}× |",
            workload.name,
            interpreting * 1e6 / TEXELS / ops as f64,
            interpreting / running,
            one / two,
        );
    }
    println!();
}

/// The reference baker's rates are in `reference-speed.tsv`, beside the folder of real graphs.
fn against_the_reference(real: &Path, folder: &Path) {
    let rates = fs::read_to_string(real.join("../reference-speed.tsv")).expect("the reference baker's rates");
    let baker = baker(matbake::Backend::Auto, 1);
    let mut rows = Vec::new();
    for line in rates.lines() {
        let fields: Vec<&str> = line.split('\t').collect();
        let Some(reference) = fields.get(5).and_then(|rate| rate.parse::<f64>().ok()) else { continue };
        let text = match fields[0] {
            "seed_example" => Workload::schema_example().text,
            name => fs::read_to_string(real.join(format!("{name}.matgraph.json"))).expect("a real graph"),
        };
        let [time] = best_times(5, [&|| graph_to_file(&baker, &text, SIDE, folder)]);
        rows.push((TEXELS / time.as_secs_f64() / reference, ms(time), fields[0]));
    }
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (example, rows): (Vec<_>, Vec<_>) = rows.into_iter().partition(|row| row.2 == "seed_example");

    println!("| graph to file at 1024², one thread | ms | against the reference baker |\n|---|--:|--:|");
    let print =
        |label: &str, (ratio, ms, name): (f64, f64, &str)| println!("| {label}: {name} | {ms:.1} | {ratio:.0}× |");
    example.into_iter().for_each(|row| print("the schema's example", row));
    for (label, at) in [("least ratio", 0), ("lower median", (rows.len() - 1) / 2), ("greatest ratio", rows.len() - 1)]
    {
        print(&format!("{label} of {} real graphs", rows.len()), rows[at]);
    }
}

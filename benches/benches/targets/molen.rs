//! Real molen graphs from text to PNG files at 1024², on one thread.

use std::fs;
use std::path::{Path, PathBuf};

use matbake::Backend;
use matbake_benches::{Workload, baker, best_of_each, graph_to_file};

const SIDE: u32 = 1024;
const EXAMPLE: &str = "seed_example";

/// The reference baker's rates are in `reference-speed.tsv`, beside the folder of real graphs.
pub fn table(folder: &Path) {
    let Some(real) = std::env::var_os("MATBAKE_REAL_GRAPHS").map(PathBuf::from) else {
        return println!("Set MATBAKE_REAL_GRAPHS to the folder of real graphs.");
    };
    let rates = fs::read_to_string(real.join("../reference-speed.tsv")).expect("the reference baker's rates");
    let bakers = [Backend::Auto, Backend::Interp].map(|backend| baker(backend, 1));
    let print = |label: &str, [ms, interp, reference]: [f64; 3]| {
        println!("| {label} | {ms:.1} | {interp:.1}× | {reference:.0}× |");
    };
    crate::heading(&["graph to PNG at 1024²", "ms", "against interp", "against the reference baker"]);
    let mut rows = Vec::new();
    for fields in rates.lines().map(|line| line.split('\t').collect::<Vec<_>>()) {
        let Some(reference) = fields.get(5).and_then(|rate| rate.parse::<f64>().ok()) else { continue };
        let text = match fields[0] {
            EXAMPLE => Workload::schema_example().text,
            name => fs::read_to_string(real.join(format!("{name}.matgraph.json"))).expect("a real graph"),
        };
        let times = best_of_each(3, 2, |baker| graph_to_file(&bakers[baker], &text, SIDE, folder));
        let row = [times[0], times[1] / times[0], f64::from(SIDE * SIDE) * 1000.0 / times[0] / reference];
        if fields[0] == EXAMPLE { print("the schema's example", row) } else { rows.push(row) }
    }
    // Each column is sorted by itself.
    let ranked = |rank: usize| {
        [0, 1, 2].map(|column| {
            let mut values: Vec<f64> = rows.iter().map(|row| row[column]).collect();
            *values.select_nth_unstable_by(rank, f64::total_cmp).1
        })
    };
    for (label, rank) in [("least", 0), ("lower median", (rows.len() - 1) / 2), ("greatest", rows.len() - 1)] {
        print(&format!("{label} of {} real graphs", rows.len()), ranked(rank));
    }
}

//! How the way from graph to files grows with the threads and with the size.

use std::fs;
use std::path::Path;

use matbake::{Backend, Graph};
use matbake_benches::{Workload, baker, best_times, write_files};

use crate::heading;
use crate::library::{SHOWPIECES, material};

pub fn threads(folder: &Path) {
    let bakers = [1, 2].map(|threads| baker(Backend::Auto, threads));
    let other = tempfile::tempdir().expect("a temporary folder");
    let wall = Workload::garden_wall();
    let graphs = SHOWPIECES.map(|key| (key, material(key))).into_iter().chain([(wall.name, wall.graph())]);
    heading(&["graph to files", "side", "one thread, ms", "two threads, ms", "ratio", "two separate bakes"]);
    for (name, graph) in graphs {
        for side in [1024, 2048] {
            let bake = |baker: usize, folder: &Path| write_files(&bakers[baker], &graph, side, folder);
            // Two bakes that share nothing show what the machine's two cores can give.
            let apart = || {
                std::thread::scope(|scope| {
                    scope.spawn(|| bake(0, other.path()));
                    bake(0, folder);
                });
            };
            let [one, two, apart] = best_times(5, [&|| bake(0, folder), &|| bake(1, folder), &apart]);
            println!("| {name} | {side} | {one:.0} | {two:.0} | {:.2}× | {:.2}× |", one / two, 2.0 * one / apart);
        }
    }
}

pub fn sizes(folder: &Path) {
    let baker = baker(Backend::Auto, 2);
    heading(&["graph to files, two threads", "side", "seconds", "against half the side", "peak, MiB"]);
    let row = |name: &str, graph: &Graph, side: u32, half: Option<f64>| {
        // This resets the process's peak, on Linux.
        let reset = fs::write("/proc/self/clear_refs", "5");
        let [time] = best_times(2, [&|| write_files(&baker, graph, side, folder)]);
        let peak = reset.ok().and_then(|()| peak_kibibytes()).map_or("unknown".into(), |peak| (peak >> 10).to_string());
        let growth = half.map_or(String::new(), |half| format!("{:.1}×", time / half));
        println!("| {name} | {side} | {:.2} | {growth} | {peak} |", time / 1000.0);
        time
    };
    let example = Workload::schema_example();
    row(example.name, &example.graph(), 16384, None);
    for key in SHOWPIECES {
        let half = row(key, &material(key), 4096, None);
        row(key, &material(key), 8192, Some(half));
    }
}

fn peak_kibibytes() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim().trim_end_matches(" kB").parse().ok()
}

//! Single graphs on each of the processor's backends.

use matbake_benches::{Workload, best_of_each, best_times, processor_backends, run};
use matbake_ir::Parallelism::{Inline, Pool};

const SIDE: u32 = 1024;

pub fn table() {
    let two_threads = rayon::ThreadPoolBuilder::new().num_threads(2).build().expect("the threads start");
    let backends = processor_backends();
    let generators = backends[1..].iter().map(|(choice, _)| choice.name());
    let columns = ["work at 1024²", "ops", "interp, ms", "its ns per op"].into_iter().chain(generators);
    crate::heading(&columns.chain(["Cranelift on two threads"]).collect::<Vec<_>>());
    for workload in Workload::kernels() {
        let program = workload.program(SIDE);
        let compiled = backends.iter().map(|(_, backend)| backend.compile(&program, Inline).expect("it compiles"));
        let compiled: Vec<_> = compiled.collect();
        let times = best_of_each(5, compiled.len(), |backend| run(&*compiled[backend], Inline));
        let (portable, ops) = (&*compiled[1], program.program().ops());
        let [one, two] = two_threads.install(|| best_times(9, [&|| run(portable, Inline), &|| run(portable, Pool)]));

        let per_op = times[0] * 1e6 / f64::from(SIDE * SIDE) / ops as f64;
        print!("| {} | {ops} | {:.1} | {per_op:.2} |", workload.name, times[0]);
        times[1..].iter().for_each(|time| print!(" {:.1}× |", times[0] / time));
        println!(" {:.2}× |", one / two);
    }
}

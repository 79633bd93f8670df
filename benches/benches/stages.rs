//! Criterion benchmarks of each backend at 1024² on one thread: compiling, running, and the whole
//! way from graph to file. With the `peers` feature, FastNoise2 and fidget too.

use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use matbake_benches::{Workload, baker, graph_to_file, processor_backends, run};
use matbake_ir::Parallelism::Inline;

const SIDE: u32 = 1024;

fn main() {
    let criterion = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(500));
    let mut criterion = criterion.measurement_time(Duration::from_secs(2)).configure_from_args();
    let backends = processor_backends();
    let folder = tempfile::tempdir().expect("a temporary folder");

    for workload in Workload::kernels().into_iter().chain([Workload::schema_example()]) {
        let program = workload.program(SIDE);
        let mut group = criterion.benchmark_group(workload.name);
        group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(u64::from(SIDE * SIDE)));
        group.bench_function("lower", |bencher| bencher.iter(|| workload.program(SIDE)));
        for &(choice, ref backend) in &backends {
            let id = |stage: &str| BenchmarkId::new(stage, backend.name());
            let compile = || backend.compile(&program, Inline).expect("the program compiles");
            group.bench_function(id("compile"), |bencher| bencher.iter(compile));
            group.bench_function(id("run"), |bencher| {
                let executable = compile();
                bencher.iter(|| run(&*executable, Inline));
            });
            group.bench_function(id("graph to file"), |bencher| {
                let baker = baker(choice, 1);
                bencher.iter(|| graph_to_file(&baker, &workload.text, SIDE, folder.path()));
            });
        }
    }
    #[cfg(feature = "peers")]
    peers(&mut criterion);
    criterion.final_summary();
}

#[cfg(feature = "peers")]
fn peers(criterion: &mut Criterion) {
    use matbake_benches::peers::{SIZE, contests, paint};

    let (backend, mut image) = (matbake_benches::widest(), vec![1.0; SIZE.texels()]);
    for contest in contests() {
        let mut group = criterion.benchmark_group(format!("peers/{}", contest.name));
        group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(SIZE.texels() as u64));
        let executable = backend.compile(&contest.program, Inline).expect("the program compiles");
        group.bench_function(backend.name(), |bencher| bencher.iter(|| paint(&*executable, &mut image)));
        for (number, peer) in contest.settings.iter().enumerate() {
            group.bench_function(BenchmarkId::new(contest.peer, number), |bencher| bencher.iter(|| peer(&mut image)));
        }
    }
}

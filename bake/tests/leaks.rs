//! A process of its own, so that no other test's memory is counted.
#![cfg(all(target_os = "linux", feature = "jit"))]

use std::num::NonZeroUsize;

use matbake_bake::{Backend, Baker, Options, Resources, Size};
use matbake_graph::nodes::{Buffer, Noise};
use matbake_graph::{Graph, MaterialGraph, PbrOutput};

const GRAPHS: u32 = 1000;
const SIDE: u32 = 64;

/// The bytes that are mapped with no file behind them: those that are executable, and all.
fn mapped() -> [u64; 2] {
    let maps = std::fs::read_to_string("/proc/self/maps").expect("Linux lists a process's mappings");
    let fields = maps.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    fields.filter(|fields| fields.get(5).is_none_or(|name| *name == "[heap]")).fold([0; 2], |[code, all], fields| {
        let (start, end) = fields[0].split_once('-').expect("a range of addresses");
        let [start, end] = [start, end].map(|address| u64::from_str_radix(address, 16).expect("an address"));
        [code + if fields[1].contains('x') { end - start } else { 0 }, all + end - start]
    })
}

fn resident_bytes() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").expect("Linux gives a process's status");
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).expect("its resident memory");
    1024 * line.trim().trim_end_matches(" kB").parse::<u64>().expect("a number")
}

#[test]
fn a_thousand_different_graphs_leave_no_code_or_planes() {
    let widest = matbake_jit::Isa::widest().map_or(Backend::Cranelift, |_| Backend::Avx2);
    let [portable, wide] = [Backend::Cranelift, widest].map(|backend| {
        let mut resources = Resources::default();
        (resources.backend, resources.threads) = (backend, NonZeroUsize::new(1));
        Baker::new(&resources).unwrap()
    });
    let mut options = Options::default();
    (options.size, options.only) = (Some(Size::new(SIDE, SIDE)), vec!["orm".into()]);
    let bake = |seed: u32| {
        let output = PbrOutput::new().roughness(Buffer::new(Noise::value().period(4).seed(seed)));
        let graph = Graph::from(MaterialGraph::builder("test:leak").output(output).build().unwrap());
        let baker = if seed.is_multiple_of(5) { &portable } else { &wide };
        let (_, report) = baker.prepare(&graph, &options).unwrap().textures().unwrap();
        assert_eq!((report.programs_compiled, report.planes_computed), (1, 1));
    };

    (GRAPHS..GRAPHS + 20).for_each(bake);
    let ([code, all], resident) = (mapped(), resident_bytes());
    (0..GRAPHS).for_each(bake);
    assert_eq!(mapped()[0], code);
    // A sixteenth of what the planes took. The allocator may keep that much for itself.
    let slack = u64::from(GRAPHS * SIDE * SIDE * 4) / 16;
    assert!(mapped()[1] < all + slack && resident_bytes() < resident + slack, "{:?} after {all}", mapped());
}

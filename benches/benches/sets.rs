//! Measures the figures of `docs/sets.md`: KTX2 against zstd's level 19, and the quality of BC7.
//! An argument, `ktx2` or `bc7`, picks one.
#![allow(clippy::print_stdout, reason = "the tables are its result")]

use std::fs::{self, File};
use std::time::Instant;

use block_compression::decode::decompress_blocks_as_rgba8;
use block_compression::{BC7Settings, CompressionVariant};
use matbake::ktx2::{self, Supercompression};
use matbake::{Backend, Baker, Container, Graph, Options, PreparedBake, Size, Texture, stdlib};
use matbake_benches::{baker, best_times, ms};

fn main() {
    let has = |wanted: &str| std::env::args().any(|arg| arg == wanted);
    // `cargo test --all-targets` runs this too, without the flag.
    if has("--bench") && !has("bc7") {
        against_level_19(&baker(Backend::Auto, 2));
    }
    if has("--bench") && !has("ktx2") {
        bc7(&baker(Backend::Auto, 2));
    }
}

fn chained(side: u32) -> Options {
    let mut options = Options::default();
    options.size = Some(Size::new(side, side));
    options.set.all.container = Some(Container::Ktx2);
    options
}

fn textures(baker: &Baker, graph: &Graph, options: &Options) -> Vec<Texture> {
    baker.prepare(graph, options).and_then(PreparedBake::textures).expect("the graph bakes").0
}

fn against_level_19(baker: &Baker) {
    let library = stdlib::graphs();
    // A smooth set, where level 19 gains most, and a grainy one.
    let mut graphs = ["library:interior-panelling", "library:brick"].map(|key| library.graphs[key].clone());
    graphs[1].output.emissive = Some(graphs[1].output.base_color.clone());
    println!(
        "| five maps at 2048² | bake alone, ms | with mips, zstd and writing, ms | zstd 19, ms | added time | size |"
    );
    println!("|---|--:|--:|--:|--:|--:|");
    for graph in graphs {
        let (name, graph) = (&graph.id, Graph::from(graph.build_in(&library).expect("a valid graph")));
        let (mut options, mut alone, folder) = (chained(2048), chained(2048), tempfile::tempdir().expect("a folder"));
        (options.set.supercompression, alone.set.mips) = (Supercompression::Zstd, false);
        // The baseline keeps nothing, so that all the cost of storing counts as added.
        alone.set.all.container = Some(Container::Dds);
        let discard = || baker.prepare(&graph, &alone)?.write_files(|_| Ok(std::io::sink()));
        let write = || baker.prepare(&graph, &options)?.write_files(|map| File::create(folder.path().join(map)));
        let [baking, whole] = best_times(3, [&|| drop(discard().expect("a bake")), &|| drop(write().expect("a bake"))]);

        let (maps, size_of) =
            (textures(baker, &graph, &options), |map: &Texture| fs::metadata(folder.path().join(&map.map)));
        let ours: u64 = maps.iter().map(|map| size_of(map).expect("a file").len()).sum();
        let start = Instant::now();
        let at_19 = |map| ktx2::write_with(map, Supercompression::ZstdLevel(19)).expect("a file").len();
        let (theirs, slow) = (maps.iter().map(at_19).sum::<usize>(), ms(start.elapsed()));
        let (time, size) = ((whole - baking) / slow, ours as f64 / theirs as f64);
        println!("| {name} | {baking:.0} | {whole:.0} | {slow:.0} | {time:.3}× | {size:.2}× |");
    }
}

/// The base colour of every standard material at its default size, worst first.
fn bc7(baker: &Baker) {
    let (library, mut rows) = (stdlib::graphs(), Vec::new());
    for key in stdlib::materials().materials.into_keys() {
        let graph = Graph::from(library.build(&key).expect("a valid graph"));
        let (side, mut options) = (graph.size().width, chained(graph.size().width));
        (options.only, options.set.mips) = (vec!["base".into()], false);
        let expected = textures(baker, &graph, &options).remove(0).bytes;
        options.set.compress = true;
        let (blocks, report) =
            baker.prepare(&graph, &options).and_then(PreparedBake::textures).expect("the graph bakes");
        let (mut found, variant) = (vec![0; expected.len()], CompressionVariant::BC7(BC7Settings::alpha_basic()));
        decompress_blocks_as_rgba8(variant, side, side, &blocks[0].bytes, &mut found);
        let colours =
            found.chunks(4).zip(expected.chunks(4)).flat_map(|(found, expected)| found[..3].iter().zip(expected));
        let error = colours.map(|(&a, &b)| f64::from(a.abs_diff(b)).powi(2)).sum::<f64>() / f64::from(3 * side * side);
        rows.push((10.0 * (255.0 * 255.0 / error).log10(), key, ms(report.timings.encode)));
    }
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    println!("\n| BC7 of {} base colours | PSNR, dB | encoding, ms |\n|---|--:|--:|", rows.len());
    for (place, at) in [("worst", 0), ("median", rows.len() / 2)] {
        let (psnr, key, time) = &rows[at];
        println!("| {place}: {key} | {psnr:.1} | {time:.0} |");
    }
}

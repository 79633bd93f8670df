//! What a cache spares, and what it lets go.

use matbake_bake::planes::{BakeCache, plane_keys, rasterise_wanted};
use matbake_bake::{Backend, Report};
use matbake_graph::nodes::{Blur, Buffer, Noise};
use matbake_graph::{Graph, PbrOutput};

use crate::support::*;

/// The report of a cached bake, whose maps are checked against a plain one's.
fn rebake(graph: &Graph, side: u32, cache: &BakeCache) -> Report {
    let (baker, options) = (baker(Backend::Interp, 1), sized(side, side));
    let (textures, report) =
        baker.prepare(graph, &options).and_then(|bake| bake.with_cache(cache).textures()).expect("a bake");
    assert!(textures == bake(graph, &options).0);
    report
}

fn counts(report: Report) -> [usize; 3] {
    [report.planes_computed, report.planes_cached, report.programs_compiled]
}

#[test]
fn a_change_recomputes_only_the_planes_below_it() {
    let cache = BakeCache::default();
    let with = |params: &[(&str, f32)]| counts(rebake(&slate_with(params), 32, &cache));
    assert_eq!(with(&[]), [6, 0, 7]);
    assert_eq!(with(&[]), [0, 4, 0]);
    assert_eq!(with(&[("gloss", 0.2)]), [0, 4, 1]);
    // The blur runs again, but only its source is compiled.
    assert_eq!(with(&[("grain", 0.5)]), [2, 3, 1]);
    assert_eq!(counts(rebake(&slate_with(&[]), 33, &cache))[..2], [5, 1], "only the buffer keeps its size");

    cache.clear();
    assert_eq!((cache.bytes(), with(&[])), (0, [6, 0, 7]));
}

#[test]
fn strands_are_drawn_once() {
    let cache = BakeCache::default();
    assert_eq!(rebake(&lawn(), 32, &cache).planes_computed, 6);
    assert_eq!(counts(rebake(&lawn(), 32, &cache)), [0, 3, 0]);
}

#[test]
fn a_filter_that_changes_nothing_can_be_cached() {
    let graph = of_output(PbrOutput::new().roughness(Blur::new(Noise::value().period(4)).radius(0.0)));
    let cache = BakeCache::default();
    assert!(rebake(&graph, 16, &cache).planes_computed > 0);
    assert_eq!(rebake(&graph, 16, &cache).planes_computed, 0);
}

#[test]
fn the_budget_evicts_what_was_used_longest_ago() {
    const PLANE: u64 = 4 * 512 * 512;
    let (baker, cache) = (baker(Backend::Interp, 1), BakeCache::new(3 * PLANE - 1));
    let graphs = [1, 2, 3].map(|seed| of_output(PbrOutput::new().roughness(Buffer::new(Noise::value().seed(seed)))));
    let prepare = |graph| baker.prepare(graph, &sized(512, 512)).unwrap();
    for used in [0, 1, 0, 2] {
        rasterise_wanted(prepare(&graphs[used]).with_cache(&cache), &[0]).unwrap();
    }
    assert_eq!(graphs.each_ref().map(|graph| cache.contains(&plane_keys(&prepare(graph))[0])), [true, false, true]);
    assert!((2 * PLANE..3 * PLANE).contains(&cache.bytes()), "{cache:?}");
}

#[test]
fn a_cache_too_small_for_the_bake_still_bakes() {
    for budget in [0, 5000, 20_000] {
        let cache = BakeCache::new(budget);
        rebake(&slate_with(&[]), 32, &cache);
        assert!(rebake(&slate_with(&[]), 32, &cache).planes_computed > 0 && cache.bytes() <= budget);
    }
}

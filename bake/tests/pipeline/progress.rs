//! Following and cancelling a bake while it makes its planes.

use std::ops::ControlFlow;
use std::sync::Mutex;

use matbake_bake::planes::BakeCache;
use matbake_bake::{Backend, BakeError};
use matbake_graph::Graph;

use crate::support::*;

/// The shares that were told, if the call with this number cancels.
fn follow(
    graph: &Graph,
    threads: usize,
    cache: Option<&BakeCache>,
    cancel_at: usize,
) -> (Vec<f64>, Result<(), BakeError>) {
    let shares = Mutex::new(Vec::new());
    let progress = |share: f64| {
        let mut shares = shares.lock().expect("no panic");
        shares.push(share);
        if shares.len() == cancel_at { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let baker = baker(Backend::Interp, threads);
    let bake = baker.prepare(graph, &sized(16, 128)).expect("a valid graph").on_progress(&progress);
    let result = if let Some(cache) = cache { bake.with_cache(cache) } else { bake }.textures().map(drop);
    (shares.into_inner().expect("no panic"), result)
}

#[test]
fn progress_rises_in_small_steps_to_one() {
    for graph in [slate_with(&[]), lawn()] {
        for cache in [None, Some(&BakeCache::default())] {
            let (shares, result) = follow(&graph, 3, cache, 0);
            result.unwrap();
            assert!(shares.is_sorted() && shares[0] < 0.1 && shares.last() == Some(&1.0), "{shares:?}");
        }
    }
    let (shares, _) = follow(&slate_with(&[]), 1, None, 0);
    assert!(shares.windows(2).all(|pair| pair[1] - pair[0] < 0.1), "{shares:?}");
}

#[test]
fn any_call_can_cancel_and_leaves_the_cache_sound() {
    let graph = lawn();
    let expected = bake(&graph, &sized(16, 128)).0;
    for cancel_at in 1..=follow(&graph, 1, Some(&BakeCache::default()), 0).0.len() {
        let cache = BakeCache::default();
        let (shares, result) = follow(&graph, 1, Some(&cache), cancel_at);
        assert!(matches!(result, Err(BakeError::Cancelled)) && shares.len() == cancel_at, "{cancel_at}");

        let baker = baker(Backend::Interp, 1);
        assert!(baker.prepare(&graph, &sized(16, 128)).unwrap().with_cache(&cache).textures().unwrap().0 == expected);
    }
}

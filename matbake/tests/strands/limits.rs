//! Layers that ask for too much, and settings at the ends of their ranges.

use std::ops::ControlFlow;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use matbake::{BakeError, Size, StrandLayer};

use crate::baking::Job;
use crate::lawn;

#[test]
fn strands_that_would_take_too_long_are_refused_at_their_layer() {
    // The settings are modest. It is the input that makes each disc cover the plane.
    let job = Job::new(Size::new(1024, 1024));
    let refusal = job.prepare(&job.baker(), lawn(StrandLayer::new().width(1000.0))).planes().map(drop);
    assert!(matches!(&refusal, Err(BakeError::Graph(error)) if error.path == "strands[grass]"), "{refusal:?}");
}

#[test]
fn a_large_layer_is_refused_before_it_is_scattered() {
    // Scattering asks whether to go on once for every few thousand sites.
    let (job, calls) = (Job::new(Size::new(1024, 1024)), AtomicUsize::new(0));
    let progress = |_: f64| {
        calls.fetch_add(1, Relaxed);
        ControlFlow::Continue(())
    };
    let baker = job.baker();
    let bake = job.prepare(&baker, lawn(StrandLayer::new().count([4096; 2]).width_metres(0.05)));
    let refusal = bake.on_progress(&progress).planes().map(drop);
    assert!(matches!(&refusal, Err(BakeError::Graph(error)) if error.path == "strands[grass]"), "{refusal:?}");
    assert!(calls.into_inner() < 10);
}

#[test]
fn the_strands_count_against_the_memory_limit() {
    let job = Job { max_memory: Some(64 << 20), ..Job::new(Size::new(32, 32)) };
    let bake = |side: u32| job.prepare(&job.baker(), lawn(StrandLayer::new().count([side; 2]))).planes().map(drop);
    assert!(bake(64).is_ok());
    assert!(matches!(bake(4096), Err(BakeError::Memory { needed, .. }) if needed > 100 << 24));
}

#[test]
fn a_long_splat_can_be_cancelled_within_one_band() {
    // This is one band, so only looks from within it can make ten calls.
    let (job, calls) = (Job::new(Size::new(16384, 32)), AtomicUsize::new(0));
    let progress = |done: f64| {
        assert_eq!(done, 0.0, "the splat ran to its end");
        if calls.fetch_add(1, Relaxed) < 10 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let baker = job.baker();
    let bake = job.prepare(&baker, lawn(StrandLayer::new().count([48, 48]).width_metres(2.0)));
    assert!(matches!(bake.on_progress(&progress).planes(), Err(BakeError::Cancelled)));
}

#[test]
fn extreme_settings_give_finite_texels() {
    let layer = || StrandLayer::new().count([3, 2]).direction([1.0, 0.7]).lean(0.5);
    for extreme in [1e-45, 1e-30, 1e9, 1e17, f32::MAX] {
        let layers = [
            layer().length_metres(extreme).height_offset_metres(1.0),
            layer().width_metres(extreme).width(extreme),
            layer().length_metres(extreme).length(extreme).length_variation(1.0),
            layer().bend(extreme).height_offset_metres(extreme).clump([extreme, -extreme]).direction([extreme; 2]),
        ];
        for (layer, repeat_metres) in layers.iter().flat_map(|layer| [(layer, 1.0), (layer, extreme)]) {
            let outputs = Job::new(Size::new(13, 40)).outputs(layer, repeat_metres);
            assert!(outputs.concat().concat().iter().all(|texel| texel.is_finite() && *texel >= 0.0), "{layer:?}");
        }
    }
}

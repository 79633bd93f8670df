//! Steel left in the rain: orange speckle, then patches that bleed down the sheet, then solid scale.

use super::film::rust_over_film;
use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:rusted-steel");
    let age = g.unit("age", 0.55);
    let steel = g.layer("steel", Subgraph::new("library:steel"));

    // Rust starts where water lingers: in patches, along its runs, and in pinholes.
    let runs = g.node("runs", value([64, 4], 3, 0.8, 8010).ramp(0.27, 0.73));
    let patches = (perlin([4, 4], 2, 0.8, 8040) * 0.6 + value([16, 16], 4, 0.72, 8030) * 0.4).ramp(0.34, 0.66);
    let pinholes = g.node("pinholes", value([128, 128], 3, 0.9, 8020).ramp(0.47, 0.82));
    let weakness = g.node("weakness", (patches * 0.78 + runs * 0.1 + pinholes * 0.22).min(1.0));
    let seed = g.node("seed", Buffer::new(((weakness + age - 1.06) * 1.4 + 0.5).saturate()));

    // Each run carries the rust from above it, some much further than others.
    let (soft, upstream) = (g.node("soft", Blur::new(seed).radius(0.02)), g.node("upstream", vec2(0.0, runs + 0.2)));
    let washed = (soft.warp(upstream, -0.02) + soft.warp(upstream, -0.05) + soft.warp(upstream, -0.09)) / 3.0;
    let bleed = (washed + runs * 0.4).ease(0.42, 1.0);
    let speckle = (pinholes * seed.remap([0.0, 0.45], [0.75, 1.6])).ease(0.15, 0.9);
    let film = g.node("film", bleed.max(speckle).max(seed.ease(0.2, 0.62)) * age.ramp(0.0, 0.4));
    let tarnish = g.node("tarnish", runs.span(0.8, 1.0) * age.ramp(0.0, 0.6));
    let dulled = steel.base_color() * 1.0.mix([0.8, 0.8, 0.81], tarnish);

    let rust = g.layer(
        "rust",
        rust_over_film(&g, dulled, steel.roughness() + tarnish * 0.06, film)
            .param("spread", ParamValue::Float(0.004))
            .param("blister", ParamValue::Float(0.13))
            .param("pitting", ParamValue::Float(0.3))
            .param("edge_color", ParamValue::Color([0.19, 0.06, 0.02]))
            .param("core_color", ParamValue::Color([0.042, 0.021, 0.015]))
            .input("seed_mask", seed)
            .input("height", steel.height()),
    );

    let pits = (rust.height() - steel.height()).remap([-0.04, 0.0], [0.7, 1.0]);
    g.finish_at([2.0; 2], 20.0, rust.surface().occlusion(pits * steel.occlusion()).extra("seed", seed))
}

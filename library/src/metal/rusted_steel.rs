//! Steel left in the rain: orange speckle, then patches that bleed down the sheet, then solid scale.

use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:rusted-steel");
    let age = g.unit("age", 0.55);
    let steel = g.layer("steel", Subgraph::new("library:steel"));

    // Rust starts where water lingers: in patches, along its runs, and in pinholes.
    let runs = g.node("runs", value([64, 4], 3, 0.8, 8010).ramp(0.27, 0.73));
    let patches = (perlin([4, 4], 2, 0.9, 8000) * 0.55 + value([16, 16], 4, 0.7, 8030) * 0.45).ramp(0.34, 0.66);
    let pinholes = value([128, 128], 3, 0.75, 8020).ramp(0.45, 0.85);
    let weakness = g.node("weakness", (patches * 0.78 + runs * 0.1 + pinholes * 0.3).min(1.0));
    let seed = g.node("seed", Buffer::new(((weakness + age * 0.95 - 1.03) * 1.4 + 0.5).saturate()));

    // A blur that is moved down by its own radius reaches only downward.
    let washed = Transform::new(Blur::directional(seed, 90.0).radius(0.12)).translate(0.0, -0.07);
    let bleed = g.node("bleed", (expr(washed) + runs * 0.45).ease(0.5, 1.0) * age.ramp(0.0, 0.3));
    let tarnish = g.node("tarnish", (seed.ease(0.1, 0.55) * 0.6 + 0.4) * age.ramp(0.0, 0.6));
    let dulled = steel.base_color() * 1.0.mix([0.5, 0.48, 0.47], tarnish);

    let rust = g.layer(
        "rust",
        Subgraph::new("weathering:rust")
            .param("spread", ParamValue::Float(0.01))
            .param("edge_color", ParamValue::Color([0.22, 0.07, 0.024]))
            .param("core_color", ParamValue::Color([0.055, 0.027, 0.02]))
            .input("seed_mask", seed)
            .input("base_color", g.node("stained", dulled.mix([0.3, 0.125, 0.04], bleed * 0.85)))
            .input("roughness", g.node("etched", (steel.roughness() + tarnish * 0.14).mix(0.75, bleed)))
            .input("metallic", g.node("unstained", bleed.ease(0.75, 0.25)))
            .input("height", steel.height()),
    );

    let pits = (rust.height() - steel.height()).remap([-0.04, 0.0], [0.7, 1.0]);
g.finish_at([2.0; 2], 20.0, rust.surface().occlusion(pits * steel.occlusion()).extra("seed", seed))
}

//! Oxide that spreads from a seed: an orange rim around a dark, pitted core.

use crate::draft::*;

const WIDEST_SPREAD: f32 = 0.25;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("weathering:rust");
    let spread = g.float("spread", 0.08, 0.0..=WIDEST_SPREAD);
    let pitting = g.unit("pitting", 0.15);
    let blister = g.unit("blister", 0.06);
    let edge_color = g.color("edge_color", [0.175, 0.062, 0.020]);
    let core_color = g.color("core_color", [0.045, 0.022, 0.014]);
    let Substrate { height, base_color, roughness } = g.substrate();
    let metallic = g.input("metallic", 0.0);
    let seed_mask = g.input("seed_mask", 1.0);

    let from_seed = expr(Distance::new(seed_mask).range(WIDEST_SPREAD)) * WIDEST_SPREAD;
    let near = (from_seed / spread.max(1e-5)).invert().saturate();
    let grain = g.node("grain", value([256, 256], 2, 0.9, 7510));
    let resistance = perlin([16, 16], 6, 0.8, 7500).ramp(0.38, 0.62) * 0.8;
    let stage = g.node("stage", near - resistance);
    let mask = g.node("mask", stage.ramp(0.0, 0.12));
    let core = g.node("core", stage.ease(0.2, 0.75));
    let pits = g.node("pits", perlin([128, 128], 3, 0.7, 7520).ease(0.53, 0.66) * core);
    let oxide = edge_color.mix(core_color, core) * grain.span(0.7, 1.3) * pits.span(1.0, 0.6);

    g.finish(
        PbrOutput::new()
            .base_color(base_color.mix(oxide.saturate(), mask))
            .roughness(roughness.mix(core.span(0.92, 0.78), mask))
            .metallic(metallic * mask.invert())
            .height((height + (blister * (core + grain * 0.3) - pitting * pits * 0.5) * mask).saturate())
            .normal_strength(0.01)
            .extra("rust_mask", mask),
    )
}

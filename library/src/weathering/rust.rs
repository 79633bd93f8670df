//! Oxide that spreads from a seed: an orange rim around a dark, pitted core.
//!
//! The further `seed_mask` is above ½, the older the rust, so a soft mask gives every stage from bloom to scale.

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
    // The distance needs this plane anyway, and reading it saves computing the mask again.
    let seed_mask = g.node("seed", Buffer::new(g.input("seed_mask", 1.0)));

    let grain = g.node("grain", value([256, 256], 2, 1.0, 7510));
    // Folding the grain gives specks finer than its cells, which keeps a large bake crisp.
    let grit = g.node("grit", ((grain * 4.0).fract() - 0.5).abs() * 2.0);
    let mottle = g.node("mottle", value([32, 32], 3, 0.85, 7500).ramp(0.27, 0.73));
    let from_seed = expr(Distance::new(seed_mask).range(WIDEST_SPREAD)) * WIDEST_SPREAD;
    let near = g.node("near", (from_seed / spread.max(1e-5)).invert().saturate());
    let resistance = mottle * 0.35 + grain.ramp(0.25, 0.75) * 0.4;
    let mask =
        g.node("mask", (near - resistance - grit * 0.15).ramp(-0.05, 0.1).max(near * near * 0.6) * near.ramp(0.0, 0.1));
    // A wide rim has had time to age as well, which hides the seed's outline.
    let rim_age = near * near * spread.remap([0.0, 0.08], [0.15, 0.9]);
    let age = g.node("age", rim_age.max(seed_mask.ramp(0.35, 1.0)) - mottle.span(-0.2, 0.25) + (grit - 0.5) * 0.15);
    let core = g.node("core", age.ease(0.2, 0.75));

    // Old rust swells into plates, which lift in layers. Where they have dropped off, it starts again.
    let plates = g.node("plates", value([32, 32], 4, 0.62, 7530) + seed_mask * 0.16);
    let scale = g.node("scale", (plates.ramp(0.6, 0.615) + plates.ramp(0.71, 0.725)) * 0.5 * core);
    let spalled = g.node("spalled", plates.ramp(0.48, 0.6) * plates.ramp(0.615, 0.6) * core);
    let pits = g.node("pits", (value([128, 128], 1, 0.5, 7520) - grain * 0.4).ease(0.52, 0.66) * age.ramp(0.1, 0.6));

    let bloom = (edge_color * [1.45, 1.6, 1.3]).mix(edge_color, age.ramp(-0.05, 0.3));
    let crust =
        bloom.mix(core_color, core * (scale * 0.4 + 0.7).min(1.0)).mix(edge_color, spalled * mottle.span(0.1, 0.8));
    let oxide = crust * grain.mix(grit, 0.25).span(0.5, 1.5) * pits.span(1.0, 0.62);
    let swelling = blister * (core * 0.3 + scale + grain * 0.45 + mottle * 0.2) - pitting * pits * 0.3;

    g.finish(
        PbrOutput::new()
            .base_color(base_color.mix(oxide.saturate(), mask))
            .roughness(roughness.mix(scale.span(0.88, 0.66) + grain * 0.08, mask))
            .metallic(metallic * mask.ease(1.0, 0.45))
            .height((height + swelling * mask).saturate())
            .normal_strength(0.01)
            .extra("rust_mask", mask),
    )
}

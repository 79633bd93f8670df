//! Rain: puddles below a waterline, and darker, glossier ground above it.

use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("weathering:moisture");
    let level = g.unit("level", 0.35);
    let softness = g.float("softness", 0.05, 0.01..=1.0);
    let darkening = g.float("darkening", 2.5, 0.0..=8.0);
    let porosity = g.unit("porosity", 0.5);
    let Substrate { height, base_color, roughness } = g.substrate();
    let metallic = g.input("metallic", 0.0);
    let wet = g.node("wet", g.input("wet", 1.0).saturate());

    // Hollows fill quickly at first, and reach `level` when the surface is fully wet.
    let waterline = g.node("waterline", level * wet * (2.0 - wet));
    let shore = ((waterline - height) / softness + 1.0).saturate().smooth();
    let puddle = g.node("puddle", shore * wet.ramp(0.0, 0.25));

    // The film reflects light back into the pores, so the channels that absorb most lose most.
    let soaked = darkening * porosity * metallic.invert() * (wet * 0.8).mix(1.0, puddle);
    let color = base_color / (soaked * base_color.invert().saturate() + 1.0);
    let damp = roughness * (wet * porosity.span(0.65, 0.35)).invert();

    g.finish(
        PbrOutput::new()
            .base_color(color)
            .roughness(damp.mix(0.02, puddle))
            .metallic(metallic * puddle.invert())
            .height(height.max(waterline))
            .normal_strength(0.01)
            .extra("wet_mask", puddle),
    )
}

//! Faded tarmac, with dust, forking cracks and a darker repair.

use super::tarmac::{crack_net, rained_on, stray};
use crate::draft::*;

/// The signed distance in UV into a pothole's filling. The bake's seed moves it.
fn repair(g: &Draft, ragged: Wire) -> Wire {
    let place = |seed| value([1, 1], 1, 0.5, seed);
    let x = g.node("repair.x", ((across() + place(101)).fract() - 0.5).abs());
    let y = g.node("repair.y", ((down() + place(111)).fract() - 0.5).abs());
    let cut = SdfCombine::new(SdfOp::Intersect, x - 0.13, y - 0.17).smooth(0.03);
    g.node("repair", ragged.u() * 0.5 + ragged.v() * 0.3 - cut)
}

/// How far inside a crack a point is, in UV, and so negative on sound ground.
fn cracks(g: &Draft, cracking: Wire, ragged: Wire, chips: Wire) -> Wire {
    let fatigue = g.node("fatigue", perlin([2, 2], 2, 0.5, 121).ramp(0.33, 0.67));
    let trunk = g.node("trunk", crack_net([2, 2], ragged, 131) / 2.0);
    let branch = g.node("branch", crack_net([8, 8], ragged, 141) / 8.0);
    let gape = g.node("gape", value([32, 32], 2, 0.8, 151).remap([0.15, 0.85], [0.35, 1.3]) - chips * 0.25);
    // Branches start from a trunk, and taper away from it.
    let near =
        g.node("near", trunk.ramp(0.2, 0.0) * value([8, 8], 1, 0.5, 161).ramp(0.1, 0.7) * fatigue.span(0.5, 1.0));
    let trunks = fatigue.span(0.3, 1.0).contour(cracking * 1.25, 0.4) * gape * 0.003 - trunk;
    let branches = near.contour(cracking * 1.1, 0.45) * gape * 0.0026 - branch;
    g.node("split", trunks.max(branches))
}

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:asphalt");
    let cracking = g.unit("cracking", 0.6);
    let oxidation = g.unit("oxidation", 0.65);
    let wet = g.unit("wet", 0.0);

    let mix = g.layer("mix", Subgraph::new("substances:bitumen-aggregate"));
    let chips = mix.extra("aggregate");
    let ragged = g.node("ragged", stray(8, 5, 0.095, 171));
    let mottle = g.node("mottle", value([8, 8], 4, 0.8, 191));
    let repair = repair(&g, ragged);
    let patched = g.node("patched", (repair - chips * 0.002).ramp(-0.002, 0.002));
    let seam = g.node("seam", repair.abs().ramp(0.007, 0.001) * mottle.ramp(0.35, 0.6));
    let split = cracks(&g, cracking, ragged, chips);
    let crack = g.node("cracks", split.ramp(0.0, 0.0013) * patched.invert());

    let lie = g.node("lie", perlin([4, 4], 2, 0.5, 201).ramp(0.25, 0.75));
    let sound = g.node("sound", mix.height() + lie.span(-0.08, 0.32) + repair.ease(-0.004, 0.02) * 0.06 - seam * 0.05);
    let height = g.node("height", sound - crack * 0.2);

    // Sun greys the binder, and tyres draw dust out along the way that they travel.
    let bleach = g.node("bleach", mottle.remap([0.3, 0.7], [0.75, 1.0]) * patched.span(1.0, 0.68));
    let faded = g.node("faded", oxidation * bleach);
    let aged = g.node("aged", (mix.base_color() * 0.42).mix(mix.base_color() * [1.2, 1.17, 1.1] + 0.03, faded));
    let streaks = value([16, 2], 3, 0.7, 221).ramp(0.4, 0.85) * 0.3 + lie.ramp(0.4, 0.0) * 0.2;
    let dust = g.node("dust", streaks * chips.span(1.0, 0.35) * patched.span(1.0, 0.4));
    let oil =
        g.node("oil", g.spots("drips", [8, 8], 231).cones(0.25, mottle * 0.4 + chips * 0.1).ease(0.0, 0.35) * 0.45);
    let dark = g.node("dark", oil.max(seam * 0.55).max(crack * 0.86));
    let color = g.node("color", aged.mix([0.2, 0.178, 0.145], dust) * dark.invert());
    let roughness =
        g.node("roughness", (mix.roughness() + faded.span(-0.14, 0.04) - oil * 0.3).mix(0.97, dust.max(crack)));

    let output = rained_on(&g, [color, roughness, height], wet, 0.51);
    g.finish_at([2.0, 2.0], 20.0, output.occlusion(height.occlusion_at(0.01, 0.01)).extra("cracks", crack))
}

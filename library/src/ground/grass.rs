//! A tufted lawn with dry patches: a mat of short fibres, blades over it, and stragglers over those.

use super::growth::grow;
use crate::draft::*;

/// The tufts along a side.
const TUFTS: u16 = 16;
const STRAW: [f32; 3] = [0.4, 0.33, 0.12];

/// Where the lawn is thick, where it is dry, and which way it lies.
struct Sward {
    patches: Wire,
    mid: Wire,
    clumps: Wire,
    dry: Wire,
    lie: Wire,
    /// The way from the heart of the tuft, in cells.
    outward: Wire,
    /// The colour of a living blade.
    green: Wire,
}

fn sward(g: &Draft, lushness: Wire, dryness: Wire) -> Sward {
    let patches = g.node("patches", perlin([8, 8], 1, 0.5, 801).mix(value([4, 4], 1, 0.5, 806), 0.15).ramp(0.3, 0.7));
    let mid = g.node("mid", value([16, 16], 2, 0.7, 811).ramp(0.15, 0.85));
    let tufts = g.cells("tufts", TUFTS, 821);
    let clumps = tufts.distance().ease(0.85, 0.1) * tufts.id().span(0.3, 1.0);
    let thirst = patches.invert() * 0.36 + mid.invert() * 0.2 + value([256, 256], 1, 0.5, 831) * 0.5;
    let vigour = mid * 0.15 + patches * 0.15 + tufts.random(0) * 0.25 + value([256, 256], 1, 0.5, 861) * 0.45;
    // Every input of every layer reads these, so they are computed once.
    let ground = g.node("ground", Buffer::new(Combine::new(clumps, thirst, vigour)).resolution(512));
    let [x, y] = tufts.outward();
    let outward = g.node("outward", Buffer::new(vec2(x, y)).resolution(512));

    let clumps = g.node("clumps", ground.u());
    let dry = g.node("dry_mask", (ground.v() - clumps * 0.1).saturate().contour(dryness * 1.3, 0.3));
    // Blades fan out from the heart of their tuft, and all of them lie a little with the wind.
    let lie = g.node("lie", vec2(outward.u() + 0.12, outward.v() - 0.2));
    let vigour = expr(Decompose::new(ground, Channel::B)) * 0.7 + lushness * 0.35;
    let greens = [
        (0.25, [0.27, 0.26, 0.05]),
        (0.48, [0.18, 0.245, 0.035]),
        (0.66, [0.1, 0.195, 0.024]),
        (0.85, [0.045, 0.125, 0.025]),
    ];
    Sward { patches, mid, clumps, dry, lie, outward, green: g.node("green", vigour.colorize(&greens)) }
}

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:grass");
    let lushness = g.unit("lushness", 0.74);
    let tip_brightness = g.unit("tip_brightness", 0.66);
    let roughness = g.float("roughness", 0.91, 0.65..=1.0);
    let dryness = g.unit("dryness", 0.3);

    let Sward { patches, mid, clumps, dry, lie, outward, green } = sward(&g, lushness, dryness);
    let leaf = g.node("leaf", green.mix(STRAW, dry));
    let tip = g.node("tip", leaf * tip_brightness.colorize(&[(0.0, [0.8, 0.85, 0.8]), (1.0, [1.75, 1.55, 1.6])]));
    let grass = |count, seed| {
        StrandLayer::new()
            .count([count; 2])
            .seed(seed)
            .direction(lie)
            .roughness(roughness)
            .root_color(leaf)
            .tip_color(tip)
            .midpoint(0.3)
            .clump_count([64; 2])
            .clump_share(0.15)
            .clump_tips(0.3)
            .clump_tint(0.2)
    };
    let fibres = grass(256, 1)
        .per_cell(4)
        .length_metres(0.0168)
        .width_metres(0.0017)
        .segments(1)
        .density(lushness.span(0.25, 0.45))
        .root_color(leaf.mix([0.14, 0.11, 0.045], 0.5))
        .direction_variation(1.0)
        .length_variation(0.4)
        .lean(0.85)
        .lean_variation(0.5);
    // Roots are drawn towards the heart of their tuft, which the lean would leave bare.
    let gather = -0.34 / f32::from(TUFTS);
    let blades = grass(256, 2)
        .length_metres(0.04)
        .width_metres(0.0022)
        .segments(2)
        .density(lushness.span(0.15, 0.42) * clumps.span(0.7, 1.3))
        .width(1.55)
        .clump(vec2(outward.u() * gather, outward.v() * gather))
        .length(clumps.span(0.95, 1.5) * dry.span(1.0, 0.8))
        .direction_variation(0.42)
        .length_variation(0.5)
        .width_variation(0.3)
        .lean(0.5)
        .lean_variation(0.5)
        .bend(0.55)
        .bend_variation(0.5);
    let stragglers = grass(128, 3)
        .length_metres(0.04)
        .width_metres(0.0018)
        .segments(2)
        .density(lushness.span(0.08, 0.2))
        .length(1.7)
        .width(1.4)
        .tip_color(tip.mix(STRAW, value([128, 128], 1, 0.5, 871).ramp(0.62, 0.9)))
        .direction_variation(0.7)
        .length_variation(0.4)
        .lean(0.6)
        .lean_variation(0.4)
        .bend(0.5);
    let fibres = grow(&g, "fibres", fibres, 0.85);
    let blades = grow(&g, "blades", blades, 1.0);
    let stragglers = grow(&g, "stragglers", stragglers, 0.9);

    let bed_tone = g.node("bed_tone", (mid * 0.5 + value([256, 256], 2, 0.8, 881) * 0.5).saturate());
    let mat = g.node("mat", bed_tone * 0.08 + fibres.height.saturate() * 0.28);
    let canopy =
        g.node("canopy", (blades.height * blades.cover).max(stragglers.height * stragglers.cover).ramp(0.0, 1.25));
    let pile = g.node("pile", mat.max(canopy));
    let tip_mask = g.node("tip_mask", canopy.ramp(0.3, 0.8));
    let height = g.node("height", pile * 0.8 + patches * 0.1 + clumps * 0.1);

    let bed = leaf * bed_tone.span(0.15, 0.3);
    let under = g.node("under", bed.mix(fibres.color * fibres.height.span(0.18, 0.6), fibres.cover));
    let color = under.mix(blades.color * blades.height.remap([0.15, 0.95], [0.4, 1.35]), blades.cover).mix(
        stragglers.color * stragglers.height.remap([0.1, 0.8], [0.6, 1.2]),
        stragglers.cover * (stragglers.height - blades.height).ramp(-0.25, 0.0),
    );

    let output = PbrOutput::new()
        .base_color(color)
        .roughness(roughness - tip_mask * dry.span(0.25, 0.08))
        .metallic(0.0)
        .occlusion(height.occlusion_at(0.008, 0.012))
        .height(height);
    let extras = [
        ("patches", patches),
        ("mid", mid),
        ("clumps", clumps),
        ("bed_tone", bed_tone),
        ("dry_mask", dry),
        ("relief_cover", blades.cover),
        ("fibre_cover", fibres.cover),
        ("straggler_cover", stragglers.cover),
        ("relief_height", blades.height),
        ("pile", pile),
        ("mat", mat),
        ("canopy", canopy),
        ("tip_mask", tip_mask),
    ];
    g.finish_at([2.0, 2.0], 40.0, extras.into_iter().fold(output, |output, (name, wire)| output.extra(name, wire)))
}

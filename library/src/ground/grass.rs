//! A tufted lawn with dry patches: a mat of short fibres, blades over it, and stragglers over those.

use super::growth::grow;
use crate::draft::*;

/// Where the lawn is thick, where it is dry, and which way it lies.
struct Sward {
    patches: Wire,
    mid: Wire,
    clumps: Wire,
    dry: Wire,
    lie: Wire,
    /// The colour of a living blade.
    green: Wire,
}

fn sward(g: &Draft, lushness: Wire, dryness: Wire) -> Sward {
    let patches = g.node("patches", perlin([4, 4], 2, 0.8, 801).ramp(0.3, 0.7));
    let mid = g.node("mid", value([16, 16], 2, 0.7, 811).ramp(0.15, 0.85));
    let tufts = g.cells("tufts", 16, 821);
    let clumps = g.node("clumps", tufts.distance().ease(0.8, 0.05) * tufts.id().span(0.35, 1.0));
    let thirst = g.node(
        "thirst",
        (patches.invert() * 0.36 + mid.invert() * 0.24 + value([256, 256], 1, 0.5, 831) * 0.5 - clumps * 0.15)
            .saturate(),
    );
    let dry = g.node("dry_mask", thirst.contour(dryness * 1.4, 0.3));
    // Blades fan out from the heart of their tuft, and all of them lie a little with the wind.
    let [x, y] = tufts.outward();
    let wind = |seed| (value([8, 8], 1, 0.5, seed) - 0.42) * 0.8;
    let lie = g.node("lie", vec2(x + wind(841), y + wind(851)));
    let vigour = (mid * 0.25 + patches * 0.2 + tufts.random(0) * 0.2 + value([256, 256], 1, 0.5, 861) * 0.35) * 0.6
        + lushness * 0.4;
    let greens =
        [(0.2, [0.2, 0.2, 0.04]), (0.5, [0.16, 0.22, 0.035]), (0.7, [0.1, 0.185, 0.028]), (0.9, [0.055, 0.135, 0.03])];
    Sward { patches, mid, clumps, dry, lie, green: g.node("green", vigour.colorize(&greens)) }
}

const STRAW: [f32; 3] = [0.36, 0.285, 0.12];

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:grass");
    let lushness = g.unit("lushness", 0.74);
    let tip_brightness = g.unit("tip_brightness", 0.66);
    let roughness = g.float("roughness", 0.91, 0.65..=1.0);
    let dryness = g.unit("dryness", 0.3);

    let Sward { patches, mid, clumps, dry, lie, green } = sward(&g, lushness, dryness);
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
        .density(lushness.span(0.3, 0.6))
        .root_color(leaf.mix([0.14, 0.11, 0.045], 0.5))
        .direction_variation(1.0)
        .length_variation(0.4)
        .lean(0.85)
        .lean_variation(0.5);
    let blades = grass(256, 2)
        .length_metres(0.04)
        .width_metres(0.0022)
        .segments(2)
        .density(lushness.span(0.2, 0.55) * clumps.span(0.6, 1.5))
        .length(clumps.span(0.8, 1.3) * dry.span(1.0, 0.8))
        .direction_variation(0.3)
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
        .density(mid.span(0.1, 0.35))
        .length(1.4)
        .tip_color(tip.mix(STRAW, value([128, 128], 1, 0.5, 871).ramp(0.55, 0.8)))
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
        g.node("canopy", (blades.height * blades.cover).max(stragglers.height * stragglers.cover).ramp(0.0, 1.1));
    let pile = g.node("pile", mat.max(canopy));
    let tip_mask = g.node("tip_mask", canopy.ramp(0.3, 0.8));
    let height = g.node("height", pile * 0.8 + patches * 0.1 + clumps * 0.1);

    let bed = leaf * bed_tone.span(0.15, 0.3);
    let under = g.node("under", bed.mix(fibres.color * fibres.height.span(0.2, 0.7), fibres.cover));
    let color = under.mix(blades.color * blades.height.remap([0.1, 0.9], [0.4, 1.3]), blades.cover).mix(
        stragglers.color * stragglers.height.remap([0.1, 0.8], [0.6, 1.2]),
        stragglers.cover * (stragglers.height - blades.height).ramp(-0.25, 0.0),
    );

    let output = PbrOutput::new()
        .base_color(color)
        .roughness(roughness - tip_mask * dry.span(0.18, 0.05))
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

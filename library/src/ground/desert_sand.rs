//! Wind ripples that wander and fork, with patches of grit and a few pebbles.

use crate::draft::*;

/// The ripples' height from 0 to 1, and their phase in turns.
fn ripples(g: &Draft) -> [Wire; 2] {
    // Round each point where both noises are zero the angle gains a turn, so a crest forks there.
    let a = g.node("fork.a", perlin([8, 8], 1, 0.5, 601) - 0.43);
    let b = g.node("fork.b", perlin([8, 8], 1, 0.5, 611) - 0.47);
    let wander = perlin([2, 2], 1, 0.5, 621) * 4.5 + value([16, 16], 3, 0.35, 631) * 0.5;
    let phase = g.node("phase", down() * 32.0 + wander + b.atan2(a));
    let strength = g.node(
        "strength",
        (a * a + b * b).sqrt().ease(0.0, 0.07) * value([8, 8], 1, 0.5, 641).remap([0.0, 0.7], [0.5, 1.0]),
    );
    // A long slope faces the wind, and a short one lies behind the crest.
    let profile = phase.fract().curve(&[
        [0.0, 0.0],
        [0.08, 0.03],
        [0.35, 0.42],
        [0.6, 0.92],
        [0.67, 1.0],
        [0.74, 0.82],
        [0.9, 0.12],
        [1.0, 0.0],
    ]);
    [g.node("ripples", (profile - 0.45) * strength + 0.45), strength]
}

/// The domes of the stones of one size, from 0 to 1, and their colour.
fn stones(g: &Draft, name: &'static str, count: u16, share: Expr, seed: u32) -> [Wire; 2] {
    let (cells, g) = (g.cells(name, count, seed), g.scoped(name));
    let [along, athwart] = cells.turned();
    let radius = g.node("radius", cells.random(0).span(0.1, 0.3));
    let round = (along * along + athwart * athwart * 2.0).sqrt().max((along * 0.8 + athwart).abs());
    let dome = (1.0 - round / radius).min(cells.edge() * 8.0).saturate().sqrt() * share.at_least(cells.random(1));
    let rock =
        [(0.0, [0.1, 0.07, 0.055]), (0.5, [0.26, 0.16, 0.1]), (0.85, [0.36, 0.29, 0.22]), (1.0, [0.62, 0.56, 0.46])];
    [g.node("dome", dome), g.node("color", cells.id().colorize(&rock))]
}

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:desert-sand");
    let color = g.color("color", [0.55, 0.39, 0.22]);

    let [ripples, strength] = ripples(&g);
    let grain = g.node("grain", g.cells("grains", 512, 651).grains() * 0.5 + 0.5);
    let swell = g.node("swell", perlin([2, 4], 1, 0.5, 661).ramp(0.25, 0.75));
    let patches = g.node("patches", value([8, 8], 4, 0.6, 671));
    // The wind leaves what it cannot lift in the hollows that it scours.
    let scoured = g.node("scoured", (patches - swell * 0.2).ease(0.36, 0.62));
    let [grit, grit_color] = stones(&g, "grit", 256, scoured * ripples.span(1.3, 0.1) + 0.015, 681);
    let [pebbles, pebble_color] = stones(&g, "pebbles", 64, scoured * 0.1 + 0.004, 691);

    let sand = swell * 0.3 + ripples * scoured.span(0.42, 0.28) + grain * 0.01 + 0.05;
    let height = g.node("height", (sand + grit * 0.06).mix(swell * 0.3 + 0.58, pebbles));

    // Heavy, dark grains gather in the troughs.
    let sorting = ripples.colorize(&[(0.0, [0.8, 0.77, 0.76]), (0.45, [0.98, 0.97, 0.96]), (1.0, [1.08, 1.1, 1.13])]);
    let drift = patches.colorize(&[(0.3, [1.04, 1.06, 1.1]), (0.7, [0.95, 0.92, 0.88])]);
    let specks = grain.span(0.84, 1.16);
    let tone = g.node("tone", sorting * drift * specks * (scoured * strength).span(1.0, 0.92));
    let stony = g.node("stony", pebbles.ramp(0.15, 0.45));
    let color =
        (color * tone).mix(grit_color, grit.ramp(0.0, 0.5) * 0.85).mix(pebble_color * grain.span(0.85, 1.15), stony);

    let output = PbrOutput::new()
        .base_color(color.saturate())
        .roughness(grain.span(0.86, 0.97).mix(0.62, stony))
        .metallic(0.0)
        .occlusion(height.occlusion_at(0.0075, 0.014))
        .height(height);
    g.finish_at([4.0, 4.0], 30.0, output)
}

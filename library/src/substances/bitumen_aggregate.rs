//! Crushed stone rolled into black binder. Wear takes the binder off the tops of the chips.

use crate::draft::*;

const STONE: [(f32, [f32; 3]); 6] = [
    (0.0, [0.06, 0.062, 0.066]),
    (0.45, [0.105, 0.105, 0.107]),
    (0.65, [0.135, 0.122, 0.105]),
    (0.85, [0.165, 0.165, 0.165]),
    (0.96, [0.23, 0.205, 0.175]),
    (1.0, [0.38, 0.37, 0.345]),
];

struct Chips {
    mask: Wire,
    top: Wire,
    shade: Wire,
}

/// One grade of stone. Each chip is a cell, shrunk by up to `gap` and tilted.
fn chips(g: &Draft, name: &'static str, count: u16, gap: f32, seed: u32) -> Chips {
    let (cells, g) = (g.cells(name, count, seed), g.scoped(name));
    let [along, athwart] = cells.turned();
    let outline = cells.edge().min(0.42 - athwart.abs()).min(0.68 - cells.distance());
    let inside = g.node("inside", outline - cells.random(0).span(0.02, gap));
    let face = g.node("face", cells.random(1).span(0.55, 0.85) + along * 0.3);
    Chips {
        mask: g.node("mask", inside.ramp(0.0, 0.07)),
        top: g.node("top", (inside * 6.0).min(face).saturate()),
        shade: cells.id(),
    }
}

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("substances:bitumen-aggregate");
    let binder = g.color("binder", [0.064, 0.063, 0.061]);
    let wear = g.unit("wear", 0.7);

    let (coarse, fine) = (chips(&g, "coarse", 128, 0.24, 11), chips(&g, "fine", 256, 0.17, 21));
    let sand = g.node("sand", value([512, 512], 1, 0.5, 31));
    let top = g.node("top", coarse.top.max(fine.top * 0.7));
    let aggregate = g.node("aggregate", coarse.mask.max(fine.mask));

    // Where the mix was laid short of sand, the gaps between the chips stay open.
    let texture = g.node("texture", value([16, 16], 3, 0.8, 41).span(0.28, 0.72));
    let voids = g.node(
        "voids",
        (value([256, 256], 1, 0.5, 51).span(0.3, 0.7) + texture * 0.5).ease(0.77, 0.88) * top.ramp(0.5, 0.1),
    );
    let height = 0.45 + top * 0.1 + sand * 0.02 - voids * 0.11;

    let exposure = g.node("exposure", (top * 0.55 + texture * 0.5 + sand * 0.1).saturate());
    let worn = g.node("worn", exposure.contour(wear, 0.3) * aggregate);
    let stone = g
        .node("stone", fine.shade.mix(coarse.shade, coarse.mask.at_least(0.01)).colorize(&STONE) * sand.span(0.8, 1.2));
    let mastic = g.node("mastic", binder * (sand.span(0.5, 1.05) + top * 0.2) * voids.span(1.0, 0.35));

    let height = g.node("height", height);
    let output = PbrOutput::new()
        .base_color(mastic.mix(stone, worn).saturate())
        .roughness((sand.span(0.8, 0.92) + voids * 0.06).mix(top.span(0.84, 0.66), worn))
        .metallic(0.0)
        .occlusion(height.occlusion_at(0.01, 0.008))
        .height(height)
        .extra("aggregate", aggregate)
        .extra("wear", worn);
    g.finish_at([2.0, 2.0], 20.0, output)
}

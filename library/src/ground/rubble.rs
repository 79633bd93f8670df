//! Broken concrete, stone and brick in four sizes, half sunk in dust.

use crate::draft::*;

const METRES: f32 = 2.1;
const RELIEF_MM: f32 = 80.0;

/// Slate, concrete, mortar, sandstone and brick, in the shares that a fallen building has.
const MAKE: [(f32, [f32; 3]); 9] = [
    (0.0, [0.085, 0.088, 0.092]),
    (0.1, [0.17, 0.168, 0.16]),
    (0.5, [0.33, 0.32, 0.295]),
    (0.6, [0.48, 0.46, 0.41]),
    (0.62, [0.36, 0.3, 0.21]),
    (0.72, [0.25, 0.2, 0.14]),
    (0.73, [0.17, 0.058, 0.036]),
    (0.88, [0.3, 0.095, 0.048]),
    (1.0, [0.4, 0.17, 0.08]),
];

/// A grade of piece: its name, its cells, the share of them that are filled, and its least and greatest height.
type Grade = (&'static str, u16, f32, [f32; 2]);

const GRADES: [Grade; 6] = [
    ("grit", 128, 0.75, [0.06, 0.13]),
    ("gravel", 64, 0.8, [0.1, 0.22]),
    ("shards", 32, 0.85, [0.15, 0.32]),
    ("more_shards", 32, 0.45, [0.2, 0.38]),
    ("lumps", 16, 0.9, [0.26, 0.46]),
    ("blocks", 8, 0.62, [0.48, 0.68]),
];

/// The top of the heap so far: its height above the bed, its colour, and how much of it is a piece.
struct Heap {
    height: Wire,
    color: Wire,
    pieces: Wire,
}

/// Drops a grade on the heap. A piece is a turned block with two corners knocked off and a ridged, tilted top.
fn tip(g: &Draft, heap: Heap, (name, count, share, [low, high]): Grade, fracture: Wire, seed: u32) -> Heap {
    let (cells, g) = (g.cells(name, count, seed), g.scoped(name));
    let [along, athwart] = cells.turned();
    let size = g.node("size", cells.random(0).span(0.3, 0.52));
    let (slant, skew) = (g.node("slant", cells.random(1) - 0.5), g.node("skew", cells.random(2) - 0.5));
    let block = (size - (along + athwart * skew * 0.7).abs()).min(size * 0.68 - (athwart + along * slant * 0.4).abs());
    let corners =
        (size * (slant + 0.95) - along * 0.7 - athwart * 0.7).min(size * (skew + 1.05) + along * 0.8 - athwart * 0.6);
    // Ragged edges are a few millimetres deep at any size.
    let ragged = fracture * (f32::from(count).sqrt() * 0.03);
    let inside =
        g.node("inside", block.min(corners).min(cells.edge() - 0.025) + ragged - cells.random(3).at_least(share));

    let steep = (16.0 / f32::from(count)).sqrt();
    let face = g.node("face", (along * slant * 1.1 + athwart * skew * 1.6) * (steep * 0.55));
    let ridge = (along * skew * 2.0 + athwart * 0.8 - size * 0.15).max(0.0) * (steep * 0.6);
    let top = g.node("top", cells.random(4).span(low, high) + face - ridge + fracture * 0.045);
    let height = g.node("surface", top.min(inside * (steep * 3.6) + top * 0.35) * inside.ramp(-0.01, 0.015));
    let mask = g.node("mask", (height - heap.height).ramp(0.0, 0.025));
    Heap {
        height: g.node("height", heap.height.max(height)),
        color: g
            .node("color", heap.color.mix(cells.id().colorize(&MAKE) * inside.remap([0.02, 0.12], [1.15, 0.95]), mask)),
        pieces: g.node("pieces", heap.pieces.max(mask)),
    }
}

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:rubble");
    let dust = g.unit("dust", 0.6);

    let fracture = g.node("fracture", value([32, 32], 4, 0.62, 501) - 0.5);
    let grain =
        g.node("grain", g.cells("grains", 512, 511).grains() * 0.32 + value([256, 256], 1, 0.5, 516) * 0.36 + 0.32);
    let drifts = g.node("drifts", perlin([8, 8], 1, 0.5, 521).ramp(0.3, 0.7));
    let fines = g.node("fines", drifts * 0.12 + grain * 0.025 + fracture * 0.03 + 0.02);
    let bed = Heap {
        height: fines,
        color: g.node("earth", grain.span(0.6, 1.3) * [0.15, 0.13, 0.105]),
        pieces: g.node("bare", grain * 0.0),
    };
    let heap = GRADES.into_iter().zip(531..).fold(bed, |heap, (grade, seed)| tip(&g, heap, grade, fracture, seed));

    let swell = perlin([4, 4], 1, 0.5, 541).remap([0.2, 0.8], [0.0, 0.14]);
    let height = g.node("height", (heap.height * 0.92 + swell + grain * 0.012).saturate());
    let occlusion = g.node("occlusion", height.occlusion_at(RELIEF_MM / 1000.0 / METRES, 0.035));

    // Broken faces show their aggregate, and old mortar still clings to some.
    let speckle = grain.curve(&[[0.15, 0.62], [0.35, 0.97], [0.65, 1.03], [0.85, 1.3]]);
    let mortar = g.node(
        "mortar",
        (value([16, 16], 1, 0.5, 561) * 0.4 + fracture * 0.6 + grain * 0.1).ramp(0.35, 0.4) * heap.pieces * 0.7,
    );
    let broken = g.node("broken", heap.color.mix([0.38, 0.36, 0.315], mortar) * speckle * (fracture * 0.6 + 1.0));
    let settling = (heap.height - fines).ramp(0.4, 0.0) * 0.5 + drifts * 0.25 + grain * 0.15 - fracture * 0.3;
    let settled = g.node("settled", settling.saturate().contour(dust, 0.55) * 0.72 + dust * 0.17);
    let color =
        broken.mix(grain.span(0.62, 1.33) * [0.31, 0.275, 0.225], settled) * occlusion.remap([0.35, 0.95], [0.42, 1.0]);

    let output = PbrOutput::new()
        .base_color(color)
        .roughness(grain.span(0.76, 0.9).mix(0.98, settled))
        .metallic(0.0)
        .occlusion(occlusion)
        .height(height)
        .extra("pieces", heap.pieces)
        .extra("dust", settled);
    g.finish_at([METRES; 2], RELIEF_MM, output)
}

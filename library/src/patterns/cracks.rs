//! A network of cracks, with chamfered lips, cut into a level face.

use crate::draft::*;

const CELLS: u32 = 32;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("patterns:cracks");
    let width = g.float("width", 0.004, 0.0..=0.02);
    let depth = g.unit("depth", 0.35);
    let chamfer = g.float("chamfer", 0.012, 0.0..=0.05);
    let warp = g.float("warp", 0.03, 0.0..=0.1);
    let face_color = g.color("face_color", [0.42, 0.40, 0.37]);
    let crack_color = g.color("crack_color", [0.020, 0.018, 0.016]);
    let mask = g.node("mask", g.input("mask", 1.0).saturate());

    let wander = |seed| (value([32, 32], 3, 0.5, seed) - 0.5) * warp;
    let network = Voronoi::new().period(CELLS).seed(7700).output(VoronoiOutput::Edge);
    let distance = g.node("distance", network.warp(vec2(wander(7710), wander(7720)), 0.8) / CELLS as f32);
    // Some stretches gape, and others have barely opened.
    let gape = g.node("gape", value([8, 8], 3, 0.7, 7730).remap([0.3, 0.7], [0.25, 1.0]));
    let within = |reach: Expr| (distance / reach.max(1e-6)).invert().saturate();
    let crack = g.node("crack", within(width * gape * 0.7).ease(0.0, 0.6) * mask);
    let lip = g.node("lip", within((width * 0.7 + chamfer * 0.5) * gape) * mask);
    let face = face_color * value([128, 128], 2, 0.8, 7740).span(0.92, 1.08) * lip.span(1.0, 0.85);

    g.finish(
        PbrOutput::new()
            .base_color(face.saturate().mix(crack_color, crack))
            .roughness(crack.span(0.8, 0.95))
            .height((0.9 - depth * crack.mix(lip * lip, 0.4)).max(0.0))
            .normal_strength(0.01)
            .extra("crack_mask", crack),
    )
}

//! Soot that rain has washed down from a source.

use crate::draft::*;

/// How far a source of 1 runs, in UV.
const REACH: f32 = 0.6;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("weathering:streaks");
    let amount = g.unit("amount", 0.6);
    let softness = g.float("softness", 0.5, 0.01..=1.0);
    let opacity = g.unit("opacity", 0.85);
    let color = g.color("color", [0.014, 0.013, 0.012]);
    let streak_roughness = g.unit("streak_roughness", 0.88);
    let base_color = g.color_input("base_color", [0.5; 3]);
    let roughness = g.input("roughness", 0.8);
    let source = g.input("source", 1.0);
    let bias = g.input("bias", 1.0);

    // Water keeps to the paths that it has already wetted: broad curtains, with thin runnels in them.
    let curtains = value([16, 2], 3, 0.7, 7300).ramp(0.28, 0.72);
    let runnels = value([128, 4], 3, 0.7, 7310).ramp(0.26, 0.74);
    let blotches = value([64, 32], 3, 0.8, 7320).ramp(0.25, 0.75);
    let dry = g.node("dry", curtains * 0.36 + runnels * 0.26 + blotches * 0.1);
    let run = run_down(&g, source);
    let carried = g.node("carried", (run - dry + 0.1).min(run * 4.0).saturate());
    let mask = g.node("mask", carried.contour(amount, softness) * bias.saturate());
    let cover = g.node("cover", mask * opacity);

    g.finish(
        PbrOutput::new()
            .base_color(base_color.mix(color, cover))
            .roughness(roughness.mix(streak_roughness, cover))
            .extra("mask", mask),
    )
}

/// The strongest source above each point, less what it loses on the way down.
///
/// A blur would also run upward, and wrap. This takes four passes, each of which looks up in strides as long as
/// all that the pass before it covered.
fn run_down(g: &Draft, source: Wire) -> Wire {
    let v = g.node("v", down());
    let source = g.node("source", source.saturate());
    let mut run = source;
    for (scope, stride, taps) in [("drip", 1, 3), ("trickle", 4, 3), ("runnel", 16, 3), ("curtain", 64, 4)] {
        let g = g.scoped(scope);
        let above = g.node("above", Buffer::new(run));
        let look_up = |tap: u16| {
            let drop = f32::from(tap * stride) / 512.0;
            (expr(Transform::new(above).translate(0.0, -drop)) - drop / REACH) * v.at_least(drop + 1.0 / 4096.0)
        };
        run = g.node("run", (2..=taps).map(look_up).fold(above.max(look_up(1)), Field::max));
    }
    // Runs die out before the bottom edge, where they would end in a line.
    g.node("run", (run * v.ease(1.0, 0.85)).max(source))
}

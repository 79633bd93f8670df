//! Two lanes between dusty shoulders, running down the image.

use super::tarmac::{crack_net, rained_on, stray};
use crate::draft::*;

const METRES: f32 = 12.0;
/// Distances from the centre line, in metres.
const LANE_MIDDLE: f32 = 2.2;
const EDGE_LINE: f32 = 4.5;

/// Edge lines, and centre dashes 3 m long, worn off where the surface stands proud.
fn markings(g: &Draft, side: Wire, wear: Wire, grit: Wire) -> Wire {
    let gap = ((down() * 2.0).fract() - 0.5).abs() * (METRES / 2.0) - 1.5;
    let outside = g.node("outside", (side - 0.075).max(gap).min((side - EDGE_LINE).abs() - 0.085));
    let scuff = g.node("scuff", (value([64, 32], 3, 0.85, 301).ramp(0.2, 0.8) * 0.65 + grit * 0.35).saturate());
    g.node(
        "paint",
        (outside + (grit - 0.5) * 0.012).ramp(0.008, -0.008)
            * scuff.contour(wear.span(0.12, 0.8), 0.35).span(1.0, 0.08),
    )
}

/// Bands of tar over the joint between the lanes and over frost cracks, and the crazing that came since.
fn cracks(g: &Draft, x: Wire, wear: Wire, tracks: Wire) -> [Wire; 2] {
    let ragged = g.node("ragged", stray(16, 4, 0.03, 311));
    let joint = (x - 0.34 + ragged.u() * 9.0).abs();
    // One frost crack crosses each half of the repeat, and dies out where the road is sound.
    let drift = value([4, 2], 2, 0.5, 331) * 0.55 + ragged.v() * 3.2;
    let frost = ((down() * 2.0 + drift).fract() - 0.5).abs() * (METRES / 2.0);
    let age = g.node("age", value([4, 4], 2, 0.3, 341).ramp(0.1, 0.8));
    let band = value([64, 64], 1, 0.5, 351).span(0.028, 0.05);
    let sealed = g.node("sealed", (age.contour(wear * 1.5, 0.1) * band - frost.min(joint)).ramp(0.0, 0.016));
    let fatigue = g.node("fatigue", value([8, 4], 2, 0.5, 361).ramp(0.15, 0.75) * tracks.span(0.5, 1.0));
    let crazing = g.node("crazing", crack_net([64, 32], ragged, 371).ramp(0.065, 0.01) * 0.8);
    [sealed, g.node("cracks", fatigue.contour(wear, 0.35) * crazing * sealed.invert())]
}

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:road");
    let wear = g.unit("wear", 0.45);
    let wet = g.unit("wet", 0.0);

    let x = g.node("x", (across() - 0.5) * METRES);
    let side = g.node("side", x.abs());
    let off_lane = g.node("off_lane", (side - LANE_MIDDLE + (value([4, 4], 1, 0.5, 381) - 0.5) * 0.25).abs());
    let tracks = g.node("tracks", (off_lane - 0.85).abs().ease(0.62, 0.05));
    let streaks = g.node("streaks", value([64, 4], 3, 0.8, 391).ramp(0.2, 0.8));
    let blotches = g.node("blotches", value([16, 8], 4, 0.8, 401).ramp(0.25, 0.75));
    let grit =
        g.node("grit", g.cells("stones", 512, 411).grains() * 0.3 + value([256, 256], 1, 0.5, 421) * 0.16 + 0.32);

    let paint = markings(&g, side, wear, grit);
    let [sealed, cracks] = cracks(&g, x, wear, tracks);
    let shoulder = g.node("shoulder", (side - EDGE_LINE - 0.3).ramp(-0.012, 0.012));
    let dust = g.node("dust", (side + blotches * 0.9 + streaks * 0.35 + grit * 0.7).ease(5.7, 7.4) * 0.75);
    let spots = g.spots("drips", [64, 32], 431).cones(0.4, grit * 0.4).ramp(0.0, 0.3);
    let oil =
        g.node("oil", off_lane.ease(0.6, 0.0) * (streaks * 0.35 + blotches * 0.3 + spots * 0.5) * wear.span(0.25, 0.8));
    let polish = g.node("polish", tracks * streaks.span(0.55, 1.0) * wear.span(0.3, 1.0));

    let tone = grit.span(0.55, 1.75) * blotches.span(0.86, 1.14) * streaks.span(0.93, 1.07) * shoulder.span(1.0, 1.16);
    let tarmac = g.node(
        "tarmac",
        wear.colorize(&[(0.0, [0.036, 0.036, 0.038]), (1.0, [0.095, 0.093, 0.09])]) * tone * polish.span(1.0, 1.45),
    );
    let white = blotches.mix(grit, 0.5).colorize(&[(0.1, [0.5, 0.485, 0.44]), (0.7, [0.74, 0.73, 0.69])]);
    let marked = g
        .node("marked", (tarmac * oil.invert()).mix(grit.span(0.6, 1.5) * [0.19, 0.165, 0.13], dust).mix(white, paint));
    let color = g.node("color", (marked * cracks.span(1.0, 0.25)).mix([0.02, 0.02, 0.021], sealed * 0.95));
    let bare = grit.span(0.92, 0.82) - polish * 0.18 - oil * 0.3;
    let roughness = g.node("roughness", bare.mix(0.96, dust).mix(0.62, paint).mix(0.55, sealed));

    let lie = g.node("lie", perlin([8, 4], 2, 0.5, 441).remap([0.25, 0.75], [0.42, 0.68]) - side.ease(4.0, 6.0) * 0.07);
    let ruts = tracks * wear.span(0.1, 0.2);
    let height =
        g.node("height", lie - ruts + grit * sealed.span(0.09, 0.02) + paint * 0.04 + sealed * 0.07 - cracks * 0.14);

    let output = rained_on(&g, [color, roughness, height], wet, 0.48);
    g.finish_at([METRES; 2], 40.0, output.occlusion(height.occlusion_at(0.04 / METRES, 0.005)))
}

//! Cushions of short upright moss that have run together over dark soil.

use super::growth::grow;
use crate::draft::*;

/// Domes from 0 to 1, with creases between them.
fn domes(period: u32, stray: Wire, seed: u32) -> Expr {
    let cells = Voronoi::new().period(period).seed(seed);
    let crease = cells.clone().output(VoronoiOutput::Edge).curve(&[[0.0, 0.45], [0.07, 0.8], [0.2, 1.0]]);
    (cells.curve(&[[0.0, 1.0], [0.25, 0.88], [0.55, 0.45], [0.85, 0.0]]) * crease).warp(stray, 0.05)
}

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:moss-carpet");
    let lushness = g.unit("lushness", 0.82);
    let tip_brightness = g.unit("tip_brightness", 0.55);

    let stray = g.node("stray", vec2(value([16, 16], 3, 0.6, 901), value([16, 16], 3, 0.6, 911)));
    let sizes = value([8, 8], 1, 0.5, 926);
    let cushions = g.node(
        "cushions",
        Buffer::new(
            (domes(8, stray, 916) * 0.85).max(domes(16, stray, 921) * sizes.span(0.45, 0.85))
                + domes(32, stray, 931) * 0.22,
        )
        .resolution(512),
    );
    let shelter = g.node("shelter", value([8, 8], 2, 0.65, 941).ramp(0.15, 0.85));
    let crumbs = g.node("crumbs", value([128, 128], 2, 0.8, 951));
    let habitat = g.node("habitat", (cushions * 0.55 + shelter * 0.35 + crumbs * 0.16).saturate());
    let moss = g.node("moss_mask", habitat.contour(lushness.span(0.3, 0.78), 0.1));

    // Crowns are young and yellow, and the shaded creases between them are old and dark.
    let age = g.node("age", cushions * 0.6 + value([16, 16], 1, 0.5, 961) * 0.3 + crumbs * 0.15);
    let greens = [
        (0.1, [0.022, 0.04, 0.008]),
        (0.38, [0.05, 0.105, 0.01]),
        (0.62, [0.12, 0.2, 0.014]),
        (0.88, [0.25, 0.3, 0.025]),
    ];
    let browned =
        g.node("browned", (value([16, 16], 2, 0.7, 971) - shelter * 0.2 + crumbs * 0.3).ease(0.62, 0.9) * 0.6);
    let leaf = g.node("leaf", age.colorize(&greens).mix([0.13, 0.095, 0.025], browned));
    let shoots = StrandLayer::new()
        .count([256; 2])
        .per_cell(2)
        .seed(1)
        .length_metres(0.009)
        .width_metres(0.0012)
        .profile(StrandProfile::Fibre)
        .segments(1)
        .density(moss)
        .direction([1.0, 0.0])
        .direction_variation(1.0)
        .lean(0.55)
        .width(1.25)
        .lean_variation(0.7)
        .length_variation(0.55)
        .width_variation(0.2)
        .taper(0.6)
        .root_color(leaf * 0.7)
        .tip_color(leaf * tip_brightness.colorize(&[(0.0, [0.9, 0.95, 0.9]), (1.0, [2.2, 1.9, 1.8])]))
        .roughness(0.92)
        .clump_count([96; 2])
        .clump_share(0.35)
        .clump_tips(0.3)
        .clump_tint(0.3);
    let shoots = grow(&g, "shoots", shoots, 0.55);
    let pile = g.node("pile", shoots.height * shoots.cover);

    let needles = g.node("needles", Scratches::new().count(256).length(0.035).width(0.0014).seed(981));
    let litter = g.node("litter", needles * cushions.ramp(0.75, 0.5));
    let soil =
        crumbs.colorize(&[(0.2, [0.014, 0.01, 0.007]), (0.6, [0.04, 0.028, 0.017]), (0.85, [0.085, 0.065, 0.042])]);
    let color = (soil * (g.cells("grit", 256, 991).grains() * 0.7 + 1.0))
        .mix(leaf * 0.45, moss)
        .mix(shoots.color * shoots.height.span(0.5, 1.35), shoots.cover)
        .mix(crumbs.span(0.5, 1.4) * [0.15, 0.09, 0.04], litter);
    let height =
        g.node("height", (crumbs * 0.12 + cushions * moss.span(0.3, 0.62) + pile.max(litter) * 0.25).saturate());

    let output = PbrOutput::new()
        .base_color(color)
        .roughness(crumbs.span(0.7, 0.9).mix(pile.span(0.98, 0.88), moss))
        .metallic(0.0)
        .occlusion(height.occlusion_at(0.012, 0.02))
        .height(height)
        .extra("moss_mask", moss)
        .extra("shelter", shelter)
        .extra("shoot_cover", shoots.cover)
        .extra("pile", pile);
    g.finish_at([2.0, 2.0], 9.0, output)
}

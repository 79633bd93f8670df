//! Enamel on steel, chipped through its primer. `profile` presses a shape into the sheet, whose edges wear first.

use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:painted-metal");
    let color = g.color("color", [0.60, 0.022, 0.015]);
    let wear = g.unit("wear", 0.55);
    let profile = g.input("profile", 0.5);
    let wear = g.node("worn", (wear * g.input("wear_bias", 1.0)).saturate());
    let loss_bias = g.input("loss_bias", 0.0);
    let steel = g.layer("steel", Subgraph::new("substances:steel"));

    let dents = g.node("dents", perlin([4, 4], 1, 0.5, 8100) - 0.5);
    let sheet = g.node("sheet", (profile + dents * 0.2).saturate());
    // At full amount and softness, the mask is how exposed each place is.
    let full = ParamValue::Float(1.0);
    let edges = Subgraph::new("weathering:edge_wear").param("amount", full).param("softness", full);
    let exposure = g.layer("edges", edges.input("height", profile)).extra("mask");
    let flakes = g.node("flakes", value([16, 16], 4, 0.6, 8110).ramp(0.3, 0.8));
    let scrapes = Scratches::new().count(36).length(0.26).width(0.0025).angle(-15.0).angle_spread(40.0).seed(8120);
    let scraped = expr(scrapes) * value([16, 16], 1, 0.5, 8130).ramp(0.2, 0.9) * 0.42;
    let blows = g.node("blows", (exposure * 0.55 + flakes * 0.62 + scraped).min(1.0));
    let damage = g.node("damage", blows + wear.sqrt() * 0.56 - 1.0);
    let loss = g.node("loss", (damage.ramp(0.0, 0.02) + loss_bias).saturate());
    let bare = g.node("bare", (damage.ramp(0.09, 0.11) + loss_bias).saturate());

    let grime = g.node("grime", value([8, 2], 5, 0.8, 8140).ramp(0.38, 0.74) * wear);
    let chalked = g.node("chalked", flakes * wear);
    let enamel = color.mix(color * 0.8 + 0.07, chalked * 0.5) * grime.span(1.0, 0.5);
    let coat = |name, under: &Layer, paint: Wire, loss: Wire, roughness: f32| {
        let film = under.wired_into("weathering:paint_film").input("paint_color", paint).input("loss_mask", loss);
        let film = film.param("paint_roughness", ParamValue::Float(roughness));
        g.layer(name, film.param("thickness", ParamValue::Float(0.014)))
    };
    let primed = coat("primed", &steel, g.node("primer", flakes.span(0.7, 1.2) * [0.05, 0.04, 0.037]), bare, 0.7);
    let painted = coat("painted", &primed, g.node("enamel", enamel), loss, 0.24);
    let orange_peel = value([256, 256], 1, 0.5, 8150) * 0.004;

    g.finish_at(
        [2.0; 2],
        20.0,
        painted
            .surface()
            .roughness(painted.roughness() + (chalked * 0.25 + grime * 0.3) * loss.invert())
            .occlusion(profile.occlusion_at(0.01, 0.02))
            .height((sheet + painted.height() + orange_peel - 0.53).saturate())
            .extra("loss", loss),
    )
}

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

    let sheet = profile + (perlin([8, 8], 1, 0.5, 8100) - 0.5) * 0.2;
    // At full amount and softness, the mask is how exposed each place is.
    let full = ParamValue::Float(1.0);
    let edges = Subgraph::new("weathering:edge_wear").param("amount", full).param("softness", full);
    let exposure = g.layer("edges", edges.input("height", profile)).extra("mask");
    let flakes = value([16, 16], 4, 0.6, 8110).ramp(0.3, 0.8);
    let scrapes = Scratches::new().count(36).length(0.26).width(0.0025).angle(-15.0).angle_spread(40.0).seed(8120);
    let scraped = expr(scrapes) * value([16, 16], 1, 0.5, 8130).ramp(0.2, 0.9) * 0.42;
    // Both the height and the maps need this, so a plane halves its cost.
    let blows = g.node("blows", Buffer::new((exposure * 0.55 + flakes * 0.62 + scraped).min(1.0)));
    let damage = g.node("damage", blows + wear.sqrt() * 0.58 - 1.0);
    let loss = g.node("loss", (damage.ramp(0.0, 0.02) + loss_bias).saturate());
    let bare = g.node("bare", (damage.ramp(0.11, 0.13) + loss_bias).saturate());

    let grime = g.node("grime", value([8, 2], 5, 0.8, 8140).ramp(0.38, 0.74) * wear);
    let chalked = g.node("chalked", blows.ramp(0.1, 0.6) * wear);
    // Dirt works in under the paint around a chip.
    let bruised = damage.ease(-0.14, 0.02) * wear.ramp(0.0, 0.3);
    let enamel = color.mix(color * 0.8 + 0.04, chalked * 0.4) * grime.span(1.0, 0.4) * bruised.span(1.0, 0.6);
    let coat = |name, under: &Layer, paint: Wire, loss: Wire, roughness: f32| {
        let film = under.wired_into("weathering:paint_film").input("paint_color", paint).input("loss_mask", loss);
        let film = film.param("paint_roughness", ParamValue::Float(roughness));
        g.layer(name, film.param("thickness", ParamValue::Float(0.025)))
    };
    let primed = coat("primed", &steel, g.node("primer", blows.span(0.5, 1.4) * [0.045, 0.03, 0.024]), bare, 0.7);
    let painted = coat("painted", &primed, g.node("enamel", enamel), loss, 0.17);
    let orange_peel = value([128, 128], 1, 0.5, 8150) * 0.012;

    g.finish_at(
        [2.0; 2],
        20.0,
        painted
            .surface()
            .roughness(painted.roughness() + (chalked * 0.25 + grime * 0.3) * loss.invert())
            .occlusion(profile.occlusion_at(0.01, 0.02))
            .height((sheet + painted.height() + orange_peel - 0.55).saturate())
            .extra("loss", loss),
    )
}

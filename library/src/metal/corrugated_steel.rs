//! Painted corrugated sheets, lapped below a row of screws. The paint tears downward, and rust follows it.

use crate::draft::*;

/// Where each sheet's lower edge lies over the next.
const LAP: f32 = 0.31;

/// What rusty water leaves of the paint's colour.
const STAIN: [(f32, [f32; 3]); 3] = [(0.0, [1.0; 3]), (0.5, [1.0, 0.62, 0.38]), (1.0, [0.8, 0.22, 0.06])];

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:corrugated-steel");
    let age = g.unit("age", 0.55);
    let layout = g.layer("layout", Subgraph::new("layouts:corrugation"));
    let (wave, washers) = (layout.extra("mask"), layout.extra("washers"));

    let down_sheet = g.node("down_sheet", (down() - LAP).fract());
    let lap_shadow = g.node("lap_shadow", down_sheet.ease(0.009, 0.002));
    let near_lap = down_sheet.ramp(0.85, 1.0).pow(2.0) + down_sheet.ramp(0.2, 0.0).pow(2.0) * 0.5;
    let runs = g.node("runs", value([64, 4], 3, 0.75, 8200).ramp(0.27, 0.73));
    let drips = g.node("drips", screw_drips(&g, runs));
    let tears = g.node("tears", value([16, 4], 4, 0.7, 8210).ramp(0.3, 0.76));
    let flecks = value([64, 32], 4, 0.75, 8220).ramp(0.36, 0.76);
    let weakness = tears * 0.52 + flecks * 0.25 + wave * 0.07 + near_lap * 0.27 + drips * 0.25 - washers * 0.3;
    let decay = weakness.min(1.0) + age.sqrt() * 0.7 - 1.0;
    let seed = g.node("seed", Buffer::new((decay * 1.6 + 0.45).saturate()));

    let rust = g.layer(
        "rust",
        Subgraph::new("weathering:rust")
            .param("spread", ParamValue::Float(0.004))
            .param("blister", ParamValue::Float(0.025))
            .param("pitting", ParamValue::Float(0.06))
            .input("seed_mask", seed)
            .input("base_color", g.node("zinc", runs.span(0.8, 1.1) * [0.5, 0.505, 0.51]))
            .input("roughness", 0.55)
            .input("metallic", 1.0)
            .input("height", g.node("sheet", layout.extra("profile") * 0.9 + down_sheet * 0.04)),
    );

    let stain = (seed.ease(0.0, 0.5) * runs.span(0.15, 0.75)).max(drips.sqrt()) * age.ramp(0.0, 0.5);
    let faded = [0.2, 0.36, 0.48].mix([0.36, 0.5, 0.57], (wave * 0.4 + runs * 0.6) * age.span(0.3, 1.0));
    let paint = g.node("paint", faded * stain.colorize(&STAIN));
    let loss = g.node("loss", seed.ramp(0.45, 0.48).max(washers));
    let film = rust.wired_into("weathering:paint_film").param("paint_roughness", ParamValue::Float(0.5));
    let painted = g.layer("painted", film.input("paint_color", paint).input("loss_mask", loss));

    // A rubber seal shows around each washer.
    let seal = (washers * washers.invert() * 4.0).sqrt();

    g.finish_at(
        [1.2; 2],
        20.0,
        painted
            .surface()
            .base_color(painted.base_color() * lap_shadow.max(seal).span(1.0, 0.3))
            .occlusion(painted.height().remap([0.0, 0.6], [0.7, 1.0]) * lap_shadow.span(1.0, 0.4))
            .extra("seed", seed),
    )
}

/// The tongue of rust below each screw, some long and some hardly begun.
fn screw_drips(g: &Draft, runs: Wire) -> Expr {
    let below = g.node("below_screw", (down() * 2.0 - 0.47).fract());
    let screw = Transform::new(cell_ids([8, 2], 8230)).translate(0.0, -0.235);
    let left = g.node("drip_left", (below / screw.span(0.1, 0.8)).invert().saturate());
    let aside = ((across() * 8.0).fract() - 0.25).abs() / left.span(0.04, 0.14);
    aside.ease(1.0, 0.1) * left * runs.span(0.7, 1.0) * below.ramp(0.0, 0.03)
}

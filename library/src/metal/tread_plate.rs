//! Floor plate with raised lugs, whose tops are polished by boots while rust and dirt gather between them.

use super::film::rust_over_film;
use crate::draft::*;

/// The lugs in each row. The rows lean left and right in turn, and there are twice as many of them.
const LUGS: f32 = 16.0;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:tread-plate");
    let rust = g.unit("rust", 0.25);
    let steel = g.layer("steel", Subgraph::new("substances:steel"));

    let inset = g.node("inset", lugs(&g.scoped("falling"), 0.0, 1.0).max(lugs(&g.scoped("rising"), 0.5, -1.0)));
    let lug = g.node("lug", inset.ease(-0.035, 0.1));
    let top = g.node("top", inset.ease(0.02, 0.09));
    let foot = g.node("foot", inset.ease(-0.22, -0.02) * top.invert());

    let damp = g.node("damp", value([8, 8], 6, 0.85, 8300).ramp(0.33, 0.67));
    let weakness = (damp * 0.7 + foot * 0.3) * top.span(1.0, 0.15);
    let seed = g.node("seed", Buffer::new((weakness * 0.72 + rust.sqrt() * 0.7 - 0.37).saturate()));
    let film = g.node("film", seed.ramp(0.12, 0.6) * rust.ramp(0.0, 0.15) * top.span(1.0, 0.3));
    let dirt = g.node("dirt", foot.span(0.35, 0.8) * top.invert());
    let dulled = steel.base_color() * 1.0.mix([0.8, 0.79, 0.78], dirt) * top.span(1.22, 1.55);

    let plate = g.layer(
        "plate",
        rust_over_film(&g, dulled, steel.roughness() + dirt * 0.12 - top * 0.06, film)
            .param("spread", ParamValue::Float(0.003))
            .param("edge_color", ParamValue::Color([0.13, 0.05, 0.021]))
            .input("seed_mask", seed)
            .input("height", g.node("pressed", steel.height() + lug * 0.55 - 0.3)),
    );

    g.finish_at([1.0; 2], 4.0, plate.surface().occlusion(foot.span(1.0, 0.75)))
}

/// How far inside a lens each point is, for the lugs that lean one way. Each points at the middle of a lug that
/// leans the other way, and the unit is the distance between the two.
fn lugs(g: &Draft, shift: f32, lean: f32) -> Expr {
    let x = g.node("x", (across() * LUGS + shift).fract() - 0.5);
    let y = g.node("y", ((down() * LUGS + shift).fract() - 0.5) * lean);
    let along = g.node("along", (x + y) / 0.62);
    (along * along).invert() * 0.155 - (x - y).abs()
}

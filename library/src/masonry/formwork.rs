//! What the two concrete walls share.

use crate::draft::*;

/// `substances:cast-cement` in a grey of ½, for a caller to tint with its own parameter.
pub(super) fn grey_cement(g: &Draft, id: impl Into<Input>, pores: f32) -> Layer {
    let cement = Subgraph::new("substances:cast-cement")
        .param("color", ParamValue::Color([0.5; 3]))
        .param("pores", ParamValue::Float(pores));
    g.layer("cement", cement.input("unit_id", id))
}

/// The conical holes left by the rods that held the two sides of the form together.
pub(super) struct Ties {
    pub id: Wire,
    /// 1 inside a hole.
    pub mask: Wire,
    /// From 0 at the rim to 1 in the rod's bore.
    pub depth: Wire,
    /// The ring of paste that leaked round the cone.
    pub halo: Wire,
    /// The track of the water that drips from it.
    pub drip: Wire,
}

impl Ties {
    /// A square grid of `count` holes a side. `ragged` is a noise about 0.
    pub fn new(g: &Draft, count: u32, tile_mm: f32, ragged: Wire) -> Self {
        let (g, pitch) = (g.scoped("tie"), tile_mm / count as f32);
        let id = g.node("id", cell_ids([count; 2], 600));
        let from_centre = |at: Expr, nth| ((at * count as f32).fract() - 0.5) * pitch + id.stray(nth, 3.0);
        let (x, y) = (g.node("x", from_centre(across(), 0)), g.node("y", from_centre(down(), 1)));
        let radius = g.node("radius", x.hypot(y));
        let rim = g.node("rim", radius + ragged * id.roll(2) * 10.0);
        let fading = g.node("fading", (1.0 - y / id.roll(3).span(0.1 * pitch, 0.48 * pitch)).saturate());
        let track = (x + ragged * 20.0).abs() / fading.span(5.0, 17.0);
        Self {
            id,
            mask: g.node("mask", rim.ease(21.0, 17.0)),
            depth: g.node("depth", rim.ease(22.0, 13.0) * 0.65 + radius.ease(10.0, 6.0) * 0.35),
            halo: g.node("halo", (radius + ragged * 70.0).ease(52.0, 18.0) * id.roll(4)),
            drip: g.node("drip", track.ease(1.2, 0.2) * fading * y.ramp(0.0, 15.0)),
        }
    }
}

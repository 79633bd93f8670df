//! Flat-sawn softwood, with the grain along u. Lengths are in millimetres.
//!
//! Each board is a slice through the rings of its own log. Its face passes near the pith, and the
//! arches come where that distance changes.

use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("substances:timber");
    let repeat = g.float("repeat", 1.3, 0.1..=8.0);
    let board_width = g.float("board_width", 0.1625, 0.02..=1.0);
    let early_color = g.color("early_color", [0.2, 0.1, 0.027]);
    let late_color = g.color("late_color", [0.066, 0.028, 0.0075]);
    let knot_color = g.color("knot_color", [0.024, 0.01, 0.003]);
    let knots = g.unit("knots", 0.75);
    let tone = g.float("tone", 0.4, 0.0..=0.5);

    let board = Board::new(&g, repeat, board_width);
    let id = board.id;
    let ripple = g.node("ripple", value([32, 64], 1, 0.5, 700) * 0.5 - 0.25);
    // A wave of a noise has finer detail than the noise's lattice.
    let cells = (value([32, 512], 1, 0.5, 731) * 2.0).sin();
    let fibre = g.node("fibre", value([16, 512], 1, 0.5, 730) * 0.64 + cells * 0.18 + 0.18);
    let [large, small] = [("large", 0, 19.0), ("small", 30, 10.0)].map(|(name, lot, radius)| {
        let g = g.scoped(name);
        Knot::new(&g, &board, g.node("id", id.roll(lot)), knots, ripple * 7.0 + radius)
    });
    let knot = g.node("knots", large.core.max(small.core));
    let rims = g.node("knot_rims", large.rim.max(small.rim));
    let swell = g.node("swell", large.swell + small.swell);

    let drift = g.node("drift", id.own(perlin([2, 8], 2, 0.4, 710)) - 0.5);
    let lengthwise = value([2, 64], 2, 0.3, 720).warp(vec2(id.roll(1), id.roll(2) - down()), 1.0);
    let sideways = g.node("sideways", board.y - large.parting - small.parting + id.stray(3, 52.0) + drift * 26.0);
    let taper = (board.along - 0.5) * board.length * board.taper * 0.001;
    let depth = g.node(
        "depth",
        lengthwise * board.taper.abs().remap([0.0, 10.0], [40.0, 22.0]) + id.roll(4).span(25.0, 75.0) + taper,
    );
    let radius = g.node("radius", sideways.hypot(depth));
    let age = g.node("age", (radius + swell + ripple * 1.6 + fibre * 0.9) / id.roll(5).span(4.2, 7.0));
    // Good years and lean ones.
    let years = g.node("years", age + (age * 0.17 + id).sin() * 0.36 + (age * 0.41).sin() * 0.12);
    let season = years.fract().curve(&[[0.0, 0.0], [0.45, 0.15], [0.72, 0.7], [0.88, 1.0], [1.0, 0.0]]);
    let vigour = (years.floor() * 0.618 + id).fract().span(0.6, 1.0);
    // Where the face cuts the rings square they are too close to draw, and blend.
    let ring = (season * vigour).mix(0.32, (sideways.abs() / radius).remap([0.45, 1.0], [0.0, 0.55]));

    let late = g.node("late", (ring * fibre.span(0.7, 1.3)).saturate());
    let streaks = id.own(value([4, 64], 2, 0.7, 740)).remap([0.15, 0.85], [0.84, 1.16]);
    let heart = (radius + drift * 60.0 + id.stray(6, 30.0)).ease(85.0, 55.0);
    let cast = [1.05, 1.1, 1.2].mix([0.95, 0.82, 0.72], heart * 0.6 + id.roll(7) * 0.4);
    let wood = early_color.mix(late_color, (late * 0.9 + swell.ramp(1.5, 11.0) * 0.6).saturate());
    let figure = g.node("figure", large.figure.max(small.figure).min(1.0));
    let color = (wood * cast * streaks * fibre.span(0.86, 1.14)).mix(late_color.mix(knot_color, figure), knot);
    let color = color.mix(knot_color, rims * 0.8) * (id.stray(8, 0.8) * tone + 1.0);

    g.finish_at(
        [1.3; 2],
        20.0,
        PbrOutput::new()
            .base_color(color.saturate())
            .roughness((late.span(0.7, 0.56) + fibre * 0.08).mix(0.48, knot))
            .metallic(0.0)
            .occlusion(rims.span(1.0, 0.85))
            .height((late * 0.008 + fibre * 0.006 + 0.494).mix(0.506, knot) - rims * 0.012)
            .extra("knots", knot)
            .extra("knot_rims", rims)
            .extra("late", late)
            .extra("fibre", fibre),
    )
}

struct Board {
    id: Wire,
    /// From 0 to 1 along it.
    along: Wire,
    length: Wire,
    width: Wire,
    /// How much nearer the pith its face gets in a metre.
    taper: Wire,
    /// From its centre line.
    y: Wire,
}

impl Board {
    fn new(g: &Draft, repeat: Wire, board_width: Wire) -> Self {
        let [id, local_u, local_v, length] = ["unit_id", "local_u", "local_v", "length"].map(|name| g.input(name, 0.5));
        let g = g.scoped("board");
        // With no layout wired in, it is a panel glued up from staves that run the whole repeat.
        let laid = g.node("laid", ((local_u - 0.5).abs() + (local_v - 0.5).abs()).at_least(1e-9));
        let staves = g.node("staves", down() * (repeat / board_width + 0.5).floor().max(1.0).min(64.0));
        let width = g.node("width", board_width * 1000.0);
        Self {
            id: g.node("id", (id + unit_id(0.0, staves.floor(), 750) * laid.invert()).fract()),
            taper: g.node("taper", (id.roll(9).at_least(0.5) - 0.5) * id.roll(19).span(50.0, 130.0) * laid),
            along: g.node("along", across().mix(local_u, laid)),
            length: g.node("length", 1.0.mix(length, laid) * repeat * 1000.0),
            y: g.node("y", (staves.fract().mix(local_v, laid) - 0.5) * width),
            width,
        }
    }
}

/// Where a branch passed through the board.
struct Knot {
    core: Wire,
    rim: Wire,
    /// The branch's own rings and pith.
    figure: Wire,
    /// How far the trunk's rings are pushed outwards, and to the side.
    swell: Wire,
    parting: Wire,
}

impl Knot {
    fn new(g: &Draft, board: &Board, id: Wire, chance: Wire, largest: Expr) -> Self {
        let radius = g.node("radius", largest * id.roll(0).span(0.55, 1.0));
        let there = g.node("there", id.at_least(chance).invert());
        let x = g.node("x", ((board.along + id.roll(1).span(-0.38, 0.38)).fract() - 0.5) * board.length / radius);
        let y = g.node("y", (board.y + id.stray(2, 0.36) * board.width) / radius);
        let from_pith =
            g.node("from_pith", (x * x * id.roll(6).span(0.35, 0.85) + y * y + x * y * id.stray(7, 0.4)).sqrt());
        let crack =
            (x + y * id.stray(4, 1.5) + y * y * 0.5).abs().ramp(0.12, 0.0) * y.ramp(-0.1, 0.1) * id.roll(5) * 0.6;
        let wake = g.node("wake", there / (x * x * 0.045 + y * y * 0.4 + 1.0));
        Self {
            core: g.node("core", from_pith.ramp(1.05, 0.9) * there),
            rim: g.node("rim", (from_pith - 1.0).abs().ramp(0.2, 0.03) * there * id.roll(3).span(0.3, 1.0)),
            figure: g.node(
                "figure",
                ((from_pith * 3.5 + x * 0.6).cos() * 0.1 + from_pith.remap([0.05, 0.4], [0.9, 0.4]) + crack)
                    * from_pith.ramp(1.2, 1.1),
            ),
            swell: g.node("swell", wake * wake * radius),
            parting: g.node("parting", wake * y * radius * 0.9),
        }
    }
}

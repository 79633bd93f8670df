//! Lap siding whose paint is flaking along the grain, down to silvered wood.

use super::boards::{Boards, REPEAT_MM};
use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:painted-boards");
    let age = g.unit("age", 0.45);
    let color = g.color("color", [0.6, 0.52, 0.29]);

    let boards = Boards::new(&g, 0.0, 0.0006, [[0.28, 0.265, 0.215], [0.085, 0.075, 0.058], [0.035, 0.027, 0.02]]);
    let Boards { layout, timber, id, from_end, from_top } = &boards;
    let (id, from_top, late, fibre) = (*id, *from_top, timber.extra("late"), timber.extra("fibre"));
    let (butt, down_board) = (layout.extra("end_mask"), layout.extra("local_v"));

    // Water gets in at the drip edge, the end grain and the knots. Paint then lets go a flake at a time.
    let flakes = Voronoi::new().periods(64, 256).metric(VoronoiMetric::Chebyshev).seed(900);
    let flake = flakes.clone().output(VoronoiOutput::Cell);
    let weather = g.node("weather", value([4, 4], 2, 0.7, 910) * 0.5 - 0.25);
    let strips = g.node("strips", id.own(value([8, 32], 4, 0.75, 920)) * 0.6 - 0.3);
    let wetted = down_board.curve(&[[0.0, -0.12], [0.3, 0.0], [0.75, 0.03], [1.0, 0.17]])
        + from_end.remap([0.0, 70.0], [0.12, 0.0]);
    let frailty = weather * 0.8
        + strips * 1.1
        + wetted
        + expr(flake) * 0.11
        + late * 0.1
        + fibre * 0.04
        + timber.extra("knots") * 0.12
        + id.stray(12, 0.05);
    let failing = g.node("failing", (frailty + 0.32).max(0.02).min(0.98) - age.invert());
    let loss = g.node("loss", failing.ramp(0.0, 0.012));
    let lifting = g.node("lifting", failing.ramp(-0.06, 0.0).pow(2.0) * age.ramp(0.0, 0.2));
    let crazing = g.node(
        "crazing",
        expr(flakes.output(VoronoiOutput::Edge)).ramp(0.06, 0.0) * failing.ramp(-0.22, -0.04) * age.ramp(0.0, 0.3),
    );

    let x = g.node("nail_x", ((across() * 3.0 + 0.2).fract() - 0.5) * (REPEAT_MM / 3.0) + id.stray(13, 9.0));
    let y = g.node("nail_y", from_top - id.roll(14).span(124.0, 136.0));
    let nail = g.node("nail", x.hypot(y).ramp(4.6, 3.0));
    let bleed =
        (x.abs() + strips * 6.0).ramp(7.0, 0.0) * y.curve(&[[-8.0, 0.0], [0.0, 0.9], [40.0, 0.1]]) * age.ramp(0.0, 0.7);

    let checks = g.node(
        "checks",
        (id.own(perlin([2, 32], 1, 0.5, 930)) - 0.5 + strips * 0.04).abs().ramp(0.018, 0.0)
            * (strips + weather).ramp(0.0, 0.1)
            * age.ramp(0.1, 0.5),
    );
    // Wood that has only just lost its paint is still brown.
    let wood = timber.base_color() * [0.8, 0.68, 0.54].mix([1.0; 3], failing.ramp(0.0, 0.1)) * fibre.span(0.65, 1.3);
    let runs = value([32, 4], 3, 0.8, 940).ramp(0.4, 0.8) * 0.35
        + failing.ramp(-0.25, 0.0) * 0.4
        + from_top.remap([0.0, 45.0], [0.6, 0.0])
        + weather.ramp(-0.1, 0.2) * 0.2;
    let chalked = color.mix(color.sqrt() * 0.75, (strips + 0.3 + lifting * 0.5) * age);
    let paint =
        (chalked * (id.stray(15, 0.05) + fibre * 0.12 - late * 0.13 + 0.94)).mix([0.15, 0.135, 0.1], runs * age);

    // Each board leans out over the next, and its drip edge falls back to meet it.
    let lap = down_board.span(0.22, 0.74).mix(0.22, down_board.ease(0.965, 1.0)) + id.stray(16, 0.02) * down_board;
    let grain = (timber.height() - 0.5) * loss.span(2.5, 4.5);
    let film = Subgraph::new("weathering:paint_film")
        .param("thickness", ParamValue::Float(0.018))
        .param("paint_roughness", ParamValue::Float(0.55))
        .input("base_color", g.node("wood", wood))
        .input("roughness", 0.88)
        .input("height", g.node("boards", lap + grain + nail * 0.03 - checks * 0.05 - butt * 0.15))
        .input("paint_color", g.node("paint", paint * crazing.span(1.0, 0.55)))
        .input("loss_mask", loss);
    let film = g.layer("film", film);
    let height = g.node("height", film.height() + lifting * loss.invert() * 0.022);
    let under_lap = g.node("under_lap", from_top.curve(&[[0.0, 0.2], [7.0, 0.35], [18.0, 0.8], [50.0, 1.0]]));
    let gaps = (butt * 0.85).max(checks * 0.7).max(from_top.remap([2.0, 9.0], [0.85, 0.0]));
    let stained = film.base_color().mix([0.24, 0.1, 0.035], bleed).mix([0.06, 0.032, 0.02], nail * age.span(0.4, 1.0));

    g.finish_at(
        [REPEAT_MM / 1000.0; 2],
        20.0,
        PbrOutput::new()
            .base_color(stained.mix([0.03, 0.025, 0.02], gaps).saturate())
            .roughness(film.roughness().mix(0.9, age * 0.4))
            .metallic(0.0)
            .occlusion(height.occlusion_at(20.0 / REPEAT_MM, 0.008) * under_lap)
            .height(height)
            .extra("loss", loss),
    )
}

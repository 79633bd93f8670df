//! Varnished pine boards, nailed at their ends and dulled by feet.

use super::boards::{Boards, REPEAT_MM};
use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:wood-floor");
    let varnish = g.unit("varnish", 0.8);
    let wear = g.unit("wear", 0.5);

    let boards = Boards::new(&g, 0.8, 0.0009, [[0.39, 0.225, 0.1], [0.165, 0.068, 0.025], [0.04, 0.018, 0.008]]);
    let Boards { layout, timber, id, .. } = &boards;
    let (face, late, fibre) = (layout.extra("mask"), timber.extra("late"), timber.extra("fibre"));

    let x = g.node("nail_x", boards.from_end - id.roll(12).span(18.0, 26.0) + boards.from_top * id.stray(13, 0.03));
    let y = g.node("nail_y", boards.off_centre() - id.roll(14).span(42.0, 54.0));
    let nail = g.node("nail", x.hypot(y).ramp(3.8, 2.2));
    // Iron blackens the wood, and most of all along the grain.
    let stain = (x * x * 0.15 + y * y).sqrt().ramp(7.0, 1.0) * fibre.span(0.2, 0.7);

    let marks = expr(Scratches::new().count(144).length(0.08).width(0.0008).angle_spread(50.0).seed(820));
    let trodden = g.node("trodden", value([4, 8], 3, 0.7, 800).ramp(0.25, 0.8));
    let broken = value([32, 32], 1, 0.5, 810).ramp(0.3, 0.7);
    let scratches = g.node("scratches", marks * broken * wear);
    let dents = g.node("dents", g.spots("heels", [32, 64], 830).cones(0.12, 0.0) * wear);
    let exposed = trodden * 0.62 + id.roll(15) * 0.1 + fibre * 0.24 + late.span(0.12, 0.0);
    let scuffed = g.node("scuffed", exposed.contour(wear, 0.55));
    let coat = g.node("coat", varnish * scuffed.max(scratches).invert());

    let grimy = g.node("grimy", layout.extra("edge_distance").remap([0.0, 0.007], [0.72, 1.0]));
    let bare =
        (timber.base_color() * [1.0; 3].mix([0.84, 0.82, 0.8], scuffed)).mix([0.36, 0.27, 0.17], scratches * 0.3);
    let wood = bare * [1.0; 3].mix([0.88, 0.74, 0.55], coat) * grimy * stain.invert() * dents.span(1.0, 0.4);
    let gloss = trodden.span(0.2, 0.28) + id.stray(16, 0.03) + fibre * 0.06;

    let cup = boards.off_centre().ease(0.0, 160.0) * 2.0 * id.roll(17).span(-0.008, 0.03);
    let top = timber.height().mix(0.5, coat * 0.6) + cup + id.stray(18, 0.012)
        - scratches * 0.008
        - dents * 0.05
        - nail * 0.012;
    let height = g.node("height", 0.36.mix(top, face));

    g.finish_at(
        [REPEAT_MM / 1000.0; 2],
        20.0,
        PbrOutput::new()
            .base_color([0.028, 0.018, 0.011].mix(wood.mix([0.035, 0.025, 0.02], nail), face))
            .roughness(0.9.mix(timber.roughness().mix(gloss, coat), face))
            .metallic(0.0)
            .occlusion(height.occlusion_at(20.0 / REPEAT_MM, 0.006))
            .height(height),
    )
}

//! Rolled steel sheet: mottled by the mill, brushed downward and lightly scratched.

use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("substances:steel");
    let color = g.color("color", [0.40, 0.405, 0.41]);
    let sheet = g.input("unit_id", 0.5);

    let mottle = g.node("mottle", value([8, 4], 4, 0.8, 7800).remap([0.27, 0.73], [-1.0, 1.0]));
    let bands = g.node("bands", value([16, 1], 2, 0.9, 7810) - 0.5);
    let brushing = g.node("brushing", value([256, 8], 1, 0.5, 7820) * 0.4 + value([512, 32], 1, 0.5, 7830) * 0.6 - 0.5);
    // The pressure comes and goes, which breaks the scratches into unequal lengths.
    let pressure = value([16, 16], 1, 0.5, 7850).ramp(0.35, 0.9);
    let scratches =
        g.node("scratches", expr(Scratches::new().count(64).length(0.22).width(0.0013).seed(7840)) * pressure);

    let tone = mottle * 0.07 + bands * 0.12 + brushing * 0.2 + scratches * 0.25 + sheet.span(0.94, 1.14);
    let roughness = sheet.roll(0).span(0.31, 0.39) - mottle * 0.04 + bands * 0.08 + brushing * 0.14 + scratches * 0.12;

    g.finish_at(
        [2.0; 2],
        20.0,
        PbrOutput::new()
            .base_color((color * tone).saturate())
            .roughness(roughness)
            .metallic(1.0)
            .height(brushing * 0.006 + 0.5),
    )
}

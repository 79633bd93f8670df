//! What is behind an office's windows: rooms, desks and blinds. A pane is about 1 m wide.

use super::drawing::{Pen, off_grid, within};
use super::room::{Room, room};
use crate::draft::*;

pub(super) const STOREY: f32 = 3.8;
/// The ceiling and the floor, in metres from the top of a storey.
pub(super) const CLEAR: [f32; 2] = [0.45, 3.35];
const EYE: f32 = 1.95;
const BELOW: f32 = CLEAR[1] - EYE;

/// A tower's repeat, in panes and storeys.
const TOWER: [u32; 2] = [16, 4];
pub(super) const TOWER_METRES: [f32; 2] = [16.0, STOREY * 4.0];

/// The silhouettes of a row of desks, drawn at `scale`. Each has a screen and a chair, and some have files or a plant.
fn desks(g: &Draft, eye: Pen, [panes, storeys]: [u32; 2], scale: f32, seed: u32) -> Expr {
    let count = (panes as f32 / (2.0 * scale)) as u32;
    let id = g.node("id", cell_ids([count, storeys], seed));
    let flip = id.roll(0).at_least(0.5).span(-2.0, 2.0);
    let x = g.node("x", ((across() * count as f32).fract() - 0.5) * flip);
    let pen = Pen { x, y: g.node("y", BELOW - eye.y / scale), soft: eye.soft / scale };
    let desk = pen
        .rect([-0.85, 0.8], [0.7, 0.75])
        .max(pen.rect([0.38, 0.78], [0.04, 0.7]))
        .max(pen.rect([-0.82, -0.77], [0.0, 0.7]));
    let screen = pen.rect([0.14, 0.68], [0.88, 1.21]).max(pen.rect([0.38, 0.44], [0.75, 0.9]));
    let files = pen.rect([-0.8, -0.62], [0.75, 1.04]) * pen.fill(off_grid(x, 0.06) - 0.003);
    let fan = g.node("fan", (pen.y - 0.86).atan2(x + 0.72));
    let leaves = pen.fill(
        (fan * 17.0 + id).sin().remap([-1.0, 1.0], [0.25, 1.0]) * fan.sin() * 0.42
            - pen.reach([-0.72, 0.86], [0.8, 1.0]),
    );
    let clutter = files.mix(leaves.max(pen.rect([-0.78, -0.66], [0.75, 0.88])), id.roll(1).at_least(0.55))
        * id.roll(3).at_least(0.2);

    let seat = Pen { x: g.node("seat", (x + id.roll(2).span(0.12, 0.34)).abs()), ..pen };
    let back = seat
        .fill(seat.chamfered([-0.2, 0.2], [0.6, 1.06], 0.05).min(seat.reach([0.0, 0.8], [1.0, 1.2]) * -1.0 + 0.235));
    let arms = seat.rect([0.25, 0.275], [0.47, 0.66]).max(seat.oval([0.265, 0.66], [0.04, 0.018]));
    let feet = seat
        .fill((0.016 - (seat.y + seat.x * 0.25 - 0.14).abs()).min(0.3 - seat.x))
        .max(seat.oval([0.28, 0.035], [0.03; 2]));
    let chair =
        seat.rect([-1.0, 0.025], [0.01, 0.62]).max(seat.oval([0.0, 0.47], [0.27, 0.05])).max(back).max(arms).max(feet);
    desk.max(screen).max(clutter).max(chair)
}

/// The light from rooms that are `width` panes wide, with each decorated after its `id`.
pub(super) fn interior(g: &Draft, pen: Pen, grid: [u32; 2], width: Wire, id: Wire) -> Wire {
    let x = g.node("eye.x", ((pen.x / width).fract() - 0.5) * width);
    let eye = Pen { x, y: g.node("eye.y", pen.y - EYE), ..pen };
    let Room { ceiling, floor, shade, lamps, face, depth, back_wall, joints } =
        room(g, eye, g.node("half_width", width * 0.5), [EYE - CLEAR[0], BELOW]);

    let paints =
        [(0.0, [0.6, 0.58, 0.54]), (0.6, [0.52, 0.5, 0.45]), (0.8, [0.3, 0.42, 0.46]), (1.0, [0.56, 0.36, 0.24])];
    let board = g.node("board", face.inside([-1.5, -0.1], [-0.85, 0.0]));
    let back = id.roll(4).colorize(&paints).mix([0.2, 0.13, 0.08], face.rect([0.55, 1.45], [-0.75, BELOW]));
    let back = back
        .mix([0.12; 3], face.fill(board + 0.04))
        .mix([0.62, 0.64, 0.64], face.fill(board))
        .mix([0.1; 3], face.oval([0.25, -1.0], [0.13; 2]));
    let flats = [0.5, 0.5, 0.49].mix([0.17, 0.18, 0.21], floor) * joints.span(1.0, 0.7);
    let print = g.node("print", (0.5 - (depth - 1.3).abs()).min(within(face.y, [-0.65, -0.05]) * 2.0));
    let art = (face.y * 1.5 + depth * 0.6 + id).fract().colorize(&[
        (0.0, [0.1, 0.18, 0.25]),
        (0.5, [0.55, 0.4, 0.2]),
        (1.0, [0.1, 0.18, 0.25]),
    ]);
    let sides = [0.52, 0.5, 0.46]
        .mix([0.05; 3], face.fill(print + 0.06))
        .mix(art, face.fill(print))
        .mix([0.15; 3], face.fill(face.y - BELOW + 0.1));
    let empty = g.node("empty", (sides.mix(back, back_wall).mix(flats, ceiling.max(floor)) * shade).mix(1.0, lamps));

    let far = desks(&g.scoped("far"), eye, grid, 0.5, 21) * eye.fill(width * 0.25 - x.abs());
    let near = desks(&g.scoped("near"), eye, grid, 1.0, 31);
    g.node("interior", empty.mix([0.075, 0.075, 0.08], far).mix([0.014, 0.014, 0.016], near))
}

/// The windows of a tower of 4 bays and 4 storeys.
pub(super) struct Offices {
    /// A random number for each pane.
    pub pane: Wire,
    /// The mask of the roller blinds.
    pub blinds: Wire,
    /// What daylight shows of a room, from 0 to 1.
    pub dim: Wire,
    pub glow: Wire,
    /// How a pane leans and bulges, from about -1 to 1. It is what breaks up a tower's reflections.
    pub bow: Wire,
}

impl Offices {
    /// `pen` measures within a bay and a storey. The blinds drop over `window`, and `lit` of the panes glow.
    pub fn new(g: &Draft, pen: Pen, window: [f32; 2], lit: Wire) -> Self {
        let [panes, storeys] = TOWER;
        let pane = g.node("pane", cell_ids(TOWER, 41));
        let bay = g.node("bay", cell_ids([panes / 4, storeys], 51));
        let divided = g.node("divided", bay.roll(0).at_least(0.5));
        let id = g.node("office", bay.mix(cell_ids([panes / 2, storeys], 61), divided));
        let interior = interior(g, pen, TOWER, g.node("width", divided.span(4.0, 2.0)), id);

        let drop = id.roll(1).mix(pane, 0.45).remap([0.42, 0.95], window);
        let blinds = g.node("blinds", pen.fill(drop - pen.y));
        let cloth = pen.y.remap(window, [0.42, 0.16]) * [1.0, 0.88, 0.68];
        let bulbs =
            [(0.0, [1.0, 0.6, 0.27]), (0.6, [1.0, 0.78, 0.5]), (0.75, [0.95, 0.92, 0.8]), (1.0, [0.7, 0.88, 1.0])];
        let on = (lit - id * 0.999).ramp(0.0, 0.001) * id.roll(2).span(0.3, 0.7);
        let glow = g.node("glow", interior.mix(cloth, blinds * 0.92) * id.roll(3).colorize(&bulbs) * on);

        let from_mullion = g.node("from_mullion", off_grid(pen.x, 1.0));
        let bulge = from_mullion * (1.0 - from_mullion) * 4.0 * within(pen.y, window).ease(-0.9, 0.9);
        let lean = (pen.x.fract() - 0.5) * pane.stray(0, 0.8) + (pen.y - EYE) * pane.stray(1, 0.4);
        let bow = g.node("bow", lean + bulge * pane.stray(2, 0.3));
        Self { pane, blinds, dim: g.node("dim", interior.min(0.5) * 2.0), glow, bow }
    }
}

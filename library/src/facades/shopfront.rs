//! Two lit shops, each 4 m wide: a grocer's with stocked shelves, and a café with a counter and a menu board.

use super::drawing::{Pen, constant, off_grid, within};
use super::lettering::dot_matrix;
use super::room::{Room, room};
use crate::draft::*;

/// Heights, in metres from the top.
const FASCIA: [f32; 2] = [0.14, 0.86];
const WINDOW: [f32; 2] = [1.0, 3.62];
const EYE: f32 = 2.3;
/// Where the door ends, in metres from the shop's outer side.
const DOOR: f32 = 1.1;

/// Packets in all colours, dull ones most often.
const PACKETS: [(f32, [f32; 3]); 8] = [
    (0.0, [0.6, 0.03, 0.02]),
    (0.18, [0.75, 0.22, 0.03]),
    (0.34, [0.8, 0.62, 0.08]),
    (0.5, [0.75, 0.72, 0.62]),
    (0.62, [0.1, 0.38, 0.07]),
    (0.76, [0.03, 0.2, 0.55]),
    (0.88, [0.16, 0.07, 0.04]),
    (1.0, [0.5, 0.1, 0.22]),
];

/// Shelves 0.25 m apart, on which boxes and bottles stand in runs of one make.
fn shelves(g: &Draft) -> Expr {
    let g = g.scoped("shelves");
    let make =
        g.node("make", cell_ids([32, 16], 201).mix(cell_ids([64, 16], 211), cell_ids([32, 16], 221).at_least(0.6)));
    let abreast = g.node("abreast", make.roll(0).at_least(0.55).span(128.0, 64.0));
    let side = g.node("side", ((across() * abreast).fract() - 0.5).abs());
    let up = g.node("up", (down() * 16.0).fract().invert());
    let tall = g.node("tall", make.roll(1).span(0.55, 0.92));
    let neck = (up - tall).ramp(-0.3, -0.15) * abreast.ramp(64.0, 128.0) * 0.25;
    let goods =
        (0.43 - neck - side).ramp(-0.05, 0.05) * (tall - up).ramp(-0.02, 0.02) * cell_ids([64, 16], 231).at_least(0.07);
    let label = (0.1 - (up - tall * 0.56).abs()).ramp(-0.02, 0.02) * side.ramp(0.36, 0.28);
    let packet = make.colorize(&PACKETS).mix([0.8, 0.78, 0.7], label * make.roll(2)) * side.span(1.0, 0.2);
    let edge = [0.62, 0.62, 0.6].mix([0.9, 0.7, 0.1], off_grid(g.node("bay", across() * 32.0), 1.0).ramp(0.42, 0.44));
    ([0.1, 0.1, 0.095].mix(packet, goods) * up.remap([0.5, 1.0], [1.0, 0.45])).mix(edge, up.ramp(0.15, 0.11))
}

fn grocer(g: &Draft, pen: Pen, shell: Wire) -> Wire {
    let rack = g.node("rack", pen.inside([1.25, 3.75], [1.75, 3.7]));
    let uprights = pen.fill(0.02 - off_grid(pen.x, 1.25));
    let stock = g.node("stock", shelves(g).mix([0.5; 3], uprights) * pen.y.remap([1.75, 3.7], [1.0, 0.6]));
    let header = pen.rect([1.23, 3.77], [1.66, 1.75]);
    let aisle = pen.rect([0.0, 1.0], [2.0, 3.25]);
    let poster = [0.85, 0.7, 0.08]
        .mix([0.7, 0.04, 0.03], pen.oval([0.62, 2.2], [0.11; 2]).max(pen.rect([0.48, 0.76], [2.36, 2.41])));
    let shop =
        (shell * [0.92, 1.0, 1.0]).mix(stock * 0.5, aisle).mix(stock, pen.fill(rack)).mix([0.5, 0.1, 0.04], header);
    g.node("grocer", shop.mix(poster, pen.rect([0.43, 0.81], [2.02, 2.5])))
}

fn menu(g: &Draft, pen: Pen) -> Expr {
    let title = dot_matrix(&g.scoped("menu"), "MENU", pen, [1.265, 1.67], 0.02);
    let lines = pen.fill(0.011 - off_grid(pen.y, 0.0625)) * pen.rows([1.85, 2.28]);
    let dishes = pen.fill((pen.x - 1.02).min(cell_ids([1, 64], 241).span(1.35, 1.72) - pen.x))
        * value([256, 64], 1, 0.5, 251).ramp(0.15, 0.4);
    let chalk = title.max(lines * dishes.max(pen.columns([1.84, 1.97])) * 0.7);
    [0.018, 0.022, 0.02].mix([0.9, 0.86, 0.75], chalk)
}

fn cafe(g: &Draft, pen: Pen, shell: Wire) -> Wire {
    let board = g.node("board", pen.inside([0.95, 2.05], [1.62, 2.35]));
    let walls =
        (shell * [1.0, 0.62, 0.33]).mix([0.22, 0.1, 0.035], pen.fill(board + 0.035)).mix(menu(g, pen), pen.fill(board));

    let cups =
        Pen { x: g.node("cups.x", off_grid(pen.x, 0.125)), y: g.node("cups.y", (pen.y * 4.0).fract() / 4.0), ..pen };
    let crockery = [0.1, 0.045, 0.02]
        .mix([0.85, 0.78, 0.65], cups.rect([-1.0, 0.04], [0.12, 0.22]))
        .mix([0.35, 0.17, 0.06], cups.rows([0.22, 0.26]));
    let steel =
        pen.y.colorize(&[(2.46, [0.7, 0.66, 0.6]), (2.58, [0.3, 0.28, 0.26]), (2.6, [0.03; 3]), (2.8, [0.12; 3])]);
    let machine = steel.mix([0.6; 3], cups.columns([-1.0, 0.018]) * pen.rows([2.58, 2.7]));
    let cakes = [0.95, 0.8, 0.55]
        .mix([0.4, 0.13, 0.04], cups.oval([0.0, 0.2], [0.052, 0.04]))
        .mix([0.3; 3], pen.rows([2.72, 2.75]));
    let fitted =
        walls.mix(crockery, pen.rect([2.19, 2.81], [1.75, 2.25])).mix(machine, pen.rect([2.1, 2.7], [2.46, 2.8]));
    let fitted = g.node("fitted", fitted.mix(cakes, pen.fill(pen.chamfered([0.44, 1.19], [2.56, 3.0], 0.06))));

    let slats = cell_ids([128, 1], 261).span(0.65, 1.1) * off_grid(pen.x, 0.0625).remap([0.0, 0.016], [0.45, 1.0]);
    let counter = (slats * pen.y.remap([2.85, 3.5], [1.0, 0.22]) * [0.5, 0.22, 0.07])
        .mix([0.7, 0.62, 0.5], pen.rows([2.7, 2.85]));
    let repeat = Pen { x: g.node("stools.x", (pen.x / 0.625 - 0.4).fract() * 0.625 - 0.3125), ..pen };
    let stools = repeat
        .oval([0.0, 3.08], [0.17, 0.04])
        .max(repeat.rect([-0.018, 0.018], [3.08, 3.7]))
        .max(repeat.rect([-0.11, 0.11], [3.42, 3.445]));
    let shades =
        (repeat.oval([0.0, 1.5], [0.14, 0.13]) * pen.rows([1.0, 1.49])).max(repeat.rect([-0.007, 0.007], [1.0, 1.4]));
    let bulbs = repeat.reach([0.0, 1.5], [0.3; 2]).curve(&[[0.13, 1.0], [0.22, 0.3], [0.5, 0.08], [1.0, 0.0]]);
    let near = g.node("near", pen.columns([0.25, 2.75]));
    let furnished = fitted.mix(counter, pen.rect([0.3, 2.8], [2.8, 3.7])).mix([1.0, 0.85, 0.55], bulbs * near);
    g.node("cafe", furnished.mix([0.02, 0.014, 0.01], stools.max(shades) * near))
}

/// The mask of the glass. The doors are at the outer ends, and have a transom and a handle.
fn glazing(g: &Draft, pen: Pen) -> Wire {
    let outer = Pen { x: g.node("outer", off_grid(g.node("street", across() * 8.0), 8.0)), ..pen };
    let window = outer.rect([DOOR + 0.06, 3.82], WINDOW);
    let door = outer.rect([0.26, DOOR - 0.08], [1.72, 3.62]).max(outer.rect([0.18, DOOR], [WINDOW[0], 1.58]));
    g.node("glazed", window.max(door * outer.rect([0.92, 0.955], [2.55, 3.05]).invert()))
}

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("library:shopfront");
    let pen = Pen::new(&g, [2.0, 1.0], [4.0; 2]);
    let right = g.node("right", across().at_least(0.5));

    let eye = Pen { x: g.node("eye.x", pen.x - 2.0), y: g.node("eye.y", pen.y - EYE), ..pen };
    let Room { floor, shade, lamps, joints, ceiling, .. } =
        room(&g, eye, g.node("half_width", constant(1.9)), [EYE - WINDOW[0], 3.9 - EYE]);
    let shell = shade
        * floor.span(0.72, 0.4)
        * (joints * floor.max(ceiling)).span(1.0, 0.7)
        * (ceiling * right).span(1.0, 0.35);
    let shell = g.node("shell", shell.mix(1.0, lamps * right.invert()));
    let view = g.node("view", grocer(&g, pen, shell).mix(cafe(&g, pen, shell), right));
    let glazed = glazing(&g, pen);

    let market = dot_matrix(&g.scoped("market"), "MARKET", pen, [0.906_25, 0.281_25], 0.0625);
    let cafe = dot_matrix(&g.scoped("cafe_sign"), "CAFE", pen, [1.281_25, 0.281_25], 0.0625);
    let letters = g.node("letters", market.mix(cafe, right));
    let fascia = g.node("fascia", pen.inside([0.16, 3.84], FASCIA));
    let trim = pen.fill(within(fascia, [0.04, 0.058]));
    let paint = g.node("paint", [0.012, 0.1, 0.04].mix([0.13, 0.014, 0.012], right));
    let sign = (paint * fascia.remap([0.0, 0.3], [0.7, 1.5]))
        .mix([0.95, 1.0, 0.9].mix([1.0, 0.72, 0.3], right), letters.max(trim * 0.5));
    let lit = g.node("lit", (view * glazed).mix(sign, pen.fill(fascia)));

    let panels = pen.fill(within(pen.y, [3.7, 3.92]).min(off_grid(pen.x, 1.0) - 0.14));
    let joinery = (paint * panels.span(0.8, 0.45) + 0.012)
        .mix([0.12, 0.115, 0.105], pen.rect([0.09, 3.91], [0.07, 4.1]).invert());
    let front = joinery * value([32, 16], 3, 0.6, 271).span(0.8, 1.2);
    let color = front.mix(lit * 0.22 + 0.02, glazed.max(pen.fill(fascia)));
    g.finish_at([8.0, 4.0], 0.0, PbrOutput::new().base_color(color).roughness(0.06).metallic(0.5).emissive(lit))
}

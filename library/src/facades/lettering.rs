//! Words in a matrix of 5×7 dots.

use super::drawing::{Pen, within};
use crate::draft::*;

/// The letters that the signs use, a row to each number.
const FONT: [(char, [u32; 7]); 16] = [
    ('2', [14, 17, 1, 2, 4, 8, 31]),
    ('4', [2, 6, 10, 18, 31, 2, 2]),
    ('A', [14, 17, 17, 31, 17, 17, 17]),
    ('C', [14, 17, 16, 16, 16, 17, 14]),
    ('E', [31, 16, 16, 30, 16, 16, 31]),
    ('F', [31, 16, 16, 30, 16, 16, 16]),
    ('H', [17, 17, 17, 31, 17, 17, 17]),
    ('K', [17, 18, 20, 24, 20, 18, 17]),
    ('M', [17, 27, 21, 21, 17, 17, 17]),
    ('N', [17, 17, 25, 21, 19, 17, 17]),
    ('O', [14, 17, 17, 17, 17, 17, 14]),
    ('P', [30, 17, 17, 30, 16, 16, 16]),
    ('R', [30, 17, 17, 30, 20, 18, 17]),
    ('T', [31, 4, 4, 4, 4, 4, 4]),
    ('U', [17, 17, 17, 17, 17, 17, 14]),
    ('V', [17, 17, 17, 17, 17, 10, 4]),
];

/// Up to four rows of a letter as one whole number, which a float holds exactly. A space is 0.
fn bits(letter: char, rows: std::ops::Range<usize>) -> f32 {
    let glyph = FONT.iter().find(|(known, _)| *known == letter).map_or([0; 7], |(_, glyph)| *glyph);
    glyph[rows].iter().rev().fold(0, |bits, row| bits << 5 | row) as f32
}

/// The mask of `text`, from its top left `corner`, in round dots `pitch` apart.
pub(super) fn dot_matrix(g: &Draft, text: &str, pen: Pen, corner: [f32; 2], pitch: f32) -> Wire {
    let (x, y) = (g.node("x", (pen.x - corner[0]) / pitch), g.node("y", (pen.y - corner[1]) / pitch));
    let column = g.node("column", x.floor());
    let place = g.node("place", ((column + 0.5) / 6.0).floor());
    let spell = |rows: std::ops::Range<usize>| {
        let letters = text.chars().zip(0u8..);
        letters.fold(Input::float(0.0), |code, (letter, n)| {
            code.mix(bits(letter, rows.clone()), place.at_least(f32::from(n))).into()
        })
    };
    let lower = g.node("lower", y.at_least(4.0));
    let from_right = g.node("from_right", place * 6.0 + 4.0 - column);
    let bit = ((y.floor() - lower * 4.0) * 5.0 + from_right).max(0.0).min(19.0);
    let weight = expr(Math::unary(MathOp::Exp2, bit + 1.0));
    let on = ((spell(0..4).mix(spell(4..7), lower) + 0.5) / weight).fract().at_least(0.5);
    let written = within(x, [0.0, text.len() as f32 * 6.0]).min(within(y, [0.0, 7.0])).min(from_right).at_least(0.0);
    let dot = Pen { x: g.node("dot_x", x.fract()), y: g.node("dot_y", y.fract()), soft: pen.soft / pitch };
    g.node("dots", on * written * dot.oval([0.5; 2], [0.47; 2]))
}

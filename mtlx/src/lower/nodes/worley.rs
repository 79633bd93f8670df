//! Worley noise: each cell has a point, and a place is measured against those of the 9 or 27 cells around it.

use matbake_ir::build::Float;

use super::hash::{Hasher, cell_of};

/// The least distances in rising order where `style` is 0, and otherwise a random value of the nearest point.
pub fn worley<'b>(
    hasher: Hasher,
    place: &[Float<'b>],
    jitter: Float<'b>,
    style: Float<'b>,
    lanes: usize,
) -> Vec<Float<'b>> {
    let (pass, cell, dimensions) = (jitter.builder(), cell_of(place), place.len());
    let within = Vec::from_iter(place.iter().map(|&at| at - at.floor()));
    let (mut squares, mut nearest): (Vec<Float<'b>>, Vec<Float<'b>>) = Default::default();
    for number in 0..3_i32.pow(dimensions as u32) {
        // x changes slowest, since the first of equally near points counts.
        let steps = Vec::from_iter((0..dimensions as u32).rev().map(|digit| number / 3_i32.pow(digit) % 3 - 1));
        let keys = Vec::from_iter(cell.iter().zip(&steps).map(|(&at, &step)| at + step as u32));
        let along = |axis: usize| (hasher.unit(&keys, Some(axis as u32)) - 0.5) * jitter + 0.5 + steps[axis] as f32;
        let point = Vec::from_iter((0..dimensions).map(along));
        // y is last, so that the rest of the sum changes only with the row of cells.
        let gaps = [0, 2, 1].into_iter().filter(|&axis| axis < dimensions).map(|axis| point[axis] - within[axis]);
        let mut square = gaps.fold(pass.float(0.0), |sum, gap| sum + gap * gap);
        nearest = match squares.first().map(|&least| square.lt(least)) {
            Some(is_nearer) => point.iter().zip(nearest).map(|(&new, old)| is_nearer.select(new, old)).collect(),
            None => point,
        };
        for kept in &mut squares {
            (*kept, square) = (kept.min(square), kept.max(square));
        }
        if squares.len() < lanes {
            squares.push(square);
        }
    }
    let owner = cell_of(&Vec::from_iter(nearest.iter().zip(place).map(|(&point, at)| point + at.floor())));
    let is_solid = style.equals(1.0);
    let lane = |(lane, square): (u32, Float<'b>)| {
        is_solid.select(hasher.unit(&owner, (lanes > 1).then_some(lane)), square.sqrt())
    };
    (0..).zip(squares).map(lane).collect()
}

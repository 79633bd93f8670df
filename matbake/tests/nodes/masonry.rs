//! Bricks and tiles against their formulas.

use std::f64::consts::SQRT_2;

use glam::{DVec2, dvec2};
use matbake::nodes::{BrickOutput, Bricks, TilePattern, Tiles};

use crate::oracle::{by_distance, flag, hash, smoothstep};
use crate::support::assert_follows_and_tiles;

/// Three rows, each shifted by a third.
fn wall(columns: u32) -> Bricks {
    Bricks::new().columns(columns).rows(3).offset(1.0 / 3.0).mortar(0.06).bevel(0.3).seed(2)
}

fn in_bricks(uv: DVec2, columns: u32) -> DVec2 {
    dvec2(uv.x * f64::from(columns) + (uv.y * 3.0).floor() / 3.0, uv.y * 3.0)
}

/// How far inside the face a point is on each axis, in bricks.
fn sides(uv: DVec2, columns: u32) -> DVec2 {
    0.44 - (in_bricks(uv, columns).fract() - 0.5).abs()
}

#[test]
fn bricks_with_sharp_or_nearly_sharp_corners() {
    for (round, corner) in [(0.0, 0.0), (1e-6, 0.0), (0.0, 1e-6), (1e-6, 1e-6)] {
        let node = |output| wall(2).round(round).corner(corner).output(output);
        assert_follows_and_tiles(node(BrickOutput::Mask), |uv| flag(sides(uv, 2).min_element() >= 0.0));
        assert_follows_and_tiles(node(BrickOutput::Bevel), |uv| smoothstep(0.0, 0.3, sides(uv, 2).min_element()));
        assert_follows_and_tiles(node(BrickOutput::Id), |uv| hash(in_bricks(uv, 2), dvec2(2.0, 3.0), 2));
        assert_follows_and_tiles(node(BrickOutput::Fill), |uv| in_bricks(uv, 2).x.fract());
    }
}

/// The distance in UV inside the outline: the path that a disc's centre takes round the cut
/// corner, grown by the disc's radius.
fn depth(uv: DVec2, columns: u32, round: f32, corner: f32) -> f64 {
    let point = sides(uv, columns) / dvec2(columns.into(), 3.0);
    let [radius, cut] = [round, corner].map(|share| f64::from(share) * 0.44 / 3.0);
    let bend = (cut + radius * SQRT_2 - radius).max(radius);
    let path = [dvec2(radius, 9.0), dvec2(radius, bend), dvec2(bend, radius), dvec2(9.0, radius)];
    let to_segment = |ends: &[DVec2]| {
        let way = (ends[1] - ends[0]).normalize_or_zero();
        point.distance(ends[0] + way * (point - ends[0]).dot(way).clamp(0.0, ends[0].distance(ends[1])))
    };
    let distance = path.windows(2).map(to_segment).fold(f64::MAX, f64::min);
    let is_within = point.min_element() >= radius && point.element_sum() >= radius + bend;
    radius + if is_within { distance } else { -distance }
}

#[test]
fn corners_are_circles_and_diagonal_cuts_in_uv() {
    for (round, corner) in [(0.5, 0.0), (1.0, 0.0), (0.0, 0.7), (0.3, 0.8), (0.9, 0.2)] {
        let node = |columns| wall(columns).round(round).corner(corner);
        let is_face = |uv| flag(depth(uv, 1, round, corner) >= 0.0);
        assert_follows_and_tiles(node(1), is_face);
        assert_follows_and_tiles(node(1).bevel(0.0).output(BrickOutput::Bevel), is_face);
        // On square bricks the bevel has one width, so it follows the true distance.
        let bevel = |uv| smoothstep(0.0, 0.3, depth(uv, 3, round, corner) * 3.0);
        assert_follows_and_tiles(node(3).output(BrickOutput::Bevel), bevel);
    }
}

const CELLS: DVec2 = dvec2(8.0, 4.0);

/// The tile's cell, the distance to its edge, and its fill.
fn tile(pattern: TilePattern, uv: DVec2) -> (DVec2, f64, f64) {
    let (point, cell) = (uv * CELLS, (uv * CELLS).floor());
    let rectangle = |first: DVec2, size: DVec2| {
        let place = (point - first) / size;
        let edge = ((point - first).min(first + size - point) / CELLS).min_element();
        (first, edge, if size.y > size.x { place.y } else { place.x })
    };
    match (pattern, cell.element_sum() % 4.0) {
        (TilePattern::Grid, _) => rectangle(cell, DVec2::ONE),
        (TilePattern::Herringbone, half @ ..2.0) => rectangle(cell - dvec2(half, 0.0), dvec2(2.0, 1.0)),
        (TilePattern::Herringbone, half) => rectangle(cell - dvec2(0.0, half - 2.0), dvec2(1.0, 2.0)),
        _ => {
            let offset = |cell: DVec2| (cell + 0.5 + dvec2(cell.y.rem_euclid(2.0) / 2.0, 0.0) - point) / CELLS;
            let sites = by_distance(cell, offset, DVec2::length);
            (sites[0].0, (sites[1].1.length() - sites[0].1.length()) / 2.0, 0.5 - sites[0].1.x * CELLS.x)
        }
    }
}

#[test]
fn tiles() {
    for pattern in [TilePattern::Grid, TilePattern::Hex, TilePattern::Herringbone] {
        let node = |output| Tiles::new().pattern(pattern).columns(8).gap(0.03).seed(6).output(output);
        assert_follows_and_tiles(node(BrickOutput::Mask), |uv| flag(tile(pattern, uv).1 >= 0.015));
        assert_follows_and_tiles(node(BrickOutput::Bevel), |uv| smoothstep(0.015, 0.065, tile(pattern, uv).1));
        assert_follows_and_tiles(node(BrickOutput::Id), |uv| hash(tile(pattern, uv).0, CELLS, 6));
        assert_follows_and_tiles(node(BrickOutput::Fill), |uv| tile(pattern, uv).2);
    }
}

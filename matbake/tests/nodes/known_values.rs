//! Values that graphs written for ashlar-material rely on.

use glam::{dvec2, dvec3, vec2};
use matbake::nodes::*;
use matbake_ir::expr::{Builder, Prim};

use crate::oracle::hash_bits;
use crate::support::assert_at;

fn hash(point: [f32; 2], period: f32, seed: u32) -> f32 {
    let builder = Builder::new(1000);
    let operands = [builder.term(vec2(point[0], point[1])), builder.term(period)];
    builder.apply(Prim::Hash(seed), operands).constant().unwrap().x
}

#[test]
fn the_lattice_hash() {
    for (x, y, seed, bits, value) in [
        (0, 0, 0, 0, 0.0),
        (1, 0, 0, 0x8214_71d6, 0.508_124_5),
        (0, 1, 0, 0xc4ad_a425, 0.768_274_55),
        (7, 13, 0, 0x2e99_7245, 0.182_028_9),
        (7, 13, 1, 0x9e12_183b, 0.617_463_6),
        (1, 2, 3, 0x672d_589a, 0.403_035_67),
        (-1, 1, 0, 0x5ff8_adb2, 0.374_888_27),
    ] {
        assert_eq!(hash_bits(x as u32, y, seed), bits);
        assert_eq!(hash([x as f32, y as f32], 0.0, seed), value);
    }
    for (coordinate, period, cell) in [(3.7, 8.0, 3), (8.0, 8.0, 0), (-0.5, 8.0, 7), (-1.0, 0.0, u32::MAX)] {
        assert_eq!(hash([coordinate, 1.0], period, 0), hash_bits(cell, 1, 0) as f32 / 2f32.powi(32));
    }
}

#[test]
fn noise() {
    assert_at(Noise::value().period(4).seed(3), [0.25, 0.5], 0.403_035_67);
    assert_at(Noise::value().period(4), [0.3, 0.7], 0.458_577_54);
    assert_at(Noise::value().period(4).octaves(2), [0.3, 0.7], 0.428_540_95);
    assert_at(Noise::value(), [0.3, 0.7], 0.0);
    assert_at(Noise::perlin().period(4).seed(2), [0.3, 0.7], 0.490_139_25);
    for corner in 0..16u8 {
        assert_at(Noise::perlin().period(4), [corner % 4, corner / 4].map(|cell| f32::from(cell) / 4.0), 0.5);
    }
}

#[test]
fn voronoi() {
    let regular = || Voronoi::new().jitter(0.0);
    assert_at(regular(), [0.25; 2], 0.5f64.sqrt());
    assert_at(regular().metric(VoronoiMetric::Manhattan), [0.1875; 2], 0.5);
    assert_at(regular().metric(VoronoiMetric::Chebyshev), [0.1875; 2], 0.25);
    assert_at(regular().output(VoronoiOutput::Offset), [0.0625; 2], dvec2(0.0625, 0.0625));
    // Four points tie at a corner, and the last one searched wins.
    assert_at(regular().output(VoronoiOutput::Offset), [0.25; 2], dvec2(0.125, 0.125));
    assert_at(Voronoi::new().seed(5), [0.3, 0.7], 0.099_047_58);
    assert_at(Voronoi::new().seed(5).output(VoronoiOutput::Cell), [0.3, 0.7], 0.052_018_16);
    assert_at(Voronoi::new().seed(5).output(VoronoiOutput::Edge), [0.3, 0.7], 0.066_609_49);
}

#[test]
fn bricks_tiles_and_shapes() {
    let bricks = || Bricks::new().mortar(0.1).bevel(0.2);
    for (uv, mask) in [([0.05, 0.125], 1.0), ([0.45, 0.125], 1.0), ([0.0, 0.375], 1.0), ([0.25, 0.375], 0.0)] {
        assert_at(bricks(), uv, mask);
    }
    assert_at(bricks().output(BrickOutput::Bevel), [0.1, 0.125], 0.5);
    assert_at(bricks().output(BrickOutput::Fill), [0.25, 0.125], 0.5);
    assert_at(Tiles::new().gap(0.1), [0.21, 0.125], 0.0);
    assert_at(Tiles::new().gap(0.1), [0.1875, 0.125], 1.0);
    assert_at(Tiles::new().gap(0.1).output(BrickOutput::Bevel), [0.175, 0.125], 0.5);
    assert_at(Tiles::new().pattern(TilePattern::Hex), [0.25, 0.375], 1.0);
    assert_at(Tiles::new().pattern(TilePattern::Hex), [0.25, 0.125], 0.0);
    assert_at(Shape::default(), [0.3125, 0.1875], 0.798_094_9);
}

#[test]
fn levels_blends_and_maths() {
    let levels = || Levels::new([0.9, 0.1, 0.5]).in_range(0.2, 0.8).gamma(2.0);
    assert_at(levels(), [0.5; 2], dvec3(1.0, 0.0, 0.25));
    assert_at(levels().luminance(), [0.5; 2], dvec3(0.081_892_9, 0.009_099_2, 0.045_496_1));
    for (mode, opacity, expected) in [
        (BlendMode::Screen, 1.0, 0.84),
        (BlendMode::Overlay, 1.0, 0.68),
        (BlendMode::SoftLight, 1.0, 0.704),
        (BlendMode::Normal, 0.5, 0.5),
        (BlendMode::Multiply, 0.5, 0.48),
        (BlendMode::Add, 0.5, 0.9),
        (BlendMode::Subtract, 0.5, 0.7),
    ] {
        assert_at(Blend::new(mode, 0.8, 0.2).opacity(opacity), [0.5; 2], expected);
    }
    for (op, expected) in [
        (MathOp::Pow, 0.930_604_9),
        (MathOp::Step, 1.0),
        (MathOp::Smoothstep, 0.5),
        (MathOp::Atan2, 0.198_791_8),
        (MathOp::Sin, -1.0),
        (MathOp::Log2, -0.415_037_5),
    ] {
        assert_at(Math::new(op, 0.75, 0.25), [0.5; 2], expected);
    }
}

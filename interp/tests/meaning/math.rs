//! The error bounds of the transcendental functions. `--show-output` prints the measured errors.

use std::f64::consts::TAU;

use matbake_ir::domain::{FLUSH_BELOW, LARGEST};
use matbake_ir::expr::Term;

use crate::evaluate;

const SAMPLES: usize = 400_000;

/// Half spread evenly over `lo..hi`, and half drawn towards 0 over twenty binades.
fn samples<const N: usize>(ranges: [(f32, f32); N]) -> Vec<[f32; N]> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut draw = |at: usize, (lo, hi): (f32, f32)| {
        let even = (f64::from(lo) + rng.f64() * f64::from(hi - lo)) as f32;
        if at.is_multiple_of(2) { even } else { even / (1 << rng.u32(0..20)) as f32 }
    };
    (0..SAMPLES).map(|at| ranges.map(|range| draw(at, range))).collect()
}

/// The error is divided by `scale` of the true value.
fn assert_within<const N: usize>(
    name: &str,
    bound: f64,
    inputs: &[[f32; N]],
    ours: impl for<'b> Fn([Term<'b>; N]) -> Term<'b>,
    truth: impl Fn([f64; N]) -> f64,
    scale: impl Fn(f64) -> f64,
) {
    let errors = inputs.iter().zip(evaluate(inputs, ours)).map(|(input, got)| {
        let expected = truth(input.map(f64::from));
        ((f64::from(got) - expected).abs() / scale(expected).max(f64::MIN_POSITIVE), input)
    });
    let (worst, at) = errors.max_by(|a, b| a.0.total_cmp(&b.0)).expect("some inputs");
    println!("{name}: {worst:.2e} at {at:?}");
    assert!(worst <= bound, "{name}: {worst:e} at {at:?}");
}

#[test]
fn sines_and_cosines() {
    let (turns, radians) = (samples([(-64.0, 64.0)]), samples([(-1e4, 1e4)]));
    assert_within("sin_turns", 2.5e-7, &turns, |[x]| x.sin_turns(), |[x]| (x * TAU).sin(), |_| 1.0);
    assert_within("cos_turns", 2.5e-7, &turns, |[x]| x.cos_turns(), |[x]| (x * TAU).cos(), |_| 1.0);
    assert_within("sin", 6e-7, &radians, |[x]| x.sin(), |[x]| x.sin(), |_| 1.0);
    assert_within("cos", 6e-7, &radians, |[x]| x.cos(), |[x]| x.cos(), |_| 1.0);

    let quarters = [-0.25, 0.0, 0.25, 0.5, 0.75, 8_388_607.5, 8_388_609.0, LARGEST].map(|x| [x]);
    assert_eq!(evaluate(&quarters, |[x]| x.sin_turns()), [-1.0, 0.0, 1.0, 0.0, -1.0, 0.0, 0.0, 0.0]);
    assert_eq!(evaluate(&quarters, |[x]| x.cos_turns()), [0.0, 1.0, 0.0, -1.0, 0.0, -1.0, 1.0, 1.0]);
    assert!(evaluate(&samples([(-1e12, 1e12)]), |[x]| x.sin()).iter().all(|sine| sine.abs() <= 1.000_000_2));
}

#[test]
fn atan2() {
    assert_within("atan2", 5e-7, &samples([(-9.0, 9.0); 2]), |[y, x]| y.atan2(x), |[y, x]| y.atan2(x), |_| 1.0);
    let axes = [[0.0, 0.0], [0.0, 2.0], [2.0, 0.0], [0.0, -2.0], [-2.0, 0.0]];
    assert_eq!(evaluate(&axes, |[y, x]| y.atan2(x)), [0.0, 0.0, 0.5, 1.0, -0.5].map(|x| x * std::f32::consts::PI));
}

#[test]
fn exponentials_and_logarithms() {
    assert_within("exp2", 1.5e-7, &samples([(-99.0, 60.0)]), |[x]| x.exp2(), |[x]| x.exp2(), |y| y);
    for (name, range) in [("log2", (1e-6, 4.0)), ("log2, large", (1.0, 1e18))] {
        assert_within(name, 2.5e-7, &samples([range]), |[x]| x.log2(), |[x]| x.log2(), f64::abs);
    }
    let whole: Vec<[f32; 1]> = (-100..=60).map(|power| [power as f32]).collect();
    assert_eq!(evaluate(&whole, |[x]| x.exp2().log2()), whole.as_flattened());
    assert_eq!(evaluate(&[[-100.5], [-LARGEST], [61.0]], |[x]| x.exp2()), [0.0, 0.0, LARGEST]);
    assert_eq!(evaluate(&[[0.0], [-3.0], [FLUSH_BELOW]], |[x]| x.log2()), [-100.0; 3]);
}

#[test]
fn pow() {
    let in_domain = |&[x, y]: &[f32; 2]| (x.log2() * y).abs() < 59.0;
    let inputs: Vec<[f32; 2]> = samples([(1e-3, 4.0), (-12.0, 12.0)]).into_iter().filter(in_domain).collect();
    assert_within("pow", 2e-7, &inputs, |[x, y]| x.pow(y), |[x, y]| x.powf(y), |z| z * (1.0 + z.log2().abs()));

    let special =
        [[0.0, 0.0], [0.0, 0.01], [0.0, -1.0], [7.0, 0.0], [1.0, 1e9], [-2.0, 3.0], [-2.0, -2.0], [-2.0, 0.5]];
    assert_eq!(evaluate(&special, |[x, y]| x.pow(y)), [1.0, 0.0, 0.0, 1.0, 1.0, -8.0, 0.25, 0.0]);
}

#[test]
fn srgb() {
    let curve = |[x]: [f64; 1]| if x <= 0.003_130_8 { x * 12.92 } else { 1.055 * x.powf(1.0 / 2.4) - 0.055 };
    assert_within("srgb", 6e-7, &samples([(0.0, 1.0)]), |[x]| x.srgb(), curve, |_| 1.0);
    assert_eq!(evaluate(&[[-1.0], [0.0], [1.0], [9.0]], |[x]| x.srgb()), [0.0, 0.0, 1.0, 1.0]);
}

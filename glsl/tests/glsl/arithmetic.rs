//! Operators and built-in functions, against formulas in plain Rust.

use crate::harness::{check, pairs, results};

const HUGE: f32 = (1u64 << 60) as f32;

fn floats(count: usize, reach: f32) -> Vec<[f32; 2]> {
    let mut random = fastrand::Rng::with_seed(count as u64);
    (0..count).map(|_| [(); 2].map(|()| (random.f32() * 2.0 - 1.0) * reach)).collect()
}

fn integers() -> Vec<[i32; 2]> {
    let mut random = fastrand::Rng::with_seed(7);
    let mut all = pairs(&[0, 1, -1, 2, 3, -7, 255, 0xff_ffff, 0x100_0001, i32::MAX, i32::MIN, -2]);
    all.extend((0..600).map(|_| [(); 2].map(|()| random.i32(..) >> random.u32(0..32))));
    all
}

#[allow(clippy::excessive_precision, clippy::approx_constant)]
fn cephes(x: f32, is_cosine: bool) -> f32 {
    let a = x.abs();
    let j = ((a * 1.273_239_544_735_16) as i32 + 1) & !1;
    let y = j as f32;
    let r = ((a - y * 0.785_156_25) - y * 2.418_756_484_985_351_562_5e-4) - y * 3.774_894_977_445_941_08e-8;
    let z = r * r;
    let c = ((z * 2.443_315_711_809_948e-5 - 1.388_731_625_493_765e-3) * z + 4.166_664_568_298_827e-2) * z * z
        - z * 0.5
        + 1.0;
    let s = ((z * -1.951_529_589_1e-4 + 8.332_160_873_6e-3) * z - 1.666_665_461_1e-1) * z * r + r;
    let k = j + if is_cosine { 2 } else { 0 };
    let wave = if k & 2 != 0 { c } else { s };
    (if (k & 4 != 0) != (!is_cosine && x < 0.0) { -wave } else { wave }).clamp(-1.0, 1.0)
}

#[test]
fn sines_have_the_bits_of_cephes() {
    let mut cases = [floats(200, 7.0), floats(100, 1e5), floats(50, 1e9), floats(50, 1e-4)].concat();
    cases.extend((0..40).map(|eighths| [eighths as f32 * std::f32::consts::FRAC_PI_4, 1e-20]));
    let source = "vec4 f(float a, float b) { return vec4(sin(vec2(a, b)), cos(vec2(a, b))); }";
    check(source, &cases, |[a, b]| [cephes(a, false), cephes(b, false), cephes(a, true), cephes(b, true)]);
}

#[test]
fn the_parts_of_a_hash_are_exact() {
    let source = "vec4 f(float a, float b) {
        return vec4(mod(a, b), fract(a), mix(a, b, 0.3), dot(vec4(a, b, 1e3, a), vec4(1.1, 2.3, b, 0.7)));
    }";
    let formula = |[a, b]: [f32; 2]| {
        [a - b * (a / b).floor(), a - a.floor(), a * (1.0 - 0.3) + b * 0.3, a * 1.1 + b * 2.3 + 1e3 * b + a * 0.7]
    };
    check(source, &[floats(200, 100.0), vec![[-1e-10, 3.0]]].concat(), formula);
}

#[test]
fn what_glsl_leaves_undefined() {
    let source = "vec4 f(float a, float zero) { return vec4(a / zero, a / abs(zero), mod(a, zero), pow(zero, a)); }";
    let huge = |a: f32| if a == 0.0 { 0.0 } else { HUGE.copysign(a) };
    check(source, &[[3.0, 0.0], [-1e-9, 0.0], [0.0, 0.0]], |[a, _]| [huge(a), huge(a), a, 0.0]);
    let source = "vec4 f(float a, float b) { float unset; return vec4(pow(a, 2.0), pow(a, 3), pow(a, 4.0), unset); }";
    check(source, &floats(20, 9.0), |[a, _]| [a * a, a * a * a, (a * a) * (a * a), 0.0]);
}

#[test]
fn huge_literals_keep_their_order() {
    let source = "vec4 f(float a, float zero) { return vec4(1e18, 1e20 < 1e30 && 1e30 < 1e31, -1e30 < -1e20, 3e38 < a / zero); }";
    check(source, &[[1.0, 0.0]], |_| [1e18, 1.0, 1.0, 1.0]);
}

#[test]
fn rounding() {
    let halves =
        [0.5, 1.5, 2.5, -0.5, -1.5, -2.5, 0.499_999_97, 0.0, 4_194_304.5, 8_388_609.0, -1e12].map(|a| [a, 0.0]);
    let cases = [&halves[..], &floats(50, 9.0)].concat();
    let source = "vec4 f(float a, float b) { return vec4(round(a), roundEven(clamp(a, -9, 9)), trunc(a), ceil(a)); }";
    check(source, &cases, |[a, _]| [a.round_ties_even(), a.clamp(-9.0, 9.0).round_ties_even(), a.trunc(), a.ceil()]);
    let source = "vec4 f(float a, float b) { float whole, part = modf(a, whole); return vec4(whole, part, sign(a), step(a, b)); }";
    check(source, &cases, |[a, b]| [a.trunc(), a.fract(), f32::from(a > 0.0) - f32::from(a < 0.0), f32::from(b >= a)]);
}

#[test]
fn other_functions_are_accurate() {
    type Formula = fn(f64, f64) -> f64;
    let functions: [(&str, Formula); 22] = [
        ("tan(a)", |a, _| a.tan()),
        ("asin(a)", |a, _| a.asin()),
        ("acos(a)", |a, _| a.acos()),
        ("atan(a * 9.0)", |a, _| (a * 9.0).atan()),
        ("atan(a, b)", f64::atan2),
        ("sinh(a * 3.0)", |a, _| (a * 3.0).sinh()),
        ("cosh(a * 3.0)", |a, _| (a * 3.0).cosh()),
        ("tanh(a * 30.0)", |a, _| (a * 30.0).tanh()),
        ("asinh(a * 9.0)", |a, _| (a * 9.0).asinh()),
        ("acosh(a + 3.0)", |a, _| (a + 3.0).acosh()),
        ("atanh(a * 0.9)", |a, _| (a * 0.9).atanh()),
        ("exp(a * 4.0)", |a, _| (a * 4.0).exp()),
        ("exp2(a)", |a, _| a.exp2()),
        ("log(abs(a))", |a, _| a.abs().ln()),
        ("log2(abs(a))", |a, _| a.abs().log2()),
        ("pow(abs(a), b)", |a, b| a.abs().powf(b)),
        ("inversesqrt(abs(a))", |a, _| 1.0 / a.abs().sqrt()),
        ("degrees(a) + radians(b)", |a, b| a.to_degrees() + b.to_radians()),
        ("smoothstep(-1.0, 1.0, a)", |a, _| (a * 0.5 + 0.5).powi(2) * (2.0 - a)),
        ("distance(vec2(a, 1), vec2(2, b))", |a, b| (a - 2.0).hypot(1.0 - b)),
        ("normalize(vec2(a, b)).y", |a, b| b / a.hypot(b)),
        ("ldexp(fma(a, b, 1.0), 5)", |a, b| (a * b + 1.0) * 32.0),
    ];
    let cases = floats(40, 1.0);
    for (call, formula) in functions {
        for (found, [a, b]) in
            results(&format!("float f(float a, float b) {{ return {call}; }}"), &cases).iter().zip(&cases)
        {
            let wanted = formula((*a).into(), (*b).into());
            assert!(
                (f64::from(found[0]) - wanted).abs() < 3e-6 * wanted.abs().max(1.0),
                "{call} at {a}, {b}: {found:?}"
            );
        }
    }
}

#[test]
fn vectors_and_matrices() {
    let cases = pairs(&[-2.0, 1.0, 4.0]);
    let source = "vec4 f(float a, float b) {
        mat3x2 m = mat3x2(a, 1, 2, b, 3, 4);
        mat2 square = m * transpose(m);
        return vec4((m * vec3(1, 10, 100)).y, (vec2(1, 10) * m).y, square[0][1], outerProduct(vec2(a, b), vec3(1, 2, 3))[2].y);
    }";
    check(source, &cases, |[a, b]| [401.0 + 10.0 * b, 2.0 + 10.0 * b, a + 2.0 * b + 12.0, 3.0 * b]);
    let source = "vec4 f(float a, float b) {
        mat4 m = mat4(mat2(a, 0, 3, b));
        m[3].xyz = vec3(1, 2, 3);
        return vec4(determinant(m), float(inverse(m) * m == mat4(1)), matrixCompMult(m, m)[1].x, cross(vec3(a, b, 0), vec3(0, 1, 2)).x);
    }";
    check(source, &cases, |[a, b]| [a * b, 1.0, 9.0, 2.0 * b]);
    let source = "vec4 f(float a, float b) {
        vec2 up = vec2(0, 1);
        return vec4(reflect(vec2(a, b), up).y, faceforward(up, vec2(a, b), up).y, refract(-up, up, a * a).y, refract(vec2(1, 0), up, 2.0).x);
    }";
    check(source, &cases, |[_, b]| [-b, -b.signum(), -1.0, 0.0]);
    let source = "vec4 f(float a, float b) {
        bvec2 less = lessThan(vec2(a, b), vec2(b, 2));
        return vec4(any(less), all(not(less)), mix(vec2(5), vec2(a, b), less));
    }";
    check(source, &cases, |[a, b]| {
        [
            f32::from(a < b || b < 2.0),
            f32::from(a >= b && b >= 2.0),
            if a < b { a } else { 5.0 },
            if b < 2.0 { b } else { 5.0 },
        ]
    });
}

/// The quotient, and the remainder with the divisor's sign.
fn divided(a: i32, b: i32) -> [i32; 2] {
    let (a, b) = (i64::from(a), i64::from(b));
    if b == 0 { [0, a as i32] } else { [(a / b) as i32, ((a % b + b) % b) as i32] }
}

#[test]
fn integer_division_is_exact() {
    let source = "ivec4 f(int a, int b) { return ivec4(a / b, a % b, uint(a) / uint(b), uint(a) % uint(b)); }";
    check(source, &integers(), |[a, b]| {
        let ([quotient, rest], a, b) = (divided(a, b), a as u32, b as u32);
        [quotient, rest, a.checked_div(b).unwrap_or(0) as i32, a.checked_rem(b).unwrap_or(a) as i32]
    });
    let source = "ivec4 f(int a, int b) { return ivec4(a / 8, a % 8, a % 10, clamp(a, -8000000, 8000000) / clamp(b, -99, 99)); }";
    check(source, &integers(), |[a, b]| {
        [a / 8, a.rem_euclid(8), a.rem_euclid(10), divided(a.clamp(-8_000_000, 8_000_000), b.clamp(-99, 99))[0]]
    });
}

#[test]
fn integer_operators() {
    let source = "ivec4 f(int a, int b) { return ivec4(a << b, a >> b, uint(a) >> b, (a >> 3) ^ ~b); }";
    check(source, &integers(), |[a, b]| {
        [a.wrapping_shl(b as u32), a.wrapping_shr(b as u32), (a as u32).wrapping_shr(b as u32) as i32, (a >> 3) ^ !b]
    });
    let source =
        "ivec4 f(int a, int b) { return ivec4(min(a, b), max(a, b), max(uint(a), uint(b)), abs(a) + sign(b)); }";
    check(source, &integers(), |[a, b]| {
        [a.min(b), a.max(b), (a as u32).max(b as u32) as i32, a.wrapping_abs().wrapping_add(b.signum())]
    });
    let source =
        "ivec4 f(int a, int b) { return ivec4(a < b, a >= b, uint(a) > b, uint(float(uint(a) & 0xffffff00u))); }";
    check(source, &integers(), |[a, b]| {
        [i32::from(a < b), i32::from(a >= b), i32::from(a as u32 > b as u32), a & !0xff]
    });
}

#[test]
fn bit_functions() {
    let source = "ivec4 f(int a, int b) { return ivec4(bitCount(a), bitfieldReverse(a), findLSB(a), findMSB(a)); }";
    check(source, &integers(), |[a, _]| {
        [
            a.count_ones() as i32,
            a.reverse_bits(),
            if a == 0 { -1 } else { a.trailing_zeros() as i32 },
            31 - a.max(!a).leading_zeros() as i32,
        ]
    });
    let source = "ivec4 f(int a, int b) {
        int at = b & 15;
        return ivec4(bitfieldExtract(a, at, 5), bitfieldExtract(uint(a), at, 5), bitfieldInsert(a, b, at, 4), bitfieldExtract(a, 0, 32));
    }";
    check(source, &integers(), |[a, b]| {
        let at = b & 15;
        [(a >> at) << 27 >> 27, (a >> at) & 31, a & !(15 << at) | at << at, a]
    });
    let source = "ivec4 f(int a, int b) {
        uint high, low, carry, borrow;
        ivec2 product;
        umulExtended(uint(a), uint(b), high, low);
        imulExtended(a, b, product.x, product.y);
        uint rest = uaddCarry(uint(a), uint(b), carry) - usubBorrow(uint(a), uint(b), borrow);
        return ivec4(high, product.x, low + rest, carry * 2u + borrow);
    }";
    check(source, &integers(), |[a, b]| {
        let (x, y) = (u64::from(a as u32), u64::from(b as u32));
        [
            ((x * y) >> 32) as i32,
            ((i64::from(a) * i64::from(b)) >> 32) as i32,
            (x * y + 2 * y) as i32,
            ((x + y) >> 32) as i32 * 2 + i32::from(x < y),
        ]
    });
}

#[test]
fn packing() {
    let source = "ivec4 f(int a, int b) {
        uint halves = uint(a) & 0xbfffbfffu | 0x00010001u;
        return ivec4(packUnorm4x8(unpackUnorm4x8(a)), packUnorm2x16(unpackUnorm2x16(a)), packSnorm4x8(unpackSnorm4x8(a | 0x01010101)),
            packHalf2x16(unpackHalf2x16(halves)));
    }";
    check(source, &integers(), |[a, _]| [a, a, a | 0x0101_0101, a & !0x4000_4000 | 0x1_0001]);
    let source = "ivec4 f(int a, int b) {
        int exponent;
        float significand = frexp(-12.0 * a, exponent);
        return ivec4(packHalf2x16(vec2(1.00048828125, -1e6) * a), packSnorm2x16(vec2(-a, 0.5)), floatBitsToInt(significand), exponent);
    }";
    check(source, &[[1, 0]], |_| [0xfc00_3c00_u32 as i32, 0x4000_8001, (-0.75f32).to_bits() as i32, 4]);
}

//! What the host gives: globals, functions, samplers, and the neighbours for derivatives.

use matbake_glsl::{Compiler, Error, Host, Options, Value};
use matbake_ir::build::{Float, Int, PassBuilder};
use matbake_ir::{PlaneId, Size, Type};

use crate::harness::{evaluate, finish, lanes, never_unrolling, unit};

const SIDE: u32 = 4;

struct Example<'b>(&'b PassBuilder);

impl<'b> Host<'b> for Example<'b> {
    fn global(&self, name: &str) -> Option<Value<'b>> {
        Some(match name {
            "gain" => Value::Floats(vec![self.0.float(2.0)]),
            "points" => Value::Array { width: 2, floats: (0..2000).map(|at| at as f32).collect() },
            "picture" => Value::Sampler(7),
            "tapped" => Value::Floats(vec![self.0.tap(PlaneId(0), [1, 0])]),
            _ => return None,
        })
    }

    fn call(&self, name: &str, arguments: &[Value<'b>]) -> Option<Value<'b>> {
        (name == "tripled").then(|| Value::Floats(arguments[0].floats().iter().map(|&x| x * 3.0).collect()))
    }

    fn texture(&self, sampler: u32, [u, v]: [Float<'b>; 2]) -> Option<[Float<'b>; 4]> {
        Some([u, v, self.0.float(sampler as f32), u * v])
    }

    fn texel(&self, _: u32, [x, y]: [Int<'b>; 2]) -> Option<[Float<'b>; 4]> {
        Some([(x * 10 + y).to_float_signed(); 4])
    }

    fn texture_size(&self, _: u32) -> Option<[u32; 2]> {
        Some([8, 16])
    }
}

/// The outputs of `f(vec2)`, of each texel's column and row. The plane holds the square of each texel's number.
fn image(source: &str, options: Options) -> Result<Vec<Vec<u32>>, Error> {
    let (unit, pass) = (unit(source)?, PassBuilder::new(Size::new(SIDE, SIDE)));
    let texel = Value::Floats(vec![pass.x().to_float(), pass.y().to_float()]);
    let results = lanes(&Compiler::new(&unit, &pass, &Example(&pass), options).call("f", &[texel])?);
    let plane = (0..SIDE * SIDE).map(|at| ((at * at) as f32).to_bits()).collect();
    Ok(evaluate(&finish(pass, &results, &[Type::F32]), &[plane]))
}

fn check(source: &str, formula: impl Fn(f32, f32) -> [f32; 4]) {
    for options in [Options::default(), never_unrolling()] {
        let outputs = image(source, options).expect("it compiles");
        for at in 0..SIDE * SIDE {
            let found = [0, 1, 2, 3].map(|lane| f32::from_bits(outputs[lane][at as usize]));
            assert_eq!(found, formula((at % SIDE) as f32, (at / SIDE) as f32), "at texel {at}");
        }
    }
}

/// A function at the odd end of a quad, less at the even end.
fn difference(at: f32, function: impl Fn(f32) -> f32) -> f32 {
    function(at - at % 2.0 + 1.0) - function(at - at % 2.0)
}

#[test]
fn globals_and_functions() {
    let source = "uniform float gain = 9.0; uniform float unset = 5.0;
        vec4 f(vec2 p) { return vec4(gain + unset, points[int(p.x) * 100].y, points.length(), tripled(p).y); }";
    check(source, |x, y| [7.0, 200.0 * x + 1.0, 1000.0, 3.0 * y]);
}

#[test]
fn samplers() {
    let source = "
        vec4 read(sampler2D from, vec2 p) { return textureLodOffset(from, p, 3.0, ivec2(1, -4)); }
        vec4 f(vec2 p) {
            float sum = 0.0;
            for (int i = 0; i < 3; i++) sum += read(picture, p).y + texture(picture, p).z;
            return vec4(sum, textureProjGrad(picture, vec3(p, 2), p, p).x, texelFetchOffset(picture, ivec2(p), 0, ivec2(1, 2)).x,
                textureSize(picture, 0).y + textureGather(picture, vec2(0.5)).y);
        }";
    check(source, |x, y| [3.0 * (y - 0.25 + 7.0), x / 2.0, 10.0 * x + y + 12.0, 16.0 + 4.5 / 8.0]);
}

#[test]
fn derivatives_compare_the_texels_of_a_quad() {
    let source = "
        float slope(float value) { return dFdx(value); }
        vec4 f(vec2 p) { float v = p.x * p.x * p.y; return vec4(slope(v), dFdxCoarse(v), fwidth(-v), dFdy(dFdx(v)) + dFdx(tapped)); }";
    check(source, |x, y| {
        let across = difference(x, |x| x * x);
        let tapped = difference(x, |x| (4.0 * y + (x + 1.0) % 4.0).powi(2));
        [across * y, across * (y - y % 2.0), across * y + x * x, across + tapped]
    });
}

#[test]
fn derivatives_in_and_after_loops() {
    let source = "vec4 f(vec2 p) {
        float power = 1.0, sum = 0.0, inner = 0.0, other = 0.0, carried = p.x, steps = 0.0;
        for (int i = 0; i < 3; i++) { power *= p.x; other += p.x; }
        for (int i = 0; i < 3; i++) { inner += dFdx(p.x * p.x * i); }
        for (int i = 0; i < 2; i++) { carried *= carried; sum += dFdx(carried); }
        while (steps < p.y * p.y) steps++;
        return vec4(dFdx(power) + dFdx(other), inner, sum, dFdy(steps));
    }";
    check(source, |x, y| {
        [
            difference(x, |x| x.powi(3)) + 3.0,
            3.0 * difference(x, |x| x * x),
            difference(x, |x| x * x + x.powi(4)),
            difference(y, |y| y * y),
        ]
    });
    let source = "float f(vec2 p) { float x = p.x; while (x < tapped) x += abs(dFdx(x)); return x; }";
    assert!(image(source, Options::default()).unwrap_err().message.contains("a derivative in it"));
}

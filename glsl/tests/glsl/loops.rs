//! Loops: their values, their bounds, and which of them are unrolled.

use matbake_glsl::{Compiler, Options, Value};
use matbake_ir::build::PassBuilder;
use matbake_ir::{Op, Size, Verified};

use crate::harness::{check, compile, evaluate, never_unrolling, pairs, unit};

/// The rounds of each real loop of `f(float)`, and whether any has no proved bound.
fn bounds(source: &str, options: Options) -> (Vec<u32>, bool) {
    let (program, may_be_cut) =
        compile::<f32, 1>(&unit(source).expect("it compiles"), 1, options).expect("it compiles");
    (program.kernels()[0].all_loops().filter(|span| !span.is_branch()).map(|span| span.rounds).collect(), may_be_cut)
}

fn count(program: &Verified, wanted: Op) -> usize {
    program.kernels()[0].steps.iter().filter(|step| step.op() == wanted).count()
}

#[test]
fn every_kind_of_exit() {
    let source = "
        int search(int n, inout int tried) {
            for (int i = 2; i < 9; i++) for (int j = i; j < 9; j++) { tried++; if (i * j == n) return j; }
            return -1;
        }
        ivec4 f(int a, int b) {
            int tried = 0, sum = 0, i = a, digits = 0;
            for (; i < 20; i += 3) { if (i % 2 == 0) continue; if (i > b) break; sum += i; }
            do digits++; while ((b /= 10) != 0);
            while (bool more = sum > 5) sum -= 4;
            return ivec4(search(a, tried), tried, sum * 100 + i, digits);
        }";
    check(source, &pairs(&[-5, 0, 7, 12, 64, 1234]), |[a, b]| {
        let products = Vec::from_iter((2..9).flat_map(|i| (i..9).map(move |j| (i * j, j))));
        let found = products.iter().position(|&(product, _)| product == a);
        let (mut sum, mut i) = (0, a);
        while i < 20 && (i % 2 == 0 || i <= b) {
            (sum, i) = (sum + i % 2 * i * i.signum(), i + 3);
        }
        while sum > 5 {
            sum -= 4;
        }
        let tried = found.map_or(products.len(), |at| at + 1) as i32;
        [found.map_or(-1, |at| products[at].1), tried, sum * 100 + i, b.abs().to_string().len() as i32]
    });
}

#[test]
fn small_loops_are_unrolled_and_large_ones_kept() {
    let source =
        |rounds: u32| format!("float f(float x) {{ for (int i = 0; i < {rounds}; i++) x = sin(x + i); return x; }}");
    assert_eq!(bounds(&source(100), Options::default()), (vec![], false));
    assert_eq!(bounds(&source(5000), Options::default()), (vec![5000], false));
}

#[test]
fn uniform_variables_are_not_carried() {
    let source = "float f(float x) {
        float sum = 0.0, weights = 0.0, size = 1.0;
        for (float t = -1.0; t <= 1.0; t += 0.1) { sum += x * size * t; weights += size; size *= 1.5; }
        return sum / weights;
    }";
    let (program, _) = compile::<f32, 1>(&unit(source).unwrap(), 1, never_unrolling()).unwrap();
    assert_eq!(count(&program, Op::Carry), 1);
    check(source, &[[0.3], [-7.0]], |[x]| {
        let (mut sum, mut weights, mut size, mut t) = (0.0, 0.0, 1.0, -1.0f32);
        while t <= 1.0 {
            (sum, weights, size, t) = (sum + x * size * t, weights + size, size * 1.5, t + 0.1);
        }
        [sum / weights]
    });
}

#[test]
fn a_counter_that_passes_zero_has_a_range() {
    let source = "float f(float x) { float last; for (int i = -3; i <= 5; i++) if (x > i) last = i; return last; }";
    let (program, _) = compile::<f32, 1>(&unit(source).unwrap(), 1, never_unrolling()).unwrap();
    let kernel = &program.kernels()[0];
    assert_eq!(kernel.step(kernel.stores[0].value).range.bounds(), Some((-3.0, 5.0)));
    check(source, &[[-9.0], [-2.5], [3.5], [9.0]], |[x]| [if x < -3.0 { 0.0 } else { x.floor().min(5.0) }]);
}

#[test]
fn bounds_come_from_ranges() {
    let bound = |head: &str| {
        bounds(&format!("float f(float x) {{ {head} x = fract(x * 3.3) * 1e7; return x; }}"), never_unrolling())
    };
    assert_eq!(bound("int n = int(fract(x) * 50.0); for (int i = 0; i < n; i++)"), (vec![50], false));
    assert_eq!(bound("int r = clamp(int(x), -3, 10); for (int i = -r; i <= r; i++)"), (vec![21], false));
    assert_eq!(bound("for (float t = clamp(x, 0.0, 1.0); t < 4.0; t += 0.5)"), (vec![8], false));
    assert_eq!(bound("for (int i = 0; i < 70 && x < 1e6; i++)"), (vec![70], false));
    assert_eq!(bound("for (int i = 1; i < 64; i *= 2) for (int j = 0; j < i; j++)"), (vec![6, 32], false));
    assert_eq!(bound("while (x < 1e6)"), (vec![4096], true));
    assert_eq!(bound("while (x < 1e6) while (x < 1e5) while (x < 1e4)"), (vec![406, 406, 407], true));
}

#[test]
fn a_loop_that_is_cut_short_says_so_only_on_its_path() {
    let source = "
        float count(float x) { float n = 0.0; while (n < x) n += 1.0; return n; }
        float f(float x) {
            float sum = 0.0;
            for (int i = 0; i < 2; i++) { if (x > 100.0) break; sum += count(x + sum); }
            return sum;
        }";
    let options = Options { default_rounds: 10, ..never_unrolling() };
    let (program, may_be_cut) = compile::<f32, 1>(&unit(source).unwrap(), 4, options).unwrap();
    let outputs = evaluate(&program, &[[5.0, 6.0, 11.0, 200.0].map(f32::to_bits).to_vec()]);
    assert!(may_be_cut);
    assert_eq!(outputs[0][0], 15f32.to_bits());
    assert_eq!(outputs[1], [0.0, 1.0, 1.0, 0.0].map(f32::to_bits));
}

#[test]
fn a_call_with_a_loop_is_not_reused_on_another_path() {
    let source = "
        int halvings(int n) { int count = 0; for (; n > 1; n /= 2) count++; return count; }
        int f(int a, int b) { int first = 0; if (b > 0) first = halvings(a); return 100 * first + halvings(a); }";
    check(source, &pairs(&[0, 9, 5000]), |[a, b]| [a.max(1).ilog2() as i32 * if b > 0 { 101 } else { 1 }]);
}

#[test]
fn conditions_in_a_chain_of_calls_do_not_multiply_a_loop() {
    let mut source = "float g0(float x) { float n = 0.0; while (n < x) n++; return n; }".to_owned();
    for level in 1..=40 {
        source += &format!("float g{level}(float x) {{ return x > {level}.0 ? g{0}(x) : g{0}(x) + 1.0; }}", level - 1);
    }
    // The loop would be cut short at the last case, which is on none of its paths.
    source += "float f(float x) { return x < 1000.0 ? g40(x) : -1.0; }";
    assert_eq!(bounds(&source, Options::default()), (vec![4096, 4096], true));
    check(&source, &[[0.5], [20.5], [99.0], [1e9]], |[x]| {
        [if x < 1e3 { x.ceil() + (40.0 - x.floor()).max(0.0) } else { -1.0 }]
    });
}

#[test]
fn nested_loops_report_their_own_bounds() {
    let source =
        "float f(float x) { while (x < 1e6) while (x < 1e5) while (x < 1e4) x = fract(x * 3.3) * 1e7; return x; }";
    let (unit, pass) = (unit(source).unwrap(), PassBuilder::new(Size::new(4, 1)));
    let mut compiler = Compiler::new(&unit, &pass, &(), never_unrolling());
    compiler.call("f", &[Value::Floats(vec![pass.uv()[0]])]).unwrap();
    assert!(compiler.unfinished().unwrap().rounds.ends_with(&[407, 406, 406]));
}

#[test]
fn repeated_calls_are_compiled_once() {
    let mut source = "float scale = 0.5; float g0(float x) { return x * scale; }".to_owned();
    for level in 1..=300 {
        source += &format!("float g{level}(float x) {{ return x > {level}.0 ? g{0}(x) : g{0}(x) + 1.0; }}", level - 1);
    }
    source += "float f(float x) { float first = g300(x); scale = 2.0; return first + g300(x); }";
    check(&source, &[[0.0], [100.5]], |[x]| [2.5 * x + 2.0 * (300.0 - x.floor())]);
}

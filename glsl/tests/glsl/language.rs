//! Declarations, calls, aggregates and the preprocessor.

use matbake_glsl::{Parser, Unit};

use crate::harness::{check, folded, pairs};

fn cases() -> Vec<[i32; 2]> {
    pairs(&[-3, 0, 1, 2, 5])
}

#[test]
fn conversions_and_overloads() {
    let source = "
        int kind(float x) { return 1; }
        int kind(int x) { return 2; }
        int kind(vec2 x) { return 3; }
        int kind(float x, int y) { return 4; }
        int kind(float x, float y) { return 5; }
        float max(float a, float b, float c) { return max(max(a, b), c); }
        float abs(float x) { return 100.0; }
        ivec4 f(int a, int b) {
            float length = length(vec2(3, 4));
            return ivec4(kind(a) + 10 * kind(1u) + 100 * kind(ivec2(a)) + 1000 * kind(a, b), max(a, b, 1.5) * 2, abs(a) + abs(0.5),
                (true ? 1 : 2.0) / 2 * length * 2);
        }";
    check(source, &cases(), |[a, b]| [4312, (2 * a.max(b)).max(3), a.abs() + 100, 5]);
}

#[test]
fn out_parameters_and_swizzles() {
    let source = "
        void swap(inout int a, inout int b) { int t = a; a = b; b = t; }
        bool halve(int x, out int half) { if (x % 2 != 0) return false; half = x / 2; return true; }
        ivec4 f(int a, int b) {
            ivec4 v = ivec4(a, b, 7, 8);
            v.wzy.yx += ivec2(10, 20);
            swap(v.x, v[1]);
            float half = -1;
            if (halve(a, half)) v.b = int(half);
            return v;
        }";
    check(source, &cases(), |[a, b]| [b, a, if a % 2 == 0 { a / 2 } else { 17 }, 28]);
}

#[test]
fn arrays_and_structs() {
    let source = "
        const int N = 1 + 2;
        const ivec2 corners[] = {{0, 1}, ivec2(2, 3), {4, 5},};
        ivec4 f(int a, int b) {
            int grid[2][N] = int[][](int[](1, 2, 3), int[N](4, 5, a));
            Pair pairs[2] = Pair[](Pair(a, int[](1, 2)), Pair(b, int[2](3, 4)));
            struct Local { bool is_set; Pair inner; } local = {a > b, pairs[1]};
            grid[b & 1][abs(a) % N] += 100;
            pairs[a & 1].rest[b & 1]--;
            return ivec4(corners[abs(b)][a & 1], grid[1][2] + grid[0][0], pairs[0].rest[1] + grid[0].length(),
                local.is_set && local.inner == pairs[1]);
        }
        struct Pair { int first, rest[2]; };";
    check(source, &cases(), |[a, b]| {
        let mut grid = [[1, 2, 3], [4, 5, a]];
        grid[b as usize & 1][a.unsigned_abs() as usize % 3] += 100;
        [
            2 * b.abs().min(2) + (a & 1),
            grid[1][2] + grid[0][0],
            5 - i32::from(a & 1 == 0 && b & 1 == 1),
            i32::from(a > b && a & 1 == 0),
        ]
    });
}

#[test]
fn side_effects_happen_only_where_they_are_reached() {
    let source = "
        int calls = 0;
        bool count(bool result) { calls++; return result; }
        ivec4 f(int a, int b) {
            int x = 0, y = 0;
            bool both = count(a > 0) && count(b > 0), either = count(a > 0) || count(b > 0);
            int z = a < b ? x++ : (y += 5, y * 2);
            return ivec4(calls, x + y, z, both ^^ either);
        }";
    check(source, &cases(), |[a, b]| {
        [3, if a < b { 1 } else { 5 }, if a < b { 0 } else { 10 }, i32::from((a > 0) != (b > 0))]
    });
}

#[test]
fn a_switch_falls_through() {
    let source = "int f(int a, int b) {
        int sum = 0;
        switch (a) {
            case 0: int late = 3; sum += late;
            case 1: late = 10; sum += late; if (b > 1) break;
            default: sum += 100; break;
            case 1 + 1: return -1;
            case -3: sum = 7;
        }
        return sum;
    }";
    check(source, &cases(), |[a, b]| match a {
        0 | 1 => [13 - 3 * a + if b > 1 { 0 } else { 100 }],
        2 => [-1],
        -3 => [7],
        _ => [100],
    });
}

#[test]
fn the_preprocessor() {
    let source = "\u{feff}#version 450\r
        #define SQUARE(x) ((x) * (x))\r
        #define JOIN(a, b) a ## b\r
        #define TWICE(op, x) \\\r
            op(op(x))\r
        #define a a // itself, and a comment that goes on \\\r
            here\r
        #define ALIAS SQUARE\r
        #if defined(SQUARE) && !defined NOTHING && (1 << 3) / 2 == 4 || 1 / 0\r
        #  if 0\r
            $ is not read\r
        #  elif __VERSION__ >= 450\r
            const int chosen = 1;\r
        #  else\r
        #    error no\r
        #  endif\r
        #else\r
        #  include <never>\r
        #endif\r
        #undef JOIN\r
        #define JOIN(a, b) a##b\r
        ivec4 f(int a, int b) { /* a\r comment */ return ivec4(SQUARE(SQUARE(a + 1)), TWICE(ALIAS, b), JOIN(cho, sen) + JOIN(, 010), __LINE__); }";
    check(source, &cases(), |[a, b]| [(a + 1).pow(4), b.pow(4), 9, 23]);
}

#[test]
fn pieces_share_a_namespace_and_only_what_is_used_is_checked() {
    let mut parser = Parser::default();
    let user = "float helper(Point); float f(float x) { return helper(Point(x)) * SCALE; }";
    let library = "struct Point { float x; }; float helper(Point p) { return p.x + 1.0; }";
    for (scale, wanted) in [("2.0", 6.0), ("3.0", 9.0)] {
        let mut unit = Unit::default();
        let unused =
            ["float bad() { return missing(nothing); } const float c = lost;", "float bad() { return true; } int c;"];
        for text in [&format!("#define SCALE {scale}"), user, library, library].into_iter().chain(unused) {
            unit.add(&mut parser, "piece", text).unwrap();
        }
        assert_eq!(folded(&unit, [2.0]), [wanted]);
    }
}

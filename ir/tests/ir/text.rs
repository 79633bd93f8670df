//! The text form and the keys.

use matbake_ir::Program;
use matbake_ir::expr::Expr;

const PROGRAM: &str = "\
matbake-ir 1
table t0 f32 0.25 -1e-20 1.1529215e18
table t1 u32 7 0xdeadbeef
pass 5x3
  v0 = x
  v1 = lookup t0 v0
  plane p0 = v1
pass 5x3
  v0 = const f32 0.0
  v1 = y
  v2 = const mask true
  v3 = loop 4
    v4 = carry v3 v0
    v5 = tap p0 v3 v3
    v6 = add v4 v5
  v7 = next v4 v6
  v8 = lookup t1 v1
  v9 = load p0 v8 v1
  v10 = select v2 v7 v9
  output sum = v10
";

const EXPR: &str = "\
matbake-expr 1
table t0 f32 0.5 2.0
v0 = uv
v1 = const 4.0
v2 = hash 9 v0 v1
v3 = sample p2 8x4 v0
v4 = vec3 v1 v2 v3
v5 = rank t0 v4
v6 = lane 2 v5
root v6
root v4
";

#[test]
fn text_prints_as_it_was_parsed() {
    let (program, expr) = (PROGRAM.parse::<Program>().unwrap(), EXPR.parse::<Expr>().unwrap());
    assert_eq!(program.to_string(), PROGRAM);
    assert_eq!(expr.to_string(), EXPR);
    assert_eq!(format!("{program:#}").parse(), Ok(program.clone()));
    assert_eq!(format!("{expr:#}").parse(), Ok(expr));

    let annotated = program.clone().verify().unwrap().to_string();
    assert!(annotated.contains("v6 = add v4 v5 ; guards: clamp"), "{annotated}");
    assert_eq!(annotated.replace('\n', "\r\n").parse(), Ok(program));
}

#[test]
fn an_input_keeps_its_number_and_shape() {
    let text = "matbake-expr 1\nv0 = input 5 3\nv1 = length v0\nroot v1\n";
    assert_eq!(text.parse::<Expr>().unwrap().to_string(), text);
    let error = text.replace("5 3", "5 4").parse::<Expr>().unwrap_err();
    assert_eq!(error.to_string(), "line 2: a value has 1, 2 or 3 lanes, not 4");
}

/// Caches will be keyed on these, so they must never change.
#[test]
fn keys_are_pinned() {
    let key = |text: &str| text.parse::<Program>().unwrap().key();
    assert_eq!(key(PROGRAM), 0x3a4a_9423_0084_a32a);
    assert_eq!(EXPR.parse::<Expr>().unwrap().key(), 0xee95_e538_c835_7810);
    assert_eq!(key(&PROGRAM.replace("v1", "renamed")), key(PROGRAM));
    for (from, to) in [("0.25", "0.25000003"), ("loop 4", "loop 5"), ("add v4 v5", "add v5 v4"), ("5x3", "3x5")] {
        assert_ne!(key(&PROGRAM.replace(from, to)), key(PROGRAM), "{to}");
    }
}

#[test]
fn parse_errors_name_their_line() {
    for (from, to, expected) in [
        ("matbake-ir 1", "matbake-ir 2", "line 1: expected `matbake-ir 1`"),
        ("table t1", "table t5", "line 3: tables are numbered in order, so this must be t1"),
        ("= x", "= z", "line 5: unknown op `z`"),
        ("= x", "= x v0", "line 5: unexpected `v0`"),
        ("v1 = lookup t0 v0", "v0 = lookup t0 v0", "line 6: `v0` is defined twice"),
        ("add v4 v5", "add v4 v7", "line 15: expected a value that is defined above, found `v7`"),
        ("loop 4", "loop", "line 12: expected a number at the end of the line"),
    ] {
        assert_eq!(PROGRAM.replacen(from, to, 1).parse::<Program>().unwrap_err().to_string(), expected);
    }
    for (from, to, expected) in [
        ("vec3 v1", "vec3 v0", "line 7: `vec3` cannot take [Vec2, Float, Float]"),
        ("rank t0", "rank t1", "line 8: `rank` needs a table of floats"),
        ("const 4.0", "const inf", "line 4: `const` needs a constant in the number domain"),
    ] {
        assert_eq!(EXPR.replacen(from, to, 1).parse::<Expr>().unwrap_err().to_string(), expected);
    }
}

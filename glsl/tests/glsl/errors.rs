//! Messages, their places, and the limits.

use matbake_glsl::{Compiler, Options, Parser, Unit, Value};
use matbake_ir::Size;
use matbake_ir::build::PassBuilder;

use crate::harness::{error, folded, on_a_small_stack, unit};

#[test]
fn faults_in_a_body() {
    let cases = [
        ("return y;", "8: `y` is not defined"),
        ("return x +;", "11: unexpected `;`"),
        ("return (x;", "10: unexpected `;`; is a `)` missing?"),
        ("return x × 2;", "10: unexpected `\\u{d7}`"),
        ("return 4294967296;", "8: `4294967296` is not a number of 32 bits"),
        ("return vec2(x);", "1: this is `vec2`, where `float` is needed"),
        ("int i = x;", "5: this is `float`, where `int` is needed"),
        ("flaot y;", "7: there is no type `flaot`"),
        ("x = vec2(1) + vec3(1);", "13: `+` cannot take `vec2` and `vec3`"),
        ("x = x % 2.0;", "7: `%` cannot take `float` and `float`"),
        ("x = sin(x, 1);", "5: there is no function `sin(float, int)`"),
        ("x = vec2(x).z;", "13: `vec2` has no `.z`"),
        ("vec2 v; v.xx = v;", "14: a swizzle that names a component twice cannot be assigned to"),
        ("vec3(x, x);", "1: `vec3` takes 3 numbers, but is given 2"),
        ("const float c = 1.0; c++;", "22: this is a constant, so it cannot be assigned to"),
        ("modf(x, 1.0);", "1: `modf` writes to argument 2, so that must be a variable"),
        ("float a[int(x)];", "7: an array's length must be a constant integer"),
        ("float a[2]; a[2] = x;", "13: `float[2]` has no element 2"),
        ("float a[2] = {x};", "14: `float[2]` takes 2 values, but is given 1"),
        ("float a[1000][1000];", "7: an array or a struct must hold from 1 to 262144 numbers"),
        ("if (x) x++;", "1: this is `float`, where `bool` is needed"),
        ("break;", "1: this `break` is in no loop and no `switch`"),
        ("switch (1) { case 1: case 1: ; }", "22: the `switch` has this label twice"),
        ("if (x > 0.0) discard;", "14: `discard` is not supported: every texel of a map needs a value"),
        ("return f(x);", "8: `f` calls itself, which GLSL does not allow"),
        ("while (true) x++;", "1: this loop does not end within 32768 rounds"),
        ("#include \"other.glsl\"", "2: `#include` is not supported: put the code itself here"),
        ("#error not ready", "2: #error not ready"),
        ("#define N 8\n#define N 8\n#define N 64", "9: the macro `N` is already defined, in another way"),
        ("#if 1", "2: this conditional has no `#endif`"),
        ("/* open", "1: this comment has no `*/`"),
    ];
    let found = cases.map(|(body, _)| error(&format!("float f(float x) {{\n{body}\n}}")).to_string());
    assert_eq!(found, cases.map(|(body, message)| format!("test:{}:{message}", 1 + body.lines().count())));
}

#[test]
fn faults_among_definitions() {
    let cases = [
        ("float a = b, b = a;", "the value of `a` depends on itself"),
        ("uniform float a;", "nothing gives `a` a value"),
        ("float a = 1.0; float a = 2.0;", "`a` is also defined, in another way, at test:1:7"),
        (
            "float g() { return 1.0; } float g() { return 2.0; } float a = g();",
            "`g` is also defined, in another way, at test:1:1",
        ),
        ("struct S { S inner; }; S a;", "the struct `S` holds itself"),
        (
            "int g(int a, float b) { return 1; } int g(float a, int b) { return 2; } int a = g(1, 1);",
            "`g(int, int)` fits several functions equally well",
        ),
    ];
    let found = cases.map(|(definitions, _)| error(&format!("{definitions} float f(float x) {{ return a; }}")).message);
    assert_eq!(found, cases.map(|(_, message)| message));
}

#[test]
fn an_error_names_its_piece_and_the_calls_that_led_there() {
    let (mut parser, mut unit) = (Parser::default(), Unit::default());
    unit.add(&mut parser, "macros", "#define BAD(x) (x + nothing)").unwrap();
    unit.add(&mut parser, "inner", "float g(float x) {\r\n  return BAD(x);\r\n}").unwrap();
    unit.add(&mut parser, "outer", "\n\nfloat f(float x) { return g(x); }").unwrap();
    let pass = PassBuilder::new(Size::new(1, 1));
    let mut compiler = Compiler::new(&unit, &pass, &(), Options::default());
    let error = compiler.call("f", &[Value::Floats(vec![pass.float(1.0)])]).unwrap_err();
    assert_eq!((error.to_string().as_str(), error.place.piece), ("inner:2:10: `nothing` is not defined", 1));
    let calls = Vec::from_iter(error.calls.iter().map(|call| format!("{} at {}", call.function, call.place)));
    assert_eq!(calls, ["g at outer:3:27", "f at outer:3:1"]);
    assert_eq!(compiler.call("g", &[]).unwrap_err(), error);
}

#[test]
fn work_is_limited() {
    let options = Options { max_ops: 20_000, ..Options::default() };
    let refuses = |source: &str| {
        let error = crate::harness::compile::<f32, 1>(&unit(source).unwrap(), 1, options).unwrap_err();
        assert_eq!(error.message, "the code is too large: it takes more than 20000 ops to compile");
    };
    let doubling = String::from_iter(
        (1..60).map(|level| format!("float g{level}(float x) {{ return g{0}(g{0}(x)); }}", level - 1)),
    );
    refuses(&format!(
        "float g0(float x) {{ return fract(x * 3.3); }} {doubling} float f(float x) {{ return g59(x); }}"
    ));
    refuses("float f(float x) { for (int i = 0; i < 30000; i++) for (int j = 0; j < 30000; j++); return x; }");

    let macros = String::from_iter((1..60).map(|level| format!("#define M{level} M{0} M{0}\n", level - 1)));
    assert!(error(&format!("#define M0\n{macros}M59")).message.starts_with("the macros expand to too many tokens"));
    let nest =
        "float f(float x) { for (int i = 0; i < 30000; i++) for (int j = 0; j < 30000; j++) x = sin(x); return x; }";
    assert!(error(nest).message.contains("rounds in all"));
}

#[test]
fn deep_nesting_needs_little_stack() {
    on_a_small_stack(|| {
        let value = |body: String| folded(&unit(&format!("float f(float x) {{ {body} }}")).unwrap(), [1.0])[0];
        assert_eq!(value(format!("return x{};", " + x".repeat(4000))), 4001.0);
        assert_eq!(value(format!("return {}x{};", "(".repeat(20_000), ")".repeat(20_000))), 1.0);
        assert_eq!(value(format!("{} return 2.0;", "if (x < 0.0) return x; else ".repeat(3000))), 2.0);
        let chain = String::from_iter(
            (1..3000).map(|level| format!("float g{level}(float x) {{ return g{}(x) + 1.0; }}", level - 1)),
        );
        let source = format!("float g0(float x) {{ return x; }} {chain} float f(float x) {{ return g2999(x); }}");
        assert_eq!(folded(&unit(&source).unwrap(), [1.0]), [3000.0]);

        let blocks = format!("{}{}", "{".repeat(30_000), "}".repeat(30_000));
        for body in [format!("return {}x;", "!".repeat(60_000)), blocks] {
            assert_eq!(
                error(&format!("float f(float x) {{ {body} }}")).message,
                "the code is nested more than 4096 deep"
            );
            assert!(error(&format!("float f(float x) {{ {body} )")).message.starts_with("unexpected `)`"));
        }
        assert!(error(&format!("#if {}", "(".repeat(9000))).message.contains("nested more than 256 deep"));
        let macros = format!("#define M(x) x\n{}{}", "M(".repeat(300), ")".repeat(300));
        assert_eq!(error(&macros).message, "macros are nested more than 256 deep");
    });
}

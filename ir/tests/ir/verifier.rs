//! Each rule of the verifier.

use matbake_ir::{Alu, Op, Pass, Program, Size, Value};

/// `|` ends a line. A 4 × 4 plane `p0` exists, and `v0` to `v2` are x, 1.0 and a mask.
fn refusal(statements: &str) -> String {
    let start = "matbake-ir 1|pass 4x4|a = x|plane p0 = a|pass 4x4|v0 = x|v1 = const f32 1|v2 = const mask true|";
    let program: Program = format!("{start}{statements}").replace('|', "\n").parse().expect("valid text");
    program.verify().expect_err(statements).to_string()
}

#[test]
fn errors_show_the_instruction() {
    assert_eq!(refusal("a = add v1 v0"), "pass 1, `v3 = add v1 v0`: v0 is u32, where f32 is needed");
    assert_eq!(refusal("output a = v2"), "pass 1, `output a = v2`: a mask cannot be stored");
}

#[test]
fn every_rule_is_enforced() {
    for (statements, reason) in [
        ("a = const f32 NaN", "outside the number domain"),
        ("a = const f32 1e30", "outside the number domain"),
        ("a = const mask 0x1", "0 or all ones"),
        ("table t0 f32 1e-40", "outside the number domain"),
        ("table t0 u32", "from 1 to"),
        ("table t0 mask true", "cannot hold masks"),
        ("pass 0x4", "from 1 to 16384"),
        ("pass 4x16385", "from 1 to 16384"),
        ("a = shl v0 v0", "a constant below 32"),
        ("a = const u32 32|b = shr v0 a", "a constant below 32"),
        ("a = lookup t0 v0", "no table t0"),
        ("a = load p1 v0 v0|plane p1 = a", "no earlier pass writes p1"),
        ("a = tap p0 v0 v0", "the same for every texel"),
        ("pass 4x5|a = const u32 0|b = tap p0 a a", "a plane of the pass's size"),
        ("plane p0 = v0", "this must be p1"),
        ("output a/b = v0", "made of letters"),
        ("output a = v0|output a = v1", "another output"),
        ("i = loop 0", "from 1 to 32768 rounds"),
        ("i = loop 2|c = carry i v1", "a next for each carry"),
        ("c = carry v0 v1", "no loop is open"),
        ("i = loop 32768|j = loop 4096", "at most 67108864 rounds in all"),
        (
            "i = loop 2|c = carry i v1|j = loop 2|d = carry j c|e = next d c|f = next c d",
            "inside a loop that has ended",
        ),
        ("i = loop 2|c = carry i v1|j = loop 2|d = carry j c|f = next c d", "the loop's carries in order"),
        ("i = loop 2|a = x|c = carry i v1", "before the body"),
        ("i = loop 2|c = carry i i", "must come before the loop"),
        ("i = loop 2|c = carry i v1|n = next c v0", "where f32 is needed"),
        ("i = loop 2|c = carry i v1|d = carry i v1|n = next d c", "in order"),
        ("i = loop 2|c = carry i v1|d = carry i v1|n = next c d|m = next d n", "another next"),
        ("i = loop 2|c = carry i v1|d = carry i v1|n = next c d|a = x", "stand together"),
        ("i = loop 2|c = carry i v1|n = next c c|a = neg c", "a loop that has ended"),
        ("i = loop 2|c = carry i v1|n = next c c|output a = i", "a loop that has ended"),
    ] {
        let message = refusal(statements);
        assert!(message.contains(reason), "{statements}: {message}");
    }
}

#[test]
fn inputs_are_checked_and_live_from_their_first_reader() {
    let verify = |text: &str| format!("matbake-ir 1|{text}").replace('|', "\n").parse::<Program>().unwrap().verify();
    assert_eq!(verify("input p0 mask 1x1").unwrap_err().to_string(), "input p0: an input cannot hold masks");
    assert!(verify("input p0 f32 0x1").unwrap_err().reason.contains("from 1 to 16384"));
    assert!(verify("input p0 f32 1x1|pass 1x1|a = x|plane p0 = a").unwrap_err().reason.contains("must be p1"));

    let text = "input p0 u32 3x2|input p1 f32 1x1|pass 1x1|pass 1x1|a = x|b = load p0 a a|output o = b|pass 1x1";
    let program = verify(text).unwrap();
    assert_eq!([0, 1, 2].map(|pass| program.planes_alive(pass).count()), [0, 1, 0]);
    assert_eq!(program.plane_memory(|_| 7), [0, 7, 0]);
    assert_eq!(program.to_string().parse().as_ref(), Ok(program.program()));
}

#[test]
fn operands_must_exist() {
    for args in [&[][..], &[Value(0)], &[Value(7)]] {
        let mut pass = Pass::new(Size::new(1, 1));
        pass.push(Op::Alu(Alu::Neg), args);
        let mut program = Program::default();
        program.passes.push(pass);
        assert!(program.verify().unwrap_err().reason.contains("is not defined before this"));
    }
}
